import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attachCode } from "../sim-core/src/index.ts";
import { expect, test } from "./support/fixtures.ts";
import { recordHive } from "./support/games.ts";
import { recordSource } from "./support/own-simulations.ts";
import { Workbench } from "./support/workbench.ts";

test("a simulation that hangs leaves the window alive, with a way on", async ({ launchApp, scratch }) => {
  const bench = await Workbench.of(
    await launchApp([recordHive(scratch, "hangs", { hangAt: 70 }), "--tick", "69"]),
  );
  const { page } = bench;
  await expect(page.getByRole("progressbar", { name: "Verifying hangs.replay" })).toBeVisible();
  await bench.button("Cancel: Verifying hangs.replay").click();
  await expect(await bench.showTab("Cause")).toContainText("Verifying every tick was cancelled");

  await bench.press("ArrowRight");
  await expect(page.getByRole("alert")).toContainText("The simulation is not responding");
  await expect(bench.frame()).toContainText("tick 69");
  await bench.button("Restart at tick 69").click();
  await bench.press("ArrowLeft");
  await bench.expectTick(68);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("where a run hangs before its first state, every panel says so and none waits", async ({
  launchApp,
  scratch,
}) => {
  const replays = [recordHive(scratch), recordHive(scratch, "hangs", { hangAt: 70 })];
  const bench = await Workbench.of(await launchApp([...replays, "--tick", "75"]));
  await expect(bench.page.getByRole("region", { name: "Inspector" })).toContainText("No state to show");
  await expect(bench.frame()).toContainText("tick 75");
  await bench.press("ArrowLeft");
  await expect(bench.frame()).toContainText("tick 74");
  await expect(bench.page.getByText("not responding", { exact: true })).toBeVisible();
  await bench.press("x");
  await expect(await bench.showTab("Table")).toContainText("No state to show");
});

test("a `setup` that outlasts the watchdog can be waited for", async ({ launchApp, scratch }) => {
  const source = `
    export default {
      name: "patient",
      setup: () => typeof WorkerGlobalScope === "function" && new Promise((done) => setTimeout(done, 16_000)),
      init: () => ({ count: 0 }),
      step: (state) => void state.count++,
    };`;
  const { page } = await launchApp([recordSource(scratch, "patient", source), "--tick", "5"]);
  await page.getByRole("button", { name: "Keep waiting" }).click({ timeout: 60_000 });
  await expect(page.getByTestId("frame")).toHaveText("Atick 5verified", { timeout: 60_000 });
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("slow steps are no hang, though one batch of them outlasts the watchdog", async ({
  launchApp,
  scratch,
}) => {
  // An event's time stamp is a clock that a replay does not serve from its recording.
  const source = `
    const now = () => new Event("").timeStamp;
    export default {
      name: "slow",
      init: () => ({ count: 0 }),
      step(state) {
        state.count++;
        if (typeof WorkerGlobalScope === "function") for (const end = now() + 450; now() < end; );
      },
    };`;
  const bench = await Workbench.of(await launchApp([recordSource(scratch, "slow", source)]));
  await bench.button("Cancel: Verifying slow.replay").click();
  await bench.branch("1");
  await expect(bench.tree("B").or(bench.page.getByRole("alert"))).toHaveRole("tree", { timeout: 120_000 });
});

test("after a worker's crash the recorded states can still be seen", async ({ launchApp, scratch }) => {
  const bench = await Workbench.of(await launchApp([recordHive(scratch, "crashes", { crashAt: 70 })]));
  await bench.goTo(71);
  await expect(async () => {
    await bench.press("ArrowRight");
    await expect(bench.page.getByRole("alert")).toContainText("The simulation crashed", { timeout: 1000 });
  }).toPass();
  await bench.button("Show recorded states only").click();
  await expect(bench.frame()).toHaveText("Atick 0recorded");
  await expect(bench.page.getByRole("list", { name: "Notices" })).toContainText("Without code");
  await bench.press("Home");
  await bench.button("Run the code again").click();
  await bench.press("ArrowRight");
  await expect(bench.frame()).toHaveText("Atick 1verified");
});

test("a step that threw is shown at its source line, with its input", async ({ launchApp, scratch }) => {
  const bench = await Workbench.of(await launchApp([recordHive(scratch, "throws", { throwAt: 205 })]));
  await expect(bench.explanation).toContainText(/tick 205.*the queen has left.*\{boost: 2\}/);
  await expect(bench.guiltyLine).toContainText('throw new Error("the queen has left")');
  await expect(bench.lane("Problems")).toHaveText("Problems 1");
});

test("a replay without code shows its inputs and recorded states, each under its own tick", async ({
  launchApp,
  scratch,
}) => {
  const bare = join(scratch, "bare.replay");
  writeFileSync(bare, await attachCode(readFileSync(recordHive(scratch)), undefined));
  const bench = await Workbench.of(await launchApp([bare, "--tick", "1"]));
  await expect(bench.frame()).toHaveText("Atick 0recorded");
  await expect(bench.page.getByText("The state of tick 0", { exact: true })).toBeVisible();
  await expect(bench.page.getByRole("group", { name: "Input of run A" })).toContainText("{boost: 0}");
  await expect(bench.button("Debug this tick")).toBeDisabled();
});

test("a cut file opens as far as it is whole, and another kind of file leaves it open", async ({
  launchApp,
  scratch,
}) => {
  const [cut, other] = [join(scratch, "cut.replay"), join(scratch, "notes.replay")];
  writeFileSync(cut, readFileSync(recordHive(scratch)).subarray(0, -20));
  writeFileSync(other, "These are not the bytes of a replay.");
  const app = await launchApp([cut]);
  const bench = await Workbench.of(app);
  await expect(app.page.getByRole("list", { name: "Open runs" })).toContainText("incomplete");
  await expect(app.page.getByRole("list", { name: "Notices" })).toContainText("are lost");

  await app.answerOpenDialog(other);
  await bench.button("Open replay…").click();
  await expect(app.page.getByRole("alert")).toContainText(/notes\.replay.*not a .*replay/i);
  await bench.press("ArrowRight");
  await bench.expectTick(1);
});
