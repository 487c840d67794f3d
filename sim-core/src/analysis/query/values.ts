import { isRetickError } from "../../errors.ts";
import { decodeInert } from "../../simulation/index.ts";
import { Family, knownRecordType, placeholderPrototype } from "../../state/classes.ts";
import { Codec, describeValue } from "../../state/index.ts";
import { isObject, isOpaqueMark, typeNameOf } from "../../state/kinds.ts";
import { objectsIn } from "../live-objects.ts";

const MAX_UNSTORABLE_DEPTH = 4;
/** A generator may have no end. */
const MAX_ITERATED_ITEMS = 100_000;

let inertCodec: Codec | undefined;

function isUnstorable(error: unknown): boolean {
  return isRetickError(error, "unsupported-state");
}

/** A value as inert data. A method may return an iterator, which is listed, or a value past the codec's limits. */
export function inertCopyOf(
  value: unknown,
  codec = (inertCodec ??= new Codec({ allowsGaps: true })),
  depth = 0,
): unknown {
  if (typeof value === "function" || typeof value === "symbol") return describeValue(value).preview;
  if (!isObject(value)) return value;
  try {
    const copy = decodeInert(codec.encode(value, "value")) as object;
    if (!(Symbol.iterator in value) || !isOpaqueMark(copy)) return copy;
  } catch (error) {
    if (!isUnstorable(error)) throw error;
  }
  const copyOf = (child: unknown): unknown =>
    depth < MAX_UNSTORABLE_DEPTH ? inertCopyOf(child, codec, depth + 1) : "…";
  if (Symbol.iterator in value) {
    const items: unknown[] = [];
    for (const item of value as Iterable<unknown>) if (items.push(copyOf(item)) >= MAX_ITERATED_ITEMS) break;
    return items;
  }
  const fields = Object.fromEntries(Object.entries(value).map(([key, child]) => [key, copyOf(child)]));
  const name = typeNameOf(value);
  return name === "Object" ? fields : Object.setPrototypeOf(fields, placeholderPrototype(Family.user, name));
}

/** Gives the inert copies of one field's values, tick after tick. While it has not changed, it is the same copy. */
export function valueCopier(): (value: unknown, codec?: Codec) => unknown {
  let last: { hash: number; copy: unknown } | undefined;
  return (value, codec = (inertCodec ??= new Codec({ allowsGaps: true }))) => {
    if (!isObject(value)) return inertCopyOf(value);
    let copy: unknown;
    let hash: number;
    try {
      hash = codec.hash("next" in value ? (copy = inertCopyOf(value, codec)) : value);
    } catch (error) {
      if (!isUnstorable(error)) throw error;
      hash = codec.hash((copy = inertCopyOf(value, codec)));
    }
    if (hash !== last?.hash) last = { hash, copy: copy ?? inertCopyOf(value, codec) };
    return last.copy;
  };
}

/**
 * Without code, a getter would read as undefined, and `units.filter((unit) => unit.alive)` would find nothing. So
 * each of these names that no instance of a class has as a field is made to throw.
 */
export function refuseMissingMembers(data: unknown, names: readonly string[]): void {
  const instancesByClass = new Map<object, object[]>();
  for (const object of objectsIn(data)) {
    const prototype = Object.getPrototypeOf(object) as object | null;
    const family = knownRecordType(prototype)?.family;
    if (!prototype || (family !== Family.user && family !== Family.unregistered)) continue;
    if (!instancesByClass.has(prototype)) instancesByClass.set(prototype, []);
    instancesByClass.get(prototype)!.push(object);
  }
  for (const [prototype, instances] of instancesByClass) {
    const guarded = Object.defineProperties({}, Object.getOwnPropertyDescriptors(prototype));
    for (const name of names) {
      if (name in guarded || instances.some((instance) => Object.hasOwn(instance, name))) continue;
      const fault = `${typeNameOf(instances[0])} has no field ${name}, and its getters and methods need the code`;
      Object.defineProperty(guarded, name, {
        get() {
          throw new TypeError(fault);
        },
      });
    }
    for (const instance of instances) Object.setPrototypeOf(instance, guarded);
  }
}
