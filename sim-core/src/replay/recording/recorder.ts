import { messageOf } from "../../errors.ts";
import { encodeInert, type Snapshot } from "../../simulation/snapshot.ts";
import type { Chunk } from "../format/chunk.ts";
import { failureChunk } from "../format/failure-chunk.ts";
import type { ReplayHeader, StatesOption } from "../format/header.ts";
import { MAX_TICKS_PER_CHUNK } from "../format/limits.ts";
import { itemCountOf } from "../format/ticks-chunk.ts";
import type { Failure, Mark, TickRecord } from "../tick-record.ts";
import type { RunAssets } from "./assets.ts";
import { ChunkQueue } from "./chunk-queue.ts";
import { later, realTimeMs } from "./host-facts.ts";
import type { KeyframeSchedule } from "./keyframe-schedule.ts";
import type { LateCode } from "./late-code.ts";
import type { DerivedRunOptions, RecordingOptions } from "./options.ts";
import { CopiedOutput, MemoryOutput, type Output, StreamOutput } from "./output.ts";
import { FULL_BATCH_ITEMS, Pending } from "./pending.ts";
import { RecordingFault, type Sink } from "./sink.ts";

const LONGEST_WAIT_MS = 1000;
/** A game that has not stepped for this long has paused, and timers go on with the queue. */
const IDLE_MS = 50;

export function keptTickCount({ keepLast }: RecordingOptions, tickRate: number): number {
  return keepLast ? Math.ceil(keepLast.minutes * 60 * tickRate) : Infinity;
}

export interface RecorderParts {
  header: ReplayHeader;
  attachments: Chunk[];
  assets: RunAssets;
  schedule: KeyframeSchedule;
}

/**
 * Takes a run's ticks to the file. They gather in `Pending`, leave it as a batch about once a second, are
 * compressed in the `ChunkQueue` over the next ticks, and go to the `Output`. Only `bytes` ever throws.
 */
export class Recorder {
  readonly fault: RecordingFault;
  readonly statesOption: StatesOption;
  /** The run keeps this up to date: no rollback goes further back. */
  settledTick = 0;
  private readonly pending: Pending;
  private readonly queue: ChunkQueue;
  private readonly output: Output;
  private readonly sink: Sink | undefined;
  private readonly copySink: Sink | undefined;
  private readonly keepsLast: boolean;
  private readonly longestWaitMs: number;
  private readonly ticksPerChunk: number;
  private lastTick: number;
  private batchTimer: { sinceMs: number; cancel(): void } | undefined;
  private idleTimer: { hasStepped: boolean; cancel(): void } | undefined;
  private lateCode: LateCode | undefined;
  /** Set if `stop` ended the recording after a whole chunk, so that the file can still take its code. */
  private hasStoppedCleanly = false;
  private finished: Promise<Uint8Array<ArrayBuffer> | undefined> | undefined;

  constructor(
    { header, attachments, assets, schedule }: RecorderParts,
    options: RecordingOptions & DerivedRunOptions,
  ) {
    const { sink, copySink, keepLast, onSinkError } = options;
    const ticksPerChunk = Math.min(MAX_TICKS_PER_CHUNK, Math.max(1, Math.round(header.tickRate)));
    this.sink = typeof sink === "function" ? { write: sink } : sink;
    const output =
      this.sink && !keepLast
        ? new StreamOutput(header, this.sink)
        : new MemoryOutput(header, keptTickCount(options, header.tickRate), this.sink);
    this.output = copySink ? new CopiedOutput(output, header, copySink) : output;
    this.copySink = copySink;
    this.keepsLast = keepLast !== undefined;
    this.longestWaitMs = Math.min(
      this.sink?.batchIntervalMs ?? Infinity,
      copySink?.batchIntervalMs ?? Infinity,
      LONGEST_WAIT_MS,
    );
    this.fault = new RecordingFault(onSinkError, () => this.handOverKeptTicks());
    this.statesOption = header.states;
    this.ticksPerChunk = ticksPerChunk;
    this.lastTick = header.firstTick;
    this.pending = new Pending(header.states, ticksPerChunk, attachments, assets);
    this.queue = new ChunkQueue({
      ticksPerChunk,
      schedule,
      append: (chunks) => this.output.append(chunks, this.queue.settledTick),
      onDeferredKeyframe: (keyframe) => this.pending.noteWritten(keyframe),
    });
  }

  get isActive(): boolean {
    return !this.finished && !this.fault.error;
  }

  /** Gives the sinks their controls. That of the copy cannot end or stop the game's own recording. */
  startSinks(flush: () => void, finish: () => void): void {
    const { output, fault } = this;
    fault.guard(() => this.sink?.onRecordingStart?.({ flush, finish, stop: (cause) => fault.note(cause) }));
    if (!(output instanceof CopiedOutput)) return;
    this.copySink?.onRecordingStart?.({
      flush,
      finish() {
        flush();
        output.endCopy(!fault.error);
      },
      stop: () => output.endCopy(false),
    });
  }

  noteDesyncOrThrow(): void {
    this.fault.guard(() => this.sink?.onDesyncOrThrow?.());
  }

