// For each object that a trace has seen written, a shadow holds the event that last wrote each of its places. A read
// is linked to that event only if the values agree, so a write that no probe saw gives no link instead of a wrong one.
import { coreTypeOf } from "../../core-type.ts";
import { ABSENT } from "../../state/index.ts";
import { isObject, isReference } from "../../state/kinds.ts";
import { isArrayIndex } from "../../state/sparse.ts";
import { type EventLog, latest, NO_EVENTS, type Position, type TraceEvent, UNSEEN } from "./events.ts";

/** The keys of places that are not properties: the order of a container's keys, a Map's size, and a Date's time. */
export const ORDER: unique symbol = /* @__PURE__ */ Symbol("order");
export const SIZE: unique symbol = /* @__PURE__ */ Symbol("size");
export const TIME: unique symbol = /* @__PURE__ */ Symbol("time");

/** A larger container is read or written as a whole. */
export const MAX_ELEMENTS = 70_000;
const MAX_MEMBER_CHANGES = 4096;

export type Cells = ArrayBufferView & ArrayLike<unknown> & { BYTES_PER_ELEMENT: number };

export class Shadow {
  fields: Map<unknown, TraceEvent> | undefined;
  /** Of an array, by index. They move with the elements, and a copied element keeps the read that copied it. */
  elements: (TraceEvent | undefined)[] | undefined;
  /** The literal or the built-in that made it. */
  birth: TraceEvent | undefined;
  /** A call that gave it all the contents which have no event of their own. */
  whole: TraceEvent | undefined;
  /** Whether that goes for the objects in it too. */
  isDeep = false;
  /** The last event that changed any of its places, that changed its keys or their order, and that moved its elements. */
  changed: TraceEvent | undefined;
  reshaped: TraceEvent | undefined;
  moved: TraceEvent | undefined;
  /** Of the container that it is a copy of. */
  original: Shadow | undefined;
  /** The writes that put an object into an array or a Set, or took one out. */
  memberChanges: TraceEvent[] | undefined;

  at(key: unknown): TraceEvent | undefined {
    return this.elements && typeof key === "number" ? this.elements[key] : this.fields?.get(key);
  }

  put(key: unknown, event: TraceEvent): void {
    if (this.elements && typeof key === "number") this.elements[key] = event;
    else (this.fields ??= new Map()).set(key, event);
  }

  /** The events of all its places. */
  entries(): TraceEvent[] {
    return [
      ...(this.fields?.values() ?? []),
      ...(this.elements ?? []).filter((event) => event !== undefined),
    ];
  }

  noteMember(event: TraceEvent): void {
    if (!isObject(event.value) && !isObject(event.previous)) return;
    const changes = (this.memberChanges ??= []);
    if (changes.push(event) > 2 * MAX_MEMBER_CHANGES) changes.splice(0, MAX_MEMBER_CHANGES);
  }
}

/** As `coreTypeOf`, without running a proxy's `get`. */
export function peekCoreType(object: object): string | undefined {
  const prototype = Reflect.getPrototypeOf(object);
  return prototype && prototype !== Object.prototype ? coreTypeOf(prototype) : undefined;
}

/** A fixed-point number is an object, but is traced as a number is. */
export const hasFields = (value: unknown): value is object =>
  isObject(value) && peekCoreType(value) !== "Fixed";
export const isCells = (value: unknown): value is Cells => ArrayBuffer.isView(value) && "length" in value;
export const isMap = (value: unknown): value is Map<unknown, unknown> =>
  value instanceof Map || value instanceof WeakMap;
export const isSet = (value: unknown): value is Set<unknown> =>
  value instanceof Set || value instanceof WeakSet;

/** One key for `a[1]` and `a["1"]`. An object as a key would have to run its `toString`. */
export function propertyKey(key: unknown): unknown {
  if (typeof key === "string") return key.charCodeAt(0) <= 0x39 && isArrayIndex(key) ? Number(key) : key;
  if (typeof key === "number" && key >>> 0 === key) return key;
  return isReference(key) ? UNSEEN : typeof key === "symbol" ? key : String(key);
}

