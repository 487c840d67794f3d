import { CORE_TYPE, coreClasses } from "../core-type.ts";
import { ownKey, type SortKey } from "./ordering.ts";
import { positionAtLeast, positionAtMost, search, walk } from "./sorted-keys.ts";

/**
 * A set in the order of its items (see `compareKeys`), whatever the order of insertion. Items match by value.
 * They may be added and deleted during iteration.
 */
export class SortedSet<T extends SortKey> {
  private readonly items: T[] = [];

  constructor(items: Iterable<T> = []) {
    for (const item of items) this.add(item);
  }

  get [CORE_TYPE](): string {
    return "SortedSet";
  }

  get size(): number {
    return this.items.length;
  }

  has(item: T): boolean {
    return search(this.items, item) >= 0;
  }

  add(item: T): this {
    const position = search(this.items, item);
    if (position < 0) this.items.splice(~position, 0, ownKey(item));
    return this;
  }

  delete(item: T): boolean {
    const position = search(this.items, item);
    if (position >= 0) this.items.splice(position, 1);
    return position >= 0;
  }

  clear(): void {
    this.items.length = 0;
  }

  first(): T | undefined {
    return this.items[0];
  }

  last(): T | undefined {
    return this.items.at(-1);
  }

  /** The greatest item that is not above this one. */
  floor(item: T): T | undefined {
    return this.items[positionAtMost(this.items, item)];
  }

  /** The least item that is not below this one. */
  ceiling(item: T): T | undefined {
    return this.items[positionAtLeast(this.items, item)];
  }

  /** All items, or those from `start` up to but not including `end`. */
  values(start?: T, end?: T): IterableIterator<T> {
    return walk(this.items, (position) => this.items[position], start, end);
  }

  [Symbol.iterator](): IterableIterator<T> {
    return this.values();
  }

  forEach(visit: (item: T) => void): void {
    for (const item of this) visit(item);
  }
}

coreClasses.SortedSet = SortedSet;
