import { equalBytes } from "../../bits/equal-bytes.ts";
import { isRetickError, RetickError } from "../../errors.ts";
import type { AmbientHandler, TickAmbient } from "../../simulation/ambient/handler.ts";
import { type AmbientPhase, type AmbientScope, describePhase } from "../../simulation/ambient/portable.ts";
import { realm } from "../../simulation/ambient/realm.ts";
import { ReplayedAmbient } from "../../simulation/ambient/replayed.ts";
import { type Code, codeSourceOf } from "../../simulation/code-source.ts";
import type { EmittedEvent } from "../../simulation/context.ts";
import { Machine } from "../../simulation/machine.ts";
import { encodeInert, isRestorable, type Snapshot } from "../../simulation/snapshot.ts";
import { simulationError } from "../../simulation/stack.ts";
import { damaged } from "../format/limits.ts";
import type { OutsideWrite, TickRecord } from "../tick-record.ts";
import type { Script } from "./script.ts";

/** A state to start from. */
export interface Start extends Snapshot {
  /** The engine does not restore this one, but goes back to it by checkpoints, with all that lies outside the state. */
  byCheckpoint?: true;
}

export interface ResimulationOptions {
  /** Starts from this state instead of the replay's first tick, if the code can restore it. */
  from?: Start;
  /** Wraps the handler that serves recorded values, to watch or change single calls. */
  intercept?(handler: AmbientHandler, phase: AmbientPhase): AmbientHandler;
}

/** For a replay that did not record the loading of its modules. They used native Math, so this engine's is the best guess. */
export function unwatchedLoading(scope: AmbientScope): AmbientHandler {
  const portable = new ReplayedAmbient(
    { ...scope, policy: "portable" },
    "loading",
    undefined,
    () => undefined,
  );
  return {
    math: (name, args) => realm().nativeMath[name](...args),
    read: (request) => portable.read(request),
  };
}

/** Makes the handlers that serve recorded values, and notes what the replay did not hold. */
class RecordedValues {
  readonly notices = new Map<string, string>();
  intercept: ResimulationOptions["intercept"];

  constructor(intercept: ResimulationOptions["intercept"]) {
    this.intercept = intercept;
  }

  handler(scope: AmbientScope, phase: AmbientPhase, recorded: TickAmbient | undefined): AmbientHandler {
    return this.intercepted(
      new ReplayedAmbient(scope, phase, recorded, (name) => this.noteMissing(name, phase)),
      phase,
    );
  }

  intercepted(handler: AmbientHandler, phase: AmbientPhase): AmbientHandler {
    return this.intercept ? this.intercept(handler, phase) : handler;
  }

  private noteMissing(name: string, phase: AmbientPhase): void {
    if (this.notices.has(name)) return;
    this.notices.set(
      name,
      `The code called ${name} ${describePhase(phase)} more often than the recorded run did. The extra calls returned portable values, because none were recorded for them.`,
    );
  }
}

/** A machine that a replay drives. Errors of the simulation come out as RetickErrors, with theirs as `cause`. */
export class Resimulation {
  readonly machine: Machine;
  /** The tick that the first outside write to be applied belongs to. */
  firstWriteTick: number | undefined;
  /** Whether one has replaced the state's objects, as a write to the generator alone does not. */
  hasRestoredWrite = false;
  private readonly script: Script;
  private readonly values: RecordedValues;
  /** The tick whose state has been through `save` already. */
  private savedTick: number | undefined;

  private constructor(machine: Machine, script: Script, values: RecordedValues) {
    this.script = script;
    this.machine = machine;
    this.values = values;
  }

  /** Loads a module instance, runs its `setup`, and reaches the first tick or `options.from`. */
  static async start(script: Script, code: Code, options: ResimulationOptions = {}): Promise<Resimulation> {
    const run = await Resimulation.prepare(script, code, options);
    if (options.from && run.machine.canRestore(options.from)) run.restore(options.from);
    else await run.reachFirstTick();
    return run;
  }

  /** As `start`, but it has no state yet. */
  static async prepare(script: Script, code: Code, options: ResimulationOptions): Promise<Resimulation> {
    const { header } = script;
    const values = new RecordedValues(options.intercept);
    const [assets, recorded] = [await script.assets(), await script.setupAmbient()];
    const instance = await codeSourceOf(code).load(
      (scope) =>
        header.loadingCaptured
          ? values.handler(scope, "loading", recorded.loading)
          : values.intercepted(unwatchedLoading(scope), "loading"),
      { likelyPolicy: header.ambient, nativePowers: !header.loadingCaptured },
    );
    const machine = new Machine(instance, {
      seed: header.seed,
      config: encodeInert(header.config),
      asset: (name) => assets.get(name),
      auditsFirst: options.from === undefined,
    });
    const resimulation = new Resimulation(machine, script, values);
    await machine
      .setup(values.handler(machine.scope, "setup", recorded.setup), () => recorded.setup)
      .catch((thrown: unknown) => {
        throw simulationError(thrown, "in setup", instance.locate);
      });
    if (header.versions.math !== instance.runtime.mathVersion) {
      values.notices.set(
        "version",
        "This code uses a different version of portable Math from the recorded run, so Math results may differ.",
      );
    }
    return resimulation;
  }

  get tick(): number {
    return this.machine.tick;
  }

