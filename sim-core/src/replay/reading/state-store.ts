import type { Snapshot } from "../../simulation/snapshot.ts";
import { ChunkType } from "../format/chunk.ts";
import { damaged } from "../format/limits.ts";
import { readSnapshots } from "../format/snapshot-chunk.ts";
import type { TickRange } from "../tick-record.ts";
import type { ChunkFile } from "./chunk-file.ts";
import type { LiveEntry } from "./contents.ts";
import { memoryOfSnapshots } from "./memory-use.ts";
import { RecentCache, type Weighed } from "./recent-cache.ts";

// A keyframe comes first: where there is `inspect`, it alone can be restored.
const STATE_CHUNKS = [ChunkType.keyframe, ChunkType.states];

/** Reads the states that a file holds: its keyframes, and those that `states` kept. */
export class StateStore {
  private readonly file: ChunkFile;
  private readonly range: TickRange;
  private readonly cache = new RecentCache<LiveEntry, Snapshot[]>(2);

  constructor(file: ChunkFile, range: TickRange) {
    this.file = file;
    this.range = range;
  }

  async at(tick: number): Promise<Snapshot | undefined> {
    const [entry] = STATE_CHUNKS.flatMap((type) => this.file.contents.overlapping(type, tick, tick));
    return entry && (await this.cache.get(entry, () => this.load(entry)))[tick - entry.firstTick];
  }

  tickAtOrBefore(tick: number, types: readonly number[] = STATE_CHUNKS): number | undefined {
    const latest = Math.min(tick, this.range.lastTick);
    const found = types.map((type) =>
      Math.min(latest, this.file.contents.atOrBefore(type, latest)?.lastTick ?? -1),
    );
    return this.ifInRange(Math.max(...found));
  }

  tickAfter(tick: number): number | undefined {
    const next = Math.max(tick + 1, this.range.firstTick);
    if (this.tickAtOrBefore(next) === next) return next;
    return this.ifInRange(
      Math.min(...STATE_CHUNKS.map((type) => this.file.contents.after(type, next)?.firstTick ?? Infinity)),
    );
  }

  private ifInRange(tick: number): number | undefined {
    return tick >= this.range.firstTick && tick <= this.range.lastTick ? tick : undefined;
  }

  private load(entry: LiveEntry): Promise<Weighed<Snapshot[]>> {
    return this.file.read(entry, (payload) => {
      const snapshots = readSnapshots(payload);
      const fits =
        snapshots.length === entry.tickCount &&
        snapshots.every(({ tick }, at) => tick === entry.firstTick + at);
      if (!fits) throw damaged("its states are not those of its ticks");
      return { value: snapshots, byteLength: memoryOfSnapshots(snapshots) };
    });
  }
}
