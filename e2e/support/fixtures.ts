import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base } from "@playwright/test";
import { DesktopApp, type LaunchOptions } from "./desktop-app.ts";

export { expect } from "@playwright/test";

interface Fixtures {
  /** An empty folder outside the checkout, removed after the test. */
  scratch: string;
  /** Starts the built app. The launches of one test share a user-data folder that starts empty. */
  launchApp(args?: string[], options?: Partial<LaunchOptions>): Promise<DesktopApp>;
}

export const test = base.extend<Fixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  scratch: async ({}, use) => {
    const folder = await realpath(await mkdtemp(join(tmpdir(), "retick-e2e-")));
    await use(folder);
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  },
  launchApp: async ({ scratch }, use) => {
    const apps: DesktopApp[] = [];
    await use(async (args = [], options = {}) => {
      const app = await DesktopApp.launch(args, { userData: join(scratch, "user-data"), ...options });
      apps.push(app);
      return app;
    });
    await Promise.all(apps.map((app) => app.close()));
  },
});
