import { explain } from "../../analysis/explain/explain.ts";
import {
  emptyExplanation,
  type ExplainOptions,
  type Explanation,
} from "../../analysis/explain/explanation.ts";
import { isRetickError } from "../../errors.ts";
import { shareCode } from "../../replay/borrow-code.ts";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import {
  type ConcludedSplit,
  conclude,
  type Conclusion,
  type Outcome,
  pairsToExplain,
} from "./conclusion.ts";
import { groupRuns } from "./group-runs.ts";
import type { Grouping, MatchRun, SplitPair } from "./grouping.ts";

export type ExplainMatchOptions = Omit<ExplainOptions, "codeB" | "names" | "from" | "to" | "majority">;

export interface ExplainedSplit extends Omit<ConcludedSplit, "outcomeIndex"> {
  explanation: Explanation;
}

export interface MatchExplanation extends Omit<Conclusion, "splits"> {
  splits: ExplainedSplit[];
}

type ExplainedPair = Outcome & { explanation: Explanation };

/** The first two runs, with the code that they can borrow from any of them. */
export async function sidesOfPair(
  runs: readonly MatchRun[],
  options: ExplainMatchOptions,
): Promise<MatchRun[]> {
  const engines = runs.map(({ name, replay }) => ({
    name,
    engine: new ReplayEngine(replay, { code: options.code }),
  }));
  const shared = await shareCode(engines, options);
  return shared.slice(0, 2).map(({ name, engine }) => ({ name, replay: engine.replay }));
}

/** `runs` are those that the pair lists. */
export async function explainSplitPair(
  runs: readonly MatchRun[],
  { from, to }: Omit<SplitPair, "runs">,
  options: ExplainMatchOptions,
): Promise<Explanation> {
  const [a, b] = await sidesOfPair(runs, options);
  return explain(a.replay, b.replay, { ...options, names: [a.name, b.name], from, to, majority: "a" });
}

/** Goes on to the next pair where a file is damaged. */
export async function explainFirstPair(
  pairs: readonly SplitPair[],
  explainPair: (pair: SplitPair) => Promise<Explanation>,
): Promise<ExplainedPair> {
  let fault = "";
  for (const pair of pairs) {
    try {
      return { pair: [pair.runs[0], pair.runs[1]], explanation: await explainPair(pair) };
    } catch (error) {
      if (!isRetickError(error) || error.code === "cancelled") throw error;
      fault ||= error.message;
      if (error.code !== "damaged") break;
    }
  }
  // One split that cannot be explained must not hide the others.
  return {
    pair: [pairs[0].runs[0], pairs[0].runs[1]],
    explanation: emptyExplanation("unknown", [`Retick could not look for the cause. ${fault}`], []),
  };
}

/** The caller says where each pair's code runs. */
export async function explainSplits(
  grouping: Grouping,
  explainPair: (pair: SplitPair) => Promise<Explanation>,
): Promise<MatchExplanation> {
  const outcomes: ExplainedPair[] = [];
  for (const pairs of pairsToExplain(grouping)) outcomes.push(await explainFirstPair(pairs, explainPair));
  const conclusion = conclude(grouping, outcomes);
  return {
    ...conclusion,
    splits: conclusion.splits.map(({ outcomeIndex, ...split }) => {
      const { explanation } = outcomes[outcomeIndex];
      return { ...split, explanation: { ...explanation, tick: explanation.tick ?? split.tick } };
    }),
  };
}

/**
 * Says which runs of a match diverged from the others, when and why. The hashes do the grouping, and only one run of each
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
