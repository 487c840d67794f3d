// A printed object goes on changing, so the console keeps a copy. Making it must not change the run: it reads
// property descriptors and uses the built-in collections' own methods, so no getter, `toString` or iterator of the
// simulation is called. The copy goes breadth first, so a value past the budget keeps its outer fields.

import { constructorOf, defineField, Family, knownRecordType, placeholderPrototype } from "#internal";

/** A value costs 1, and so do this many characters of a string. */
const CHARACTERS_PER_VALUE = 8;
/** A string is never cut shorter than this, whatever is left of the budget. */
const LEAST_STRING_LENGTH = 200;
const CUT_KEY = "…";
const TYPED_ARRAY = Reflect.getPrototypeOf(Uint8Array.prototype)!;
// Taken before a simulation's ambient policy replaces it.
const NativeDate = Date;

export interface PrintedCopy {
  values: unknown[];
  cost: number;
  isCut: boolean;
}

const ownValue = (object: object, key: PropertyKey): unknown =>
  Reflect.getOwnPropertyDescriptor(object, key)?.value;

/** An object that carries a class's name and none of its code. */
const named = (name: string): object => Object.create(placeholderPrototype(Family.user, name));

function classNameOf(object: object): string {
  const prototype = Reflect.getPrototypeOf(object);
  const constructor = prototype && constructorOf(prototype);
  const name = constructor && ownValue(constructor, "name");
  return typeof name === "string" && name !== "" ? name : "Object";
}

function emptyRecordLike(object: object): object {
  const type = knownRecordType(Reflect.getPrototypeOf(object));
  if (!type) return named(classNameOf(object));
  return type.name === "" ? {} : Object.create(placeholderPrototype(type.family, type.name));
}

class Copier {
  budget: number;
  isCut = false;
  readonly #copies = new Map<object, unknown>();
  /** Each fills one empty copy with its children. */
  readonly #queue: (() => void)[] = [];

  constructor(budget: number) {
    this.budget = budget;
  }

  copyAll(values: unknown[]): unknown[] {
    const copies: unknown[] = [];
    this.#fillList(copies, values.length, (index) => values[index]);
    for (const fill of this.#queue) fill();
    return copies;
  }

  #copy(value: unknown): unknown {
    this.budget--;
    if (typeof value === "string") return this.#copyString(value);
    if (typeof value === "symbol") return this.#copyString(String(value));
    if (value === null || (typeof value !== "object" && typeof value !== "function")) return value;
    if (!this.#copies.has(value)) this.#copies.set(value, this.#copyObject(value));
    return this.#copies.get(value);
  }

  #copyString(text: string): string {
    const kept = text.slice(0, Math.max(LEAST_STRING_LENGTH, this.budget * CHARACTERS_PER_VALUE));
    this.budget -= Math.floor(kept.length / CHARACTERS_PER_VALUE);
    return kept.length === text.length ? text : kept + this.#cutMark(text.length - kept.length);
  }

  #copyObject(object: object): unknown {
    if (typeof object === "function") {
      const name = ownValue(object, "name");
      return named(`function ${typeof name === "string" ? name : ""}`.trim());
    }
    if (object instanceof NativeDate) return new NativeDate(NativeDate.prototype.getTime.call(object));
    if (object instanceof RegExp) return `/${Reflect.get(RegExp.prototype, "source", object)}/`;
    if (object instanceof ArrayBuffer) return this.#copyCells(new Uint8Array(object));
    if (Reflect.get(TYPED_ARRAY, Symbol.toStringTag, object)) return this.#copyCells(object as Uint8Array);
    if (Array.isArray(object)) {
      const length = ownValue(object, "length") as number;
      return this.#later([], (copy) => this.#fillList(copy, length, (index) => ownValue(object, index)));
    }
    if (object instanceof Map) return this.#later(new Map(), (copy) => this.#fillMap(copy, object));
    if (object instanceof Set) return this.#later(new Set(), (copy) => this.#fillSet(copy, object));
    return this.#later(emptyRecordLike(object), (copy) => this.#fillRecord(copy, object));
  }

  #later<Copy>(copy: Copy, fill: (copy: Copy) => void): Copy {
    this.#queue.push(() => fill(copy));
    return copy;
  }

  #copyCells(cells: Uint8Array): unknown {
    const length: number = Reflect.get(TYPED_ARRAY, "length", cells);
    if (length > this.budget) {
      return this.#later([], (copy) => this.#fillList(copy, length, (index) => cells[index]));
    }
    this.budget -= length;
    const Cells = Reflect.get(globalThis, Reflect.get(TYPED_ARRAY, Symbol.toStringTag, cells));
    return new Cells(cells);
  }

  #fillList(copy: unknown[], length: number, valueAt: (index: number) => unknown): void {
    while (copy.length < length && this.budget > 0) copy.push(this.#copy(valueAt(copy.length)));
    if (copy.length < length) copy.push(this.#cutMark(length - copy.length));
  }

  #fillMap(copy: Map<unknown, unknown>, map: object): void {
    let leftCount: number = Reflect.get(Map.prototype, "size", map);
    for (const [key, value] of Map.prototype.entries.call(map)) {
      if (this.budget <= 0) return void copy.set(CUT_KEY, this.#cutMark(leftCount));
      copy.set(this.#copy(key), this.#copy(value));
      leftCount--;
    }
  }

  #fillSet(copy: Set<unknown>, set: object): void {
    let leftCount: number = Reflect.get(Set.prototype, "size", set);
    for (const value of Set.prototype.values.call(set)) {
      if (this.budget <= 0) return void copy.add(this.#cutMark(leftCount));
      copy.add(this.#copy(value));
      leftCount--;
    }
  }

  /** Accessors and symbol keys are left out, as they are in a state. */
  #fillRecord(copy: object, record: object): void {
    const keys = [...(record instanceof Error ? ["message", "cause"] : []), ...Object.keys(record)];
    // A Fixed is one number, which must not lose a half.
    const isWhole = knownRecordType(Reflect.getPrototypeOf(copy))?.name === "Fixed" && keys.length === 2;
    for (const [index, key] of keys.entries()) {
      if (this.budget <= 0 && !isWhole) return defineField(copy, CUT_KEY, this.#cutMark(keys.length - index));
      const property = Reflect.getOwnPropertyDescriptor(record, key);
      if (property && "value" in property) defineField(copy, key, this.#copy(property.value));
    }
  }

  #cutMark(leftCount: number): string {
    this.isCut = true;
    return `… ${leftCount} more`;
  }
}

/** An error that holds only its message reads best as text. */
function asPrinted(value: unknown): unknown {
  if (!(value instanceof Error) || Object.keys(value).length > 0 || Object.hasOwn(value, "cause"))
    return value;
  const message = ownValue(value, "message");
  return typeof message === "string" ? `${classNameOf(value)}: ${message}` : classNameOf(value);
}

/** Inert copies of a console method's arguments, of about `budget` values in all. It never throws. */
export function copyPrinted(values: unknown[], budget: number): PrintedCopy {
  const copier = new Copier(budget);
  try {
    const copies = copier.copyAll(values.map(asPrinted));
    return { values: copies, cost: budget - copier.budget, isCut: copier.isCut };
  } catch {
    // A revoked proxy, or a proxy of a collection, cannot be read without running its code.
    const plain = values.map((value) =>
      Object(value) === value ? "(an object that cannot be read)" : value,
    );
    const fallback = new Copier(budget);
    return { values: fallback.copyAll(plain), cost: budget - fallback.budget, isCut: true };
  }
}
