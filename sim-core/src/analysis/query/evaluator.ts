// The evaluator is the one way to the value of a path or an expression at a tick. Watches, plots, `find`, `history`,
// `findChange` and `blame` all ask it. No evaluation changes anything, and each takes the cheapest way that is sure:
//
// - A path, or an expression that only reads, runs on the state as it is.
// - One that may write, as `sort` or a draw from a generator does, runs on a copy.
// - One that may reach the game's getters or methods runs on the live state of journaled code, whose writes are
//   taken back. If those use a module's variable that the game changes, no state is restored on the way there,
//   since a snapshot does not hold that variable.
//
// Which way it is may show only at some tick. The evaluator then changes its engine, and takes that tick again.
import { isRetickError, messageOf } from "../../errors.ts";
import type { ReplayEngine, ScannedTick } from "../../replay/engine/engine.ts";
import { isSimulationFault } from "../../replay/engine/resimulation.ts";
import type { Frame, TickRange, TickRecord, WorkOptions } from "../../replay/index.ts";
import { reportProgress } from "../../replay/work.ts";
import { PortableAmbient } from "../../simulation/ambient/portable.ts";
import { withHandler } from "../../simulation/ambient/realm.ts";
import { installWrappers } from "../../simulation/ambient/wrappers.ts";
import { decodeInert, shownStateOf } from "../../simulation/index.ts";
import type { Machine } from "../../simulation/machine.ts";
import { bundleRuntime } from "../../simulation/runtime.ts";
import { ABSENT, type Codec, type ShownState, type StateStatus } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import { hasSavedClasses } from "../shown.ts";
import { spreadEvenly } from "./count-differences.ts";
import { Field } from "./field.ts";
import { journal } from "./journal.ts";
import { journaledCodeOf } from "./journaled-code.ts";
import { AbsenceError, type ExpressionScope, isKnownWithoutState } from "./lookup.ts";
import { inertCopyOf, refuseMissingMembers } from "./values.ts";

/** What one field gave at one tick. */
export interface Reading {
  /** `ABSENT` where there is no such field, or the expression threw. */
  value: unknown;
  /** What it threw, unless it only reached for something absent. */
  error?: string;
}

/** Makes of a value what is to be kept. The value may be live, and then `codec` is the one that knows its classes. */
export type Keep = (value: unknown, codec: Codec | undefined) => unknown;

export interface Scan extends TickRange {
  fields: readonly { field: Field; keep: Keep }[];
  /** `true` ends the scan. */
  visit(tick: number, status: StateStatus, readings: Reading[]): boolean | void;
  /** Called between batches of ticks, and waited for. */
  onPause?(): unknown;
}

/** One tick's state, in each form that an evaluation may need. */
interface TickState {
  /** Not to be written to. */
  shown: ShownState;
  /** Set where `shown` is live. */
  codec?: Codec;
  encoded(): Uint8Array;
  /** The shown data with its classes. Absent where the state came with a frame. */
  live?(machine: Machine): unknown;
}

/** Thrown out of an evaluation that has to be made again in a scan, perhaps on another engine. */
const RETRY = /* @__PURE__ */ Symbol("retry");
/** Where going back starts the run again, a watch keeps the values of this many earlier ticks. */
const TICKS_KEPT_BEHIND = 256;
/** How much of a run is looked at, to see whether its state has a field such as `tick`. */
const SAMPLED = { firstTicks: 128, keyframes: 32 };

function stateOf({ machine, snapshot }: ScannedTick): TickState {
  if (!machine) {
    return {
      shown: shownStateOf(snapshot),
      encoded: () => snapshot.shown,
      live: ({ codec }) => codec.decode(snapshot.shown),
    };
  }
  const data = machine.shownData();
  const random = machine.random.getState();
  let bytes: Uint8Array | undefined;
  const encoded = (): Uint8Array => (bytes ??= machine.codec.encode(data));
  if (!hasSavedClasses(machine))
    return { shown: { data, random }, codec: machine.codec, encoded, live: () => data };
  // Paths go by what such a class saves.
  return { shown: { data: decodeInert(encoded()), random }, encoded, live: () => data };
}

/**
 * Each evaluation decodes its own input and events, so it may do with them as it likes. It is a class because an
 * object literal with getters costs more to make than most expressions take to run.
 */
class TickScope implements ExpressionScope {
  readonly tick: number;
  readonly state: unknown;
  readonly random: bigint | undefined;
  private readonly record: TickRecord;
  private readonly hasInput: boolean;
  private readonly codec: Codec | undefined;
  private decodedInput: unknown;
  private decodedEvents: ExpressionScope["events"];

  constructor(record: TickRecord, hasInput: boolean, shown: Partial<ShownState>, codec: Codec | undefined) {
    this.tick = record.tick;
    this.state = shown.data;
    this.random = shown.random;
    this.record = record;
    this.hasInput = hasInput;
    this.codec = codec;
  }

