import { equalBytes } from "../../bits/equal-bytes.ts";
import { messageOf, RetickError } from "../../errors.ts";
import type { Random } from "../../primitives/index.ts";
import { LiveAmbient, type OutsideWorld } from "../../simulation/ambient/live.ts";
import type { EmittedEvent } from "../../simulation/context.ts";
import type { Machine } from "../../simulation/machine.ts";
import { decodeInert, isRestorable, type Snapshot } from "../../simulation/snapshot.ts";
import { describeThrown } from "../../simulation/stack.ts";
import { ROLLBACK_TICKS } from "../format/limits.ts";
import { type Failure, type Mark, NO_MARKS, type OutsideWrite, type TickRecord } from "../tick-record.ts";
import type { SeenWrite } from "./guard.ts";
import { realTimeMs } from "./host-facts.ts";
import type { KeyframeSchedule } from "./keyframe-schedule.ts";
import { LenientCodec } from "./lenient-codec.ts";
import { KEEP_LAST, needsSnapshots } from "./options.ts";
import { OutsideWrites } from "./outside-writes.ts";
import type { Recorder } from "./recorder.ts";
import { RollbackHistory } from "./rollback-history.ts";
import { HashSchedule } from "./hash-schedule.ts";
import { TickHashes } from "./tick-hashes.ts";

const MAX_KEYFRAMES_FOR_GAPS = 32;

export interface GameEvent {
  type: string;
  data: unknown;
}

export interface RunParts {
  /** Stands at the first tick. */
  machine: Machine;
  start: { events: EmittedEvent[]; ambient: LiveAmbient };
  schedule: KeyframeSchedule;
  hashEvery: number | "auto";
  usesRollback: boolean;
  /** Set where the first state must be one that can be restored. */
  restoringFeature: string | undefined;
  /** Then any keyframe may become the first. */
  keepsLast: boolean;
  recorder?: Recorder;
  guard?: boolean;
  outside?: OutsideWorld;
}

/** A live simulation, stepped from the game's own loop. */
export class Run<State = unknown, Input = unknown> {
  protected readonly outsideWrites: OutsideWrites | undefined;
  private readonly parts: RunParts;
  private readonly machine: Machine;
  private readonly history: RollbackHistory | undefined;
  private readonly hashes: TickHashes;
  private readonly hashSchedule: HashSchedule;
  /** Set for a game whose steps must go on when its recording cannot. */
  private readonly lenient: LenientCodec | undefined;
  private readonly firstTick: number;
  /** The last final tick. Set once the game has shown that it uses rollback. */
  private confirmed: number | undefined;
  /** Set while the state cannot be hashed or stored. Finding that out is slow, so it is not tried at each tick. */
  private isUnreadable = false;
  private lastInput: Uint8Array;
  private lastEvents: EmittedEvent[] = [];
  /** The state as the last step left it, kept while writes between ticks are looked for. */
  private stepped: Snapshot | undefined;
  /** The codec's count at the last keyframe. */
  private gapKindCount = 0;
  private botRandom: Random | undefined;
  private stepFailure: Failure | undefined;

  constructor(parts: RunParts) {
    const { machine, start } = parts;
    this.parts = parts;
    this.machine = machine;
    this.hashes = new TickHashes(machine);
    this.hashSchedule = new HashSchedule(parts.hashEvery);
    this.firstTick = machine.tick;
    this.history = machine.simulation.snapshots === false ? undefined : new RollbackHistory();
    this.lastInput = machine.codec.encode(undefined);
    if (parts.usesRollback) this.confirm(machine.tick);
    this.keep(this.recordOf(machine.tick, start.ambient, start.events), realTimeMs());
    this.recorder?.flush();
    this.lenient = machine.codec instanceof LenientCodec ? machine.codec : undefined;
    if (this.lenient) this.lenient.isLenient = true;
    this.outsideWrites = parts.recorder && new OutsideWrites(machine, parts.guard);
    this.watchOutsideWrites();
  }

  get tick(): number {
    return this.machine.tick;
  }

  get state(): State {
    return this.machine.state as State;
  }

