import { type Snapshot, snapshotByteLength } from "../../simulation/snapshot.ts";
import { type Chunk, ChunkType } from "../format/chunk.ts";
import { COMPARE_COST } from "../format/keyframe-patch.ts";
import { DEFLATE_SLICE_BYTES } from "../format/packed.ts";
import type { Sliced } from "../format/sliced.ts";
import { Backlog } from "./backlog.ts";
import { ChainEncoder } from "./chain-encoder.ts";
import { KeyframeEncoder } from "./keyframe-encoder.ts";
import type { KeyframeSchedule } from "./keyframe-schedule.ts";
import type { Batch } from "./pending.ts";

/** A tick does this much while there is work, so a light game's batch is written in the tick that ends it. */
const LEAST_WORK = DEFLATE_SLICE_BYTES;
/** Batches of this size must not pile up in memory, so one is written at once. */
const URGENT_BATCH_BYTES = 16 * 1024 * 1024;
const BATCH_DUE_SECONDS = 0.25;
const HELD_STATES_DUE_SECONDS = 2;
/** Keeps a chunk of held states below the format's limits. */
const HELD_CHUNK_BYTES = 128 * 1024 * 1024;
/** Writing a byte of a delta, relative to deflating it. */
const DELTA_COST = 1 / 2;

/** The snapshots of one chunk that can wait: a large keyframe, or held states. */
interface Deferred {
  isKeyframe: boolean;
  snapshots: Snapshot[];
}

export interface QueueParts {
  ticksPerChunk: number;
  schedule: KeyframeSchedule;
  append(chunks: Chunk[]): void;
  onDeferredKeyframe(keyframe: Snapshot): void;
}

/**
 * Compresses batches over the ticks that follow them, so that no tick pays for a whole second.
 *
 * There are two backlogs. Batches go first and are due soon, since a kill loses what is not written. Large
 * keyframes and held states take longer, and later batches pass them. They join their backlog when their own batch
 * is written, and a rewind chunk takes them out when its batch begins, so the file sees both in the order of the run.
 */
export class ChunkQueue {
  /** That of the last batch written. The run's own is ahead of what the output has. */
  settledTick = 0;
  readonly keyframes: KeyframeEncoder;
  private readonly parts: QueueParts;
  private readonly batches = new Backlog();
  private readonly deferred = new Backlog<Deferred>();

  constructor(parts: QueueParts) {
    this.parts = parts;
    this.keyframes = new KeyframeEncoder(parts.schedule);
  }

  get isEmpty(): boolean {
    return this.batches.isEmpty && this.deferred.isEmpty;
  }

  /** `isLate` says that the game is too slow for a batch to be due by its tick rate. */
  add(batch: Batch, isLate: boolean): void {
    const ticksPerSecond = isLate ? batch.tickCount : this.parts.ticksPerChunk;
    const dueInTicks = Math.ceil(ticksPerSecond * BATCH_DUE_SECONDS);
    this.batches.add(undefined, this.writeBatch(batch), batch.byteLength, dueInTicks);
    if (batch.byteLength >= URGENT_BATCH_BYTES) this.batches.run(Infinity);
  }

  /** Does one tick's share. */
  work(): void {
    const spent = this.batches.run(Math.max(LEAST_WORK, this.batches.takeShare()));
    this.deferred.run(Math.max(LEAST_WORK - spent, this.deferred.takeShare()));
  }

  drain(): void {
    this.batches.run(Infinity);
    this.deferred.run(Infinity);
  }

  private *writeBatch({ ready, chunks, settledTick, deferredKeyframes, heldStates }: Batch): Sliced {
    for (const { type, firstTick } of ready) if (type === ChunkType.rewind) this.rewind(firstTick);
    const built = [...ready];
    for (const chunk of chunks) built.push(yield* chunk);
    this.settledTick = settledTick;
    if (built.length > 0) this.parts.append(built);
    for (const keyframe of deferredKeyframes) this.defer({ isKeyframe: true, snapshots: [keyframe] });
    for (const snapshots of this.splitIntoChunks(heldStates)) this.defer({ isKeyframe: false, snapshots });
  }

  private rewind(lastTick: number): void {
    this.keyframes.rewind(lastTick);
    const isKept = ({ tick }: Snapshot): boolean => tick <= lastTick;
    for (const { isKeyframe, snapshots } of this.deferred.remove((item) => !item.snapshots.every(isKept)))
      if (snapshots.some(isKept)) this.defer({ isKeyframe, snapshots: snapshots.filter(isKept) });
  }

  private splitIntoChunks(states: readonly Snapshot[]): Snapshot[][] {
    const groups: Snapshot[][] = [];
    let byteLength = Infinity;
    for (const state of states) {
      byteLength += snapshotByteLength(state);
      if (byteLength <= HELD_CHUNK_BYTES && groups[groups.length - 1].length < this.parts.ticksPerChunk)
        groups[groups.length - 1].push(state);
      else {
        groups.push([state]);
        byteLength = snapshotByteLength(state);
      }
    }
    return groups;
  }

  private defer(item: Deferred): void {
    const { isKeyframe, snapshots } = item;
    const { schedule, ticksPerChunk } = this.parts;
    const byteLength = snapshotByteLength(snapshots[0]);
    if (isKeyframe) this.deferred.add(item, this.writeKeyframe(snapshots[0]), byteLength, schedule.interval);
    else {
      // How much changes is not known yet. A low guess only makes them late, and a high one would slow the game.
      const cost = byteLength * (1 + snapshots.length * COMPARE_COST);
      this.deferred.add(item, this.writeStates(snapshots), cost, ticksPerChunk * HELD_STATES_DUE_SECONDS);
    }
  }

  private *writeKeyframe(keyframe: Snapshot): Sliced {
    this.parts.append([yield* this.keyframes.chunkOf(keyframe)]);
    this.parts.onDeferredKeyframe(keyframe);
  }

  private *writeStates(states: readonly Snapshot[]): Sliced {
    const chain = new ChainEncoder(ChunkType.states);
    for (const state of states) {
      const { last, byteLength } = chain;
      chain.add(state.tick, [state], last);
      if (last) yield snapshotByteLength(state) * COMPARE_COST + (chain.byteLength - byteLength) * DELTA_COST;
    }
    for (const chunk of chain.take()) this.parts.append([yield* chunk]);
  }
}
