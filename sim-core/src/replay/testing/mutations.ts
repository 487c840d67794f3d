// Changes a replay beneath its checksums and its compression, so that the change reaches the parsers.
import { BitReader } from "../../bits/index.ts";
import type { Random } from "../../primitives/index.ts";
import { assembleFile } from "../format/assemble.ts";
import { buildChunk, type Chunk, ChunkType, openChunk } from "../format/chunk.ts";
import { readMathCalls } from "../format/math-section.ts";
import { readPacked, writePacked } from "../format/packed.ts";
import { readHashes } from "../format/ticks-chunk.ts";

/** Varints and lengths at the edges of what a reader takes, and the tags of the state encoding. */
const NOTABLE_BYTES = [
  [0xff, 0xff, 0xff, 0xff],
  [0xff, 0xff, 0xff, 0xff, 0x0f],
  [0xff, 0xff, 0xff, 0x7f],
  [0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x08],
  [0, 0, 0, 0, 0, 0, 0, 0],
  ...[0x7f, 0x80, 0xff, ...Array(0x1b).keys()].map((byte) => [byte]),
];
const PACKED_WHOLE = [
  ChunkType.header,
  ChunkType.keyframe,
  ChunkType.states,
  ChunkType.writes,
  ChunkType.markers,
];

/** Half of the changes fall near an end, where the heads and the trailing sections are. */
function mutateBytes(bytes: Uint8Array, random: Random): Uint8Array {
  const nearEnd = random.nextInt(Math.min(bytes.length, 100) + 1);
  const anywhere = random.nextInt(bytes.length + 1);
  const at = random.pick([anywhere, anywhere, nearEnd, bytes.length - nearEnd]);
  const piece = random.pick(NOTABLE_BYTES);
  const [removedCount, added] = random.pick([
    [1, [bytes[at] + 1]],
    [1, [bytes[at] - 1]],
    [1, [bytes[at] ^ (1 << random.nextInt(8))]],
    [piece.length, piece],
    [1, piece],
    [0, piece],
    [1 + random.nextInt(8), []],
    [0, bytes.subarray(anywhere, anywhere + 16)],
    [bytes.length, []],
  ]);
  return Uint8Array.from(
    Buffer.concat([bytes.subarray(0, at), Uint8Array.from(added), bytes.subarray(at + removedCount)]),
  );
}

function partsOf(chunk: Chunk): { bytes: Uint8Array; isPacked: boolean }[] {
  const { payload } = openChunk(chunk.bytes);
  const bytes = payload.readRawBytes(payload.remainingBytes);
  const reader = new BitReader(bytes);
  const packed = () => ({ bytes: readPacked(reader), isPacked: true });
  const plain = (read) => {
    const start = reader.byteOffset;
    read();
    return { bytes: bytes.subarray(start, reader.byteOffset), isPacked: false };
  };
  const ambient = (tickCount) => [plain(() => readMathCalls(reader, tickCount)), packed()];
  if (PACKED_WHOLE.includes(chunk.type)) return [packed()];
  if (chunk.type === ChunkType.setup) return ambient(2);
  if (chunk.type !== ChunkType.ticks) return [{ bytes, isPacked: false }];
  return [plain(() => readHashes(reader, chunk)), packed(), ...ambient(chunk.tickCount), packed()];
}

function mutateChunk(chunk: Chunk, random: Random): Chunk {
  const parts = partsOf(chunk);
  const label = { ...chunk };
  if (random.chance(0.15)) {
    const key = random.pick(["type", "firstTick", "tickCount"]);
    const far = key === "type" ? [random.nextInt(18)] : [0, 4096, 2 ** 32 - 1];
    label[key] = random.pick([label[key] + 1, Math.max(0, label[key] - 1), ...far]);
  } else {
    const part = random.pick(parts);
    do part.bytes = mutateBytes(part.bytes, random);
    while (random.chance(0.25));
  }
  return buildChunk(label.type, label.firstTick, label.tickCount, (writer) => {
    for (const { bytes, isPacked } of parts)
      if (isPacked) writePacked(writer, bytes);
      else writer.writeRawBytes(bytes);
  });
}

/** Each type is as likely as any other. The code is left alone, since a changed program may do anything. */
function pickPosition(chunks: readonly Chunk[], random: Random): number {
  const type = random.pick(
    [...new Set(chunks.map((chunk) => chunk.type))].filter((each) => each !== ChunkType.code),
  );
  return chunks.indexOf(random.pick(chunks.filter((chunk) => chunk.type === type)));
}

export function withChangedChunk(chunks: readonly Chunk[], random: Random): Uint8Array {
  const at = pickPosition(chunks, random);
  return assembleFile(chunks.with(at, mutateChunk(chunks[at], random)), random.nextBoolean());
}

/** One chunk is dropped, repeated or moved, or a rewind is added. */
export function withMisplacedChunk(chunks: readonly Chunk[], random: Random): Uint8Array {
  const at = pickPosition(chunks, random);
  const others = chunks.toSpliced(at, 1);
  const [kept, added] = random.pick([
    [others, []],
    [others, [chunks[at]]],
    [chunks, [chunks[at]]],
    [chunks, [buildChunk(ChunkType.rewind, chunks[at].firstTick, 0)]],
  ]);
  return assembleFile(kept.toSpliced(random.nextInt(kept.length + 1), 0, ...added), random.nextBoolean());
}