  get input(): unknown {
    return this.hasInput ? (this.decodedInput ??= this.decode(this.record.input)) : undefined;
  }

  get events(): ExpressionScope["events"] {
    return (this.decodedEvents ??= this.record.marks
      .filter(({ kind }) => kind === "event")
      .map(({ label, data }) => ({ type: label, data: this.decode(data) })));
  }

  private decode(bytes: Uint8Array): unknown {
    return journal.isOn && this.codec ? this.codec.decode(bytes) : decodeInert(bytes);
  }
}

export class Evaluator {
  private engine: ReplayEngine;
  private isJournaled = false;
  private neverRestores = false;
  private fieldNames: Promise<Set<string>> | undefined;
  private watched = new Map<string, { field: Field; readings: Map<number, Reading> }>();
  private watchedTick = -1;

  constructor(engine: ReplayEngine) {
    this.engine = engine;
    installWrappers();
  }

  get restoresAnyState(): boolean {
    return this.engine.restoresAnyState;
  }

  /** False where the tick, its input and its events are enough, which every replay holds for every tick. */
  async needsState({ expression }: Field, work: WorkOptions = {}): Promise<boolean> {
    const names = expression && [...expression.freeNames];
    if (!names?.every(isKnownWithoutState)) return true;
    const hidable = names.filter((name) => !name.startsWith("$"));
    const fieldNames = hidable.length > 0 && (await (this.fieldNames ??= this.sampleFieldNames(work)));
    return fieldNames && hidable.some((name) => fieldNames.has(name));
  }

  /** Visits each tick of a range in order. Without code, a scan that needs the state visits only the recorded ones. */
  async scan(scan: Scan, needsState: boolean, work: WorkOptions): Promise<void> {
    const { fields, lastTick, onPause } = scan;
    const visit = (record: TickRecord, status: StateStatus, state?: TickState): boolean | void =>
      scan.visit(
        record.tick,
        status,
        fields.map(({ field, keep }) => this.read(field, keep, record, state)),
      );
    if (!needsState) {
      for await (const records of this.engine.replay.records(scan.firstTick, lastTick)) {
        if (records.some((record) => visit(record, "recorded"))) return;
        await onPause?.();
        await reportProgress(work, records.at(-1)!.tick - scan.firstTick, lastTick - scan.firstTick);
      }
      return;
    }
    for (let firstTick: number | undefined = scan.firstTick; firstTick !== undefined;) {
      const range = { firstTick, lastTick };
      firstTick = undefined;
      const onTick = (scanned: ScannedTick): boolean | void => {
        try {
          return visit(scanned.record, scanned.status, stateOf(scanned));
        } catch (error) {
          if (error !== RETRY) throw error;
          firstTick = scanned.record.tick;
          return true;
        }
      };
      await this.engine.scan(range, { onTick, onPause, work });
    }
  }

  /**
   * The values of some texts at a tick, as inert data. `frame` is the engine's for the nearest tick that it can show,
   * and each reading says which of the two ticks it is of.
   */
  async watch(
    texts: readonly string[],
    tick: number,
    frame: Frame,
    work: WorkOptions = {},
  ): Promise<(Reading & { tick: number })[]> {
    const readings: (Reading & { tick: number })[] = [];
    for (const text of this.watched.keys()) if (!texts.includes(text)) this.watched.delete(text);
    for (const text of texts) {
      try {
        readings.push(await this.watchOne(text, tick, frame, work));
      } catch (error) {
        if (!isRetickError(error, "bad-input") && !isSimulationFault(error)) throw error;
        readings.push({ tick, value: ABSENT, error: messageOf(error) });
      }
    }
    this.watchedTick = tick;
    return readings;
  }

  private async watchOne(
    text: string,
    tick: number,
    frame: Frame,
    work: WorkOptions,
  ): Promise<Reading & { tick: number }> {
    if (!this.watched.has(text)) this.watched.set(text, { field: new Field(text), readings: new Map() });
    const { field, readings } = this.watched.get(text)!;
    const { replay } = this.engine;
    const keep: Keep = (value, codec) =>
      field.isPath && !codec && isObject(value) ? value : inertCopyOf(value, codec);
    if (frame.tick !== tick && !(await this.needsState(field)))
      return { ...this.read(field, keep, await replay.record(tick)), tick };
    return { ...(await this.readFrame(field, keep, frame, readings, work)), tick: frame.tick };
  }

  /** `readings` keeps those that took a scan. */
  private async readFrame(
    field: Field,
    keep: Keep,
    frame: Frame,
    readings: Map<number, Reading>,
    work: WorkOptions,
  ): Promise<Reading> {
    const { tick } = frame;
    const { replay, canSimulate, lastMachine } = this.engine;
    if (canSimulate && !this.isJournaled && !lastMachine)
      await this.engine.frameAt(tick, { ...work, live: true });
    try {
      return this.read(field, keep, await replay.record(tick), {
        shown: frame.shown,
        encoded: () => frame.snapshot.shown,
      });
    } catch (error) {
      if (error !== RETRY) throw error;
    }
    if (!readings.has(tick)) {
      const behind = tick < this.watchedTick && !this.restoresAnyState ? TICKS_KEPT_BEHIND : 0;
      const range = { firstTick: Math.max(replay.firstTick, tick - behind), lastTick: tick };
      const visit: Scan["visit"] = (at, _, [reading]) => void readings.set(at, reading);
      readings.clear();
      await this.scan({ ...range, fields: [{ field, keep }], visit }, true, work);
    }
    return readings.get(tick)!;
  }

