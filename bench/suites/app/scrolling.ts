import { writeFile } from "node:fs/promises";
import type { Locator } from "@playwright/test";
import { defineSimulation, startRecording } from "retick";
import type { DesktopApp } from "../../../e2e/support/desktop-app.ts";
import type { Row } from "../../measure.ts";
import { openReplays, timesRow } from "./moves.ts";
import { timeScrolling } from "./in-page.ts";

/** A frame of a 60 Hz display, with room for the clock's rounding. */
const FRAME_MS = 17;
const PATIENCE = { timeout: 300_000 };

/** One tick of a typed array whose every cell holds the seed. */
export async function recordCells(path: string, cellCount: number, seed: number): Promise<string> {
  const simulation = defineSimulation({
    name: "cells",
    init: () => ({ cells: new Float32Array(cellCount).fill(seed), marker: { x: 0, y: 0 } }),
    step: () => undefined,
  });
  await writeFile(path, await (await startRecording(simulation, { seed: 1 })).finish());
  return path;
}

async function scrollRow(work: string, list: Locator): Promise<Row> {
  const { framesMs, gapCount } = await list.evaluate(timeScrolling);
  const row = timesRow(`${work}: a frame while scrolling`, framesMs, FRAME_MS);
  return { ...row, ours: `${row.ours}; rows were missing in ${gapCount} of ${framesMs.length} frames` };
}

export async function measureTree(app: DesktopApp, work: string, path: string, field: string): Promise<Row> {
  await openReplays(app, path);
  const tree = app.page.getByRole("tree");
  const row = tree.locator(`[data-path=${field}]`);
  await tree.locator("[aria-level='2']").first().waitFor(PATIENCE);
  if ((await row.getAttribute("aria-expanded")) === "false") await row.click();
  await tree.locator(`[data-path^='${field}[']`).first().waitFor(PATIENCE);
  return scrollRow(work, tree);
}

export async function measureDiff(app: DesktopApp, work: string, paths: string[]): Promise<Row> {
  await openReplays(app, ...paths);
  const list = app.page.getByRole("grid", { name: "Differences" });
  await list.waitFor(PATIENCE);
  await app.page
    .getByText("Looking for the cause")
    .first()
    .waitFor({ ...PATIENCE, state: "hidden" });
  return scrollRow(work, list);
}
