import { explain } from "../../analysis/explain/explain.ts";
import {
  emptyExplanation,
  type ExplainOptions,
  type Explanation,
} from "../../analysis/explain/explanation.ts";
import { isRetickError } from "../../errors.ts";
import { shareCode } from "../../replay/borrow-code.ts";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import { groupRuns } from "./group-runs.ts";
import type { Grouping, MatchRun, Split, SplitPair } from "./grouping.ts";
import { describeSplit, describeSplits } from "./wording.ts";

export type ExplainMatchOptions = Omit<ExplainOptions, "codeB" | "names" | "from" | "to">;

export interface ExplainedSplit extends Omit<Split, "pairs"> {
  /** Such as "p3 left the other four at tick 140." */
  headline: string;
  /** The runs that the explanation calls "a" and "b": one that stayed, and one that left. */
  pair: [number, number];
  explanation: Explanation;
}

export interface MatchExplanation extends Omit<Grouping, "splits" | "lenders"> {
  splits: ExplainedSplit[];
}

/** `runs` are those that the pair lists. */
export async function explainSplitPair(
  runs: readonly MatchRun[],
  { from, to }: Omit<SplitPair, "runs">,
  options: ExplainMatchOptions,
): Promise<Explanation> {
  const engines = runs.map(({ name, replay }) => ({
    name,
    engine: new ReplayEngine(replay, { code: options.code }),
  }));
  const [a, b] = await shareCode(engines, options);
  return explain(a.engine.replay, b.engine.replay, { ...options, names: [a.name, b.name], from, to });
}

/** The split as exact as its explanation has made it, since code can fill in the ticks that have no hash. */
export function narrowSplit<Found extends Omit<Split, "pairs">>(
  split: Found,
  { tick, earliestTick }: { tick?: number | null; earliestTick?: number },
): Found {
  if (tick === null || tick === undefined || tick > split.tick) return split;
  return { ...split, tick, earliestTick: earliestTick ?? tick };
}

async function explainSplit(
  { pairs, ...split }: Split,
  explainPair: (pair: SplitPair) => Promise<Explanation>,
): Promise<Omit<ExplainedSplit, "headline">> {
  let fault = "";
  for (const pair of pairs) {
    try {
      const explanation = await explainPair(pair);
      return { ...narrowSplit(split, explanation), pair: [pair.runs[0], pair.runs[1]], explanation };
    } catch (error) {
      if (!isRetickError(error) || error.code === "cancelled") throw error;
      fault ||= error.message;
      if (error.code !== "damaged") break;
    }
  }
  // The hashes have shown the split, and one that cannot be explained must not hide the others.
  const explanation = {
    ...emptyExplanation("unknown", [`The cause could not be looked for. ${fault}`], []),
    tick: split.tick,
  };
  return { ...split, pair: [pairs[0].runs[0], pairs[0].runs[1]], explanation };
}

/** The caller says where each pair's code runs. */
export async function explainSplits(
  grouping: Grouping,
  explainPair: (pair: SplitPair, splitIndex: number) => Promise<Explanation>,
): Promise<MatchExplanation> {
  const splits: ExplainedSplit[] = [];
  for (const [index, split] of grouping.splits.entries()) {
    const explained = await explainSplit(split, (pair) => explainPair(pair, index));
    splits.push({ ...explained, headline: describeSplit(explained, grouping.runs) });
  }
  splits.sort((a, b) => a.tick - b.tick);
  const { verdict, runs, caveats } = grouping;
  return {
    verdict,
    runs,
    caveats,
    splits,
    summary: splits.length > 0 ? describeSplits(splits, grouping.runs) : grouping.summary,
  };
}

/**
 * Says which runs of a match left the others, when and why. The hashes do the grouping, and only one run of each
 * side of a split is simulated.
 *
 * ```ts
 * const { splits } = await explainMatch([{ name: "server", replay }, …]);
 * for (const { headline, explanation } of splits) console.log(headline, explanation.summary);
 * ```
 */
export async function explainMatch(
  runs: readonly MatchRun[],
  options: ExplainMatchOptions = {},
): Promise<MatchExplanation> {
  return explainSplits(await groupRuns(runs, options), (pair) =>
    explainSplitPair(
      pair.runs.map((run) => runs[run]),
      pair,
      options,
    ),
  );
}
