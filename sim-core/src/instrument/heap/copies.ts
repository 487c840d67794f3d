// The copies that a checkpoint is made of. Each holds one part of one object, knows whether that part still is as it
// was, and can write it back. A copy never changes, so checkpoints share those that are still current.
import { isReference } from "../../state/kinds.ts";
import type { Accessor } from "../closure-registry.ts";
import type { WebAssemblyApi } from "../stand-ins.ts";

/** Gives the value to write in place of a copied one, which differs only after a WebAssembly memory has grown. */
export type Substitute = (value: unknown) => unknown;

/** Makes a change again, unless something else has changed that place meanwhile. */
export type Redo = (() => void) & {
  /** The change put an object in a field that was empty. */
  isAttachment?: boolean;
};

/**
 * Clearing a flag is never made again: whoever set it may have done so once more, which leaves no trace, and work that
 * it asks for would then be skipped.
 */
const clearsFlag = (before: unknown, after: unknown): boolean => before === true && after === false;

export const contentOf = (descriptor: PropertyDescriptor | undefined): unknown =>
  descriptor ? (descriptor.get ?? descriptor.value) : UNSET;

/** For a property that held `before`, or UNSET. Empty if it still does. */
export function redoOfProperty(object: object, key: PropertyKey, before: unknown): Redo[] {
  const read = (): PropertyDescriptor | undefined => Reflect.getOwnPropertyDescriptor(object, key);
  const after = read();
  if (Object.is(before, contentOf(after)) || clearsFlag(before, contentOf(after))) return [];
  const redo = (): void => {
    if (!Object.is(before, contentOf(read()))) return;
    if (after) Reflect.defineProperty(object, key, after);
    else Reflect.deleteProperty(object, key);
  };
  const isAttachment = (before ?? UNSET) === UNSET && isReference(after?.value);
  return [Object.assign(redo, { isAttachment })];
}

export abstract class Copy {
  /** How many checkpoints hold it. */
  holderCount = 0;
  /** All that it refers to is among these. */
  readonly values: readonly unknown[];

  constructor(values: readonly unknown[]) {
    this.values = values;
  }

  /** An estimate. A number that is not a small integer, or a string, takes memory of its own. */
  get byteLength(): number {
    let total = 96 + 8 * this.values.length;
    for (const value of this.values) {
      if (typeof value === "number") total += (value | 0) === value ? 0 : 16;
      else if (typeof value === "string") total += Math.min(value.length, 1024);
    }
    return total;
  }

  /** The field or variable that holds a value, where it has a name. */
  nameAt(_index: number): string | undefined {
    return undefined;
  }

  abstract isCurrent(): boolean;
  /** Gives false where the object no longer allows it. */
  abstract restore(substitute: Substitute): boolean;
  /** The changes that have been made since the copy was taken. */
  abstract changes(): Redo[];
}

type Fields = Record<PropertyKey, unknown>;

const isPlain = ({ writable, enumerable, configurable }: PropertyDescriptor): boolean =>
  Boolean(writable && enumerable && configurable);

function sameItems(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (!Object.is(a[at], b[at])) return false;
  return true;
}

/** Own properties in their order, and the prototype. No getter is called. */
export class PropertiesCopy extends Copy {
  private readonly object: Fields;
  private readonly keysOf: (object: object) => PropertyKey[];
  private readonly keys: readonly PropertyKey[];
  /** Undefined where all are plain data. */
  private readonly descriptors: readonly PropertyDescriptor[] | undefined;

  /** The attributes of keys that `earlier` had as plain data are taken to be unchanged, since asking is slow. */
  constructor(object: object, keysOf: PropertiesCopy["keysOf"], earlier?: PropertiesCopy) {
    const ownKeys = keysOf(object);
    const isAsBefore = earlier !== undefined && !earlier.descriptors && sameItems(ownKeys, earlier.keys);
    const keys = isAsBefore ? earlier.keys : ownKeys;
    const descriptors = isAsBefore ? [] : keys.map((key) => Reflect.getOwnPropertyDescriptor(object, key)!);
    const values = isAsBefore
      ? keys.map((key) => (object as Fields)[key])
      : descriptors.map(({ value, get }) => value ?? get ?? value);
    const isAllPlain = descriptors.every(isPlain);
    super(
      values.concat(
        [Reflect.getPrototypeOf(object)],
        isAllPlain ? [] : descriptors.flatMap(({ set }) => set ?? []),
      ),
    );
    this.object = object as Fields;
    this.keysOf = keysOf;
    this.keys = keys;
    this.descriptors = isAllPlain ? undefined : descriptors;
  }

  override nameAt(index: number): string | undefined {
    const key = this.keys[index];
    return typeof key === "string" ? key : undefined;
  }

