// The evaluator is the one way to the value of a path or an expression at a tick. Watches, plots, `find`, `history`,
// `findChange` and `blame` all ask it. It brings each field to an engine that meets its needs; evaluation.ts finds
// out what those are.
import { isRetickError, messageOf, RetickError } from "../../errors.ts";
import { heapOf } from "../../instrument/exposed-code.ts";
import type { ReplayEngine, ScannedTick, ScanObserver } from "../../replay/engine/engine.ts";
import { isSimulationFault } from "../../replay/engine/resimulation.ts";
import type { Frame, TickRange, TickRecord, WorkOptions } from "../../replay/index.ts";
import { reportProgress } from "../../replay/work.ts";
import { installWrappers } from "../../simulation/ambient/wrappers.ts";
import { decodeInert, shownStateOf } from "../../simulation/index.ts";
import { ABSENT, type StateStatus } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import { hasSavedClasses } from "../shown.ts";
import { Evaluation, type Keep, RETRY, type TickState } from "./evaluation.ts";
import { Field, Need } from "./field.ts";
import { assignsMember, sampleFieldNames } from "./field-names.ts";
import { journaledCodeOf } from "./journaled-code.ts";
import { AbsenceError, isKnownWithoutState } from "./lookup.ts";
import { needsCode, noHeap } from "./unhashed-messages.ts";
import { inertCopyOf } from "./values.ts";

/** What one field gave at one tick. */
export interface Reading {
  /** `ABSENT` where there is no such field, or the expression threw. */
  value: unknown;
  /** What it threw, unless it only reached for something absent. */
  error?: string;
}

/** `tick` is the one that the value is of. */
export type Watched = Reading & { tick: number; isUnhashed?: boolean | undefined };

type KeptReadings = Map<number, Reading & { status: StateStatus }>;

export interface Scan extends TickRange {
  fields: readonly { field: Field; keep: Keep }[];
  /** `true` ends the scan. */
  visit(tick: number, status: StateStatus, readings: Reading[]): boolean | void;
  /** Called between batches of ticks, and waited for. */
  onPause?(): unknown;
}

/** Where going back cannot restore a snapshot, a watch keeps the values of this many earlier ticks. */
const TICKS_KEPT_BEHIND = 128;

function stateOf({ machine, snapshot }: ScannedTick, meets: Need): TickState {
  if (!machine) return { shown: shownStateOf(snapshot), encoded: () => snapshot.shown, meets };
  const data = machine.shownData();
  const random = machine.random.getState();
  let bytes: Uint8Array | undefined;
  const encoded = (): Uint8Array => (bytes ??= machine.codec.encode(data));
  const live = { machine, data };
  if (!hasSavedClasses(machine))
    return { shown: { data, random }, codec: machine.codec, encoded, live, meets };
  // Paths go by what such a class saves.
  return { shown: { data: decodeInert(encoded()), random }, encoded, live, meets };
}

const needOf = (fields: Scan["fields"]): Need =>
  Math.max(Need.live, ...fields.map(({ field }) => field.need)) as Need;

export class Evaluator {
  readonly engine: ReplayEngine;
  /** Those with heaps, by the need that they meet. Each is made when a field first has that need. */
  private readonly engines = new Map<Need, ReplayEngine>();
  private fieldNames: Promise<Set<string>> | undefined;
  private watched = new Map<string, { field: Field; readings: KeptReadings }>();
  private watchedTick = -1;

  constructor(engine: ReplayEngine) {
    this.engine = engine;
    installWrappers();
  }

  get restoresAnyState(): boolean {
    return this.engines.size === 0 && this.engine.restoresAnyState;
  }

