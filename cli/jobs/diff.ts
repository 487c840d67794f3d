import { exportRunDiff, ReplayEngine, shareCode, type ExportedDiff, type NamedRun } from "#internal";
import type { DiffFormat, RunDiffOptions } from "retick";
import type { Job } from "./job.ts";

export interface DiffRequest extends Pick<
  RunDiffOptions,
  "tick" | "tolerance" | "ignore" | "keys" | "byPosition" | "comparison"
> {
  names: readonly string[];
  format: DiffFormat;
  maxListed?: number;
}

export const diffJob: Job<DiffRequest, ExportedDiff> = async (
  { names, format, ...options },
  { replays, code, work },
) => {
  const runOf = (side: number): NamedRun => ({
    name: names[side],
    engine: new ReplayEngine(replays[side], { code }),
  });
  return exportRunDiff(await shareCode([runOf(0), runOf(1)], work), format, { ...options, ...work });
};