  /** With the modules' variables, these lead to all that a step can read. */
  get roots(): unknown[] {
    const { simulation, state, random, config } = this.machine;
    return [simulation, state, random, config];
  }

  set intercept(intercept: ResimulationOptions["intercept"]) {
    this.values.intercept = intercept;
  }

  /** Where the replay could not give the code what it asked for. */
  get notices(): string[] {
    return [...this.values.notices.values()];
  }

  restore(snapshot: Snapshot, handler?: AmbientHandler): void {
    const { tick } = snapshot;
    if (!this.machine.canRestore(snapshot)) {
      throw new RetickError(
        "misuse",
        `The state of tick ${tick} cannot be restored with this code. Give the simulation \`save\` and \`load\`.`,
        { tick },
      );
    }
    this.guard(`while loading the state of tick ${tick}`, tick, () =>
      this.machine.restore(snapshot, handler),
    );
    this.savedTick = tick;
  }

  /** After the heap has been put back as it was at that tick. */
  resumeAt(tick: number, state: unknown): void {
    Object.assign(this.machine, { tick, state });
    this.savedTick = undefined;
  }

  /** A record's outside write puts back the whole recorded state; leave it out when trying other inputs. */
  step(record: TickRecord): EmittedEvent[] {
    const { machine } = this;
    const { tick } = record;
    this.repeatSave();
    this.savedTick = undefined;
    if (record.write) this.applyWrite(record.write);
    try {
      return machine.step(record.input, this.values.handler(machine.scope, tick, record.ambient));
    } catch (thrown) {
      throw simulationError(thrown, `at tick ${tick}`, machine.instance.locate, tick);
    }
  }

  hash(): number {
    return this.guard(`while showing the state of tick ${this.tick}`, this.tick, () => this.machine.hash());
  }

  /** Whether a hook that should only read has left the state with this hash. */
  stillHas(hash: number): boolean {
    try {
      return this.hash() === hash;
    } catch (error) {
      if (isSimulationFault(error)) return false;
      throw error;
    }
  }

  capture(restorable = true): Snapshot {
    if (restorable) this.savedTick = this.tick;
    return this.guard(`while saving the state of tick ${this.tick}`, this.tick, () =>
      this.machine.capture(restorable),
    );
  }

  /** Whether the current state has its tick's recorded hash; undefined where the tick has none. */
  matches({ hash }: Pick<TickRecord, "hash">): boolean | undefined {
    return hash === undefined ? undefined : hash === this.hash();
  }

  /** With `inspect`, no hash calls `save`, so a side effect that it had on the recorded run would be missed. */
  private repeatSave(): void {
    const { machine, tick } = this;
    const { save, inspect, snapshots } = machine.simulation;
    if (!save || !inspect || snapshots === false || tick === this.savedTick || !this.script.wasSavedAt(tick))
      return;
    this.guard(`while saving the state of tick ${tick}`, tick, () =>
      machine.observe(() => machine.simulation.save?.(machine.state)),
    );
  }

  async reachFirstTick(): Promise<void> {
    const { machine, script, values } = this;
    const { firstTick, startsWithInit } = script.header;
    const { ambient } = await script.record(firstTick);
    if (startsWithInit) {
      await machine.init(values.handler(machine.scope, 0, ambient)).catch((thrown: unknown) => {
        throw simulationError(thrown, "in init", machine.instance.locate, 0);
      });
      return;
    }
    const first = await script.recordedState(firstTick);
    if (!first) throw damaged("The replay starts in mid-game, but lacks the state of its first tick.");
    // A run that started from a snapshot noted what its `load` read. In any other, no value is missing.
    const { scope } = machine;
    const isNoted = ambient !== undefined && scope.policy !== "forbid";
    this.restore(
      first,
      isNoted ? new ReplayedAmbient(scope, firstTick, ambient, () => undefined) : undefined,
    );
  }

  private applyWrite({ before, after }: OutsideWrite): void {
    const { machine } = this;
    const { save, inspect } = machine.simulation;
    if (equalBytes(before.shown, after.shown)) machine.random.setState(after.random);
    // What `snapshots: false` keeps outside a plain state is right as it stands.
    else if (machine.canRestore(after) || (!save && !inspect && isRestorable(after))) {
      this.guard("while applying a write", after.tick, () => machine.restore(after));
      this.hasRestoredWrite = true;
    } else {
      const notice = `The game changed the state between steps, before tick ${after.tick + 1}. That write cannot be applied again, because this simulation's state cannot be restored.`;
      if (!this.values.notices.has("write")) this.values.notices.set("write", notice);
      return;
    }
    this.firstWriteTick ??= after.tick + 1;
  }

  private guard<Result>(when: string, tick: number, work: () => Result): Result {
    try {
      return work();
    } catch (thrown) {
      throw simulationError(thrown, when, this.machine.instance.locate, tick);
    }
  }
}

const SIMULATION_FAULTS: readonly string[] = [
  "simulation-threw",
  "unsupported-state",
  "async-step",
  "forbidden-ambient",
];

/** Whether the code cannot be loaded at all. */
export function isLoadFault(error: unknown): error is RetickError {
  return isRetickError(error, "bad-simulation") || isRetickError(error, "newer-format");
}

/** Whether the simulation's code failed, as opposed to the file or the caller. */
export function isSimulationFault(error: unknown): error is RetickError {
  return SIMULATION_FAULTS.includes((error as RetickError | undefined)?.code ?? "");
}
