import { Evaluator, ReplayEngine, unhashedAt, type UnhashedAnswer } from "#internal";
import type { Snapshot, StateStatus } from "retick";
import type { Job } from "./job.ts";

export interface StateResult extends UnhashedAnswer {
  /** Encoded, so that the slow part of showing it is not done in the sandbox. */
  snapshot: Snapshot;
  status: StateStatus;
}

export const stateJob: Job<{ tick: number; path: string }, StateResult> = async (
  { tick, path },
  { replays, code, work },
) => {
  const engine = new ReplayEngine(replays[0], { code });
  const { frame } = await engine.frameAt(tick, { ...work, live: code !== undefined });
  const { snapshot, status, notices } = frame;
  const unhashed = await unhashedAt(new Evaluator(engine), frame, path, work);
  return { ...unhashed, snapshot, status, notices: [...notices, ...unhashed.notices] };
};
