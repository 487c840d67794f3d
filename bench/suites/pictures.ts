import { join } from "node:path";
import { chromium, type Page } from "@playwright/test";
import { DesktopApp } from "../../e2e/support/desktop-app.ts";
import { OpenCommand } from "../../e2e/support/open-command.ts";
import { REPLAYS } from "../../scripts/samples/examples.ts";
import { ensureDisplay } from "../../scripts/setup/display.mjs";
import { findChromium, SOFTWARE_WEBGL } from "../../scripts/setup/system-packages.mjs";
import { formatMs, type Row } from "../measure.ts";
import { inScratchFolder } from "../workloads/process.ts";
import { timeMoves } from "./app/in-page.ts";

const START_TICK = 400;
const STEP_COUNT = 101;
const VERIFYING_STARTS_MS = 2000;
const ALLOWANCE_MS = 16;

const CANVAS_SAMPLES = { hockey: "hockey.replay", "the NES's screen": "library-nes.replay" };

const argumentsFor = (file: string): string[] => [join(REPLAYS, file), "--tick", `${START_TICK}`];

/** Steps back at one key a frame: first with the picture, and then in the same window with it switched off. */
async function measureSteps(page: Page, name: string): Promise<Row> {
  page.setDefaultTimeout(120_000);
  await page.getByRole("img", { name: /the game's picture/ }).waitFor();
  // Verifying the run would share the machine with only the first of the two measurements.
  await page.waitForTimeout(VERIFYING_STARTS_MS);
  await page.getByText(/^Verifying/).waitFor({ state: "hidden" });
  async function timesMs(withPicture: boolean): Promise<number[]> {
    const all = await page.evaluate(timeMoves, { move: "stepBack" as const, count: STEP_COUNT, withPicture });
    const sorted = all.sort((left, right) => left - right);
    return [0.5, 0.95].map((share) => sorted[Math.ceil(share * STEP_COUNT) - 1]);
  }
  const painted = await timesMs(true);
  await page.getByRole("button", { name: "The game's own picture" }).click();
  const plain = await timesMs(false);
  const inWords = ([median, high]: number[]): string =>
    `median ${formatMs(median)}, ${formatMs(high)} at the 95th percentile`;
  return {
    work: `Step back with a picture: ${name}`,
    ours: inWords(painted),
    peer: `without it, ${inWords(plain)}`,
    target: `a median within ${formatMs(ALLOWANCE_MS)}`,
    met: painted[0] - plain[0] <= ALLOWANCE_MS,
  };
}

async function measureWebGl(home: string): Promise<Row> {
  const command = new OpenCommand(["--browser", ...argumentsFor("library-crates.replay")], {
    env: { RETICK_HOME: home },
  });
  const browser = await chromium.launch({ executablePath: findChromium(), args: SOFTWARE_WEBGL });
  try {
    const page = await browser.newPage();
    await page.goto((await command.opened).url);
    return await measureSteps(page, "three.js with shadows, in Chromium with no GPU");
  } finally {
    await Promise.all([browser.close(), command.stop()]);
  }
}

async function measureSamples(pathOf: (name: string) => string): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [name, file] of Object.entries(CANVAS_SAMPLES)) {
    const app = await DesktopApp.launch(argumentsFor(file), { userData: pathOf("user-data") });
    rows.push(await measureSteps(app.page, name).finally(() => app.close()));
  }
  return [...rows, await measureWebGl(pathOf("home"))];
}

/** Drives the built app on the samples, so run `npm run build` first. */
export default async function pictures(): Promise<Row[]> {
  const stopDisplay = await ensureDisplay();
  return inScratchFolder(measureSamples).finally(stopDisplay);
}
