import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "./support/accessibility.ts";
import { expect, test } from "./support/fixtures.ts";
import { RETICK } from "./support/open-command.ts";
import { Workbench } from "./support/workbench.ts";

const GAME = `interface Unit { id: number; x: number; goal: number; hp: number; alive: boolean }
const TOWER = { x: 40, range: 6, damage: 5 };

function march(unit: Unit): void {
  unit.x += Math.sign(unit.goal - unit.x);
}

function shoot(unit: Unit, roll: number): void {
  const distance = Math.abs(TOWER.x - unit.x);
  if (distance > TOWER.range) return;
  unit.hp -= TOWER.damage + roll;
  if (unit.hp <= 0) unit.alive = false;
}

export default {
  name: "tower",
  init: () => ({ units: [1, 2].map((id) => ({ id, x: 10, goal: 10, hp: 20, alive: true })) }),
  step({ units }: { units: Unit[] }, { input, random }) {
    if (input?.order) units[input.order.unit].goal = input.order.to;
    for (const unit of units.filter(({ alive }) => alive)) {
      march(unit);
      shoot(unit, random.nextInt(2));
    }
  },
};
`;
const ORDERS = { 5: { unit: 0, to: 20 }, 12: { unit: 1, to: 38 }, 20: { unit: 0, to: 0 } };

test("clicks alone lead from a unit that died to the order that sent it", async ({ launchApp, scratch }) => {
  const [game, inputs, replay] = ["game.ts", "inputs.jsonl", "run.replay"].map((name) => join(scratch, name));
  writeFileSync(game, GAME);
  writeFileSync(
    inputs,
    Array.from({ length: 60 }, (_, index) => JSON.stringify({ order: ORDERS[index + 1] ?? null })).join("\n"),
  );
  execFileSync(process.execPath, [RETICK, "record", game, "--inputs", inputs, "-o", replay], {
    env: { ...process.env, RETICK_HOME: join(scratch, "home") },
    stdio: "pipe",
  });
  const app = await launchApp([replay]);
  const { page } = app;
  const bench = await Workbench.of(app);
  await bench.goTo(60);
  for (const path of ["units", "units[id=2]"])
    if ((await bench.field(path).getAttribute("aria-expanded")) === "false") await bench.field(path).click();
  await bench.field("units[id=2].alive").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Why this value" }).click();

  const rows = page.getByRole("tree", { name: "Why" }).getByRole("treeitem");
  await expect(rows.first()).toContainText("units[id=2].alive = false");
  await rows.filter({ hasText: "because distance > TOWER.range was false" }).first().click();
  await expect(bench.guiltyLine).toContainText("distance > TOWER.range");
  const order = page
    .getByRole("group", { name: "Inputs that affected it" })
    .getByRole("button", { name: "input.order.to" });
  await expect(order).toHaveText(["input.order.to at tick 12"]);
  await order.click();
  await bench.expectTick(12);
  await expect(bench.guiltyLine).toContainText("input.order.to");
  await expect(rows.filter({ hasText: "units[id=1]" })).toHaveCount(0);
  await expectAccessible(page);

  const further = rows.filter({ hasText: "Follow units[id=2].x further" }).first();
  const count = await rows.count();
  await further.click();
  await expect.poll(() => rows.count()).toBeGreaterThan(count);
  await rows
    .filter({ hasText: "units[id=2].goal = 38" })
    .first()
    .getByRole("button", { name: "game.ts:19" })
    .click();
  await expect(page.getByRole("tab", { name: "Source" })).toHaveAttribute("aria-selected", "true");
  await bench.expectTick(12);
});
