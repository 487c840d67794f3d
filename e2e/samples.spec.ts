import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/setup/programs.mjs";
import { expect as usualExpect, test } from "./support/fixtures.ts";

// The first step back rewrites a sample's libraries, which takes seconds on a quiet machine.
const expect = usualExpect.configure({ timeout: 120_000 });

const samples: { title: string; files: string[] }[] = JSON.parse(
  readFileSync(join(ROOT, "replays/samples.json"), "utf8"),
);

// A sample may hold a whole engine, which the app rewrites before it can go back.
const PATIENCE = { timeout: 200_000 };
test.setTimeout(600_000);

for (const { title, files } of samples) {
  test(`the sample "${title}" steps backward exactly in the app`, async ({ launchApp }) => {
    const { page } = await launchApp(files.map((name) => join(ROOT, "replays", name)));
    const timeline = page.getByRole("slider", { name: "Timeline" });
    const frames = page.getByTestId("frame");
    await expect(frames).toHaveText(
      files.map(() => /recorded|verified/),
      PATIENCE,
    );
    const lastTick = Number(await timeline.getAttribute("aria-valuemax"));
    await timeline.press("End");
    for (const tick of [lastTick - 1, lastTick - 2]) {
      await timeline.press("ArrowLeft");
      await expect(frames).toHaveText(
        files.map(() => new RegExp(`tick ${tick.toLocaleString("en")}\\s*verified`)),
        PATIENCE,
      );
    }
    await page.screenshot({ path: test.info().outputPath("sample.png") });
  });
}
