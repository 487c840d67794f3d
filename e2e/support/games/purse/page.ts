import { startRecording, type Run } from "retick";
import simulation from "./simulation.ts";

const runs: Run[] = [];

/** Steps one of the page's recordings, which starts at its first use. */
async function play(runIndex: number, lastTick: number, earned: number): Promise<void> {
  const run = (runs[runIndex] ??= await startRecording(simulation, { seed: 1 }));
  while (run.tick < lastTick) run.step({ earned });
}

Object.assign(globalThis, { play });