  /** Like any change between ticks, this is an outside write. */
  set state(state: State) {
    if (this.recorder) this.hashes.hashSkipped();
    this.outsideWrites?.guard?.note(this, undefined, "state");
    this.machine.state = state;
  }

  get random(): Random {
    return this.machine.random;
  }

  /** The hash of the state and the generator, to exchange with peers. */
  get hash(): number {
    return this.hashAt(this.tick) ?? this.hashes.hashNow();
  }

  /** The last tick that is final. In a game without rollback, every tick is. */
  get confirmedTick(): number {
    return this.confirmed ?? this.lastKeptTick;
  }

  /** What the last step emitted. */
  get events(): GameEvent[] {
    return this.lastEvents.map(({ label, data, original }) => ({
      type: label,
      data: original ?? this.machine.codec.decode(data),
    }));
  }

  /** The step that threw. Later steps still run, but are not recorded unless a rollback takes it back. */
  get failure(): Failure | undefined {
    return this.stepFailure;
  }

  /** The hash of one of the last 4,096 ticks, if it was hashed. */
  hashAt(tick: number): number | undefined {
    return tick <= this.lastKeptTick ? this.hashes.get(tick) : undefined;
  }

  step(...[input]: undefined extends Input ? [input?: Input] : [input: Input]): void {
    const seen = this.outsideWrites?.stop() ?? [];
    try {
      this.stepOnce(input, seen);
    } finally {
      this.watchOutsideWrites();
    }
  }

  private watchOutsideWrites(): void {
    this.outsideWrites?.start(this.recorder !== undefined);
  }

  private stepOnce(input: Input | undefined, seen: SeenWrite[]): void {
    const { machine, parts } = this;
    const encoded = machine.codec.encode(input, "input");
    if (encoded.length === 0) this.hashLastTick();
    if (encoded.length === 0 || !equalBytes(encoded, this.lastInput)) this.lastInput = encoded;
    const tick = machine.tick + 1;
    const ambient = new LiveAmbient(machine.scope, tick, parts.outside);
    if (this.stepFailure) {
      this.lastEvents = machine.step(encoded, ambient);
      return;
    }
    let write: OutsideWrite | undefined;
    try {
      write = this.findOutsideWrite();
      if (seen.length > 0)
        this.outsideWrites?.mark(seen, write !== undefined, (key, data) =>
          this.addMarker("write", key, data),
        );
      const startMs = realTimeMs();
      const events = machine.step(encoded, ambient);
      const endMs = realTimeMs();
      parts.schedule.noteStep(endMs - startMs);
      this.hashSchedule.noteStep(endMs - startMs);
      this.stopOnRefusal();
      this.keep(this.recordOf(tick, ambient, events, write), endMs);
    } catch (thrown) {
      this.fail(thrown, this.recordOf(tick, ambient, [], write));
      throw thrown;
    }
  }

  /** The bot's input for the next tick; null if the simulation has no bot. */
  botInput(): Input {
    const { machine } = this;
    const { simulation, scope, state } = machine;
    const random = (this.botRandom ??= scope.runtime.Random.stream(scope.seed, "bot"));
    return (
      simulation.bot ? machine.observe(() => simulation.bot?.({ tick: this.tick + 1, random, state })) : null
    ) as Input;
  }

  /** Goes back to the state of this tick, so that the ticks after it can be stepped again. It replaces `state`. */
  rollback(tick: number): void {
    const { machine, history } = this;
    const fromTick = machine.tick;
    needsSnapshots(machine.simulation, "Rollback");
    this.assertReached("roll back to", tick);
    const oldestTick = this.confirmed ?? history?.oldestTick ?? tick;
    if (tick < oldestTick) {
      throw new RetickError(
        "tick-range",
        `Cannot roll back to tick ${tick}: the oldest tick still kept is ${oldestTick}. A rollback can go back ${ROLLBACK_TICKS} ticks, and never before a confirmed tick.`,
      );
    }
    const unrestorable = history?.unrestorableAt(tick);
    if (unrestorable) throw machine.refusalOf("Rollback", unrestorable);
    this.finalize(Math.min(tick, this.lastKeptTick - ROLLBACK_TICKS));
    if (!history || (tick === fromTick && !this.stepFailure)) return;
    // The restore takes back what was written since the last step.
    this.outsideWrites?.stop();
    const { isExact } = history.rewind(machine, tick);
    this.watchOutsideWrites();
    this.stepFailure = undefined;
    // The steps after a failure were not recorded, so what they could not store does not matter.
    this.lenient?.takeRefusal();
    this.lastEvents = [];
    this.stepped &&= machine.capture(false);
    this.hashes.rewind(tick, isExact);
    this.recorder?.rewind(tick);
    this.addMarker("rollback", isExact ? "rollback" : "inexact rollback", fromTick);
  }

