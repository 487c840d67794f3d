import { byteLengthOf, memoryOf, type Binary } from "../../state/binary.ts";
import type { Json } from "../../state/json/json.ts";
import { stringifyJson } from "../../state/json/stringify.ts";
import { JsonWriter, toJson } from "../../state/json/to-json.ts";
import { isObject, kindOf } from "../../state/kinds.ts";
import { createPathFormatter, findCanonicalPaths, type PathNode } from "../../state/paths/canonical-paths.ts";
import { childCount } from "../../state/paths/children.ts";
import { LONG_PATH_LENGTH, PathBudget } from "../../state/paths/long-paths.ts";
import { summaryOfLarge } from "../summary.ts";
import { headOf, type DiffReport } from "./report.ts";

export function exportJson(report: DiffReport): string {
  const [jsonOfA, jsonOfB] = [partToJson(report.a.state.data), partToJson(report.b.state.data)];
  const lines = report.changes.map(({ path, pathInB, kind, a, b, difference, ulps, note }) =>
    stringifyJson({
      path,
      pathInB,
      kind,
      a: kind === "added" ? null : jsonOfA(a),
      b: kind === "removed" ? null : jsonOfB(b),
      difference: difference === undefined ? undefined : toJson(difference),
      ulps,
      note,
    }),
  );
  const head = stringifyJson({ ...headOf(report), subtrees: summaryOfLarge(report.changes) }, 2).slice(
    0,
    -"\n}".length,
  );
  return `${head},\n  "changes": ${listByLines(lines, "  ")}\n}\n`;
}

/** A JSON array with one element a line, which stays readable and small with a million of them. */
export function listByLines(lines: readonly string[], indent: string): string {
  return lines.length === 0 ? "[]" : `[\n${indent}  ${lines.join(`,\n${indent}  `)}\n${indent}]`;
}

/** How many values an export may write a second time, as part of another change. */
const MAX_REPEATED_VALUES = 100_000;

/**
 * Converts parts of `data`. An object that a part only refers to is named by its path, or each unit with a
 * target would bring the whole army along. Parts can also hold each other, as the nodes of a list do, so once much
 * has been written twice, an object that an earlier part holds is named by its path too.
 */
export function partToJson(data: unknown): (part: unknown) => Json {
  let nodes: Map<unknown, PathNode> | undefined;
  const pathOf = createBudgetedFormatter();
  const exported = new Set<object>();
  const exportedBytes = new Map<object, number>();
  /** Views of one buffer repeat each other once they add up to more than it holds. */
  const repeats = (object: object): boolean => {
    if (kindOf(object) !== "binary") return exported.has(object);
    const memory = memoryOf(object as Binary) as Binary;
    exportedBytes.set(memory, (exportedBytes.get(memory) ?? 0) + byteLengthOf(object as Binary));
    return exportedBytes.get(memory)! > memory.byteLength;
  };
  let repeatedCount = 0;
  return (part) => {
    if (!isObject(part)) return toJson(part);
    return new JsonWriter((object, wasWritten) => {
      const isRepeat = repeats(object);
      const mayWrite = !isRepeat || repeatedCount < MAX_REPEATED_VALUES;
      const node = object === part && mayWrite ? undefined : (nodes ??= findCanonicalPaths(data)).get(object);
      if (node && !(mayWrite && wasWritten(node.parent?.value))) return pathOf(node);
      if (isRepeat) repeatedCount += 1 + childCount(object);
      exported.add(object);
      return undefined;
    }).write(part);
  };
}

function createBudgetedFormatter(): (node: PathNode) => string {
  const [inFull, withCounts] = [createPathFormatter(false), createPathFormatter(true)];
  const budget = new PathBudget();
  return (node) => {
    if (budget.admits(inFull(node).length)) return inFull(node);
    return withCounts(node).length <= LONG_PATH_LENGTH ? withCounts(node) : "…";
  };
}
