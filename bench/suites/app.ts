import { DesktopApp } from "../../e2e/support/desktop-app.ts";
import { buildApp } from "../../scripts/build/app.ts";
import { ensureDisplay } from "../../scripts/setup/display.mjs";
import type { Row } from "../measure.ts";
import { inScratchFolder } from "../workloads/process.ts";
import { recordSlowUnits, recordUnits, TICKS_PER_HOUR } from "../workloads/record-units.ts";
import { measureHour, measureSlowSteps, stepBackMs } from "./app/moves.ts";
import { measureDiff, measureTree, recordCells } from "./app/scrolling.ts";
import { rowOfGrowth } from "../rows.ts";

async function measureApp(pathOf: (name: string) => string): Promise<Row[]> {
  async function inApp<Result>(work: (app: DesktopApp) => Promise<Result>): Promise<Result> {
    const app = await DesktopApp.launch([], { userData: pathOf("user-data") });
    return work(app).finally(() => app.close());
  }
  const hour = await recordUnits(pathOf("hour.replay"), { unitCount: 1000, tickCount: TICKS_PER_HOUR });
  const slow = await recordSlowUnits(pathOf("slow.replay"));
  const units = await recordUnits(pathOf("units.replay"), { unitCount: 100_000, tickCount: 100 });
  const tenth = await recordUnits(pathOf("tenth.replay"), { unitCount: 10_000, tickCount: 100 });
  const cells = await recordCells(pathOf("cells.replay"), 10_000_000, 1);
  const pair = [
    await recordCells(pathOf("a.replay"), 1_000_000, 1),
    await recordCells(pathOf("b.replay"), 1_000_000, 2),
  ];
  return [
    ...(await inApp((app) => measureHour(app, hour))),
    ...(await inApp((app) => measureSlowSteps(app, slow))),
    rowOfGrowth(
      "Step back with 100,000 units, each drawn",
      await inApp((app) => stepBackMs(app, units)),
      await inApp((app) => stepBackMs(app, tenth)),
    ),
    await inApp((app) => measureTree(app, "The tree of 100,000 units", units, "units")),
    await inApp((app) => measureTree(app, "The tree of ten million cells", cells, "cells")),
    await inApp((app) => measureDiff(app, "A diff of a million changes", pair)),
  ];
}

/** Drives the real desktop app. */
export default async function app(): Promise<Row[]> {
  await buildApp();
  const stopDisplay = await ensureDisplay();
  return inScratchFolder(measureApp).finally(stopDisplay);
}
