// Two instances that show the same state may have come to it in different ways: one was restored, or has played a
// match before, or was drawn between its steps. A history says which, so that the same heap can be made again.
import type { ReplayEngine, TickResult } from "../../replay/engine/engine.ts";
import {
  isSimulationFault,
  Resimulation,
  type ResimulationOptions,
} from "../../replay/engine/resimulation.ts";
import type { Script } from "../../replay/engine/script.ts";
import type { TickRecord, WorkOptions } from "../../replay/index.ts";
import { SceneRecorder } from "../../simulation/drawing.ts";
import type { CodeSource, Snapshot } from "../../simulation/index.ts";

export interface History extends Pick<ResimulationOptions, "intercept"> {
  script: Script;
  /** It begins by restoring this, and not as the script does. */
  from?: Snapshot;
  /** What its module instance has played before. */
  earlierRuns?: readonly Script[];
  /** The hooks that are called after a tick. Without it, `save` is called where the recorded run called it. */
  hooksAfter?(tick: number): readonly Hook[];
  /** Where the run goes back to this tick: the steps that it takes before it does. */
  predictionsAfter?(tick: number): readonly TickRecord[] | undefined;
}

export type Hook = "save" | "inspect" | "draw";

/** One call into the game. "loading" covers its modules and `setup`. */
export interface Act {
  kind: Hook | "loading" | "init" | "step" | "load" | "prediction";
  tick: number;
  isInEarlierRun: boolean;
}

export interface ActObserver {
  before?(act: Act, run: Resimulation | undefined): void;
  after?(act: Act, run: Resimulation): void;
}

export function describeAct({ kind, tick, isInEarlierRun }: Act): string {
  if (kind === "loading") return "as the game loaded";
  const run = isInEarlierRun ? " of the run before" : "";
  if (kind === "init") return `in \`init\`${run}`;
  if (kind === "prediction") return `in a predicted tick ${tick}, which was rolled back`;
  return `${kind === "step" ? "" : `in \`${kind}\` `}at tick ${tick}${run}`;
}

function callHook({ machine }: Resimulation, hook: Hook): void {
  const { simulation, state } = machine;
  try {
    machine.observe(() =>
      hook === "draw" ? simulation.draw?.(state, new SceneRecorder()) : simulation[hook]?.(state),
    );
  } catch {
    // What it wrote before it threw stays, as it would in a game.
  }
}

/** A module instance that goes through a history. */
export class Playback {
  run!: Resimulation;
  /** The tick that comes next; 0 until `init` has run. */
  nextTick = 0;
  observer: ActObserver;
  private readonly engine: ReplayEngine;
  private readonly history: History;
  private readonly work: WorkOptions;
  private isInEarlierRun = false;

  constructor(engine: ReplayEngine, history: History, work: WorkOptions, observer: ActObserver = {}) {
    this.engine = engine;
    this.history = history;
    this.work = work;
    this.observer = observer;
  }

  /** Plays the earlier runs, and stands before `init` or after the first restore. */
  async start(code: CodeSource): Promise<this> {
    const { history } = this;
    const earlierRuns = history.earlierRuns ?? [];
    const loading = this.announce("loading", 0);
    await this.prepare(earlierRuns[0] ?? history.script, code);
    this.observer.after?.(loading, this.run);
    const { instance } = this.run.machine;
    const sameInstance = { locate: code.locate, load: async () => instance };
    for (const [index, script] of earlierRuns.entries()) {
      this.isInEarlierRun = true;
      await this.begin(script, undefined);
      const step = (record: TickRecord): void =>
        void this.perform("step", record.tick, () => this.run.step(record));
      await this.engine
        .advance({ tick: this.run.tick, step }, { script, to: Number.MAX_SAFE_INTEGER, work: this.work })
        .catch(ignoreFault);
      this.isInEarlierRun = false;
      await this.prepare(earlierRuns[index + 1] ?? history.script, sameInstance);
    }
    if (history.from || !history.script.header.startsWithInit) await this.beginOwnRun();
    return this;
  }

  /** Goes on until this tick comes next. */
  async standBefore(tick: number): Promise<void> {
    if (this.nextTick === 0 && tick > 0) await this.beginOwnRun();
    if (this.nextTick >= tick) return;
    const step = (record: TickRecord): void => {
      this.step(record);
      this.afterTick();
    };
    await this.engine.advance(
      { tick: this.run.tick, step },
      { script: this.history.script, to: tick - 1, work: this.work },
    );
  }

  /** Goes on to the end of this tick. It is undefined if the game fails on the way. */
  async resultAt(tick: number): Promise<TickResult | undefined> {
    try {
      await this.standBefore(tick);
      if (this.nextTick === 0) await this.begin(this.history.script, undefined);
      else if (this.nextTick === tick) this.step(await this.history.script.record(tick));
      return this.run.hash();
    } catch (error) {
      ignoreFault(error);
      return this.nextTick >= tick ? "threw" : undefined;
    }
  }

  private async prepare(script: Script, code: CodeSource): Promise<void> {
    // The saves are acts of their own here.
    this.run = await Resimulation.prepare({ ...script, wasSavedAt: () => false }, code, {
      intercept: this.history.intercept,
    });
  }

  private async begin({ header }: Script, from: Snapshot | undefined): Promise<void> {
    const act = this.announce(
      from || !header.startsWithInit ? "load" : "init",
      from?.tick ?? header.firstTick,
    );
    if (from) this.run.restore(from);
    else await this.run.reachFirstTick();
    this.observer.after?.(act, this.run);
  }

  private async beginOwnRun(): Promise<void> {
    const { script, from } = this.history;
    await this.begin(script, from);
    this.nextTick = this.run.tick + 1;
    this.afterTick(from !== undefined || !script.header.startsWithInit);
  }

  private step(record: TickRecord): void {
    this.perform("step", record.tick, () => this.run.step(record));
    this.nextTick = record.tick + 1;
  }

  private afterTick(wasRestored = false): void {
    const { run, history } = this;
    const { tick } = run;
    const { inspect, snapshots } = run.machine.simulation;
    const isSaved = inspect && snapshots !== false && !wasRestored && history.script.wasSavedAt(tick);
    for (const hook of history.hooksAfter?.(tick) ?? (isSaved ? (["save"] as const) : []))
      this.perform(hook, tick, () => callHook(run, hook));
    const predictions = history.predictionsAfter?.(tick);
    if (!predictions) return;
    const snapshot = this.perform("save", tick, () => run.capture());
    try {
      for (const record of predictions) this.perform("prediction", record.tick, () => run.step(record));
    } catch (error) {
      ignoreFault(error);
    }
    if (run.machine.canRestore(snapshot)) this.perform("load", tick, () => run.restore(snapshot));
  }

  private announce(kind: Act["kind"], tick: number): Act {
    const act = { kind, tick, isInEarlierRun: this.isInEarlierRun };
    this.observer.before?.(act, this.run);
    return act;
  }

  private perform<Result>(kind: Act["kind"], tick: number, call: () => Result): Result {
    const act = this.announce(kind, tick);
    try {
      return call();
    } finally {
      this.observer.after?.(act, this.run);
    }
  }
}

export function ignoreFault(error: unknown): undefined {
  if (!isSimulationFault(error)) throw error;
}
