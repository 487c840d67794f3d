import { setTimeout as sleep } from "node:timers/promises";
import { findChromium } from "../scripts/setup/system-packages.mjs";
import { expect, test } from "./support/fixtures.ts";
import { recordSource, simulationThat } from "./support/own-simulations.ts";

// The limits are set low, so that memory runs out before the watchdog's time does, on a slow machine too.
const SMALL_HEAP = "--js-flags=--max-old-space-size=128";
const HEAP_HOG = simulationThat("const kept = []; for (;;) kept.push(new Array(1e6).fill(0.5));");
const BUFFER_HOG = simulationThat("const kept = []; for (;;) kept.push(new Uint8Array(1e7).fill(1));");

// Playwright gives up on a page whose process has died, so the tests look at such a page by other ways.
const ALERTS = '[...document.querySelectorAll("[role=alert]")].map((alert) => alert.textContent).join()';
const unlessSilent = (asked: Promise<unknown>) => Promise.race([asked, sleep(1000, "")]);

test.use({ launchOptions: { executablePath: findChromium(), args: [SMALL_HEAP] } });

test("the app stops a simulation that passes the memory limit, and goes on", async ({
  launchApp,
  scratch,
}) => {
  const replay = recordSource(scratch, "hog", BUFFER_HOG);
  const { page } = await launchApp([replay, "--tick", "6"], { env: { RETICK_MEMORY_LIMIT_MB: "500" } });
  await expect(
    page.getByRole("alert").filter({ hasText: "more than 500 MB of memory" }).first(),
  ).toBeVisible();
  await expect(page.getByRole("slider", { name: "Timeline" })).toBeVisible();
});

test("a window whose process runs out of memory comes back with a message", async ({
  launchApp,
  scratch,
}) => {
  const replay = recordSource(scratch, "hog", HEAP_HOG);
  const app = await launchApp([SMALL_HEAP, replay, "--tick", "6"]);
  const alerts = () =>
    app.evaluate(
      ({ BrowserWindow }, script) => BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(script),
      ALERTS,
    );
  await expect.poll(() => unlessSilent(alerts().catch(String))).toMatch(/process ended.*memory/);
});

test("a tab that runs out of memory comes back on reload with a message", async ({
  openInBrowser,
  scratch,
}) => {
  const page = await openInBrowser([recordSource(scratch, "hog", HEAP_HOG), "--tick", "6"]);
  const crashed = page.waitForEvent("crash");
  const devtools = await page.context().newCDPSession(page);
  await crashed;
  await devtools.send("Page.reload");
  const alerts = async () => (await devtools.send("Runtime.evaluate", { expression: ALERTS })).result.value;
  await expect.poll(() => unlessSilent(alerts().catch(String))).toMatch(/tab crashed.*memory/);
});
