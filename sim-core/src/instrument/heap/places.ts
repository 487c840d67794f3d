// A place is whatever holds one value in a heap: a field, an element, an entry, a private field or a variable. This
// file lists the places of each kind of value, with the path segments that the state tree gives them. No code of the
// game runs: accessors are left out, and a proxy is looked through.
import { CORE_TYPE } from "../../core-type.ts";
import { cellsOf, type Binary } from "../../state/binary.ts";
import { CONTENTS_KEY, ownValue } from "../../state/classes.ts";
import { entitiesOf, slotOfEntity, type TableFields } from "../../state/collections.ts";
import { uniqueIdsOf, withKeys } from "../../state/ids.ts";
import { type Fields, isObject, isReference, kindOf } from "../../state/kinds.ts";
import { isPrimitive } from "../../state/paths/children.ts";
import {
  formatSegment,
  type PathSegment,
  segmentOfId,
  segmentOfKey,
  VARIABLES_PATH,
} from "../../state/paths/segments.ts";
import { isArrayIndex, presentIndexes } from "../../state/sparse.ts";
import { type Accessor, Closure, heldBy } from "../closure-registry.ts";
import type { CapturedVariable } from "../scopes.ts";
import { hiddenPartsOf, isProxy, nativeWasm } from "../stand-ins.ts";
import { readPlace, UNSET } from "./copies.ts";
import type { Declarations } from "./declarations.ts";
import type { Heap } from "./heap.ts";
import { isBuiltIn } from "./parts.ts";

export interface Place {
  readonly segment: PathSegment;
  /** A "link" only leads somewhere, as `$vars` or a prototype does, and cannot be written. */
  readonly kind: "field" | "entry" | "private" | "variable" | "link";
  /** The object that a write changes. For a variable, one of the closures that have captured it. */
  readonly owner: object;
  /** In the owner: a property's name, an index, a Map's key, a Set's element, "#name", or a `CapturedVariable`. */
  readonly key: unknown;
  /** Set for what is not shown: prototypes, the bundler's variables, the insides of sim-core's collections. */
  readonly isInternal: boolean;
  read(): unknown;
  /** Gives false where the place cannot take the value, as a constant or a frozen field cannot. */
  write(value: unknown): boolean;
}

function named(places: Iterable<Place>, name: string): Place | undefined {
  for (const place of places) if (place.segment.kind === "field" && place.segment.name === name) return place;
  return undefined;
}

/** Places that no object of the game holds together, such as the variables of a function or a row of a Table. */
export class Group {
  readonly places: () => Iterable<Place>;
  readonly place: (name: string) => Place | undefined;

  constructor(places: Group["places"], place: Group["place"] = (name) => named(places(), name)) {
    this.places = places;
    this.place = place;
  }
}

/** A class, since a large heap has millions of these. */
class Property implements Place {
  readonly kind = "field";
  readonly segment: PathSegment;
  readonly owner: object;
  readonly key: PropertyKey;
  readonly isInternal: boolean;

  constructor(segment: PathSegment, owner: object, key: PropertyKey, isInternal = false) {
    this.segment = segment;
    this.owner = owner;
    this.key = key;
    this.isInternal = isInternal;
  }

  read(): unknown {
    return ownValue(this.owner, this.key);
  }

  write(value: unknown): boolean {
    return Reflect.defineProperty(this.owner, this.key, { value });
  }
}

export const propertyPlace = (owner: object, key: string): Place =>
  new Property(segmentOfKey(key), owner, key);

export function link(
  name: string | PathSegment,
  owner: object,
  read: () => unknown,
  isInternal = false,
): Place {
  const segment = typeof name === "string" ? segmentOfKey(name) : name;
  return { segment, kind: "link", owner, key: name, isInternal, read, write: () => false };
}

/** Undefined while it has no value, as before its declaration has run. */
function accessed(place: Omit<Place, "read" | "write">, access: Accessor, index: number): Place | undefined {
  if (readPlace(access, index) === UNSET) return undefined;
  const write = (value: unknown): boolean => (access(~index, value), Object.is(access(index), value));
  return { ...place, read: () => access(index), write };
}

function variablePlace(
  closure: Closure,
  variable: CapturedVariable,
  name: string,
  isInternal = false,
): Place | undefined {
  const place = {
    segment: segmentOfKey(name),
    kind: "variable",
    owner: closure,
    key: variable,
    isInternal,
  } as const;
  return accessed(place, closure.access, closure.site.variables.indexOf(variable));
}

