import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "./support/fixtures.ts";
import { counterSource, recordCounter } from "./support/own-simulations.ts";

test("dialogs start in the right folder, and cancelling or a bad choice changes nothing", async ({
  launchApp,
  scratch,
}) => {
  const replays = [recordCounter(scratch, "a"), recordCounter(scratch, "b", 2)];
  const app = await launchApp(replays);
  const { page } = app;
  const exportButton = page.getByRole("button", { name: "Export diff" });
  await expect(exportButton).toBeVisible();

  await app.answerOpenDialog();
  await app.clickMenu("open");
  await expect
    .poll(app.lastDialog)
    .toMatchObject({ defaultPath: scratch, properties: expect.arrayContaining(["multiSelections"]) });
  await expect(page).toHaveTitle("a.replay and b.replay – Retick");

  await app.clickMenu("record");
  await expect.poll(app.lastDialog).toMatchObject({ title: "Choose a simulation", defaultPath: scratch });
  await expect(page.getByRole("dialog").or(page.getByRole("alert"))).toHaveCount(0);

  const reports = join(scratch, "reports");
  mkdirSync(reports);
  writeFileSync(join(reports, "old.json"), "old");
  const exportTo = async (path?: string) => {
    await app.answerSaveDialog(path);
    await exportButton.click();
  };
  await exportTo();
  await expect.poll(app.lastDialog).toMatchObject({
    defaultPath: expect.stringContaining(scratch),
    properties: expect.arrayContaining(["showOverwriteConfirmation"]),
  });
  // Root can write to any folder, but not under a file.
  await exportTo(join(reports, "old.json", "diff.json"));
  await expect(page.getByRole("alert")).toContainText("Cannot write");
  expect(readFileSync(join(reports, "old.json"), "utf8")).toBe("old");

  await exportTo(join(reports, "old.json"));
  await expect(page.getByRole("status")).toContainText("to old.json");
  expect(readFileSync(join(reports, "old.json"), "utf8")).toMatch(/^\{/);
  expect(readdirSync(reports)).toEqual(["old.json"]);
  await exportTo();
  await expect
    .poll(async () => dirname(((await app.lastDialog()) as { defaultPath: string }).defaultPath))
    .toBe(reports);

  const simulation = join(scratch, "code", "counter.ts");
  mkdirSync(dirname(simulation));
  writeFileSync(simulation, counterSource(3));
  await app.answerOpenDialog(simulation);
  await app.clickMenu("record");
  await page.getByRole("dialog").getByRole("button", { name: "Cancel" }).click();
  await app.answerOpenDialog();
  await app.clickMenu("chooseView");
  await expect
    .poll(app.lastDialog)
    .toMatchObject({ title: "Choose a view", defaultPath: dirname(simulation) });
  await app.clickMenu("runOnFile");
  await expect
    .poll(app.lastDialog)
    .toMatchObject({ title: "Choose a simulation", defaultPath: dirname(simulation) });
  await expect(page).toHaveTitle("a.replay and b.replay – Retick");
});
