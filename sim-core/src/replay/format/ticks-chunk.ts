import type { BitReader, BitWriter } from "../../bits/index.ts";
import type { MathCalls } from "../../simulation/ambient/handler.ts";
import { type Mark, NO_MARKS, type TickRecord } from "../tick-record.ts";
import { readAmbient, ReadsEncoder } from "./ambient-section.ts";
import { buildChunk, bytesOf, type Chunk, type ChunkLabel, chunkOfParts, ChunkType } from "./chunk.ts";
import { checkLimit, MAX_CHUNK_BYTES, MAX_ITEMS_PER_CHUNK, MAX_TICKS_PER_CHUNK } from "./limits.ts";
import { MarksEncoder, readMarks } from "./marks-section.ts";
import { writeMathCalls } from "./math-section.ts";
import { assertUsedUp, pack, readSection } from "./packed.ts";
import type { Sliced } from "./sliced.ts";

/** Roughly what one costs to write, in bytes to deflate. */
const CORRECTION_COST = 32;
const NO_MATH: readonly MathCalls[] = [];

interface EncodedTick {
  hash: number | undefined;
  input: Uint8Array;
  math: readonly MathCalls[];
  reads: Uint8Array | undefined;
  marks: Uint8Array | undefined;
  /** Both count the ticks before it too. */
  byteLength: number;
  itemCount: number;
  /** Each takes the tick back from one encoder. */
  undoReads: (() => void) | undefined;
  undoMarks: (() => void) | undefined;
}

function correctionCountOf({ ambient }: TickRecord): number {
  return ambient?.math.reduce((sum, { corrections }) => sum + corrections.size, 0) ?? 0;
}

export function itemCountOf(record: TickRecord): number {
  return record.marks.length + (record.ambient?.reads.length ?? 0) + correctionCountOf(record);
}

function writeHashes(writer: BitWriter, records: readonly EncodedTick[]): void {
  const hasAll = records.every(({ hash }) => hash !== undefined);
  writer.writeBoolean(hasAll);
  if (!hasAll) for (const { hash } of records) writer.writeBoolean(hash !== undefined);
  writer.alignToByte();
  for (const { hash } of records) if (hash !== undefined) writer.writeU32(hash);
}

/** The hashes come first and uncompressed, so that comparing two runs reads nothing else. */
export function readHashes(reader: BitReader, { tickCount }: ChunkLabel): (number | undefined)[] {
  checkLimit("The count of ticks in a chunk", tickCount, MAX_TICKS_PER_CHUNK);
  const hasAll = reader.readBoolean();
  const present = Array.from({ length: tickCount }, () => hasAll || reader.readBoolean());
  reader.alignToByte();
  return present.map((isPresent) => (isPresent ? reader.readU32() : undefined));
}

/** The hash of a tick that `hashEvery` skipped, taken afterwards because the file may end there. */
export function hashChunk(tick: number, hash: number): Chunk {
  return buildChunk(ChunkType.hash, tick, 1, (writer) => writer.writeU32(hash));
}

function encodeInputs(ticks: readonly EncodedTick[]): Uint8Array[] {
  const changed = ticks.map(({ input }, at) => at === 0 || input !== ticks[at - 1].input);
  const parts = [
    bytesOf((writer) => changed.slice(1).forEach((isChanged) => writer.writeBoolean(isChanged))),
  ];
  ticks.forEach(
    ({ input }, at) =>
      changed[at] &&
      parts.push(
        bytesOf((writer) => writer.writeVarint(input.length)),
        input,
      ),
  );
  return parts;
}

function readInputs(reader: BitReader, tickCount: number): Uint8Array[] {
  const changed = Array.from({ length: tickCount }, (_, at) => at === 0 || reader.readBoolean());
  reader.alignToByte();
  let input: Uint8Array;
  const inputs = changed.map((isChanged) => (isChanged ? (input = reader.readBytes()) : input));
  assertUsedUp(reader);
  return inputs;
}