const privateSegment = (name: string): PathSegment => ({ kind: "field", name, isPrivate: true });

/** A class's closure lists its static private fields among its variables, under this prefix. */
const STATIC_PREFIX = "this.";
const isStaticField = ({ name }: CapturedVariable): boolean => name.startsWith(STATIC_PREFIX);

/** Every function has these. */
const FUNCTION_KEYS = ["name", "length", "arguments", "caller"];

export const isMap = (object: object): object is Map<unknown, unknown> =>
  isBuiltIn(object, Map, (map) => Map.prototype.has.call(map, 0));
export const isSet = (object: object): object is Set<unknown> =>
  isBuiltIn(object, Set, (set) => Set.prototype.has.call(set, 0));

export function withoutProxies(object: object): object {
  const target = isProxy(object) ? hiddenPartsOf(object)![0] : undefined;
  return isReference(target) ? withoutProxies(target) : object;
}

/** The collection that an object is, whether native, a subclass of one, or sim-core's. */
export function collectionKindOf(object: object): "array" | "map" | "set" | "binary" | "table" | undefined {
  const prototype = Reflect.getPrototypeOf(object);
  if (prototype === Object.prototype || prototype === null) return undefined;
  if (Array.isArray(object)) return "array";
  if (ArrayBuffer.isView(object) || isBuiltIn(object, ArrayBuffer, ({ byteLength }) => byteLength))
    return "binary";
  if (isMap(object)) return "map";
  if (isSet(object)) return "set";
  const kind = Object.hasOwn(prototype, CORE_TYPE) ? kindOf(object) : undefined;
  return kind === "array" || kind === "map" || kind === "set" || kind === "table" ? kind : undefined;
}

type Keys = readonly string[];

const ownIdIn = (element: unknown, key = "id"): unknown =>
  isObject(element) ? ownValue(withoutProxies(element), key) : undefined;

/** Stands for an element where ids are read, which would otherwise call an accessor. */
export function idFieldsOf(element: unknown, keys: Keys): Fields {
  const fields: Fields = { id: ownIdIn(element) };
  for (const key of keys) fields[key] = ownIdIn(element, key);
  return fields;
}

function elementSegments(
  elements: readonly unknown[],
  isInSet: boolean,
  keys: Keys,
): (index: number) => PathSegment {
  const mayHaveIds = Object.values(idFieldsOf(elements[0], keys)).some((id) => id !== undefined);
  const named = mayHaveIds
    ? withKeys(keys, () => uniqueIdsOf(elements.map((element) => idFieldsOf(element, keys))))?.[0]
    : undefined;
  return (index) => {
    if (named) return segmentOfId(named.ids[index], named.key);
    const element = isInSet ? elements[index] : elements;
    return isPrimitive(element) ? { kind: "has", key: element } : { kind: "index", index };
  };
}

/** Writing to an element of a Set or to a key of a Map keeps its position. */
function entry(
  segment: PathSegment,
  owner: Map<unknown, unknown> | Set<unknown>,
  key: unknown,
  isKey: boolean,
): Place {
  const read = (): unknown => (isKey ? key : Map.prototype.get.call(owner, key));
  const write = (value: unknown): boolean => {
    if (!isKey) return Boolean(Map.prototype.set.call(owner, key, value));
    const type = (isMap(owner) ? Map.prototype : Set.prototype) as Map<unknown, unknown> & Set<unknown>;
    const entries = [...type.entries.call(owner)] as [unknown, unknown][];
    type.clear.call(owner);
    for (const [other, held] of entries)
      (type.set ?? type.add).call(owner, Object.is(other, key) ? value : other, held);
    key = value;
    return true;
  };
  return { segment, kind: "entry", owner, key, isInternal: false, read, write };
}

function* elementPlaces(object: object, isInSet: boolean, keys: Keys): Generator<Place> {
  if (isInSet && isSet(object)) {
    const elements = [...Set.prototype.values.call(object)];
    const segmentAt = elementSegments(elements, true, keys);
    for (const [index, element] of elements.entries()) yield entry(segmentAt(index), object, element, true);
    return;
  }
  const array = listOf(object);
  const length = (ownValue(object, "length") as number | undefined) ?? array.length;
  const segmentAt = elementSegments(length === array.length ? array : array.slice(0, length), isInSet, keys);
  for (const index of presentIndexes(array))
    if (index < length) yield new Property(segmentAt(index), array, index);
}

