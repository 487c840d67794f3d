// The first release stored these settings; only the recent file's path was made relative. Never make them again.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/setup/programs.mjs";
import { expect, test } from "./support/fixtures.ts";
import { Workbench } from "./support/workbench.ts";

test("the settings, notes and bookmarks of the first release come back", async ({ launchApp, scratch }) => {
  const userData = join(scratch, "old-user-data");
  cpSync(join(ROOT, "compatibility/settings-1"), join(userData, "settings"), { recursive: true });
  const { page } = await launchApp(["compatibility/format-1/mid-game-cut.replay"], { userData, cwd: ROOT });
  await expect(page.getByRole("tab", { selected: true })).toHaveText("Watches");
  await page.getByRole("button", { name: "Close run A" }).click();
  await page.getByRole("button", { name: /^every-chunk\.replay/ }).click();
  const bench = await Workbench.of({ page });

  expect(await page.evaluate(() => innerWidth)).toBe(1100);
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  const divider = page.getByRole("separator", { name: "Width of the scene" });
  await expect(divider).toHaveAttribute("aria-valuenow", "64");
  await expect(bench.button("Trail of the selection")).toHaveAttribute("aria-pressed", "false");
  await bench.showTab("Watches");
  await expect(page.getByRole("img", { name: "Plot of tick * 2" })).toBeVisible();

  await bench.showTab("Bookmarks");
  await expect(page.getByLabel("Note at tick 17")).toHaveValue("a write, née “stray”");
  await bench.press("k");
  await bench.button("Diff settings…").click();
  await expect(page.getByLabel("Tolerance")).toHaveValue("0.25");
  await expect(page.getByLabel("Ignored paths")).toHaveValue("$random");
});
