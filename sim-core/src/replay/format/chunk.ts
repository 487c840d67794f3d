import { BitReader, BitWriter } from "../../bits/index.ts";
import { RetickError } from "../../errors.ts";
import { crc32 } from "./crc32.ts";
import { checkLimit, damaged, MAX_CHUNK_BYTES, MAX_TICK } from "./limits.ts";
import { byteLengthOf, runWhole, type Sliced, slicesOf } from "./sliced.ts";

export const FORMAT_VERSION = 2;

// As in PNG, the first and last bytes do not survive a transfer as text.
export const MAGIC = [0x89, 0x52, 0x54, 0x49, 0x43, 0x4b, 0x0d, 0x0a];
export const PREAMBLE_BYTES = 10;
/** The bytes of byte-order marks and white space, in UTF-8 and UTF-16. */
const BEFORE_JSON = [0xef, 0xbb, 0xbf, 0xfe, 0xff, 0x00, 0x09, 0x0a, 0x0d, 0x20];
const OPENING_BRACE = 0x7b;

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
  saved: 16,
} as const;

export function chunkTypeName(type: number): string {
  return Object.entries(ChunkType).find(([, known]) => known === type)?.[0] ?? "unknown";
}

/** The type and the length, which come before the body. */
export const CHUNK_PREFIX_BYTES = 5;
const CHECKSUM_BYTES = 4;
const SLICE_BYTES = 64 * 1024;
/** Copying a byte into a chunk and checksumming it, relative to deflating it. */
const COPY_COST = 1 / 16;

/** What the index says of a chunk. One that is about no tick has a `tickCount` of 0. */
export interface ChunkLabel {
  type: number;
  firstTick: number;
  tickCount: number;
}

export interface Chunk extends ChunkLabel {
  /** All of it, as stored. */
  bytes: Uint8Array;
  /** The earliest tick whose recorded state its deltas build on. */
  rootTick?: number;
  /** Set on a keyframe that needs the last whole one before it. */
  isPatch?: boolean;
}

export function writePreamble(version = FORMAT_VERSION): Uint8Array {
  return Uint8Array.of(...MAGIC, version & 255, version >>> 8);
}

export function readPreamble(bytes: Uint8Array): number {
  if (bytes.length === 0)
    throw new RetickError("not-a-replay", "The file is empty, so it is not a replay. Record it again.");
  if (bytes.find((byte) => !BEFORE_JSON.includes(byte)) === OPENING_BRACE) {
    throw new RetickError(
      "not-a-replay",
      "The file is not a Retick replay: it starts as JSON. If it is a dump of states, import it first.",
      { remedyCode: "import-dump" },
    );
  }
  if (MAGIC.some((byte, at) => at < bytes.length && bytes[at] !== byte)) {
    throw new RetickError(
      "not-a-replay",
      "The file is not a Retick replay: it lacks the signature at the start. Open a .replay file made by `retick record` or startRecording.",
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

export function* chunkOfParts(
  type: number,
  firstTick: number,
  tickCount: number,
  payload: readonly Uint8Array[],
): Sliced<Chunk> {
  const head = new BitWriter();
  head.writeU8(type);
  head.writeU32(0);
  head.writeVarint(firstTick);
  head.writeVarint(tickCount);
  const checksumOffset = head.byteLength + byteLengthOf(payload);
  const bodyLength = checksumOffset - CHUNK_PREFIX_BYTES;
  head.overwriteU32(1, checkLimit(`The size of a ${chunkTypeName(type)} chunk`, bodyLength, MAX_CHUNK_BYTES));
  const bytes = new Uint8Array(checksumOffset + CHECKSUM_BYTES);
  let byteOffset = 0;
  let checksum = 0;
  for (const slice of slicesOf([head.finish(), ...payload], SLICE_BYTES)) {
    bytes.set(slice, byteOffset);
    byteOffset += slice.length;
    checksum = crc32(slice, checksum);
    yield slice.length * COPY_COST;
  }
  for (let at = 0; at < CHECKSUM_BYTES; at++) bytes[checksumOffset + at] = checksum >>> (8 * at);
  return { type, firstTick, tickCount, bytes };
}

export function bytesOf(write: (writer: BitWriter) => void): Uint8Array {
  const writer = new BitWriter();
  write(writer);
  return writer.finish();
}

export function buildChunk(
  type: number,
  firstTick: number,
  tickCount: number,
  writePayload?: (writer: BitWriter) => void,
): Chunk {
  return runWhole(chunkOfParts(type, firstTick, tickCount, writePayload ? [bytesOf(writePayload)] : []));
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
