import type { Codec } from "../../state/index.ts";
import { isObject, storedKindOf, typeNameOf } from "../../state/kinds.ts";
import { objectsIn } from "../live-objects.ts";

/** Cheap, so that only the objects that could equal a constant are hashed. */
function outlineOf(object: object): string {
  return `${typeNameOf(object)} ${storedKindOf(object) === "object" ? Object.keys(object).join() : ""}`;
}

/** The constant that each copy stands for. One that several objects equal is left out, as any could be its copy. */
function matchCopies(
  objects: Iterable<object>,
  constants: readonly object[],
  codec: Codec,
): Map<unknown, object> {
  const outlines = new Set(constants.map(outlineOf));
  const byHash = new Map<number, object | undefined>();
  for (const object of objects) {
    if (!outlines.has(outlineOf(object))) continue;
    const hash = codec.hash(object);
    byHash.set(hash, byHash.has(hash) ? undefined : object);
  }
  const matches = constants.map((constant) => [byHash.get(codec.hash(constant)), constant] as const);
  return new Map(matches.filter(([copy]) => copy !== undefined));
}

function replaceChildren(holder: object, replace: (child: unknown) => unknown): void {
  const kind = storedKindOf(holder);
  if (kind === "map") {
    const map = holder as Map<unknown, unknown>;
    const entries = [...map];
    map.clear();
    for (const [key, value] of entries) map.set(replace(key), replace(value));
  } else if (kind === "set") {
    const set = holder as Set<unknown>;
    const members = [...set];
    set.clear();
    for (const member of members) set.add(replace(member));
  } else if (kind !== "binary") {
    for (const [key, child] of Object.entries(holder))
      if (isObject(child) && replace(child) !== child) Reflect.set(holder, key, replace(child));
  }
}

/** Makes a restored state refer to the constants again, in place of its copies of them. Gives those that it did. */
export function putConstantsBack(state: unknown, constants: readonly object[], codec: Codec): object[] {
  const objects = objectsIn(state);
  const originals = matchCopies(objects, constants, codec);
  for (const holder of objects) replaceChildren(holder, (child) => originals.get(child) ?? child);
  return [...originals.values()];
}
