import type { BitReader } from "../../bits/index.ts";
import { isRetickError, RetickError } from "../../errors.ts";
import { type ChunkLabel, chunkTypeName, openChunk, PREAMBLE_BYTES, readPreamble } from "../format/chunk.ts";
import type { ChunkEntry } from "../format/index-chunk.ts";
import { checkLimit, damaged, MAX_CHUNK_BYTES } from "../format/limits.ts";
import { type ByteSource, byteSourceOf, type ReplaySource } from "./byte-source.ts";
import { Contents } from "./contents.ts";
import { type ChunkListing, listByIndex, listByScan } from "./list-chunks.ts";

export type PayloadReader<Content> = (payload: BitReader, label: ChunkLabel) => Content;

function describeChunk({ type, firstTick, tickCount, byteOffset }: ChunkEntry): string {
  const ticks =
    tickCount > 1 ? ` for ticks ${firstTick} to ${firstTick + tickCount - 1}` : ` for tick ${firstTick}`;
  return `the ${chunkTypeName(type)} chunk${tickCount === 0 ? "" : ticks} (at byte ${byteOffset})`;
}

/** A replay file as a list of chunks, each read and checked when it is asked for. */
export class ChunkFile {
  readonly source: ByteSource;
  readonly formatVersion: number;
  readonly listing: ChunkListing;
  readonly contents: Contents;

  private constructor(source: ByteSource, formatVersion: number, listing: ChunkListing) {
    this.source = source;
    this.formatVersion = formatVersion;
    this.listing = listing;
    this.contents = new Contents(listing.entries);
  }

  static async open(input: ReplaySource, scan: boolean): Promise<ChunkFile> {
    const source = byteSourceOf(input);
    const formatVersion = readPreamble(await source.read(0, Math.min(PREAMBLE_BYTES, source.size)));
    const listing = (scan ? undefined : await listByIndex(source)) ?? (await listByScan(source));
    return new ChunkFile(source, formatVersion, listing);
  }

  async read<Content>(entry: ChunkEntry, readPayload: PayloadReader<Content>): Promise<Content> {
    checkLimit("The size of a chunk", entry.byteLength, MAX_CHUNK_BYTES);
    // Read outside `decode`: a source that fails, as when its file was overwritten, says why itself.
    const bytes = await this.source.read(entry.byteOffset, entry.byteLength);
    return this.decode(entry, () => {
      const chunk = openChunk(bytes);
      if (
        chunk.type !== entry.type ||
        chunk.firstTick !== entry.firstTick ||
        chunk.tickCount !== entry.tickCount
      ) {
        throw damaged("it is not the chunk that the index lists");
      }
      return readPayload(chunk.payload, chunk);
    });
  }

  /** Names the chunk in any damage that this work finds. */
  decode<Content>(entry: ChunkEntry, work: () => Content): Content {
    try {
      return work();
    } catch (cause) {
      if (!isRetickError(cause, "damaged")) throw cause;
      const fault = cause.message.replace(/\.$/, "");
      const message = `The replay is damaged in ${describeChunk(entry)}: ${fault}. Get another copy of the file.`;
      throw new RetickError("damaged", message, {
        cause,
        tick: entry.tickCount > 0 ? entry.firstTick : undefined,
      });
    }
  }
}
