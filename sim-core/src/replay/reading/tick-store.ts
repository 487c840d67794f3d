import { ChunkType } from "../format/chunk.ts";
import { checkLimit, MAX_CHAIN_BYTES } from "../format/limits.ts";
import { readMarks } from "../format/marks-section.ts";
import { addMarks, readHashes, readTicks } from "../format/ticks-chunk.ts";
import type { Snapshot } from "../../simulation/snapshot.ts";
import type { OutsideWrite, TickRecord } from "../tick-record.ts";
import type { ChunkFile } from "./chunk-file.ts";
import type { LiveEntry } from "./contents.ts";
import { memoryOfMarks, memoryOfSnapshots, memoryOfTicks } from "./memory-use.ts";
import { RecentCache, type Weighed } from "./recent-cache.ts";
import type { StateStore } from "./state-store.ts";

const CACHED_CHUNKS = 32;

export interface HashBatch {
  firstTick: number;
  hashes: (number | undefined)[];
}

function pairWrites(snapshots: Snapshot[]): OutsideWrite[] {
  return snapshots.flatMap((before, at) => (at % 2 === 0 ? { before, after: snapshots[at + 1] } : []));
}

/** Any number of chunks can add to the same ticks, so a limit on each of them is not enough. */
function checkJoined(byteLength: number): number {
  return checkLimit("The size of the markers and writes of one chunk's ticks", byteLength, MAX_CHAIN_BYTES);
}

/** For an imported replay, in which a tick without a hash only fills a gap of the dump. */
export async function* splitAtGaps(batches: AsyncIterable<TickRecord[]>): AsyncGenerator<TickRecord[]> {
  for await (const records of batches) {
    for (let start = 0, end = 0; end <= records.length; end++) {
      if (records[end]?.hash !== undefined) continue;
      if (end > start) yield records.slice(start, end);
      start = end + 1;
    }
  }
}

/** Reads what a file holds for each tick, joined from its kinds of chunk. */
export class TickStore {
  private readonly file: ChunkFile;
  private readonly states: StateStore;
  private readonly firstTick: number;
  private readonly cache = new RecentCache<LiveEntry, TickRecord[]>(CACHED_CHUNKS);

  constructor(file: ChunkFile, states: StateStore, firstTick: number) {
    this.file = file;
    this.states = states;
    this.firstTick = firstTick;
  }

  async *records(firstTick: number, lastTick: number): AsyncGenerator<TickRecord[]> {
    for (const [entry, start, end] of this.slices(firstTick, lastTick)) {
      yield (await this.cache.get(entry, () => this.load(entry))).slice(start, end);
    }
  }

  async *hashes(firstTick: number, lastTick: number): AsyncGenerator<HashBatch> {
    for (const [entry, start, end] of this.slices(firstTick, lastTick)) {
      const hashes = await this.file.read(entry, readHashes);
      for (const [at, hash] of await this.lateHashes(entry)) hashes[at] ??= hash;
      yield { firstTick: entry.firstTick + start, hashes: hashes.slice(start, end) };
    }
  }

  /** For when appended chunks may have added to the ticks from this one on, or taken them back. */
  dropFrom(tick: number): void {
    this.cache.dropWhere(({ lastTick }) => lastTick >= tick);
  }

  /** Gives each of these consecutive records the write that was made before its step, and tallies their size. */
  async addWrites(records: readonly TickRecord[], joinedBytes = 0): Promise<number> {
    const firstTick = records[0].tick;
    for (const entry of this.file.contents.overlapping(
      ChunkType.writes,
      // `keepLast` may leave writes from before the replay's first tick, without the state that they build on.
      Math.max(firstTick, this.firstTick),
      firstTick + records.length - 1,
    )) {
      for (const write of pairWrites(await this.states.allOf(entry))) {
        joinedBytes = checkJoined(joinedBytes + memoryOfSnapshots([write.before, write.after]));
        const record: TickRecord | undefined = records[write.after.tick + 1 - firstTick];
        if (record && record.tick <= entry.lastTick) record.write = write;
      }
    }
    return joinedBytes;
  }

  /** What hash chunks add to a ticks chunk, by position in it. */
  private async lateHashes({ firstTick, lastTick }: LiveEntry): Promise<[at: number, hash: number][]> {
    const found: [number, number][] = [];
    for (const entry of this.file.contents.overlapping(ChunkType.hash, firstTick, lastTick)) {
      if (entry.firstTick < firstTick) continue;
      found.push([entry.firstTick - firstTick, await this.file.read(entry, (payload) => payload.readU32())]);
    }
    return found;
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

  private async load(entry: LiveEntry): Promise<Weighed<TickRecord[]>> {
    const { file } = this;
    const records = await file.read(entry, readTicks);
    const ownBytes = entry.byteLength + memoryOfTicks(records);
    let joinedBytes = 0;
    records.length = entry.lastTick - entry.firstTick + 1;
    for (const [at, hash] of await this.lateHashes(entry)) records[at].hash ??= hash;
    for (const markers of file.contents.overlapping(ChunkType.markers, entry.firstTick, entry.lastTick)) {
      const marks = await file.read(markers, (payload) =>
        readMarks(payload, markers.firstTick, markers.tickCount),
      );
      joinedBytes = checkJoined(joinedBytes + markers.byteLength + memoryOfMarks(marks));
      addMarks(records, marks);
    }
    return { value: records, byteLength: ownBytes + (await this.addWrites(records, joinedBytes)) };
  }
}
