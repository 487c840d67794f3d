import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/fixtures.ts";
import { retick } from "./support/games.ts";
import { recordSource } from "./support/own-simulations.ts";
import { Workbench } from "./support/workbench.ts";

const TICKS = [10, 11, 12, 20, 24, 28, 5000, 5001];
const MAGENTA: [number, number, number] = [255, 0, 255];

const GAME = `export default {
  name: "march",
  init: () => ({ units: [1, 2].map((id) => ({ pos: { y: id, x: 0 }, id })), rng: 2n ** 64n - 1n }),
  step(state) {
    state.rng--;
    for (const unit of state.units) unit.pos.x += unit.id / 4;
  },
};`;

const VIEW = `export default {
  render({ canvas }) {
    canvas.width = canvas.height = 64;
    const g = canvas.getContext("2d");
    return (state) => {
      g.fillStyle = state.units[1].pos.x === 10 ? "#ff00ff" : "#203040";
      g.fillRect(0, 0, 64, 64);
    };
  },
};`;

/** The same game as another engine dumps it. From `strayTick` on, one position is a raw unit off. */
function importDump(folder: string, name: string, strayTick = Infinity): string {
  const lines = TICKS.map((tick) => {
    const units = [1, 2].map((id) => {
      const x = tick * id * 2 ** 30 + Number(id === 2 && tick >= strayTick);
      return { id, pos: { x, y: id * 2 ** 32 } };
    });
    const state = `{"rng":${2n ** 64n - 1n - BigInt(tick)},"units":${JSON.stringify(units)}}`;
    const events = tick === 24 ? ',"events":[{"type":"ambush","by":2}]' : "";
    return `{"tick":${tick},"state":${state},"input":{"order":${tick % 3}}${events}}\n`;
  });
  const [dump, replay] = [join(folder, `${name}.jsonl`), join(folder, `${name}.replay`)];
  writeFileSync(dump, lines.join(""));
  retick(folder, "import", dump, "--fixed", "units[*].pos", "-o", replay);
  return replay;
}

test("a dump is scrubbed, listed, plotted, drawn, and compared with a dump and a recorded run", async ({
  launchApp,
  scratch,
}) => {
  const view = join(scratch, "view.ts");
  writeFileSync(view, VIEW);
  const app = await launchApp([importDump(scratch, "server"), `--view=${view}`]);
  const bench = await Workbench.of(app);
  const { page } = bench;

  await test.step("steps pass over gaps, and integers are exact", async () => {
    await bench.expectTick(10);
    await expect(bench.field("rng")).toContainText("18446744073709551605");
    await expect(bench.tree()).not.toContainText(/\$random|\$vars/);
    await expect(bench.lane("Dumped")).toHaveText("Dumped 8");
    await bench.press("ArrowRight", "ArrowRight", "ArrowRight");
    await bench.expectTick(20);
    await expect.poll(() => bench.countPixels(bench.scene(), MAGENTA)).toBeGreaterThan(1000);
    await page.getByLabel("Go to tick", { exact: true }).fill("4000");
    await bench.press("Enter");
    await bench.expectTick(5000);
    await expect.poll(() => bench.countPixels(bench.scene(), MAGENTA)).toBe(0);
  });

  await test.step("the table, the logs and a plot have the dump's ticks", async () => {
    const table = await bench.showTab("Table");
    await expect(bench.rowsOf(table).nth(1).getByRole("gridcell")).toHaveText(["2500", "2"]);
    const inputs = await bench.showTab("Inputs");
    await expect(inputs.getByRole("rowheader")).toHaveText(TICKS.map(String));
    await bench
      .rowsOf(await bench.showTab("Events"))
      .filter({ hasText: "ambush" })
      .click();
    await bench.expectTick(24);
    await bench.showTab("Watches");
    await page.getByLabel("Watch expression").fill("units[id=2].pos.x");
    await bench.press("Enter");
    await expect(page.getByRole("img", { name: /^Plot of/ })).toHaveAccessibleName(
      /from 5 to 2500.5, as points$/,
    );
  });

  await test.step("another dump opens beside it, and the difference is exported", async () => {
    await app.answerOpenDialog(importDump(scratch, "client", 22));
    await bench.button("Compare with…").click();
    await expect(bench.frame("B")).toContainText("tick 24");
    await bench.goTo(10);
    await bench.button("First difference").click();
    await bench.expectTick(24);
    await expect(bench.rowsOf(bench.differences)).toHaveText([/units\[id=2\]\.pos\.x.*12\.00000000023/]);
    const file = join(scratch, "diff.json");
    await app.answerSaveDialog(file);
    await bench.button("Export diff").click();
    await expect(page.getByText("Exported 1 change at tick 24 to diff.json")).toBeVisible();
    expect(JSON.parse(readFileSync(file, "utf8"))).toMatchObject({
      tick: 24,
      changes: [{ path: "units[id=2].pos.x", a: 12, b: 12 + 2 ** -32 }],
    });
  });

  await test.step("beside a recorded run, values are compared, and a gap is not", async () => {
    await bench.button("Close run A").click();
    await app.answerOpenDialog(recordSource(scratch, "port", GAME));
    await bench.button("Compare with…").click();
    await expect(bench.frame("B")).toBeVisible();
    await bench.goTo(20);
    await expect(page.getByText("The states are the same")).toBeVisible();
    await bench.goTo(22);
    await expect(bench.frame("B")).toContainText("tick 22");
    await expect(bench.frame("A")).toContainText("tick 20");
    await expect(page.getByText("The dump of client.replay does not contain tick 22.")).toBeVisible();
    await bench.button("First difference").click();
    await bench.expectTick(24);
    await expect(bench.rowsOf(bench.differences)).toHaveCount(1);
    await bench.showTab("Cause");
    await expect(bench.guiltyLine).toContainText("unit.pos.x += unit.id / 4");
  });

  await test.step("the tick field holds the largest tick", async () => {
    const [dump, replay] = [join(scratch, "late.jsonl"), join(scratch, "late.replay")];
    writeFileSync(dump, '{"tick":4294967295,"state":{}}');
    retick(scratch, "import", dump, "-o", replay);
    await bench.button("Close run A").click();
    await app.answerOpenDialog(replay);
    await bench.button("Compare with…").click();
    await expect(bench.frame("B")).toBeVisible();
    await bench.button("Close run A").click();
    const field = page.getByLabel("Go to tick", { exact: true });
    await expect(field).toHaveValue("4294967295");
    expect(await field.evaluate((input) => input.scrollWidth - input.clientWidth)).toBe(0);
  });
});
