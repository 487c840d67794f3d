// Uses nothing of Node, so that it runs on other engines too.
import { loadSimulation, startRecording, type SimulationBundle } from "retick";

export interface RunPlan {
  bundle: SimulationBundle;
  seed: number;
  tickCount: number;
  /** From tick 1 on. Without them, the bot plays. */
  inputs?: unknown[];
}

/** Left to itself, the recorder spaces keyframes by how long a step takes, and no two files would be the same. */
const KEYFRAME_TICKS = 300;

export async function recordRun(
  plan: RunPlan,
  readAsset?: (name: string) => Uint8Array | undefined,
): Promise<{ bytes: Uint8Array; inputs: unknown[] }> {
  const simulation = await loadSimulation(plan.bundle);
  const run = await startRecording(simulation, { seed: plan.seed, keyframeEvery: KEYFRAME_TICKS, readAsset });
  const inputs: unknown[] = [];
  while (run.tick < plan.tickCount) {
    inputs.push(plan.inputs ? plan.inputs[run.tick] : run.botInput());
    run.step(inputs.at(-1));
  }
  return { bytes: await run.finish(), inputs };
}

/** For `runOnEngine`, which carries JSON. */
export default async (plan: RunPlan): Promise<number[]> => Array.from((await recordRun(plan)).bytes);
