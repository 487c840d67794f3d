import { RetickError } from "../../errors.ts";
import { assembleFile } from "../format/assemble.ts";
import { type Chunk, ChunkType, concatBytes, writePreamble } from "../format/chunk.ts";
import { headerChunk, type ReplayHeader } from "../format/header.ts";
import { IndexWriter } from "../format/index-chunk.ts";
import type { Sink } from "./sink.ts";

/** Where a recorder's chunks go. Each method gives what the sink gave, which may be a promise that rejects. */
export interface Output {
  /** No rollback will go further back than `settledTick`. */
  append(chunks: readonly Chunk[], settledTick: number): unknown;
  /** A file of what has been appended. One that has lost ticks gets no end marker. */
  bytes(isWhole: boolean): Uint8Array<ArrayBuffer>;
  end(isWhole: boolean): unknown;
}

export class StreamOutput implements Output {
  private readonly sink: Sink;
  private readonly index = new IndexWriter();
  private opening: Uint8Array[];

  constructor(header: ReplayHeader, sink: Sink) {
    const chunk = headerChunk(header);
    this.sink = sink;
    this.index.add(chunk);
    this.opening = [writePreamble(), chunk.bytes];
  }

  append(chunks: readonly Chunk[]): unknown {
    for (const chunk of chunks) this.index.add(chunk);
    const bytes = concatBytes([...this.opening, ...chunks.map((chunk) => chunk.bytes)]);
    this.opening = [];
    return this.sink.write(bytes);
  }

  bytes(): never {
    throw new RetickError(
      "misuse",
      "This recording's bytes go to its sink. Read them from there, or record without a sink.",
    );
  }

  end(isWhole: boolean): unknown {
    return isWhole && this.sink.write(concatBytes(this.index.closingBytes()));
  }
}

const UNTIMED_TYPES: readonly number[] = [ChunkType.code, ChunkType.asset, ChunkType.setup];
const lastTickOf = ({ firstTick, tickCount }: Chunk): number => firstTick + Math.max(0, tickCount - 1);

/** Holds the chunks in memory: all of them, or those of the last `keptTickCount` ticks. */
export class MemoryOutput implements Output {
  private readonly header: ReplayHeader;
  private readonly keptTickCount: number;
  private readonly sink: Sink | undefined;
  private readonly untimed: Chunk[] = [];
  private readonly timed: Chunk[] = [];
  private keyframeTicks: number[] = [];
  private lastTick = 0;

  constructor(header: ReplayHeader, keptTickCount = Infinity, sink?: Sink) {
    this.header = header;
    this.keptTickCount = keptTickCount;
    this.sink = sink;
  }

  append(chunks: readonly Chunk[], settledTick: number): void {
    for (const chunk of chunks) {
      (UNTIMED_TYPES.includes(chunk.type) ? this.untimed : this.timed).push(chunk);
      if (chunk.type === ChunkType.keyframe) this.keyframeTicks.push(chunk.firstTick);
      if (chunk.type === ChunkType.rewind)
        this.keyframeTicks = this.keyframeTicks.filter((tick) => tick <= chunk.firstTick);
      if (chunk.type === ChunkType.ticks || chunk.type === ChunkType.rewind)
        this.lastTick = lastTickOf(chunk);
    }
    if (this.keptTickCount === Infinity) return;
    const firstTick = this.keyframeAtOrBefore(Math.min(settledTick, this.lastTick - this.keptTickCount));
    this.timed.splice(0, this.countBefore(firstTick));
    this.keyframeTicks = this.keyframeTicks.filter((tick) => tick >= firstTick);
  }

  bytes(isWhole: boolean): Uint8Array<ArrayBuffer> {
    const firstTick = this.keyframeAtOrBefore(this.lastTick - this.keptTickCount);
    const header =
      firstTick === this.header.firstTick
        ? this.header
        : { ...this.header, firstTick, startsWithInit: false };
    const timed = this.timed.slice(this.countBefore(firstTick));
    return assembleFile([headerChunk(header), ...this.untimed, ...timed], isWhole);
  }

  end(isWhole: boolean): unknown {
    return this.sink?.write(this.bytes(isWhole));
  }

  private keyframeAtOrBefore(tick: number): number {
    return (
      this.keyframeTicks.findLast((keyframeTick) => keyframeTick <= tick) ??
      this.keyframeTicks[0] ??
      this.header.firstTick
    );
  }

  /** How many chunks at the front hold nothing from this tick on. A confirmation comes again with each flush. */
  private countBefore(tick: number): number {
    return Math.max(
      0,
      this.timed.findIndex((chunk) => lastTickOf(chunk) >= tick),
    );
  }
}