  isCurrent(): boolean {
    const { object, keys, values } = this;
    if (!sameItems(this.keysOf(object), keys) || Reflect.getPrototypeOf(object) !== values[keys.length])
      return false;
    for (let at = 0; at < keys.length; at++) if (!this.holds(at, values[at])) return false;
    return true;
  }

  restore(substitute: Substitute): boolean {
    const { object, keys, values, descriptors } = this;
    const current = this.keysOf(object);
    let keptCount = 0;
    while (keptCount < keys.length && current[keptCount] === keys[keptCount]) keptCount++;
    // Order can only be restored by deleting all that follows the first difference.
    let isWhole = current
      .slice(keptCount)
      .every((key) => Reflect.deleteProperty(object, key) || keys.includes(key));
    for (let at = 0; at < keys.length; at++) {
      const value = substitute(values[at]);
      if (at < keptCount && this.holds(at, value)) continue;
      if (at < keptCount && !descriptors) isWhole &&= Reflect.set(object, keys[at], value);
      else {
        const descriptor = descriptors?.[at] ?? {
          value,
          writable: true,
          enumerable: true,
          configurable: true,
        };
        isWhole &&= Reflect.defineProperty(
          object,
          keys[at],
          "value" in descriptor ? { ...descriptor, value } : descriptor,
        );
      }
    }
    const prototype = values[keys.length] as object | null;
    return (
      isWhole && (Reflect.getPrototypeOf(object) === prototype || Reflect.setPrototypeOf(object, prototype))
    );
  }

  changes(): Redo[] {
    const { object, keys, values } = this;
    const before = new Map(keys.map((key, at) => [key, values[at]]));
    return [...new Set([...keys, ...this.keysOf(object)])].flatMap((key) =>
      redoOfProperty(object, key, before.has(key) ? before.get(key) : UNSET),
    );
  }

  private holds(at: number, value: unknown): boolean {
    const descriptor = this.descriptors?.[at];
    if (!descriptor || "value" in descriptor) return Object.is(this.object[this.keys[at]], value);
    const { get, set } = Reflect.getOwnPropertyDescriptor(this.object, this.keys[at])!;
    return get === descriptor.get && set === descriptor.set;
  }
}

export const ELEMENTS_PER_PAGE = 1024;

/** A page of an array's elements. The last page also holds the length. */
export class ElementsCopy extends Copy {
  private readonly array: unknown[];
  private readonly start: number;

  constructor(array: unknown[], start: number) {
    const values: unknown[] = new Array(Math.min(ELEMENTS_PER_PAGE, array.length - start));
    for (let at = 0; at < values.length; at++) {
      const value = array[start + at];
      if (value !== undefined || start + at in array) values[at] = value;
    }
    super(values);
    this.array = array;
    this.start = start;
  }

  isCurrent(): boolean {
    const { array, start, values } = this;
    if (values.length !== Math.min(ELEMENTS_PER_PAGE, array.length - start)) return false;
    for (let at = 0; at < values.length; at++) if (!this.holds(at, values[at])) return false;
    return true;
  }

  restore(substitute: Substitute): boolean {
    const { array, start, values } = this;
    try {
      for (let at = 0; at < values.length; at++) {
        const value = substitute(values[at]);
        if (this.holds(at, value)) continue;
        if (at in values) array[start + at] = value;
        else delete array[start + at];
      }
      if (values.length < ELEMENTS_PER_PAGE && array.length !== start + values.length)
        array.length = start + values.length;
      return true;
    } catch {
      return false;
    }
  }

  changes(): Redo[] {
    const { array, start, values } = this;
    const { length } = array;
    const end = values.length < ELEMENTS_PER_PAGE ? Infinity : start + ELEMENTS_PER_PAGE;
    const after: unknown[] = Array.prototype.slice.call(array, start, end);
    return [
      () => {
        if (!this.isCurrent()) return;
        after.forEach((value, at) => (array[start + at] = value));
        if (length < end) array.length = length;
      },
    ];
  }

  private holds(at: number, value: unknown): boolean {
    const current = this.array[this.start + at];
    if (value === undefined)
      return current === undefined && this.start + at in this.array === at in this.values;
    return Object.is(current, value);
  }
}

/** Whatever can be read as a list and written from one: a Map's entries, a date's time, a WebAssembly global. */
export interface ListAccess<Target> {
  /** A part of a WebAssembly module's state, which makes sense only as a whole. */
  isWasm?: boolean;
  read(target: Target): unknown[];
  write(target: Target, values: readonly unknown[]): void;
}

export class ListCopy<Target> extends Copy {
  private readonly target: Target;
  private readonly access: ListAccess<Target>;

