import { equalBytes } from "../../bits/equal-bytes.ts";
import { RetickError } from "../../errors.ts";
import type { Random } from "../../primitives/index.ts";
import { LiveAmbient, type OutsideWorld } from "../../simulation/ambient/live.ts";
import type { EmittedEvent } from "../../simulation/context.ts";
import type { Machine } from "../../simulation/machine.ts";
import { decodeInert, type Snapshot } from "../../simulation/snapshot.ts";
import { describeThrown } from "../../simulation/stack.ts";
import { ROLLBACK_TICKS } from "../format/limits.ts";
import { type Failure, type Mark, NO_MARKS, type OutsideWrite, type TickRecord } from "../tick-record.ts";
import { realTimeMs } from "./host-facts.ts";
import type { KeyframeSchedule } from "./keyframe-schedule.ts";
import { needsSnapshots } from "./options.ts";
import { RecentHashes } from "./recent-hashes.ts";
import type { Recorder } from "./recorder.ts";
import { RollbackHistory } from "./rollback-history.ts";

export interface GameEvent {
  type: string;
  data: unknown;
}

export interface RunParts {
  /** Stands at the first tick. */
  machine: Machine;
  start: { events: EmittedEvent[]; ambient: LiveAmbient };
  schedule: KeyframeSchedule;
  hashEvery: number;
  usesRollback: boolean;
  recorder?: Recorder;
  outside?: OutsideWorld;
}

/** A live simulation, stepped from the game's own loop. */
export class Run<State = unknown, Input = unknown> {
  private readonly parts: RunParts;
  private readonly machine: Machine;
  private readonly history: RollbackHistory | undefined;
  private readonly hashes = new RecentHashes();
  private readonly firstTick: number;
  /** The last final tick. Set once the game has shown that it uses rollback. */
  private confirmed: number | undefined;
  /** What is known of the current tick while it has no hash in the recording. */
  private unhashed: { randomHi: number; randomLo: number; askedHash?: number } | undefined;
  private lastInput: Uint8Array;
  private lastEvents: EmittedEvent[] = [];
  /** The state as the last step left it, kept while writes between ticks are looked for. */
  private stepped: Snapshot | undefined;
  private botRandom: Random | undefined;
  private stepFailure: Failure | undefined;

  constructor(parts: RunParts) {
    const { machine, start } = parts;
    this.parts = parts;
    this.machine = machine;
    this.firstTick = machine.tick;
    this.history = machine.simulation.snapshots === false ? undefined : new RollbackHistory();
    this.lastInput = machine.codec.encode(undefined);
    if (parts.usesRollback) this.confirm(machine.tick);
    this.keep(this.recordOf(machine.tick, start.ambient, start.events), realTimeMs());
    this.recorder?.flush();
  }

  get tick(): number {
    return this.machine.tick;
  }

  get state(): State {
    return this.machine.state as State;
  }

  /** Like any change between ticks, this is an outside write. */
  set state(state: State) {
    if (this.unhashed && this.recorder) this.unhashed.askedHash ??= this.hashAsStepped();
    this.machine.state = state;
  }

  get random(): Random {
    return this.machine.random;
  }

  /** The hash of the state and the generator, to exchange with peers. */
  get hash(): number {
    const { unhashed, random } = this;
    const hash = this.hashAt(this.tick) ?? this.machine.hash();
    if (unhashed?.randomHi === random.hi && unhashed.randomLo === random.lo) unhashed.askedHash ??= hash;
    return hash;
  }

