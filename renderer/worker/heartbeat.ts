import { nowMs } from "./serve.ts";

const HEARTBEAT_MS = 100;

/**
 * Returns the function to call at each step. It passes a few of those calls a second on to `beat`. Long work reports
 * its progress once a batch of ticks, which is too seldom to tell slow steps from an endless one.
 */
export function heartbeat(beat: () => void, clockMs = nowMs): () => void {
  let dueMs = 0;
  return () => {
    if (clockMs() < dueMs) return;
    dueMs = clockMs() + HEARTBEAT_MS;
    beat();
  };
}
