/** Re-simulating from one keyframe to the next should take no longer than this. */
const TARGET_SEEK_MS = 70;
/** What keyframes cost where steps are cheap: 12 MB an hour at 60 ticks a second. */
const USUAL_BYTES_PER_TICK = 56;
/** What they may cost where slow steps need more of them. */
const RAISED_BYTES_PER_TICK = 1024;
/** A large state would otherwise slow a seek twice over: by its steps, and by its rarer keyframes. */
const SLOWEST_SEEK_MS = 1000;
const MOST_BYTES_PER_TICK = 8192;
const USUAL_INTERVAL = 256;
const SHORTEST_INTERVAL = 16;
const LONGEST_INTERVAL = 16_384;
const BATCHES_CONSIDERED = 4;

const powerOfTwoAtOrAbove = (value: number): number =>
  1 << (32 - Math.clz32(Math.max(1, Math.ceil(value)) - 1));
const powerOfTwoAtOrBelow = (value: number): number => 1 << (31 - Math.clz32(Math.max(1, value)));

/** A power of two, so that two runs of one game have keyframes at the same ticks even if their intervals differ. */
export function keyframeInterval(keyframeBytes: number, stepMs: number): number {
  const costing = (bytesPerTick: number): number => powerOfTwoAtOrAbove(keyframeBytes / bytesPerTick);
  const seekingIn = (ms: number): number => powerOfTwoAtOrBelow(Math.min(LONGEST_INTERVAL, ms / stepMs));
  const shortest = Math.min(
    Math.max(USUAL_INTERVAL, costing(USUAL_BYTES_PER_TICK)),
    Math.max(seekingIn(TARGET_SEEK_MS), costing(RAISED_BYTES_PER_TICK)),
    Math.max(seekingIn(SLOWEST_SEEK_MS), costing(MOST_BYTES_PER_TICK)),
  );
  return Math.min(LONGEST_INTERVAL, Math.max(SHORTEST_INTERVAL, shortest));
}

/** Says at which ticks a keyframe is due, from the cost of a step and the size of the last keyframe. */
export class KeyframeSchedule {
  private readonly fixedInterval: number | undefined;
  private readonly longestInterval: number;
  private fittedInterval: number;
  private keyframeBytes = 0;
  private batchMs = 0;
  private batchStepCount = 0;
  private totalMs = 0;
  private totalStepCount = 0;
  private readonly recentStepMs: number[] = [];

  constructor(fixedInterval: number | undefined, keptTickCount = Infinity) {
    this.fixedInterval = fixedInterval;
    this.longestInterval = powerOfTwoAtOrBelow(Math.min(LONGEST_INTERVAL, keptTickCount / 4));
    this.fittedInterval = Math.min(USUAL_INTERVAL, this.longestInterval);
  }

  get interval(): number {
    return this.fixedInterval ?? this.fittedInterval;
  }

  isDue(tick: number): boolean {
    return tick % this.interval === 0;
  }

  noteKeyframe(storedBytes: number): void {
    this.keyframeBytes = storedBytes;
    this.adapt();
  }

  noteStep(elapsedMs: number): void {
    this.totalMs += elapsedMs;
    this.totalStepCount++;
    this.batchMs += elapsedMs;
    if (++this.batchStepCount < SHORTEST_INTERVAL) return;
    this.recentStepMs.push(this.batchMs / this.batchStepCount);
    if (this.recentStepMs.length > BATCHES_CONSIDERED) this.recentStepMs.shift();
    this.batchMs = this.batchStepCount = 0;
    this.adapt();
  }

  private adapt(): void {
    // A game's first steps run before the engine has optimized it, and say little about the later ones.
    const isWarm = this.totalStepCount > USUAL_INTERVAL || this.totalMs > SLOWEST_SEEK_MS;
    // The quickest batch, since a busy machine only ever adds time.
    const isKnown = isWarm && this.recentStepMs.length === BATCHES_CONSIDERED;
    const stepMs = isKnown ? Math.min(...this.recentStepMs) : 0;
    this.fittedInterval = Math.min(this.longestInterval, keyframeInterval(this.keyframeBytes, stepMs));
  }
}
