import { type DiffOptions, diffStates } from "../../diff/index.ts";
import { shareCode } from "../../replay/borrow-code.ts";
import { isImported } from "../../replay/dump/compare-imported.ts";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import type { Replay, WorkOptions } from "../../replay/index.ts";
import { comparableTicks, nextComparableTick, trueFrames } from "../../replay/true-frames.ts";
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

/** How many fields differ between two runs, over time. A tick whose true states cannot be had is left out. */
export async function countDifferences(
  a: Replay,
  b: Replay,
  options: CountDifferencesOptions = {},
): Promise<DifferenceCount[]> {
  const { from = 0, to = Infinity, pointCount = 200, code, codeB = code } = options;
  const firstTick = Math.max(a.firstTick, b.firstTick, from);
  const lastTick = Math.min(a.confirmedTick, b.confirmedTick, to);
  const runs = await shareCode([
    { name: "A", engine: new ReplayEngine(a, { code }) },
    { name: "B", engine: new ReplayEngine(b, { code: codeB }) },
  ]);
  let ticks = spreadEvenly(firstTick, lastTick, pointCount);
  if (runs.some(isImported)) {
    const ranges = comparableTicks(runs);
    const moved = new Set(ticks.flatMap((tick) => nextComparableTick(ranges, tick) ?? []));
    ticks = [...moved].filter((tick) => tick >= firstTick && tick <= lastTick);
  }
  const counts: DifferenceCount[] = [];

  async function countAt(tick: number, work: WorkOptions): Promise<number | undefined> {
    const [{ hash }, ofB] = [await a.record(tick), await b.record(tick)];
    if (hash !== undefined && hash === ofB.hash) return 0;
    const frames = await trueFrames(runs, tick, work);
    return frames && diffStates(frames[0].shown, frames[1].shown, options.diff).length;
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
