// Log lines and hit counts on ten minutes of skirmish.
import { writeFile } from "node:fs/promises";
import {
  loadSimulation,
  logLine,
  Replay,
  SourceDebugger,
  sourceTextOf,
  startRecording,
  verifyReplay,
} from "retick";
import { DesktopApp } from "../../e2e/support/desktop-app.ts";
import { Workbench } from "../../e2e/support/workbench.ts";
import { buildApp } from "../../scripts/build/app.ts";
import { bundleExample } from "../../scripts/samples/examples.ts";
import { ensureDisplay } from "../../scripts/setup/display.mjs";
import { formatMs, formatRatio, measureAsync, type Row } from "../measure.ts";
import { inScratchFolder } from "../workloads/process.ts";
import { timesRow } from "./app/moves.ts";

const TICK_COUNT = 36_000;
const FILE = "combat.ts";
const LINE_TEXT = "enemy.hp -= KINDS.soldier.damage";
const EXPRESSION = "[unit.id, enemy.hp, Vec2.distance(unit.pos, enemy.pos)]";
const COUNTED_TICKS = 100;
/** A quick typist. The app reads the code meanwhile. */
const KEYSTROKE_MS = 50;

async function logRow(bytes: Uint8Array, line: number): Promise<Row> {
  let hitCount = 0;
  // Each sample opens the file anew, so it also parses and rewrites the code anew.
  const logMs = await measureAsync(async () => {
    const { hits, sentences } = await logLine(await Replay.open(bytes), { file: FILE, line }, EXPRESSION);
    if (hits.length === 0 || sentences.length > 0) throw new Error(`The log is not whole. ${sentences}`);
    hitCount = hits.length;
  }, 1);
  const verifyMs = await measureAsync(async () => verifyReplay(await Replay.open(bytes)), 1);
  return {
    work: `A log line over the whole run, with ${hitCount.toLocaleString("en-US")} hits`,
    ours: `${formatMs(logMs)}, ${formatRatio(logMs / verifyMs)} the time`,
    peer: `verify ${formatMs(verifyMs)}`,
    target: "at most 1.3×",
    met: logMs <= 1.3 * verifyMs,
  };
}

async function countsRow(bytes: Uint8Array): Promise<Row> {
  const source = new SourceDebugger(await Replay.open(bytes));
  const firstMs = await measureAsync(() => source.countHits(FILE, 1), 1);
  const timesMs: number[] = [];
  for (let index = 1; index <= COUNTED_TICKS; index++) {
    const tick = Math.ceil(((index * 0.618_033_988_75) % 1) * TICK_COUNT);
    timesMs.push(await measureAsync(() => source.countHits(FILE, tick), 1));
  }
  const row = timesRow(`Hit counts for a tick anywhere in the run, ${COUNTED_TICKS} times`, timesMs, 200);
  return { ...row, peer: `the first, with the rewriting: ${formatMs(firstMs)}` };
}

/** It runs in the page. The milliseconds from adding the log line until its lane has a hit. */
async function timeFirstValues(field: HTMLInputElement): Promise<number> {
  const hasHit = (): boolean =>
    [...document.querySelectorAll(".lane-names li")].some(({ textContent }) =>
      /:\d+ [1-9]/.test(textContent),
    );
  const startMs = performance.now();
  field.form!.requestSubmit();
  while (!hasHit()) await new Promise(requestAnimationFrame);
  return performance.now() - startMs;
}

/** The pass that verifies the whole run is still under way, as it is for a user who has just opened the file. */
async function appRow(bytes: Uint8Array, line: number, pathOf: (name: string) => string): Promise<Row> {
  await writeFile(pathOf("skirmish.replay"), bytes);
  const app = await DesktopApp.launch([pathOf("skirmish.replay")], { userData: pathOf("user-data") });
  try {
    const bench = new Workbench(app.page);
    await bench.tree().waitFor();
    await bench.goTo((TICK_COUNT * 3) / 4);
    await bench.press("Escape", "ControlOrMeta+p");
    await app.page.keyboard.type(`${FILE}:${line}`);
    await app.page.getByRole("option", { name: FILE }).click();
    await app.page.getByText("hits in tick").waitFor();
    const field = app.page.getByLabel("Expression to log");
    await field.pressSequentially(EXPRESSION, { delay: KEYSTROKE_MS });
    const firstMs = await field.evaluate(timeFirstValues);
    const work = "A log line's first values in the app, from Enter, late in the run";
    return { work, ours: formatMs(firstMs), peer: "", target: "1 s", met: firstMs <= 1000 };
  } finally {
    await app.close();
  }
}

export default async (): Promise<Row[]> => {
  const bundle = await bundleExample("skirmish/skirmish.ts");
  const line =
    sourceTextOf(bundle, FILE)!
      .split("\n")
      .findIndex((text) => text.includes(LINE_TEXT)) + 1;
  const run = await startRecording(await loadSimulation(bundle), { seed: 7 });
  while (run.tick < TICK_COUNT) run.step(run.botInput());
  const bytes = await run.finish();
  const rows = [await logRow(bytes, line), await countsRow(bytes)];
  await buildApp();
  const stopDisplay = await ensureDisplay();
  return [...rows, await inScratchFolder((pathOf) => appRow(bytes, line, pathOf)).finally(stopDisplay)];
};
