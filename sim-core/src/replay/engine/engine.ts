// The replay engine is the one way to a run's states. It owns the run's code, its restore points and the status of
// each tick, and all stepping goes through it. The player, `verify`, `fork` and the analyses are its clients:
//
// - `frameAt` and `scan` give what happened, at one tick or over a range. They share a cursor and a cache.
// - `restorePoints` lists where a run of its own may start; reproduction.ts finds the one that gives a tick as recorded.
// - `run` plays a range on a module instance of its own, perhaps with other inputs or code, for an experiment.
// - `experiment` lends the run as it stood at a tick, and `instrumented` gives an engine for a rewrite of the code.
import { RetickError } from "../../errors.ts";
import { exposedCodeOf, heapOf } from "../../instrument/exposed-code.ts";
import { isRewritten, type RewrittenCode } from "../../instrument/rewritten-code.ts";
import { type Code, type CodeSource, codeSourceOf } from "../../simulation/code-source.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import type { Machine } from "../../simulation/machine.ts";
import { type Snapshot, withKeysOf } from "../../simulation/snapshot.ts";
import type { StateStatus } from "../../state/index.ts";
import { assertNotImported, type Replay } from "../reading/replay.ts";
import { RewindWatch } from "../reading/rewind-watch.ts";
import type { TickRange, TickRecord } from "../tick-record.ts";
import { reportProgress, serialQueue, type WorkOptions } from "../work.ts";
import { tickToPrefetch, uncachedTicksBefore } from "./capture-plan.ts";
import { Cursor } from "./cursor.ts";
import { type ExperimentOptions, Experiments, type LentRun } from "./experiments.ts";
import { type Frame, makeFrame } from "./frame.ts";
import { loanOf, runsOnOtherBuild } from "./loan.ts";
import { isLoadFault, isSimulationFault, Resimulation, type ResimulationOptions } from "./resimulation.ts";
import { type RestorePoint, RestorePoints, restoresAnyState } from "./restore-points.ts";
import { beginsAlike, type Script } from "./script.ts";
import { type CachedState, SnapshotCache } from "./snapshot-cache.ts";
import { type Steppable, Stepper, type TickObserver } from "./stepper.ts";
import { TrueHashes } from "./true-hashes.ts";

/** It must give the same states as the bundle. */
export type Rewrite = (bundle: SimulationBundle) => RewrittenCode;

export interface EngineOptions {
  /** Used in place of the replay's own code. */
  code?: Code;
  /** Runs the simulation's `draw` for each frame. */
  draw?: boolean;
  /** For the states kept between keyframes, and again for checkpoints. Without it, 16 to 96 MiB, and 320 MiB. */
  snapshotBudgetBytes?: number;
  /** Later ticks are a branch, which no live run had, and are shown as unverified. For a fork, its own tick. */
  unverifiedAfter?: number;
  /** Applied to code that is a bundle. */
  rewrite?: Rewrite;
  /** Takes checkpoints from the first move on, where snapshots cannot restore the game. Otherwise, once going back has cost enough. */
  goesBack?: boolean;
  /** Restores no snapshot, and runs the rewritten code, so that each machine's instance has a `Heap`. */
  exposesHeap?: boolean;
}

export interface FrameOptions extends WorkOptions {
  /** With `false`, an engine that draws may leave this frame's drawing out, which is quicker. */
  draw?: boolean;
  /** Runs the code even where the file or the cache has the state, so that `machine` is there. */
  live?: boolean;
  /** Keeps no states on the way that could only be shown, for a client that always needs the machine. */
  keepsOnlyRestorable?: boolean;
}

export interface FoundFrame {
  frame: Frame;
  /** Holds exactly this state until the engine's next move. Undefined where no code ran, or it gave another state. */
  machine: Machine | undefined;
}

/** One tick of a scan. It has the machine while that holds the tick's state, and otherwise a snapshot. */
export type ScannedTick = { record: TickRecord; status: StateStatus } & (
  { machine: Machine; snapshot?: undefined } | { machine?: undefined; snapshot: Snapshot }
);

export interface ScanObserver extends Pick<TickObserver<never>, "onPause" | "work"> {
  /** `true` ends the scan. An observer that has changed the machine's state must call `discardState`. */
  onTick(scanned: ScannedTick): boolean | void;
}

export interface RunOptions extends ResimulationOptions, TickObserver<Resimulation> {
  to: number;
  /** In place of the engine's own. */
  script?: Script;
  code?: Code;
}

/** A tick's hash, or that its step threw. */
export type TickResult = number | "threw";

