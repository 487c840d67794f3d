import { readFile } from "node:fs/promises";
import type { DesktopApp } from "../../../e2e/support/desktop-app.ts";
import { formatBytes, formatMs, type Row } from "../../measure.ts";
import { timeFirstPicture, timeMoves, watchLongTasks, type Move } from "./in-page.ts";

const MAX_MEMORY_BYTES = 500e6;

export function timesRow(work: string, timesMs: number[], targetMs: number): Row {
  const sorted = timesMs.toSorted((left, right) => left - right);
  const [median, high] = [0.5, 0.95].map((share) => sorted[Math.ceil(share * sorted.length) - 1]);
  const ours = `${formatMs(high)} at the 95th percentile, median ${formatMs(median)}`;
  return { work, ours, peer: "", target: formatMs(targetMs), met: high <= targetMs };
}

function longTasksRow(work: string, lengthsMs: number[]): Row {
  const met = lengthsMs.length === 0;
  const ours = met ? "none" : `${lengthsMs.length}, the longest ${formatMs(Math.max(...lengthsMs))}`;
  return { work, ours, peer: "", target: "none", met };
}

/** Of all the app's processes. Linux can share out the pages that they have in common; elsewhere each counts them. */
async function memoryBytes(app: DesktopApp): Promise<number> {
  const processes = await app.evaluate((electron) => electron.app.getAppMetrics());
  const kibibytes = await Promise.all(
    processes.map(async ({ pid, memory }) => {
      const rollup = await readFile(`/proc/${pid}/smaps_rollup`, "utf8").catch(() => "");
      return Number(/^Pss:\s+(\d+)/m.exec(rollup)?.[1] ?? memory.workingSetSize);
    }),
  );
  return 1024 * kibibytes.reduce((sum, size) => sum + size);
}

export async function openReplays(app: DesktopApp, ...paths: string[]): Promise<number> {
  await app.resize(1280, 720);
  await app.answerOpenDialog(...paths);
  return app.page.getByRole("button", { name: "Open replay…" }).evaluate(timeFirstPicture);
}

export async function measureSlowSteps(app: DesktopApp, path: string): Promise<Row[]> {
  await openReplays(app, path);
  const timesOf = (move: Move): Promise<number[]> => app.page.evaluate(timeMoves, { move, count: 300 });
  return [
    timesRow("With a step of 1 ms: far seek, 300 times", await timesOf("far"), 100),
    timesRow("With a step of 1 ms: step back, 300 times", await timesOf("stepBack"), 16),
  ];
}

/** The median of 31. */
export async function stepBackMs(app: DesktopApp, path: string): Promise<number> {
  await openReplays(app, path);
  await app.page.evaluate(timeMoves, { move: "far" as const, count: 1 });
  const timesMs = await app.page.evaluate(timeMoves, { move: "stepBack" as const, count: 31 });
  return timesMs.sort((left, right) => left - right)[15];
}

/** The moves start at once, so they share the machine with the pass that verifies the whole run. */
export async function measureHour(app: DesktopApp, path: string): Promise<Row[]> {
  const { page } = app;
  // Loading the page itself is no part of opening a replay.
  await page.getByRole("button", { name: "Open replay…" }).waitFor();
  const longTasks = await page.evaluateHandle(watchLongTasks);
  const pictureMs = await openReplays(app, path);
  const move = (kind: Move, count: number): Promise<number[]> =>
    page.evaluate(timeMoves, { move: kind, count });
  await move("far", 1);
  const openingTasksMs = await longTasks.evaluate((lengthsMs) => lengthsMs.splice(0));
  const rows = [
    {
      work: "Open an hour of 1,000 units, to the first picture",
      ours: formatMs(pictureMs),
      peer: "",
      target: "1 s",
      met: pictureMs <= 1000,
    },
    timesRow("Step back, 600 times", await move("stepBack", 600), 16),
    timesRow("Scrub within 30 ticks, 300 times", await move("near", 300), 16),
    timesRow("Far seek, 1,000 times", await move("far", 1000), 100),
  ];
  const bytes = await memoryBytes(app);
  return [
    ...rows,
    longTasksRow("UI tasks over 50 ms while opening", openingTasksMs),
    longTasksRow("UI tasks over 50 ms in all those moves", await longTasks.jsonValue()),
    {
      work: "Memory of all processes after it",
      ours: formatBytes(bytes),
      peer: "",
      target: formatBytes(MAX_MEMORY_BYTES),
      met: bytes < MAX_MEMORY_BYTES,
    },
  ];
}
