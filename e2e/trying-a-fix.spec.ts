import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/fixtures.ts";
import { gamePath, recordHive, retick } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

const honeyAtEnd = (folder: string, replay: string, tick = 300): unknown =>
  JSON.parse(retick(folder, "state", replay, "--tick", `${tick}`, "--json", "--trust")).state.honey;

test("an edited input branches beside the original, and the branch saves", async ({ launchApp, scratch }) => {
  const app = await launchApp([recordHive(scratch), "--tick", "100"]);
  const bench = await Workbench.of(app);
  const input = app.page.getByRole("dialog").getByRole("textbox", { name: "Input" });
  await bench.press("e");
  await expect(input).toHaveValue(/"boost": 0/);
  await input.fill("{boost: 10}");
  await bench.button("Branch").click();
  await expect(app.page.getByRole("alert")).toContainText("not valid JSON");
  await input.fill('{"boost": 10}');
  await bench.button("Branch").click();

  await expect(bench.field("honey", "B")).toContainText("honey 12");
  await expect(bench.field("honey", "A")).toContainText("honey 2");
  await expect(bench.frame("B")).toContainText("unverified");
  await expect(bench.explanation).toContainText("Different inputs");

  const saved = join(scratch, "branch.replay");
  await app.answerSaveDialog(saved);
  await bench.button("Save").click();
  await expect(app.page.getByRole("status")).toHaveText("Saved branch.replay");
  expect(honeyAtEnd(scratch, saved)).toBe(18);
});

test("a replay runs on a file from disk at each save, and shows where the new code diverges", async ({
  launchApp,
  scratch,
}) => {
  const file = join(scratch, "edited.ts");
  const source = readFileSync(gamePath("hive"), "utf8");
  writeFileSync(file, source.replace("1 + boost", "1 + 2 * boost"));
  const app = await launchApp([recordHive(scratch)]);
  const bench = await Workbench.of(app);
  await app.answerOpenDialog(file);
  await bench.button("Run on a simulation file…").click();
  await bench.expectTick(200);
  await expect(bench.explanation).toContainText("Different code");
  await expect(bench.field("honey", "B")).toContainText("honey 8");

  writeFileSync(file, source.replace("1 + boost", "1 +"));
  await expect(app.page.getByRole("alert")).toContainText("edited.ts");
  writeFileSync(file, source.replace("1 + boost", "2 + boost"));
  await bench.expectTick(50);
  await expect(app.page.getByRole("alert")).toHaveCount(0);
  writeFileSync(file, source);
  await expect(app.page.getByText("The runs agree")).toBeVisible();
});

test("a new run is recorded from a simulation file", async ({ launchApp, scratch }) => {
  const app = await launchApp();
  await app.answerOpenDialog(gamePath("hive"));
  await app.page.getByRole("button", { name: "Record a new run…" }).click();
  await app.page.getByLabel("Ticks").fill("250");
  await app.page.getByLabel("Config").fill('{"gustAt": 9}');
  await app.page.getByLabel("Seed").fill("0x10");
  await app.page.getByRole("button", { name: "Record", exact: true }).click();
  const bench = await Workbench.of(app);
  await bench.press("End");
  await bench.expectTick(250);
  await expect(bench.field("honey")).toHaveText("honey 7");
  await expect(bench.lane("Ambient")).toHaveText("Ambient 1");

  await app.answerSaveDialog(join(scratch, "new.replay"));
  await bench.press("ControlOrMeta+s");
  await expect(app.page.getByRole("status")).toHaveText("Saved new.replay");
  expect(honeyAtEnd(scratch, join(scratch, "new.replay"), 250)).toBe(7);
  expect(JSON.parse(retick(scratch, "info", join(scratch, "new.replay"), "--json")).seed).toBe(16);
});

test("a run on a file reads changed and new assets, and gives the line of an error in `init`", async ({
  launchApp,
  scratch,
}) => {
  const write = (name: string, text: string) => writeFileSync(join(scratch, name), text);
  const gameReading = (names: string) => `export default { name: "purse",
    init: (ctx) => ({ gold: ${names}.reduce((sum, name) => sum + Number(ctx.assetText(name + ".txt")), 0) }),
    step() {} };`;
  write("purse.ts", gameReading('["start"]'));
  write("start.txt", "10");
  retick(scratch, "record", join(scratch, "purse.ts"), "--ticks", "20", "-o", join(scratch, "purse.replay"));
  write("start.txt", "11");
  const app = await launchApp([join(scratch, "purse.replay"), "--sim", join(scratch, "purse.ts")]);
  const bench = await Workbench.of(app);
  await expect(bench.field("gold", "B")).toContainText("gold 11");
  await expect(bench.explanation).toContainText("start.txt");

  write("purse.ts", gameReading('["start", "bonus"]'));
  await expect(app.page.getByRole("alert")).toContainText(/no asset named "bonus.txt".*purse.ts:2:/);
  write("bonus.txt", "100");
  await expect(bench.field("gold", "B")).toContainText("gold 111");
  write("purse.ts", gameReading("null"));
  await expect(app.page.getByRole("alert")).toContainText(/TypeError.*purse.ts:2:/);
});

test("a crash that a file mends or adds is where the runs diverge", async ({ launchApp, scratch }) => {
  const file = join(scratch, "edited.ts");
  const crashingAt = (tick: number, message = "boom") =>
    writeFileSync(
      file,
      `export default { name: "s", init: () => ({ n: 0 }), step(s) { if (++s.n === ${tick}) throw new Error("${message}"); } };`,
    );
  crashingAt(30);
  expect(() => retick(scratch, "record", file, "--ticks", "50", "-o", join(scratch, "a.replay"))).toThrow(
    "boom",
  );
  crashingAt(-1);
  const app = await launchApp([join(scratch, "a.replay"), "--sim", file]);
  const bench = await Workbench.of(app);
  await expect(bench.explanation).toContainText("at tick 30, where only A threw");
  await expect(bench.timeline).toHaveAttribute("aria-valuenow", "30");
  crashingAt(10);
  await expect(bench.explanation).toContainText("at tick 10, where only B threw");
  await expect(bench.timeline).toHaveAttribute("aria-valuenow", "10");
  crashingAt(30, "another fault");
  await expect(bench.explanation).toContainText(
    /different errors.*edited.ts:1.*B threw Error: another fault/,
  );
  await expect(bench.explanation).toContainText("A threw Error: boom");
});