export class ReplayEngine {
  readonly replay: Replay;
  private readonly options: EngineOptions;
  private readonly cache: SnapshotCache;
  private readonly points: RestorePoints;
  private readonly stepper = new Stepper();
  private readonly queue = serialQueue();
  private readonly rewinds: RewindWatch;
  private readonly trueHashes = new TrueHashes(this);
  private readonly experiments = new Experiments(() => this.variant({ draw: false, goesBack: true }));
  private readonly instrumentedEngines = new WeakMap<Rewrite | RewrittenCode, ReplayEngine>();
  private cursor: Cursor | undefined;
  private heapEngine: ReplayEngine | undefined;
  private rewritten: RewrittenCode | undefined;

  constructor(replay: Replay, options: EngineOptions = {}) {
    this.replay = replay;
    this.options = options;
    this.rewinds = new RewindWatch(replay);
    this.cache = new SnapshotCache(options.snapshotBudgetBytes);
    this.points = new RestorePoints(replay, this.cache, options.snapshotBudgetBytes);
    this.points.expectsToGoBack = options.goesBack === true || options.exposesHeap === true;
    this.points.needsHeap = options.exposesHeap === true;
    if (options.exposesHeap) this.points.strategy = "from-start";
  }

  /** Another engine for the same run and code. */
  variant(options: EngineOptions): ReplayEngine {
    return new ReplayEngine(this.replay, { ...this.options, ...options });
  }

  /** The engine that runs this rewrite of the code, with checkpoints of its own. It lasts as long as the rewrite. */
  instrumented(rewrite: Rewrite | RewrittenCode): ReplayEngine {
    const engine =
      this.instrumentedEngines.get(rewrite) ??
      this.variant({ draw: false, rewrite: typeof rewrite === "function" ? rewrite : () => rewrite });
    this.instrumentedEngines.set(rewrite, engine);
    return engine;
  }

  /**
   * The engine whose machines ran from the first tick and have a `Heap`. It is this one, unless this restores
   * snapshots or calls a `draw`, whose writes outside the state would stay.
   */
  get withHeap(): ReplayEngine {
    const draws = this.options.draw && (!this.lastMachine || this.lastMachine.simulation.draw);
    if (this.restoresAnyState || draws)
      return (this.heapEngine ??= this.variant({ exposesHeap: true, draw: false }));
    this.points.needsHeap = this.points.expectsToGoBack = true;
    return this;
  }

  /** The machine that ran last, for its classes and its module instance. It may hold any state. */
  get lastMachine(): Machine | undefined {
    return this.cursor?.lastMachine;
  }

  /** False where going back means starting again from far before. */
  get restoresAnyState(): boolean {
    return restoresAnyState(this.points.strategy);
  }

  /** What the recorded run was given. */
  get script(): Script {
    return this.points.script;
  }

  /** False for a replay with no code, of which only the recorded states can be shown. */
  get canSimulate(): boolean {
    return (this.options.code !== undefined && !this.replay.header.imported) || this.replay.hasCode;
  }

  get stepCount(): number {
    return this.stepper.stepCount;
  }

  get cachedBytes(): number {
    return this.cache.byteLength;
  }

  get usesCheckpoints(): boolean {
    return this.canSimulate && this.points.usesCheckpoints;
  }

  get checkpointBytes(): number {
    return this.points.checkpoints.byteLength;
  }

  /** The code that was given, or else the replay's own. */
  async code(): Promise<CodeSource> {
    assertNotImported(this.replay);
    const code = this.options.code ?? (await this.replay.code());
    const { rewrite } = this.options;
    const bundle = code && codeSourceOf(code).bundle;
    if (rewrite && bundle) return (this.rewritten ??= rewrite(bundle));
    if (code) return codeSourceOf(code);
    throw new RetickError("no-code", "The replay holds no code to re-simulate with.", {
      remedyCode: "give-code",
    });
  }

  /** The tick itself, or without code the last one before it whose state is in the file. */
  nearestTick(tick: number): number {
    return this.canSimulate ? tick : (this.replay.recordedTickAtOrBefore(tick) ?? tick);
  }

  /** Calls that overlap take turns. */
  frameAt(tick: number, options: FrameOptions = {}): Promise<FoundFrame> {
    return this.inTurn(() => this.findFrame(tick, options));
  }

  /** The hash that the record's tick had, if the file holds it or the code reproduces the ticks around it. */
  trueHash(record: TickRecord, work?: WorkOptions): Promise<number | undefined> {
    this.dropRolledBack();
    return this.trueHashes.at(record, work);
  }