  addTick(record: TickRecord, snapshot: Snapshot | undefined, isKeyframe: boolean, nowMs: number): void {
    // Alone in its chunk, such a tick may still be within the format's limits.
    if (itemCountOf(record) >= FULL_BATCH_ITEMS) this.endBatch();
    try {
      this.pending.addTick(record, snapshot, isKeyframe);
    } catch (cause) {
      this.pending.rewind(this.lastTick);
      return this.stop(cause);
    }
    this.lastTick = record.tick;
    const isLate = this.batchTimer !== undefined && nowMs - this.batchTimer.sinceMs >= this.longestWaitMs;
    if (isLate || record.tick % this.ticksPerChunk === 0 || this.pending.isFull) this.endBatch(false, isLate);
    else this.endBatchSoon();
    if (this.idleTimer) this.idleTimer.hasStepped = true;
    this.work();
  }

  expectCode(code: LateCode): void {
    this.lateCode = code;
    code.onArrival = (chunk) => {
      if (this.fault.error && !this.hasStoppedCleanly) return;
      this.fault.guard(() => {
        this.output.append([chunk], this.queue.settledTick);
        return this.output.send(!this.isActive);
      });
      this.work();
    };
  }

  addLateHash(tick: number, hash: number): void {
    this.pending.addLateHash(tick, hash);
  }

  addMarker(marker: Mark): void {
    this.pending.addMarker(marker);
    this.endBatchSoon();
  }

  confirm(tick: number): void {
    this.pending.confirmedTick = tick;
    this.endBatchSoon();
  }

  rewind(tick: number): void {
    this.pending.rewind(tick);
    this.lastTick = tick;
  }

  fail(failure: Failure): void {
    this.flush(true);
    this.fault.attempt(() => this.pending.addFailure(failure.record));
    this.flush();
    // The sink may have called `finish`, and nothing can follow the end marker.
    if (this.finished) return;
    this.fault.attempt(() => {
      this.output.append([failureChunk(failure)], this.queue.settledTick);
      return this.output.send(true);
    });
    this.handOverKeptTicks();
  }

  /** Ends the recording because a tick cannot be recorded. The ticks before it are written, and the reason. */
  stop(cause: unknown): void {
    const data = encodeInert(messageOf(cause));
    this.pending.addMarker({ kind: "marker", tick: this.lastTick, label: "recording stopped", data });
    this.flush(true);
    this.hasStoppedCleanly = !this.fault.error;
    this.fault.note(cause);
  }

  /** Starts to write the ticks so far and what `states: { last }` holds, without waiting for them. */
  writeHeldStates(): void {
    this.endBatch(true);
    this.work();
  }

  /** Writes all that is pending or queued, however long that takes. */
  flush(withHeldStates = false): void {
    this.endBatch(withHeldStates);
    this.idleTimer?.cancel();
    this.idleTimer = undefined;
    if (this.finished) return;
    this.fault.attempt(() => {
      this.queue.drain();
      return this.output.send(true);
    });
  }

  bytes(): Uint8Array<ArrayBuffer> {
    this.flush();
    return this.output.bytes(!this.fault.error);
  }

  finish(): Promise<Uint8Array<ArrayBuffer> | undefined> {
    this.flush();
    if (this.finished) return this.finished;
    // It is set before the sink runs, since the sink or `onSinkError` may call `finish` again.
    let settle!: (result: ReturnType<Recorder["close"]>) => void;
    this.finished = new Promise((resolve) => (settle = resolve));
    settle(this.close());
    return this.finished;
  }

  /** Under `keepLast` the sink has had nothing yet, and a game whose recording has ended may never call `finish`. */
  private handOverKeptTicks(): void {
    if (this.sink && this.keepsLast) void this.finish();
  }

  private async close(): Promise<Uint8Array<ArrayBuffer> | undefined> {
    if (this.lateCode?.isPending) await this.lateCode.waitBriefly();
    const isWhole = !this.fault.error;
    this.fault.guard(() => this.output.end(isWhole));
    if (!this.sink) return this.output.bytes(isWhole);
    try {
      await this.sink.close?.();
    } catch (cause) {
      this.fault.note(cause);
    }
    return undefined;
  }

  private endBatch(withHeldStates = false, isLate = false): void {
    this.batchTimer?.cancel();
    this.batchTimer = undefined;
    if (!this.finished)
      this.fault.attempt(() =>
        this.queue.add(
          this.pending.takeBatch(withHeldStates, this.settledTick, this.queue.keyframes),
          isLate,
        ),
      );
  }

  /** A game that pauses, or steps rarely, still gets its last ticks to the sink. */
  private endBatchSoon(): void {
    if (this.batchTimer || this.output instanceof MemoryOutput) return;
    const cancel = later(() => {
      this.endBatch(false, true);
      this.work();
    }, this.longestWaitMs);
    this.batchTimer = { sinceMs: realTimeMs(), cancel };
  }

  private get hasWork(): boolean {
    return this.isActive && (!this.queue.isEmpty || this.output.hasUnsent);
  }

  private work(idleMs = IDLE_MS): void {
    if (!this.hasWork) return;
    this.fault.attempt(() => {
      this.queue.work();
      return this.output.send(false);
    });
    this.workWhenIdle(idleMs);
  }

  private workWhenIdle(delayMs: number): void {
    if (this.idleTimer || !this.hasWork || this.output instanceof MemoryOutput) return;
    const onTime = (): void => {
      this.idleTimer = undefined;
      if (timer.hasStepped) this.workWhenIdle(IDLE_MS);
      else this.work(0);
    };
    const timer = { hasStepped: false, cancel: later(onTime, delayMs, true) };
    this.idleTimer = timer;
  }
}
