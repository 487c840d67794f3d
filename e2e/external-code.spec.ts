import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { openReplayFile } from "retick/node";
import { expect, test } from "./support/fixtures.ts";
import { RETICK } from "./support/open-command.ts";
import { recordCounter } from "./support/own-simulations.ts";

/** Gives a replay that holds only its build's hash, with that build in `builds`. */
async function recordExternal(scratch: string, builds: string): Promise<{ path: string; hash: string }> {
  const whole = recordCounter(scratch, "whole", 3);
  const { replay, close } = await openReplayFile(whole);
  const bundle = (await replay.code())!;
  close();
  mkdirSync(builds, { recursive: true });
  writeFileSync(join(builds, `${bundle.hash}.json`), JSON.stringify(bundle));
  const path = join(scratch, "bug.replay");
  execFileSync(process.execPath, [RETICK, "attach", whole, "--no-code", "-o", path]);
  return { path, hash: bundle.hash };
}

async function expectSimulatedTick7(page: Page): Promise<void> {
  await expect(page.getByRole("tree", { name: /^State/ })).toContainText(/count\s*21/);
  await expect(page.getByText("no code", { exact: true })).toHaveCount(0);
}

test("the desktop app finds a build in the folder beside the replay", async ({ launchApp, scratch }) => {
  const { path } = await recordExternal(scratch, join(scratch, ".retick/builds"));
  await expectSimulatedTick7((await launchApp([path, "--tick=7"])).page);
});

test("a missing build is named, and --builds finds it", async ({ openInBrowser, scratch }) => {
  const builds = join(scratch, "artifacts");
  const { path, hash } = await recordExternal(scratch, builds);
  const page = await openInBrowser([path, "--builds", scratch]);
  const fault = `The replay's build ${hash} was not found in ${scratch}.`;
  await expect(page.getByText(fault)).toBeVisible();
  await expect(page.getByText("no code", { exact: true })).toHaveAttribute("title", fault);
  await expectSimulatedTick7(await openInBrowser([path, "--tick", "7", "--builds", builds]));
});
