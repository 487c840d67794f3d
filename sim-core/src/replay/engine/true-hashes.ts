// With sparse hashes, most ticks lie in a gap between two recorded ones. The hashes of a gap come from simulating it,
// and count only if that run starts on the hash before the gap and arrives at the one after it. The run is kept, so
// that the next gap goes on from it, and a restore point that has failed once is not tried again.
import type { TickRange, TickRecord } from "../tick-record.ts";
import type { WorkOptions } from "../work.ts";
import type { ReplayEngine, RunOptions } from "./engine.ts";
import { runsOnOtherBuild } from "./loan.ts";
import { isLoadFault, isSimulationFault, type Resimulation } from "./resimulation.ts";
import type { Script } from "./script.ts";

/** From one recorded hash to the next, or to the run's end. `hashes` is absent where the code does not reproduce it. */
interface HashGap extends TickRange {
  hashes?: number[];
}

export class TrueHashes {
  private readonly engine: ReplayEngine;
  /** By restore point: the first tick that a run from it was seen to get wrong. */
  private readonly failedAt = new Map<string, number>();
  private gap: HashGap | undefined;
  private kept: { run: Resimulation; script: Script } | undefined;

  constructor(engine: ReplayEngine) {
    this.engine = engine;
  }

  async at({ tick, hash }: TickRecord, work: WorkOptions | undefined): Promise<number | undefined> {
    if (hash !== undefined) return hash;
    const { replay, canSimulate } = this.engine;
    if (replay.recordedTickAtOrBefore(tick) === tick) return (await replay.recordedState(tick))?.hash;
    if (!canSimulate) return undefined;
    if (!this.gap || tick < this.gap.firstTick || tick > this.gap.lastTick) {
      const range = await this.gapAround(tick);
      this.gap = { ...range, hashes: await this.simulate(range, work) };
    }
    return this.gap.hashes?.[tick - this.gap.firstTick];
  }

  dropAfter(tick: number): void {
    if (this.gap && this.gap.lastTick > tick) this.gap = undefined;
    if (this.kept && this.kept.run.tick > tick) this.kept = undefined;
    for (const [point, failedTick] of this.failedAt) if (failedTick > tick) this.failedAt.delete(point);
  }

  private async gapAround(tick: number): Promise<TickRange> {
    const { replay } = this.engine;
    const gap = { firstTick: replay.firstTick, lastTick: replay.lastTick };
    for await (const { firstTick, hashes } of replay.hashes(tick - replay.header.hashEvery)) {
      for (const [index, hash] of hashes.entries()) {
        if (hash === undefined) continue;
        if (firstTick + index > tick) return { ...gap, lastTick: firstTick + index };
        gap.firstTick = firstTick + index;
      }
    }
    return gap;
  }

  private async simulate(gap: TickRange, work: WorkOptions | undefined): Promise<number[] | undefined> {
    const { engine, kept } = this;
    const { replay } = engine;
    // Nothing would show that another build goes wrong after the last hash.
    if (runsOnOtherBuild(replay) && (await replay.record(gap.lastTick)).hash === undefined) return undefined;
    const keyframeTick = engine.restoresAnyState ? (replay.keyframeTickAtOrBefore(gap.firstTick) ?? 0) : 0;
    if (kept && kept.run.tick <= gap.firstTick && kept.run.tick >= keyframeTick) {
      const hashes = await this.attempt(gap, { script: kept.script, work }, kept.run);
      if (hashes) return hashes;
    }
    for await (const { strategy, script, snapshot } of engine.restorePoints(gap.firstTick)) {
      const point = `${snapshot?.tick} ${strategy === "saving-each-tick"}`;
      if ((this.failedAt.get(point) ?? Infinity) <= gap.lastTick) continue;
      const hashes = await this.attempt(gap, { script, from: snapshot, work });
      if (hashes) return hashes;
      this.failedAt.set(point, gap.lastTick);
    }
    return undefined;
  }

  private async attempt(
    { firstTick, lastTick }: TickRange,
    start: Pick<RunOptions, "from" | "work"> & { script: Script },
    keptRun?: Resimulation,
  ): Promise<number[] | undefined> {
    const { engine } = this;
    const hashes: number[] = [];
    const onTick = (run: Resimulation, { tick, hash: recorded }: TickRecord): boolean => {
      if (tick < firstTick) return false;
      const hash = run.hash();
      if (recorded !== undefined && recorded !== hash) return true;
      hashes.push(hash);
      return false;
    };
    this.kept = undefined;
    try {
      const run = keptRun ?? (await engine.start(start));
      if (!onTick(run, await start.script.record(run.tick)))
        await engine.advance(run, { ...start, to: lastTick, onTick });
      if (hashes.length <= lastTick - firstTick) return undefined;
      this.kept = { run, script: start.script };
      return hashes;
    } catch (error) {
      if (isLoadFault(error) || isSimulationFault(error)) return undefined;
      throw error;
    }
  }
}
