// The cursor is the one re-simulation that an engine keeps between seeks. To reach a tick it steps on, or restores
// the nearest state or checkpoint first. If the recorded hash then differs, it tries the surer restore points, and
// keeps to the strategy that worked. Where even a run from the start diverges, the fault is not in the restore: it
// notes that tick, and looks no further for any tick after it.
import type { RetickError } from "../../errors.ts";
import { exposedCodeOf } from "../../instrument/exposed-code.ts";
import type { CodeSource } from "../../simulation/code-source.ts";
import type { Machine } from "../../simulation/machine.ts";
import type { Drawing } from "../../simulation/scene.ts";
import type { Snapshot } from "../../simulation/snapshot.ts";
import type { Replay } from "../reading/replay.ts";
import { realTimeMs } from "../recording/host-facts.ts";
import type { TickRecord } from "../tick-record.ts";
import type { WorkOptions } from "../work.ts";
import { planCaptures } from "./capture-plan.ts";
import { isWorthRewriting } from "./checkpoints.ts";
import { describeCheckpointFault, describeFallback } from "./fallback-notices.ts";
import { Painter } from "./painter.ts";
import { isSimulationFault, Resimulation } from "./resimulation.ts";
import { type RestorePoint, type RestorePoints, restoresAnyState } from "./restore-points.ts";
import type { CachedState, SnapshotCache } from "./snapshot-cache.ts";
import type { Stepper, TickObserver } from "./stepper.ts";

/** Stepping on by this many ticks is taken to cost no more than a restore and the steps after it. */
const CHEAP_STEPS = 8;
/** Memory that `load` takes from a WebAssembly module comes back only with the module. */
const RESTORES_PER_INSTANCE = 256;

export interface CursorParts {
  replay: Replay;
  code: CodeSource;
  points: RestorePoints;
  cache: SnapshotCache;
  stepper: Stepper;
  /** Whether any frame may be asked for with its drawing. */
  draws: boolean;
}

interface Target {
  tick: number;
  expectedHash: number | undefined;
  work: WorkOptions | undefined;
  /** Work ahead of time, which does not move the playhead. */
  isPrefetch?: boolean;
}

interface Attempt {
  /** Undefined where the cursor stepped on from where it was. */
  point: RestorePoint | undefined;
  matches: boolean;
  /** The state where it ended, unless the code failed. */
  snapshot?: Snapshot;
  error?: RetickError;
  /** Whether the state was already wrong when `load` returned it. */
  isLoadWrong?: boolean;
}

export class Cursor {
  /** Undefined once something has changed its state. */
  run: Resimulation | undefined;
  lastMachine: Machine | undefined;
  /** The first tick that even a run from the start gets wrong. */
  divergenceTick = Infinity;
  private readonly parts: CursorParts;
  private readonly painter = new Painter();
  /** Whether the last hash that could be compared differed. */
  private hasDiverged = false;
  /** A rollback has undone the tick that `run` is at, so it can only be used to restore another state into. */
  private isRolledBack = false;
  /** The last tick that was restored, or whose hash matched. */
  private trustedTick = -1;
  private restoreCount = 0;
  private playheadTick = -1;
  private fallbackNotice: string | undefined;
  private runNotices: string[] = [];

  constructor(parts: CursorParts) {
    this.parts = parts;
  }

  notices(isMismatch: boolean): string[] {
    const divergence = `Re-simulated from the start, this code diverges from the recording at tick ${this.divergenceTick}.`;
    return [
      isMismatch && this.divergenceTick !== Infinity ? divergence : undefined,
      this.fallbackNotice,
      ...this.runNotices,
      this.painter.notice,
    ].filter((notice) => notice !== undefined);
  }

  /** Forgets what it knows of the ticks that a rollback has undone. */
  dropAfter(tick: number): void {
    this.isRolledBack ||= this.run !== undefined && this.run.tick > tick;
    this.trustedTick = Math.min(this.trustedTick, tick);
    if (this.divergenceTick > tick) this.divergenceTick = Infinity;
  }

