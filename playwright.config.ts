import { defineConfig } from "@playwright/test";
import { hasDisplay } from "./host/desktop/machine.mjs";
import { findChromium, SOFTWARE_WEBGL } from "./scripts/setup/system-packages.mjs";

// With no GPU, compositing a page is cheaper without the emulated one.
const CHROMIUM_SWITCHES = [...SOFTWARE_WEBGL, "--disable-gpu-compositing"];

export default defineConfig({
  testDir: "e2e",
  testMatch: "**/*.spec.ts",
  // A display has one keyboard focus and one clipboard. Only where there is none does each worker start its own.
  workers: hasDisplay() ? 1 : "100%",
  forbidOnly: Boolean(process.env.CI),
  use: { launchOptions: { executablePath: findChromium(), args: CHROMIUM_SWITCHES } },
  reporter: "list",
  // No test measures time; the limits only end a hang, also on a busy machine.
  timeout: 180_000,
  expect: { timeout: 30_000 },
});