  /** False where the tick, its input and its events are enough, which every replay holds for every tick. */
  async needsState({ expression }: Field, work: WorkOptions = {}): Promise<boolean> {
    const names = expression && [...expression.freeNames];
    if (!names?.every(isKnownWithoutState)) return true;
    const hidable = names.filter((name) => !name.startsWith("$"));
    if (hidable.length === 0) return false;
    const { engine } = this;
    const fieldNames = await (this.fieldNames ??= sampleFieldNames(engine, work));
    const bundle = engine.lastMachine?.instance.bundle;
    return hidable.some(
      (name) => fieldNames.has(name) || (bundle !== undefined && assignsMember(bundle, name)),
    );
  }

  /** Visits each tick of a range in order. Without code, a scan that needs the state visits only the recorded ones. */
  async scan(scan: Scan, needsState: boolean, work: WorkOptions): Promise<void> {
    const { fields, lastTick, onPause } = scan;
    /** Those of the current tick. They outlast a retry that only brings the machine back to its state. */
    const readings: Reading[] = [];
    const visit = (
      engine: ReplayEngine,
      record: TickRecord,
      status: StateStatus,
      state?: TickState,
    ): boolean | void => {
      for (const { field, keep } of fields.slice(readings.length)) {
        if (state?.isSpoilt) throw RETRY;
        readings.push(this.read(engine, field, keep, record, state));
      }
      return scan.visit(record.tick, status, readings.splice(0));
    };
    if (!needsState) {
      for await (const records of this.engine.replay.records(scan.firstTick, lastTick)) {
        if (records.some((record) => visit(this.engine, record, "recorded"))) return;
        await onPause?.();
        await reportProgress(work, records.at(-1)!.tick - scan.firstTick, lastTick - scan.firstTick);
      }
      return;
    }
    for (let firstTick: number | undefined = scan.firstTick; firstTick !== undefined;) {
      const [range, need] = [{ firstTick, lastTick }, needOf(fields)];
      firstTick = undefined;
      const onTick = (scanned: ScannedTick): boolean | void => {
        try {
          return visit(this.engineFor(need), scanned.record, scanned.status, stateOf(scanned, need));
        } catch (error) {
          if (error !== RETRY) throw error;
          if (needOf(fields) !== need) readings.length = 0;
          firstTick = scanned.record.tick;
          return true;
        }
      };
      await this.scanWith(need, range, { onTick, onPause, work });
    }
  }

