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
  /** How much of the source has been listed. */
  size: number;

  private constructor(source: ByteSource, size: number, formatVersion: number, listing: ChunkListing) {
    this.source = source;
    this.size = size;
    this.formatVersion = formatVersion;
    this.listing = listing;
    this.contents = new Contents(listing.entries);
  }

  static async open(input: ReplaySource, scan: boolean): Promise<ChunkFile> {
    const source = byteSourceOf(input);
    const { size } = source;
    const formatVersion = readPreamble(await source.read(0, Math.min(PREAMBLE_BYTES, size)));
    const listing = (scan ? undefined : await listByIndex(source, size)) ?? (await listByScan(source, size));
    return new ChunkFile(source, size, formatVersion, listing);
  }

  /** One that takes in appended chunks apart from this one. A file that cannot grow is its own copy. */
  copy(): ChunkFile {
    const { entries, stop } = this.listing;
    if (stop?.reason !== "cut") return this;
    return new ChunkFile(this.source, this.size, this.formatVersion, { entries: [...entries], stop });
  }

  /**
   * Lists the whole chunks that the source has gained. `onListed` is called in the same turn of the event loop in which
   * the contents change, so that no reader sees the one without the other.
   */
  async listAppended(onListed: () => void): Promise<ChunkEntry[] | undefined> {
    const { listing, source } = this;
    const { size } = source;
    if (size < this.size) throw damaged("The replay has become shorter since it was opened. Open it again.");
    if (size === this.size || listing.stop?.reason !== "cut") return undefined;
    const { entries, stop } = await listByScan(source, size, listing);
    this.size = size;
    // If the chunks turn out to be out of order, nothing more is read.
    listing.stop = { ...listing.stop, reason: "damaged" };
    this.contents.append(entries);
    for (const entry of entries) listing.entries.push(entry);
    listing.stop = stop;
    onListed();
    return entries;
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
