/** Under `"auto"`, every multiple of this has a hash, whatever the machine. */
export const LONGEST_HASH_INTERVAL = 1024;
/** A fifth of the step is the promise, and this leaves a margin for the noise of the timings. */
const STEP_TIME_PER_HASH_TIME = 6;
/** A browser's clock may move in whole milliseconds, so an average must span several. */
const LEAST_AVERAGED_MS = 8;
const LEAST_AVERAGED_STEPS = 32;

/** A mean in which the older half of the timings keeps fading. */
class RecentMean {
  private totalMs = 0;
  private count = 0;

  get ms(): number {
    return this.totalMs / this.count;
  }

  add(ms: number, leastCount: number): void {
    const kept = this.totalMs > LEAST_AVERAGED_MS && this.count >= leastCount ? 0.5 : 1;
    this.totalMs = this.totalMs * kept + ms;
    this.count = this.count * kept + 1;
  }
}

/**
 * Says which ticks get a hash. Under `"auto"` the interval follows what steps and hashes cost. It is a power of two,
 * so of two peers, the one that hashes more often has every tick of the other.
 */
export class HashSchedule {
  private readonly hashEvery: number | "auto";
  private readonly step = new RecentMean();
  private readonly hash = new RecentMean();

  constructor(hashEvery: number | "auto") {
    this.hashEvery = hashEvery;
  }

  isDue(tick: number): boolean {
    if (this.hashEvery !== "auto") return tick % this.hashEvery === 0;
    // `tick & -tick` is the largest power of two that divides it. With no timings yet, the comparison is false.
    const divisor = tick & -tick;
    const isTooSoon = divisor * this.step.ms < STEP_TIME_PER_HASH_TIME * this.hash.ms;
    return !isTooSoon || tick % LONGEST_HASH_INTERVAL === 0;
  }

  noteStep(elapsedMs: number): void {
    this.step.add(elapsedMs, LEAST_AVERAGED_STEPS);
  }

  noteHash(elapsedMs: number): void {
    this.hash.add(elapsedMs, 1);
  }
}