const listOf = (object: object): unknown[] =>
  Array.isArray(object) ? object : (ownValue(object, "items") as unknown[]);

function* mapPlaces(object: object): Generator<Place> {
  const isNative = isMap(object);
  const { keyList, valueList } = isNative
    ? { keyList: [...Map.prototype.keys.call(object)], valueList: [] }
    : (object as Record<string, unknown[]>);
  const place = (segment: PathSegment, index: number, isKey: boolean): Place =>
    isNative
      ? entry(segment, object, keyList[index], isKey)
      : new Property(segment, isKey ? keyList : valueList, index);
  const hasPlainKeys = keyList.every(isPrimitive);
  for (const [index, key] of keyList.entries()) {
    if (hasPlainKeys && isPrimitive(key)) yield place({ kind: "get", key }, index, false);
    else yield* [place({ kind: "keys", index }, index, true), place({ kind: "values", index }, index, false)];
  }
}

function* rowPlaces(table: TableFields): Generator<Place> {
  for (const entity of entitiesOf(table)) {
    const cells = (): Place[] =>
      Object.entries(table.columns).map(
        ([name, column]) => new Property(segmentOfKey(name), column, slotOfEntity(entity)),
      );
    yield link({ kind: "get", key: entity }, table, () => new Group(cells));
  }
}

/** Lists the places of one module instance's values. */
export class Places {
  /** The fields besides `id` by which elements go. */
  readonly keys: Keys;
  private readonly heap: Heap;
  private readonly declarations: Declarations;

  constructor(heap: Heap, declarations: Declarations, keys: Keys = []) {
    this.keys = keys;
    this.heap = heap;
    this.declarations = declarations;
  }

  /** Entries first, then fields, private fields and a function's `$vars`. The host's objects, such as `Math`, have none. */
  *of(value: unknown): Generator<Place> {
    const object = this.opened(value);
    if (!object) return;
    if (object instanceof Group) return yield* object.places();
    const kind = collectionKindOf(object);
    if (kind === "array" || kind === "set") yield* elementPlaces(object, kind === "set", this.keys);
    else if (kind === "map") yield* mapPlaces(object);
    else if (kind === "table") yield* rowPlaces(object as TableFields);
    else if (kind === "binary") {
      const cells = cellsOf(object as Binary);
      for (let index = 0; index < cells.length; index++)
        yield new Property({ kind: "index", index }, cells, index);
    }
    yield* this.besideEntries(object);
  }

  /** As `of`, without a collection's entries. */
  *besideEntries(object: object): Generator<Place> {
    const prototype = Reflect.getPrototypeOf(object);
    if (!ArrayBuffer.isView(object)) yield* this.fields(object, prototype);
    if (prototype === Object.prototype || prototype === Array.prototype) return;
    yield* this.privateFields(object);
    if (typeof object === "function") yield* this.heldByFunction(object);
    const wasm = nativeWasm();
    if (wasm && isBuiltIn(object, wasm.Memory, ({ buffer }) => buffer))
      yield link("buffer", object, () => object.buffer);
    if (ArrayBuffer.isView(object)) yield link("buffer", object, () => object.buffer, true);
    if (hiddenPartsOf(object)) yield link("$internal", object, () => hiddenPartsOf(object), true);
    if (this.opened(prototype)) yield link("__proto__", object, () => prototype, true);
  }

  /** One step of a path. An element answers to its position as well as to its id. */
  find(value: unknown, segment: PathSegment): Place | undefined {
    const object = this.opened(value);
    if (!object) return undefined;
    const kind = collectionKindOf(object);
    if (segment.kind === "field" || segment.kind === "index") {
      const key = segment.kind === "field" ? segment.name : segment.index;
      const owner = kind === "binary" && segment.kind === "index" ? cellsOf(object as Binary) : object;
      if (!(object instanceof Group) && "value" in (Reflect.getOwnPropertyDescriptor(owner, key) ?? {}))
        return new Property(segment, owner, key);
    }
    if (segment.kind === "get" && isMap(object))
      return Map.prototype.has.call(object, segment.key)
        ? entry(segment, object, segment.key, false)
        : undefined;
    if (segment.kind === "id" && Array.isArray(object)) {
      for (const index of presentIndexes(object))
        if (ownIdIn(object[index], segment.key) === segment.id) return new Property(segment, object, index);
      return undefined;
    }
    if (segment.kind === "field") {
      if (kind && segment.name === CONTENTS_KEY) return link(segment, object, () => object);
      return object instanceof Group
        ? object.place(segment.name)
        : named(this.besideEntries(object), segment.name);
    }
    if (kind === "binary") return undefined;
    const text = formatSegment(segment);
    const goesByPosition =
      segment.kind === "index" && (kind === "set" || kind === "array") && !Array.isArray(object);
    let position = 0;
    for (const place of goesByPosition ? elementPlaces(object, kind === "set", this.keys) : this.of(object))
      if (goesByPosition ? position++ === segment.index : formatSegment(place.segment) === text) return place;
    return undefined;
  }

