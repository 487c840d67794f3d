import { RetickError } from "../../errors.ts";
import { assembleFile } from "../format/assemble.ts";
import { type Chunk, ChunkType, writePreamble } from "../format/chunk.ts";
import { headerChunk, type ReplayHeader } from "../format/header.ts";
import { IndexWriter } from "../format/index-chunk.ts";
import { byteLengthOf, concatBytes } from "../format/sliced.ts";
import type { Sink } from "./sink.ts";

/** A sink gets a large chunk over several ticks, since copying and writing it takes time too. */
const USUAL_WRITE_BYTES = 256 * 1024;
const MOST_WRITES_FOR_QUEUE = 8;

/** Where a recorder's chunks go. `send` and `end` give what the sink gave, which may be a promise that rejects. */
export interface Output {
  readonly hasUnsent: boolean;
  /** No later chunk rewinds to a tick before `settledTick`, or builds on its state. */
  append(chunks: readonly Chunk[], settledTick: number): void;
  /** Hands the sink one tick's share of what has been appended, or all of it. */
  send(isAll: boolean): unknown;
  /** A file of what has been appended. One that has lost ticks gets no end marker. */
  bytes(isWhole: boolean): Uint8Array<ArrayBuffer>;
  end(isWhole: boolean): unknown;
}

export class StreamOutput implements Output {
  private readonly sink: Sink;
  private readonly index = new IndexWriter();
  private readonly opening: Uint8Array[];
  private readonly unsent: Uint8Array[] = [];
  private writeBytes = USUAL_WRITE_BYTES;

  constructor(header: ReplayHeader, sink: Sink) {
    const chunk = headerChunk(header);
    this.sink = sink;
    this.index.add(chunk);
    this.opening = [writePreamble(), chunk.bytes];
  }

  get hasUnsent(): boolean {
    return this.unsent.length > 0;
  }

  append(chunks: readonly Chunk[]): void {
    this.unsent.push(...this.opening.splice(0));
    for (const chunk of chunks) {
      this.index.add(chunk);
      this.unsent.push(chunk.bytes);
    }
    this.writeBytes = Math.max(
      USUAL_WRITE_BYTES,
      Math.ceil(byteLengthOf(this.unsent) / MOST_WRITES_FOR_QUEUE),
    );
  }

  send(isAll: boolean): unknown {
    const parts: Uint8Array[] = [];
    for (let room = isAll ? Infinity : this.writeBytes; room > 0 && this.hasUnsent;) {
      const [next] = this.unsent;
      parts.push(next.subarray(0, room));
      if (next.length > room) this.unsent[0] = next.subarray(room);
      else this.unsent.shift();
      room -= next.length;
    }
    return parts.length > 0 && this.sink.write(concatBytes(parts));
  }

  bytes(): never {
    throw new RetickError(
      "misuse",
      "This recording's bytes go to its sink. Read them from there, or record without a sink.",
    );
  }

  end(isWhole: boolean): unknown {
    if (!isWhole) return undefined;
    this.unsent.push(...this.index.closingBytes());
    return this.send(true);
  }
}

/** Streams a copy of what another output gets. The copy can end on its own. */
export class CopiedOutput implements Output {
  private readonly original: Output;
  private readonly sink: Sink;
  private copy: StreamOutput | undefined;

  constructor(original: Output, header: ReplayHeader, sink: Sink) {
    this.original = original;
    this.sink = sink;
    this.copy = new StreamOutput(header, sink);
  }

  get hasUnsent(): boolean {
    return this.copy?.hasUnsent || this.original.hasUnsent;
  }

  append(chunks: readonly Chunk[], settledTick: number): void {
    this.copy?.append(chunks);
    this.original.append(chunks, settledTick);
  }

  send(isAll: boolean): unknown {
    this.copy?.send(isAll);
    return this.original.send(isAll);
  }

  bytes(isWhole: boolean): Uint8Array<ArrayBuffer> {
    return this.original.bytes(isWhole);
  }

  end(isWhole: boolean): unknown {
    this.endCopy(isWhole);
    return this.original.end(isWhole);
  }

  endCopy(isWhole: boolean): void {
    this.copy?.end(isWhole);
    this.copy = undefined;
    void this.sink.close?.();
  }
}

const UNTIMED_TYPES: readonly number[] = [ChunkType.code, ChunkType.asset, ChunkType.setup];
const isKeyframe = ({ type }: Chunk): boolean => type === ChunkType.keyframe;
const lastTickOf = ({ firstTick, tickCount }: Chunk): number => firstTick + Math.max(0, tickCount - 1);

/** Holds the chunks in memory: all of them, or those of the last `keptTickCount` ticks. */
export class MemoryOutput implements Output {
  readonly hasUnsent = false;
  private readonly header: ReplayHeader;
  private readonly keptTickCount: number;
  private readonly sink: Sink | undefined;
  private readonly untimed: Chunk[] = [];
  private timed: Chunk[] = [];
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
      if (isKeyframe(chunk)) this.keyframeTicks.push(chunk.firstTick);
      if (chunk.type === ChunkType.rewind)
        this.keyframeTicks = this.keyframeTicks.filter((tick) => tick <= chunk.firstTick);
      if (chunk.type === ChunkType.ticks || chunk.type === ChunkType.rewind)
        this.lastTick = lastTickOf(chunk);
    }
    if (this.keptTickCount === Infinity) return;
    const firstTick = this.keyframeAtOrBefore(Math.min(settledTick, this.lastTick - this.keptTickCount));
    this.timed = this.neededFrom(firstTick);
    this.keyframeTicks = this.keyframeTicks.filter((tick) => tick >= firstTick);
  }

  send(): void {}

  bytes(isWhole: boolean): Uint8Array<ArrayBuffer> {
    const firstTick = this.keyframeAtOrBefore(this.lastTick - this.keptTickCount);
    const header =
      firstTick === this.header.firstTick
        ? this.header
        : { ...this.header, firstTick, startsWithInit: false, isTrimmed: true };
    return assembleFile([headerChunk(header), ...this.untimed, ...this.neededFrom(firstTick)], isWhole);
  }

  end(isWhole: boolean): unknown {
    return this.sink?.write(this.bytes(isWhole));
  }

  private keyframeAtOrBefore(tick: number): number {
    const earlier = this.keyframeTicks.filter((keyframeTick) => keyframeTick <= tick);
    return earlier.at(-1) ?? this.keyframeTicks[0] ?? this.header.firstTick;
  }

  /** The chunks that are needed from this tick on. A confirmation comes again with each batch. */
  private neededFrom(tick: number): Chunk[] {
    const neededTick = this.timed.reduce(
      (least, chunk) => (lastTickOf(chunk) >= tick ? Math.min(least, chunk.rootTick ?? least) : least),
      tick,
    );
    const start = Math.max(
      0,
      this.timed.findIndex((chunk) => lastTickOf(chunk) >= neededTick),
    );
    const kept = this.timed.slice(start);
    // Patches build on the last whole keyframe before them, however old it is.
    const wholeKeyframes = this.timed.slice(0, start).filter((chunk) => isKeyframe(chunk) && !chunk.isPatch);
    return kept.find(isKeyframe)?.isPatch ? [...wholeKeyframes.slice(-1), ...kept] : kept;
  }
}
