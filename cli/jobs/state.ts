import { ReplayEngine } from "#internal";
import type { Snapshot, StateStatus } from "retick";
import type { Job } from "./job.ts";

export interface StateResult {
  /** Encoded, so that the slow part of showing it is not done in the sandbox. */
  snapshot: Snapshot;
  status: StateStatus;
  notices: readonly string[];
}

export const stateJob: Job<{ tick: number }, StateResult> = async ({ tick }, { replays, code, work }) => {
  const { frame } = await new ReplayEngine(replays[0], { code }).frameAt(tick, {
    ...work,
    live: code !== undefined,
  });
  const { snapshot, status, notices } = frame;
  return { snapshot, status, notices };
};
