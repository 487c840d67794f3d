import {
  explainFirstPair,
  explainSplitPair,
  type Grouping,
  type GroupOptions,
  groupRuns,
  sidesOfPair,
  type SplitPair,
} from "#internal";
import type { MatchRun } from "retick";
import type { MatchRunRef, SplitFinding } from "../../protocol/match.ts";
import type { LivePass, MethodContext } from "../../protocol/messages.ts";
import { openReplay } from "../replays.ts";
import { findingOf } from "./finding.ts";

const openRuns = (runs: MatchRunRef[]): Promise<MatchRun[]> =>
  Promise.all(runs.map(async ({ name, replay }) => ({ name, replay: await openReplay(replay) })));

/** Kept between the passes over a match that is being played. */
let grouped: { runs: MatchRun[]; tracks: GroupOptions["tracks"] } | undefined;

export async function groupMatch(
  { runs, unopened, isLive, goesOn }: { runs: MatchRunRef[]; unopened: string[] } & Partial<LivePass>,
  context: MethodContext,
): Promise<Grouping> {
  if (!grouped || !goesOn) grouped = { runs: await openRuns(runs), tracks: [] };
  return groupRuns(grouped.runs, { ...context, unopened, isLive, tracks: grouped.tracks });
}

/** It opens only the runs that a pair lists. */
export async function explainSplit(
  { runs, pairs }: { runs: MatchRunRef[]; pairs: SplitPair[] },
  context: MethodContext,
): Promise<SplitFinding> {
  let sides: MatchRun[] = [];
  const { pair, explanation } = await explainFirstPair(pairs, async (tried) => {
    sides = await sidesOfPair(await openRuns(tried.runs.map((run) => runs[run])), context);
    return explainSplitPair(sides, tried, context);
  });
  const { cause, tick, earliestTick, summary } = explanation;
  return {
    pair,
    explanation: { cause, tick, earliestTick, summary },
    finding: await findingOf(explanation, sides[0]?.replay, sides[1]?.replay),
  };
}