  /** What the last step emitted. */
  get events(): GameEvent[] {
    return this.lastEvents.map(({ label, data }) => ({ type: label, data: this.machine.codec.decode(data) }));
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
    const { machine, parts } = this;
    const encoded = machine.codec.encode(input, "input");
    if (!equalBytes(encoded, this.lastInput)) this.lastInput = encoded;
    const tick = machine.tick + 1;
    const ambient = new LiveAmbient(machine.scope, tick, parts.outside);
    if (this.stepFailure) {
      this.lastEvents = machine.step(encoded, ambient);
      return;
    }
    let write: OutsideWrite | undefined;
    try {
      write = this.findOutsideWrite();
      const startMs = realTimeMs();
      const events = machine.step(encoded, ambient);
      const endMs = realTimeMs();
      parts.schedule.noteStep(endMs - startMs);
      this.keep(this.recordOf(tick, ambient, events, write), endMs);
    } catch (thrown) {
      const record = this.recordOf(tick, ambient, [], write);
      // The step has changed the state, so only a hash from before it will do.
      this.addLateHash(tick - 1, this.unhashed?.askedHash);
      this.stepFailure = {
        ...describeThrown(thrown, machine.instance.locate),
        tick,
        input: decodeInert(encoded),
        record,
      };
      this.recorder?.fail(this.stepFailure);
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
    this.finalize(Math.min(tick, this.lastKeptTick - ROLLBACK_TICKS));
    if (!history || (tick === fromTick && !this.stepFailure)) return;
    const { isExact } = history.rewind(machine, tick);
    this.stepFailure = undefined;
    this.lastEvents = [];
    this.stepped &&= machine.capture(false);
    this.noteUnhashed(isExact && this.hashes.get(tick) === undefined);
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

  /** Marks a desync that the game has noticed, and writes out the states that `states: { last }` holds. */
  flagDesync(note = "desync", data?: unknown): void {
    this.addMarker("desync", note, data);
    this.hashLastTick();
    this.recorder?.flush(true);
  }

  /** The current state, for another run's `from`. */
  snapshot(): Snapshot {
    needsSnapshots(this.machine.simulation, "A snapshot");
    return this.machine.capture();
  }

  /** The file may end here, and nothing could check the ticks after its last hash. */
  protected hashLastTick(): void {
    if (this.unhashed && this.recorder)
      this.addLateHash(this.tick, this.unhashed.askedHash ?? this.hashAsStepped());
  }

  /** Leaves out draws made since the step. Undefined for a state that can no longer be read, such as a freed one. */
  private hashAsStepped(): number | undefined {
    const { machine, unhashed } = this;
    try {
      return machine.codec.hash(machine.shownData(), unhashed?.randomHi, unhashed?.randomLo);
    } catch {
      return undefined;
    }
  }

  private addLateHash(tick: number, hash: number | undefined): void {
    this.unhashed = undefined;
    if (hash === undefined) return;
    this.hashes.set(tick, hash);
    this.recorder?.addLateHash(tick, hash);
  }

  private noteUnhashed(isUnhashed: boolean): void {
    const { hi, lo } = this.random;
    this.unhashed = isUnhashed ? { randomHi: hi, randomLo: lo } : undefined;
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

  /** Steps after one that threw are neither hashed nor recorded. */
  private get lastKeptTick(): number {
    return this.stepFailure ? this.stepFailure.tick - 1 : this.tick;
  }

  private assertReached(action: string, tick: number): void {
    const lastTick = this.lastKeptTick;
    if (Number.isInteger(tick) && tick >= this.firstTick && tick <= lastTick) return;
    throw new RetickError(
      "tick-range",
      `Cannot ${action} tick ${tick}: the run has the ticks ${this.firstTick} to ${lastTick}.`,
    );
  }

  private addMarker(kind: Mark["kind"], label: string, data: unknown): void {
    this.recorder?.addMarker({
      kind,
      tick: this.lastKeptTick,
      label: String(label),
      data: this.machine.codec.encode(data, "marker"),
    });
  }

  private findOutsideWrite(): OutsideWrite | undefined {
    const { machine, stepped } = this;
    return stepped && stepped.hash !== machine.hash()
      ? { before: stepped, after: machine.capture() }
      : undefined;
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
    const { machine, recorder, history } = this;
    const { schedule, hashEvery } = this.parts;
    const isKeyframe = record.tick === this.firstTick || schedule.isDue(record.tick);
    const isRestorable =
      isKeyframe || (history !== undefined && (this.confirmed !== undefined || record.write !== undefined));
    const keepsState = recorder !== undefined && recorder.statesOption !== "keyframes";
    const snapshot = isRestorable || keepsState ? machine.capture(isRestorable) : undefined;
    record.hash = snapshot?.hash ?? (record.tick % hashEvery === 0 ? machine.hash() : undefined);
    this.hashes.set(record.tick, record.hash);
    this.noteUnhashed(record.hash === undefined);
    this.stepped = keepsState ? snapshot : undefined;
    history?.add(record, isRestorable ? snapshot : undefined);
    if (this.confirmed !== undefined) this.finalize(record.tick - ROLLBACK_TICKS);
    if (!recorder) return;
    if (snapshot && isKeyframe) schedule.noteKeyframe(recorder.addKeyframe(snapshot));
    if (snapshot && keepsState) recorder.addState(snapshot);
    recorder.settledTick = history?.oldestTick ?? record.tick;
    recorder.addTick(record, nowMs);
  }
}
