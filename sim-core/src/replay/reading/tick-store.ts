import { ChunkType } from "../format/chunk.ts";
import { damaged } from "../format/limits.ts";
import { readMarks } from "../format/marks-section.ts";
import { readSnapshots } from "../format/snapshot-chunk.ts";
import { addMarks, readHashes, readTicks } from "../format/ticks-chunk.ts";
import type { Snapshot } from "../../simulation/snapshot.ts";
import type { OutsideWrite, TickRecord } from "../tick-record.ts";
import type { ChunkFile } from "./chunk-file.ts";
import type { LiveEntry } from "./contents.ts";
import { RecentCache } from "./recent-cache.ts";

const CACHED_CHUNKS = 32;
// These hold whole states.
const CACHED_CHUNKS_WITH_WRITES = 2;

export interface HashBatch {
  firstTick: number;
  hashes: (number | undefined)[];
}

function pairWrites(snapshots: Snapshot[]): OutsideWrite[] {
  if (snapshots.length % 2 !== 0) throw damaged("it holds half of a write");
  return snapshots.flatMap((before, at) => (at % 2 === 0 ? { before, after: snapshots[at + 1] } : []));
}

/** Reads what a file holds for each tick, joined from its kinds of chunk. */
export class TickStore {
  private readonly file: ChunkFile;
  private readonly cache: RecentCache<LiveEntry, TickRecord[]>;

  constructor(file: ChunkFile) {
    this.file = file;
    const hasWrites = file.contents.ofType(ChunkType.writes).length > 0;
    this.cache = new RecentCache(hasWrites ? CACHED_CHUNKS_WITH_WRITES : CACHED_CHUNKS);
  }

  async *records(firstTick: number, lastTick: number): AsyncGenerator<TickRecord[]> {
    for (const [entry, start, end] of this.slices(firstTick, lastTick)) {
      yield (await this.cache.get(entry, () => this.load(entry))).slice(start, end);
    }
  }

  async *hashes(firstTick: number, lastTick: number): AsyncGenerator<HashBatch> {
    for (const [entry, start, end] of this.slices(firstTick, lastTick)) {
      yield {
        firstTick: entry.firstTick + start,
        hashes: (await this.file.read(entry, readHashes)).slice(start, end),
      };
    }
  }

  /** Gives each of these consecutive records the write that was made before its step. */
  async addWrites(records: readonly TickRecord[]): Promise<void> {
    const firstTick = records[0].tick;
    for (const entry of this.file.contents.overlapping(
      ChunkType.writes,
      firstTick,
      firstTick + records.length - 1,
    )) {
      for (const write of await this.file.read(entry, (payload) => pairWrites(readSnapshots(payload)))) {
        const record: TickRecord | undefined = records[write.after.tick + 1 - firstTick];
        if (record && record.tick <= entry.lastTick) record.write = write;
      }
    }
  }

  private slices(firstTick: number, lastTick: number): [entry: LiveEntry, start: number, end: number][] {
    if (firstTick > lastTick) return [];
    return this.file.contents
      .overlapping(ChunkType.ticks, firstTick, lastTick)
      .map((entry) => [
        entry,
        Math.max(0, firstTick - entry.firstTick),
        Math.min(lastTick, entry.lastTick) - entry.firstTick + 1,
      ]);
  }

  private async load(entry: LiveEntry): Promise<TickRecord[]> {
    const { file } = this;
    const records = await file.read(entry, readTicks);
    records.length = entry.lastTick - entry.firstTick + 1;
    for (const markers of file.contents.overlapping(ChunkType.markers, entry.firstTick, entry.lastTick)) {
      addMarks(
        records,
        await file.read(markers, (payload) => readMarks(payload, markers.firstTick, markers.tickCount)),
      );
    }
    await this.addWrites(records);
    return records;
  }
}
