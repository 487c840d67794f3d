import type { Checkpoints } from "./checkpoints.ts";
import type { SnapshotCache } from "./snapshot-cache.ts";

/** A seek this far back or less is taken for stepping or scrubbing, which tends to go on. */
const NEAR_TICKS = 128;
/** Capturing this many small states fits in a frame. */
const DENSE_TICKS = 16;
/** Bounds the pause that capturing a dense range of large states makes. */
const DENSE_BYTES = 8 * 1024 * 1024;
const DENSE_TICKS_WITHOUT_RESTORE = 1200;
const DENSE_TICKS_AFTER_A_JUMP = 120;

export interface Seek {
  playheadTick: number;
  startTick: number;
  targetTick: number;
  /** What a later step back will go on from: any cached snapshot, a checkpoint, or the first tick. */
  wayBack: "snapshot" | "checkpoint" | "start";
}

/**
 * Says which states to keep on the way to a tick. Stepping back through the ticks between two keyframes
 * simulates it twice: once to leave a state every `stride` ticks, and once more, a stride at a time.
 */
export function planCaptures(seek: Seek, cache: SnapshotCache): (tick: number) => boolean {
  const { playheadTick, startTick, targetTick } = seek;
  const affordable = Math.max(1, Math.floor(cache.budgetBytes / cache.typicalBytes / 3));
  const isStepBack = targetTick < playheadTick && playheadTick - targetTick <= NEAR_TICKS;
  if (seek.wayBack !== "snapshot") {
    const isFar = targetTick - startTick > 2 * DENSE_TICKS_AFTER_A_JUMP || targetTick < playheadTick;
    const isJump = isFar && seek.wayBack === "start";
    const wanted = isStepBack ? DENSE_TICKS_WITHOUT_RESTORE : isJump ? DENSE_TICKS_AFTER_A_JUMP : 0;
    return (tick) => targetTick - tick < Math.min(wanted, 2 * affordable);
  }
  if (!isStepBack) return () => false;
  const denseCount = Math.min(DENSE_TICKS, affordable, Math.max(4, DENSE_BYTES / cache.typicalBytes));
  const sparseCount = Math.max(2, Math.min(affordable, 4 * denseCount));
  let stride = 1;
  while (2 * stride <= denseCount || stride * sparseCount < targetTick - startTick) stride *= 2;
  return (tick) => targetTick - tick < denseCount || tick % stride === 0;
}

/**
 * On entering a stride that is not cached, stepping back would simulate all of it at once. To spread that work,
 * each step back within a stride prefetches one tick of the stride before it, in rising order.
 */
export function tickToPrefetch(tick: number): number {
  return tick - 2 * (tick % DENSE_TICKS) - 1;
}

/** Steps back may go on this far into the cached ticks before the ones ahead of them are ready. */
const SPARE_TICKS = 2;

/**
 * Where steps back will soon leave the cached ticks: the next ones to cache, going on from the checkpoint before them.
 * That is one for each step, or two to catch up.
 */
export function uncachedTicksBefore(tick: number, cache: SnapshotCache, checkpoints: Checkpoints): number[] {
  let earliest = tick;
  while (cache.at(earliest - 1)) earliest--;
  let next = checkpoints.latest(-1, earliest - 1)?.tick;
  if (next === undefined) return [];
  const stepsLeft = tick - earliest - SPARE_TICKS;
  if (stepsLeft > earliest - next) return [];
  while (cache.at(next)) next++;
  return earliest - next > Math.max(1, stepsLeft) ? [next, next + 1] : [next];
}
