import type { Machine } from "../../simulation/machine.ts";

export const KEPT_HASH_COUNT = 4096;

/**
 * The hashes of a live run: those of the last ticks, for a peer's report that arrives late, and that of a current
 * tick which `hashEvery` skipped, for a file that ends there. That one must be of the state as the step left it, so
 * it is the first that anyone asked for, and it leaves out draws from the generator made since.
 */
export class TickHashes {
  private readonly machine: Machine;
  private readonly ticks = new Float64Array(KEPT_HASH_COUNT).fill(-1);
  private readonly hashes = new Uint32Array(KEPT_HASH_COUNT);
  private skipped: { tick: number; randomHi: number; randomLo: number; hash?: number } | undefined;

  constructor(machine: Machine) {
    this.machine = machine;
  }

  get(tick: number): number | undefined {
    return this.ticks[tick % KEPT_HASH_COUNT] === tick ? this.hashes[tick % KEPT_HASH_COUNT] : undefined;
  }

  /** For the tick that the machine has just reached. */
  set(tick: number, hash: number | undefined): void {
    const { hi, lo } = this.machine.random;
    // A hash that the game has read may have gone to a peer, whose answer comes later.
    if (this.skipped?.hash !== undefined) this.store(this.skipped.tick, this.skipped.hash);
    this.store(tick, hash);
    this.skipped = hash === undefined ? { tick, randomHi: hi, randomLo: lo } : undefined;
  }

  /** After a rollback that missed, the state is not the one that the tick had. */
  rewind(tick: number, isExact: boolean): void {
    this.set(tick, this.get(tick));
    if (!isExact) this.skipped = undefined;
  }

  hashNow(): number {
    const { machine, skipped } = this;
    const hash = machine.hash();
    if (skipped?.randomHi === machine.random.hi && skipped.randomLo === machine.random.lo)
      skipped.hash ??= hash;
    return hash;
  }

  /** Hashes a skipped tick while its state is still there. One that cannot be read, such as a freed one, gets no hash. */
  hashSkipped(): void {
    const { machine, skipped } = this;
    if (!skipped) return;
    try {
      skipped.hash ??= machine.hash(skipped.randomHi, skipped.randomLo);
    } catch {
      this.skipped = undefined;
    }
  }

  /** The skipped tick's hash, if it has got one. It cannot get one later. */
  takeSkipped(): { tick: number; hash: number } | undefined {
    const { skipped } = this;
    this.skipped = undefined;
    if (skipped?.hash === undefined) return undefined;
    this.set(skipped.tick, skipped.hash);
    return { tick: skipped.tick, hash: skipped.hash };
  }

  private store(tick: number, hash: number | undefined): void {
    this.ticks[tick % KEPT_HASH_COUNT] = hash === undefined ? -1 : tick;
    this.hashes[tick % KEPT_HASH_COUNT] = hash ?? 0;
  }
}
