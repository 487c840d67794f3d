import { messageOf } from "../../errors.ts";
import type { CodeSource } from "../../simulation/code-source.ts";
import type { Drawing } from "../../simulation/scene.ts";
import type { Snapshot } from "../../simulation/snapshot.ts";
import type { Replay } from "../reading/replay.ts";
import { reportProgress, type WorkOptions } from "../work.ts";
import { planCaptures } from "./capture-plan.ts";
import { Resimulation } from "./resimulation.ts";
import type { CachedState, SnapshotCache } from "./snapshot-cache.ts";

/** How to go back: restore in the same module instance, restore in a fresh one, or start again. */
export type Strategy = "restore" | "fresh" | "from-start";

export interface Destination {
  tick: number;
  expectedHash: number | undefined;
  strategy: Strategy;
  /** Stops at the first tick that does not match. */
  checksEveryTick: boolean;
  draws: boolean;
}

export interface Arrival extends CachedState {
  /** Undefined once `draw` has changed it. */
  state: unknown;
  /** Whether the last hash that could be compared differed. */
  hasStrayed: boolean;
}

/** Stepping on by this many ticks is taken to be no dearer than a restore and the steps after it. */
const CHEAP_STEPS = 8;
/** Memory that `load` takes from a WebAssembly module comes back only with the module. */
const RESTORES_PER_INSTANCE = 256;

/** Moves one re-simulation to a tick, from the nearest state that the strategy allows. */
export class Traveller {
  stepCount = 0;
  private readonly replay: Replay;
  private readonly code: CodeSource;
  private readonly cache: SnapshotCache;
  private readonly draws: boolean;
  private current: Resimulation | undefined;
  private hasStrayed = false;
  private restoreCount = 0;
  private playheadTick = -1;
  private drawWrites = false;
  private drawNotice: string | undefined;
  private lastNotices: string[] = [];

  constructor(replay: Replay, code: CodeSource, cache: SnapshotCache, draws: boolean) {
    this.replay = replay;
    this.code = code;
    this.cache = cache;
    this.draws = draws;
  }

  get notices(): string[] {
    return this.drawNotice ? [...this.lastNotices, this.drawNotice] : this.lastNotices;
  }

  dropMachine(): void {
    this.current = undefined;
  }

  async travel(destination: Destination, work?: WorkOptions, mayStepOn = true): Promise<Arrival> {
    const { tick: targetTick, checksEveryTick } = destination;
    const run = await this.startFor(destination, mayStepOn);
    const startTick = run.tick;
    const canRestore = destination.strategy !== "from-start" && run.machine.simulation.snapshots !== false;
    this.cache.isOnlyWayBack = !canRestore;
    const isWanted = planCaptures(
      { playheadTick: this.playheadTick, startTick, targetTick, canRestore },
      this.cache,
    );
    // Where the target has no hash, the last one before it still shows a restore that went wrong.
    const checksAfterTick =
      targetTick - (destination.expectedHash === undefined ? this.replay.header.hashEvery : 0);
    if (checksEveryTick) this.compare(run, (await this.replay.record(startTick)).hash);

    walk: for await (const records of this.replay.records(startTick + 1, targetTick)) {
      for (const record of records) {
        if (checksEveryTick && this.hasStrayed) break walk;
        run.step(record);
        this.stepCount++;
        if (record.tick === targetTick) break walk;
        if (checksEveryTick || record.tick > checksAfterTick) this.compare(run, record.hash);
        if (isWanted(record.tick)) this.keepPassing(run, record.hash, canRestore, targetTick);
        if (this.current !== run) return this.travel(destination, work);
      }
      await reportProgress(work, run.tick - startTick, targetTick - startTick);
    }

    const snapshot = run.capture(canRestore);
    if (run.tick === targetTick) this.noteHash(snapshot.hash, destination.expectedHash);
    // What was wrong before a keyframe says nothing against a restore of it, or against this module instance.
    if (this.hasStrayed && canRestore && mayStepOn && this.steppedPastKeyframe(startTick, targetTick))
      return this.travel(destination, work, false);
    // A state that cannot be restored is drawn now or never.
    const drawing = destination.draws || !canRestore ? this.draw(run, snapshot) : undefined;
    this.keep({ snapshot, drawing: canRestore ? undefined : drawing }, canRestore, targetTick);
    this.playheadTick = targetTick;
    this.lastNotices = run.notices;
    const state = this.current === run ? run.machine.state : undefined;
    return { snapshot, drawing, state, hasStrayed: this.hasStrayed };
  }

