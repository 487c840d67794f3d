// Inert copies of a heap's values, to be shown like a decoded state. The codec cannot make them, since it leaves out
// just what is wanted here: private fields, ignored ones, and what a function holds.
import { codecOptionsOf, type Machine } from "../../simulation/machine.ts";
import {
  type Binary,
  binaryKindOf,
  byteLengthOf,
  bytesOf,
  createBinary,
  offsetOf,
} from "../../state/binary.ts";
import { defineField, Family, ownValue, placeholderPrototype } from "../../state/classes.ts";
import { type StorageRule, TypeTable } from "../../state/codec/type-table.ts";
import { type Fields, isObject, isReference, storedKindOf } from "../../state/kinds.ts";
import { copiesWithPrivateFields, isPrimitive } from "../../state/paths/children.ts";
import { type PathSegment, segmentOfKey, VARIABLES_PATH } from "../../state/paths/segments.ts";
import { presentIndexes } from "../../state/sparse.ts";
import type { CapturedVariable } from "../scopes.ts";
import type { HeapPaths } from "./heap-paths.ts";
import { Group, type Place } from "./places.ts";

/** A member that `reveal` has added to decoded data. */
export interface RevealedMember {
  holder: object;
  segment: PathSegment;
  value: unknown;
}

const markOf = (name: string): object => Object.create(placeholderPrototype(Family.opaque, name)) as object;

function keyOf({ segment }: Place): string {
  return segment.kind === "field" ? segment.name : String((segment as { index: number }).index);
}

/** One copier makes one copy of each object, so what its copies share is what the heap shares. */
export class HeapCopier {
  private readonly paths: HeapPaths;
  private readonly types: TypeTable;
  private readonly copies = new Map<object, object>();
  /** A linked list can be deeper than the stack. */
  private readonly unfilled: (() => void)[] = [];

  constructor(machine: Machine, paths: HeapPaths) {
    this.paths = paths;
    this.types = new TypeTable(codecOptionsOf(machine.instance));
  }

  copy(value: unknown): unknown {
    const copy = this.begin(value);
    for (const fill of this.unfilled) fill();
    this.unfilled.length = 0;
    return copy;
  }

  /** Adds to `decoded` what the codec left out of `live`. */
  reveal(live: unknown, decoded: unknown): RevealedMember[] {
    const missing: { holder: object; place: Place }[] = [];
    const pairs: [object, object][] = [];
    const pair = (value: unknown, copy: unknown): void => {
      const object = isObject(value) && isObject(copy) ? this.paths.places.opened(value) : undefined;
      if (!object || this.copies.has(object)) return;
      this.copies.set(object, copy as object);
      pairs.push([object, copy as object]);
    };
    pair(live, decoded);
    for (const [object, holder] of pairs) {
      const rule = this.types.ruleOf(object);
      if (rule.kind === "opaque" || rule.kind === "binary") continue;
      const [entries, copied] = [object, holder].map((collection) => entriesOf(collection, rule));
      if (entries.length === copied.length) entries.forEach((entry, at) => pair(entry, copied[at]));
      for (const place of this.paths.placesOf(object)) {
        const value = place.read();
        const slot = slotOf(holder, place, rule);
        if (slot?.isThere && typeof value !== "function") pair(value, slot.value);
        else if (slot && !place.isInternal && (!slot.isThere || this.shownPlaces(value).length > 0))
          missing.push({ holder, place });
      }
    }
    return missing.map(({ holder, place }) => {
      const value = this.copy(place.read());
      if (place.segment.kind === "get") (holder as Map<unknown, unknown>).set(place.key, value);
      else this.put(holder, place, value, Array.isArray(holder) ? String(place.key) : keyOf(place));
      return {
        holder,
        segment: Array.isArray(holder) ? segmentOfKey(String(place.key)) : place.segment,
        value,
      };
    });
  }

  private begin(value: unknown): unknown {
    if (typeof value === "symbol") return markOf(value.toString());
    if (!isReference(value)) return value;
    const object = this.paths.places.opened(value);
    if (!object) return markOf(typeof value === "function" ? "function" : "host object");
    if (!this.copies.has(object)) this.copies.set(object, this.create(object));
    return this.copies.get(object);
  }

  private create(object: object): object {
    if (object instanceof Group) return this.withPlaces({}, this.shownPlaces(object));
    if (typeof object === "function") {
      const [places, name] = [this.shownPlaces(object), ownValue(object, "name")];
      if (places.length === 0) return markOf("function");
      const label = typeof name === "string" && name !== "" ? `function ${name}` : "function";
      return this.withPlaces(Object.create(placeholderPrototype(Family.unregistered, label)), places);
    }
    const rule = this.types.ruleOf(object);
    switch (rule.kind) {
      case "opaque":
        return markOf(rule.name);
      case "date":
        return new Date(Date.prototype.getTime.call(object));
      case "binary":
        return this.copyBinary(object as Binary);
      case "array":
      case "map":
      case "set":
        return this.copyCollection(object, rule.kind);
      default:
        return this.copyRecord(object, rule);
    }
  }

