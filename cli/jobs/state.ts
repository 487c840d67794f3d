import { Player, type Snapshot, type StateStatus } from "retick";
import type { Job } from "./job.ts";

export interface StateResult {
  /** Encoded, so that the slow part of showing it is not done in the sandbox. */
  snapshot: Snapshot;
  status: StateStatus;
  notices: readonly string[];
}

export const stateJob: Job<{ tick: number }, StateResult> = async ({ tick }, { replays, code, work }) => {
  const player = await Player.open(replays[0], { code, liveState: code !== undefined });
  const { snapshot, status, notices } = await player.seek(tick, work);
  return { snapshot, status, notices };
};
