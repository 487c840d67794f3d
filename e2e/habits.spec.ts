import { readFileSync } from "node:fs";
import { expectAccessible } from "./support/accessibility.ts";
import { expect, test } from "./support/fixtures.ts";
import { recordDesync, recordHive } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

test("the menu, the palette and the shortcut sheet offer the same commands", async ({
  launchApp,
  scratch,
}) => {
  const app = await launchApp([recordHive(scratch)]);
  const bench = await Workbench.of(app);
  await expect(() => app.clickMenu("end")).toPass();
  await bench.expectTick(300);
  for (const [typed, tick] of [
    ["second back", 240],
    ["123", 123],
  ] as const) {
    await bench.press("ControlOrMeta+k");
    await app.page.keyboard.type(typed);
    await bench.press("Enter");
    await bench.expectTick(tick);
  }
  await bench.press("?");
  await expect(app.page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText(
    "Jump a second backShift+←",
  );
  await bench.press("Escape", "ArrowRight");
  await bench.expectTick(124);
});

test("a dialog closes at a press beside it, but not on its scrollbar", async ({ launchApp }) => {
  const app = await launchApp();
  const { page } = app;
  await app.resize(900, 560);
  await page.getByRole("button", { name: "Keyboard shortcuts" }).click();
  const sheet = page.getByRole("dialog");
  // The scrollbar takes a press only once it has been painted, and the page cannot tell when that is.
  await expect(async () => {
    const { x, y, width, height } = (await sheet.boundingBox())!;
    await page.mouse.click(x + width - 5, y + height - 25);
    const scrollTop = () => sheet.evaluate(({ scrollTop }) => scrollTop);
    await expect.poll(scrollTop, { timeout: 3000 }).toBeGreaterThan(0);
  }).toPass({ timeout: 60_000 });
  await page.mouse.click(2, 2);
  await expect(sheet).toHaveCount(0);
});

test("theme, layout, watches and bookmarks come back, and the replay is not changed", async ({
  launchApp,
  scratch,
}) => {
  const replay = recordHive(scratch);
  const bytes = readFileSync(replay);
  const first = await launchApp([replay, "--tick", "88"]);
  let bench = await Workbench.of(first);
  const background = () => bench.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const treeWidth = async () => Math.round((await bench.tree().boundingBox())!.width);
  const before = { background: await background(), treeWidth: await treeWidth() };

  await bench.button("Switch theme").click();
  await bench.page.getByRole("separator", { name: "Width of the scene" }).press("ArrowLeft");
  await expect.poll(treeWidth).toBeGreaterThan(before.treeWidth);
  await bench.field("honey").click();
  await bench.press("Shift+W", "b");
  await bench.page.keyboard.type("the bees drift");
  await bench.press("Enter");
  await expect(bench.lane("Bookmarks")).toHaveText("Bookmarks 1");
  const changed = { background: await background(), treeWidth: await treeWidth() };
  expect(changed.background).not.toBe(before.background);
  await first.close();

  bench = await Workbench.of(await launchApp([replay]));
  await expect
    .poll(async () => ({ background: await background(), treeWidth: await treeWidth() }))
    .toEqual(changed);
  await expect(bench.page.getByRole("list", { name: "Watches" })).toHaveText("honey0");
  await bench.showTab("Bookmarks");
  await expect(bench.page.getByLabel("Note at tick 88")).toHaveValue("the bees drift");
  await bench.button("tick 88").click();
  await bench.expectTick(88);
  expect(readFileSync(replay).equals(bytes)).toBe(true);
});

test("two windows on one recording keep each other's bookmarks", async ({ launchApp, scratch }) => {
  const replay = recordHive(scratch);
  const app = await launchApp([replay, "--tick", "10"]);
  const first = await Workbench.of(app);
  const second = await Workbench.of({ page: await app.openSecondWindow([replay, "--tick", "20"]) });
  await first.press("b", "Enter");
  await expect(async () => {
    await second.page.evaluate(() => dispatchEvent(new Event("focus")));
    await expect(second.lane("Bookmarks")).toHaveText("Bookmarks 1", { timeout: 500 });
  }).toPass();
  await second.press("b", "Enter");
  await expect(second.lane("Bookmarks")).toHaveText("Bookmarks 2");
});

test("the keyboard alone reaches a nested field and its last write", async ({ launchApp, scratch }) => {
  const bench = await Workbench.of(await launchApp([recordHive(scratch), "--tick", "10"]));
  await expect(bench.field("bees[id=1]")).toBeVisible();
  await expect(async () => {
    await bench.press("Tab");
    await expect(bench.tree()).toBeFocused({ timeout: 1 });
  }).toPass({ intervals: [0] });
  await bench.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight");
  await expect(bench.field("bees[id=1].pos")).toBeVisible();
  await bench.press("ArrowDown", "ArrowDown", "ArrowDown", "Enter");
  await expect(bench.field("bees[id=1].pos.x")).toHaveText("x 25");
  await bench.press("ArrowDown", "ArrowRight");
  await expect(bench.field("bees[id=1].pos.x")).toHaveText("x 25.5");
  await bench.press("w");
  await expect(bench.guiltyLine).toContainText("bee.pos.x +=");
});

for (const theme of ["light", "dark"]) {
  test(`axe finds no serious violation on any screen in the ${theme} theme`, async ({
    launchApp,
    scratch,
  }) => {
    const app = await launchApp();
    const { page } = app;
    await expect(page.getByRole("heading", { name: "Samples" })).toBeVisible();
    if ((await page.locator("html").getAttribute("data-theme")) !== theme)
      await page.getByRole("button", { name: "Switch theme" }).click();
    await expectAccessible(page);

    await app.answerOpenDialog(...recordDesync(scratch));
    await page.getByRole("button", { name: "Open replay…" }).click();
    const bench = await Workbench.of(app);
    await bench.explanation.getByRole("button", { name: "wind" }).click();
    await expect(bench.guiltyLine).toBeVisible();
    await expectAccessible(page);
    await bench.press("p", "b", "Enter");
    for (const [tab, role] of Object.entries({
      Watches: "img",
      Table: "grid",
      Inputs: "grid",
      Events: "grid",
      Console: "grid",
      Bookmarks: "list",
    } as const)) {
      await expect((await bench.showTab(tab)).getByRole(role).first()).toBeVisible();
      await expectAccessible(page, "[role=tabpanel]");
    }
    for (const key of ["ControlOrMeta+k", "?", "e", "u"]) {
      await bench.press(key);
      await expect(page.getByRole("dialog")).toBeVisible();
      await expectAccessible(page, "dialog");
      await bench.press("Escape");
    }
  });
}