  private copyRecord(object: object, rule: StorageRule): object {
    const type =
      "type" in rule
        ? rule.type
        : rule.kind === "saved"
          ? { family: Family.user, name: rule.name }
          : undefined;
    const isCore = !type || type.family === Family.core;
    const isNamed = !isCore && type.family > Family.bare;
    const copy = Object.create(
      isNamed ? placeholderPrototype(type.family, type.name) : Reflect.getPrototypeOf(object),
    ) as object;
    if (!isCore && rule.kind !== "value") return this.withPlaces(copy, this.shownPlaces(object));
    const fields = rule.kind === "value" ? rule.fieldsOf(object) : (object as Fields);
    this.unfilled.push(() =>
      Object.keys(fields).forEach((key) => defineField(copy, key, this.begin(fields[key]))),
    );
    return this.withPlaces(
      copy,
      [...this.paths.places.besideEntries(object)].filter(({ kind }) => kind === "private"),
    );
  }

  private copyCollection(object: object, kind: "array" | "map" | "set"): object {
    const [array, map, set] = [object as unknown[], object as Map<unknown, unknown>, object as Set<unknown>];
    const copy = kind === "array" ? [] : kind === "map" ? new Map() : new Set();
    this.unfilled.push(() => {
      if (copy instanceof Map) for (const [key, value] of map) copy.set(this.begin(key), this.begin(value));
      else if (copy instanceof Set) for (const element of set) copy.add(this.begin(element));
      else {
        const elements = copy as unknown[];
        for (const index of presentIndexes(array)) elements[index] = this.begin(array[index]);
        elements.length = array.length;
      }
    });
    return copy;
  }

  /** The views of a WebAssembly memory each cover all of it, so they share one copy. */
  private copyBinary(binary: Binary): object {
    if (!ArrayBuffer.isView(binary)) return bytesOf(binary).slice().buffer;
    const [kind, byteLength] = [binaryKindOf(binary), byteLengthOf(binary)];
    if (2 * byteLength <= binary.buffer.byteLength)
      return createBinary(kind, bytesOf(binary).slice().buffer, 0, byteLength)!;
    if (!this.copies.has(binary.buffer))
      this.copies.set(binary.buffer, new Uint8Array(binary.buffer).slice().buffer);
    return createBinary(kind, this.copies.get(binary.buffer) as ArrayBuffer, offsetOf(binary), byteLength)!;
  }

  private withPlaces(copy: object, places: readonly Place[]): object {
    this.unfilled.push(() =>
      places.forEach((place) => this.put(copy, place, this.begin(place.read()), keyOf(place))),
    );
    return copy;
  }

  private put(copy: object, { kind }: Place, value: unknown, key: string): void {
    if (kind === "private") copiesWithPrivateFields.add(copy);
    defineField(copy, key, value);
  }

  private shownPlaces(value: unknown): Place[] {
    const places = [...this.paths.placesOf(value)].filter(({ isInternal }) => !isInternal);
    return value instanceof Group ? places.filter((place) => !this.isMereCode(place)) : places;
  }

  /** A program has thousands of variables that only ever hold a function, and nothing is to be seen in them. */
  private isMereCode(place: Place): boolean {
    const value = place.read();
    if (value instanceof Group) return place.kind === "link" && this.shownPlaces(value).length === 0;
    if (
      typeof value !== "function" ||
      place.kind !== "variable" ||
      (place.key as CapturedVariable).isReassigned
    )
      return false;
    const holdsOnlyNamed = (group: unknown): boolean =>
      [...this.paths.placesOf(group)].every((inner) => inner.isInternal || !this.paths.isRepeated(inner));
    return [...this.paths.placesOf(value)].every(
      (inner) => inner.isInternal || (inner.key === VARIABLES_PATH && holdsOnlyNamed(inner.read())),
    );
  }
}

/** What no path segment leads to in both an object and its decoded copy, and is paired by position. */
function entriesOf(object: object, rule: StorageRule): unknown[] {
  if (rule.kind === "set") return [...(object as Set<unknown>)];
  if (rule.kind === "map") return [...(object as Map<unknown, unknown>)].flat();
  return "type" in rule && rule.type.family === Family.core ? Object.values(object) : [];
}

/** Where a decoded object has a place of its original, or would have it. Undefined where it cannot. */
function slotOf(
  holder: object,
  place: Place,
  rule: StorageRule,
): { isThere: boolean; value: unknown } | undefined {
  const { kind, key, segment } = place;
  const storedKind = storedKindOf(holder);
  if (storedKind === "map") {
    const map = holder as Map<unknown, unknown>;
    return segment.kind === "get" && isPrimitive(key)
      ? { isThere: map.has(key), value: map.get(key) }
      : undefined;
  }
  const isElement = storedKind === "array" && typeof key === "number";
  const isCore = "type" in rule && rule.type.family === Family.core;
  const isField =
    storedKind === "object" && !isCore && (kind === "private" || (kind === "field" && rule.kind !== "value"));
  if (!isElement && !isField) return undefined;
  const name = isElement ? key : keyOf(place);
  return { isThere: Object.hasOwn(holder, name), value: ownValue(holder, name) };
}
