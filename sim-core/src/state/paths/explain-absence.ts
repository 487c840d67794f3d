import { describeValue } from "../describe.ts";
import { kindOf } from "../kinds.ts";
import { listChildren } from "./children.ts";
import {
  appendSegment,
  formatPath,
  formatSegment,
  LIVE_PATH,
  type PathSegment,
  VARIABLES_PATH,
} from "./segments.ts";

const MAX_CANDIDATES = 2000;
const MAX_SUGGESTIONS = 5;
const MAX_COMPARED_LENGTH = 40;

/** Says why the segment at `depth` leads nowhere from `parent`. */
export function explainAbsence(segments: readonly PathSegment[], depth: number, parent: unknown): string {
  const parentPath = formatPath(segments.slice(0, depth));
  const parentName = depth === 0 ? "the state" : parentPath;
  const start = `There is nothing at ${formatPath(segments.slice(0, depth + 1))}`;
  const missing = segments[depth];
  const isUnhashed =
    missing.kind === "field" && depth === 0 && [LIVE_PATH, VARIABLES_PATH].includes(missing.name);
  if (isUnhashed) return `${start} in the hashed state. Use \`history\` to read it from a re-simulation.`;
  const list = listChildren(parent);
  if (list.count === 0) return `${start}: ${parentName} is ${describeValue(parent).preview}.`;

  const kind = kindOf(parent);
  if (missing.kind === "index" && (kind === "array" || kind === "binary")) {
    const reason = missing.index < list.count ? "has a hole there" : `has the indexes 0 to ${list.count - 1}`;
    return `${start}: ${parentName} ${reason}.`;
  }
  const wanted = formatSegment(missing);
  const nearest = Array.from({ length: Math.min(list.count, MAX_CANDIDATES) }, (_, position) =>
    list.segmentAt(position),
  )
    .map((segment) => ({ segment, distance: editDistance(formatSegment(segment), wanted) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ segment }) => appendSegment(parentPath, segment));
  const more = list.count > nearest.length ? ` (of ${list.count})` : "";
  return `${start}. The nearest paths in ${parentName} are ${nearest.join(", ")}${more}.`;
}

export function editDistance(left: string, right: string): number {
  const [a, b] = [left, right].map((text) => text.slice(0, MAX_COMPARED_LENGTH).toLowerCase());
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 0; row < a.length; row++) {
    const current = [row + 1];
    for (let column = 0; column < b.length; column++) {
      const replaced = above[column] + (a[row] === b[column] ? 0 : 1);
      current.push(Math.min(replaced, above[column + 1] + 1, current[column] + 1));
    }
    above = current;
  }
  return above[b.length];
}
