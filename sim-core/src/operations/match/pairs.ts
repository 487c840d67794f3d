import { isDivergentAt } from "./conclusion.ts";
import type { Grouping, SplitPair } from "./grouping.ts";

/**
 * The pairs of runs whose diff shows what happened in a match, or at one of its ticks: the sides of each split in
 * turn, each run that is compared by value, and else two runs that agree.
 * It is empty where no two runs have a tick in common, or have that one.
 */
export function pairsToDiff(
  { runs, splits, valuePairs, lenders }: Grouping,
  tick?: number,
): Omit<SplitPair, "from">[] {
  if (tick === undefined && splits.length > 0) return [...splits.map(({ pairs }) => pairs[0]), ...valuePairs];
  const hasTick = (run: number): boolean =>
    tick === undefined || (runs[run].firstTick <= tick && tick <= runs[run].lastTick);
  const pairOf = (a: number | undefined, b: number | undefined): Omit<SplitPair, "from">[] => {
    if (a === undefined || b === undefined) return [];
    return [{ runs: [...new Set([a, b, ...(runs[a].hasCode && runs[b].hasCode ? [] : lenders)])] }];
  };
  const present = [...runs.keys()]
    .filter((run) => !runs[run].leftOut && !runs[run].isComparedByValue && hasTick(run))
    .sort((a, b) => runs[b].comparedTickCount - runs[a].comparedTickCount);
  const isDivergent = (run: number): boolean => tick !== undefined && isDivergentAt(runs[run], tick);
  const begun = splits.filter(
    ({ earliestTick, rejoinTick = Infinity }) => earliestTick <= tick! && tick! < rejoinTick,
  );
  const overlaps = (a: number, b: number): boolean =>
    a !== b && Math.max(runs[a].firstTick, runs[b].firstTick) <= Math.min(runs[a].lastTick, runs[b].lastTick);
  const reference = present.find((run) => !isDivergent(run)) ?? present.at(0);
  const others = present.filter((run) => overlaps(reference!, run));
  return [
    ...begun.flatMap((split) => pairOf(split.others.find(hasTick), split.runs.find(hasTick))),
    ...valuePairs.filter((pair) => pair.runs.slice(0, 2).every(hasTick)),
    // The runs of a split may have ended, while one that joined them has not.
    ...pairOf(reference, others.find(isDivergent) ?? others.at(0)),
  ];
}
