import { fileURLToPath } from "node:url";
import { loadSimulation, type Simulation, startRecording } from "retick";
import { bundleSimulation, fileSink } from "retick/node";
import { measure } from "../measure.ts";
import { think, type UnitsConfig } from "./moving-units.ts";

export const TICKS_PER_MINUTE = 3600;
export const TICKS_PER_HOUR = 60 * TICKS_PER_MINUTE;

export interface UnitsRecording extends UnitsConfig {
  tickCount: number;
  /** The input of this tick is replaced, so that the run diverges from one without. */
  strayTick?: number;
  onTick?(tick: number): void;
}

export async function loadMovingUnits(): Promise<Simulation> {
  return loadSimulation(await bundleSimulation(fileURLToPath(new URL("moving-units.ts", import.meta.url))));
}

export const SLOW_MINUTES = 5;

/** Records a few minutes of 1,000 units whose step takes 1 ms on this machine. */
export function recordSlowUnits(path: string): Promise<string> {
  const workRounds = Math.round(100_000 / measure(() => think(1, 100_000)));
  return recordUnits(path, { unitCount: 1000, tickCount: SLOW_MINUTES * TICKS_PER_MINUTE, workRounds });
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
