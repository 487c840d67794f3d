// The tests step the games themselves, so each state that they wait for is one that stays.
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadSimulation, startRecording } from "retick";
import { bundleSimulation, fileSink } from "retick/node";
import { retick } from "retick/vite";
import { createServer } from "vite";
import { expect, test } from "./support/fixtures.ts";
import { gamePath } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

const SIMULATION = gamePath("purse/simulation");

async function startGame(path: string) {
  const simulation = await loadSimulation(await bundleSimulation(SIMULATION));
  const run = await startRecording(simulation, { sink: fileSink(path), rollback: true });
  function play(lastTick: number, earned: number, confirmedTick = lastTick): void {
    while (run.tick < lastTick) run.step({ earned });
    run.confirm(confirmedTick);
    run.flush();
  }
  return { run, play };
}

async function expectCoins(bench: Workbench, tick: number, coins: number): Promise<void> {
  await bench.expectTick(tick);
  await expect(bench.field("coins")).toHaveText(new RegExp(`^\\D*${coins}\\D*$`));
}

test("the app watches a running game, scrubs back and returns to the newest tick", async ({
  launchApp,
  scratch,
}) => {
  const path = join(scratch, "run.replay");
  const { run, play } = await startGame(path);
  play(20, 1);
  const bench = await Workbench.of(await launchApp([path]));
  const { page } = bench;
  const openRuns = page.getByRole("list", { name: "Open runs" });

  await test.step("it stays at the newest tick, with a log line and a plot", async () => {
    play(50, 1);
    await expectCoins(bench, 50, 50);
    await expect(bench.button("Following")).toBeVisible();
    const source = await bench.showTab("Source");
    await source.getByText("purse.coins += ctx.input.earned;").click();
    await source.getByLabel("Expression to log").fill("purse.coins");
    await bench.press("Enter");
    await expect(bench.lane("simulation.ts:8")).toHaveText("simulation.ts:8 50");
    await bench.showTab("Watches");
    await page.getByLabel("Watch expression").fill("coins");
    await bench.press("Enter");
    play(100, 1, 80);
    await expectCoins(bench, 100, 100);
  });
  const plot = page.getByRole("img", { name: /^Plot of coins/ });
  await expect(plot).toHaveAccessibleName(/from 0 to 100$/);

  await test.step("a rollback changes the tick that is shown", async () => {
    run.rollback(80);
    play(100, 0);
    await expectCoins(bench, 100, 80);
    await expect(plot).toHaveAccessibleName(/from 0 to 80$/);
    await expect(bench.lane("Rollbacks")).toHaveText("Rollbacks 1");
    await expect(bench.lane("Events")).toHaveText("Events 10");
    const events = await bench.showTab("Events");
    await expect(bench.rowsOf(events).last()).toContainText("coins: 80");
    await bench.showTab("Watches");
  });

  await test.step("scrubbed back, the playhead stays while the rest keeps up", async () => {
    await bench.goTo(30);
    play(150, 2);
    await expect(bench.timeline).toHaveAttribute("aria-valuemax", "150");
    await expect(plot).toHaveAccessibleName(/from 0 to 180$/);
    await expect(bench.lane("simulation.ts:8")).toHaveText("simulation.ts:8 150");
    await expect(await bench.showTab("Cause")).toContainText("150 ticks re-simulated");
    await expectCoins(bench, 30, 30);
    await bench.button("Go to newest").click();
    await expectCoins(bench, 150, 180);
    play(160, 2);
    await expectCoins(bench, 160, 200);
  });

  await test.step("a game that is silent, ends and starts anew is shown as that", async () => {
    await expect(openRuns).toContainText("paused or ended");
    await run.finish();
    await expect(openRuns).toHaveText(/run\.replay$/);
    await expect(page.getByRole("list", { name: "Notices" })).toBeHidden();
    const next = await startGame(path);
    next.play(5, 3);
    await expectCoins(bench, 5, 15);
    await next.run.finish();
  });
});

test("an opened folder follows the runs that a development page saves, across reloads", async ({
  openInBrowser,
  browser,
  scratch,
}) => {
  const folder = join(scratch, "runs");
  mkdirSync(folder);
  const server = await createServer({
    root: dirname(SIMULATION),
    cacheDir: join(scratch, "cache"),
    plugins: [retick({ saveRuns: folder })],
    server: { host: "127.0.0.1", port: 0 },
    logLevel: "warn",
  });
  const game = await browser.newPage();
  async function play(runIndex: number, lastTick: number, earned: number): Promise<void> {
    await game.waitForFunction("globalThis.play !== undefined");
    await game.evaluate(`play(${runIndex}, ${lastTick}, ${earned})`);
  }
  try {
    const page = await openInBrowser([folder]);
    await expect(page.getByText("Waiting for a recording")).toBeVisible();
    await game.goto((await server.listen()).resolvedUrls!.local[0]);
    await play(0, 30, 1);
    const bench = new Workbench(page);
    await expectCoins(bench, 30, 30);

    await game.reload();
    await play(0, 40, 2);
    await expectCoins(bench, 40, 80);

    await test.step("a reload does not take away a run that is being looked into", async () => {
      await bench.goTo(10);
      await game.reload();
      await play(0, 20, 3);
      await expect(bench.button("Go to newer run")).toBeVisible();
      await expectCoins(bench, 10, 20);
      await bench.button("Go to newer run").click();
      await expectCoins(bench, 20, 60);
    });

    await test.step("a second recording joins the match, and the comparison keeps up", async () => {
      await play(1, 20, 3);
      const cause = page.getByRole("tabpanel", { name: "Cause" });
      await expect(cause).toContainText("The hashes are the same on all 21 compared ticks");
      await expect(cause).not.toContainText("lost");
      await play(0, 60, 3);
      await play(1, 44, 3);
      await play(1, 60, 4);
      await expect(bench.explanation).toContainText("Different inputs");
      await expect(bench.explanation).toContainText(/tick 45/i);
      await expectCoins(bench, 60, 180);
      await expect(bench.differences).toContainText("196");
    });
  } finally {
    await game.close();
    await server.close();
  }
});
