import { CORE_TYPE, coreTypeOf } from "../core-type.ts";

export type Class<Instance extends object = object> = abstract new (...args: never[]) => Instance;

/** For a class whose instances cannot be rebuilt from their own fields, as with `#private` fields. */
export interface SavedClass<Instance extends object = object, Data = unknown> {
  class: Class<Instance>;
  save(instance: Instance): Data;
  load(data: Data): Instance;
}

/** The classes whose instances are in a state, by the names under which a replay stores them. */
export type ClassTable = Readonly<Record<string, Class | SavedClass>>;

/** The one field of the placeholder for an instance of a `SavedClass`. It holds what `save` returned. */
export const SAVED_KEY = "$saved";

/** The field that holds the entries of an instance whose class extends a collection. */
export const CONTENTS_KEY = "$contents";

/** What kind of object a set of fields belongs to. The numbers are part of the byte format. */
export const Family = { plain: 0, bare: 1, user: 2, core: 3, unregistered: 4, opaque: 5 } as const;
export type Family = (typeof Family)[keyof typeof Family];

export interface RecordType {
  readonly family: Family;
  /** Empty for plain and null-prototype ("bare") objects. */
  readonly name: string;
}

/** Minifiers change the names of classes, so only one that the user or sim-core has fixed enters the hash. */
export function hashedNameOf({ family, name }: RecordType): string {
  return family >= Family.unregistered ? "" : name;
}

const PLACEHOLDER: unique symbol = /* @__PURE__ */ Symbol.for("retick.placeholder");
const MAX_KEPT_PLACEHOLDERS = 4096;
const placeholders = /* @__PURE__ */ new Map<string, object>();

/** The prototype of inert instances: they carry a class's name and fields, and none of its code. */
export function placeholderPrototype(family: Family, name: string): object {
  let prototype = placeholders.get(family + name);
  if (prototype === undefined) {
    if (placeholders.size >= MAX_KEPT_PLACEHOLDERS) placeholders.clear();
    // Fast paths take `constructor === Object` to mean a plain object, so it must not inherit that.
    const constructor = { value: undefined, writable: true };
    prototype = Object.defineProperties({}, { constructor, [PLACEHOLDER]: { value: { family, name } } });
    placeholders.set(family + name, prototype);
  }
  return prototype;
}

/** The type of the objects with this prototype, where that can be told without a class table. */
export function knownRecordType(prototype: object | null): RecordType | undefined {
  if (prototype === null) return { family: Family.bare, name: "" };
  if (builtInName(prototype) === "Object") return { family: Family.plain, name: "" };
  if (Object.hasOwn(prototype, PLACEHOLDER)) return (prototype as { [PLACEHOLDER]: RecordType })[PLACEHOLDER];
  const isCore = Object.hasOwn(prototype, CORE_TYPE);
  return isCore ? { family: Family.core, name: coreTypeOf(prototype)! } : undefined;
}

/** Calls no accessor. */
export function ownValue(object: object, key: PropertyKey): unknown {
  return Object.getOwnPropertyDescriptor(object, key)?.value;
}

export function isDataField(object: object, key: string): boolean {
  return "value" in (Object.getOwnPropertyDescriptor(object, key) ?? {});
}

export function constructorOf(prototype: object): Class | undefined {
  const constructor = ownValue(prototype, "constructor");
  return typeof constructor === "function" ? (constructor as Class) : undefined;
}

/** The name of the engine's own class that has this prototype, also for one from another realm. */
export function builtInName(prototype: object): string | undefined {
  if (prototype === Object.prototype) return "Object";
  // Fake timers and other wrappers of the clock put their own function in place of its constructor.
  if (prototype === Date.prototype) return "Date";
  const constructor = constructorOf(prototype);
  if (constructor?.prototype !== prototype) return undefined;
  // Engines give this body, which is no valid JavaScript, to their own functions.
  const source = Function.prototype.toString.call(constructor);
  const isNative = source.slice(source.indexOf("{") + 1, source.lastIndexOf("}")).trim() === "[native code]";
  return isNative ? constructor.name : undefined;
}

/** Adds an own field whatever its name. An assignment would call `__proto__` or another setter of the prototype. */
export function defineField(target: object, key: string, value: unknown): void {
  if (key in target) {
    Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
  } else (target as Record<string, unknown>)[key] = value;
}
