// An element of a list goes by its `id`, or by another field that its simulation names in `keys`. Paths, diffs, JSON
// and the app's tree all ask here, and most of them see only a part of a state. So the names are not passed along:
// they are noted once, when a state is decoded, for each object that has such a field.
import { isObject, storedKindOf, type Fields } from "./kinds.ts";

export type Id = string | number | bigint;

/** The ids of a list's elements. `key` is the field that holds them, unless that is `id`. */
export interface ListIds {
  key: string | undefined;
  ids: Id[];
}

type Keys = readonly string[];

const ONLY_ID: Keys = ["id"];
let keysOfObjects: WeakMap<object, Keys> | undefined;
let keysOfAll: Keys | undefined;

const keysOf = (element: unknown): Keys => keysOfAll ?? keysOfObjects?.get(element as object) ?? ONLY_ID;

/** From now on, the objects in this inert data go by the first of these fields that tells them apart. */
export function nameKeys(data: unknown, keys: Keys): void {
  const names = [...keys, "id"];
  const objects = new Set(isObject(data) ? [data] : []);
  keysOfObjects ??= new WeakMap();
  for (const object of objects) {
    const kind = storedKindOf(object);
    if (kind === "binary") continue;
    if (keys.some((key) => Object.hasOwn(object, key))) keysOfObjects.set(object, names);
    const children =
      kind === "map"
        ? [...(object as Map<unknown, unknown>)].flat()
        : kind === "set"
          ? (object as Set<unknown>)
          : Object.values(object);
    for (const child of children) if (isObject(child)) objects.add(child);
  }
}

/** Runs synchronous work in which all objects go by these fields. It leaves no note on a caller's data. */
export function withKeys<Result>(keys: Keys | undefined, work: () => Result): Result {
  const before = keysOfAll;
  if (keys?.length) keysOfAll = [...keys, "id"];
  try {
    return work();
  } finally {
    keysOfAll = before;
  }
}

export function idIn(element: unknown, key = "id"): Id | undefined {
  // Only an own field counts: a getter of the class would give an id to the live object, and none to its decoded copy.
  if (!isObject(element) || !Object.hasOwn(element, key)) return undefined;
  const id = (element as Fields)[key];
  return (typeof id === "number" && id === id) || typeof id === "string" || typeof id === "bigint"
    ? id
    : undefined;
}

export function idOf(element: unknown): Id | undefined {
  const keys = keysOf(element);
  let id: Id | undefined;
  for (let index = 0; id === undefined && index < keys.length; index++) id = idIn(element, keys[index]);
  return id;
}

function uniqueIdsIn(elements: readonly unknown[], key: string): Id[] | undefined {
  const ids: Id[] = [];
  let isAscending = true;
  for (let index = 0; index < elements.length; index++) {
    const id = idIn(elements[index], key);
    if (id === undefined) return undefined;
    isAscending &&= typeof id === "number" && (index === 0 || id > (ids[index - 1] as number));
    ids.push(id);
  }
  return isAscending || new Set(ids).size === ids.length ? ids : undefined;
}

/** The ids of each list, by the first key that all their elements have and no two of one list share. */
export function uniqueIdsOf(...lists: (readonly unknown[])[]): ListIds[] | undefined {
  for (const key of keysOf(lists[0][0] ?? lists[1]?.[0])) {
    const found = lists.map((list) => uniqueIdsIn(list, key));
    if (found.every((ids) => ids !== undefined))
      return found.map((ids) => ({ key: key === "id" ? undefined : key, ids }));
  }
  return undefined;
}