/** A property, without running a getter. */
export function peek(object: unknown, key: unknown): unknown {
  if (object === null || object === undefined || object === UNSEEN || key === UNSEEN) return UNSEEN;
  if (isCells(object) && typeof key === "number") return object[key];
  for (let owner = Object(object) as object | null; owner; owner = Reflect.getPrototypeOf(owner)) {
    const descriptor = Reflect.getOwnPropertyDescriptor(owner, key as PropertyKey);
    if (descriptor) return "value" in descriptor ? descriptor.value : UNSEEN;
  }
  return ABSENT;
}

/** An entry of a Map, an element of a Set, or else a property. No method of a subclass runs. */
export function peekEntry(container: object, key: unknown): unknown {
  if (!isMap(container) && !isSet(container)) return peek(container, key);
  const { prototype } = [Map, Set, WeakMap, WeakSet].find(
    (type) => container instanceof type,
  ) as MapConstructor;
  if (!prototype.has.call(container, key)) return ABSENT;
  return isMap(container) ? prototype.get.call(container, key) : key;
}

export function keysOf(container: object): IterableIterator<unknown> {
  if (container instanceof Map) return Map.prototype.keys.call(container);
  if (container instanceof Set) return Set.prototype.keys.call(container);
  if (Array.isArray(container) || isCells(container)) return Array.prototype.keys.call(container);
  return Object.keys(container).map(propertyKey).values();
}

export function sizeOf(container: object): number {
  if (container instanceof Map || container instanceof Set)
    return Reflect.get(container instanceof Map ? Map.prototype : Set.prototype, "size", container) as number;
  return Array.isArray(container) || isCells(container) ? container.length : Object.keys(container).length;
}

/** Reading what is not there gives `undefined`. */
export function agree(a: unknown, b: unknown): boolean {
  return (
    Object.is(a === ABSENT ? undefined : a, b === ABSENT ? undefined : b) || a === UNSEEN || b === UNSEEN
  );
}

/** All views of a buffer share one shadow, whose keys are byte offsets. */
const holderOf = (object: object): object => (ArrayBuffer.isView(object) ? object.buffer : object);
const keyIn = (object: object, key: unknown): unknown =>
  typeof key === "number" && ArrayBuffer.isView(object)
    ? object.byteOffset + key * ((object as Cells).BYTES_PER_ELEMENT ?? 1)
    : key;

export class Memory {
  readonly log: EventLog;
  onRead: ((event: TraceEvent) => void) | undefined;
  private readonly shadows: WeakMap<object, Shadow>;
  private readonly loaded: WeakMap<object, Shadow> | undefined;

  /** `loaded` holds the shadows of what the modules made as they loaded. */
  constructor(log: EventLog, shadows = new WeakMap<object, Shadow>(), loaded?: WeakMap<object, Shadow>) {
    this.log = log;
    this.shadows = shadows;
    this.loaded = loaded;
  }

  find(object: object): Shadow | undefined {
    return this.shadows.get(holderOf(object));
  }

  shadow(object: object): Shadow {
    let shadow = this.find(object);
    if (!shadow) {
      this.shadows.set(holderOf(object), (shadow = new Shadow()));
      if (Array.isArray(object)) shadow.elements = [];
    }
    return shadow;
  }

  alias(object: object, same: object): void {
    this.shadows.set(object, this.shadow(same));
  }

  /** The event that gave the place this value in the trace. */
  writerOf(object: object, key: unknown, value: unknown = UNSEEN): TraceEvent | undefined {
    return this.writerIn(this.find(object), object, key, value);
  }

  /** The event that gave the place this value as the modules loaded. It may have been written again since. */
  definitionOf({ object, key, value }: Pick<TraceEvent, "object" | "key" | "value">): TraceEvent | undefined {
    const shadow = object && this.loaded?.get(holderOf(object));
    return (
      shadow && (this.writerIn(shadow, object, key, value) ?? (shadow.at(key) ? undefined : shadow.birth))
    );
  }

