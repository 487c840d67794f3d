// What an explanation takes from the comparison of two runs, whether they are recordings or dumps.
import {
  describeNothingCompared,
  type ExactComparison,
  type RunPair,
} from "../../replay/narrow-comparison.ts";
import { emptyExplanation, type Explanation } from "./explanation.ts";

/** For runs that are known neither to agree nor to diverge. */
export function explainUndecided(
  runs: RunPair,
  { verdict, caveats, notices }: ExactComparison,
): Explanation | undefined {
  if (verdict === "nothing-compared")
    return emptyExplanation("unknown", [describeNothingCompared(runs)], notices);
  return verdict === "unconfirmed" ? emptyExplanation("unknown", caveats, notices) : undefined;
}

/** Empty unless the ticks just before the divergence could not be compared. */
export function earliestTickOf({
  firstDivergentTick,
  lastSameTick,
  firstTick,
}: ExactComparison): Pick<Explanation, "earliestTick"> {
  const earliestTick = lastSameTick === null ? firstTick : lastSameTick + 1;
  return firstDivergentTick !== null && earliestTick < firstDivergentTick ? { earliestTick } : {};
}