  /** Says that the ticks up to this one are final. Only final ticks are compared between runs. */
  confirm(tick: number): void {
    // `confirm(run.tick - delay)` starts before the first tick, which is final anyway.
    if (Number.isInteger(tick) && tick < this.firstTick) return this.confirm(this.firstTick);
    this.assertReached("confirm", tick);
    this.finalize(Math.max(tick, this.confirmed ?? this.lastKeptTick - ROLLBACK_TICKS));
  }

  /** Puts a marker on the timeline at the current tick. */
  mark(label: string, data?: unknown): void {
    this.addMarker("marker", label, data);
  }

  /** Marks a desync that the game has noticed, and starts to write the states that `states: { last }` holds. */
  flagDesync(note = "desync", data?: unknown): void {
    this.addMarker("desync", note, data);
    this.parts.recorder?.noteDesyncOrThrow();
    this.hashLastTick();
    this.recorder?.writeHeldStates();
  }

  /** The current state, for another run's `from`. */
  snapshot(): Snapshot {
    needsSnapshots(this.machine.simulation, "A snapshot");
    const snapshot = this.machine.capture();
    if (!isRestorable(snapshot)) throw this.machine.refusalOf("A snapshot", snapshot);
    return snapshot;
  }

  /** The file may end here, and nothing could check the ticks after its last hash. */
  protected hashLastTick(): void {
    if (!this.recorder) return;
    this.hashes.hashSkipped();
    this.recordSkippedHash();
  }

  private recordSkippedHash(): void {
    const skipped = this.hashes.takeSkipped();
    if (skipped) this.recorder?.addLateHash(skipped.tick, skipped.hash);
  }

  /** For an error of the recording and not of the game. A run that is not lenient throws it to the caller. */
  private stopRecording(cause: unknown): void {
    if (!this.lenient) throw cause;
    this.recordSkippedHash();
    this.recorder?.stop(cause);
  }

  /** A keyframe that cannot be restored is no fault, unless a run may have to start from it. */
  private refuseKeyframe(keyframe: Snapshot): void {
    const { machine, restoringFeature, keepsLast } = this.parts;
    if (restoringFeature && keyframe.tick === this.firstTick)
      throw machine.refusalOf(restoringFeature, keyframe);
    if (keepsLast && this.recorder) this.stopRecording(machine.refusalOf(KEEP_LAST, keyframe));
  }

  private stopOnRefusal(): void {
    const refusal = this.lenient?.takeRefusal();
    if (refusal) this.stopRecording(refusal.cause);
  }

  private fail(thrown: unknown, record: TickRecord): void {
    const { machine } = this;
    this.parts.recorder?.noteDesyncOrThrow();
    this.stopOnRefusal();
    // The step has changed the state, so only a hash from before it will do.
    this.recordSkippedHash();
    const input = record.input.length === 0 ? undefined : decodeInert(record.input);
    this.stepFailure = {
      ...describeThrown(thrown, machine.instance.locate),
      tick: record.tick,
      input,
      record,
    };
    this.recorder?.fail(this.stepFailure);
  }

  /** From now on no rollback goes back before this tick. */
  private finalize(tick: number): void {
    if (this.confirmed !== undefined && tick <= this.confirmed) return;
    this.confirmed = Math.max(tick, this.firstTick);
    if (tick > this.firstTick) this.history?.forgetBefore(tick);
    this.recorder?.confirm(this.confirmed);
  }

  private get recorder(): Recorder | undefined {
    return this.parts.recorder?.isActive ? this.parts.recorder : undefined;
  }

