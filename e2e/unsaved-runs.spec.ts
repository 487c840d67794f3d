import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { openReplayFile } from "retick/node";
import { expect, test } from "./support/fixtures.ts";
import { gamePath, recordHive } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

const BRANCH = "hive-branch-100.replay";

const openRuns = (page: Page) => page.getByRole("list", { name: "Open runs" });
const question = (page: Page) => page.getByRole("dialog", { name: /^Save .*\?$/ });
const answer = (page: Page, name: string) => question(page).getByRole("button", { name }).click();

async function branched(page: Page): Promise<Workbench> {
  const bench = await Workbench.of({ page });
  await bench.branch('{"boost": 10}');
  await expect(bench.field("honey", "B")).toContainText("honey 12");
  return bench;
}

test("whatever would close an unsaved run asks first, and Cancel keeps it", async ({
  launchApp,
  scratch,
}) => {
  const app = await launchApp([recordHive(scratch), "--tick", "100"]);
  const { page } = app;
  const bench = await branched(page);
  const other = recordHive(scratch, "other");
  const choose = async (path: string, button: string) => {
    await app.answerOpenDialog(path);
    await bench.button(button).click();
  };
  for (const action of [
    () => bench.button("Close run B").click(),
    () => app.clickMenu("closeAll"),
    () => choose(other, "Open replay…"),
    () => choose(gamePath("hive"), "Run on a simulation file…"),
    () => bench.branch('{"boost": 20}'),
  ]) {
    await action();
    await expect(question(page)).toContainText(BRANCH);
    await bench.press("End", "Escape");
    await expect(question(page)).toHaveCount(0);
    await expect(openRuns(page)).toContainText(BRANCH);
    await bench.expectTick(100);
  }
  await expect(page.getByText("Watching")).toHaveCount(0);

  await bench.button("Branch").click();
  await answer(page, "Discard");
  await expect(bench.field("honey", "B")).toContainText("honey 22");
});

test("the question stays until the run is in a file, and a saved run closes unasked", async ({
  launchApp,
  scratch,
}) => {
  const app = await launchApp([recordHive(scratch), "--tick", "100"]);
  const { page } = app;
  const bench = await branched(page);
  await bench.button("Close run B").click();
  await app.answerSaveDialog();
  await answer(page, "Save…");
  await app.answerSaveDialog(join(scratch, "hive.replay"));
  await answer(page, "Save…");
  await expect(question(page).getByRole("alert")).toContainText("would overwrite");
  await app.answerSaveDialog(join(scratch, "kept.replay"));
  await answer(page, "Save…");
  await expect(bench.tree("B")).toHaveCount(0);
  expect(existsSync(join(scratch, "kept.replay"))).toBe(true);

  await branched(page);
  await bench.press("ControlOrMeta+s");
  await expect(page).toHaveTitle("hive.replay and kept.replay – Retick");
  await bench.button("Close run B").click();
  await expect(bench.tree("B")).toHaveCount(0);
});

test("the window asks before it closes on an unsaved run", async ({ launchApp, scratch }) => {
  const app = await launchApp([recordHive(scratch), "--tick", "100"]);
  // Electron answers the page's objection itself, which Playwright would otherwise try to do.
  app.page.on("dialog", () => undefined);
  const bench = await branched(app.page);
  expect(await app.closeWindow("Cancel")).toContain("not saved");
  await app.answerSaveDialog(join(scratch, "kept.replay"));
  await app.closeWindow("Save…");
  await expect.poll(() => existsSync(join(scratch, "kept.replay"))).toBe(true);

  await bench.branch('{"boost": 20}');
  await expect(bench.field("honey", "B")).toContainText("honey 22");
  const closed = app.page.waitForEvent("close");
  expect(await app.closeWindow("Discard")).toContain("not saved");
  await closed;
});

test("a crash of the page leaves its unsaved run in a file", async ({ launchApp, scratch }) => {
  const app = await launchApp([recordHive(scratch), "--tick", "100"]);
  const { page } = app;
  await branched(page);
  // Calls are answered in order, so after this one the app has its copy.
  await page.evaluate(() => Reflect.get(window, "retickBridge").call("recentFiles", []));
  await app.evaluate(({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    const reloaded = new Promise<void>((resolve) => webContents.once("did-finish-load", () => resolve()));
    process.kill(webContents.getOSProcessId(), "SIGKILL");
    return reloaded;
  });
  const rescued = join(scratch, "user-data", "rescued");
  const { replay, close } = await openReplayFile(join(rescued, readdirSync(rescued)[0], `1-${BRANCH}`));
  close();
  expect(replay).toMatchObject({ complete: true, header: { fork: { tick: 99 } } });
});

test("a browser tab asks before it leaves an unsaved run", async ({ openInBrowser, scratch }) => {
  const page = await openInBrowser([recordHive(scratch), "--tick", "100"]);
  await branched(page);
  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  expect((await asked).type()).toBe("beforeunload");
  await (await asked).dismiss();
  await expect(openRuns(page)).toContainText(BRANCH);
});
