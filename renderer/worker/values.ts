import {
  ABSENT,
  appendSegment,
  childCount,
  childrenOf,
  describeValue,
  formatSegment,
  numericValueOf,
  readChild,
  ROOT_PATH,
  type Child,
  type PathSegment,
} from "retick";
import type { ValueText } from "../protocol/views.ts";

const WALK_BATCH = 1024;

export function valueText(value: unknown, maxLength?: number): ValueText {
  const { kind, preview } = describeValue(value, maxLength);
  return { kind, text: preview };
}

export function plottable(value: unknown): number | null {
  const number = typeof value === "boolean" ? Number(value) : numericValueOf(value);
  return number !== undefined && Number.isFinite(number) ? number : null;
}

/** A step of a path, as the name of a row: `hp`, `3`, `id=42`, `"red"`. */
export function labelOf(segment: PathSegment): string {
  const text = formatSegment(segment);
  if (segment.kind === "get" || segment.kind === "has") return text.slice(".get(".length, -1);
  return text.startsWith("[") ? text.slice(1, -1) : text.replace(/^\./, "");
}

export const readSegments = (value: unknown, segments: readonly PathSegment[]): unknown =>
  segments.reduce((parent, segment) => (parent === ABSENT ? ABSENT : readChild(parent, segment)), value);

export interface StateNode extends Child {
  path: string;
}

/** Every node in a state, shallow ones first and each object's insides once. `enters` prunes the walk. */
export function* walk(
  data: unknown,
  enters: (node: StateNode) => boolean = () => true,
): Generator<StateNode> {
  const queue = [{ value: data, path: ROOT_PATH }];
  const seen = new Set([data]);
  for (const parent of queue) {
    const count = childCount(parent.value);
    for (let start = 0; start < count; start += WALK_BATCH) {
      for (const { segment, value } of childrenOf(parent.value, start, WALK_BATCH)) {
        const node = { segment, value, path: appendSegment(parent.path, segment) };
        yield node;
        if (typeof value !== "object" || seen.has(value) || !enters(node)) continue;
        seen.add(value);
        queue.push(node);
      }
    }
  }
}
