// JavaScript cannot list the properties of an array or a typed array without its indexes, which takes a thousand
// times as long as hashing it. Node's `util.inspect` can, in microseconds at any length. Other hosts count the values,
// which makes no strings, and so takes only a hundred times as long.
import { presentIndexes } from "../sparse.ts";

export type IndexedList = unknown[] | Uint8Array;

interface NodeProcess {
  getBuiltinModule?(name: "util"): { inspect(value: unknown, options: object): string };
}

const nodeUtil = /* @__PURE__ */ (() =>
  (globalThis as { process?: NodeProcess }).process?.getBuiltinModule?.("util"))();

/** Whether `hasExtraKeys` is quick at any length. */
export const LISTS_ONLY_EXTRA_KEYS = nodeUtil !== undefined;

/** A line for each property, and one for all elements. */
const LINE_PER_KEY = { showHidden: true, maxArrayLength: 0, depth: 0, compact: false, customInspect: false };
const lineCountOf = (list: IndexedList): number => nodeUtil!.inspect(list, LINE_PER_KEY).split("\n").length;
let plainLineCounts: { array: number; typedArray: number } | undefined;

/** For a list that is not empty. Outside Node it sees only enumerable properties. */
export function hasExtraKeys(list: IndexedList): boolean {
  if (nodeUtil) {
    plainLineCounts ??= { array: lineCountOf([0]), typedArray: lineCountOf(new Uint8Array(1)) };
    return lineCountOf(list) !== plainLineCounts[Array.isArray(list) ? "array" : "typedArray"];
  }
  let elementCount = list.length;
  if (Array.isArray(list) && list.includes(undefined)) elementCount = [...presentIndexes(list)].length;
  return Object.values(list).length > elementCount;
}
