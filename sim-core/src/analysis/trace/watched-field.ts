import { type Change, diffStates } from "../../diff/index.ts";
import {
  ABSENT,
  compilePath,
  formatSegment,
  parsePath,
  type PathSegment,
  type ShownState,
} from "../../state/index.ts";
import { isObject, kindOf, numericValueOf } from "../../state/kinds.ts";
import { listChildren } from "../../state/paths/children.ts";
import { literalOf } from "../../state/text.ts";

/** What about a field is watched. Writes below the field count for none of them. */
export type WatchKind = "value" | "presence" | "order";

/** An object on a field's path that came to another position in its list during the tick. */
export interface Move {
  /** Its path before the tick; absent if it was not in its list then. */
  from: PathSegment[] | undefined;
  /** How many segments of the field's path lead to it after the tick. */
  depth: number;
}

export interface WatchedField {
  /** The write that is wanted went to that object, and is not the one that moved it. */
  move?: Move;
  segments: readonly PathSegment[];
  watchKind: WatchKind;
}

function watchKindOf({ kind, a, b }: Change): WatchKind {
  if (kind === "order") return "order";
  return (kind === "added" && isObject(b)) || (kind === "removed" && isObject(a)) ? "presence" : "value";
}

/** The fields at or under a path that differ between two states. Without `before`, the field is new. */
export function changedFields(
  segments: readonly PathSegment[],
  before: ShownState | undefined,
  after: ShownState,
  limit: number,
  move?: Move,
): WatchedField[] {
  const earlier = move ? move.from?.concat(segments.slice(move.depth)) : segments;
  const old = before && earlier ? compilePath(earlier)(before.data, before.random) : ABSENT;
  const now = compilePath(segments)(after.data, after.random);
  if (Object.is(old, now)) return [];
  if (!isObject(old) && !isObject(now)) return [{ segments, watchKind: "value", move }];
  if (old === ABSENT || now === ABSENT) return [{ segments, watchKind: "presence", move }];
  // A field is watched at one path throughout the tick.
  return diffStates({ data: old, random: 0n }, { data: now, random: 0n }, { limit, byPosition: true }).map(
    (change) => ({
      segments: [...segments, ...parsePath(change.path)],
      watchKind: watchKindOf(change),
      move,
    }),
  );
}

/** Children that have neither a key nor an id are told apart by their values, as in a list of turns. */
function orderOf(container: unknown): string {
  const { count, segmentAt, valueAt, elements } = listChildren(container);
  const nameAt = (position: number): string =>
    elements && !isObject(valueAt(position))
      ? literalOf(valueAt(position))
      : formatSegment(segmentAt(position));
  return Array.from({ length: count }, (_, position) => nameAt(position)).join();
}

/** Something that `Object.is` tells apart when that watchKind of the value has changed. */
export function watchedValueOf(value: unknown, watchKind: WatchKind): unknown {
  if (watchKind === "presence") return value !== ABSENT;
  if (!isObject(value)) return value;
  if (watchKind === "order") return orderOf(value);
  const kind = kindOf(value);
  if (kind === "date") return `date ${numericValueOf(value)}`;
  return kind === "fixed" ? `fixed ${Object.values(value).join()}` : value;
}
