import {
  ABSENT,
  appendSegment,
  childCount,
  childrenOf,
  describeValue,
  formatSegment,
  kindOf,
  readChild,
  ROOT_PATH,
  type Child,
  type PathSegment,
} from "retick";
import type { ValueText } from "../protocol/views.ts";

const MAX_COLUMNS = 32;
const MAX_COLUMN_DEPTH = 3;
const MAX_FLATTENED_FIELDS = 8;
const WALK_BATCH = 1024;

export function valueText(value: unknown, maxLength?: number): ValueText {
  const { kind, preview } = describeValue(value, maxLength);
  return { kind, text: preview };
}

/** A step of a path, as the name of a row: `hp`, `3`, `id=42`, `"red"`. */
export function labelOf(segment: PathSegment): string {
  const text = formatSegment(segment);
  if (segment.kind === "get" || segment.kind === "has") return text.slice(".get(".length, -1);
  return text.startsWith("[") ? text.slice(1, -1) : text.replace(/^\./, "");
}

export const readSegments = (value: unknown, segments: readonly PathSegment[]): unknown =>
  segments.reduce((parent, segment) => (parent === ABSENT ? ABSENT : readChild(parent, segment)), value);

/** By their paths within a record. */
export type Columns = Map<string, PathSegment[]>;

/** Adds a record's fields as columns. Small objects in it are flattened, so `pos` gives `pos.x` and `pos.y`. */
export function addColumns(
  columns: Columns,
  value: unknown,
  path = ROOT_PATH,
  segments: PathSegment[] = [],
): void {
  const isTop = segments.length === 0;
  const kind = kindOf(value);
  const count = childCount(value);
  // An object with an id is another entity, not a part of this one.
  const isPart =
    kind === "object" &&
    count <= MAX_FLATTENED_FIELDS &&
    readChild(value, { kind: "field", name: "id" }) === ABSENT;
  const opens = isTop
    ? kind === "object" || (kind === "array" && count <= MAX_FLATTENED_FIELDS)
    : isPart && count > 0 && segments.length < MAX_COLUMN_DEPTH;
  if (opens) {
    for (const [index, child] of childrenOf(value, 0, MAX_COLUMNS).entries()) {
      const segment: PathSegment = kind === "array" ? { kind: "index", index } : child.segment;
      addColumns(columns, child.value, appendSegment(path, segment), [...segments, segment]);
    }
  } else if (columns.size < MAX_COLUMNS && !(isTop && (value ?? null) === null)) columns.set(path, segments);
}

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
