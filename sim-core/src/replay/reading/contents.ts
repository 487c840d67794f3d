import { ChunkType } from "../format/chunk.ts";
import type { ChunkEntry } from "../format/index-chunk.ts";
import { checkLimit, damaged, MAX_TICKS_PER_CHUNK, ROLLBACK_TICKS } from "../format/limits.ts";

/** A chunk, with the last of its ticks that no rewind has taken back. */
export interface LiveEntry extends ChunkEntry {
  lastTick: number;
}

const REWOUND_TYPES: readonly number[] = [
  ChunkType.ticks,
  ChunkType.keyframe,
  ChunkType.states,
  ChunkType.writes,
  ChunkType.failure,
  ChunkType.hash,
  ChunkType.saved,
];

function rewindTo(tick: number, entries: LiveEntry[]): void {
  while (entries.length > 0 && entries[entries.length - 1].firstTick > tick) entries.pop();
  const last = entries.at(-1);
  if (last) last.lastTick = Math.min(last.lastTick, tick);
}

/** The position of the last entry that starts at or before the tick, or -1. */
function positionAtOrBefore(entries: readonly LiveEntry[], tick: number): number {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (entries[middle].firstTick <= tick) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export const outOfOrder = (tick: number): Error =>
  damaged(
    `The replay is damaged: its chunks are out of order at tick ${tick}. Get another copy of the file.`,
  );

/** The chunks that count once all rewinds are applied, by type and in order of their ticks. */
export class Contents {
  /** The first tick that follows a gap between ticks chunks. Only an imported replay may have one. */
  tickAfterGap: number | undefined;
  private readonly byType = new Map<number, LiveEntry[]>();
  /** Markers alone may overlap, so a search for them starts this much earlier. */
  private longestMarkerSpan = 0;
  /** No rollback can reach the ticks up to this one any more. */
  private outOfReachTick = 0;

  constructor(entries: readonly ChunkEntry[]) {
    this.append(entries);
  }

  /** Takes in the chunks that come next in the file. */
  append(entries: readonly ChunkEntry[]): void {
    for (const entry of entries) {
      if (entry.type === ChunkType.rewind) this.rewind(entry.firstTick);
      this.add(entry);
    }
    if (entries.some(({ type }) => type === ChunkType.markers))
      this.listOf(ChunkType.markers).sort((a, b) => a.firstTick - b.firstTick);
  }

  /** The earliest tick of the rewind chunks that were not whole when the file had this size. */
  rewindSince(byteSize: number): number {
    const rewinds = this.listOf(ChunkType.rewind);
    let tick = Infinity;
    for (
      let at = rewinds.length - 1;
      at >= 0 && rewinds[at].byteOffset + rewinds[at].byteLength > byteSize;
      at--
    )
      tick = Math.min(tick, rewinds[at].firstTick);
    return tick;
  }

  /** The ticks up to this one are final. A game that never used rollback has no confirm chunk. */
  get finalTick(): number {
    const confirmed = this.ofType(ChunkType.confirm).at(-1)?.firstTick ?? Infinity;
    return Math.max(confirmed, this.outOfReachTick);
  }

  ofType(type: number): readonly LiveEntry[] {
    return this.listOf(type);
  }

  atOrBefore(type: number, tick: number): LiveEntry | undefined {
    const entries = this.listOf(type);
    return entries[positionAtOrBefore(entries, tick)];
  }

  after(type: number, tick: number): LiveEntry | undefined {
    const entries = this.listOf(type);
    return entries[positionAtOrBefore(entries, tick) + 1];
  }

  overlapping(type: number, firstTick: number, lastTick: number): LiveEntry[] {
    const entries = this.listOf(type);
    const reach = type === ChunkType.markers ? this.longestMarkerSpan : 0;
    return entries
      .slice(
        Math.max(0, positionAtOrBefore(entries, firstTick - reach)),
        positionAtOrBefore(entries, lastTick) + 1,
      )
      .filter((entry) => entry.lastTick >= firstTick);
  }

  private rewind(tick: number): void {
    for (const type of REWOUND_TYPES) rewindTo(tick, this.listOf(type));
    // A first rollback may go back as far as a keyframe before the limit.
    this.outOfReachTick = Math.min(this.outOfReachTick, tick);
  }

  private add({ type, firstTick, tickCount, byteOffset, byteLength }: ChunkEntry): void {
    const entries = this.listOf(type);
    const previous = entries.at(-1);
    if (REWOUND_TYPES.includes(type)) {
      const gap = previous ? firstTick - previous.lastTick - 1 : 0;
      if (tickCount === 0 || gap < 0) throw outOfOrder(firstTick);
      if (gap > 0 && type === ChunkType.ticks) this.tickAfterGap ??= firstTick;
      checkLimit("The count of ticks in a chunk", tickCount, MAX_TICKS_PER_CHUNK);
    }
    if (type === ChunkType.ticks)
      this.outOfReachTick = Math.max(this.outOfReachTick, firstTick + tickCount - 1 - ROLLBACK_TICKS);
    if (type === ChunkType.markers) this.longestMarkerSpan = Math.max(this.longestMarkerSpan, tickCount);
    entries.push({ type, firstTick, tickCount, byteOffset, byteLength, lastTick: firstTick + tickCount - 1 });
  }

  private listOf(type: number): LiveEntry[] {
    let entries = this.byType.get(type);
    if (!entries) this.byType.set(type, (entries = []));
    return entries;
  }
}
