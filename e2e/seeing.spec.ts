import type { Locator } from "@playwright/test";
import { expect, test } from "./support/fixtures.ts";
import { recordDesync, recordGame, recordHive } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

const BEE: [number, number, number] = [0, 192, 0];
const WHITE: [number, number, number] = [255, 255, 255];

/** Where a point of the hive's 300 by 300 world is in the window, before any pan or zoom. */
async function hivePoint(scene: Locator, x: number, y: number): Promise<[number, number]> {
  const box = (await scene.boundingBox())!;
  const scale = (Math.min(box.width, box.height) - 20) / 300;
  return [box.x + box.width / 2 + (x - 150) * scale, box.y + box.height / 2 + (y - 150) * scale];
}

test("a click on a shape selects its object, also after a pan and a zoom", async ({ launchApp, scratch }) => {
  const bench = await Workbench.of(await launchApp([recordHive(scratch)]));
  const { mouse } = bench.page;
  const [x, y] = await hivePoint(bench.scene(), 110, 255);
  await mouse.click(x, y);
  await expect(bench.field("bees[id=36]")).toHaveAttribute("aria-selected", "true");
  await expect(bench.field("bees[id=36]")).toBeInViewport();

  const [fromX, fromY] = await hivePoint(bench.scene(), 50, 135);
  await mouse.move(fromX, fromY);
  await mouse.down();
  await mouse.move(fromX + 150, fromY + 7, { steps: 4 });
  await mouse.up();
  const pixelCount = await bench.countPixels(bench.scene(), BEE);
  await mouse.wheel(0, -200);
  await expect.poll(() => bench.countPixels(bench.scene(), BEE)).toBeGreaterThan(pixelCount * 1.2);
  await mouse.click(fromX + 150, fromY + 7);
  await expect(bench.field("bees[id=18]")).toHaveAttribute("aria-selected", "true");
});

test("the selected object leaves a trail, and the camera follows it", async ({ launchApp, scratch }) => {
  const bench = await Workbench.of(await launchApp([recordHive(scratch), "--tick", "200"]));
  await bench.press("t");
  await bench.field("bees[id=1]").click();
  await expect.poll(() => bench.countPixels(bench.scene(), WHITE)).toBeGreaterThan(0);
  const outlinePixels = await bench.countPixels(bench.scene(), WHITE);
  await bench.button("Trail of the selection").click();
  await expect.poll(() => bench.countPixels(bench.scene(), WHITE)).toBeGreaterThan(outlinePixels + 30);

  await bench.button("Follow the selection").click();
  await bench.field("bees[id=1].name").click();
  await bench.press("End");
  await bench.expectTick(300);
  await bench.scene().click();
  await expect(bench.field("bees[id=1]")).toHaveAttribute("aria-selected", "true");
});

test("differing objects are outlined, and the second run lies over the first as a ghost", async ({
  launchApp,
  scratch,
}) => {
  const app = await launchApp(recordDesync(scratch));
  const bench = await Workbench.of(app);
  if ((await app.page.locator("html").getAttribute("data-theme")) === "light")
    await bench.button("Switch theme").click();
  const [outline, ghost]: [number, number, number][] = [
    [255, 127, 176],
    [242, 176, 79],
  ];
  expect(await bench.countPixels(bench.scene(), outline)).toBe(0);
  await bench.button("First difference").click();
  await expect.poll(() => bench.countPixels(bench.scene(), outline)).toBeGreaterThan(0);

  expect(await bench.countPixels(bench.scene(), ghost)).toBe(0);
  await bench.button("Second run as a ghost").click();
  await expect(bench.scene("B")).toHaveCount(0);
  await expect.poll(() => bench.countPixels(bench.scene(), ghost)).toBeGreaterThan(0);
  await expect(bench.frame("B")).toContainText("tick 120");
});

