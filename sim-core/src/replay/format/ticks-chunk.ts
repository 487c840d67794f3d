import type { BitReader, BitWriter } from "../../bits/index.ts";
import { type Mark, NO_MARKS, type TickRecord } from "../tick-record.ts";
import { readAmbient, writeAmbient } from "./ambient-section.ts";
import { buildChunk, type Chunk, type ChunkLabel, ChunkType } from "./chunk.ts";
import { checkLimit, MAX_TICKS_PER_CHUNK } from "./limits.ts";
import { readMarks, writeMarks } from "./marks-section.ts";
import { assertUsedUp, readSection, writeSection } from "./packed.ts";

function writeHashes(writer: BitWriter, records: readonly TickRecord[]): void {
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

function writeInputs(writer: BitWriter, records: readonly TickRecord[]): void {
  const changed = records.map(({ input }, at) => at === 0 || input !== records[at - 1].input);
  for (const isChanged of changed.slice(1)) writer.writeBoolean(isChanged);
  writer.alignToByte();
  records.forEach(({ input }, at) => changed[at] && writer.writeBytes(input));
}

function readInputs(reader: BitReader, tickCount: number): Uint8Array[] {
  const changed = Array.from({ length: tickCount }, (_, at) => at === 0 || reader.readBoolean());
  reader.alignToByte();
  let input: Uint8Array;
  const inputs = changed.map((isChanged) => (isChanged ? (input = reader.readBytes()) : input));
  assertUsedUp(reader);
  return inputs;
}

export function ticksChunk(records: readonly TickRecord[]): Chunk {
  const firstTick = records[0].tick;
  return buildChunk(ChunkType.ticks, firstTick, records.length, (writer) => {
    writeHashes(writer, records);
    writeSection(writer, (section) => writeInputs(section, records));
    writeAmbient(
      writer,
      records.map(({ ambient }) => ambient),
    );
    writeMarks(
      writer,
      firstTick,
      records.flatMap(({ marks }) => marks),
    );
  });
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
