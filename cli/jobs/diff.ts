import {
  diffRuns,
  exportDiff,
  Player,
  type DiffFormat,
  type Replay,
  type RunDiffOptions,
  type SimulationBundle,
} from "retick";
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

/** A replay with no code runs on the other's, unless that is known to be other code. Its hashes still decide. */
async function borrowedCode(
  { hasCode, header }: Replay,
  other: Replay,
): Promise<SimulationBundle | undefined> {
  const { name, codeHash } = other.header;
  const mayBeTheSame = header.name === name && (header.codeHash ?? codeHash) === codeHash;
  return !hasCode && mayBeTheSame ? other.code() : undefined;
}

export const diffJob: Job<DiffRequest, DiffResult> = async (
  { format, ...options },
  { replays, code, work },
) => {
  const open = async (replay: Replay, other: Replay): Promise<Player> =>
    Player.open(replay, { code: code ?? (await borrowedCode(replay, other)), liveState: code !== undefined });
  const [a, b] = [await open(replays[0], replays[1]), await open(replays[1], replays[0])];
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
