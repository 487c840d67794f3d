import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "./support/fixtures.ts";
import { recordSource } from "./support/own-simulations.ts";
import { Workbench } from "./support/workbench.ts";

/** Its jobs have no ids, and the first leaves every fifth tick. With `flaw`, a job and some pixels are lost at tick 3. */
const depot = (flaw: boolean) => `
  export default {
    name: "depot",
    init() {
      const depot = { jobs: [] };
      depot.jobs = Array.from({ length: 12 }, (_, n) => ({ depot, name: "job " + n, x: n * 10, y: 0 }));
      return { depot, pixels: new Uint32Array(61440) };
    },
    step({ depot: { jobs }, pixels }, { tick }) {
      if (tick % 5 === 0) jobs.shift();
      for (const job of jobs) job.y++;
      pixels[tick] = 0xff00 + tick;
      if (${flaw} && tick === 3) {
        jobs.splice(1, 1);
        pixels.fill(7, 258, 358);
      }
    },
  };`;

test("the selection keeps to an object without an id", async ({ launchApp, scratch }) => {
  const bench = await Workbench.of(await launchApp([recordSource(scratch, "a", depot(false))]));
  await expect(bench.field("depot")).toHaveAttribute("aria-expanded", "true");
  await expect(bench.field("pixels")).toHaveAttribute("aria-expanded", "false");
  await bench.field("depot.jobs").click();
  await expect(bench.field("depot.jobs[2]")).toContainText('{name: "job 2", x: 20, y: 0, depot: {…}}');
  await bench.field("depot.jobs[2]").click();
  await bench.field("depot.jobs[2].x").click();

  await bench.goTo(11);
  await expect(bench.selectedField).toContainText("depot.jobs[0].x");
  await expect(bench.field("depot.jobs[0].x")).toHaveAttribute("aria-selected", "true");
  await expect(bench.field("depot.jobs[0].name")).toContainText("job 2");
  await expect(bench.field("depot.jobs[2]")).toHaveAttribute("aria-expanded", "false");
  await bench.goTo(15);
  await expect(bench.selectedField).toContainText("was not found in this state");
  await bench.goTo(7);
  await expect(bench.selectedField).toContainText("depot.jobs[1].x");
});

test("a large diff has a summary, and a typed array a grid and a hex view", async ({
  launchApp,
  scratch,
}) => {
  const files = [recordSource(scratch, "a", depot(false)), recordSource(scratch, "b", depot(true))];
  const bench = await Workbench.of(await launchApp([...files, "--tick", "3"]));
  const { page } = bench;
  const subtrees = page.getByRole("group", { name: "Changes by subtree" }).getByRole("button");
  await expect(subtrees).toHaveText(["100 pixels", "1 depot.jobs[1]"]);
  await subtrees.first().click();
  await expect(bench.selectedField).toContainText("pixels[258]");

  await bench.tree().evaluate((tree) => tree.scrollTo(0, 0));
  await bench.field("pixels").getByTitle("Show as a grid or in hex").click();
  await page.getByRole("spinbutton", { name: "Width" }).fill("256");
  const grid = page.getByRole("grid", { name: "Cells of pixels" });
  await expect(grid).toHaveAttribute("aria-rowcount", "241");
  await grid.getByTitle("[3] is 65283; it was 0").click();
  await expect(bench.selectedField).toContainText("pixels[3]");
  await bench.press("ArrowDown", "ArrowLeft");
  const selected = grid.getByRole("gridcell", { selected: true });
  await expect(selected).toHaveAttribute("title", "[258] is 0; it differs");
  await bench.expectTick(3);
  expect(await grid.getByRole("gridcell").count()).toBeLessThan(2000);

  await bench.button("Hex").click();
  await expect(grid.getByTitle("[3] is")).toHaveText("0000ff03");
  for (let theme = 0; theme < 2; theme++) {
    const axe = new AxeBuilder({ page }).setLegacyMode().include("#dock-panel").include(".subtrees");
    const { violations } = await axe.analyze();
    expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
    await bench.button("Switch theme").click();
  }
  await grid.press("Control+End");
  await expect(selected).toHaveAttribute("title", "[61439] is 0");
  await expect(selected).toBeInViewport();
});
