import { writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { loadSimulation, startRecording } from "retick";
import { bundleSimulation } from "retick/node";
import { DesktopApp } from "../../e2e/support/desktop-app.ts";
import { buildApp } from "../../scripts/build/app.ts";
import { ensureDisplay } from "../../scripts/setup/display.mjs";
import { formatMs, type Row } from "../measure.ts";
import type { WorldConfig } from "../workloads/drawn-worlds.ts";
import { inScratchFolder } from "../workloads/process.ts";
import { timeMoves, type Move } from "./app/in-page.ts";
import { openReplays } from "./app/moves.ts";

const TICK_COUNT = 200;
const MOVE_COUNT = 61;
const TWO_FRAMES_MS = 33;

const WORLDS: { world: WorldConfig["world"]; name: string; targetMs?: number }[] = [
  { world: "cells", name: "a grid of a million cells", targetMs: TWO_FRAMES_MS },
  { world: "bodies", name: "1,000 boxes, spheres and capsules" },
  { world: "terrain", name: "a mesh of 100,000 triangles" },
];
const MOVES: [Move, string][] = [
  ["stepForward", "Step forward"],
  ["stepBack", "Step back"],
];

async function record(path: string, config: WorldConfig): Promise<string> {
  const source = fileURLToPath(new URL("../workloads/drawn-worlds.ts", import.meta.url));
  const run = await startRecording(await loadSimulation(await bundleSimulation(source)), { seed: 1, config });
  for (let tick = 1; tick <= TICK_COUNT; tick++) run.step(null);
  await writeFile(path, await run.finish());
  return path;
}

/** The median of each of `MOVES`. */
async function mediansMs(path: string, userData: string): Promise<number[]> {
  const app = await DesktopApp.launch([], { userData });
  try {
    await openReplays(app, path);
    await app.page.evaluate(timeMoves, { move: "far" as const, count: 1 });
    const medians: number[] = [];
    for (const [move] of MOVES) {
      const timesMs = await app.page.evaluate(timeMoves, { move, count: MOVE_COUNT });
      medians.push(timesMs.sort((left, right) => left - right)[MOVE_COUNT >> 1]);
    }
    return medians;
  } finally {
    await app.close();
  }
}

async function measureWorlds(pathOf: (name: string) => string): Promise<Row[]> {
  const timesOf = async (config: WorldConfig): Promise<number[]> =>
    mediansMs(await record(pathOf("world.replay"), config), pathOf("user-data"));
  const rows: Row[] = [];
  for (const { world, name, targetMs } of WORLDS) {
    const [drawnMs, bareMs] = [await timesOf({ world }), await timesOf({ world, isBare: true })];
    MOVES.forEach(([, move], index) =>
      rows.push({
        work: `${move} with ${name}`,
        ours: `median ${formatMs(drawnMs[index])}`,
        peer: `the same run undrawn ${formatMs(bareMs[index])}`,
        target: targetMs ? formatMs(targetMs) : "",
        met: targetMs ? drawnMs[index] <= targetMs : undefined,
      }),
    );
  }
  return rows;
}

/** Steps through large drawings in the real desktop app. */
export default async function draw(): Promise<Row[]> {
  await buildApp();
  const stopDisplay = await ensureDisplay();
  return inScratchFolder(measureWorlds).finally(stopDisplay);
}