  /** The state that happened at this tick in a form that can be restored, if it can be had. */
  async restorableState(tick: number, work: WorkOptions): Promise<Snapshot | undefined> {
    if (!this.replay.header.snapshots) return undefined;
    const { frame, machine } = await this.frameAt(tick, {
      ...work,
      live: this.replay.keyframeTickAtOrBefore(tick) !== tick,
    });
    if (machine) {
      const snapshot = frame.status === "mismatch" ? undefined : machine.capture();
      return snapshot && machine.canRestore(snapshot) ? snapshot : undefined;
    }
    return this.isRecorded(tick) && (await this.points.isRestorable(frame.snapshot))
      ? frame.snapshot
      : undefined;
  }

  /** For idle time while the user steps back from this tick: does a part of the work that later steps will need. */
  async prefetchBefore(tick: number, work: WorkOptions): Promise<void> {
    if (!this.canSimulate) return;
    if (this.restoresAnyState) {
      const earlier = tickToPrefetch(tick);
      if (earlier >= this.replay.firstTick) await this.frameAt(earlier, { ...work, draw: false });
      return;
    }
    await this.inTurn(async () => {
      for (const earlier of uncachedTicksBefore(tick, this.cache, this.points.checkpoints))
        await this.moveCursor(earlier, work);
    });
  }

  /**
   * For idle time: takes the next checkpoint that the run lacks. Gives the tick up to which they reach, which is the
   * last one when there is no more to do, or undefined where the run has no use for them.
   */
  extendCheckpoints(work?: WorkOptions): Promise<number | undefined> {
    return this.inTurn(async () => {
      const { points, replay } = this;
      const { checkpoints } = points;
      if (!this.usesCheckpoints || !(await this.code()).bundle) return undefined;
      if (!checkpoints.run) this.discardState();
      const tick = Math.min(
        replay.lastTick,
        (checkpoints.lastTick ?? replay.firstTick) + checkpoints.interval,
      );
      if (tick === checkpoints.lastTick || tick === replay.firstTick) return tick;
      await this.moveCursor(tick, work);
      if (this.cursor?.run && this.cursor.run === checkpoints.run) checkpoints.take(tick);
      return points.usesCheckpoints ? tick : undefined;
    });
  }

  /** Visits each tick of a range once, in order, and copies no state. Without code, only the recorded ticks. */
  scan({ firstTick, lastTick }: TickRange, { onTick, onPause, work }: ScanObserver): Promise<void> {
    return this.inTurn(async () => {
      let next = firstTick;
      const visit = (scanned: ScannedTick): boolean => {
        next = onTick(scanned) ? Infinity : scanned.record.tick + 1;
        return next === Infinity;
      };
      const visitStepped = ({ machine }: Resimulation, record: TickRecord): boolean =>
        visit({ record, machine, status: this.statusOf(record, record.hash, false) });
      const onProgress = (): Promise<void> =>
        reportProgress(work, next - firstTick, lastTick + 1 - firstTick);
      // Another build may go wrong between two hashes, which only `findFrame` looks into.
      const judgesEachTick = runsOnOtherBuild(this.replay) && this.replay.header.hashEvery > 1;
      for (;;) {
        if (!this.canSimulate) next = this.replay.recordedTickAfter(next - 1) ?? Infinity;
        if (next > lastTick || visit(await this.findScanned(next, next === firstTick, { onProgress })))
          return;
        // From a tick that does not match, the next round looks for another way to it.
        if (!judgesEachTick)
          await this.cursor?.stepOn(lastTick, { onTick: visitStepped, onPause, work: { onProgress } });
        if (next > lastTick) return;
        await onPause?.();
        await onProgress();
      }
    });
  }

  /** Forgets the running state, after something other than a step has written to it. */
  discardState(): void {
    if (this.cursor) this.cursor.run = undefined;
  }

  /** Lends the run as it stood at a tick. Nothing that `use` does to it is seen afterwards. */
  experiment<Result>(
    options: ExperimentOptions,
    use: (lent: LentRun) => Result | Promise<Result>,
  ): Promise<Result> {
    return this.experiments.lend(options, use);
  }

