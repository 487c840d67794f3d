import { expect, test } from "./support/fixtures.ts";
import { retick } from "./support/games.ts";
import { recordSource } from "./support/own-simulations.ts";
import { Workbench } from "./support/workbench.ts";

const SOURCE = `
  let spawned = 0;
  class Unit {
    #hp = 100;
    constructor(id) { this.id = id; spawned++; }
    hit() { return (this.#hp -= 2); }
  }
  export default {
    name: "camp",
    init: () => ({ units: [new Unit(1)], gold: 0 }),
    step(state, { tick }) {
      state.units[0].hit();
      state.gold += 5;
      if (tick % 10 === 0) state.units.push(new Unit(tick));
    },
    inspect: ({ units }) => ({ units }),
  };`;

test("private fields, $live and $vars can be opened, searched, plotted and blamed", async ({
  launchApp,
  scratch,
}) => {
  const bench = await Workbench.of(await launchApp([recordSource(scratch, "camp", SOURCE), "--tick", "25"]));
  const { page } = bench;
  await expect(bench.field("units[id=1]")).toContainText("partly hashed");
  await bench.field("units[id=1]").click();
  await expect(bench.field("units[id=1].#hp")).toHaveText(/#hp 50\s*not hashed/);
  await bench.field("$live").click();
  await expect(bench.field("$live.gold")).toHaveText(/gold 125\s*not hashed/);
  await bench.field("$vars").click();
  await expect(bench.field("$vars.spawned")).toHaveText(/spawned 3\s*not hashed/);
  await bench.goTo(19);
  await expect(bench.field("$vars.spawned")).toHaveText(/spawned 2/);

  await page.getByRole("combobox", { name: "Search the state" }).fill("spawned");
  await expect(page.getByRole("option", { name: /spawned/ })).toContainText("not hashed");
  await bench.press("Enter");
  await expect(bench.selectedField).toContainText("$vars.spawned");
  await bench.press("p");
  const watch = page.getByRole("listitem", { name: "$vars.spawned", exact: true });
  await expect(watch.locator(".watch-text > div")).toHaveText(/^2\s*not hashed$/);
  await expect(watch.getByRole("img")).toHaveAccessibleName(/from 1 to 4$/);

  await bench.field("units[id=1].#hp").click({ button: "right" });
  await page.getByRole("menuitem", { name: /Who wrote/ }).click();
  await expect(bench.guiltyLine).toContainText("this.#hp -= 2");
});

test("without code, the tree says why variables cannot be shown", async ({ launchApp, scratch }) => {
  const replay = recordSource(scratch, "camp", SOURCE);
  retick(
    scratch,
    "record",
    replay.replace(/replay$/, "ts"),
    "--ticks",
    "30",
    "--no-code",
    "-o",
    `${replay}.bare`,
  );
  const bench = await Workbench.of(await launchApp([`${replay}.bare`]));
  await expect(bench.field("$vars")).toContainText("needs the code");
  await bench.field("$vars").click();
  await expect(bench.page.getByText("$vars is not hashed, so no replay stores it")).toBeVisible();
});
