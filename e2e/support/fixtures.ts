import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Page, test as base } from "@playwright/test";
import { ensureDisplay } from "../../scripts/setup/display.mjs";
import { DesktopApp, type LaunchOptions } from "./desktop-app.ts";
import { OpenCommand, type OpenOptions } from "./open-command.ts";

export { expect } from "@playwright/test";

/** Where there is none, Electron would try for one three times at every start. */
const NO_GPU = "--disable-gpu";

interface Fixtures {
  /** Set by a test that installs packages. */
  usesRegistry: boolean;
  certificates: void;
  /** An empty folder outside the checkout, removed after the test. */
  scratch: string;
  /** Starts the built app. The launches of one test share a user-data folder, so only one can run at a time. */
  launchApp(args?: string[], options?: Partial<LaunchOptions>): Promise<DesktopApp>;
  /** Starts "retick open", with a user folder of the test's own. */
  retickOpen(args: string[], options?: OpenOptions): OpenCommand;
  /** Shows the browser mode in Chromium. */
  openInBrowser(args?: string[]): Promise<Page>;
}

export const test = base.extend<Fixtures, { display: void }>({
  display: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const stop = await ensureDisplay();
      await use();
      stop();
    },
    { scope: "worker", auto: true },
  ],
  usesRegistry: [false, { option: true }],
  // Node parses the extra ones at every start, and only a registry needs them.
  certificates: [
    async ({ usesRegistry }, use) => {
      const { NODE_EXTRA_CA_CERTS = "" } = process.env;
      if (!usesRegistry) process.env.NODE_EXTRA_CA_CERTS = "";
      await use();
      Object.assign(process.env, { NODE_EXTRA_CA_CERTS });
    },
    { auto: true },
  ],
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  scratch: async ({}, use) => {
    const folder = await realpath(await mkdtemp(join(tmpdir(), "retick-e2e-")));
    await use(folder);
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  },
  launchApp: async ({ scratch }, use) => {
    const apps: DesktopApp[] = [];
    await use(async (args = [], options = {}) => {
      const app = await DesktopApp.launch([NO_GPU, ...args], {
        userData: join(scratch, "user-data"),
        ...options,
      });
      apps.push(app);
      return app;
    });
    await Promise.all(apps.map((app) => app.close()));
  },
  retickOpen: async ({ scratch }, use) => {
    const commands: OpenCommand[] = [];
    const ownFolders = { RETICK_HOME: join(scratch, "home"), XDG_CONFIG_HOME: join(scratch, "config") };
    await use((args, options = {}) => {
      const command = new OpenCommand(args, { ...options, env: { ...ownFolders, ...options.env } });
      commands.push(command);
      return command;
    });
    await Promise.all(commands.map((command) => command.stop()));
  },
  openInBrowser: async ({ page, retickOpen }, use) => {
    await use(async (args = []) => {
      await page.goto((await retickOpen(["--browser", ...args]).opened).url);
      return page;
    });
  },
});
