// What an alignment knows of the elements of two lists. Each element is read into a row of values, each in a column
// that stands for its place in the element, such as `.pos.x`. An object that others share is no part of the element:
// it counts by its id or its name, and only if it has neither by a few values of its own. So back-pointers and links to
// neighbours do not make each element as large as the world.
import { cellsOf, type Binary } from "../../state/binary.ts";
import { elementsOf, entriesOf } from "../../state/collections.ts";
import { idOf } from "../../state/ids.ts";
import { isObject, kindOf, numericValueOf, type Fields } from "../../state/kinds.ts";

/** 0 is A, and 1 is B. */
export type Side = 0 | 1;

export interface References {
  isShared(object: object, side: Side): boolean;
  /** A number that an object has in common with the one that it is known to be in the other state. */
  nameOf?(object: object, side: Side, isElement: boolean): number | undefined;
  /** In a linked list, the field that leads to the next element. */
  link?: string;
}

const MAX_OWN_VALUES = 96;
const MAX_VALUES_OF_SHARED = 12;
const MAX_VALUES = 128;
const MAX_DEPTH = 5;
/** Rows get shorter in long lists, so that all of them hold about this many values. */
const STORED_VALUES = 8_000_000;
const LEAST_STORED_ROW = 6;
/** What a number costs for differing at all. The rest of 1 depends on how far it went. */
const COST_OF_CHANGE = 0.25;
const WEIGHT_OF_SHARED = 0.25;

const Place = { number: 1, token: 2, size: 3, name: 4, key: 5, shared: 6 } as const;

const float = /* @__PURE__ */ new Float64Array(1);
const words = /* @__PURE__ */ new Int32Array(float.buffer);

function mix(hash: number, word: number): number {
  const product = Math.imul((hash << 13) | (hash >>> 19), 0x9e3779b1) ^ word;
  const spread = Math.imul(product ^ (product >>> 16), 0x85ebca6b);
  return spread ^ (spread >>> 13);
}

function hashText(text: string): number {
  let hash = text.length;
  const step = 1 + (text.length >> 10);
  for (let index = 0; index < text.length; index += step) hash = mix(hash, text.charCodeAt(index));
  return hash;
}

/** The rows of A's elements, and then those of B's. */
export class Contents {
  /** Equal for rows that are. They have 52 bits, since 32 would collide in a million rows. */
  readonly fingerprints: Float64Array;
  /** The same, without the values of shared objects. */
  readonly ownFingerprints: Float64Array;
  readonly isNamed: Uint8Array;
  private readonly references: References;
  private readonly rowLimit: number;
  private readonly rowStarts: number[] = [0];
  private readonly columns: number[] = [];
  private readonly values: number[] = [];
  private readonly columnsByPlace = new Map<number, number>();
  private readonly hashesOfKeys = new Map<string, number>();
  /** `spread` adds up how far apart neighbours are in a column of numbers, and stays 0 in any other. */
  private readonly stats: { weight: number; spread: number; count: number; value: number; row: number }[] =
    [];
  private loadedRow = -1;
  private loadedWeight = 0;

  // The row that is being read.
  private side: Side = 0;
  private count = 0;
  private limit = 0;
  private high = 0;
  private low = 0;
  private isInShared = false;
  private readonly shared: [object, number][] = [];

  constructor(a: readonly unknown[], b: readonly unknown[], references: References) {
    const rowCount = a.length + b.length;
    this.references = references;
    this.rowLimit = Math.max(LEAST_STORED_ROW, STORED_VALUES / rowCount);
    this.fingerprints = new Float64Array(rowCount);
    this.ownFingerprints = new Float64Array(rowCount);
    this.isNamed = new Uint8Array(rowCount);
    for (let row = 0; row < rowCount; row++) {
      this.side = row < a.length ? 0 : 1;
      this.readRow(row, row < a.length ? a[row] : b[row - a.length]);
    }
    for (const column of this.stats) column.spread /= Math.max(1, column.count - 1);
  }

  /** About the count of values that differ. It is quickest while `from` stays the same. */
  distance(from: number, to: number): number {
    if (this.fingerprints[from] === this.fingerprints[to]) return 0;
    const { rowStarts, columns, values, stats } = this;
    if (from !== this.loadedRow) this.load(from);
    let [distance, commonWeight] = [0, 0];
    for (let at = rowStarts[to]; at < rowStarts[to + 1]; at++) {
      const { row, value, spread, weight } = stats[columns[at]];
      if (row !== from) {
        distance += weight;
        continue;
      }
      commonWeight += weight;
      const gap = Math.abs(value - values[at]);
      if (gap > 0) distance += weight * (1 - (1 - COST_OF_CHANGE) * (spread / (gap + spread) || 0));
    }
    // A value that took another's place counts once.
    const onlyInFrom = this.loadedWeight - commonWeight;
    return Math.max(distance, onlyInFrom, COST_OF_CHANGE / 4);
  }

  /** Whether a column holds numbers that differ, as against words or names. */
  isQuantity(column: number): boolean {
    return this.stats[column].spread > 0;
  }

  forEachValue(row: number, visit: (column: number, value: number) => void): void {
    for (let at = this.rowStarts[row]; at < this.rowStarts[row + 1]; at++)
      visit(this.columns[at], this.values[at]);
  }