  /** For `Experiments`: goes to a tick and gives up the run, which is then the caller's until the next move. */
  takeRun(tick: number, work: WorkOptions | undefined, keepsIt = false): Promise<Resimulation> {
    return this.inTurn(async () => {
      const { checkpoints, needsHeap } = this.points;
      if (checkpoints.run) checkpoints.run.intercept = undefined;
      // As a move, it leaves snapshots on the way when experiments work backward tick by tick.
      await this.moveCursor(tick, work, !this.restoresAnyState);
      const { run } = this.cursor!;
      if (run && run === checkpoints.run) checkpoints.take(tick);
      if (!keepsIt) this.discardState();
      const code = await this.code();
      const exposes = needsHeap && code.bundle !== undefined;
      if (run?.tick === tick && (!exposes || heapOf(run.machine.instance))) return run;
      return this.run({ code: exposes ? exposedCodeOf(code) : code, to: tick, work });
    });
  }

  /** The points from which a run of its own may reach this tick, from the cheapest to the surest. */
  restorePoints(tick: number): AsyncIterable<RestorePoint> {
    this.dropRolledBack();
    return this.points.fallbacks(tick);
  }

  /**
   * Loads a fresh module instance, and brings it to the first tick or to `options.from`. A run that starts by
   * checkpoint shares its instance, and lasts only until the next such start.
   */
  async start(options: Omit<RunOptions, "to"> = {}): Promise<Resimulation> {
    const { script = this.script, code = await this.code(), from, intercept, work } = options;
    if (!from?.byCheckpoint) return Resimulation.start(script, code, options);
    const own = await this.code();
    const isRewrite = isRewritten(code) && code.bundle === own.bundle;
    // A checkpoint holds the code and all that `init` was given, so with others the run starts at the beginning.
    if ((code !== own && !isRewrite) || !(await beginsAlike(script, this.script)))
      return Resimulation.start(script, code, { intercept });
    const engine = code === own ? this : this.instrumented(code as RewrittenCode);
    const run = await engine.experiment({ tick: from.tick, heap: true, work }, (lent) => lent.run);
    run.intercept = intercept;
    return run;
  }

  /** Starts a run and steps it up to `options.to`. `onTick` is called for the tick that it starts at too. */
  async run(options: RunOptions): Promise<Resimulation> {
    const { script = this.script } = options;
    const run = await this.start(options);
    if (!options.onTick?.(run, await script.record(run.tick))) await this.advance(run, options);
    return run;
  }

  /** Steps a run that is under way up to `options.to`. Gives `true` if the observer stopped it. */
  advance<Run extends Steppable>(
    run: Run,
    options: TickObserver<Run> & { to: number; script?: Pick<Script, "records"> },
  ): Promise<boolean> {
    return this.stepper.advance(run, options.script ?? this.script, options.to, options);
  }

  /** How the tick `options.to` comes out in such a run; undefined if the run does not get that far. */
  async resultOf(
    options: RunOptions,
    measure = (run: Resimulation): number => run.hash(),
  ): Promise<TickResult | undefined> {
    try {
      return measure(await this.run(options));
    } catch (error) {
      if (!isSimulationFault(error)) throw error;
      return (error.tick ?? options.to) === options.to ? "threw" : undefined;
    }
  }

  /** `Replay.readAppended`, between two moves. */
  readAppended(): Promise<boolean> {
    return this.queue(() => this.replay.readAppended());
  }

