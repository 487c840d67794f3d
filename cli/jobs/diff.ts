import { diffRuns, exportDiff, Player, type DiffFormat, type RunDiffOptions } from "retick";
import type { Job } from "./job.ts";

export interface DiffRequest extends Pick<
  RunDiffOptions,
  "tick" | "tolerance" | "ignore" | "labels" | "comparison"
> {
  format: DiffFormat;
}

export interface DiffResult {
  text: string;
  differs: boolean;
  notices: string[];
}

export const diffJob: Job<DiffRequest, DiffResult> = async (
  { format, ...options },
  { replays, code, work },
) => {
  const a = await Player.open(replays[0], { code, liveState: code !== undefined });
  const b = await Player.open(replays[1], { code, liveState: code !== undefined });
  const report = await diffRuns(a, b, { ...options, ...work });
  const doubts = [report.a, report.b]
    .filter(({ status }) => status === "mismatch" || status === "unverified")
    .map(({ label, tick, status }) => `${label}: the state of tick ${tick} has the status ${status}.`);
  return {
    text: exportDiff(report, format),
    differs: report.differs,
    notices: [...report.notices, ...doubts],
  };
};