  /** Visits the columns that both rows have. */
  forEachGap(from: number, to: number, visit: (column: number, gap: number) => void): void {
    if (from !== this.loadedRow) this.load(from);
    this.forEachValue(to, (column, value) => {
      const loaded = this.stats[column];
      if (loaded.row === from) visit(column, Math.abs(loaded.value - value));
    });
  }

  private load(row: number): void {
    this.loadedRow = row;
    this.loadedWeight = 0;
    for (let at = this.rowStarts[row]; at < this.rowStarts[row + 1]; at++) {
      const column = this.stats[this.columns[at]];
      column.row = row;
      column.value = this.values[at];
      this.loadedWeight += column.weight;
    }
  }

  private readRow(row: number, element: unknown): void {
    this.count = this.high = this.low = 0;
    this.limit = MAX_OWN_VALUES;
    this.isInShared = false;
    const name = isObject(element) ? this.references.nameOf?.(element, this.side, true) : undefined;
    if (name !== undefined) {
      this.isNamed[row] = 1;
      this.add(Place.name, name, false);
    } else if (isObject(element)) this.readObject(element, 0, 0);
    else this.readPrimitive(element, 0);
    this.ownFingerprints[row] = this.fingerprint();

    this.isInShared = true;
    for (const [object, place] of this.shared) {
      this.limit = Math.min(MAX_VALUES, this.count + MAX_VALUES_OF_SHARED);
      this.readObject(object, mix(place, Place.shared), MAX_DEPTH - 2);
    }
    if (this.shared.length > 0) this.shared.length = 0;
    this.fingerprints[row] = this.fingerprint();
    this.rowStarts.push(this.values.length);
  }

  private fingerprint(): number {
    return (this.high >>> 12) * 2 ** 32 + (this.low >>> 0);
  }

  /** Primitives come first, since they tell most and the row may be full before the end. */
  private readObject(object: object, place: number, depth: number): void {
    const kind = kindOf(object);
    if (kind === "fixed" || kind === "date") return this.readPrimitive(numericValueOf(object), place);
    let keys: readonly unknown[] | undefined;
    let children: ArrayLike<unknown>;
    if (kind === "array" || kind === "set") children = elementsOf(object);
    else if (kind === "binary") children = cellsOf(object as Binary);
    else if (kind === "map") ({ keys, values: children } = entriesOf(object));
    else [keys, children] = [Object.keys(object), Object.values(object as Fields)];
    if (kind !== "object") this.add(mix(place, Place.size), children.length, true);

    const count = Math.min(children.length, kind === "object" ? MAX_OWN_VALUES : MAX_OWN_VALUES / 2);
    const link = depth === 0 || this.isInShared ? this.references.link : undefined;
    for (let pass = 0; pass < 2; pass++) {
      for (let index = 0; index < count && this.count < this.limit; index++) {
        const [child, key] = [children[index], keys?.[index]];
        if (isObject(child) !== (pass === 1) || (link !== undefined && key === link)) continue;
        const inner = mix(mix(place, Place.key), typeof key === "string" ? this.hashKey(key) : index);
        if (isObject(child)) this.readChild(child, inner, depth + 1);
        else this.readPrimitive(child, inner);
      }
    }
  }

  private readChild(object: object, place: number, depth: number): void {
    if (!this.references.isShared(object, this.side)) {
      // Empty objects must fill the row too, or a wide tree of them would be read whole.
      const { count } = this;
      if (depth < MAX_DEPTH) this.readObject(object, place, depth);
      if (this.count === count) this.add(mix(place, Place.size), 0, false);
      return;
    }
    const name = idOf(object) ?? this.references.nameOf?.(object, this.side, false);
    if (name !== undefined)
      this.add(mix(place, Place.name), typeof name === "number" ? name : hashText(String(name)), false);
    else if (!this.isInShared && this.shared.length < MAX_VALUES_OF_SHARED) this.shared.push([object, place]);
  }

  private readPrimitive(value: unknown, place: number): void {
    if (Number.isFinite(value)) this.add(mix(place, Place.number), value as number, true);
    else if (typeof value === "string") this.add(mix(place, Place.token), hashText(value), false);
    else
      this.add(mix(place, Place.token), ~hashText(typeof value === "function" ? "" : String(value)), false);
  }

  private hashKey(key: string): number {
    let hash = this.hashesOfKeys.get(key);
    if (hash === undefined) this.hashesOfKeys.set(key, (hash = hashText(key)));
    return hash;
  }

  private add(place: number, value: number, isQuantity: boolean): void {
    float[0] = value;
    this.high = (this.high + mix(mix(place, words[0]), words[1])) | 0;
    this.low = (this.low + mix(mix(words[1], ~place), words[0])) | 0;
    if (this.count++ >= this.rowLimit) return;
    let index = this.columnsByPlace.get(place >> 2);
    if (index === undefined) {
      const weight = this.isInShared ? WEIGHT_OF_SHARED : 1;
      index = this.stats.push({ weight, spread: 0, count: 0, value, row: -1 }) - 1;
      this.columnsByPlace.set(place >> 2, index);
    }
    const column = this.stats[index];
    if (isQuantity) column.spread += Math.abs(value - column.value);
    column.count++;
    column.value = value;
    this.columns.push(index);
    this.values.push(value);
  }
}
