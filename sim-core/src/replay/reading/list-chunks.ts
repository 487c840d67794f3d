import { isRetickError } from "../../errors.ts";
import {
  CHUNK_PREFIX_BYTES,
  chunkByteLength,
  ChunkType,
  openChunk,
  PREAMBLE_BYTES,
} from "../format/chunk.ts";
import { type ChunkEntry, END_CHUNK_BYTES, readIndex } from "../format/index-chunk.ts";
import { checkLimit, MAX_CHUNK_BYTES, MAX_CHUNK_COUNT } from "../format/limits.ts";
import type { ByteSource } from "./byte-source.ts";

const END_CHUNK_PREFIX = [ChunkType.end, 10, 0, 0, 0];

export interface ChunkListing {
  entries: ChunkEntry[];
  /** Where the readable part ends and why, unless it ends with the end marker. */
  stop?: { byteOffset: number; reason: "cut" | "damaged" };
}

/** Undefined if the file has no sound index. */
export async function listByIndex(source: ByteSource, size: number): Promise<ChunkListing | undefined> {
  const endOffset = size - END_CHUNK_BYTES;
  if (endOffset < PREAMBLE_BYTES) return undefined;
  try {
    const end = openChunk(await source.read(endOffset, END_CHUNK_BYTES));
    const indexOffset = Number(end.payload.readU64());
    const indexLength = endOffset - indexOffset;
    if (end.type !== ChunkType.end || indexLength <= 0 || indexLength > MAX_CHUNK_BYTES) return undefined;
    const index = openChunk(await source.read(indexOffset, indexLength));
    return index.type === ChunkType.index ? { entries: readIndex(index.payload, indexOffset) } : undefined;
  } catch (error) {
    if (isRetickError(error, "damaged")) return undefined;
    throw error;
  }
}

/** The marker's own length may be the wrong one, so its checksum decides. */
async function endsWithEndChunk(source: ByteSource, size: number): Promise<boolean> {
  const bytes = await source.read(size - END_CHUNK_BYTES, END_CHUNK_BYTES);
  const mended = Uint8Array.from(bytes);
  mended.set(END_CHUNK_PREFIX);
  try {
    return openChunk(mended).type === ChunkType.end;
  } catch {
    return false;
  }
}

/** Walks the first `size` bytes and checks every chunk, up to the first that is not whole. It can go on from an earlier walk. */
export async function listByScan(
  source: ByteSource,
  size: number,
  earlier?: ChunkListing,
): Promise<ChunkListing> {
  const earlierCount = earlier?.entries.length ?? 0;
  const entries: ChunkEntry[] = [];
  for (let byteOffset = earlier?.stop?.byteOffset ?? PREAMBLE_BYTES; ;) {
    const remaining = size - byteOffset;
    const byteLength =
      remaining < CHUNK_PREFIX_BYTES
        ? Infinity
        : chunkByteLength(await source.read(byteOffset, CHUNK_PREFIX_BYTES));
    if (byteLength > remaining) {
      // A file that still has its end marker was not cut: this length is wrong.
      const isCut = remaining < END_CHUNK_BYTES || !(await endsWithEndChunk(source, size));
      return { entries, stop: { byteOffset, reason: isCut ? "cut" : "damaged" } };
    }
    checkLimit("The size of a chunk", byteLength, MAX_CHUNK_BYTES);
    checkLimit("The count of chunks", earlierCount + entries.length + 1, MAX_CHUNK_COUNT);
    const bytes = await source.read(byteOffset, byteLength);
    try {
      const { type, firstTick, tickCount } = openChunk(bytes);
      if (type === ChunkType.end) return { entries };
      if (type !== ChunkType.index) entries.push({ type, firstTick, tickCount, byteOffset, byteLength });
    } catch (error) {
      if (!isRetickError(error, "damaged")) throw error;
      return { entries, stop: { byteOffset, reason: "damaged" } };
    }
    byteOffset += byteLength;
  }
}
