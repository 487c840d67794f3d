import { uniqueIdsOf } from "../../state/ids.ts";
import { pointerStep, TAG_KEY, type Json, type JsonObject } from "../../state/json/json.ts";
import { stringifyJson } from "../../state/json/stringify.ts";
import { toJson } from "../../state/json/to-json.ts";
import { isObject } from "../../state/kinds.ts";
import { LONG_PATH_LENGTH, PathBudget } from "../../state/paths/long-paths.ts";
import { alignLists } from "../align/align-lists.ts";
import { differInPlace } from "../align/in-place.ts";
import { longestAscending } from "../align/in-order.ts";
import { listByLines } from "./json.ts";
import { headOf, needsRemark, type DiffReport } from "./report.ts";

interface Operation {
  op: "add" | "remove" | "replace" | "test";
  path: string;
  value?: Json;
}

/** Two values at one pointer. An operation on a container comes before those inside its children. */
type Task = [a: Json, b: Json, pointer: string];

/** Libraries refuse pointers through these keys, so an object with one is replaced whole if it differs. */
const GUARDED_KEYS = ["__proto__", "constructor"];

/** RFC 6902 has appliers ignore other members of an operation, so the first one carries the statuses. */
export function exportPatch(report: DiffReport): string {
  const json = toJson(report.a.state.data);
  const operations: object[] = createBoundedPatch(json, toJson(report.b.state.data));
  if (operations.length === 0 && (needsRemark(report) || report.changes.length > 0))
    operations.push(trueTest(json));
  if (operations.length > 0) operations[0] = { ...operations[0], retick: headOf(report) };
  const lines = operations.map((operation) => stringifyJson(operation));
  return `${listByLines(lines, "")}\n`;
}

/** A pointer has no short form. Where those into a deep state add up to too much, its deep parts are replaced whole. */
function createBoundedPatch(a: Json, b: Json): Operation[] {
  const operations = createPatch(a, b, Infinity);
  const budget = new PathBudget();
  return operations.every(({ path }) => budget.admits(path.length))
    ? operations
    : createPatch(a, b, LONG_PATH_LENGTH);
}

function createPatch(rootOfA: Json, rootOfB: Json, maxPointerLength: number): Operation[] {
  const operations: Operation[] = [];
  const tasks: Task[] = [[rootOfA, rootOfB, ""]];
  // The list grows meanwhile.
  for (const [a, b, pointer] of tasks) {
    const mayOpen = pointer.length <= maxPointerLength;
    if (mayOpen && Array.isArray(a) && Array.isArray(b)) patchArray(a, b, pointer, operations, tasks);
    else if (mayOpen && isOpenRecord(a) && isOpenRecord(b)) patchRecord(a, b, pointer, operations, tasks);
    else if (stringifyJson(a) !== stringifyJson(b))
      operations.push({ op: "replace", path: pointer, value: b });
  }
  return operations;
}

function isOpenRecord(json: Json): json is JsonObject {
  return isObject(json) && !Array.isArray(json) && !GUARDED_KEYS.some((key) => Object.hasOwn(json, key));
}

function patchRecord(
  a: JsonObject,
  b: JsonObject,
  pointer: string,
  operations: Operation[],
  tasks: Task[],
): void {
  for (const key of Object.keys(a)) {
    if (!Object.hasOwn(b, key)) operations.push({ op: "remove", path: pointer + pointerStep(key) });
    else if (a[key] !== b[key]) tasks.push([a[key], b[key], pointer + pointerStep(key)]);
  }
  for (const key of Object.keys(b)) {
    if (!Object.hasOwn(a, key))
      operations.push({ op: "add", path: pointer + pointerStep(key), value: b[key] });
  }
}

function patchArray(a: Json[], b: Json[], pointer: string, operations: Operation[], tasks: Task[]): void {
  const targets = targetsOf(a, b);
  const sources = new Int32Array(b.length).fill(-1);
  // An element that moved is removed and added.
  for (const index of longestAscending(targets)) sources[targets[index]] = index;
  for (let index = a.length - 1; index >= 0; index--) {
    if (sources[targets[index]] !== index) operations.push({ op: "remove", path: `${pointer}/${index}` });
  }
  b.forEach((value, index) => {
    const source = sources[index];
    if (source < 0) operations.push({ op: "add", path: `${pointer}/${index}`, value });
    else if (a[source] !== value) tasks.push([a[source], value, `${pointer}/${index}`]);
  });
}

/** For each element of A, its index in B, or -1. */
function targetsOf(a: Json[], b: Json[]): ArrayLike<number> {
  const [ofA, ofB] = uniqueIdsOf(a, b) ?? [];
  if (ofA) {
    const indexes = new Map(ofB.ids.map((id, index) => [id, index]));
    return ofA.ids.map((id) => indexes.get(id) ?? -1);
  }
  if (differInPlace(a, b)) return a.map((_, index) => index);
  // A reference is a pointer, which changes with each element that is removed before its object.
  return alignLists(a, b, { isShared: (json) => (json as JsonObject)[TAG_KEY] === "ref" }).targets;
}

/** An operation that changes nothing and is short. */
function trueTest(value: Json): Operation {
  let path = "";
  while (Array.isArray(value) || isOpenRecord(value)) {
    const key = Array.isArray(value) ? 0 : Object.keys(value)[0];
    if (key === undefined || !Object.hasOwn(value, key)) break;
    path += pointerStep(key);
    value = (value as JsonObject)[key];
  }
  return { op: "test", path, value };
}
