// A path to ignore stands for a member of one object, which is then left out on whichever path a walk comes to that
// object. Otherwise a back-pointer would bring it in again.
import { isDataField } from "../classes.ts";
import { isObject, kindOf, type Fields } from "../kinds.ts";
import { listChildren } from "../paths/children.ts";
import { isIgnored, narrowFilter, type IgnoreFilter } from "../paths/ignore.ts";
import { segmentOfKey, type PathSegment } from "../paths/segments.ts";

/** For each object, the keys of its ignored fields, or the positions of its ignored entries. */
export type Ignored = Map<object, Set<string | number>>;

export function findIgnored(root: unknown, rootFilter: IgnoreFilter): Ignored {
  const ignored: Ignored = new Map();
  const triedTails = new Map<object, Set<unknown>>();
  const queue: [unknown, IgnoreFilter][] = [[root, rootFilter]];
  // The queue grows meanwhile.
  for (const [object, filter] of queue) {
    if (!isObject(object) || !filter) continue;
    const tried = triedTails.get(object) ?? new Set();
    const triedCount = tried.size;
    for (const tail of filter) tried.add(tail);
    if (tried.size === triedCount) continue;
    triedTails.set(object, tried);

    const visit = (member: string | number, segment: PathSegment, position: number, value: unknown): void => {
      const narrowed = narrowFilter(filter, segment, position, value);
      if (isIgnored(narrowed)) ignored.set(object, (ignored.get(object) ?? new Set()).add(member));
      else if (narrowed && isObject(value)) queue.push([value, narrowed]);
    };
    const kind = kindOf(object);
    if (kind === "object") {
      for (const key of Object.keys(object))
        visit(key, segmentOfKey(key), -1, isDataField(object, key) ? (object as Fields)[key] : undefined);
    } else if (kind !== "binary" && kind !== "table") {
      const { count, segmentAt, valueAt } = listChildren(object);
      for (let position = 0; position < count; position++) {
        const segment = segmentAt(position);
        const isEntryPart = segment.kind === "keys" || segment.kind === "values";
        visit(isEntryPart ? segment.index : position, segment, position, valueAt(position));
      }
    }
  }
  return ignored;
}

/** The other elements keep their indexes, and the array ends with the last of them. */
export function elementsWithout(array: unknown[], positions: ReadonlySet<unknown>): unknown[] {
  const kept: unknown[] = [];
  array.forEach((element, index) => positions.has(index) || (kept[index] = element));
  return kept;
}

export function entriesWithout(
  collection: Set<unknown>,
  kind: "map" | "set",
  positions: ReadonlySet<unknown>,
): Set<unknown> {
  const kept = [...collection].filter((_, position) => !positions.has(position));
  return kind === "set" ? new Set(kept) : (new Map(kept as [unknown, unknown][]) as unknown as Set<unknown>);
}
