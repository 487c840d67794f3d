import type { DiffOptions } from "../diff/index.ts";
import { isBeyondFilter } from "../diff/diff-runs.ts";
import { hasFilter } from "../diff/export/report.ts";
import { ALL_TICKS, compareWithin } from "../replay/compare.ts";
import type { TickRange, WorkOptions } from "../replay/index.ts";
import {
  describeNothingCompared,
  type ExactComparison,
  narrowComparison,
  type RunPair,
} from "../replay/narrow-comparison.ts";
import { comparableTicks } from "../replay/true-frames.ts";

export interface Differences extends Pick<
  ExactComparison,
  "verdict" | "comparedTickCount" | "notices" | "caveats"
> {
  /** Where the runs differ by more than the tolerance and outside the ignored paths, or only one of them threw. */
  ranges: TickRange[];
  /** Whether every tick that both runs have was compared, and none differs in any way. */
  isIdentical: boolean;
  /** The ticks at which a diff can be made. */
  comparableRanges: TickRange[];
}

export interface FindDifferencesOptions extends DiffOptions, WorkOptions {
  /** Compares only these ticks. With an end, it also leaves out the ticks that are not final. */
  range?: TickRange;
  /** Called once the runs are known to diverge, and as each range begins. The last of the ranges may still grow. */
  onFound?(ranges: readonly TickRange[]): void;
}

/** All the ranges in which two runs differ, each as exact as their hashes and code allow. */
export async function findDifferences(
  runs: RunPair,
  options: FindDifferencesOptions = {},
): Promise<Differences> {
  const { signal, onProgress, range: wanted = ALL_TICKS } = options;
  const [a, b] = runs.map(({ engine }) => engine.replay);
  const ranges: TickRange[] = [];
  /** The range of differing hashes that the last of `ranges` lies in, until a tick is filtered out. */
  let openIn: TickRange | undefined;
  let isUnfiltered = false;
  let reportedCount = -1;
  const onDivergentTick = async (tick: number, range: TickRange): Promise<boolean> => {
    const counts = !hasFilter(options) || (await isBeyondFilter(runs, tick, options));
    isUnfiltered ||= counts === undefined;
    if (counts === false) openIn = undefined;
    else if (openIn === range) ranges.at(-1)!.lastTick = tick;
    else {
      openIn = range;
      ranges.push({ firstTick: tick, lastTick: tick });
    }
    if (reportedCount < ranges.length) options.onFound?.(ranges);
    reportedCount = ranges.length;
    return false;
  };
  const byHashes = await compareWithin(a, b, wanted, options);
  const comparison = await narrowComparison(runs, byHashes, {
    signal,
    onProgress,
    onDivergentTick,
    onlyFinal: wanted.lastTick < Infinity,
  });
  const { verdict, comparedTickCount, firstTick, lastTick, notices, unconfirmedRanges } = comparison;
  const { loneFailureTick } = comparison;
  if (loneFailureTick !== undefined && ranges.at(-1)?.lastTick !== loneFailureTick - 1)
    ranges.push({ firstTick: loneFailureTick, lastTick: loneFailureTick });
  const caveats = verdict === "nothing-compared" ? [describeNothingCompared(runs)] : comparison.caveats;
  if (isUnfiltered)
    caveats.push("The tolerance and the ignored paths do not apply to ticks whose states cannot be shown.");
  const isIdentical =
    verdict === "same" &&
    !comparison.hasUnhashed &&
    comparedTickCount > lastTick - firstTick &&
    unconfirmedRanges.length === 0;
  return {
    verdict,
    ranges,
    comparedTickCount,
    isIdentical,
    comparableRanges: comparableTicks(runs),
    notices,
    caveats,
  };
}
