import { cellsOf, type Binary } from "../binary.ts";
import { elementsOf, entitiesOf, entriesOf, rowOf, type TableFields } from "../collections.ts";
import { idIn, uniqueIdsOf } from "../ids.ts";
import { isObject, kindOf, type Fields } from "../kinds.ts";
import { formatSegment, segmentOfId, segmentOfKey, type PathSegment, type Primitive } from "./segments.ts";

/** The children of one value, by position. */
export interface ChildList {
  count: number;
  segmentAt(position: number): PathSegment;
  valueAt(position: number): unknown;
  /** Present for arrays, which can have holes. */
  elements?: readonly unknown[];
}

export interface Child {
  segment: PathSegment;
  value: unknown;
  /** An index of an array that holds nothing, not even `undefined`. */
  isHole?: true;
}

/** Copies of a heap's objects, whose keys that start with "#" stand for private fields. */
export const copiesWithPrivateFields = /* @__PURE__ */ new WeakSet<object>();

function segmentOfField(object: object, key: string): PathSegment {
  const isPrivate = key[0] === "#" && copiesWithPrivateFields.has(object);
  return isPrivate ? { kind: "field", name: key, isPrivate } : segmentOfKey(key);
}

const indexSegment = (index: number): PathSegment => ({ kind: "index", index });
const NO_CHILDREN: ChildList = { count: 0, segmentAt: indexSegment, valueAt: () => undefined };

/** Takes time in proportion to the number of children, except for typed arrays. */
export function listChildren(value: unknown): ChildList {
  switch (kindOf(value)) {
    case "object": {
      const keys = Object.keys(value as Fields);
      const valueAt = (position: number): unknown => (value as Fields)[keys[position]];
      return {
        count: keys.length,
        segmentAt: (position) => segmentOfField(value as object, keys[position]),
        valueAt,
      };
    }
    case "array":
      return listElements(elementsOf(value as object), false);
    case "set":
      return listElements(elementsOf(value as object), true);
    case "map":
      return listEntries(value as object);
    case "binary": {
      const cells = cellsOf(value as Binary);
      return { count: cells.length, segmentAt: indexSegment, valueAt: (position) => cells[position] };
    }
    case "table": {
      const entities = entitiesOf(value as TableFields);
      const valueAt = (position: number): unknown => rowOf(value as TableFields, entities[position]);
      return {
        count: entities.length,
        segmentAt: (position) => ({ kind: "get", key: entities[position] }),
        valueAt,
      };
    }
    default:
      return NO_CHILDREN;
  }
}

function listElements(elements: readonly unknown[], isSet: boolean): ChildList {
  const named = uniqueIdsOf(elements)?.[0];
  const segmentAt = (position: number): PathSegment => {
    if (named) return segmentOfId(named.ids[position], named.key);
    const element = elements[position];
    return isSet && isPrimitive(element) ? { kind: "has", key: element } : indexSegment(position);
  };
  return { count: elements.length, segmentAt, valueAt: (position) => elements[position], elements };
}

/** A key that is an object cannot be written in a path, so such a Map lists its keys and values in turn. */
function listEntries(map: object): ChildList {
  const { keys, values } = entriesOf(map);
  if (keys.every(isPrimitive)) {
    const segmentAt = (position: number): PathSegment => ({ kind: "get", key: keys[position] });
    return { count: keys.length, segmentAt, valueAt: (position) => values[position] };
  }
  return {
    count: keys.length * 2,
    segmentAt: (position) => ({ kind: position & 1 ? "values" : "keys", index: position >> 1 }),
    valueAt: (position) => (position & 1 ? values : keys)[position >> 1],
  };
}

export function isPrimitive(value: unknown): value is Primitive {
  return !isObject(value) && typeof value !== "function" && typeof value !== "symbol";
}

const LEAST_CACHED_COUNT = 256;
const cachedLists = /* @__PURE__ */ new WeakMap<object, ChildList>();

/** Shown data never changes, so the list of a large container is made once. */
function cachedChildren(value: unknown): ChildList {
  if (!isObject(value)) return NO_CHILDREN;
  const list = cachedLists.get(value) ?? listChildren(value);
  if (list.count >= LEAST_CACHED_COUNT) cachedLists.set(value, list);
  return list;
}

/** For data that no longer changes, as are `childrenOf` and `indexOfChild`. */
export function childCount(value: unknown): number {
  return cachedChildren(value).count;
}

/** After the first call for a container, the cost follows `count` alone. */
export function childrenOf(value: unknown, start = 0, count = Infinity): Child[] {
  const list = cachedChildren(value);
  const children: Child[] = [];
  for (let position = start; position < Math.min(list.count, start + count); position++) {
    const child: Child = { segment: list.segmentAt(position), value: list.valueAt(position) };
    if (list.elements && !(position in list.elements)) child.isHole = true;
    children.push(child);
  }
  return children;
}

/** The position among `childrenOf` of the child that a segment leads to, or -1. */
export function indexOfChild(value: unknown, segment: PathSegment): number {
  const list = cachedChildren(value);
  if (list.elements && segment.kind === "id")
    return list.elements.findIndex((element) => idIn(element, segment.key) === segment.id);
  const kind = kindOf(value);
  if (kind === "array" || kind === "binary" || (kind === "set" && segment.kind === "index")) {
    return segment.kind === "index" && segment.index < list.count ? segment.index : -1;
  }
  const text = formatSegment(segment);
  for (let position = 0; position < list.count; position++) {
    if (formatSegment(list.segmentAt(position)) === text) return position;
  }
  return -1;
}
