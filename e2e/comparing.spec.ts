import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/fixtures.ts";
import { recordDesync, recordHive, retick, samplePath } from "./support/games.ts";
import { recordSource, simulationThat } from "./support/own-simulations.ts";
import { bundleSiege, recordSiege } from "./support/siege-runs.ts";
import { Workbench } from "./support/workbench.ts";

test("a second run opens beside the first, and the first difference exports as the command line's", async ({
  launchApp,
  scratch,
}) => {
  const [host, guest] = [samplePath("skirmish-host"), samplePath("skirmish-guest")];
  const expected = JSON.parse(retick(scratch, "diff", host, guest, "--json"));
  const app = await launchApp([host]);
  const bench = await Workbench.of(app);
  await app.answerOpenDialog(guest);
  await bench.button("Compare with…").click();
  await bench.button("First difference").click();
  await bench.expectTick(expected.firstDivergentTick);
  await expect(bench.frame("B")).toContainText(`tick ${expected.firstDivergentTick.toLocaleString("en-US")}`);
  await expect(bench.rowsOf(bench.differences).first()).toContainText(expected.changes[0].path);

  const file = join(scratch, "diff.json");
  await app.answerSaveDialog(file);
  await bench.button("Export diff").click();
  await expect(app.page.getByRole("status")).toContainText("to diff.json");
  const { tick, firstDivergentTick, changes } = expected;
  expect(JSON.parse(readFileSync(file, "utf8"))).toMatchObject({ tick, firstDivergentTick, changes });
});

test("the extension picks the format, and an export before the runs diverge is of their first difference", async ({
  launchApp,
  scratch,
}) => {
  const app = await launchApp(recordDesync(scratch));
  const bench = await Workbench.of(app);
  const formats = {
    html: /^<!doctype html>.*bees\[id=1\]\.pos\.x/is,
    csv: /,wind,/,
    txt: /4 changes at tick 120/,
    patch: /"path": ?"\/wind"/,
  };
  for (const [extension, content] of Object.entries(formats)) {
    await app.answerSaveDialog(join(scratch, `out.${extension}`));
    await bench.button("Export diff").click();
    await expect(app.page.getByRole("status")).toHaveText(
      `Exported 4 changes at tick 120 to out.${extension}`,
    );
    expect(readFileSync(join(scratch, `out.${extension}`), "utf8")).toMatch(content);
  }
  await app.answerSaveDialog(join(scratch, "out.xyz"));
  await bench.button("Export diff").click();
  await expect(app.page.getByRole("alert")).toContainText("not a known format");
  const toast = (await app.page.getByRole("alert").boundingBox())!;
  const status = (await bench.frame("B").boundingBox())!;
  expect(toast.y).toBeGreaterThan(status.y + status.height);
  expect(existsSync(join(scratch, "out.xyz"))).toBe(false);
});

test("differences are walked, marked in the tree, counted, and narrowed by tolerance and ignored paths", async ({
  launchApp,
  scratch,
}) => {
  const bench = await Workbench.of(await launchApp(recordDesync(scratch)));
  const { page } = bench;
  const rows = bench.rowsOf(bench.differences);
  await expect(page.getByText("The states are the same")).toBeVisible();
  await bench.button("Next difference").click();
  await bench.expectTick(120);
  await bench.press("Shift+ArrowRight");
  await bench.button("Previous difference").click();
  await bench.expectTick(120);
  await expect(rows).toHaveCount(4);
  await expect(bench.lane("Divergence")).toHaveText("Divergence 4");
  await expect(bench.field("wind", "B").getByRole("img", { name: "differs" })).toBeVisible();
  await expect(bench.field("honey", "B").getByRole("img", { name: "differs" })).toHaveCount(0);

  await rows.filter({ hasText: "bees[id=3].pos.x" }).click();
  await expect(bench.field("bees[id=3].pos.x", "B")).toHaveAttribute("aria-selected", "true");

  await bench.button("Diff settings…").click();
  await page.getByLabel("Ignored paths").fill("bees[");
  await bench.button("Apply").click();
  await expect(page.getByRole("alert")).toContainText("bees[");
  await page.getByLabel("Ignored paths").fill("bees[*].pos");
  await bench.button("Apply").click();
  await expect(rows).toHaveText([/^wind/]);
  await bench.button("Diff settings…").click();
  await page.getByLabel("Tolerance").fill("0.01");
  await bench.button("Apply").click();
  await expect(page.getByText("No differences beyond the tolerance")).toBeVisible();
});