  /** A state that can be shown without running code. It has its drawing only where it cannot be restored. */
  cachedAt(tick: number, draws: boolean): CachedState | undefined {
    const { points, cache } = this.parts;
    return !draws || !restoresAnyState(points.strategy) ? cache.at(tick) : undefined;
  }

  /** Simulates up to this tick. If no restore point reproduces the recording, the result is a state that differs from it. */
  async moveTo(target: Target, draws: boolean): Promise<CachedState> {
    const { tick } = target;
    const { points, stepper, code } = this.parts;
    if (tick < this.playheadTick && isWorthRewriting(code, stepper.stepCount)) points.expectsToGoBack = true;
    let attempt = await this.attempt(target, await this.restorePointFor(tick));
    if (!attempt.matches && !attempt.point) {
      // What went wrong before a recorded state says nothing against a restore of that state.
      const nearer = await points.nearest(tick, this.trustedTick);
      if (nearer.snapshot) attempt = await this.attempt(target, nearer);
    }
    if (!attempt.matches && tick < this.divergenceTick) attempt = await this.fallBack(target, attempt);
    if (!attempt.snapshot) throw attempt.error;

    const run = this.run!;
    const { snapshot } = attempt;
    const canRestore = this.canRestore(run);
    // A state that cannot be restored is drawn now or never.
    const drawing = draws || !canRestore ? this.draw(run, snapshot) : undefined;
    if (!target.isPrefetch) this.playheadTick = tick;
    this.keep({ snapshot, drawing }, canRestore, this.playheadTick);
    this.runNotices = run.notices;
    return { snapshot, drawing };
  }

  /** Steps on for as long as the hashes match and the code does not fail. The observer sees only those ticks. */
  async stepOn(lastTick: number, observer: TickObserver<Resimulation>): Promise<void> {
    const { run } = this;
    if (!run || this.hasDiverged) return;
    const onTick = (_: Resimulation, record: TickRecord): boolean => {
      this.compare(run, record.hash);
      this.playheadTick = record.tick;
      return this.hasDiverged || observer.onTick?.(run, record) === true || this.run !== run;
    };
    await this.advance(run, lastTick, { ...observer, onTick }).catch((error) => {
      this.run = undefined;
      if (!isSimulationFault(error)) throw error;
    });
  }

  private async fallBack(target: Target, failed: Attempt): Promise<Attempt> {
    const { points, cache, replay } = this.parts;
    const usedCheckpoints = points.checkpoints.run !== undefined;
    let divergenceTick = replay.firstTick;
    cache.clear();
    for await (const point of points.fallbacks(target.tick, failed.point)) {
      const attempt = await this.attempt(target, point, true);
      if (attempt.matches) {
        const notice = describeFallback(failed, point);
        if (notice && point.strategy !== points.strategy)
          [points.strategy, this.fallbackNotice] = [point.strategy, notice];
        else if (usedCheckpoints) this.giveUpCheckpoints();
        if (usedCheckpoints) points.checkpoints.reset();
        return attempt;
      }
      cache.clear();
      if (!point.snapshot)
        divergenceTick = Math.max(divergenceTick, attempt.snapshot?.tick ?? attempt.error?.tick ?? 0);
    }
    this.divergenceTick = divergenceTick;
    this.run = undefined;
    return this.attempt(target, await points.nearest(target.tick));
  }

  private giveUpCheckpoints(cause?: unknown): void {
    const { points } = this.parts;
    this.fallbackNotice = describeCheckpointFault([...points.checkpoints.omissions], cause);
    points.giveUpCheckpoints();
  }

  /** Undefined where stepping on is the better way. */
  private async restorePointFor(tick: number): Promise<RestorePoint | undefined> {
    const { points, cache, replay } = this.parts;
    const { run } = this;
    // The first tick is shown on the plain code, so that rewriting does not hold up the first picture.
    const leavesPlainCode =
      (points.needsHeap || run?.tick === replay.firstTick) &&
      run !== points.checkpoints.run &&
      this.wantsCheckpoints(tick);
    if (!run || run.tick > tick || this.isRolledBack || leavesPlainCode) return points.nearest(tick);
    if (!this.hasDiverged && tick - run.tick <= (cache.at(tick) ? 1 : CHEAP_STEPS)) return undefined;
    const point = await points.nearest(tick, run.tick);
    return (point.snapshot ?? point.checkpoint) && point;
  }

