// What the hashes say about the runs of a match. It is plain data, and gives each run by its position in the list.
import type { Replay, TickRange } from "../../replay/index.ts";

export interface MatchRun {
  /** What the answer calls it, such as "p3". */
  name: string;
  replay: Replay;
}

export interface GroupedRun extends TickRange {
  name: string;
  hasCode: boolean;
  /** Why it was not compared with the others, as a clause. */
  leftOut?: { kind: "other-match" | "no-common-tick"; reason: string };
  /** It is a dump among recordings, or the reverse, so its hashes say nothing about the others'. */
  isComparedByValue: boolean;
  /** Where its state is not the majority's. The last range may reach its last tick. */
  divergentRanges: (TickRange & { rejoins: boolean })[];
  /** The final ticks at which both it and another run have a hash. */
  comparedTickCount: number;
}

/** Two runs that stand for the sides of a split, with what `explain` needs to look at just that split. */
export interface SplitPair {
  /** One of the majority, one that diverged, and then any that can lend them code. */
  runs: number[];
  from: number;
  to?: number;
}

export interface Split {
  /** The first tick that is known to differ. */
  tick: number;
  /** It is before `tick` where the ticks in between have no hash. */
  earliestTick: number;
  /** The runs that diverged from the majority. They agree with each other. */
  runs: number[];
  /** The runs that they diverged from. */
  others: number[];
  /** Both sides are as large, so `others` is merely the side of the run that was given first. */
  isTie: boolean;
  /** Both sides had diverged from the majority before. */
  isInMinority: boolean;
  /** The tick by which all of `runs` agree with the majority again. */
  rejoinTick?: number;
  /** How often the same runs diverge again later, in splits that are not listed. */
  unlistedCount: number;
  /** The best first. The second is for when a file of the first is damaged. */
  pairs: SplitPair[];
}

export interface Grouping {
  /** Every file could be read and is of the match, and the hashes of all that can be compared by them agree. */
  hashesAgree: boolean;
  runs: GroupedRun[];
  /** In the order of their ticks. */
  splits: Split[];
  /** For each run that is compared by value: a run of the majority, and that run. */
  valuePairs: SplitPair[];
  /** A run of each build that the match has, for those without code to borrow from. */
  lenders: number[];
  /** The answer in one sentence. */
  summary: string;
  /** Which files were left out, and which ticks were not compared. */
  caveats: string[];
}
