import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/setup/programs.mjs";
import { lacks } from "../scripts/setup/test-needs.mjs";
import { expect, test } from "./support/fixtures.ts";
import { counterSource, recordCounter } from "./support/own-simulations.ts";

test.describe.configure({ timeout: 900_000 });

test("the unpacked Linux app opens a sample, and bundles a simulation at each save", async ({
  launchApp,
  scratch,
}) => {
  test.skip(lacks("linux"), "It builds the Linux target.");
  // Outside the checkout, where the app cannot lean on the checkout's packages.
  const output = join(scratch, "release");
  const settings = [`-c.directories.output=${output}`, "-c.electronFuses.enableNodeCliInspectArguments=true"];
  execFileSync(process.execPath, [join(ROOT, "scripts/package.mjs"), "--linux", "dir", ...settings], {
    stdio: "pipe",
  });
  const unpacked = readdirSync(output).find((name) => name.endsWith("-unpacked"))!;
  // With the fuse blown, the variable cannot turn the app into Node.
  const options = {
    executablePath: join(output, unpacked, "retick-desktop"),
    env: { ELECTRON_RUN_AS_NODE: "1" },
  };

  const first = await launchApp([], options);
  expect(await first.evaluate(({ app }) => app.isPackaged)).toBe(true);
  await first.page
    .getByRole("button", { name: /skirmish/i })
    .first()
    .click();
  await expect(first.page.getByRole("tree", { name: /^State/ }).first()).toContainText("units");
  await first.close();

  const simulation = join(scratch, "a.ts");
  const { page } = await launchApp([recordCounter(scratch, "a"), "--sim", simulation], options);
  const secondState = page.getByRole("tree", { name: "State of run B" });
  await expect(secondState).toBeVisible();
  writeFileSync(simulation, counterSource(1).replace("count: 0", "count: 0, addedOnSave: true"));
  await expect(secondState).toContainText("addedOnSave");
});
