import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "@playwright/test";
import { expectAccessible } from "./support/accessibility.ts";
import { expect, test } from "./support/fixtures.ts";
import { RETICK } from "./support/open-command.ts";
import { Workbench } from "./support/workbench.ts";

const COMBAT = `export interface Unit { id: number; hp: number }

export function hurt(unit: Unit, damage: number): void {
  const left = unit.hp - damage;
  unit.hp = left;
  if (damage > 6) {
    unit.hp--;
  }
}
`;
const GAME = `import { hurt } from "./combat.ts";
export default {
  name: "duel",
  init: () => ({ units: [{ id: 1, hp: 90 }, { id: 2, hp: 80 }] }),
  step(state, { tick, random, seed }) {
    if (tick % 10 !== 0) return;
    for (const unit of state.units) hurt(unit, 4 * Number(seed) - random.nextInt(2));
  },
};
`;

function recordDuel(folder: string, name: string, { combat = COMBAT, seed = 1 } = {}): string {
  const replay = join(folder, `${name}.replay`);
  writeFileSync(join(folder, "combat.ts"), combat);
  writeFileSync(join(folder, "game.ts"), GAME);
  const args = ["record", join(folder, "game.ts"), "--ticks", "55", "--seed", `${seed}`, "-o", replay];
  execFileSync(process.execPath, [RETICK, ...args], {
    env: { ...process.env, RETICK_HOME: join(folder, "home") },
    stdio: "pipe",
  });
  return replay;
}

const cellsOf = (rows: Locator, column: number): Locator =>
  rows.locator(`[role=gridcell]:nth-child(${column})`);

test("a log line gives what a real console.log there prints, and comes back with another build", async ({
  launchApp,
  scratch,
}) => {
  const expression = "{ id: unit.id, hp: unit.hp, left }";
  const printing = recordDuel(scratch, "printing", {
    combat: COMBAT.replace("  unit.hp = left;", `  console.log(${expression});\n  unit.hp = left;`),
  });
  const app = await launchApp([recordDuel(scratch, "plain")]);
  const bench = await Workbench.of(app);
  const { page } = app;
  const panel = await bench.showTab("Source");
  await panel.getByText("unit.hp = left;").click();
  const field = panel.getByLabel("Expression to log");
  await field.fill("lefft");
  await bench.press("Enter");
  await expect(panel.getByRole("alert")).toContainText(
    "lefft is not in scope at combat.ts:5. The nearest names there are left",
  );
  await expect(field).toHaveValue("lefft");
  await field.fill(expression);
  await bench.press("Enter");
  await expect(bench.lane("combat.ts:5")).toHaveText("combat.ts:5 10");
  await bench.button("10 hits").click();
  const rows = bench.rowsOf(page.getByRole("grid", { name: "Console" }));
  await expect(rows).toHaveCount(10);
  const [ticks, values] = [
    await cellsOf(rows, 1).allTextContents(),
    await cellsOf(rows, 3).allTextContents(),
  ];
  expect(values[0]).toMatch(/^\{id: 1, hp: 90, left: 8[67]\}$/);

  await bench.showTab("Source");
  await field.fill("left");
  await panel.getByLabel("Condition of the line").fill("unit.id === 2 && tick <= 10");
  await bench.press("Enter");
  await bench.button("Plot combat.ts:5 left if unit.id === 2 && tick <= 10").click();
  await expect(
    page.getByRole("img", { name: /^Plot of combat.ts:5 left.*, from 7[67] to 7[67]/ }),
  ).toBeVisible();
  await expectAccessible(page);
  await bench.button(/^Remove combat.ts:5 left/).click();

  // In this build the line has moved down by one.
  await bench.button("Close run A").click();
  await app.answerOpenDialog(printing);
  await bench.button("Open replay…").click();
  await bench.showTab("Console");
  await expect(page.getByText("20 lines")).toBeVisible();
  await expect(bench.lane("combat.ts:6")).toHaveText("combat.ts:6 10");
  for (const filter of ["log", "combat.ts:6"]) {
    await page.getByLabel("Filter lines").fill(filter);
    await expect(cellsOf(rows, 2).first()).toContainText(filter);
    await expect(cellsOf(rows, 3)).toHaveText(values);
    await expect(cellsOf(rows, 1)).toHaveText(ticks);
  }
});

