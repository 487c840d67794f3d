import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mock } from "node:test";
import { loadSimulation, startRecording } from "retick";
import { bundleSimulation } from "retick/node";
import { expectAccessible } from "./support/accessibility.ts";
import { expect, test } from "./support/fixtures.ts";
import { gamePath, hiveLineOf } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

const played = (tick: number): number => 1 + ((tick * tick) % 7);

/** p3 loses an input at tick 150, p2 leaves at tick 200, and p4 has a gust at tick 220. */
async function recordMatch(scratch: string): Promise<string> {
  const folder = join(scratch, "match");
  mkdirSync(folder);
  const bundle = await bundleSimulation(gamePath("hive"));
  // The game prints, which would fill the report.
  const quiet = mock.method(console, "log", () => undefined);
  async function record(name: string, boostAt = played, options: object = {}, lastTick = 240): Promise<void> {
    const run = await startRecording(await loadSimulation(bundle), { seed: 1, config: {}, ...options });
    while (run.tick < lastTick) run.step({ boost: boostAt(run.tick + 1) });
    writeFileSync(join(folder, `${name}.replay`), await run.finish());
  }
  await record("server");
  await record("p1");
  await record("p2", played, {}, 200);
  await record("p3", (tick) => (tick === 150 ? 0 : played(tick)), { code: false });
  await record("p4", played, { config: { gustAt: 220 } });
  await record("yesterday", (tick) => 10 + (tick % 5), { seed: 9 });
  quiet.mock.restore();
  writeFileSync(join(folder, "empty.replay"), "");
  return folder;
}

test("a match opens on its first split, with a lane for each file, and any two runs compare", async ({
  launchApp,
  scratch,
}) => {
  // Each of its five pairs starts workers of its own.
  test.slow();
  const folder = await recordMatch(scratch);
  const app = await launchApp();
  const { page } = app;
  await app.answerOpenDialog(folder);
  await page.getByRole("button", { name: "Open folder…" }).click();
  const bench = await Workbench.of(app);
  await expect(page).toHaveTitle("p1.replay and p3.replay – Retick");
  await bench.expectTick(150);
  await expect(bench.explanation).toContainText("p3 diverged from the other four at tick 150.");
  await expect(bench.guiltyLine).toContainText("ctx.input.boost");
  await expect(bench.runLane(".replay")).toHaveText([
    /p3.replay\s*diverged at 150$/,
    /p4.replay\s*diverged at 220$/,
    /empty.replay\s*not opened$/,
    /yesterday.replay\s*other match$/,
    /p1.replay$/,
    /p2.replay$/,
    /server.replay$/,
  ]);
  await page.getByRole("alert").filter({ hasText: "empty.replay" }).getByRole("button").click();

  const match = await bench.showTab("Match");
  const splits = match.getByRole("list", { name: "Splits" }).getByRole("button");
  await expect(splits).toContainText([
    `p3 diverged from the other four at tick 150.hive.ts:${hiveLineOf("ctx.input.boost")} The cause is the input`,
    `p4 diverged from the other two at tick 220.hive.ts:${hiveLineOf("=== faults.gustAt")} The cause is the config`,
  ]);
  await expect(match).toContainText("yesterday is from another match");
  await expect(match).toContainText("Ended early: p2 at tick 200.");
  await expectAccessible(page, ".run-lanes, #dock-panel");

  await splits.last().click();
  await expect(page).toHaveTitle("p1.replay and p4.replay – Retick");
  await bench.expectTick(220);
  await expect(bench.explanation).toContainText("p4 diverged from the other two at tick 220.");
  await expect(bench.differences).toContainText("wind");

  await bench.runLane("server").getByText("server.replay").click();
  await expect(page).toHaveTitle("p1.replay and server.replay – Retick");
  await expect(page.getByText("A and B agree")).toBeVisible();
  await bench.button("Show p4.replay as A").click();
  await expect(page).toHaveTitle("p4.replay and server.replay – Retick");
  await bench.expectTick(220);

  await bench.button("Close p3.replay").click();
  await expect(page.getByRole("region", { name: "All runs" })).toContainText(
    "p4 diverged from the other two at tick 220.",
  );
  await expect(bench.runLane("p3")).toHaveCount(0);
  await page.getByRole("combobox", { name: "Run A" }).selectOption({ label: "p2.replay" });
  await expect(page).toHaveTitle("p2.replay and server.replay – Retick");
});

test("a browser opens a folder that is chosen or dropped", async ({ openInBrowser, scratch }) => {
  const folder = await recordMatch(scratch);
  const page = await openInBrowser();
  const choose = page.getByRole("button", { name: "Open folder…" });
  const verdict = page.getByRole("region", { name: "All runs" });
  const chooser = page.waitForEvent("filechooser");
  await choose.click();
  await (await chooser).setFiles(folder);
  await expect(page).toHaveTitle("p1.replay and p3.replay – Retick");
  await expect(verdict).toContainText("p3 diverged from the other four at tick 150.");

  rmSync(join(folder, "p3.replay"));
  await page.reload();
  await expect(choose).toBeVisible();
  // Only a drag that the browser itself makes can hold a folder.
  const devTools = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await devTools.send("Input.dispatchDragEvent", { type, x: 100, y: 300, data });
  await expect(verdict).toContainText("p4 diverged from the other two at tick 220.");
  await expect(verdict.getByRole("listitem")).toHaveCount(6);
});
