// `npm run screenshots` follows the walk-through, and takes every picture in docs/images from the real app. Build first.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, type Locator } from "@playwright/test";
import { DesktopApp } from "../../e2e/support/desktop-app.ts";
import { Workbench } from "../../e2e/support/workbench.ts";
import { ROOT } from "../build/files.ts";
import { ensureDisplay } from "../setup/display.mjs";
import { followWalkthrough } from "./follow-walkthrough.ts";

/** By then the sparks have spread. */
const LATER_TICK = 260;
const FIELD = "coins[2].x";

const folder = mkdtempSync(join(tmpdir(), "retick-screenshots-"));

async function inApp(
  args: string[],
  height: number,
  work: (bench: Workbench) => Promise<void>,
): Promise<void> {
  const userData = mkdtempSync(join(folder, "user-"));
  const app = await DesktopApp.launch(args, { userData, cwd: folder });
  try {
    app.page.setDefaultTimeout(120_000);
    await app.resize(1360, height);
    await app.page.getByRole("treeitem").first().waitFor();
    const bench = await Workbench.of(app);
    if ((await app.page.locator("html").getAttribute("data-theme")) === "light")
      await bench.button("Switch theme").click();
    await bench.button("Trail of the selection").click();
    await work(bench);
  } finally {
    await app.close();
  }
}

/** Waits until no work is under way, and saves the window or a part of it. */
async function save({ page }: Workbench, name: string, part?: Locator): Promise<void> {
  await page.mouse.move(700, 16);
  const busy = page.getByRole("progressbar").or(page.getByRole("status").filter({ hasText: "Painting" }));
  await expect(busy).toHaveCount(0, { timeout: 120_000 });
  const path = join(ROOT, "docs/images", `${name}.png`);
  await (part ?? page).screenshot({ path, scale: "css" });
  console.error(path);
}

async function showTick(bench: Workbench, tick: number): Promise<void> {
  await bench.goTo(tick);
  for (const run of ["A", "B"]) await bench.frame(run).getByText(`tick ${tick}`).waitFor();
}

async function pair(bench: Workbench): Promise<void> {
  await bench.guiltyLine.waitFor();
  await showTick(bench, LATER_TICK);
  await bench.differences.getByText(FIELD).click();
  await save(bench, "app");
}

async function desync(bench: Workbench): Promise<void> {
  const { page } = bench;
  await bench.guiltyLine.waitFor();
  await save(bench, "cause");

  await bench.showTab("Match");
  await save(bench, "match");

  await bench.differences.getByText(FIELD).click();
  await bench.press("y");
  await page.getByRole("tree", { name: "Why" }).getByRole("treeitem").nth(3).waitFor();
  await save(bench, "why");

  const source = await bench.showTab("Source");
  await bench.press("Shift+S", "Control+P");
  await page.keyboard.type("game.ts:73");
  await bench.press("Enter");
  await source.getByLabel("Expression to log").fill("[count, this.seed]");
  await bench.press("Enter");
  await bench
    .button(/^\d+ hits$/)
    .first()
    .waitFor();
  await save(bench, "source");
}

async function fixed(bench: Workbench): Promise<void> {
  await showTick(bench, LATER_TICK);
  await bench.showTab("Match");
  await save(bench, "fixed");
}

async function solids(bench: Workbench): Promise<void> {
  await bench.button("The game's own picture").click();
  await bench
    .scene()
    .and(bench.page.getByLabel(/tick 100, \d+ shapes in 3D/))
    .waitFor();
  await save(bench, "solids", bench.scene());
}

const stopDisplay = await ensureDisplay();
try {
  followWalkthrough(folder);
  await inApp(["match/ann.replay", "match/cy.replay"], 780, pair);
  await inApp(["match"], 920, desync);
  await inApp(["fixed/ann.replay", "fixed/cy.replay", "fixed/bob.replay"], 920, fixed);
  await inApp([join(ROOT, "replays/library-crates.replay"), "--tick", "100"], 920, solids);
} finally {
  stopDisplay();
  rmSync(folder, { recursive: true });
}
