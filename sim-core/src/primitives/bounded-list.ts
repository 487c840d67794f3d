import { CORE_TYPE, coreClasses } from "../core-type.ts";
import { RetickError } from "../errors.ts";
import { checkInteger } from "./check-integer.ts";

const MAX_CAPACITY = 0x100_0000;

/** A list that takes all of its room at the start, never allocates again, and throws when it is full. */
export class BoundedList<T> {
  readonly capacity: number;
  /** Read it only: the methods keep it right. */
  length = 0;
  /** Vacant slots hold undefined, so that equal lists hash alike. */
  private readonly items: (T | undefined)[];

  constructor(capacity: number, items: Iterable<T> = []) {
    checkInteger("A list's capacity", capacity, 0, MAX_CAPACITY);
    this.capacity = capacity;
    this.items = Array.from({ length: capacity });
    for (const item of items) this.push(item);
  }

  get [CORE_TYPE](): string {
    return "BoundedList";
  }

  get isFull(): boolean {
    return this.length === this.capacity;
  }

  get(index: number): T {
    this.checkIndex(index, this.length);
    return this.items[index] as T;
  }

  set(index: number, item: T): void {
    this.checkIndex(index, this.length);
    this.items[index] = item;
  }

  push(item: T): void {
    this.insert(this.length, item);
  }

  /** Moves the later items up by one. */
  insert(index: number, item: T): void {
    this.checkIndex(index, this.length + 1);
    if (this.isFull) {
      throw new RetickError(
        "limit",
        `The list is full at ${this.capacity} items. Test isFull first, or give it a larger capacity.`,
      );
    }
    for (let at = this.length++; at > index; at--) this.items[at] = this.items[at - 1];
    this.items[index] = item;
  }

  pop(): T | undefined {
    return this.length === 0 ? undefined : this.swapRemove(this.length - 1);
  }

  /** Keeps the order of the other items. */
  removeAt(index: number): T {
    const item = this.get(index);
    this.items.copyWithin(index, index + 1, this.length);
    this.items[--this.length] = undefined;
    return item;
  }

  /** In constant time: the last item takes the place of the removed one. */
  swapRemove(index: number): T {
    const item = this.get(index);
    this.items[index] = this.items[this.length - 1];
    this.items[--this.length] = undefined;
    return item;
  }

  /** Removes the items that fail the test, and keeps the order of the others. */
  retain(keep: (item: T) => boolean): void {
    let kept = 0;
    for (const item of this) if (keep(item)) this.items[kept++] = item;
    this.items.fill(undefined, kept, this.length);
    this.length = kept;
  }

  clear(): void {
    this.items.fill(undefined, 0, this.length);
    this.length = 0;
  }

  /** The first position of the item by `===`, or -1. */
  indexOf(item: T): number {
    const index = this.items.indexOf(item);
    return index < this.length ? index : -1;
  }

  /** Stable, and in place, by way of a temporary array. */
  sort(compare: (a: T, b: T) => number): this {
    for (const [index, item] of this.toArray().sort(compare).entries()) this.items[index] = item;
    return this;
  }

  toArray(): T[] {
    return this.items.slice(0, this.length) as T[];
  }

  *[Symbol.iterator](): IterableIterator<T> {
    for (let index = 0; index < this.length; index++) yield this.items[index] as T;
  }

  private checkIndex(index: number, end: number): void {
    if (index >>> 0 === index && index < end) return;
    throw new RetickError(
      "misuse",
      `The list has ${this.length} items and no position ${index}. Test against its length first.`,
    );
  }
}

coreClasses.BoundedList = BoundedList;
