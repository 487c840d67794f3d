import { join } from "node:path";
import { ROOT } from "../scripts/setup/programs.mjs";
import { expect, test } from "./support/fixtures.ts";
import { Workbench } from "./support/workbench.ts";

test("the timeline marks rollbacks, markers, writes between ticks and ambient reads", async ({
  launchApp,
}) => {
  const bench = await Workbench.of(
    await launchApp([join(ROOT, "compatibility/format-1/every-chunk.replay")]),
  );
  await expect(bench.lane("Rollbacks")).toHaveText("Rollbacks 1");
  await expect(bench.lane("Markers")).toHaveText("Markers 1");
  await expect(bench.lane("Writes")).toHaveText("Writes 1");
  await expect(bench.lane("Ambient")).toHaveText("Ambient 3");
  await bench.goTo(17);
  await expect(bench.frame()).toHaveText("Atick 17recorded");

  await test.step("a new lane leaves the playback buttons where they are", async () => {
    const before = await bench.button("Step forward").boundingBox();
    await bench.press("b");
    await bench.page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
    await expect(bench.lane("Bookmarks")).toBeVisible();
    expect(await bench.button("Step forward").boundingBox()).toEqual(before);
  });
});
