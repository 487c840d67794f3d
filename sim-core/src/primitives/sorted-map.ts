import { CORE_TYPE, coreClasses } from "../core-type.ts";
import { ownKey, type SortKey } from "./ordering.ts";
import { positionAtLeast, positionAtMost, search, walk } from "./sorted-keys.ts";

/**
 * A map in the order of its keys (see `compareKeys`), whatever the order of insertion. Keys match by value.
 * Entries may be added and deleted during iteration.
 */
export class SortedMap<K extends SortKey, V> {
  private readonly keyList: K[] = [];
  private readonly valueList: V[] = [];

  constructor(entries: Iterable<readonly [K, V]> = []) {
    for (const [key, value] of entries) this.set(key, value);
  }

  get [CORE_TYPE](): string {
    return "SortedMap";
  }

  get size(): number {
    return this.keyList.length;
  }

  has(key: K): boolean {
    return search(this.keyList, key) >= 0;
  }

  get(key: K): V | undefined {
    const position = search(this.keyList, key);
    return position < 0 ? undefined : this.valueList[position];
  }

  set(key: K, value: V): this {
    const position = search(this.keyList, key);
    if (position >= 0) {
      this.valueList[position] = value;
    } else {
      this.keyList.splice(~position, 0, ownKey(key));
      this.valueList.splice(~position, 0, value);
    }
    return this;
  }

  delete(key: K): boolean {
    const position = search(this.keyList, key);
    if (position < 0) return false;
    this.keyList.splice(position, 1);
    this.valueList.splice(position, 1);
    return true;
  }

  clear(): void {
    this.keyList.length = 0;
    this.valueList.length = 0;
  }

  first(): [K, V] | undefined {
    return this.entryAt(0);
  }

  last(): [K, V] | undefined {
    return this.entryAt(this.size - 1);
  }

  /** The entry with the greatest key that is not above this one. */
  floor(key: K): [K, V] | undefined {
    return this.entryAt(positionAtMost(this.keyList, key));
  }

  /** The entry with the least key that is not below this one. */
  ceiling(key: K): [K, V] | undefined {
    return this.entryAt(positionAtLeast(this.keyList, key));
  }

  keys(): IterableIterator<K> {
    return walk(this.keyList, (position) => this.keyList[position]);
  }

  values(): IterableIterator<V> {
    return walk(this.keyList, (position) => this.valueList[position]);
  }

  /** All entries, or those from `start` up to but not including `end`. */
  entries(start?: K, end?: K): IterableIterator<[K, V]> {
    return walk(this.keyList, (position) => this.entryAt(position)!, start, end);
  }

  [Symbol.iterator](): IterableIterator<[K, V]> {
    return this.entries();
  }

  forEach(visit: (value: V, key: K, map: this) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }

  private entryAt(position: number): [K, V] | undefined {
    return position >= 0 && position < this.size
      ? [this.keyList[position], this.valueList[position]]
      : undefined;
  }
}

coreClasses.SortedMap = SortedMap;
