import { type Snapshot, snapshotByteLength } from "../../simulation/snapshot.ts";
import { assetChunk } from "../format/attachment-chunks.ts";
import { buildChunk, type Chunk, ChunkType } from "../format/chunk.ts";
import type { StatesOption } from "../format/header.ts";
import { markersChunk } from "../format/marks-section.ts";
import { byteLengthOf, type Sliced } from "../format/sliced.ts";
import { hashChunk, TicksEncoder } from "../format/ticks-chunk.ts";
import type { Mark, TickRecord } from "../tick-record.ts";
import type { RunAssets } from "./assets.ts";
import { type Base, ChainEncoder, keyframeBase, StatesEncoder } from "./chain-encoder.ts";
import type { KeyframeEncoder } from "./keyframe-encoder.ts";

/** A batch ends early at this size, so that compressing it takes only a few ticks. */
const FULL_BATCH_BYTES = 192 * 1024;
/** These keep it far below the format's limits. */
export const FULL_BATCH_ITEMS = 256 * 1024;
const FULL_WRITES_BYTES = 32 * 1024 * 1024;
/** A larger keyframe would hold its ticks back, so it is written after them. */
const LARGEST_PROMPT_KEYFRAME_BYTES = 64 * 1024;

/** All that goes into the file for some ticks. */
export interface Batch {
  /** Built already; they go first. */
  ready: Chunk[];
  /** The ticks come last: in a file that is cut off, a tick that is there has all that it needs. */
  chunks: Sliced<Chunk>[];
  /** Before compression. */
  byteLength: number;
  tickCount: number;
  /** No later batch rewinds to a tick before this one, or builds on its state. */
  settledTick: number;
  /** These two follow at a slower pace. */
  deferredKeyframes: Snapshot[];
  heldStates: Snapshot[];
}

export function dropAfter(items: { tick: number }[], tick: number): void {
  while (items.length > 0 && items[items.length - 1].tick > tick) items.pop();
}

/** A chain's first link may be as large as a whole state, and is worth as much again in deltas. */
function isFull({ byteLength, firstByteLength }: ChainEncoder): boolean {
  return byteLength - firstByteLength >= Math.max(FULL_BATCH_BYTES, firstByteLength);
}

/** What a run has given the recorder since its last batch. A rollback can still take it back for free. */
export class Pending {
  confirmedTick: number | undefined;
  private readonly statesOption: StatesOption;
  private readonly assets: RunAssets;
  private readonly ready: Chunk[];
  private readonly states: StatesEncoder;
  private readonly writes = new ChainEncoder(ChunkType.writes);
  private readonly heldStates: Snapshot[] = [];
  private readonly markers: Mark[] = [];
  private ticks: TicksEncoder | undefined;
  private readonly promptKeyframes: Snapshot[] = [];
  private readonly deferredKeyframes: Snapshot[] = [];
  /** Hash and saved chunks. */
  private notes: Chunk[] = [];
  /** Of the markers and the prompt keyframes. */
  private looseBytes = 0;
  /** The last tick that a batch holds. */
  private batchedTick = -1;
  /** Keyframes must stay in order, so after one has been deferred, all are. */
  private defersKeyframes = false;
  private readonly unwrittenKeyframes: Snapshot[] = [];
  /** The latest keyframe that the file will have before the next batch's states and writes. */
  private keyframe: Base | undefined;

  constructor(statesOption: StatesOption, ticksPerChunk: number, attachments: Chunk[], assets: RunAssets) {
    this.statesOption = statesOption;
    this.states = new StatesEncoder(ticksPerChunk);
    this.ready = attachments;
    this.assets = assets;
  }

  get isFull(): boolean {
    const { ticks, writes } = this;
    const lastTick = ticks ? ticks.firstTick + ticks.tickCount - 1 : -1;
    return (
      // Work on a large keyframe starts a tick after it, since its own tick has had to copy the state.
      (this.deferredKeyframes[0]?.tick ?? Infinity) < lastTick ||
      (ticks?.byteLength ?? 0) + this.looseBytes >= FULL_BATCH_BYTES ||
      (ticks?.itemCount ?? 0) >= FULL_BATCH_ITEMS ||
      writes.stateBytes >= FULL_WRITES_BYTES ||
      isFull(writes) ||
      isFull(this.states.chain)
    );
  }

