const MAX_KEPT_BYTES = 64 * 1024 * 1024;

export interface Weighed<Value> {
  value: Value;
  /** Roughly the memory that it holds. */
  byteLength: number;
}

/** Keeps the few values that were used last, as far as they fit. The very last stays whatever its size. */
export class RecentCache<Key, Value> {
  private readonly entries = new Map<Key, Weighed<Value>>();
  private readonly capacity: number;
  private keptBytes = 0;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  async get(key: Key, load: () => Promise<Weighed<Value>>): Promise<Value> {
    return this.set(key, this.entries.get(key) ?? (await load()));
  }

  peek(key: Key): Value | undefined {
    const entry = this.entries.get(key);
    return entry && this.set(key, entry);
  }

  set(key: Key, entry: Weighed<Value>): Value {
    this.drop(key);
    for (const oldest of this.entries.keys()) {
      if (this.entries.size < this.capacity && this.keptBytes + entry.byteLength <= MAX_KEPT_BYTES) break;
      this.drop(oldest);
    }
    this.entries.set(key, entry);
    this.keptBytes += entry.byteLength;
    return entry.value;
  }

  dropWhere(isStale: (key: Key) => boolean): void {
    for (const key of this.entries.keys()) if (isStale(key)) this.drop(key);
  }

  private drop(key: Key): void {
    this.keptBytes -= this.entries.get(key)?.byteLength ?? 0;
    this.entries.delete(key);
  }
}
