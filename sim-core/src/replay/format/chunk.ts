import { BitReader, BitWriter } from "../../bits/index.ts";
import { RetickError } from "../../errors.ts";
import { crc32 } from "./crc32.ts";
import { checkLimit, damaged, MAX_CHUNK_BYTES, MAX_TICK } from "./limits.ts";

export const FORMAT_VERSION = 2;

// As in PNG, the first and last bytes do not survive a transfer as text.
const MAGIC = [0x89, 0x52, 0x54, 0x49, 0x43, 0x4b, 0x0d, 0x0a];
export const PREAMBLE_BYTES = 10;

export const ChunkType = {
  header: 1,
  code: 2,
  asset: 3,
  setup: 4,
  ticks: 5,
  keyframe: 6,
  states: 7,
  writes: 8,
  markers: 9,
  rewind: 10,
  confirm: 11,
  failure: 12,
  index: 13,
  end: 14,
  hash: 15,
} as const;

export function chunkTypeName(type: number): string {
  return Object.entries(ChunkType).find(([, known]) => known === type)?.[0] ?? "unknown";
}

/** The type and the length, which come before the body. */
export const CHUNK_PREFIX_BYTES = 5;
const CHECKSUM_BYTES = 4;

/** What the index says of a chunk. One that is about no tick has a `tickCount` of 0. */
export interface ChunkLabel {
  type: number;
  firstTick: number;
  tickCount: number;
}

export interface Chunk extends ChunkLabel {
  /** All of it, as stored. */
  bytes: Uint8Array;
}

export function writePreamble(version = FORMAT_VERSION): Uint8Array {
  return Uint8Array.of(...MAGIC, version & 255, version >>> 8);
}

export function readPreamble(bytes: Uint8Array): number {
  if (bytes.length === 0)
    throw new RetickError("not-a-replay", "The file is empty, so it is not a replay. Record it again.");
  if (MAGIC.some((byte, at) => at < bytes.length && bytes[at] !== byte)) {
    throw new RetickError(
      "not-a-replay",
      "The file is not a Retick replay: it does not start as one. Open a .replay file made by `retick record` or startRecording.",
    );
  }
  if (bytes.length < PREAMBLE_BYTES)
    throw damaged("The replay is cut off before its header, so nothing in it can be read.");
  const version = bytes[8] | (bytes[9] << 8);
  if (version === 0)
    throw damaged("The replay is damaged: it gives its format as 0. Get another copy of the file.");
  if (version <= FORMAT_VERSION) return version;
  throw new RetickError(
    "newer-format",
    `The replay has format ${version}, which is newer than the format ${FORMAT_VERSION} that this Retick reads. Update Retick.`,
  );
}

export function buildChunk(
  type: number,
  firstTick: number,
  tickCount: number,
  writePayload?: (writer: BitWriter) => void,
): Chunk {
  const writer = new BitWriter();
  writer.writeU8(type);
  writer.writeU32(0);
  writer.writeVarint(firstTick);
  writer.writeVarint(tickCount);
  writePayload?.(writer);
  writer.alignToByte();
  writer.writeU32(0);
  const bytes = writer.finish();
  const checksumOffset = bytes.length - CHECKSUM_BYTES;
  const bodyLength = checkLimit(
    `The size of a ${chunkTypeName(type)} chunk`,
    checksumOffset - CHUNK_PREFIX_BYTES,
    MAX_CHUNK_BYTES,
  );
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  view.setUint32(1, bodyLength, true);
  view.setUint32(checksumOffset, crc32(bytes.subarray(0, checksumOffset)), true);
  return { type, firstTick, tickCount, bytes };
}

/** The whole size of the chunk that starts with these bytes. */
export function chunkByteLength(prefix: Uint8Array): number {
  const reader = new BitReader(prefix);
  reader.readU8();
  return CHUNK_PREFIX_BYTES + reader.readU32() + CHECKSUM_BYTES;
}

/** Checks a chunk, and gives a reader that stands at its payload. */
export function openChunk(bytes: Uint8Array): ChunkLabel & { payload: BitReader } {
  const checksumOffset = bytes.length - CHECKSUM_BYTES;
  const isWhole = checksumOffset >= CHUNK_PREFIX_BYTES && chunkByteLength(bytes) === bytes.length;
  if (
    !isWhole ||
    crc32(bytes.subarray(0, checksumOffset)) !== new BitReader(bytes.subarray(checksumOffset)).readU32()
  ) {
    throw damaged("its checksum does not match");
  }
  const payload = new BitReader(bytes.subarray(CHUNK_PREFIX_BYTES, checksumOffset));
  const firstTick = payload.readVarint();
  const tickCount = payload.readVarint();
  checkLimit("A tick", firstTick + tickCount - 1, MAX_TICK);
  return { type: bytes[0], firstTick, tickCount, payload };
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let byteOffset = 0;
  for (const part of parts) {
    whole.set(part, byteOffset);
    byteOffset += part.length;
  }
  return whole;
}