test("without a draw, objects that have a position are plotted", async ({ launchApp, scratch }) => {
  const bench = await Workbench.of(
    await launchApp([recordGame(scratch, "crowd", "few", { ticks: 2, config: { walkers: 5, cells: 4 } })]),
  );
  await expect(bench.scene()).toHaveAccessibleName(/5 shapes/);
  await bench.scene().click();
  await expect(bench.field("walkers[id=2]")).toHaveAttribute("aria-selected", "true");
});

test("the table sorts, and the inputs, events and console output are listed by tick", async ({
  launchApp,
  scratch,
}) => {
  const bench = await Workbench.of(await launchApp([recordHive(scratch)]));
  const { page } = bench;
  const table = await bench.showTab("Table");
  await expect(table.getByRole("columnheader")).toHaveText(["id", "name", "pos.x", "pos.y", "nectar"]);
  await bench.button("nectar").click();
  await expect(bench.rowsOf(table).nth(1).getByRole("gridcell")).toHaveText(['"bee-24"', "110", "165", "1"]);
  await bench.button("nectar").click();
  await bench.rowsOf(table).first().getByRole("gridcell", { name: "39" }).click();
  await expect(bench.field("bees[id=18].nectar")).toHaveAttribute("aria-selected", "true");

  await bench.goTo(199);
  const inputs = await bench.showTab("Inputs");
  const rowAt = (tick: number) =>
    bench.rowsOf(inputs).filter({ has: page.getByRole("rowheader", { name: `${tick}` }) });
  await expect(rowAt(199).getByRole("gridcell")).toHaveText("0");
  await expect(rowAt(200).getByRole("gridcell")).toHaveText("2");
  await rowAt(200).click();
  await bench.expectTick(200);

  const events = await bench.showTab("Events");
  await expect(events).toContainText("7 events");
  await page.getByLabel("Filter events").fill("-harvest");
  await expect(bench.rowsOf(events)).toHaveText(["75swarm"]);
  await bench.rowsOf(events).click();
  await bench.expectTick(75);

  const printed = await bench.showTab("Console");
  await expect(bench.rowsOf(printed).nth(3).getByRole("gridcell")).toHaveText([
    "200",
    "log",
    "honey is now 6",
  ]);
  await expect(printed).toContainText("6 lines");
});

test("ten million cells and a million changes scroll to their ends, a few rows at a time", async ({
  launchApp,
  scratch,
}) => {
  const record = (name: string, seed: number, cells: number) =>
    recordGame(scratch, "crowd", name, { ticks: 1, seed, config: { walkers: 1, cells } });
  const app = await launchApp([record("large", 1, 10_000_000), "--tick", "1"]);
  const large = await Workbench.of(app);
  await large.field("cells").click();
  await large.press("ArrowRight");
  await expect(large.field("cells[0]")).toHaveText("0 1");
  await large.tree().evaluate((tree) => tree.scrollTo(0, tree.scrollHeight));
  await expect(large.field("cells[9999999]")).toBeInViewport();
  await large.page.getByLabel("Search the state").fill("cells[5000000]");
  await large.page.getByRole("option", { name: "cells[5000000]" }).click();
  await expect(large.field("cells[5000000]")).toBeInViewport();
  await large.tree().hover();
  await large.page.mouse.wheel(0, 22 * 30);
  await expect(large.field("cells[5000030]")).toBeInViewport();
  expect(await large.tree().getByRole("treeitem").count()).toBeLessThan(80);
  await app.close();

  const pair = await Workbench.of(
    await launchApp([record("a", 1, 1_000_000), record("b", 2, 1_000_000), "--tick", "1"]),
  );
  await expect(pair.page.getByText("1,000,002 changes at tick 1")).toBeVisible({ timeout: 90_000 });
  await pair.differences.press("ControlOrMeta+End");
  await expect(pair.rowsOf(pair.differences).filter({ hasText: "cells[999999]" })).toBeInViewport();
  expect(await pair.rowsOf(pair.differences).count()).toBeLessThan(80);
});
