// What workers report about a file that is still being written.
import type { ConsoleMessage } from "./logs.ts";
import type { LaneTicks, RunInfo, Samples } from "./views.ts";

export type RunExtent = Pick<
  RunInfo,
  "lastTick" | "byteSize" | "complete" | "corrupt" | "damage" | "keyframeTicks" | "dumpedRanges" | "failure"
>;

export interface Growth {
  extent: RunExtent;
  /** A rollback has undone the ticks after this one. Infinity if there was none. */
  rewindTick: number;
  /** A development server makes the code while the game runs, so it may come after the first ticks. */
  holdsCode: boolean;
}

export interface LaneBatch {
  lanes: LaneTicks;
  /** The earlier marks from this tick on no longer count. */
  replacesFrom?: number;
}

/** More samples, or the last tick whose samples still count. */
export type PlotBatch = Samples | { keptTick: number };

/** More of what the run printed, or word that it starts from the first tick. */
export type PrintedBatch = ConsoleMessage[] | "start";
