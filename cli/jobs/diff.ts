import { exportRunDiff, ReplayEngine, shareCode, type ExportedDiff } from "#internal";
import type { DiffFormat, RunDiffOptions } from "retick";
import type { Job } from "./job.ts";

export interface DiffRequest extends Pick<
  RunDiffOptions,
  "tick" | "tolerance" | "ignore" | "keys" | "byPosition" | "comparison"
> {
  /** Runs after the first two only lend their code. */
  names: readonly string[];
  format: DiffFormat;
  maxListed?: number;
}

export const diffJob: Job<DiffRequest, ExportedDiff> = async (
  { names, format, ...options },
  { replays, code, work },
) => {
  const runs = names.map((name, at) => ({ name, engine: new ReplayEngine(replays[at], { code }) }));
  const [a, b] = await shareCode(runs, work);
  return exportRunDiff([a, b], format, { ...options, ...work });
};