  private wantsCheckpoints(targetTick: number): boolean {
    const { points, code, replay } = this.parts;
    return (
      points.usesCheckpoints &&
      code.bundle !== undefined &&
      (targetTick > replay.firstTick || points.needsHeap)
    );
  }

  /** A fallback runs the plain code, and from the beginning it ends at the first tick that does not match. */
  private async attempt(
    target: Target,
    from: RestorePoint | undefined,
    isFallback = false,
  ): Promise<Attempt> {
    const needsInstance = from?.strategy === "in-place" && !this.canRestoreInPlace(from.snapshot);
    const point = needsInstance ? ({ ...from, strategy: "fresh-instance" } as const) : from;
    try {
      const run = point ? await this.startAt(point, isFallback ? undefined : target.tick) : this.run!;
      const isLoadWrong = point !== undefined && this.hasDiverged;
      const canRestore = this.canRestore(run, point?.strategy);
      await this.stepTo(run, target, canRestore, isFallback && !point?.snapshot);
      if (this.run !== run)
        return this.attempt(target, point ?? (await this.parts.points.nearest(target.tick)), isFallback);
      const snapshot = run.capture(canRestore);
      if (run.tick === target.tick) this.noteHash(snapshot, target.expectedHash);
      return { point, snapshot, isLoadWrong, matches: !this.hasDiverged };
    } catch (error) {
      this.run = undefined;
      if (!isSimulationFault(error)) throw error;
      return { point, error, matches: false };
    }
  }

  private async stepTo(
    run: Resimulation,
    { tick: targetTick, expectedHash, work, isPrefetch }: Target,
    canRestore: boolean,
    checksEveryTick: boolean,
  ): Promise<void> {
    const { replay, points, cache, draws } = this.parts;
    cache.isOnlyWayBack = !canRestore;
    const way = canRestore ? "snapshot" : run === points.checkpoints.run ? "checkpoint" : "start";
    const playheadTick = isPrefetch ? -1 : this.playheadTick;
    const isWanted = planCaptures({ playheadTick, startTick: run.tick, targetTick, wayBack: way }, cache);
    // Where the target has no hash, the last one before it still shows a restore that went wrong.
    const checksAfterTick = targetTick - (expectedHash === undefined ? replay.header.hashEvery : 0);
    const onTick = (_: Resimulation, { tick, hash }: TickRecord): boolean => {
      if (tick === targetTick) return true;
      if (checksEveryTick || tick > checksAfterTick) this.compare(run, hash);
      if (checksEveryTick && this.hasDiverged) return true;
      if (!isWanted(tick) || (!canRestore && (isPrefetch || (draws && this.painter.writes)))) return false;
      const snapshot = run.capture(canRestore);
      this.noteHash(snapshot, hash);
      this.keep(
        { snapshot, drawing: canRestore ? undefined : this.draw(run, snapshot) },
        canRestore,
        targetTick,
      );
      return this.run !== run;
    };
    if (checksEveryTick) this.compare(run, (await replay.record(run.tick)).hash);
    if (!checksEveryTick || !this.hasDiverged) await this.advance(run, targetTick, { onTick, work });
  }

  /** A checkpoint is taken before the observer, which may write to the state, sees the tick. */
  private advance(
    run: Resimulation,
    lastTick: number,
    observer: TickObserver<Resimulation>,
  ): Promise<boolean> {
    const { stepper, points } = this.parts;
    if (run !== points.checkpoints.run) return stepper.advance(run, points.script, lastTick, observer);
    let startMs = 0;
    return stepper.advance(run, points.script, lastTick, {
      ...observer,
      beforeStep: () => void (startMs = realTimeMs()),
      onTick: (_, record) => {
        points.checkpoints.afterStep(startMs, this.playheadTick);
        return observer.onTick?.(run, record);
      },
    });
  }