  constructor(target: Target, access: ListAccess<Target>) {
    super(access.read(target));
    this.target = target;
    this.access = access;
  }

  isCurrent(): boolean {
    return sameItems(this.access.read(this.target), this.values);
  }

  restore(substitute: Substitute): boolean {
    const values = this.values.map(substitute);
    if (!sameItems(this.access.read(this.target), values)) this.access.write(this.target, values);
    return true;
  }

  changes(): Redo[] {
    const { access, target } = this;
    const after = access.read(target);
    return access.isWasm ? [] : [() => void (this.isCurrent() && access.write(target, after))];
  }
}

/** Stands for a variable before its declaration has run, or a private field that its object lacks. */
export const UNSET = /* @__PURE__ */ Symbol("unset");

export function readPlace(access: Accessor, key: number): unknown {
  try {
    return access(key);
  } catch {
    return UNSET;
  }
}

/** Captured variables or private fields. A write to one that cannot change does nothing. */
export class PlacesCopy extends Copy {
  private readonly names: readonly string[];
  private readonly access: Accessor;

  constructor(names: readonly string[], access: Accessor) {
    super(names.map((_, key) => readPlace(access, key)));
    this.names = names;
    this.access = access;
  }

  override nameAt(index: number): string {
    return this.names[index];
  }

  isCurrent(): boolean {
    const { values, access } = this;
    for (let key = 0; key < values.length; key++)
      if (!Object.is(readPlace(access, key), values[key])) return false;
    return true;
  }

  restore(substitute: Substitute): boolean {
    const { values, access } = this;
    for (let key = 0; key < values.length; key++) {
      const value = substitute(values[key]);
      if (value !== UNSET && !Object.is(readPlace(access, key), value)) access(~key, value);
    }
    return true;
  }

  changes(): Redo[] {
    const { values, access } = this;
    return values.flatMap((before, key) => {
      const after = readPlace(access, key);
      if (Object.is(before, after) || clearsFlag(before, after)) return [];
      return () => void (Object.is(readPlace(access, key), before) && access(~key, after));
    });
  }
}

export const BYTES_PER_PAGE = 8192;

const NO_VALUES: readonly unknown[] = [];

/** A buffer, or a WebAssembly memory, whose buffer is another after it has grown. */
export type ByteStore = ArrayBuffer | InstanceType<WebAssemblyApi["Memory"]>;

export const bufferOf = (store: ByteStore): ArrayBuffer => ("byteLength" in store ? store : store.buffer);

export class BytesCopy extends Copy {
  private readonly store: ByteStore;
  private readonly start: number;
  private readonly length: number;
  /** Undefined for a page of zeros, as most of a WebAssembly memory is. */
  private readonly bytes: Uint8Array | undefined;

  constructor(store: ByteStore, start: number) {
    super(NO_VALUES);
    this.store = store;
    this.start = start;
    this.length = Math.min(BYTES_PER_PAGE, bufferOf(store).byteLength - start);
    this.bytes = undefined;
    if (!this.isCurrent()) this.bytes = new Uint8Array(bufferOf(store), start, this.length).slice();
  }

  override get byteLength(): number {
    return 200 + (this.bytes?.length ?? 0);
  }

  isCurrent(): boolean {
    const { start, length, bytes } = this;
    const buffer = bufferOf(this.store);
    if (length !== Math.min(BYTES_PER_PAGE, buffer.byteLength - start)) return false;
    const wordCount = length >> 2;
    const words = new Int32Array(buffer, start, wordCount);
    if (bytes) {
      const copied = new Int32Array(bytes.buffer, 0, wordCount);
      for (let at = 0; at < wordCount; at++) if (words[at] !== copied[at]) return false;
    } else for (let at = 0; at < wordCount; at++) if (words[at] !== 0) return false;
    const tail = new Uint8Array(buffer, start + 4 * wordCount, length & 3);
    return tail.every((byte, at) => byte === (bytes?.[4 * wordCount + at] ?? 0));
  }

  restore(): boolean {
    const buffer = bufferOf(this.store);
    // A buffer that has been transferred is empty for good.
    if (buffer.byteLength < this.start + this.length) return false;
    const page = new Uint8Array(buffer, this.start, this.length);
    if (this.bytes) page.set(this.bytes);
    else page.fill(0);
    return true;
  }

  /** Single pages of a WebAssembly memory would leave its allocator in a state that it never had. */
  changes(): Redo[] {
    const { store, start } = this;
    if (bufferOf(store) !== store || store.byteLength <= start) return [];
    const after = new BytesCopy(store, start);
    return [() => void (this.isCurrent() && after.restore())];
  }
}