test("a run borrows code for as long as its lender is open, and only as far as that reproduces it", async ({
  launchApp,
  scratch,
}) => {
  const bundle = await bundleSiege(scratch);
  const weaker = { ...bundle, hash: "other", code: bundle.code.replace("hp -= hit", "hp -= hit / 5") };
  const bare = await recordSiege(bundle, join(scratch, "bare.replay"), { code: false, strays: true });
  const same = await recordSiege(bundle, join(scratch, "same.replay"));
  const other = await recordSiege(weaker, join(scratch, "other.replay"));
  const app = await launchApp([bare.file, "--tick", "110"]);
  const bench = await Workbench.of(app);
  const chip = app.page.getByRole("list", { name: "Open runs" }).getByRole("listitem").first();
  const compareWith = async ({ file }) => {
    await app.answerOpenDialog(file);
    await bench.button("Compare with…").click();
    await expect(chip).toContainText("borrowed code");
  };
  await expect(bench.frame()).toHaveText(/tick 100\s*recorded/i);

  await compareWith(same);
  await expect(bench.frame()).toHaveText(/tick 110\s*verified/i);
  await expect(bench.explanation).toContainText("borrows the code of same.replay");
  await bench.field("shield").click();
  await app.clickMenu("whoWrote");
  await expect(bench.guiltyLine).toContainText("state.shield = shield");

  await bench.button("Close run B").click();
  await expect(chip).toContainText("no code");
  await expect(bench.frame()).toHaveText(/tick 100\s*recorded/i);

  await compareWith(other);
  await expect(app.page.getByRole("region", { name: "Diff" })).toContainText("does not reproduce it");
  await expect(bench.frame()).toHaveText(/tick 100\s*recorded/i);
  await bench.goTo(102);
  await expect(bench.frame()).toHaveText(/tick 102\s*verified/i);
});

test("the differences that are walked and exported are those beyond the diff settings", async ({
  launchApp,
  scratch,
}) => {
  const bundle = await bundleSiege(scratch);
  const a = await recordSiege(bundle, join(scratch, "a.replay"), { hashEvery: 20 });
  const b = await recordSiege(bundle, join(scratch, "b.replay"), { hashEvery: 20, strays: true });
  const app = await launchApp([a.file, b.file, "--tick", "60"]);
  const bench = await Workbench.of(app);
  await bench.button("Previous difference").click();
  await bench.expectTick(33);
  await bench.button("Diff settings…").click();
  await app.page.getByLabel("Tolerance").fill("2");
  await bench.button("Apply").click();
  await expect(app.page.getByText("No differences beyond the tolerance")).toBeVisible();
  await bench.button("First difference").click();
  await bench.expectTick(103);
  await expect(bench.button("Previous difference")).toBeDisabled();
  await app.answerSaveDialog(join(scratch, "out.patch"));
  await bench.button("Export diff").click();
  await expect(app.page.getByRole("status")).toContainText(/at tick 103.*do not apply/s);
  expect(readFileSync(join(scratch, "out.patch"), "utf8")).not.toContain("within");
});

test("runs of different lengths compare as far as both go", async ({ launchApp, scratch }) => {
  const bench = await Workbench.of(
    await launchApp([recordHive(scratch), recordHive(scratch, "short", {}, 100)]),
  );
  await expect(bench.page.getByRole("tabpanel")).toContainText(/The runs agree.*differ in length/s);
  await bench.press("End");
  await bench.expectTick(300);
  await expect(bench.frame("B")).toContainText("tick 100");
  await expect(bench.page.getByText("This run ends at tick 100.")).toBeVisible();
  await expect(bench.page.getByText("Nothing to compare at this tick")).toBeVisible();
});

test("states that did not happen are not called the same", async ({ launchApp, scratch }) => {
  const replay = recordSource(scratch, "stray", simulationThat("state.count = 0;"));
  const bench = await Workbench.of(
    await launchApp([replay, recordSource(scratch, "twin", simulationThat("state.count = 0;"))]),
  );
  const diff = bench.page.getByRole("region", { name: "Diff" });
  await expect(diff).toContainText("The states are the same");
  await bench.goTo(9);
  await expect(diff).toContainText(/The differences are not known.*tick 9 of stray.replay is a mismatch/);
});

test("two ticks of one run compare and export", async ({ launchApp, scratch }) => {
  const app = await launchApp([recordHive(scratch), "--tick", "49"]);
  const bench = await Workbench.of(app);
  await bench.button("Pin this tick to compare").click();
  await expect(app.page.getByText("The states are the same")).toBeVisible();
  await bench.goTo(100);
  await expect(app.page.getByText("41 changes from tick 49 to 100")).toBeVisible();
  await expect(bench.rowsOf(bench.differences).first().getByRole("gridcell")).toHaveText([
    "honey",
    "0",
    "2",
    "+2",
  ]);
  await app.answerSaveDialog(join(scratch, "ticks.json"));
  await bench.button("Export diff").click();
  await expect(app.page.getByRole("status")).toContainText("Exported 41 changes");
  expect(JSON.parse(readFileSync(join(scratch, "ticks.json"), "utf8"))).toMatchObject({
    a: { tick: 49 },
    b: { tick: 100 },
  });
});
