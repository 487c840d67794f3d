import { join } from "node:path";
import type { SimulationBundle } from "retick";
import { bundleSimulation } from "../../toolchain/bundle/index.ts";
import { ROOT } from "../build/files.ts";
import { runOnEngine, type Engine } from "../engines.ts";
import type { RunPlan } from "./record-run.ts";

export const REPLAYS = join(ROOT, "replays");

/** `file` is relative to examples/. */
export async function bundleExample(file: string): Promise<SimulationBundle> {
  const { code, sourceMap, hash } = await bundleSimulation(join(ROOT, "examples", file));
  return { code, sourceMap, hash };
}

export function recordOn(engine: Engine, plan: RunPlan): Uint8Array {
  return Uint8Array.from(runOnEngine<number[]>(engine, new URL("record-run.ts", import.meta.url), plan));
}
