/** Keeps the few values that were used last. */
export class RecentCache<Key, Value> {
  private readonly values = new Map<Key, Value>();
  private readonly capacity: number;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  async get(key: Key, load: () => Promise<Value>): Promise<Value> {
    const value = this.values.get(key) ?? (await load());
    this.values.delete(key);
    this.values.set(key, value);
    if (this.values.size > this.capacity) this.values.delete(this.values.keys().next().value as Key);
    return value;
  }
}
