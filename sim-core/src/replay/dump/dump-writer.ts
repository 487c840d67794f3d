// Writes the ticks of a dump as a replay, as they come. Each state is a delta from the one before, across gaps too, and
// now and then one is stored whole, which bounds what a seek has to rebuild. A states chunk holds consecutive ticks,
// so the index alone tells a reader which ticks the dump has. A ticks chunk fills a short gap with ticks that have no
// hash, and ends at a long one.
import { equalBytes } from "../../bits/equal-bytes.ts";
import { RetickError } from "../../errors.ts";
import { encodeInert } from "../../simulation/snapshot.ts";
import { type Chunk, ChunkType, writePreamble } from "../format/chunk.ts";
import { headerChunk, type ReplayHeader } from "../format/header.ts";
import { IndexWriter } from "../format/index-chunk.ts";
import { MAX_MARKS_PER_CHUNK } from "../format/limits.ts";
import { concatBytes, runWhole } from "../format/sliced.ts";
import { TicksEncoder } from "../format/ticks-chunk.ts";
import { type Base, ChainEncoder } from "../recording/chain-encoder.ts";
import { type Mark, NO_MARKS } from "../tick-record.ts";

const TICKS_PER_CHUNK = 1024;
const CHUNK_BYTES = 1024 * 1024;
/** The most that a seek rebuilds: so many states, from so many chunks, and of large states so many bytes. */
const CHAIN = { states: 128, chunks: 32, bytes: 32 * 1024 * 1024 };
/** However large the states are, so many share a whole one. */
const SHORTEST_CHAIN = 8;
/** A chain needs a generator's state that is not zero. */
const NO_GENERATOR = 1n;

export interface DumpedTick {
  tick: number;
  hash: number;
  /** Encoded, as is the input. */
  state: Uint8Array;
  input: Uint8Array;
  events: readonly Mark[];
}

export class DumpWriter {
  private readonly write: (bytes: Uint8Array) => void;
  private readonly index = new IndexWriter();
  private readonly states = new ChainEncoder(ChunkType.states);
  private ticks: TicksEncoder;
  /** The ticks chunk keeps an input once for as long as it is the same object. */
  private input = encodeInert(undefined);
  private previous: Base | undefined;
  private chain = { states: 0, chunks: 0 };

  constructor(header: ReplayHeader, write: (bytes: Uint8Array) => void) {
    this.write = write;
    this.ticks = new TicksEncoder(header.firstTick);
    write(writePreamble());
    this.addChunk(headerChunk(header));
  }

  /** The ticks must come in order. */
  add(dumped: DumpedTick): void {
    const { tick, hash, input, events } = dumped;
    const isFull =
      tick >= this.ticks.firstTick + TICKS_PER_CHUNK ||
      this.ticks.byteLength > CHUNK_BYTES ||
      this.ticks.itemCount + events.length > MAX_MARKS_PER_CHUNK;
    if (isFull && this.ticks.tickCount > 0) {
      this.endTicksChunk();
      this.ticks = new TicksEncoder(tick);
    }
    for (let lacking = this.ticks.firstTick + this.ticks.tickCount; lacking < tick; lacking++)
      this.ticks.add({
        tick: lacking,
        hash: undefined,
        input: this.input,
        ambient: undefined,
        marks: NO_MARKS,
      });
    if (!equalBytes(input, this.input)) this.input = input;
    this.ticks.add({ tick, hash, input: this.input, ambient: undefined, marks: events });
    this.addState(dumped);
  }

  finish(): void {
    this.endTicksChunk();
    this.write(concatBytes(this.index.closingBytes()));
  }

  private addState({ tick, hash, state }: DumpedTick): void {
    const { chain, previous } = this;
    const startsWhole =
      !previous ||
      chain.states >= CHAIN.states ||
      chain.chunks >= CHAIN.chunks ||
      (chain.states >= SHORTEST_CHAIN && previous.rebuiltBytes > CHAIN.bytes);
    if (startsWhole || tick > previous.tick + 1 || this.states.byteLength > CHUNK_BYTES)
      this.endStatesChunk();
    if (startsWhole) this.chain = { states: 0, chunks: 0 };
    const snapshot = { tick, hash, random: NO_GENERATOR, shown: state };
    this.previous = this.states.add(tick, [snapshot], startsWhole ? undefined : previous);
    this.chain.states++;
  }

  private endStatesChunk(): void {
    for (const chunk of this.states.take()) {
      this.addChunk(runWhole(chunk));
      this.chain.chunks++;
    }
  }

  /** The states come first, so that a copy which is cut off has the state of each tick that it lists. */
  private endTicksChunk(): void {
    this.endStatesChunk();
    this.addChunk(runWhole(this.ticks.chunk()));
  }

  private addChunk(chunk: Chunk): void {
    try {
      this.index.add(chunk);
    } catch (cause) {
      const fault = "The dump skips ticks more often than one replay can hold.";
      throw new RetickError("limit", `${fault} Split the file before this line.`, { cause });
    }
    this.write(chunk.bytes);
  }
}
