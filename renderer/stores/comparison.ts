import type { Snapshot } from "retick";
import { create } from "zustand";
import type { DiffRow, Divergence, RowPage, Status, TickRange } from "../protocol/views.ts";
import type { Outcome } from "./jobs.ts";

export interface DiffSide {
  name: string;
  tick: number;
  status: Status;
  snapshot: Snapshot;
}

export interface ShownDiff {
  sides: [DiffSide, DiffSide];
  page: RowPage<DiffRow>;
}

interface ComparisonState {
  divergence?: Outcome<Divergence>;
  /** A state that the playhead's is compared with, in place of the other run's. */
  pinned?: DiffSide & { runId: string };
  diff?: ShownDiff;
  diffError?: string;
  /** Why the playhead has no two states to compare. */
  diffGap?: string;
  /** Those paths on the screen at or under which the two states differ. */
  differing: ReadonlySet<string>;
  /** The count of differing fields at sampled ticks. */
  counts: ReadonlyMap<number, number>;
}

export const useComparison = create<ComparisonState>(() => ({ differing: new Set(), counts: new Map() }));

/** The start of the next stretch of differing ticks; within the last stretch, the next tick. */
export function nextDifference(ranges: TickRange[], tick: number): number | undefined {
  const ahead = ranges.find((range) => range.firstTick > tick);
  return ahead?.firstTick ?? (tick < (ranges.at(-1)?.lastTick ?? tick) ? tick + 1 : undefined);
}

export function previousDifference(ranges: TickRange[], tick: number): number | undefined {
  return ranges.findLast((range) => range.firstTick < tick)?.firstTick;
}
