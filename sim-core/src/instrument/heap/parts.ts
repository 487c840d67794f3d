// Which copies an object needs, by what kind of object it is.
import { Closure, type ClosureRegistry, heldBy } from "../closure-registry.ts";
import { hiddenPartsOf, isProxy, nativeWasm, type WebAssemblyApi } from "../stand-ins.ts";
import {
  bufferOf,
  BYTES_PER_PAGE,
  BytesCopy,
  type ByteStore,
  type Copy,
  ELEMENTS_PER_PAGE,
  ElementsCopy,
  type ListAccess,
  ListCopy,
  PlacesCopy,
  PropertiesCopy,
} from "./copies.ts";

/** One part of an object, which takes one copy or a page of them. */
export interface Part {
  count?(): number;
  copy(index: number, earlier: Copy | undefined): Copy;
}

export interface Layout {
  parts: Part[];
  /** Of a buffer or a WebAssembly memory. They are left out for a buffer that turns out to be a memory's. */
  bytes?: Part[];
  /** Objects that it leads to, and always will. */
  links?: readonly unknown[];
  /** What it is, if it has a position that cannot be read or set. */
  unrestorable?: string;
  /** A WeakMap or a WeakSet, whose entries can only be asked for key by key. */
  isWeak?: boolean;
  /** A view, a buffer or a WebAssembly memory. */
  isBinary?: boolean;
  /** A WebAssembly memory or global. */
  isWasmState?: boolean;
}

/** Listing an array's keys makes a string of each index, so a longer one is asked for other keys only when it has doubled. */
const MAX_RELISTED_LENGTH = 1024;
/** An array that is this much longer than it has elements is copied by its keys. */
const SPARSE_RATIO = 64;

const MAP: ListAccess<Map<unknown, unknown>> = {
  read(map) {
    const items: unknown[] = [];
    Map.prototype.forEach.call(map, (value, key) => items.push(key, value));
    return items;
  },
  write(map, items) {
    Map.prototype.clear.call(map);
    for (let at = 0; at < items.length; at += 2) Map.prototype.set.call(map, items[at], items[at + 1]);
  },
};

const SET: ListAccess<Set<unknown>> = {
  read: (set) => [...Set.prototype.values.call(set)],
  write(set, items) {
    Set.prototype.clear.call(set);
    for (const item of items) Set.prototype.add.call(set, item);
  },
};

const DATE: ListAccess<Date> = {
  read: (date) => [Date.prototype.getTime.call(date)],
  write: (date, [time]) => void Date.prototype.setTime.call(date, time as number),
};

/** A memory cannot shrink, so what it has gained is cleared. */
const SIZE: ListAccess<ByteStore> = {
  isWasm: true,
  read: (store) => [bufferOf(store).byteLength],
  write(store, [size]) {
    const buffer = bufferOf(store) as ArrayBuffer & { resizable?: boolean; resize(size: unknown): void };
    if (buffer === store && buffer.resizable) buffer.resize(size);
    else if (buffer !== store) new Uint8Array(buffer).fill(0, size as number);
  },
};

const WASM_GLOBAL: ListAccess<InstanceType<WebAssemblyApi["Global"]>> = {
  isWasm: true,
  read: (global) => [global.value],
  write: (global, [value]) => void (global.value = value),
};

const WASM_TABLE: ListAccess<InstanceType<WebAssemblyApi["Table"]>> = {
  isWasm: true,
  read: (table) => Array.from({ length: table.length }, (_, index) => table.get(index)),
  write(table, items) {
    for (let index = 0; index < table.length; index++)
      table.set(index, index < items.length ? items[index] : null);
  },
};

const prototypeOf = (object: object): object | null => Reflect.getPrototypeOf(object);

let iteratorPrototypes: Set<unknown> | undefined;

function unrestorableKindOf(object: object): string | undefined {
  iteratorPrototypes ??= new Set(
    [[].values(), new Map().keys(), new Set().keys(), ""[Symbol.iterator](), "".matchAll(/./g)].map(
      prototypeOf,
    ),
  );
  const prototype = prototypeOf(object);
  if (iteratorPrototypes.has(prototype)) return "an iterator";
  const kind = prototype && prototypeOf(prototype);
  const tag = kind && Reflect.getOwnPropertyDescriptor(kind, Symbol.toStringTag)?.value;
  return tag === "Generator" || tag === "AsyncGenerator" ? "a generator" : undefined;
}

/** `instanceof` is also true of a subclass's prototype, on which the built-in's own methods throw. */
export function isBuiltIn<Instance>(
  object: object,
  type: (abstract new (...args: never[]) => Instance) | undefined,
  probe: (object: Instance) => unknown,
): object is object & Instance {
  try {
    return type !== undefined && object instanceof type && (probe(object), true);
  } catch {
    return false;
  }
}

const listPart = <Target>(target: Target, access: ListAccess<Target>): Part => ({
  copy: () => new ListCopy(target, access),
});

