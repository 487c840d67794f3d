import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { Random, startRecording } from "retick";
import { fileSink } from "retick/node";
import { expect, test } from "./support/fixtures.ts";
import { Workbench } from "./support/workbench.ts";

/** Has no code, and noise that makes the file too large for the app to have read it all. */
async function recordTo(path: string, owner: string): Promise<string> {
  const random = new Random(1);
  const init = () => ({ owner, noise: new Uint32Array(1000) });
  const step = ({ noise }: ReturnType<typeof init>) => void noise.set(noise.map(() => random.nextU32()));
  const run = await startRecording({ name: "noise", init, step }, { sink: fileSink(path), states: "all" });
  while (run.tick < 2000) run.step(null);
  await run.finish();
  return path;
}

test("an open replay keeps its states when it is recorded anew", async ({ launchApp, scratch }) => {
  const path = await recordTo(join(scratch, "run.replay"), "old");
  const bench = await Workbench.of(await launchApp([path, "--tick", "1"]));
  await bench.expectTick(1);
  await recordTo(path, "new");
  await bench.goTo(1000);
  await expect(bench.frame()).toContainText(/1,000\s*recorded/);
  await expect(bench.field("owner")).toContainText("old");
});

test("an open replay that is copied over says so", async ({ launchApp, scratch }) => {
  const path = await recordTo(join(scratch, "run.replay"), "old");
  const app = await launchApp([path, "--tick", "1"]);
  const bench = await Workbench.of(app);
  await bench.expectTick(1);
  copyFileSync(await recordTo(join(scratch, "other.replay"), "new"), path);
  await bench.goTo(1000);
  await expect(app.page.getByText("run.replay was changed or cut short while open").first()).toBeVisible();
});