  /** The object whose places a value has, if any. */
  opened(value: unknown): object | undefined {
    const object = isReference(value) ? withoutProxies(value) : undefined;
    return object && !this.heap.globals.belongsToHost(object) ? object : undefined;
  }

  /** Without sim-core's. */
  *variablesOf(closure: Closure): Generator<Place> {
    const names = new Set<string>();
    for (const variable of closure.site.variables) {
      const declaration = isStaticField(variable) ? undefined : this.declarations.of(variable);
      if (!declaration) continue;
      // The methods of a class may use the variables of several modules.
      const name = names.has(declaration.name) ? variable.name : declaration.name;
      const place = variablePlace(closure, variable, name, !declaration.source && variable.offset > 0);
      names.add(name);
      if (place) yield place;
    }
  }

  private *fields(object: object, prototype: object | null): Generator<Place> {
    const isFunction = typeof object === "function";
    const isArray = Array.isArray(object);
    const isCoreCollection =
      prototype !== null && Object.hasOwn(prototype, CORE_TYPE) && collectionKindOf(object) !== undefined;
    for (const key of Reflect.ownKeys(object)) {
      // A symbol key goes by its text, as in `world["Symbol(internal)"]`.
      const name = String(key);
      if (isArray && (name === "length" || isArrayIndex(name))) continue;
      const descriptor = Reflect.getOwnPropertyDescriptor(object, key)!;
      if (!("value" in descriptor) || (isFunction && !descriptor.enumerable && FUNCTION_KEYS.includes(name)))
        continue;
      const isMethod = !descriptor.enumerable && typeof descriptor.value === "function";
      const isInternal = isCoreCollection || isMethod || (isFunction && key === "prototype");
      yield new Property(segmentOfKey(name), object, key, isInternal);
    }
  }

  private *privateFields(owner: object): Generator<Place> {
    const names = new Set<string>();
    for (
      let type = Reflect.getPrototypeOf(owner);
      type && !isProxy(type);
      type = Reflect.getPrototypeOf(type)
    ) {
      const fields = this.heap.registry.privateFields.get(type);
      for (const [index, key] of fields?.names.entries() ?? []) {
        // A class and its base class may each have a field of this name.
        let name = key;
        while (names.has(name)) name += "$";
        names.add(name);
        const access: Accessor = (at, value) => fields!.access(owner, at, value);
        const place = accessed(
          { segment: privateSegment(name), kind: "private", owner, key, isInternal: false },
          access,
          index,
        );
        if (place) yield place;
      }
    }
  }

  private *heldByFunction(owner: object): Generator<Place> {
    const held = heldBy(owner);
    if (Array.isArray(held)) {
      const [target, thisValue, ...args] = held;
      const bound = Object.entries({ this: thisValue, arguments: args, target });
      const group = new Group(() => bound.map(([name, value]) => link(name, owner, () => value)));
      yield link(VARIABLES_PATH, owner, () => group);
    }
    if (!(held instanceof Closure)) return;
    // A class's methods share its closure.
    const isClass = Reflect.getOwnPropertyDescriptor(owner, "prototype")?.writable === false;
    for (const [index, variable] of held.site.variables.entries()) {
      if (!isClass || !isStaticField(variable)) continue;
      const key = variable.name.slice(STATIC_PREFIX.length);
      const place = accessed(
        { segment: privateSegment(key), kind: "private", owner, key, isInternal: false },
        held.access,
        index,
      );
      if (place) yield place;
    }
    const variables = [...this.variablesOf(held)];
    const isInternal = variables.every((place) => place.isInternal || (isClass && place.read() === owner));
    if (variables.length > 0) yield link(VARIABLES_PATH, owner, () => new Group(() => variables), isInternal);
  }
}