  private read(field: Field, keep: Keep, record: TickRecord, state?: TickState): Reading {
    let reading: Reading;
    try {
      const value = state ? field.readPath(state.shown) : ABSENT;
      if (value !== ABSENT) reading = { value: keep(value, state?.codec) };
      else reading = { value: field.expression ? this.evaluate(field, keep, record, state) : ABSENT };
    } catch (thrown) {
      if (thrown === RETRY) throw thrown;
      const isAbsence = thrown instanceof AbsenceError;
      if (!isAbsence || !field.isPath || !state) field.fault ??= `${messageOf(thrown).replace(/\.$/, "")}.`;
      reading = isAbsence ? { value: ABSENT } : { value: ABSENT, error: messageOf(thrown) };
    }
    // A value such as that of `!misspelt` does not show that the name is right.
    const missedName = field.expression?.missedName;
    if (missedName !== undefined) field.fault ??= `The state has no field ${missedName}.`;
    else if (reading.value !== ABSENT) field.hasHadValue = true;
    else if (state && !field.hasHadValue) field.fault ??= field.explainAbsence(state.shown);
    return reading;
  }

  private evaluate(field: Field, keep: Keep, record: TickRecord, state: TickState | undefined): unknown {
    const expression = field.expression!;
    const run = (data: unknown, codec?: Codec): unknown => {
      const hasInput = record.tick > this.engine.replay.firstTick;
      const scope = new TickScope(record, hasInput, { data, random: state?.shown.random }, codec);
      const value = withHandler(this.ambientAt(record.tick), () => expression.run(scope));
      return field.isPath && value === undefined ? ABSENT : keep(value, codec);
    };
    if (!state) return run(undefined);
    const machine = this.engine.lastMachine;
    if (!machine) {
      // A variant has no machine before its first scan.
      if (this.isJournaled && !state.live) throw RETRY;
      const copy = decodeInert(state.encoded());
      refuseMissingMembers(copy, [...expression.memberNames]);
      return run(copy);
    }
    if (!field.usesClasses(machine))
      return expression.mayWrite ? run(decodeInert(state.encoded())) : run(state.shown.data, state.codec);
    machine.instance.activate?.();
    // A live simulation has no text to rewrite, so only its state can be protected.
    if (!machine.instance.bundle) return run(machine.codec.decode(state.encoded()), machine.codec);
    if (!this.isJournaled) this.changeEngine(false);
    if (!state.live) throw RETRY;
    const data = state.live(machine);
    try {
      return journal.run(() => run(data, machine.codec));
    } finally {
      if (journal.usedOuterVariable && !this.neverRestores) this.changeEngine(true);
    }
  }

  private changeEngine(neverRestores: boolean): never {
    this.engine = this.engine.variant({ instrument: journaledCodeOf, neverRestores, draw: false });
    this.isJournaled = true;
    this.neverRestores = neverRestores;
    throw RETRY;
  }

  /** Clocks and `Math` give each evaluation of a tick the same values, in every host. */
  private ambientAt(tick: number): PortableAmbient {
    const { seed, tickRate } = this.engine.replay.header;
    return new PortableAmbient(
      { runtime: bundleRuntime, policy: "portable", locate: () => [], seed, tickRate },
      tick,
    );
  }

  /** Simulating the whole run to learn this would make a search of its inputs as slow as one of its states. */
  private async sampleFieldNames({ signal }: WorkOptions): Promise<Set<string>> {
    const { replay, canSimulate } = this.engine;
    const { firstTick, keyframeTicks } = replay;
    const names = new Set<string>();
    const note = (data: unknown): void => {
      if (isObject(data)) for (const name of Object.keys(data)) names.add(name);
    };
    for (const index of spreadEvenly(0, keyframeTicks.length - 1, SAMPLED.keyframes))
      note(decodeInert((await replay.recordedState(keyframeTicks[index]))!.shown));
    const range = { firstTick, lastTick: Math.min(replay.lastTick, firstTick + SAMPLED.firstTicks) };
    const onTick = ({ machine, snapshot }: ScannedTick): void =>
      note(machine ? machine.shownData() : decodeInert(snapshot.shown));
    await this.engine.scan(range, { onTick, work: { signal } }).catch((error: unknown) => {
      // Inputs and events can be searched although the code fails.
      if (!canSimulate || !isRetickError(error) || error.code === "cancelled") throw error;
    });
    return names;
  }
}