  /** Scans on the engine that meets a need. */
  async scanWith(need: Need, { firstTick, lastTick }: TickRange, observer: ScanObserver): Promise<void> {
    const wantsHeap = need >= Need.heap && (await this.engine.code()).bundle !== undefined;
    let lostTick: number | undefined;
    const onTick = (scanned: ScannedTick): boolean | void => {
      if (!wantsHeap || !scanned.machine || heapOf(scanned.machine.instance)) return observer.onTick(scanned);
      lostTick = scanned.record.tick;
      return true;
    };
    await this.engineFor(need).scan({ firstTick, lastTick }, { ...observer, onTick });
    if (lostTick === undefined) return;
    // An engine goes back to the plain code once its checkpoints have failed, as they do for a generator.
    this.engines.set(need, this.engineFor(need).variant({ exposesHeap: true, draw: false }));
    await this.engineFor(need).scan({ firstTick: lostTick, lastTick }, observer);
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
  ): Promise<Watched[]> {
    const readings: Watched[] = [];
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

  /** Forgets the watches' values at the ticks that a rollback has taken back. */
  dropAfter(lastTick: number): void {
    for (const { readings } of this.watched.values())
      for (const tick of readings.keys()) if (tick > lastTick) readings.delete(tick);
  }

  /** The value of a field in a frame, as inert data. Throws where it has none. */
  async valueAt(field: Field, frame: Frame, work: WorkOptions): Promise<unknown> {
    const { value, error } = await this.readFrame(field, inertCopyOf, frame, new Map(), work);
    if (value !== ABSENT) return value;
    if (!this.engine.canSimulate) throw needsCode(this.engine.replay, field.text);
    throw new RetickError("bad-path", error ?? field.fault ?? `There is nothing at ${field.text}.`, {
      path: field.text,
    });
  }

  private async watchOne(text: string, tick: number, frame: Frame, work: WorkOptions): Promise<Watched> {
    if (!this.watched.has(text)) this.watched.set(text, { field: new Field(text), readings: new Map() });
    const { field, readings } = this.watched.get(text)!;
    const { replay } = this.engine;
    const keep: Keep = (value, codec) =>
      field.isPath && !codec && isObject(value) ? value : inertCopyOf(value, codec);
    if (frame.tick !== tick && !(await this.needsState(field)))
      return { ...this.read(this.engine, field, keep, await replay.record(tick)), tick };
    const reading = await this.readFrame(field, keep, frame, readings, work);
    return { ...reading, tick: frame.tick, isUnhashed: field.isUnhashed };
  }

  /** `readings` keeps those that took a scan. */
  private async readFrame(
    field: Field,
    keep: Keep,
    frame: Frame,
    readings: KeptReadings,
    work: WorkOptions,
  ): Promise<Reading> {
    const { tick } = frame;
    const { replay, canSimulate, lastMachine } = this.engine;
    if (canSimulate && !lastMachine) await this.engine.frameAt(tick, { ...work, live: true });
    try {
      const state = { shown: frame.shown, encoded: () => frame.snapshot.shown, meets: Need.data };
      if (field.need === Need.data)
        return this.read(this.engine, field, keep, await replay.record(tick), state);
    } catch (error) {
      if (error !== RETRY) throw error;
    }
    if (!readings.has(tick)) {
      // Copying a large object for each of those ticks would cost more than it saves.
      const isSmall = ![...readings.values()].some(({ value }) => isObject(value));
      const goesFarBack = tick < this.watchedTick && !this.engineFor(field.need).restoresAnyState;
      const behind = goesFarBack && isSmall ? TICKS_KEPT_BEHIND : 0;
      const range = { firstTick: Math.max(replay.firstTick, tick - behind), lastTick: tick };
      const visit: Scan["visit"] = (at, status, [reading]) => void readings.set(at, { ...reading, status });
      readings.clear();
      await this.scan({ ...range, fields: [{ field, keep }], visit }, true, work);
    }
    const { status, ...reading } = readings.get(tick)!;
    // A keyframe may give the true state where a run from the first tick does not.
    if (status === "mismatch" && frame.status !== "mismatch")
      return { value: ABSENT, error: noHeap("This", tick).message };
    return reading;
  }

  private read(
    engine: ReplayEngine,
    field: Field,
    keep: Keep,
    record: TickRecord,
    state?: TickState,
  ): Reading {
    const evaluation = new Evaluation(engine, field, keep, record, state);
    let reading: Reading;
    try {
      reading = { value: evaluation.run() };
    } catch (thrown) {
      if (thrown === RETRY) throw thrown;
      const isAbsence = thrown instanceof AbsenceError;
      if (!isAbsence || !field.isPath || !state) field.fault ??= `${messageOf(thrown).replace(/\.$/, "")}.`;
      reading = isAbsence ? { value: ABSENT } : { value: ABSENT, error: messageOf(thrown) };
    }
    if (state?.isSpoilt) engine.discardState();
    // A value such as that of `!misspelt` does not show that the name is right.
    const missedName = field.expression?.missedName;
    if (missedName !== undefined) field.fault ??= `The state has no field ${missedName}.`;
    else if (reading.value !== ABSENT) field.hasHadValue = true;
    else if (!field.hasHadValue) field.fault ??= evaluation.explainAbsence();
    return reading;
  }

  private engineFor(need: Need): ReplayEngine {
    const { engine, engines } = this;
    if (need < Need.heap || !engine.canSimulate) return engine;
    if (!engines.has(need))
      engines.set(need, (need === Need.journal ? engine.instrumented(journaledCodeOf) : engine).withHeap);
    return engines.get(need)!;
  }
}
