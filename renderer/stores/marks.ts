import { create } from "zustand";
import type { LaneTicks, LogRow, Verification } from "../protocol/views.ts";
import type { Outcome } from "./jobs.ts";

/** What the passes over a whole run have found so far. */
export interface RunMarks {
  lanes?: LaneTicks;
  survey?: Outcome<Verification>;
  printed?: LogRow[];
}

/** By run id. */
export const useMarks = create<Record<string, RunMarks | undefined>>(() => ({}));

export function updateMarks(runId: string, change: (marks: RunMarks) => RunMarks): void {
  useMarks.setState((all) => ({ [runId]: { ...all[runId], ...change(all[runId] ?? {}) } }));
}

export function forgetMarks(runId: string): void {
  useMarks.setState(({ [runId]: _forgotten, ...others }) => others, true);
}
