import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/fixtures.ts";
import { counterSource, recordCounter } from "./support/own-simulations.ts";

test("compares with a chosen file and downloads the diff in the chosen format", async ({
  openInBrowser,
  scratch,
}) => {
  const page = await openInBrowser([recordCounter(scratch, "a")]);
  const chooser = page.waitForEvent("filechooser");
  await page
    .getByRole("button", { name: /^Compare with/ })
    .first()
    .click();
  await (await chooser).setFiles(recordCounter(scratch, "b", 2));
  await page.getByRole("button", { name: "First difference" }).first().click();
  await expect(page.getByRole("grid", { name: "Differences" })).toContainText("count");

  await page.getByRole("button", { name: "Export diff" }).click();
  const download = page.waitForEvent("download");
  await page
    .getByRole("dialog", { name: "Download as" })
    .getByRole("button", { name: /^JSON\s*\.json$/ })
    .click();
  const exported = JSON.parse(readFileSync(await (await download).path(), "utf8"));
  expect(exported).toMatchObject({ firstDivergentTick: 1, changes: [{ path: "count", a: 1, b: 2 }] });
});

test("does not promise to list a file that was chosen in the browser", async ({ openInBrowser }) => {
  const recent = (await openInBrowser()).getByRole("region", { name: "Recent" });
  await expect(recent).toContainText("Only samples and replays named in retick open");
  await expect(recent).not.toContainText("will be listed");
});

test("runs the --sim file again at each save", async ({ openInBrowser, scratch }) => {
  const simulation = join(scratch, "a.ts");
  const page = await openInBrowser([recordCounter(scratch, "a"), "--sim", simulation]);
  const secondState = page.getByRole("tree", { name: "State of run B" });
  await expect(secondState).toBeVisible();
  writeFileSync(simulation, counterSource(1).replace("count: 0", "count: 0, addedOnSave: true"));
  await expect(secondState).toContainText("addedOnSave");
});

test("opens its files again on reload, and says so when the server has ended", async ({
  retickOpen,
  page,
  scratch,
}) => {
  const command = retickOpen(["--browser", recordCounter(scratch, "a"), "--tick", "3"]);
  await page.goto((await command.opened).url);
  await expect(page.getByTestId("frame")).toContainText("tick 3");
  await page.reload();
  await expect(page.getByTestId("frame")).toContainText("tick 3");

  await page
    .getByRole("button", { name: /^Close/ })
    .first()
    .click();
  const recent = page.getByRole("button", { name: /a\.replay/ }).first();
  await expect(recent).toBeVisible();
  await command.stop();
  await recent.click();
  await expect(page.getByRole("alert").first()).toContainText("has ended");
});
