const CAPACITY = 4096;

/** The hashes of the last ticks, for a peer's report that arrives late. */
export class RecentHashes {
  private readonly ticks = new Float64Array(CAPACITY).fill(-1);
  private readonly hashes = new Uint32Array(CAPACITY);

  set(tick: number, hash: number | undefined): void {
    this.ticks[tick % CAPACITY] = hash === undefined ? -1 : tick;
    this.hashes[tick % CAPACITY] = hash ?? 0;
  }

  get(tick: number): number | undefined {
    return this.ticks[tick % CAPACITY] === tick ? this.hashes[tick % CAPACITY] : undefined;
  }
}