  /** With `targetTick`, a new module instance may be one that takes checkpoints. */
  private async startAt(point: RestorePoint, targetTick: number | undefined): Promise<Resimulation> {
    const { strategy, snapshot, checkpoint } = point;
    const { points } = this.parts;
    let { run } = this;
    this.run = undefined;
    if (checkpoint && !points.checkpoints.restore(checkpoint)) this.giveUpCheckpoints();
    if (checkpoint && points.checkpoints.run) run = points.checkpoints.run;
    else if (run && snapshot && strategy === "in-place") {
      this.restoreCount++;
      run.restore(snapshot);
    } else run = await this.startInstance(point, targetTick);
    this.lastMachine = run.machine;
    this.hasDiverged = this.isRolledBack = false;
    this.trustedTick = snapshot?.tick ?? run.tick;
    if (snapshot?.tick === run.tick && run.machine.simulation.load) this.compare(run, snapshot.hash);
    return (this.run = run);
  }

  private async startInstance(
    { script, snapshot }: RestorePoint,
    targetTick: number | undefined,
  ): Promise<Resimulation> {
    const { points, code } = this.parts;
    this.restoreCount = 0;
    if (targetTick !== undefined && this.wantsCheckpoints(targetTick)) {
      try {
        const run = await Resimulation.start(script, exposedCodeOf(code));
        points.checkpoints.reset(run);
        return run;
      } catch (error) {
        // The plain code goes on, or fails with an error that is surely its own.
        const plain = await Resimulation.start(script, code);
        this.giveUpCheckpoints(error);
        return plain;
      }
    }
    const from = snapshot?.tick === script.header.firstTick ? undefined : snapshot;
    const run = await Resimulation.start(script, code, { from });
    if (!snapshot || run.machine.canRestore(snapshot)) return run;
    points.giveUpSnapshots();
    return targetTick !== undefined && this.wantsCheckpoints(targetTick)
      ? this.startInstance({ strategy: "from-start", script, snapshot: undefined }, targetTick)
      : run;
  }

  private canRestoreInPlace(snapshot: Snapshot | undefined): boolean {
    if (!this.run || !snapshot) return false;
    const { machine } = this.run;
    const { setup, load, dispose } = machine.simulation;
    const leaks = setup && load && !dispose && this.restoreCount >= RESTORES_PER_INSTANCE;
    return !leaks && machine.canRestore(snapshot);
  }

  /** Whether a snapshot that is taken now could be gone on from. `tried` is a strategy that is not yet adopted. */
  private canRestore({ machine }: Resimulation, tried?: RestorePoint["strategy"]): boolean {
    const { strategy } = this.parts.points;
    return (
      restoresAnyState(strategy) &&
      restoresAnyState(tried ?? strategy) &&
      machine.simulation.snapshots !== false
    );
  }

  private compare(run: Resimulation, expectedHash: number | undefined): void {
    if (expectedHash !== undefined) this.noteHash({ tick: run.tick, hash: run.hash() }, expectedHash);
  }

  private noteHash({ tick, hash }: Pick<Snapshot, "tick" | "hash">, expectedHash: number | undefined): void {
    if (expectedHash === undefined) return;
    this.hasDiverged = hash !== expectedHash;
    if (!this.hasDiverged) this.trustedTick = tick;
  }

  /** A state that has diverged must not be restored later, but it may be cached for showing. */
  private keep({ snapshot, drawing }: CachedState, canRestore: boolean, playheadTick: number): void {
    if (!canRestore) this.parts.cache.add({ snapshot, drawing }, playheadTick);
    else if (!this.hasDiverged) this.parts.cache.add({ snapshot }, playheadTick);
  }

  /** Looking must not change the run, so after a `draw` that writes to the state, the re-simulation is dropped. */
  private draw(run: Resimulation, snapshot: Snapshot): Drawing | undefined {
    if (!this.parts.draws) return undefined;
    const { drawing, isIntact } = this.painter.draw(run, snapshot);
    if (!isIntact) this.run = undefined;
    return drawing;
  }
}
