import { type Snapshot, snapshotByteLength } from "../../simulation/snapshot.ts";
import { assetChunk } from "../format/attachment-chunks.ts";
import { buildChunk, type Chunk, ChunkType } from "../format/chunk.ts";
import { failureChunk } from "../format/failure-chunk.ts";
import type { ReplayHeader, StatesOption } from "../format/header.ts";
import { snapshotChunk } from "../format/snapshot-chunk.ts";
import { hashChunk, ticksChunk } from "../format/ticks-chunk.ts";
import type { Failure, Mark, TickRecord } from "../tick-record.ts";
import type { RunAssets } from "./assets.ts";
import { later, realTimeMs } from "./host-facts.ts";
import type { LateCode } from "./late-code.ts";
import type { RecordingOptions } from "./options.ts";
import { MemoryOutput, type Output, StreamOutput } from "./output.ts";
import {
  checkItemCount,
  dropAfter,
  FULL_CHUNK_BYTES,
  markerChunks,
  stateChunks,
  ticksPerChunk,
  weightOf,
  writeChunks,
} from "./pending.ts";
import { RecordingFault, type Sink } from "./sink.ts";

const LONGEST_WAIT_MS = 1000;

export function keptTickCount({ keepLast }: RecordingOptions, tickRate: number): number {
  return keepLast ? Math.ceil(keepLast.minutes * 60 * tickRate) : Infinity;
}

/** Gathers a run's ticks, and turns them into chunks about once a second. */
export class Recorder {
  readonly fault: RecordingFault;
  readonly statesOption: StatesOption;
  /** The run keeps this up to date: no rollback goes further back. */
  settledTick = 0;
  private readonly output: Output;
  private readonly sink: Sink | undefined;
  private readonly assets: RunAssets;
  private readonly ticksPerChunk: number;
  /** Chunks that go out before the pending ticks. */
  private readonly ready: Chunk[];
  private readonly records: TickRecord[] = [];
  private readonly keyframes: Chunk[] = [];
  private readonly lateHashes: Chunk[] = [];
  private readonly states: Snapshot[] = [];
  private readonly markers: Mark[] = [];
  private pendingBytes = 0;
  private writtenTick = -1;
  private confirmedTick: number | undefined;
  private waiting: { sinceMs: number; cancel(): void } | undefined;
  private lateCode: LateCode | undefined;
  private finished: Promise<Uint8Array<ArrayBuffer> | undefined> | undefined;

  constructor(header: ReplayHeader, attachments: Chunk[], assets: RunAssets, options: RecordingOptions) {
    const { sink, keepLast, onSinkError } = options;
    this.sink = typeof sink === "function" ? { write: sink } : sink;
    this.output =
      this.sink && !keepLast
        ? new StreamOutput(header, this.sink)
        : new MemoryOutput(header, keptTickCount(options, header.tickRate), this.sink);
    this.fault = new RecordingFault(onSinkError);
    this.statesOption = header.states;
    this.ticksPerChunk = ticksPerChunk(header.tickRate);
    this.ready = attachments;
    this.assets = assets;
  }

  get isActive(): boolean {
    return !this.finished && !this.fault.error;
  }

  /** Gives the keyframe's size as stored. */
  addKeyframe(snapshot: Snapshot): number {
    this.fault.attempt(() =>
      this.keyframes.push(snapshotChunk(ChunkType.keyframe, snapshot.tick, snapshot.tick, [snapshot])),
    );
    return this.keyframes.at(-1)?.bytes.length ?? 0;
  }

  addState({ saved: _, ...state }: Snapshot): void {
    this.states.push(state);
    if (typeof this.statesOption === "string") this.pendingBytes += snapshotByteLength(state);
    else if (this.states.length > this.statesOption.last) this.states.shift();
  }

  /** Comes after the tick's keyframe and state, since it may write them all out. */
  addTick(record: TickRecord, nowMs: number): void {
    this.records.push(record);
    this.pendingBytes += weightOf(record);
    const isLate = this.waiting !== undefined && nowMs - this.waiting.sinceMs >= LONGEST_WAIT_MS;
    if (isLate || record.tick % this.ticksPerChunk === 0 || this.pendingBytes >= FULL_CHUNK_BYTES)
      this.flush();
    else this.flushSoon();
  }

