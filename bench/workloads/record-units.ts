import { fileURLToPath } from "node:url";
import { loadSimulation, type Simulation, startRecording } from "retick";
import { bundleSimulation, fileSink } from "retick/node";
import type { UnitsConfig } from "./moving-units.ts";

export const TICKS_PER_MINUTE = 3600;
export const TICKS_PER_HOUR = 60 * TICKS_PER_MINUTE;

export interface UnitsRecording extends UnitsConfig {
  tickCount: number;
  /** The input of this tick is replaced, so that the run parts from one without. */
  strayTick?: number;
  onTick?(tick: number): void;
}

export async function loadMovingUnits(): Promise<Simulation> {
  return loadSimulation(await bundleSimulation(fileURLToPath(new URL("moving-units.ts", import.meta.url))));
}

/** Records the moving units into a file, with their code and the default options. */
export async function recordUnits(
  path: string,
  { tickCount, strayTick, onTick, ...config }: UnitsRecording,
): Promise<string> {
  const run = await startRecording(await loadMovingUnits(), { seed: 1, config, sink: fileSink(path) });
  for (let tick = 1; tick <= tickCount; tick++) {
    const input: unknown = run.botInput();
    run.step(tick === strayTick ? { hit: 0 } : input);
    onTick?.(tick);
  }
  await run.finish();
  if (run.sinkError) throw run.sinkError;
  return path;
}
