// The cursor is the one re-simulation that an engine keeps between seeks. To reach a tick it steps on, or restores
// the nearest state first. If the recorded hash then differs, it tries the surer restore points, and keeps to the
// strategy that worked. Where even a run from the start diverges, the fault is not in the restore: it notes that
// tick, and looks no further for any tick after it.
import { messageOf, type RetickError } from "../../errors.ts";
import type { CodeSource } from "../../simulation/code-source.ts";
import type { Machine } from "../../simulation/machine.ts";
import type { Drawing } from "../../simulation/scene.ts";
import type { Snapshot } from "../../simulation/snapshot.ts";
import type { Replay } from "../reading/replay.ts";
import type { TickRecord } from "../tick-record.ts";
import type { WorkOptions } from "../work.ts";
import { planCaptures } from "./capture-plan.ts";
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

/** Says no more about the cause than the two attempts show. */
function describeFallback(failed: Attempt, { strategy, snapshot }: RestorePoint): string | undefined {
  if (strategy === "saving-each-tick")
    return "The run matches the recording only if `save` is called at each tick, as under rollback, so `save` changes the game.";
  if (strategy === "fresh-instance" && failed.point?.strategy !== "in-place") return undefined;
  if (strategy === "fresh-instance" && snapshot) {
    return (
      "A restored state matched the recording only in a fresh module instance, so the simulation keeps something " +
      "outside its state. Each restore now loads the code anew."
    );
  }
  const fault = failed.isLoadWrong
    ? `\`load\` does not give back the state that was saved at tick ${failed.point?.snapshot?.tick}.`
    : `A restored state did not match the recording, but a run from ${snapshot ? `tick ${snapshot.tick}` : "the first tick"} does, so a snapshot misses something.`;
  return `${fault} Going back is now slower; \`retick check\` shows what is missing.`;
}

export class Cursor {
  /** Undefined once something has changed its state. */
  run: Resimulation | undefined;
  lastMachine: Machine | undefined;
  /** The first tick that even a run from the start gets wrong. */
  divergenceTick = Infinity;
  private readonly parts: CursorParts;
  /** Whether the last hash that could be compared differed. */
  private hasDiverged = false;
  /** The last tick that was restored, or whose hash matched. */
  private trustedTick = -1;
  private restoreCount = 0;
  private playheadTick = -1;
  private drawWrites = false;
  private fallbackNotice: string | undefined;
  private drawNotice: string | undefined;
  private runNotices: string[] = [];

  constructor(parts: CursorParts) {
    this.parts = parts;
  }

  notices(isMismatch: boolean): string[] {
    const divergence = `Re-simulated from the start, this code departs from the recording at tick ${this.divergenceTick}.`;
    return [
      isMismatch && this.divergenceTick !== Infinity ? divergence : undefined,
      this.fallbackNotice,
      ...this.runNotices,
      this.drawNotice,
    ].filter((notice) => notice !== undefined);
  }

  /** A state that can be shown without running code. It has its drawing only where it cannot be restored. */
  cachedAt(tick: number, draws: boolean): CachedState | undefined {
    const { points, cache } = this.parts;
    return !draws || !restoresAnyState(points.strategy) ? cache.at(tick) : undefined;
  }

  /** Gives what the code makes of this tick, which is not the recorded state where nothing reproduces that. */
  async moveTo(target: Target, draws: boolean): Promise<CachedState> {
    const { tick } = target;
    let attempt = await this.attempt(target, await this.restorePointFor(tick));
    if (!attempt.matches && !attempt.point) {
      // What went wrong before a recorded state says nothing against a restore of that state.
      const nearer = await this.parts.points.nearest(tick, this.trustedTick);
      if (nearer.snapshot) attempt = await this.attempt(target, nearer);
    }
    if (!attempt.matches && tick < this.divergenceTick) attempt = await this.fallBack(target, attempt);
    if (!attempt.snapshot) throw attempt.error;

    const run = this.run!;
    const { snapshot } = attempt;
    const canRestore = this.canRestore(run);
    // A state that cannot be restored is drawn now or never.
    const drawing = draws || !canRestore ? this.draw(run, snapshot) : undefined;
    this.keep({ snapshot, drawing }, canRestore, tick);
    this.playheadTick = tick;
    this.runNotices = run.notices;
    return { snapshot, drawing };
  }

  /** Steps on for as long as the hashes match and the code does not fail. The observer sees only those ticks. */
  async stepOn(lastTick: number, observer: TickObserver<Resimulation>): Promise<void> {
    const { run, parts } = this;
    if (!run || this.hasDiverged) return;
    const onTick = (_: Resimulation, record: TickRecord): boolean => {
      this.compare(run, record.hash);
      return this.hasDiverged || observer.onTick?.(run, record) === true || this.run !== run;
    };
    await parts.stepper
      .advance(run, parts.points.script, lastTick, { ...observer, onTick })
      .catch((error) => {
        this.run = undefined;
        if (!isSimulationFault(error)) throw error;
      });
  }