/**
 * Builds one ticks chunk. It turns each tick's events and reads into bytes as they come, since a second of
 * them as objects is enough to make the garbage collector pause the game.
 */
export class TicksEncoder {
  readonly firstTick: number;
  private readonly ticks: EncodedTick[] = [];
  private readonly reads = new ReadsEncoder();
  private readonly marks: MarksEncoder;

  constructor(firstTick: number) {
    this.firstTick = firstTick;
    this.marks = new MarksEncoder(firstTick);
  }

  get tickCount(): number {
    return this.ticks.length;
  }

  /** Roughly, before compression. */
  get byteLength(): number {
    return this.ticks.at(-1)?.byteLength ?? 0;
  }

  get itemCount(): number {
    return this.ticks.at(-1)?.itemCount ?? 0;
  }

  /** Refuses a tick that a reader would refuse. The ticks before it can still be written. */
  add(record: TickRecord): void {
    const { hash, input, ambient } = record;
    const itemCount = this.itemCount + itemCountOf(record);
    checkLimit("The count of events and ambient values in one tick", itemCount, MAX_ITEMS_PER_CHUNK);
    const undoReads = ambient?.reads.length ? this.reads.checkpoint() : undefined;
    const undoMarks = record.marks.length > 0 ? this.marks.checkpoint() : undefined;
    const reads = undoReads && this.reads.encode(ambient!.reads);
    const marks = undoMarks && this.marks.encode(record.marks);
    const byteLength =
      this.byteLength +
      (input === this.ticks.at(-1)?.input ? 0 : input.length) +
      (reads?.length ?? 0) +
      (marks?.length ?? 0) +
      correctionCountOf(record) * CORRECTION_COST;
    checkLimit("The size of one tick's input, events and ambient values", byteLength, MAX_CHUNK_BYTES);
    const math = ambient?.math ?? NO_MATH;
    this.ticks.push({ hash, input, math, reads, marks, byteLength, itemCount, undoReads, undoMarks });
  }

  dropAfter(tick: number): void {
    for (const dropped of this.ticks.splice(Math.max(0, tick + 1 - this.firstTick)).reverse()) {
      dropped.undoReads?.();
      dropped.undoMarks?.();
    }
  }

  *chunk(): Sliced<Chunk> {
    const { ticks } = this;
    const noReads = this.reads.encode([]);
    const hasReads = ticks.some(({ reads }) => reads);
    return yield* chunkOfParts(ChunkType.ticks, this.firstTick, ticks.length, [
      bytesOf((writer) => writeHashes(writer, ticks)),
      ...(yield* pack(encodeInputs(ticks))),
      bytesOf((writer) =>
        writeMathCalls(
          writer,
          ticks.map(({ math }) => math),
        ),
      ),
      ...(yield* pack(hasReads ? ticks.map(({ reads }) => reads ?? noReads) : [])),
      ...(yield* pack(ticks.flatMap(({ marks }) => marks ?? []))),
    ]);
  }
}

/** Gives each mark to the record of its tick, if that is among these. */
export function addMarks(records: readonly TickRecord[], marks: readonly Mark[]): void {
  for (const mark of marks) {
    const record: TickRecord | undefined = records[mark.tick - records[0].tick];
    if (record?.marks === NO_MARKS) record.marks = [mark];
    else (record?.marks as Mark[] | undefined)?.push(mark);
  }
}

export function readTicks(reader: BitReader, label: ChunkLabel): TickRecord[] {
  const { firstTick, tickCount } = label;
  const hashes = readHashes(reader, label);
  const inputs = readInputs(readSection(reader), tickCount);
  const ambient = readAmbient(reader, tickCount);
  const records = hashes.map((hash, at): TickRecord => ({
    tick: firstTick + at,
    input: inputs[at],
    hash,
    ambient: ambient[at],
    marks: NO_MARKS,
  }));
  addMarks(records, readMarks(reader, firstTick, tickCount));
  return records;
}
