import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/fixtures.ts";
import { gamePath, recordHive } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

test("a pinned tick marks only its own run, and Enter in the search takes the text as typed", async ({
  launchApp,
  scratch,
}) => {
  const app = await launchApp([recordHive(scratch), recordHive(scratch, "twin")]);
  const bench = await Workbench.of(app);
  await bench.press("k");
  await expect(bench.button("Unpin the tick")).toBeVisible();
  await bench.goTo(130);
  await expect(bench.field("honey").getByTitle("Differs from the pinned tick 0")).toBeVisible();
  await expect(bench.tree("B").getByRole("img", { name: "differs" })).toHaveCount(0);

  const search = app.page.getByRole("combobox", { name: "Search the state" });
  await search.fill("honey");
  await expect(app.page.getByRole("option", { name: /^honey/ })).toBeVisible();
  // Both events in one task, so that no answer can come between them.
  await search.evaluate((field) => {
    Reflect.set(HTMLInputElement.prototype, "value", "wind", field);
    field.dispatchEvent(new Event("input", { bubbles: true }));
    field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  });
  await expect(bench.selectedField).toHaveText("Awind");
});

test("a save of the watched file waits for the branch dialog and for a question", async ({
  launchApp,
  scratch,
}) => {
  const file = join(scratch, "edited.ts");
  const save = (gain: number) =>
    writeFileSync(file, readFileSync(gamePath("hive"), "utf8").replace("1 + boost", `${gain} + boost`));
  save(2);
  const app = await launchApp([recordHive(scratch), `--sim=${file}`]);
  const bench = await Workbench.of(app);
  const waiting = app.page.getByText("New run waiting: edited.ts");
  await bench.expectTick(50);

  await bench.button("Close run B").click();
  save(3);
  await expect(waiting).toBeVisible();
  await app.page.getByRole("dialog").getByRole("button", { name: "Cancel" }).click();
  await expect(bench.field("honey", "B")).toContainText("honey 3");

  await bench.field("honey", "B").click();
  await bench.press("e");
  await app.page.getByRole("dialog").getByRole("textbox", { name: "Input" }).fill('{"boost": 10}');
  save(4);
  await expect(waiting).toBeVisible();
  await bench.button("Branch").click();
  await bench.button("Discard").click();
  await expect(bench.field("honey", "B")).toContainText("honey 13");
  await expect(app.page.getByRole("dialog")).toHaveCount(0);
});

test("the field menu works by keyboard, keeps its keys, and opens on fields only", async ({
  launchApp,
  scratch,
}) => {
  const app = await launchApp([recordHive(scratch), "--tick", "130"]);
  const bench = await Workbench.of(app);
  const menu = app.page.getByRole("menu", { name: "Field" });
  await bench.field("honey").click({ button: "right" });
  await expect(menu).toBeVisible();
  await bench.press("ArrowRight", "End", "Escape");
  await expect(menu).toHaveCount(0);
  await bench.expectTick(130);
  await expect(bench.tree()).toBeFocused();

  await app.page.getByRole("group", { name: "Input of run A" }).click({ button: "right" });
  await expect(menu).toHaveCount(0);
  await bench.field("honey").click({ button: "right" });
  await expect(menu).toBeFocused();
  for (const name of ["Who wrote this", "Why", "Previous change"]) {
    await bench.press("ArrowDown");
    await expect(menu.getByRole("menuitem", { name })).toBeFocused();
  }
  await bench.press("Enter");
  await bench.expectTick(100);
});

test("a worker's error comes with a remedy in the app's words", async ({ launchApp, scratch }) => {
  const file = join(scratch, "edited.ts");
  const source = readFileSync(gamePath("hive"), "utf8");
  writeFileSync(
    file,
    source.replace("init: () => ({", 'init: (ctx) => ({ size: ctx.asset("map.bin").length,'),
  );
  const app = await launchApp([recordHive(scratch), `--sim=${file}`]);
  const toast = app.page.getByRole("alert");
  await expect(toast).toContainText("map.bin");
  await expect(toast).toContainText(
    'Put the file beside the simulation, and choose "Run on a simulation file…".',
  );
  await expect(toast).not.toContainText("--");
  await app.page.getByRole("button", { name: "Close run A" }).click();
  await expect(toast).toHaveCount(0);
});
