import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/setup/programs.mjs";
import { expect, test } from "./support/fixtures.ts";
import { gamePath, recordGame, retick } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

const recordBazaar = (folder: string, config = {}, ticks = 40) =>
  recordGame(folder, "bazaar", "bazaar", { ticks, config });

test("inputs and events open as trees, and their filters search whole values and outlive a tab switch", async ({
  launchApp,
  scratch,
}) => {
  const bench = await Workbench.of(await launchApp([recordBazaar(scratch)]));
  await bench.press("5");
  await expect(bench.page.getByRole("tabpanel", { name: "Inputs" })).toBeVisible();
  const events = await bench.showTab("Events");
  await events.getByLabel("Filter events").fill("saffron");
  await expect(bench.rowsOf(events)).toHaveText([/^20sale.*boxes\[0\]\.lid\.ware: "saffron"$/]);
  await bench.rowsOf(events).click();
  await expect(events.locator('[data-path="boxes"]')).toBeVisible();
  await bench.press("ArrowDown", "ArrowDown");
  await bench.pressTwiceAtOnce(events.getByRole("grid"), "ArrowRight");
  await events.locator('[data-path="boxes[0]"]').click();
  await events.locator('[data-path="boxes[0].lid"]').click();
  await expect(bench.rowsOf(events).last()).toHaveText('ware "saffron"');
  await bench.expectTick(20);

  const inputs = await bench.showTab("Inputs");
  await inputs.getByLabel("Filter inputs").fill("-salt");
  await expect(inputs.getByRole("rowheader")).toHaveText(["20"]);
  await inputs.locator(".twisty").click();
  await expect(bench.rowsOf(inputs).nth(1)).toHaveText("amount 1");

  await bench.showTab("Events");
  await expect(events.getByLabel("Filter events")).toHaveValue("saffron");
  await expect(bench.rowsOf(events).last()).toHaveText('ware "saffron"');
  await bench.showTab("Inputs");
  await expect(inputs.getByLabel("Filter inputs")).toHaveValue("-salt");
});

test("the console formats, counts, asserts and groups, and a style sets only colours and emphasis", async ({
  launchApp,
  scratch,
}) => {
  const bench = await Workbench.of(await launchApp([recordBazaar(scratch)]));
  const printed = await bench.showTab("Console");
  const texts = printed.locator(".log-text");
  await expect(texts).toHaveText([
    ...["day 1", "SOLD to <b>Al</b>", "sales: 1", "ledger"],
    ...["day 2", "SOLD to <b>Al</b>", "sales: 2", "Assertion failed: closed at tick 20", "ledger"],
  ]);
  await expect(printed.getByText("SOLD", { exact: true }).first()).toHaveCSS("font-weight", "700");
  await expect(printed.getByText("to <b>Al</b>").first()).toHaveCSS("position", "static");

  await texts.nth(3).click();
  await texts.nth(4).filter({ hasText: "cart" }).click();
  await expect(printed.locator('[data-path="boxes"]')).toBeVisible();
  await printed.getByLabel("Filter lines").fill("saffron");
  await bench.showTab("Cause");
  await expect(bench.page.getByText("The replay reproduces")).toBeVisible();
  await bench.showTab("Console");
  await expect(bench.rowsOf(printed)).toHaveText([/^20infocart .*"saffron"$/]);
});

test("the table keeps its list, sorts by id, and puts null and NaN last", async ({ launchApp, scratch }) => {
  const bench = await Workbench.of(await launchApp([recordBazaar(scratch)]));
  const table = await bench.showTab("Table");
  await expect(table.getByRole("columnheader")).toHaveText(["id", "price", "banner"]);
  await bench.goTo(25);
  await bench.expectTick(25);
  await expect(table.getByLabel("Collection")).toHaveValue("stalls");
  for (const [header, ids] of [
    ["id", [2, 4, 9, 10]],
    ["price", [2, 4, 10, 9]],
    ["price", [4, 2, 10, 9]],
  ] as const) {
    await bench.button(header).click();
    await expect(table.getByRole("rowheader")).toHaveText(ids.map((id) => `id=${id}`));
  }

  await table.getByLabel("Collection").selectOption("buyers");
  await bench.goTo(35);
  await expect(table).toContainText("buyers is absent at this tick");
  await bench.goTo(25);
  await expect(table).toContainText("9 rows");
});

