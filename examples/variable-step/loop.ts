import type { Input } from "./spring.ts";

/** A tab that was hidden for a minute must not become one step of a minute. */
const LONGEST_STEP_MS = 50;

/** Gives the function to call with each frame's time. The loop reads the clock, so the simulation need not. */
export function springLoop(run: { step(input: Input): unknown }, startMs: number): (nowMs: number) => void {
  let lastMs = Math.round(startMs);
  return (nowMs) => {
    run.step({ elapsedMs: Math.min(Math.round(nowMs) - lastMs, LONGEST_STEP_MS) });
    lastMs = Math.round(nowMs);
  };
}
