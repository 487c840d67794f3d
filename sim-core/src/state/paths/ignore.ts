import { idIn } from "../ids.ts";
import { parsePathPattern, type PatternSegment } from "./parse-path.ts";
import { formatSegment, type PathSegment } from "./segments.ts";

/** What is left of a pattern; null when all of it has matched. */
type PatternTail = { segment: PatternSegment; next: PatternTail } | null;

/** The patterns that can still match below some path. Undefined when none can, which is the fast case. */
export type IgnoreFilter = ReadonlySet<PatternTail> | undefined;

export function createFilter(patterns: readonly string[]): IgnoreFilter {
  const tails = new Set<PatternTail>();
  for (const pattern of patterns) {
    enter(
      tails,
      parsePathPattern(pattern).reduceRight<PatternTail>((next, segment) => ({ segment, next }), null),
    );
  }
  return tails.size > 0 ? tails : undefined;
}

export function isIgnored(filter: IgnoreFilter): boolean {
  return filter !== undefined && filter.has(null);
}

/** The filter for a child. An element answers to its position as well as to its id. */
export function narrowFilter(
  filter: IgnoreFilter,
  segment: PathSegment,
  position: number,
  value: unknown,
): IgnoreFilter {
  const tails = new Set<PatternTail>();
  for (const tail of filter ?? []) {
    if (tail === null || tail.segment.kind === "anyDepth") enter(tails, tail);
    else if (matches(tail.segment, segment, position, value)) enter(tails, tail.next);
  }
  return tails.size > 0 ? tails : undefined;
}

function enter(tails: Set<PatternTail>, tail: PatternTail): void {
  for (tails.add(tail); tail?.segment.kind === "anyDepth"; tails.add(tail)) tail = tail.next;
}

function matches(pattern: PatternSegment, segment: PathSegment, position: number, value: unknown): boolean {
  if (pattern.kind === "any") return true;
  if (pattern.kind === "glob") return segment.kind === "field" && matchesGlob(pattern.parts, segment.name);
  if (pattern.kind === "field") return segment.kind === "field" && segment.name === pattern.name;
  if (pattern.kind === "index" && segment.kind === "id") return pattern.index === position;
  if (pattern.kind === "id" && (segment.kind === "index" || segment.kind === "id"))
    return pattern.id === idIn(value, pattern.key);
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
