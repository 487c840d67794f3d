import { type Snapshot, snapshotByteLength } from "../../simulation/snapshot.ts";
import { buildChunk, type Chunk, ChunkType } from "../format/chunk.ts";
import { checkLimit, MAX_ITEMS_PER_CHUNK, MAX_TICKS_PER_CHUNK } from "../format/limits.ts";
import { writeMarks } from "../format/marks-section.ts";
import { snapshotChunk } from "../format/snapshot-chunk.ts";
import type { Mark, OutsideWrite, TickRecord } from "../tick-record.ts";

/** A chunk ends early at this size, which keeps it far below the format's limits. */
export const FULL_CHUNK_BYTES = 16 * 1024 * 1024;
const BYTES_PER_ITEM = 32;

function itemCountOf({ marks, ambient }: TickRecord): number {
  let count = marks.length + (ambient?.reads.length ?? 0);
  for (const { corrections } of ambient?.math ?? []) count += corrections.size;
  return count;
}

/** Roughly what a tick adds to a chunk before compression. */
export function weightOf(record: TickRecord): number {
  const { input, write, marks, ambient } = record;
  let weight = input.length + itemCountOf(record) * BYTES_PER_ITEM;
  for (const { data } of marks) weight += data.length;
  for (const { value } of ambient?.reads ?? []) weight += typeof value === "number" ? 0 : value.length;
  return weight + (write ? 2 * snapshotByteLength(write.after) : 0);
}

/** Refuses to write what a reader would refuse to read. */
export function checkItemCount(records: readonly TickRecord[]): void {
  const count = records.reduce((sum, record) => sum + itemCountOf(record), 0);
  checkLimit("The count of events and ambient values in one second", count, MAX_ITEMS_PER_CHUNK);
}

/** Splits the states of consecutive ticks into chunks of a size that is quick to read. */
export function stateChunks(states: readonly Snapshot[], ticksPerChunk: number): Chunk[] {
  const chunks: Chunk[] = [];
  let start = 0;
  let byteLength = 0;
  states.forEach((state, at) => {
    byteLength += snapshotByteLength(state);
    if (at + 1 < states.length && at + 1 - start < ticksPerChunk && byteLength < FULL_CHUNK_BYTES) return;
    chunks.push(snapshotChunk(ChunkType.states, states[start].tick, state.tick, states.slice(start, at + 1)));
    start = at + 1;
    byteLength = 0;
  });
  return chunks;
}

export function writeChunks(records: readonly TickRecord[]): Chunk[] {
  const writes = records.flatMap(({ write }): OutsideWrite[] => (write ? [write] : []));
  if (writes.length === 0) return [];
  const [firstTick, lastTick] = [writes[0], writes[writes.length - 1]].map(({ after }) => after.tick + 1);
  return [
    snapshotChunk(
      ChunkType.writes,
      firstTick,
      lastTick,
      writes.flatMap(({ before, after }) => [before, after]),
    ),
  ];
}

export function markerChunks(markers: readonly Mark[]): Chunk[] {
  if (markers.length === 0) return [];
  const firstTick = markers.reduce((least, { tick }) => Math.min(least, tick), Infinity);
  const lastTick = markers.reduce((most, { tick }) => Math.max(most, tick), 0);
  return [
    buildChunk(ChunkType.markers, firstTick, lastTick - firstTick + 1, (writer) =>
      writeMarks(writer, firstTick, markers),
    ),
  ];
}

export function ticksPerChunk(tickRate: number): number {
  return Math.min(MAX_TICKS_PER_CHUNK, Math.max(1, Math.round(tickRate)));
}

export function dropAfter(items: { tick: number }[], tick: number): void {
  while (items.length > 0 && items[items.length - 1].tick > tick) items.pop();
}
