import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/fixtures.ts";
import { retick } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

const ADAPTER = `import { advance } from "kite";
export default { name: "kite", init: () => ({ height: 1 }), step: (kite, { tick }) => advance(kite, tick) };`;

const kiteWith = (lift: number): string => `const NAME = "kite";
const LIFT = ${lift};
export function advance(kite, tick) {
  if (tick >= 30) kite.height += LIFT;
}`;

test("two builds show the changed line as a diff, and a package can be marked as the user's own", async ({
  launchApp,
  scratch,
}) => {
  const folder = join(scratch, "node_modules", "kite");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(scratch, "game.js"), ADAPTER);
  const replays = [0.6, 0.61].map((lift) => {
    const replay = join(scratch, `${lift}.replay`);
    writeFileSync(join(folder, "index.js"), kiteWith(lift));
    retick(scratch, "record", join(scratch, "game.js"), "--ticks", "60", "-o", replay);
    return replay;
  });
  const bench = await Workbench.of(await launchApp(replays));
  const { page } = bench;
  await expect(bench.explanation).toContainText(
    /Different code.*tick 30.*Evidence.*B wrote height at game\.js:2/,
  );
  await expect(bench.guiltyLine).toContainText("+const LIFT = 0.61;");
  await expect(page.getByRole("table", { name: /^Changes to/ })).toContainText("-const LIFT = 0.6;");

  await bench.button("kite is my own code").click();
  await expect(bench.explanation).toContainText("B wrote height at node_modules/kite/index.js:4");
  await page.getByRole("list", { name: "Culprits" }).getByRole("button", { name: "index.js:4" }).click();
  await expect(bench.guiltyLine).toContainText("kite.height += LIFT");
  await bench.button("Open in the Source panel").click();
  await expect(page.getByRole("tab", { name: "Source" })).toHaveAttribute("aria-selected", "true");
  await expect(page.getByRole("tabpanel")).toContainText("hits in tick 30");
  await bench.expectTick(30);
});
