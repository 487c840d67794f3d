import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  loadSimulation,
  startRecording,
  startRun,
  type RecordingOptions,
  type SimulationBundle,
} from "retick";
import { bundleSimulation } from "retick/node";
import type { Orders } from "./games/siege.ts";
import { gamePath } from "./games.ts";

export const SIEGE = gamePath("siege");
const LAST_TICK = 150;

/** A file, with what the live run held after each tick, noted by path without any help from Retick. */
export interface NotedRun {
  file: string;
  hasCode: boolean;
  fields: Record<string, number>[];
  aliveCounts: number[];
}

export interface SiegeOptions extends RecordingOptions {
  /** Raises its shield at ticks 33 to 36, and takes a hit at tick 103. */
  strays?: boolean;
  /** Predicts ticks 11 to 15 wrongly, and then rolls back. */
  mispredicts?: boolean;
  joinsAt?: number;
}

/** The build is noted in the test's own folder, and not in the user's. */
export async function bundleSiege(folder: string): Promise<SimulationBundle> {
  const home = process.env.RETICK_HOME;
  process.env.RETICK_HOME = join(folder, "home");
  try {
    return await bundleSimulation(SIEGE);
  } finally {
    if (home === undefined) delete process.env.RETICK_HOME;
    else process.env.RETICK_HOME = home;
  }
}

export async function recordSiege(
  bundle: SimulationBundle,
  file: string,
  { strays, mispredicts, joinsAt, ...options }: SiegeOptions = {},
): Promise<NotedRun> {
  const ordersAt = (tick: number): Orders => ({
    shield: strays && tick >= 33 && tick <= 36 ? 2 : 0,
    hit: strays && tick === 103 ? 25 : 0,
  });
  const early = await startRun(await loadSimulation(bundle));
  while (early.tick < (joinsAt ?? 0)) early.step(ordersAt(early.tick + 1));
  const from = joinsAt === undefined ? undefined : early.snapshot();
  const run = await startRecording(await loadSimulation(bundle), { keyframeEvery: 50, from, ...options });
  const noted: NotedRun = { file, hasCode: options.code !== false, fields: [], aliveCounts: [] };
  function note() {
    const { shield, wind, units } = run.state as { shield; wind; units };
    const hitPoints = Object.fromEntries(units.map(({ id, hp }) => [`units[id=${id}].hp`, hp]));
    noted.fields[run.tick] = { shield, wind, ...hitPoints };
    noted.aliveCounts[run.tick] = units.filter(({ hp }) => hp > 0).length;
  }
  for (note(); run.tick < LAST_TICK; note()) {
    if (mispredicts && run.tick === 10) {
      while (run.tick < 15) run.step({ shield: 9, hit: 9 });
      run.rollback(10);
    }
    run.step(ordersAt(run.tick + 1));
    if (options.rollback) run.confirm(run.tick);
  }
  writeFileSync(file, await run.finish());
  return noted;
}
