import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { _electron, errors, expect, type ElectronApplication, type Page } from "@playwright/test";
import type * as Electron from "electron";
import { electronBinary } from "../../scripts/setup/electron-runtime.mjs";
import { ROOT } from "../../scripts/setup/programs.mjs";
import { rootSwitches } from "../../host/desktop/machine.mjs";

const LAUNCH_TIMEOUT_MS = 30_000;

export interface LaunchOptions {
  userData: string;
  /** A packaged app, in place of the checkout. */
  executablePath?: string;
  env?: Record<string, string>;
  cwd?: string;
}

interface Command {
  executablePath: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  cwd?: string;
}

/** The real app. Only its native dialogs are ever replaced. */
export class DesktopApp {
  readonly page: Page;
  readonly #electron: ElectronApplication;
  readonly #command: Command;

  private constructor(electron: ElectronApplication, page: Page, command: Command) {
    this.#command = command;
    this.#electron = electron;
    this.page = page;
  }

  static async launch(
    args: string[],
    { userData, executablePath, env, cwd }: LaunchOptions,
  ): Promise<DesktopApp> {
    const command = {
      executablePath: executablePath ?? electronBinary(),
      args: [...rootSwitches(), `--user-data-dir=${userData}`, ...(executablePath ? [] : [ROOT])],
      env: { ...process.env, RETICK_HOME: userData, ...env },
      cwd,
    };
    const start = (): Promise<ElectronApplication> =>
      _electron.launch({ ...command, args: [...command.args, ...args], timeout: LAUNCH_TIMEOUT_MS });
    // On a busy machine the driver can stall, rarely, while it attaches to the new process.
    const electron = await start().catch((error: unknown) => {
      if (error instanceof errors.TimeoutError) return start();
      throw error;
    });
    return new DesktopApp(electron, await electron.firstWindow(), command);
  }

  /**
   * Runs a function in the main process, in a task of its own. Playwright's `evaluate` interrupts the task that is
   * running, and loses the result if V8 collects garbage before that task ends.
   */
  evaluate<Result, Argument>(
    work: (electron: typeof Electron, argument: Argument) => Result | Promise<Result>,
    argument?: Argument,
  ): Promise<Result> {
    return this.#electron.evaluate(
      async (electron, [source, value]) => {
        await new Promise((resolve) => setImmediate(resolve));
        return globalThis.eval(source)(electron, value);
      },
      [String(work), argument as unknown] as const,
    );
  }

  /** Starts the app a second time, which passes its arguments to this one and ends. Rejects unless it exits with 0. */
  async startAgain(args: string[], cwd = this.#command.cwd): Promise<void> {
    const { executablePath, env } = this.#command;
    await promisify(execFile)(executablePath, [...this.#command.args, ...args], { env, cwd });
  }

  /** Starts the app again with a request that needs a window of its own, and gives that window. */
  async openSecondWindow(args: string[], cwd?: string): Promise<Page> {
    const [page] = await Promise.all([this.#electron.waitForEvent("window"), this.startAgain(args, cwd)]);
    return page;
  }

  /** From now on the open dialog answers with these files; with none, it is cancelled. */
  async answerOpenDialog(...paths: string[]): Promise<void> {
    await this.evaluate(({ dialog }, filePaths) => {
      const showOpenDialog = async (_window: unknown, options: unknown) => {
        Object.assign(globalThis, { lastDialog: options });
        return { canceled: filePaths.length === 0, filePaths };
      };
      Object.assign(dialog, { showOpenDialog });
    }, paths);
  }

  /** From now on the save dialog answers with this file; with none, it is cancelled. */
  async answerSaveDialog(path = ""): Promise<void> {
    await this.evaluate(({ dialog }, filePath) => {
      const showSaveDialog = async (_window: unknown, options: unknown) => {
        Object.assign(globalThis, { lastDialog: options });
        return { canceled: filePath === "", filePath };
      };
      Object.assign(dialog, { showSaveDialog });
    }, path);
  }

  /** The options of the last open or save dialog that was answered. */
  readonly lastDialog = (): Promise<unknown> => this.evaluate(() => Reflect.get(globalThis, "lastDialog"));

  /** Closes the window as its own button does, and answers so if it asks. Gives the question. */
  closeWindow(answer: string): Promise<string> {
    return this.evaluate(({ BrowserWindow, dialog }, wanted) => {
      const [window] = BrowserWindow.getAllWindows();
      // Chromium ignores a request to close until the page has heard the answer to the last one.
      const asking = setInterval(() => window.close(), 250);
      return new Promise<string>((resolve) => {
        const reply = (_window: unknown, { message, buttons }: { message: string; buttons: string[] }) => {
          resolve(message);
          return buttons.indexOf(wanted);
        };
        Object.assign(dialog, { showMessageBoxSync: reply });
        window.once("closed", () => resolve(""));
      }).finally(() => clearInterval(asking));
    }, answer);
  }

  /** Clicks the native menu's item for a command id. The menu hears of a change a moment after the page shows it. */
  async clickMenu(commandId: string): Promise<void> {
    const clickIfEnabled = (): Promise<boolean> =>
      this.evaluate(({ Menu }, id) => {
        const item = Menu.getApplicationMenu()?.getMenuItemById(id);
        // Electron sets this for every choice that is not a mouse click.
        if (item?.enabled) item.click({ triggeredByAccelerator: true });
        return item?.enabled === true;
      }, commandId);
    await expect.poll(clickIfEnabled, `The menu's item ${commandId} is enabled`).toBe(true);
  }

  async resize(width: number, height: number): Promise<void> {
    await this.evaluate(
      ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(size.width, size.height),
      { width, height },
    );
    await this.page.waitForFunction((wanted) => innerWidth === wanted, width);
  }

  clipboardText(): Promise<string> {
    return this.evaluate(({ clipboard }) => clipboard.readText());
  }

  /** Quits as a user would who answers "Discard" to the question about unsaved runs. */
  async close(): Promise<void> {
    // Electron answers the page's objection to unloading, which Playwright would otherwise try to do.
    for (const page of this.#electron.windows()) page.on("dialog", () => undefined);
    await this.evaluate(({ dialog }) => {
      const discard = (_window: unknown, { buttons }: { buttons: string[] }) => buttons.indexOf("Discard");
      Object.assign(dialog, { showMessageBoxSync: discard });
    })
      // An app whose last window has closed is already quitting.
      .catch(() => undefined);
    await this.#electron.close();
  }
}