  /** Keyframes tell a reader what the hashes miss, so a new kind of gap gets one. */
  private get hasNewGaps(): boolean {
    return this.gapKindCount < Math.min(this.machine.codec.gapKindCount, MAX_KEYFRAMES_FOR_GAPS);
  }

  /** Steps after one that threw are neither hashed nor recorded. */
  private get lastKeptTick(): number {
    return this.stepFailure ? this.stepFailure.tick - 1 : this.tick;
  }

  private assertReached(action: string, tick: number): void {
    const lastTick = this.lastKeptTick;
    if (Number.isInteger(tick) && tick >= this.firstTick && tick <= lastTick) return;
    throw new RetickError(
      "tick-range",
      `Cannot ${action} tick ${tick}: the run has ticks ${this.firstTick} to ${lastTick}.`,
    );
  }

  /** Data that cannot be stored is not worth the recording, so the marker holds the reason in its place. */
  private addMarker(kind: Mark["kind"], label: string, data: unknown): void {
    const { recorder } = this;
    if (!recorder) return;
    const { codec } = this.machine;
    let encoded = codec.encode(data, "marker");
    if (encoded.length === 0) encoded = codec.encode(messageOf(this.lenient?.takeRefusal()?.cause), "marker");
    recorder.addMarker({ kind, tick: this.lastKeptTick, label: String(label), data: encoded });
  }

  private findOutsideWrite(): OutsideWrite | undefined {
    const { machine, stepped } = this;
    try {
      return stepped && stepped.hash !== machine.hash()
        ? { before: stepped, after: machine.capture() }
        : undefined;
    } catch (cause) {
      this.stopRecording(cause);
      return undefined;
    }
  }

  private recordOf(
    tick: number,
    ambient: LiveAmbient,
    events: EmittedEvent[],
    write?: OutsideWrite,
  ): TickRecord {
    this.lastEvents = events;
    const marks =
      events.length === 0
        ? NO_MARKS
        : events.map(({ label, data }): Mark => ({ kind: "event", tick, label, data }));
    return { tick, input: this.lastInput, hash: undefined, ambient: ambient.recorded(), marks, write };
  }

  /** Hashes or captures the state that a tick has just left, and hands the tick on. */
  private keep(record: TickRecord, nowMs: number): void {
    const { machine, history } = this;
    const { schedule, hashEvery } = this.parts;
    const usesRollback = this.confirmed !== undefined;
    let isKeyframe = record.tick === this.firstTick || schedule.isDue(record.tick);
    let isForRestoring =
      isKeyframe || (history !== undefined && (usesRollback || record.write !== undefined));
    const keepsState = (this.recorder?.statesOption ?? "keyframes") !== "keyframes" || this.parts.guard;
    let snapshot: Snapshot | undefined;
    try {
      if (isForRestoring || keepsState) snapshot = machine.capture(isForRestoring);
      this.isUnreadable &&= !snapshot;
      record.hash = snapshot?.hash;
      if (!snapshot && !this.isUnreadable && this.hashSchedule.isDue(record.tick)) {
        record.hash = machine.hash();
        if (hashEvery === "auto") this.hashSchedule.noteHash(realTimeMs() - nowMs);
      }
      if (!isKeyframe && record.hash !== undefined && this.hasNewGaps) {
        snapshot = isForRestoring ? snapshot : machine.capture();
        isKeyframe = isForRestoring = true;
      }
      if (isKeyframe) this.gapKindCount = machine.codec.gapKindCount;
    } catch (cause) {
      this.stopRecording(cause);
      this.isUnreadable = true;
    }
    if (isKeyframe && snapshot && !isRestorable(snapshot)) this.refuseKeyframe(snapshot);
    this.hashes.set(record.tick, record.hash);
    this.stepped = keepsState ? snapshot : undefined;
    history?.add(record, isForRestoring ? snapshot : undefined, usesRollback);
    if (usesRollback) this.finalize(record.tick - ROLLBACK_TICKS);
    const { recorder } = this;
    if (!recorder) return;
    recorder.settledTick = history?.oldestTick ?? record.tick;
    recorder.addTick(record, snapshot, isKeyframe, nowMs);
  }
}
