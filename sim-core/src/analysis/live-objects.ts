import { isObject, storedKindOf } from "../state/kinds.ts";

function childrenOf(object: object): Iterable<unknown> {
  const kind = storedKindOf(object);
  if (kind === "map") return [...(object as Map<unknown, unknown>)].flat();
  if (kind === "set") return object as Set<unknown>;
  if (kind === "binary") return [];
  return Object.values(Object.getOwnPropertyDescriptors(object)).map(({ value }) => value as unknown);
}

/** The objects of a live state, found without running a getter. Those that `isLeaf` accepts are not looked into. */
export function objectsIn(root: unknown, isLeaf?: (object: object) => boolean): Set<object> {
  const objects = new Set<object>(isObject(root) ? [root] : []);
  for (const object of objects) {
    if (isLeaf?.(object)) continue;
    for (const child of childrenOf(object)) if (isObject(child)) objects.add(child);
  }
  return objects;
}
