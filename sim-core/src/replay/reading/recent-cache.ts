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
    const entry = this.entries.get(key) ?? (await load());
    this.drop(key);
    for (const oldest of this.entries.keys()) {
      if (this.entries.size < this.capacity && this.keptBytes + entry.byteLength <= MAX_KEPT_BYTES) break;
      this.drop(oldest);
    }
    this.entries.set(key, entry);
    this.keptBytes += entry.byteLength;
    return entry.value;
  }

  private drop(key: Key): void {
    this.keptBytes -= this.entries.get(key)?.byteLength ?? 0;
    this.entries.delete(key);
  }
}
