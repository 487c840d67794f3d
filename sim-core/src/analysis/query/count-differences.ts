import { type DiffOptions, diffStates } from "../../diff/index.ts";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import { isSimulationFault } from "../../replay/engine/resimulation.ts";
import { type Frame, type Replay, type WorkOptions } from "../../replay/index.ts";
import { reportProgress } from "../../replay/work.ts";
import type { Code } from "../../simulation/index.ts";
import type { RangeOptions } from "./search.ts";

export interface DifferenceCount {
  tick: number;
  changeCount: number;
}

export interface CountDifferencesOptions extends RangeOptions {
  /** For the second run; `code` if absent. */
  codeB?: Code;
  /** How many ticks to look at, evenly spread; 200 if absent. */
  pointCount?: number;
  diff?: DiffOptions;
  /** Gets the counts as they are found, and is waited for. */
  onBatch?(counts: DifferenceCount[]): unknown;
}

export function spreadEvenly(firstTick: number, lastTick: number, pointCount: number): number[] {
  const count = Math.min(Math.max(2, pointCount), lastTick - firstTick + 1);
  const stride = (lastTick - firstTick) / Math.max(1, count - 1);
  return Array.from({ length: count }, (_, index) => firstTick + Math.round(index * stride));
}

/** The frame of a tick, unless its true state cannot be had. */
async function trueFrame(engine: ReplayEngine, tick: number, work: WorkOptions): Promise<Frame | undefined> {
  if (engine.nearestTick(tick) !== tick) return undefined;
  try {
    const { frame } = await engine.frameAt(tick, work);
    return frame.status === "mismatch" ? undefined : frame;
  } catch (error) {
    if (!isSimulationFault(error)) throw error;
    return undefined;
  }
}

/** How many fields differ between two runs, over time. A tick whose true states cannot be had is left out. */
export async function countDifferences(
  a: Replay,
  b: Replay,
  options: CountDifferencesOptions = {},
): Promise<DifferenceCount[]> {
  const { from = 0, to = Infinity, pointCount = 200, code, codeB = code } = options;
  const firstTick = Math.max(a.firstTick, b.firstTick, from);
  const lastTick = Math.min(a.confirmedTick, b.confirmedTick, to);
  const ticks = spreadEvenly(firstTick, lastTick, pointCount);
  const engineA = new ReplayEngine(a, { code });
  const engineB = new ReplayEngine(b, { code: codeB });
  const counts: DifferenceCount[] = [];

  async function countAt(tick: number, work: WorkOptions): Promise<number | undefined> {
    const [{ hash }, ofB] = [await a.record(tick), await b.record(tick)];
    if (hash !== undefined && hash === ofB.hash) return 0;
    const frameA = await trueFrame(engineA, tick, work);
    const frameB = frameA && (await trueFrame(engineB, tick, work));
    return frameA && frameB && diffStates(frameA.shown, frameB.shown, options.diff).length;
  }

  for (const [index, tick] of ticks.entries()) {
    const onProgress = (): Promise<void> => reportProgress(options, index, ticks.length);
    const changeCount = await countAt(tick, { onProgress });
    if (changeCount !== undefined) {
      counts.push({ tick, changeCount });
      await options.onBatch?.(counts.slice(-1));
    }
    await onProgress();
  }
  return counts;
}
