import { idOf } from "../state/collections.ts";
import { parsePathPattern, type PatternSegment } from "../state/paths/parse-path.ts";
import { formatSegment, type PathSegment } from "../state/paths/segments.ts";

/** What is left of a pattern; null when all of it has matched. */
type Rest = { segment: PatternSegment; next: Rest } | null;

/** The patterns that can still match below some path. Undefined when none can, which is the fast case. */
export type Filter = ReadonlySet<Rest> | undefined;

export function createFilter(patterns: readonly string[]): Filter {
  const rests = new Set<Rest>();
  for (const pattern of patterns) {
    enter(
      rests,
      parsePathPattern(pattern).reduceRight<Rest>((next, segment) => ({ segment, next }), null),
    );
  }
  return rests.size > 0 ? rests : undefined;
}

export function isIgnored(filter: Filter): boolean {
  return filter !== undefined && filter.has(null);
}

/** The filter for a child. An element answers to its position as well as to its id. */
export function narrowFilter(filter: Filter, segment: PathSegment, position: number, value: unknown): Filter {
  const rests = new Set<Rest>();
  for (const rest of filter ?? []) {
    if (rest === null || rest.segment.kind === "anyDepth") enter(rests, rest);
    else if (matches(rest.segment, segment, position, value)) enter(rests, rest.next);
  }
  return rests.size > 0 ? rests : undefined;
}

function enter(rests: Set<Rest>, rest: Rest): void {
  for (rests.add(rest); rest?.segment.kind === "anyDepth"; rests.add(rest)) rest = rest.next;
}

function matches(pattern: PatternSegment, segment: PathSegment, position: number, value: unknown): boolean {
  if (pattern.kind === "any") return true;
  if (pattern.kind === "glob") return segment.kind === "field" && matchesGlob(pattern.parts, segment.name);
  if (pattern.kind === "field") return segment.kind === "field" && segment.name === pattern.name;
  if (pattern.kind === "index" && segment.kind === "id") return pattern.index === position;
  if (pattern.kind === "id" && segment.kind === "index") return pattern.id === idOf(value);
  return pattern.kind === segment.kind && formatSegment(pattern as PathSegment) === formatSegment(segment);
}

function matchesGlob(parts: readonly string[], name: string): boolean {
  let offset = parts[0].length;
  for (const part of parts.slice(1, -1)) {
    const found = name.indexOf(part, offset);
    if (found < 0) return false;
    offset = found + part.length;
  }
  const last = parts.at(-1)!;
  return name.startsWith(parts[0]) && name.endsWith(last) && name.length - last.length >= offset;
}
