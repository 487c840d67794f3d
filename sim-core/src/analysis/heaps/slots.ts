// For comparing, all that an object holds is seen as tables from keys to values. Unlike a `Place`, a table can also
// gain and lose keys, and has an order.
import type { Closure } from "../../instrument/closure-registry.ts";
import { Group, isMap, isSet, type Place, type Places } from "../../instrument/heap/places.ts";
import { isBuiltIn } from "../../instrument/heap/parts.ts";
import { formatSegment } from "../../state/paths/segments.ts";
import { ABSENT } from "../../state/index.ts";

export interface Slots {
  /** "places" have fixed keys, which are texts: variables, private fields and the prototype. */
  kind: "fields" | "entries" | "places";
  values: Map<unknown, unknown>;
  /** `ABSENT` deletes. It does nothing where the object does not allow it. */
  write(key: unknown, value: unknown): void;
  places?: Map<unknown, Place>;
  /** Reads the table again. Only one that has an order needs it. */
  again?(): Slots;
}

export const PROTOTYPE_KEY = "prototype of";

/** Listing the keys of a longer array, for fields beside its elements, makes a string of each index. */
const MAX_LISTED_LENGTH = 256;

function keysBesideElements(object: object): PropertyKey[] {
  if (ArrayBuffer.isView(object)) return [];
  if (!Array.isArray(object)) return Reflect.ownKeys(object);
  const keys = object.length > MAX_LISTED_LENGTH ? [] : Reflect.ownKeys(object);
  return keys.slice(keys.indexOf("length") + 1);
}

/** An accessor is not called. It stands for itself, since its closure may hold state. */
export function fieldSlots(object: object, keys = keysBesideElements(object)): Slots {
  const values = new Map<unknown, unknown>();
  for (const key of keys) {
    const descriptor = Reflect.getOwnPropertyDescriptor(object, key)!;
    values.set(key, descriptor.get ?? descriptor.value);
  }
  const write = (key: PropertyKey, value: unknown): unknown => {
    const now = Reflect.getOwnPropertyDescriptor(object, key);
    if (now && !("value" in now)) return false;
    if (value === ABSENT) return Reflect.deleteProperty(object, key);
    return Reflect.defineProperty(object, key, {
      writable: true,
      enumerable: true,
      configurable: true,
      ...now,
      value,
    });
  };
  return { kind: "fields", values, write, again: () => fieldSlots(object) };
}

function entrySlots(collection: Map<unknown, unknown> | Set<unknown>): Slots {
  const type = (isMap(collection) ? Map : Set).prototype as Map<unknown, unknown> & Set<unknown>;
  const values = new Map<unknown, unknown>();
  for (const [key, value] of type.entries.call(collection))
    values.set(key, type.has === Set.prototype.has ? true : value);
  const write = (key: unknown, value: unknown): unknown =>
    value === ABSENT
      ? type.delete.call(collection, key)
      : (type.set ?? type.add).call(collection, key, value);
  return { kind: "entries", values, write, again: () => entrySlots(collection) };
}

function placeSlots(list: Iterable<Place>): Slots {
  const places = new Map<unknown, Place>();
  const values = new Map<unknown, unknown>();
  const add = (place: Place, prefix: string): void => {
    const [key, value] = [prefix + formatSegment(place.segment), place.read()];
    if (value instanceof Group) for (const inner of value.places()) add(inner, key);
    else {
      places.set(key, place);
      values.set(key, value);
    }
  };
  for (const place of list) add(place, "");
  const write = (key: unknown, value: unknown): unknown => value !== ABSENT && places.get(key)?.write(value);
  return { kind: "places", values, places, write };
}

export function variableSlots(closure: Closure, places: Places): Slots {
  return placeSlots(places.variablesOf(closure));
}

/** A Date's time and an object's prototype. */
function builtInSlots(object: object): Slots {
  const values = new Map<unknown, unknown>([[PROTOTYPE_KEY, Reflect.getPrototypeOf(object)]]);
  if (isBuiltIn(object, Date, (date) => Date.prototype.getTime.call(date)))
    values.set("time", Date.prototype.getTime.call(object));
  const write = (key: unknown, value: unknown): unknown =>
    key === PROTOTYPE_KEY
      ? Reflect.setPrototypeOf(object, value as object)
      : Date.prototype.setTime.call(object, value as number);
  return { kind: "places", values, write };
}

/** Apart from the elements of an array or a buffer. Of two objects that can be paired, one has at least the tables of the other. */
export function slotsOf(object: object, places: Places): Slots[] {
  const prototype = Reflect.getPrototypeOf(object);
  const slots = [builtInSlots(object), fieldSlots(object)];
  if (prototype === Object.prototype || prototype === Array.prototype) return slots;
  const isOwn = ({ kind, key, isInternal }: Place): boolean =>
    kind !== "field" && key !== "__proto__" && !(isInternal && key === "buffer");
  slots.push(placeSlots([...places.besideEntries(object)].filter(isOwn)));
  return isMap(object) || isSet(object) ? [...slots, entrySlots(object)] : slots;
}