  expectCode(code: LateCode): void {
    this.lateCode = code;
    code.onArrival = (chunk) => this.fault.attempt(() => this.output.append([chunk], this.settledTick));
  }

  addLateHash(tick: number, hash: number): void {
    this.lateHashes.push(hashChunk(tick, hash));
  }

  addMarker(marker: Mark): void {
    this.markers.push(marker);
    this.flushSoon();
  }

  confirm(tick: number): void {
    this.confirmedTick = tick;
    this.flushSoon();
  }

  rewind(tick: number): void {
    dropAfter(this.records, tick);
    dropAfter(this.states, tick);
    for (const chunks of [this.keyframes, this.lateHashes])
      while ((chunks.at(-1)?.firstTick ?? -1) > tick) chunks.pop();
    if (tick >= this.writtenTick) return;
    this.ready.push(buildChunk(ChunkType.rewind, tick, 0));
    this.writtenTick = tick;
  }

  fail(failure: Failure): void {
    this.flush(true);
    this.writtenTick = failure.tick;
    this.fault.attempt(() =>
      this.output.append([...writeChunks([failure.record]), failureChunk(failure)], this.settledTick),
    );
    // The sink has had nothing yet, and a game that has thrown may never call `finish`.
    if (this.sink && this.output instanceof MemoryOutput) void this.finish();
  }

  /** `withHeldStates` also writes what `states: { last }` holds in memory. */
  flush(withHeldStates = false): void {
    this.waiting?.cancel();
    this.waiting = undefined;
    if (this.finished) return;
    this.fault.attempt(() => {
      const chunks = this.takeChunks(withHeldStates || this.statesOption === "all");
      return chunks.length > 0 && this.output.append(chunks, this.settledTick);
    });
  }

  bytes(): Uint8Array<ArrayBuffer> {
    this.flush();
    return this.output.bytes(!this.fault.error);
  }

  finish(): Promise<Uint8Array<ArrayBuffer> | undefined> {
    this.flush();
    return (this.finished ??= this.close());
  }

  private async close(): Promise<Uint8Array<ArrayBuffer> | undefined> {
    if (this.lateCode?.isPending) await this.lateCode.waitBriefly();
    const isWhole = !this.fault.error;
    if (!this.sink) return this.output.bytes(isWhole);
    this.fault.guard(() => this.output.end(isWhole));
    try {
      await this.sink.close?.();
    } catch (cause) {
      this.fault.note(cause);
    }
    return undefined;
  }

  /** A game that pauses, or steps rarely, still gets its last ticks to the sink. */
  private flushSoon(): void {
    if (this.waiting || !(this.output instanceof StreamOutput)) return;
    this.waiting = { sinceMs: realTimeMs(), cancel: later(() => this.flush(), LONGEST_WAIT_MS) };
  }

  /** The ticks come last: in a file that is cut off, a tick that is there has all that belongs to it. */
  private takeChunks(withStates: boolean): Chunk[] {
    const records = this.records.splice(0);
    checkItemCount(records);
    const chunks = [
      ...this.ready.splice(0),
      ...this.assets.takeUnwritten().map(([name, bytes]) => assetChunk(name, bytes)),
      ...this.keyframes.splice(0),
      ...this.lateHashes.splice(0),
      ...(withStates ? stateChunks(this.states.splice(0), this.ticksPerChunk) : []),
      ...writeChunks(records),
      ...markerChunks(this.markers.splice(0)),
      ...(this.confirmedTick === undefined ? [] : [buildChunk(ChunkType.confirm, this.confirmedTick, 0)]),
      ...(records.length > 0 ? [ticksChunk(records)] : []),
    ];
    this.writtenTick = records.at(-1)?.tick ?? this.writtenTick;
    this.pendingBytes = 0;
    return chunks;
  }
}
