import { Copy, type Redo } from "./copies.ts";

type WeakCollection = WeakMap<object, unknown> | WeakSet<object>;
type Reached = readonly { object: object }[];

const isMap = (collection: object): collection is WeakMap<object, unknown> => collection instanceof WeakMap;
const has = (collection: object, key: object): boolean =>
  (isMap(collection) ? WeakMap.prototype : WeakSet.prototype).has.call(collection, key);
const valueOf = (collection: object, key: object): unknown =>
  isMap(collection) ? WeakMap.prototype.get.call(collection, key) : undefined;
const put = (collection: object, key: object, value: unknown): unknown =>
  isMap(collection)
    ? WeakMap.prototype.set.call(collection, key, value)
    : WeakSet.prototype.add.call(collection, key);

class WeakCopy extends Copy {
  private readonly collection: object;
  private readonly entries: ReadonlyMap<object, unknown>;
  /** Every object of the checkpoint, any of which may have been added since. */
  private readonly candidates: readonly object[];

  constructor(collection: object, entries: ReadonlyMap<object, unknown>, candidates: readonly object[]) {
    super([]);
    this.collection = collection;
    this.entries = entries;
    this.candidates = candidates;
  }

  override get byteLength(): number {
    return 40 * this.entries.size + 8 * this.candidates.length;
  }

  isCurrent(): boolean {
    return false;
  }

  restore(): boolean {
    const { collection, entries } = this;
    const type = isMap(collection) ? WeakMap.prototype : WeakSet.prototype;
    for (const key of this.candidates) type.delete.call(collection, key);
    for (const [key, value] of entries) put(collection, key, value);
    return true;
  }

  /** Only the entries that have been added. */
  changes(): Redo[] {
    const { collection, entries } = this;
    return this.candidates.flatMap((key) => {
      if (!has(collection, key) || entries.has(key)) return [];
      const value = valueOf(collection, key);
      return () => void (has(collection, key) || put(collection, key, value));
    });
  }
}

/** A weak collection cannot be listed, but only the keys that the game can reach matter, and the walk has found those. */
export class WeakEntries {
  private readonly collections = new Map<
    WeakCollection,
    { entries: Map<object, unknown>; askedCount: number }
  >();

  addCollection(collection: object): void {
    this.collections.set(collection as WeakCollection, { entries: new Map(), askedCount: 0 });
  }

  /** Asks for the objects that have been reached since the last call, and gives their values. */
  *findEntries(reached: Reached): Generator<unknown> {
    for (const [collection, found] of this.collections) {
      for (; found.askedCount < reached.length; found.askedCount++) {
        const key = reached[found.askedCount].object;
        if (!has(collection, key)) continue;
        const value = valueOf(collection, key);
        found.entries.set(key, value);
        yield value;
      }
    }
  }

  copy(reached: Reached): Copy[] {
    const candidates = this.collections.size > 0 ? reached.map(({ object }) => object) : [];
    return Array.from(
      this.collections,
      ([collection, { entries }]) => new WeakCopy(collection, entries, candidates),
    );
  }
}
