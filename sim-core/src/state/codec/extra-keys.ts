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

/** Whether `findExtraKey` is quick at any length. */
export const LISTS_ONLY_EXTRA_KEYS = nodeUtil !== undefined;

/** Gives a line for each property, and one for all elements. */
const LINE_PER_KEY = { showHidden: true, maxArrayLength: 0, depth: 0, compact: false, customInspect: false };
const linesOf = (list: IndexedList): string[] => nodeUtil!.inspect(list, LINE_PER_KEY).split("\n");
/** By prototype, since a Node Buffer shows more built-in properties than a typed array. */
const plainLineCounts = /* @__PURE__ */ new WeakMap<object, number>();
const LONGEST_LISTED_FOR_A_NAME = 1 << 17;

/**
 * For a list that is not empty: undefined if it has no extra property, else the name of one, or null where that is
 * too costly to learn. Outside Node it sees only enumerable properties.
 */
export function findExtraKey(list: IndexedList): string | null | undefined {
  if (nodeUtil) {
    const prototype = Object.getPrototypeOf(list) as object;
    if (!plainLineCounts.has(prototype)) {
      const plain = Object.setPrototypeOf(
        Array.isArray(list) ? [0] : new Uint8Array(1),
        prototype,
      ) as IndexedList;
      plainLineCounts.set(prototype, linesOf(plain).length);
    }
    const lines = linesOf(list);
    if (lines.length <= plainLineCounts.get(prototype)!) return undefined;
    const keys = lines.map((line) => /^\s*\[?'?(.*?)'?\]?: /.exec(line)?.[1] ?? "length");
    return keys.find((key) => key !== "length" && Object.hasOwn(list, key)) ?? null;
  }
  const hasHoles = Array.isArray(list) && list.includes(undefined);
  if (Object.values(list).length <= (hasHoles ? [...presentIndexes(list)] : list).length) return undefined;
  return list.length <= LONGEST_LISTED_FOR_A_NAME ? Object.keys(list).pop() : null;
}
