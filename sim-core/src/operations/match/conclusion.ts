// Joins what the hashes say about a match with what its explanations have found so far. It runs no code, so the app
// can ask again as each explanation arrives.
import type { Explanation } from "../../analysis/explain/explanation.ts";
import type { GroupedRun, Grouping, Split, SplitPair } from "./grouping.ts";
import { describeSplit, describeSplits } from "./wording.ts";

/** What explaining one of `pairsToExplain` gave. */
export interface Outcome {
  /** The runs that the explanation calls "a" and "b": one of the majority, and one that diverged. */
  pair: [number, number];
  explanation: Pick<Explanation, "cause" | "tick" | "earliestTick" | "summary">;
}

export interface ConcludedSplit extends Omit<Split, "pairs">, Pick<Outcome, "pair"> {
  /** Such as "p3 diverged from the other four at tick 140." */
  headline: string;
  /** The position of its entry in `pairsToExplain`. */
  outcomeIndex: number;
}

export interface Conclusion extends Pick<Grouping, "runs" | "summary" | "caveats"> {
  /** It is "same" only if every file could be compared. */
  verdict: "same" | "different" | "undecided";
  splits: ConcludedSplit[];
}

/** Each entry needs one explanation, of the first of its pairs that can be read. */
export const pairsToExplain = ({ splits, valuePairs }: Grouping): SplitPair[][] => [
  ...splits.map(({ pairs }) => pairs),
  ...valuePairs.map((pair) => [pair]),
];

/** Code can fill in the ticks that have no hash, so an explanation may know the tick better. */
function narrowed(split: Omit<Split, "pairs">, outcome: Outcome | undefined): Omit<Split, "pairs"> {
  const { tick = null, earliestTick } = outcome?.explanation ?? {};
  return tick === null || tick > split.tick ? split : { ...split, tick, earliestTick: earliestTick ?? tick };
}

export const isDivergentAt = ({ divergentRanges }: GroupedRun, tick: number): boolean =>
  divergentRanges.some(({ firstTick, lastTick }) => firstTick <= tick && tick <= lastTick);

function splitByValue({ runs }: Grouping, { pair, explanation }: Outcome): Omit<Split, "pairs"> {
  const tick = explanation.tick!;
  const others = [...runs.keys()].filter((at) => {
    const run = runs[at];
    const isThere = !run.leftOut && !run.isComparedByValue && run.firstTick <= tick && tick <= run.lastTick;
    return at === pair[0] || (isThere && !isDivergentAt(run, tick));
  });
  return {
    ...{ tick, earliestTick: explanation.earliestTick ?? tick, runs: [pair[1]], others },
    ...{ isTie: others.length === 1, isInMinority: false, unlistedCount: 0 },
  };
}

/** `outcomes` go with `pairsToExplain`, and are undefined where there is no explanation yet. */
export function conclude(grouping: Grouping, outcomes: readonly (Outcome | undefined)[]): Conclusion {
  const runs = [...grouping.runs];
  const splits: ConcludedSplit[] = [];
  const add = (split: Omit<Split, "pairs">, pair: Outcome["pair"], outcomeIndex: number): unknown =>
    splits.push({ ...split, pair, outcomeIndex, headline: describeSplit(split, runs) });
  for (const [at, { pairs, ...split }] of grouping.splits.entries())
    add(narrowed(split, outcomes[at]), outcomes[at]?.pair ?? [pairs[0].runs[0], pairs[0].runs[1]], at);

  const byValue: string[] = [];
  let agree = grouping.hashesAgree;
  for (const [at, pair] of grouping.valuePairs.entries()) {
    const outcomeIndex = grouping.splits.length + at;
    const outcome = outcomes[outcomeIndex];
    const [reference, run] = pair.runs.map((listed) => runs[listed]);
    const opening = `${run.name} is compared with ${reference.name} by value, since only one of them is a dump.`;
    agree &&= outcome?.explanation.cause === "none";
    if (!outcome || outcome.explanation.tick === null) {
      byValue.push(`${opening} ${outcome?.explanation.summary ?? ""}`.trim());
      continue;
    }
    const split = splitByValue(grouping, outcome);
    add(split, outcome.pair, outcomeIndex);
    byValue.push(`${opening} The comparison stops at their first difference.`);
    const lastTick = Math.max(split.tick, run.lastTick);
    runs[pair.runs[1]] = { ...run, divergentRanges: [{ firstTick: split.tick, lastTick, rejoins: false }] };
  }

  splits.sort((a, b) => a.tick - b.tick);
  return {
    verdict: splits.length > 0 ? "different" : agree ? "same" : "undecided",
    summary: splits.length > 0 ? describeSplits(splits, runs) : grouping.summary,
    caveats: [...byValue, ...grouping.caveats],
    runs,
    splits,
  };
}