  addTick(record: TickRecord, snapshot: Snapshot | undefined, isKeyframe: boolean): void {
    this.addWrite(record);
    if (snapshot && isKeyframe) this.addKeyframe(snapshot);
    if (snapshot && this.statesOption !== "keyframes") {
      const { saved: _, ...state } = snapshot;
      if (this.statesOption === "all") this.states.add(state, this.keyframe);
      else if (this.heldStates.push(state) > this.statesOption.last) this.heldStates.shift();
    }
    (this.ticks ??= new TicksEncoder(record.tick)).add(record);
  }

  /** For the step that threw, which comes after a batch of all other ticks. */
  addFailure(record: TickRecord): void {
    this.addWrite(record);
    this.batchedTick = record.tick;
  }

  addLateHash(tick: number, hash: number): void {
    this.notes.push(hashChunk(tick, hash));
  }

  addMarker(marker: Mark): void {
    this.markers.push(marker);
    this.looseBytes += marker.label.length + marker.data.length;
  }

  /** Deltas can build on a deferred keyframe from now on, unless a rollback has taken it back. */
  noteWritten(keyframe: Snapshot): void {
    const position = this.unwrittenKeyframes.indexOf(keyframe);
    if (position < 0) return;
    this.unwrittenKeyframes.splice(position, 1);
    this.keyframe = keyframeBase(keyframe);
  }

  rewind(tick: number): void {
    const { promptKeyframes, deferredKeyframes, unwrittenKeyframes, heldStates } = this;
    for (const list of [promptKeyframes, deferredKeyframes, unwrittenKeyframes, heldStates])
      dropAfter(list, tick);
    for (const encoder of [this.ticks, this.states, this.writes]) encoder?.dropAfter(tick);
    if (this.ticks?.tickCount === 0) this.ticks = undefined;
    if ((this.keyframe?.tick ?? -1) > tick) this.keyframe = undefined;
    this.notes = this.notes.filter(({ firstTick }) => firstTick <= tick);
    if (tick >= this.batchedTick) return;
    this.ready.push(buildChunk(ChunkType.rewind, tick, 0));
    this.batchedTick = tick;
  }

  /** `withHeldStates` also takes what `states: { last }` holds in memory. */
  takeBatch(withHeldStates: boolean, settledTick: number, keyframes: KeyframeEncoder): Batch {
    const { ticks, confirmedTick, writes } = this;
    const { chain: states } = this.states;
    const assets = this.assets.takeUnwritten();
    const byteLength =
      (ticks?.byteLength ?? 0) +
      this.looseBytes +
      states.byteLength +
      writes.byteLength +
      byteLengthOf(assets.map(([, bytes]) => bytes));
    const batch: Batch = {
      ready: [
        ...this.ready.splice(0),
        ...this.notes.splice(0),
        ...(confirmedTick === undefined ? [] : [buildChunk(ChunkType.confirm, confirmedTick, 0)]),
      ],
      chunks: [
        ...assets.map(([name, bytes]) => assetChunk(name, bytes)),
        ...this.promptKeyframes.splice(0).map((keyframe) => keyframes.chunkOf(keyframe)),
        ...states.take(),
        ...writes.take(),
        ...(this.markers.length > 0 ? [markersChunk(this.markers.splice(0))] : []),
        ...(ticks ? [ticks.chunk()] : []),
      ],
      byteLength,
      tickCount: ticks?.tickCount ?? 0,
      settledTick: Math.min(settledTick, (this.keyframe ?? this.unwrittenKeyframes[0])?.tick ?? Infinity),
      deferredKeyframes: this.deferredKeyframes.splice(0),
      heldStates: withHeldStates ? this.heldStates.splice(0) : [],
    };
    if (ticks) this.batchedTick = ticks.firstTick + ticks.tickCount - 1;
    this.ticks = undefined;
    this.looseBytes = 0;
    return batch;
  }

  private addWrite({ tick, write }: TickRecord): void {
    if (write) this.writes.add(tick, [write.before, write.after], this.writes.last ?? this.keyframe);
  }

  private addKeyframe(keyframe: Snapshot): void {
    const byteLength = snapshotByteLength(keyframe);
    // A file is of no use without its first keyframe.
    this.defersKeyframes ||= byteLength > LARGEST_PROMPT_KEYFRAME_BYTES && this.batchedTick >= 0;
    if (this.defersKeyframes) {
      this.deferredKeyframes.push(keyframe);
      this.unwrittenKeyframes.push(keyframe);
      // Replay must repeat a `save` that has side effects, also if the file is cut before the keyframe.
      if (keyframe.saved) this.notes.push(buildChunk(ChunkType.saved, keyframe.tick, 1));
    } else {
      this.promptKeyframes.push(keyframe);
      this.looseBytes += byteLength;
      this.keyframe = keyframeBase(keyframe);
    }
  }
}