test("the gutter counts two runs, and the keyboard goes from hit to hit both ways", async ({
  launchApp,
  scratch,
}) => {
  const app = await launchApp([
    recordDuel(scratch, "a"),
    recordDuel(scratch, "b", { seed: 2, combat: `// Moved.\n${COMBAT}` }),
  ]);
  const bench = await Workbench.of(app);
  const { page } = app;
  await bench.goTo(15);
  await bench.press("Escape", "ControlOrMeta+p");
  await page.keyboard.type("comb:4");
  await expect(page.getByRole("dialog").getByRole("option")).toHaveText("combat.ts:4");
  await bench.press("Enter");
  const panel = page.getByRole("tabpanel", { name: "Source" });
  await expect(panel.getByLabel("Source of combat.ts")).toBeFocused();
  await bench.press("ArrowDown");
  const marked = panel.locator("[aria-current]");
  await expect(marked).toHaveText("unit.hp = left;");
  await expect(panel.getByText("No hit in tick 15")).toBeVisible();

  await bench.press("F9");
  await bench.expectTick(20);
  await expect(panel.locator(".hit-counts")).toHaveText(["22", "22", "22", "22", "02≠"]);
  await expect(panel.locator(".differing-line")).toHaveText("unit.hp--;");
  const hits = panel.getByRole("group", { name: "Hits of the line" });
  const locals = hits.getByRole("tree", { name: "Locals" });
  const unit = locals.locator("[data-path=unit]");
  for (const [key, tick, id] of [
    ["]", 20, 2],
    ["]", 30, 1],
    ["[", 20, 2],
    ["[", 20, 1],
  ] as const) {
    await expect(hits.getByRole("status")).toHaveText(/^Hit \d of 2$/);
    await bench.press(key);
    await bench.expectTick(tick);
    await expect(hits.getByRole("status")).toHaveText(`Hit ${id} of 2`);
    await expect(unit).toContainText(`id: ${id}`);
  }
  await unit.click();
  await expect(unit).toHaveAttribute("aria-expanded", "true");
  await bench.pressTwiceAtOnce(locals, "ArrowLeft");
  await expect(unit).toHaveAttribute("aria-expanded", "false");
  await bench.pressTwiceAtOnce(locals, "ArrowRight");
  await expect(locals.locator('[data-path="unit.id"]')).toBeVisible();
  await expectAccessible(page);
  await app.clickMenu("theme");
  await expectAccessible(page);

  const frames = hits.getByRole("group", { name: "Call stack" }).getByRole("button");
  await expect(frames).toHaveText(["hurtcombat.ts:5", "stepgame.ts:7"]);
  await frames.last().click();
  await expect(marked).toContainText("for (const unit of state.units)");
  await bench.press("Shift+L");
  await expect(panel.getByLabel("Expression to log")).toBeFocused();
  await bench.press("Tab");
  await page.keyboard.type("tick > 35");
  await bench.press("Enter");
  await app.clickMenu("nextHitTick");
  await bench.expectTick(40);
  await app.clickMenu("previousHitTick");
  await expect(
    page.getByText("combat.ts:5 does not run before tick 40 while the condition is true."),
  ).toBeVisible();

  await bench.press("ControlOrMeta+Shift+f");
  await page.keyboard.type("nextint");
  await expect(panel.getByRole("tree", { name: "Matches" }).getByRole("treeitem")).toHaveText([/^game.ts:7/]);
  await bench.press("Enter");
  await expect(marked).toContainText("random.nextInt(2)");
  await bench.press("Escape", "Shift+S");
  await expect(bench.scene()).toBeHidden();
  await expect(panel.getByLabel("Source of game.ts")).toBeFocused();
});
