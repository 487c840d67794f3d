import { _electron, type ElectronApplication, type Page } from "@playwright/test";
import { electronBinary } from "../../scripts/setup/electron-runtime.mjs";
import { ROOT } from "../../scripts/setup/programs.mjs";
import { rootSwitches } from "../../host/desktop/machine.mjs";

export interface LaunchOptions {
  userData: string;
  /** A packaged app, in place of the checkout. */
  executablePath?: string;
  env?: Record<string, string>;
  cwd?: string;
}

/** The real app. Only its native dialogs are ever replaced. */
export class DesktopApp {
  readonly electron: ElectronApplication;
  readonly page: Page;

  private constructor(electron: ElectronApplication, page: Page) {
    this.electron = electron;
    this.page = page;
  }

  static async launch(
    args: string[],
    { userData, executablePath, env, cwd }: LaunchOptions,
  ): Promise<DesktopApp> {
    const electron = await _electron.launch({
      executablePath: executablePath ?? electronBinary(),
      args: [...rootSwitches(), `--user-data-dir=${userData}`, ...(executablePath ? [] : [ROOT]), ...args],
      env: { ...process.env, RETICK_HOME: userData, ...env },
      cwd,
    });
    return new DesktopApp(electron, await electron.firstWindow());
  }

  /** From now on the open dialog answers with these files; with none, it is cancelled. */
  async answerOpenDialog(...paths: string[]): Promise<void> {
    await this.electron.evaluate(({ dialog }, filePaths) => {
      dialog.showOpenDialog = async () => ({ canceled: filePaths.length === 0, filePaths });
    }, paths);
  }

  /** From now on the save dialog answers with this file; with none, it is cancelled. */
  async answerSaveDialog(path = ""): Promise<void> {
    await this.electron.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ canceled: filePath === "", filePath });
    }, path);
  }

  /** Closes the window as its own button does, and answers so if it asks. Gives the question. */
  closeWindow(answer: string): Promise<string> {
    return this.electron.evaluate(({ BrowserWindow, dialog }, wanted) => {
      const [window] = BrowserWindow.getAllWindows();
      return new Promise<string>((resolve) => {
        const reply = (_window: unknown, { message, buttons }: { message: string; buttons: string[] }) => {
          resolve(message);
          return buttons.indexOf(wanted);
        };
        Object.assign(dialog, { showMessageBoxSync: reply });
        window.once("closed", () => resolve(""));
        window.close();
      });
    }, answer);
  }

  /** Clicks the native menu's item for a command id. */
  async clickMenu(commandId: string): Promise<void> {
    await this.electron.evaluate(({ Menu }, id) => {
      const item = Menu.getApplicationMenu()?.getMenuItemById(id);
      if (!item?.enabled) throw new Error(`The menu has no enabled item ${id}.`);
      item.click({});
    }, commandId);
  }

  async resize(width: number, height: number): Promise<void> {
    const window = await this.electron.browserWindow(this.page);
    await window.evaluate((native, size) => native.setContentSize(size.width, size.height), {
      width,
      height,
    });
    await this.page.waitForFunction((wanted) => innerWidth === wanted, width);
  }

  clipboardText(): Promise<string> {
    return this.electron.evaluate(({ clipboard }) => clipboard.readText());
  }

  close(): Promise<void> {
    return this.electron.close();
  }
}
