import { defineConfig } from "@playwright/test";
import { findChromium, SOFTWARE_WEBGL } from "./scripts/setup/system-packages.mjs";

export default defineConfig({
  testDir: "e2e",
  testMatch: "**/*.spec.ts",
  globalSetup: "./e2e/support/global-setup.ts",
  // The windows share one display, and so one keyboard focus and one clipboard.
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  use: { launchOptions: { executablePath: findChromium(), args: SOFTWARE_WEBGL } },
  reporter: "list",
  // No test measures time; the limits only end a hang, also on a busy machine.
  timeout: 180_000,
  expect: { timeout: 30_000 },
});