  private async fallBack(target: Target, failed: Attempt): Promise<Attempt> {
    const { points, cache, replay } = this.parts;
    let divergenceTick = replay.firstTick;
    cache.clear();
    for await (const point of points.fallbacks(target.tick, failed.point)) {
      const attempt = await this.attempt(target, point, !point.snapshot);
      if (attempt.matches) {
        const notice = describeFallback(failed, point);
        if (notice && point.strategy !== points.strategy)
          [points.strategy, this.fallbackNotice] = [point.strategy, notice];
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

  /** Undefined where stepping on is the better way. */
  private async restorePointFor(tick: number): Promise<RestorePoint | undefined> {
    const { points, cache } = this.parts;
    if (!this.run || this.run.tick > tick) return points.nearest(tick);
    const ownTick = this.run.tick;
    if (!this.hasDiverged && tick - ownTick <= (cache.at(tick) ? 1 : CHEAP_STEPS)) return undefined;
    const point = await points.nearest(tick, ownTick);
    return point.snapshot && point;
  }

  /** With `checksEveryTick`, it ends at the first tick that does not match. */
  private async attempt(
    target: Target,
    from: RestorePoint | undefined,
    checksEveryTick = false,
  ): Promise<Attempt> {
    const needsInstance = from?.strategy === "in-place" && !this.canRestoreInPlace(from.snapshot);
    const point = needsInstance ? ({ ...from, strategy: "fresh-instance" } as const) : from;
    try {
      const run = point ? await this.startAt(point) : this.run!;
      const isLoadWrong = point !== undefined && this.hasDiverged;
      const canRestore = this.canRestore(run, point?.strategy);
      await this.stepTo(run, target, canRestore, checksEveryTick);
      if (this.run !== run)
        return this.attempt(target, point ?? (await this.parts.points.nearest(target.tick)), checksEveryTick);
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
    { tick: targetTick, expectedHash, work }: Target,
    canRestore: boolean,
    checksEveryTick: boolean,
  ): Promise<void> {
    const { replay, points, cache, stepper, draws } = this.parts;
    cache.isOnlyWayBack = !canRestore;
    const { playheadTick } = this;
    const isWanted = planCaptures({ playheadTick, startTick: run.tick, targetTick, canRestore }, cache);
    // Where the target has no hash, the last one before it still shows a restore that went wrong.
    const checksAfterTick = targetTick - (expectedHash === undefined ? replay.header.hashEvery : 0);
    const onTick = (_: Resimulation, { tick, hash }: TickRecord): boolean => {
      if (tick === targetTick) return true;
      if (checksEveryTick || tick > checksAfterTick) this.compare(run, hash);
      if (checksEveryTick && this.hasDiverged) return true;
      if (!isWanted(tick) || (!canRestore && draws && this.drawWrites)) return false;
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
    if (!checksEveryTick || !this.hasDiverged)
      await stepper.advance(run, points.script, targetTick, { onTick, work });
  }

  private async startAt({ strategy, script, snapshot }: RestorePoint): Promise<Resimulation> {
    let { run } = this;
    this.run = undefined;
    if (run && snapshot && strategy === "in-place") {
      this.restoreCount++;
      run.restore(snapshot);
    } else {
      this.restoreCount = 0;
      const from = snapshot?.tick === script.header.firstTick ? undefined : snapshot;
      run = await Resimulation.start(script, this.parts.code, { from });
    }
    this.lastMachine = run.machine;
    this.hasDiverged = false;
    this.trustedTick = snapshot?.tick ?? run.tick;
    if (snapshot?.tick === run.tick && run.machine.simulation.load) this.compare(run, snapshot.hash);
    return (this.run = run);
  }

  private canRestoreInPlace(snapshot: Snapshot | undefined): boolean {
    if (!this.run || !snapshot) return false;
    const { machine } = this.run;
    const { setup, load, dispose } = machine.simulation;
    const leaks = setup && load && !dispose && this.restoreCount >= RESTORES_PER_INSTANCE;
    return !leaks && machine.canRestore(snapshot);
  }

  private canRestore({ machine }: Resimulation, strategy = this.parts.points.strategy): boolean {
    return restoresAnyState(strategy) && machine.simulation.snapshots !== false;
  }

  private compare(run: Resimulation, expectedHash: number | undefined): void {
    if (expectedHash !== undefined) this.noteHash({ tick: run.tick, hash: run.hash() }, expectedHash);
  }

  private noteHash({ tick, hash }: Pick<Snapshot, "tick" | "hash">, expectedHash: number | undefined): void {
    if (expectedHash === undefined) return;
    this.hasDiverged = hash !== expectedHash;
    if (!this.hasDiverged) this.trustedTick = tick;
  }

  /** A state that has diverged is nothing to restore, but is still what this code gives for its tick. */
  private keep({ snapshot, drawing }: CachedState, canRestore: boolean, playheadTick: number): void {
    if (!canRestore) this.parts.cache.add({ snapshot, drawing }, playheadTick);
    else if (!this.hasDiverged) this.parts.cache.add({ snapshot }, playheadTick);
  }

  /** Looking must not change the run, so after a `draw` that writes to the state, the re-simulation is dropped. */
  private draw(run: Resimulation, { hash, tick }: Snapshot): Drawing | undefined {
    if (!this.parts.draws || !run.machine.simulation.draw) return undefined;
    let drawing: Drawing | undefined;
    try {
      drawing = run.machine.draw();
    } catch (thrown) {
      this.drawNotice = `\`draw\` threw at tick ${tick}: ${messageOf(thrown)}`;
    }
    if (run.stillHas(hash)) return drawing;
    this.drawNotice =
      "`draw` changes the state. The states shown are those from before it ran; in a live game such a write causes a desync.";
    this.drawWrites = true;
    this.run = undefined;
    return drawing;
  }
}
