import { readFileSync } from "node:fs";
import { expect, test } from "./support/fixtures.ts";
import { recordGame, recordHive, retick, samplePath } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

test("a sample opens from the start screen, scrubs, and steps back to the states of the command line", async ({
  launchApp,
  scratch,
}) => {
  const { page } = await launchApp();
  await page.getByRole("button", { name: /^Skirmish Two armies/ }).click();
  const bench = await Workbench.of({ page });
  await page.mouse.move(...(await bench.pointAlong(bench.timeline, 0.1)));
  await page.mouse.down();
  await page.mouse.move(...(await bench.pointAlong(bench.timeline, 0.6)), { steps: 12 });
  await page.mouse.up();
  const dragged = Number(await bench.timeline.getAttribute("aria-valuenow"));
  expect(dragged / Number(await bench.timeline.getAttribute("aria-valuemax"))).toBeCloseTo(0.6, 2);

  await bench.press("ArrowLeft", "ArrowLeft", "ArrowLeft");
  await bench.expectTick(dragged - 3);
  await expect(bench.frame()).toContainText(/verified|recorded/);
  const random = retick(
    scratch,
    "state",
    samplePath("skirmish-host"),
    "--tick",
    `${dragged - 3}`,
    "--path",
    "$random",
  );
  await expect(bench.field("$random")).toContainText(/\d{6,}/.exec(random)![0]);
});

test("the keys and buttons move the playhead, and the tree shows that tick", async ({
  launchApp,
  scratch,
}) => {
  const bench = await Workbench.of(await launchApp([recordHive(scratch), "--tick", "49"]));
  await bench.expectTick(49);
  await expect(bench.field("honey")).toHaveText("honey 0");

  await bench.press("ArrowRight");
  await expect(bench.field("honey")).toHaveText("honey 1");
  await expect(bench.field("honey").getByRole("img", { name: "changed" })).toHaveAttribute(
    "title",
    /it was 0/,
  );
  await expect(bench.field("bees").getByRole("img", { name: "changed" })).toBeVisible();
  await expect(bench.field("wind").getByRole("img")).toHaveCount(0);
  await bench.button("Step forward").click();
  await bench.expectTick(51);
  await expect(bench.field("honey").getByRole("img")).toHaveCount(0);

  for (const [key, tick] of [
    ["Shift+ArrowRight", 111],
    ["End", 300],
    ["Shift+ArrowLeft", 240],
    ["Home", 0],
  ] as const) {
    await bench.press(key);
    await bench.expectTick(tick);
  }
  await bench.goTo(205);
  await expect(bench.page.getByRole("group", { name: "Input of run A" })).toContainText("{boost: 2}");
  await expect(bench.field("honey")).toHaveText("honey 6");

  await bench.page.getByLabel("Speed").selectOption("4");
  await bench.press("Space");
  await bench.expectTick(300);
  await expect(bench.button("Play")).toBeVisible();
  await bench.press("Shift+Space");
  await bench.expectTick(0);
});

test("the timeline marks the run, zooms to single ticks and loops a range", async ({
  launchApp,
  scratch,
}) => {
  const bench = await Workbench.of(
    await launchApp([recordHive(scratch, "gusty", { gustAt: 120 }), "--tick", "150"]),
  );
  const { page } = bench;
  for (const [lane, count] of Object.entries({ Inputs: 3, Events: 7, Ambient: 1, Problems: 1 })) {
    await expect(bench.lane(lane)).toHaveText(`${lane} ${count}`);
  }
  await page.mouse.move(...(await bench.pointAlong(bench.timeline, 0.999)));
  await expect(bench.timeline).toContainText("Broken invariant: the comb has room");

  await bench.press(..."======");
  await expect(page.getByRole("img", { name: "Showing ticks 145 to 155" })).toBeVisible();
  await page.mouse.click(...(await bench.pointAlong(bench.timeline, 0.7)));
  await bench.expectTick(152);
  await page.mouse.wheel(0, 3000);
  await expect(page.getByRole("img", { name: "Showing ticks 0 to 300" })).toBeVisible();

  await bench.goTo(100);
  await bench.press("i", "Shift+ArrowRight", "o");
  await expect(bench.button("Stop looping 100–160")).toBeVisible();
  await bench.press("ArrowLeft", "Space");
  const played = await bench.timeline.evaluate(async (slider) => {
    const ticks = [Number(slider.ariaValueNow)];
    for (let wraps = 0; wraps < 2; wraps += Number(ticks.at(-1)! < ticks.at(-2)!)) {
      await new Promise(requestAnimationFrame);
      ticks.push(Number(slider.ariaValueNow));
    }
    return ticks;
  });
  expect(played.filter((tick) => tick < 100 || tick > 160)).toEqual([]);
});

test("a file opens by dialog, by dropping, and from the recent files", async ({ launchApp, scratch }) => {
  const [first, second] = [recordHive(scratch, "first"), recordHive(scratch, "second", {}, 100)];
  const app = await launchApp();
  const { page } = app;
  await app.answerOpenDialog(first);
  await page.getByRole("button", { name: "Open replay…" }).click();
  const bench = await Workbench.of(app);

  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "dropped.replay"));
      return transfer;
    },
    [...readFileSync(second)],
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await expect(page.getByRole("list", { name: "Open runs" })).toHaveText(/first\.replay.*dropped\.replay/);

  await bench.button("Close run B").click();
  await bench.button("Close run A").click();
  await page.getByRole("button", { name: /^first\.replay/ }).click();
  await expect(bench.timeline).toHaveAttribute("aria-valuemax", "300");
});

test("a game that snapshots cannot restore gets checkpoints while it is scrubbed", async ({
  launchApp,
  scratch,
}) => {
  const app = await launchApp([recordGame(scratch, "tally", "tally", { ticks: 5000 })]);
  const bench = await Workbench.of(app);
  await bench.press("ArrowRight");
  await expect(bench.lane("Checkpoints")).toHaveText("Checkpoints 100%");
  await bench.press("End");
  for (const tick of [4999, 4998]) {
    await bench.press("ArrowLeft");
    await expect(bench.field("count")).toContainText(`count ${tick}`);
    await expect(bench.frame("A")).toContainText("verified");
  }
});