  read({ site, parent }: Position, object: object, key: unknown, value: unknown): TraceEvent {
    const shadow = this.find(object);
    const writer = this.writerIn(shadow, object, key, value);
    const event = this.log.add("read", site, parent, value, writer ? [writer] : NO_EVENTS);
    event.object = object;
    event.key = key;
    if (shadow?.moved && typeof key === "number") event.objectInputs = [shadow.moved];
    this.onRead?.(event);
    if (!hasFields(value)) return event;
    if (writer && shadow!.isDeep && writer === shadow!.whole && !this.find(value))
      this.born(value, writer, true);
    // What is inside a constant that a built-in made, as `Vec2.ZERO` is inside `Vec2`, was defined with it.
    const defined = writer ? undefined : this.loaded?.get(object);
    if (defined?.isDeep && !defined.fields && !this.loaded!.has(value)) this.loaded!.set(value, defined);
    return event;
  }

  write(
    { site, parent }: Position,
    object: object,
    key: unknown,
    value: unknown,
    previous: unknown,
    inputs: readonly TraceEvent[],
  ): TraceEvent {
    const shadow = this.shadow(object);
    const event = this.log.add("write", site, parent, value, inputs);
    const earlier = shadow.at(keyIn(object, key));
    event.object = object;
    event.key = key;
    event.previous = previous === UNSEEN && earlier ? earlier.value : previous;
    event.change = Object.is(value, event.previous) ? earlier?.change : (shadow.changed = event);
    if (event.change === event && (previous === ABSENT || value === ABSENT || shadow.elements))
      shadow.reshaped = event;
    if (event.change === event && (shadow.elements || isSet(object))) shadow.noteMember(event);
    shadow.put(keyIn(object, key), event);
    return event;
  }

  /** An object that a built-in made, of which nothing more is known. */
  born(object: object, event: TraceEvent, isDeep = false): Shadow {
    const shadow = this.shadow(object);
    shadow.birth = shadow.whole = shadow.changed = shadow.reshaped = event;
    shadow.isDeep = isDeep;
    return shadow;
  }

  /** A write to more places than can be told apart. */
  overwrite(object: object, event: TraceEvent): void {
    const shadow = this.shadow(object);
    shadow.whole = shadow.changed = shadow.reshaped = event;
  }

  /** Reads a container's entries, or the first of them. */
  readAll(at: Position, container: object, limit = MAX_ELEMENTS): TraceEvent[] {
    const reads: TraceEvent[] = [];
    const isPlain = Reflect.getPrototypeOf(container) === Object.prototype;
    for (const name of isPlain ? Object.keys(container) : keysOf(container)) {
      if (reads.length >= limit) break;
      const key = isPlain ? propertyKey(name) : name;
      reads.push(this.read(at, container, key, isPlain ? peek(container, key) : peekEntry(container, key)));
    }
    return reads;
  }

  /** The last write that changed a place, or without a key any place of the object. */
  lastChange(object: object, ...[key]: [key?: unknown]): TraceEvent | undefined {
    const shadow = this.find(object);
    if (key === undefined) return shadow?.changed;
    const event = this.writerOf(object, key);
    return latest([
      event?.kind === "write" ? (event.change ?? event) : event,
      typeof key === "number" ? shadow?.moved : undefined,
    ]);
  }

  private writerIn(
    shadow: Shadow | undefined,
    object: object,
    key: unknown,
    value: unknown,
  ): TraceEvent | undefined {
    if (!shadow) return undefined;
    if (key === ORDER) return shadow.reshaped;
    const event = shadow.at(keyIn(object, key));
    if (event && agree(event.value, value)) return event;
    const isCount = key === SIZE || (key === "length" && shadow.elements !== undefined);
    return isCount || (value === ABSENT && shadow.elements) ? shadow.reshaped : shadow.whole;
  }
}
