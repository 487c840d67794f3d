import type { Json } from "../../state/json/json.ts";
import { stringifyJson } from "../../state/json/stringify.ts";
import { JsonWriter, toJson } from "../../state/json/to-json.ts";
import { isObject } from "../../state/kinds.ts";
import { findCanonicalPaths, segmentsOfNode, type PathNode } from "../../state/paths/canonical-paths.ts";
import { formatPath } from "../../state/paths/segments.ts";
import { headOf, type DiffReport } from "./report.ts";

export function exportJson(report: DiffReport): string {
  const [jsonOfA, jsonOfB] = [partToJson(report.a.state.data), partToJson(report.b.state.data)];
  const lines = report.changes.map(({ path, kind, a, b, difference, ulps, note }) =>
    stringifyJson({
      path,
      kind,
      a: kind === "added" ? null : jsonOfA(a),
      b: kind === "removed" ? null : jsonOfB(b),
      difference: difference === undefined ? undefined : toJson(difference),
      ulps,
      note,
    }),
  );
  const head = stringifyJson(headOf(report), 2).slice(0, -"\n}".length);
  return `${head},\n  "changes": ${listByLines(lines, "  ")}\n}\n`;
}

/** A JSON array with one element a line, which stays readable and small with a million of them. */
export function listByLines(lines: readonly string[], indent: string): string {
  return lines.length === 0 ? "[]" : `[\n${indent}  ${lines.join(`,\n${indent}  `)}\n${indent}]`;
}

/**
 * Converts parts of `data`. An object that a part only refers to is named by its path, or each unit with a
 * target would bring the whole army along.
 */
export function partToJson(data: unknown): (part: unknown) => Json {
  let nodes: Map<unknown, PathNode> | undefined;
  return (part) => {
    if (!isObject(part)) return toJson(part);
    return new JsonWriter((object, wasWritten) => {
      const node = (nodes ??= findCanonicalPaths(data)).get(object);
      return node === undefined || wasWritten(node.parent?.value)
        ? undefined
        : formatPath(segmentsOfNode(node));
    }).write(part);
  };
}