  private inTurn<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.queue(() => {
      this.dropRolledBack();
      return task();
    });
  }

  /** In a file that is still being written, a rollback may have undone ticks that were simulated already. */
  private dropRolledBack(): void {
    const tick = this.rewinds.take();
    if (tick === Infinity) return;
    for (const holder of [this.cache, this.points.checkpoints, this.trueHashes, this.cursor])
      holder?.dropAfter(tick);
  }

  /** The status of a state with this hash at the record's tick. */
  private statusOf(
    { tick, hash: recordedHash }: TickRecord,
    hash: number | undefined,
    isFromFile: boolean,
  ): StateStatus {
    const { replay, options } = this;
    if (recordedHash !== undefined && recordedHash !== hash) return "mismatch";
    if (tick > (options.unverifiedAfter ?? replay.header.fork?.tick ?? Infinity)) return "unverified";
    if (isFromFile) return "recorded";
    return recordedHash === undefined ? "unverified" : "verified";
  }

  private isRecorded(tick: number): boolean {
    return this.replay.recordedTickAtOrBefore(tick) === tick;
  }

  /** A recorded state always wins. What the code gave comes along only if it is that same state. */
  private async findFrame(tick: number, options: FrameOptions): Promise<FoundFrame> {
    const { replay } = this;
    const record = await replay.record(tick);
    const recorded = await replay.recordedState(tick);
    if (!recorded && !this.canSimulate) throw this.notRecorded(tick);
    const expectedHash = recorded?.hash ?? record.hash;
    const draws = this.options.draw === true && options.draw !== false;
    let simulated: CachedState | undefined;
    let machine: Machine | undefined;
    let notices: string[] = [];
    if (this.canSimulate && (!recorded || options.live || draws)) {
      const cursor = (this.cursor ??= await this.makeCursor());
      try {
        simulated = options.live ? undefined : cursor.cachedAt(tick, draws);
        if (!simulated) {
          const isPrefetch = options.keepsOnlyRestorable && !this.restoresAnyState;
          simulated = await cursor.moveTo({ tick, expectedHash, work: options, isPrefetch }, draws);
          machine = cursor.run?.machine;
        }
        notices = cursor.notices(simulated.snapshot.hash !== expectedHash);
      } catch (error) {
        if (!recorded || !(isLoadFault(error) || isSimulationFault(error))) throw error;
        notices = [(error as RetickError).message];
      }
    }
    const snapshot = recorded ?? simulated!.snapshot;
    const isSame = simulated?.snapshot.hash === snapshot.hash;
    let status = this.statusOf({ ...record, hash: expectedHash }, snapshot.hash, recorded !== undefined);
    if (!recorded && runsOnOtherBuild(replay) && snapshot.hash !== (await this.trueHash(record, options))) {
      status = "mismatch";
      const { lenderName } = loanOf(replay)!;
      notices = [
        `This state was simulated with the code of ${lenderName}, and the recorded hashes do not confirm it.`,
        ...notices,
      ];
    }
    const drawing = isSame ? simulated?.drawing : undefined;
    return {
      frame: makeFrame(
        { status, snapshot: withKeysOf(replay.header, snapshot), drawing, notices },
        tick >= replay.firstInputTick ? record.input : undefined,
      ),
      machine: isSame ? machine : undefined,
    };
  }

  private async findScanned(tick: number, isFirst: boolean, work: WorkOptions): Promise<ScannedTick> {
    const record = await this.replay.record(tick);
    const { frame, machine } = await this.findFrame(tick, { ...work, live: true, draw: false });
    // A scan says "recorded" only where it had to continue from the file's state.
    const status = isFirst && frame.status === "recorded" ? "verified" : frame.status;
    if (machine) return { record, status, machine };
    const run = this.cursor?.run;
    return run?.tick === tick && (await this.prefersSimulated(tick))
      ? { record, status: "mismatch", machine: run.machine }
      : { record, status: frame.status, snapshot: frame.snapshot };
  }

  /**
   * Another build may show its state in another shape, through a changed `inspect`. Recorded states mixed in
   * with its own would then look like changes. So they are used only where the file has several in a row, and the build
   * reproduced the first tick.
   */
  private async prefersSimulated(tick: number): Promise<boolean> {
    const { header, firstTick } = this.replay;
    const isOwnBuild =
      !this.options.code ||
      (header.codeHash !== undefined && (await this.code()).bundle?.hash === header.codeHash);
    const isAlone = !this.isRecorded(tick - 1) && !this.isRecorded(tick + 1);
    return !isOwnBuild && (isAlone || this.cursor?.divergenceTick === firstTick);
  }

  private async moveCursor(tick: number, work: WorkOptions | undefined, isPrefetch = true): Promise<void> {
    const cursor = (this.cursor ??= await this.makeCursor());
    await cursor.moveTo(
      { tick, expectedHash: (await this.replay.record(tick)).hash, work, isPrefetch },
      false,
    );
  }

  private async makeCursor(): Promise<Cursor> {
    const { replay, points, cache, stepper, options } = this;
    return new Cursor({
      replay,
      points,
      cache,
      stepper,
      code: await this.code(),
      draws: options.draw ?? false,
    });
  }

  private notRecorded(tick: number): RetickError {
    const nearest = [this.replay.recordedTickAtOrBefore(tick), this.replay.recordedTickAfter(tick)].filter(
      (near) => near !== undefined,
    );
    const [subject, ticks] =
      nearest.length > 1
        ? ["states are", `ticks ${nearest.join(" and ")}`]
        : ["state is", `tick ${nearest[0]}`];
    if (this.replay.header.imported) {
      const message = `The dump lacks tick ${tick}. The nearest ${subject} at ${ticks}.`;
      return new RetickError("tick-range", message, { tick });
    }
    return new RetickError(
      "no-code",
      `The replay holds no code, so it cannot simulate tick ${tick}. The nearest recorded ${subject} at ${ticks}.`,
      { tick, remedyCode: "give-code" },
    );
  }
}
