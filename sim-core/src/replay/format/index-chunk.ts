import { type BitReader, BitWriter } from "../../bits/index.ts";
import { buildChunk, type Chunk, type ChunkLabel, ChunkType, PREAMBLE_BYTES } from "./chunk.ts";
import { checkLimit, damaged, MAX_CHUNK_COUNT, MAX_TICK } from "./limits.ts";
import { readSection, writePacked } from "./packed.ts";

export const END_CHUNK_BYTES = 19;

export interface ChunkEntry extends ChunkLabel {
  byteOffset: number;
  byteLength: number;
}

/** Lists each chunk that is written in about five bytes, so a recorder's memory stays nearly flat. */
export class IndexWriter {
  private readonly entries = new BitWriter();
  // The index and the end marker count too.
  private chunkCount = 2;
  private previousTick = 0;
  private byteOffset = PREAMBLE_BYTES;

  add({ type, firstTick, tickCount, bytes }: Chunk): void {
    checkLimit("The count of chunks", ++this.chunkCount, MAX_CHUNK_COUNT);
    this.entries.writeU8(type);
    this.entries.writeVarint(bytes.length);
    this.entries.writeSignedVarint(firstTick - this.previousTick);
    this.entries.writeVarint(tickCount);
    this.previousTick = firstTick;
    this.byteOffset += bytes.length;
  }

  /** The index and the end marker, which points at it. */
  closingBytes(): Uint8Array[] {
    return [
      buildChunk(ChunkType.index, 0, 0, (writer) => writePacked(writer, this.entries.finish())).bytes,
      buildChunk(ChunkType.end, 0, 0, (writer) => writer.writeU64(BigInt(this.byteOffset))).bytes,
    ];
  }
}

export function readIndex(payload: BitReader, indexByteOffset: number): ChunkEntry[] {
  const section = readSection(payload);
  const entries: ChunkEntry[] = [];
  let byteOffset = PREAMBLE_BYTES;
  let firstTick = 0;
  while (section.remainingBytes > 0) {
    checkLimit("The count of chunks", entries.length + 1, MAX_CHUNK_COUNT);
    const type = section.readU8();
    const byteLength = section.readVarint();
    firstTick += section.readSignedVarint();
    const tickCount = section.readVarint();
    const fits = byteLength > 0 && byteOffset + byteLength <= indexByteOffset;
    if (!fits || firstTick < 0 || firstTick + tickCount - 1 > MAX_TICK)
      throw damaged("the index is not valid");
    entries.push({ type, firstTick, tickCount, byteOffset, byteLength });
    byteOffset += byteLength;
  }
  if (byteOffset !== indexByteOffset) throw damaged("the index does not cover the file");
  return entries;
}
