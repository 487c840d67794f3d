import type { Locator } from "@playwright/test";
import { expect, test } from "./support/fixtures.ts";
import { recordGame } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

async function addWatch(bench: Workbench, expression: string): Promise<{ row: Locator; value: Locator }> {
  await bench.page.getByLabel("Watch expression").fill(expression);
  await bench.press("Enter");
  const row = bench.page.getByRole("listitem", { name: expression, exact: true });
  return { row, value: row.locator(".watch-text > div") };
}

async function runUntil(bench: Workbench, condition: string): Promise<void> {
  await bench.page.getByLabel("Condition", { exact: true }).fill(condition);
  await bench.button("Run forward").click();
}

test("watches, plots and Run until use the game's getters and methods, and change nothing", async ({
  launchApp,
  scratch,
}) => {
  const bench = await Workbench.of(
    await launchApp([recordGame(scratch, "squad", "squad", {}), "--tick", "20"]),
  );
  await bench.showTab("Watches");
  const alive = await addWatch(bench, "units.filter(u => u.alive).length");
  const sorted = await addWatch(bench, "units.sort((a, b) => b.hp - a.hp)[0].id");
  const first = await addWatch(bench, "units[0].id");
  const field = await addWatch(bench, "tick + $tick * 2");
  const fallen = await addWatch(bench, "units[id=2].hp * 2");
  await expect(alive.value).toHaveText("3");
  await expect(alive.row.getByRole("img")).toHaveAccessibleName(/from 2 to 3$/);
  await expect(sorted.value).toHaveText("3");
  await expect(first.value).toHaveText("1");
  await expect(field.value).toHaveText("20");
  await expect(fallen.value).toHaveText("160");

  await bench.button("Run until…").click();
  await runUntil(bench, "units[0].hpp < 3");
  await expect(bench.page.getByRole("alert")).toContainText("names a field hpp");
  await runUntil(bench, "dice.roll() >= 0 && $tick > 160");
  await bench.expectTick(161);
  await expect(bench.frame()).toContainText("verified");
  await expect(alive.value).toHaveText("2");
  await expect(fallen.value).toHaveText("absent");
  await expect(fallen.row).toContainText("The value is absent at ticks 150 to 300.");
});

test("without code, a plot shows points, and watches and searches say which ticks they read", async ({
  launchApp,
  scratch,
}) => {
  const replay = recordGame(scratch, "squad", "bare", {
    ticks: 1800,
    flags: ["--no-code", "--keyframe-every", "600"],
  });
  const bench = await Workbench.of(await launchApp([replay, "--tick", "650"]));
  const { page } = bench;
  await bench.showTab("Watches");
  const flare = await addWatch(bench, "flare");
  await expect(flare.value).toHaveText("0 at tick 600");
  await expect(flare.row.getByRole("img")).toHaveAccessibleName(/as points$/);
  await expect(flare.row).toContainText("ticks 0, 600, 1200 and 1800");
  await expect((await addWatch(bench, "$tick")).value).toHaveText("650");
  await expect((await addWatch(bench, "units.filter(u => u.alive).length")).value).toContainText(
    "Soldier has no field alive",
  );

  await bench.field("flare").click();
  await bench.button("Next change").click();
  await expect(page.getByRole("status")).toContainText(
    /No change of flare was found.*ticks 600, 1200 and 1800/,
  );

  await bench.button("Run until…").click();
  await runUntil(bench, "flare === 1");
  await expect(page.getByRole("alert")).toContainText(
    /No tick that meets the condition was found.*only 2 of the 1150 ticks/,
  );
  await runUntil(bench, "tick < -700");
  await bench.expectTick(1200);
  await expect(page.getByRole("status").last()).toContainText(
    "Tick 1,200 meets the condition, but a nearer tick may too.",
  );
});