  private steppedPastKeyframe(startTick: number, tick: number): boolean {
    return tick - startTick <= CHEAP_STEPS && (this.replay.keyframeTickAtOrBefore(tick) ?? -1) > startTick;
  }

  private compare(run: Resimulation, expectedHash: number | undefined): void {
    if (expectedHash !== undefined) this.noteHash(run.hash(), expectedHash);
  }

  private noteHash(hash: number, expectedHash: number | undefined): void {
    if (expectedHash !== undefined) this.hasStrayed = hash !== expectedHash;
  }

  private keepPassing(
    run: Resimulation,
    expectedHash: number | undefined,
    canRestore: boolean,
    targetTick: number,
  ): void {
    if (!canRestore && this.draws && this.drawWrites) return;
    const snapshot = run.capture(canRestore);
    this.noteHash(snapshot.hash, expectedHash);
    this.keep(
      { snapshot, drawing: canRestore ? undefined : this.draw(run, snapshot) },
      canRestore,
      targetTick,
    );
  }

  /** A state that has strayed is no place to restore from, but is still what this code gives for its tick. */
  private keep(state: CachedState, canRestore: boolean, playheadTick: number): void {
    if (!this.hasStrayed || !canRestore) this.cache.add(state, playheadTick);
  }

  /** Looking must not change the run, so a `draw` that writes to the state costs the machine. */
  private draw(run: Resimulation, { hash, tick }: Snapshot): Drawing | undefined {
    if (!this.draws || !run.machine.simulation.draw) return undefined;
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
    this.dropMachine();
    return drawing;
  }

  private async startFor({ tick, strategy }: Destination, mayStepOn: boolean): Promise<Resimulation> {
    const { current } = this;
    const ownTick = mayStepOn && current && current.tick <= tick ? current.tick : -1;
    const cheapSteps = this.cache.at(tick) ? 1 : CHEAP_STEPS;
    if (current && ownTick >= 0 && !this.hasStrayed && tick - ownTick <= cheapSteps) return current;
    const snapshot = strategy === "from-start" ? undefined : await this.nearestSnapshot(ownTick, tick);
    if (current && ownTick >= 0 && !snapshot) return current;

    const { simulation } = current?.machine ?? {};
    const leaks =
      simulation?.setup &&
      simulation.load &&
      !simulation.dispose &&
      this.restoreCount >= RESTORES_PER_INSTANCE;
    const run =
      current && snapshot && strategy === "restore" && !leaks && current.machine.canRestore(snapshot)
        ? this.restoreInto(current, snapshot)
        : await this.startFresh(snapshot);
    this.hasStrayed = false;
    if (snapshot?.tick === run.tick && run.machine.simulation.load) this.compare(run, snapshot.hash);
    return (this.current = run);
  }

  private restoreInto(run: Resimulation, snapshot: Snapshot): Resimulation {
    this.restoreCount++;
    run.restore(snapshot);
    return run;
  }

  private async startFresh(from: Snapshot | undefined): Promise<Resimulation> {
    this.current = undefined;
    this.restoreCount = 0;
    // `init` leaves module variables as the recorded run had them, which a restore of its state may not.
    const isInit = from?.tick === this.replay.firstTick;
    return Resimulation.start(this.replay, this.code, { from: isInit ? undefined : from });
  }

  /** The latest state after `afterTick` and up to `tick`, from the cache or the file. */
  private async nearestSnapshot(afterTick: number, tick: number): Promise<Snapshot | undefined> {
    const { replay } = this;
    const keyframeTick = replay.keyframeTickAtOrBefore(tick) ?? -1;
    const keyframe = (): Promise<Snapshot | undefined> | undefined =>
      keyframeTick > afterTick ? replay.recordedState(keyframeTick) : undefined;
    const cached = this.cache.latest(Math.max(afterTick + 1, keyframeTick), tick)?.snapshot;
    const keptTick = replay.recordedTickAtOrBefore(tick) ?? -1;
    if (keptTick <= Math.max(afterTick, keyframeTick, cached?.tick ?? -1)) return cached ?? keyframe();
    // Kept states hold only what is shown, which is enough where the keyframes hold no more.
    const hasSavedPart =
      (await replay.recordedState(Math.max(keyframeTick, replay.firstTick)))?.saved !== undefined;
    return hasSavedPart ? (cached ?? keyframe()) : replay.recordedState(keptTick);
  }
}