function propertiesPart(object: object, keysOf: (object: object) => PropertyKey[] = Reflect.ownKeys): Part {
  return {
    copy: (_, earlier) =>
      new PropertiesCopy(object, keysOf, earlier instanceof PropertiesCopy ? earlier : undefined),
  };
}

function bytesParts(store: ByteStore): Part[] {
  const count = (): number => Math.ceil(bufferOf(store).byteLength / BYTES_PER_PAGE);
  return [listPart(store, SIZE), { count, copy: (page) => new BytesCopy(store, page * BYTES_PER_PAGE) }];
}

function arrayParts(array: unknown[]): Part[] {
  const keys = Reflect.ownKeys(array);
  if (array.length > SPARSE_RATIO * (keys.length + ELEMENTS_PER_PAGE)) return [propertiesPart(array)];
  let hasOtherKeys = keys.at(-1) !== "length";
  let listedLength = array.length;
  const otherKeys = (): PropertyKey[] => {
    if (!hasOtherKeys && array.length > MAX_RELISTED_LENGTH && array.length < 2 * listedLength) return [];
    listedLength = array.length;
    const all = Reflect.ownKeys(array);
    const others = all.slice(all.lastIndexOf("length") + 1);
    hasOtherKeys ||= others.length > 0;
    return others;
  };
  const count = (): number => Math.floor(array.length / ELEMENTS_PER_PAGE) + 1;
  return [
    propertiesPart(array, otherKeys),
    { count, copy: (page) => new ElementsCopy(array, page * ELEMENTS_PER_PAGE) },
  ];
}

export function isByteStore(object: object): object is ByteStore {
  const types = [ArrayBuffer, globalThis.SharedArrayBuffer, nativeWasm()?.Memory] as (typeof ArrayBuffer)[];
  return types.some((type) => isBuiltIn(object, type, SIZE.read));
}

function builtInParts(object: object): Part[] {
  const wasm = nativeWasm();
  if (isBuiltIn(object, Map, (map) => Map.prototype.has.call(map, 0))) return [listPart(object, MAP)];
  if (isBuiltIn(object, Set, (set) => Set.prototype.has.call(set, 0))) return [listPart(object, SET)];
  if (isBuiltIn(object, Date, DATE.read)) return [listPart(object, DATE)];
  if (isBuiltIn(object, wasm?.Global, WASM_GLOBAL.read)) return [listPart(object, WASM_GLOBAL)];
  return isBuiltIn(object, wasm?.Table, ({ length }) => length) ? [listPart(object, WASM_TABLE)] : [];
}

function privateParts(object: object, { privateFields }: ClosureRegistry): Part[] {
  const parts: Part[] = [];
  for (let type = prototypeOf(object); type && !isProxy(type); type = prototypeOf(type)) {
    const fields = privateFields.get(type);
    if (fields)
      parts.push({
        copy: () => new PlacesCopy(fields.names, (key, value) => fields.access(object, key, value)),
      });
  }
  return parts;
}

export function layoutOf(object: object, registry: ClosureRegistry): Layout {
  const links = hiddenPartsOf(object);
  if (isProxy(object)) return { parts: [], links };
  const prototype = prototypeOf(object);
  if (prototype === Object.prototype) return { parts: [propertiesPart(object)] };
  if (object instanceof Closure) {
    const { names, access } = object;
    return { parts: [{ copy: () => new PlacesCopy(names, access) }] };
  }
  if (ArrayBuffer.isView(object))
    return { parts: privateParts(object, registry), links: [object.buffer, prototype], isBinary: true };
  const parts = [
    ...(Array.isArray(object) ? arrayParts(object) : [propertiesPart(object)]),
    ...privateParts(object, registry),
  ];
  if (typeof object === "function") {
    const held = heldBy(object);
    return { parts, links: Array.isArray(held) ? held : (links ?? (held && [held])) };
  }
  if (isBuiltIn(object, globalThis.WeakRef, (ref) => ref.deref())) return { parts, links: [object.deref()] };
  const wasm = nativeWasm();
  const isWasmState =
    isBuiltIn(object, wasm?.Memory, SIZE.read) || isBuiltIn(object, wasm?.Global, WASM_GLOBAL.read);
  if (isByteStore(object)) return { parts, bytes: bytesParts(object), isBinary: true, isWasmState };
  const isWeak =
    isBuiltIn(object, WeakMap, (map) => WeakMap.prototype.has.call(map, map)) ||
    isBuiltIn(object, WeakSet, (set) => WeakSet.prototype.has.call(set, set));
  return {
    parts: [...parts, ...builtInParts(object)],
    links,
    isWeak,
    isWasmState,
    unrestorable: unrestorableKindOf(object),
  };
}

/** Copies of one object as it is now, without those that it refers to. */
export function copiesOf(object: object, registry: ClosureRegistry): Copy[] {
  return layoutOf(object, registry).parts.flatMap((part) =>
    Array.from({ length: part.count?.() ?? 1 }, (_, page) => part.copy(page, undefined)),
  );
}
