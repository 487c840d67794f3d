import { isRetickError } from "../../errors.ts";
import type { Replay } from "../../replay/index.ts";
import { confirmsTicks } from "../../replay/narrow-comparison.ts";
import { reportProgress, type WorkOptions } from "../../replay/work.ts";

const BATCHES_PER_REPORT = 256;

/** All the recorded hashes of one run, in memory, in the order of their ticks. */
export class HashTrack {
  readonly replay: Replay;
  readonly hashes: Uint32Array;
  /** The last tick that could be read. */
  readonly lastTick: number;
  /** The last of those that no rollback could still change. */
  readonly finalTick: number;
  /** As `finalTick`, but a game that never confirms its ticks has all its ticks counted. */
  readonly judgedTick: number;
  /** Why reading stopped early. */
  readonly damage: string | undefined;
  /** Absent where the ticks follow each other, which halves the memory. */
  private readonly ticks: Uint32Array | undefined;
  private readonly firstHashedTick: number;
  private readonly byteSize: number;

  private constructor(replay: Replay, ticks: Uint32Array, hashes: Uint32Array, damage: string | undefined) {
    this.replay = replay;
    this.byteSize = replay.byteSize;
    this.hashes = hashes;
    this.firstHashedTick = ticks.at(0) ?? replay.firstTick;
    const lastHashedTick = ticks.at(-1) ?? replay.firstTick - 1;
    if (lastHashedTick - this.firstHashedTick >= ticks.length) this.ticks = ticks;
    this.damage = damage;
    this.lastTick = damage === undefined ? replay.lastTick : lastHashedTick;
    this.finalTick = Math.min(this.lastTick, replay.confirmedTick);
    this.judgedTick = confirmsTicks(replay) ? this.finalTick : this.lastTick;
  }

  /** A damaged file gives the hashes before the damage. With an `earlier` track of a file that grows, only what is new is read. */
  static async read(replay: Replay, work: WorkOptions, earlier?: HashTrack): Promise<HashTrack> {
    const startTick = earlier
      ? Math.min(earlier.lastTick, replay.rewindSince(earlier.byteSize))
      : replay.firstTick;
    const [ticks, hashes]: number[][] = [[], []];
    let damage: string | undefined;
    let batchCount = 0;
    try {
      for await (const batch of replay.hashes(startTick)) {
        for (let at = 0; at < batch.hashes.length; at++) {
          const hash = batch.hashes[at];
          if (hash === undefined) continue;
          ticks.push(batch.firstTick + at);
          hashes.push(hash);
        }
        if (batchCount++ % BATCHES_PER_REPORT === 0)
          await reportProgress(
            work,
            batch.firstTick - replay.firstTick,
            replay.lastTick + 1 - replay.firstTick,
          );
      }
    } catch (error) {
      if (!isRetickError(error, "damaged") && !isRetickError(error, "limit")) throw error;
      damage = error.message;
    }
    const keptCount = earlier?.positionOf(startTick) ?? 0;
    const [allTicks, allHashes] = [ticks, hashes].map((values) => {
      const all = new Uint32Array(keptCount + values.length);
      all.set(values, keptCount);
      return all;
    });
    for (let at = 0; at < keptCount; at++) {
      allTicks[at] = earlier!.tickAt(at);
      allHashes[at] = earlier!.hashes[at];
    }
    return new HashTrack(replay, allTicks, allHashes, damage);
  }

  get isSparse(): boolean {
    return this.hashes.length <= this.lastTick - this.replay.firstTick;
  }

  /** Infinity past the last hash. */
  tickAt(position: number): number {
    if (position >= this.hashes.length) return Infinity;
    return this.ticks ? this.ticks[position] : this.firstHashedTick + position;
  }

  /** The position of the first hash at or after the tick. */
  positionOf(tick: number): number {
    const { ticks, hashes } = this;
    if (!ticks) return Math.max(0, Math.min(hashes.length, tick - this.firstHashedTick));
    let [low, high] = [0, ticks.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (ticks[middle] < tick) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  hashAt(tick: number): number | undefined {
    const position = this.positionOf(tick);
    return this.tickAt(position) === tick ? this.hashes[position] : undefined;
  }
}

/** Calls back for each tick of a range that both runs hashed, until it returns true. Gives that tick. */
export function findSharedHash(
  a: HashTrack,
  b: HashTrack,
  [firstTick, lastTick]: [number, number],
  accepts: (isEqual: boolean, tick: number) => boolean,
): number | undefined {
  for (let inA = a.positionOf(firstTick), inB = b.positionOf(firstTick); ;) {
    const tickA = a.tickAt(inA);
    const tickB = b.tickAt(inB);
    if (tickA > lastTick || tickB > lastTick) return undefined;
    if (tickA === tickB && accepts(a.hashes[inA] === b.hashes[inB], tickA)) return tickA;
    if (tickA <= tickB) inA++;
    if (tickB <= tickA) inB++;
  }
}