for (const throwAt of [1, 15]) {
  test(`the input that threw at tick ${throwAt} can be edited`, async ({ launchApp, scratch }) => {
    const bench = await Workbench.of(await launchApp([recordBazaar(scratch, { throwAt })]));
    const inputs = await bench.showTab("Inputs");
    await inputs.getByRole("button", { name: "Edit the input that threw…" }).click();
    const dialog = bench.page.getByRole("dialog", { name: `Branch bazaar.replay at tick ${throwAt}` });
    const input = dialog.getByRole("textbox", { name: "Input" });
    await expect(input).toHaveValue(/"amount": 1/);
    await input.fill('{"amount": 2}');
    await bench.button("Branch").click();
    await expect(bench.frame("B")).toContainText(`tick ${throwAt}`);
    await bench.showTab("Inputs");
    const row = bench.rowsOf(inputs).filter({ hasText: "threw" });
    await expect(row.getByRole("rowheader")).toHaveText(`${throwAt} ≠ threw`);
    await expect(row.getByRole("gridcell", { name: "2", exact: true })).toBeVisible();
  });
}

test("bookmarks survive taking the code out and putting it back", async ({ launchApp, scratch }) => {
  const replay = recordBazaar(scratch);
  const [bare, restored] = [join(scratch, "bare.replay"), join(scratch, "restored.replay")];
  retick(scratch, "attach", replay, "--no-code", "-o", bare);
  retick(scratch, "attach", bare, gamePath("bazaar"), "--no-sources", "-o", restored);
  const app = await launchApp([replay, "--tick", "12"]);
  const bench = await Workbench.of(app);
  await bench.press("b", "Enter");
  await bench.showTab("Bookmarks");
  for (const copy of [bare, restored]) {
    await bench.button("Close run A").click();
    await app.answerOpenDialog(copy);
    await bench.button("Open replay…").click();
    await expect(bench.page.getByLabel("Note at tick 12")).toBeVisible();
  }
});

test("bookmarks of the first release open with a copy that has lost its code", async ({
  launchApp,
  scratch,
}) => {
  const [userData, bare] = [join(scratch, "old-user-data"), join(scratch, "bare.replay")];
  cpSync(join(ROOT, "compatibility/settings-1"), join(userData, "settings"), { recursive: true });
  retick(scratch, "attach", join(ROOT, "compatibility/format-1/every-chunk.replay"), "--no-code", "-o", bare);
  const bench = await Workbench.of(await launchApp([bare], { userData }));
  await bench.showTab("Bookmarks");
  await expect(bench.page.getByLabel("Note at tick 17")).toHaveValue("a write, née “stray”");
});

test("a file that is damaged in the middle says so on its chip, and the rest is listed", async ({
  launchApp,
  scratch,
}) => {
  const replay = join(scratch, "hurt.replay");
  retick(scratch, "attach", recordBazaar(scratch, {}, 600), "--no-code", "-o", replay);
  const bytes = readFileSync(replay);
  bytes[bytes.length >> 1] ^= 0xff;
  writeFileSync(replay, bytes);
  const bench = await Workbench.of(await launchApp([replay]));
  const tag = bench.page.getByRole("list", { name: "Open runs" }).getByText("damaged");
  await expect(tag).toHaveAttribute("title", /damaged after tick \d+/);
  const events = await bench.showTab("Events");
  await expect(events).toContainText("some may be missing");
  await bench.goTo(600);
  await expect(bench.rowsOf(events).last()).toContainText("600sale");
});
