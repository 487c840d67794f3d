import { basename, join } from "node:path";
import { BrowserWindow, dialog, type IpcMainInvokeEvent, nativeTheme, type Session } from "electron";
import { answer, type CallTable, isText } from "../host/calls.ts";
import { type Launch, PageSession } from "../host/page-session.ts";
import type { DesktopEvents, MenuCommand, OpenResult, Reply } from "../host/protocol.ts";
import type { Settings } from "../host/settings.ts";
import { CALL_CHANNEL, DROP_CHANNEL, EVENT_CHANNEL } from "./channels.ts";
import { chooseSimulation, desktopCalls } from "./desktop-calls.ts";
import { guardMemory } from "./memory-guard.ts";
import { PAGE_URL } from "./page-origin.ts";
import { guardUnsaved } from "./unsaved-guard.ts";
import { lastPlacement, savePlacement } from "./window-bounds.ts";

/** A page that dies this soon after coming back will do so every time. */
const RELAPSE_MS = 2000;

/** What a window needs from the app around it. */
export interface WindowOwner {
  packageRoot: string;
  settings: Settings;
  session: Session;
  openPaths(): string[];
  onOpened(path: string): void;
  refreshMenu(): void;
}

/** One window, its page, and what that page has been given. */
export class AppWindow {
  readonly window: BrowserWindow;
  readonly page: PageSession;
  menuCommands: MenuCommand[] = [];
  #cameBackAtMs = -Infinity;

  constructor(owner: WindowOwner, launch: Launch) {
    const window = (this.window = createWindow(owner));
    const { packageRoot, settings, onOpened, openPaths } = owner;
    this.page = new PageSession({
      packageRoot,
      settings,
      launch,
      onOpened,
      chooseSimulation: () => chooseSimulation(window),
    });
    const setMenu = (commands: MenuCommand[]): void => {
      this.menuCommands = commands;
      owner.refreshMenu();
    };
    this.#answerPage(desktopCalls({ window, page: this.page, openPaths, setMenu }));
    window.on("close", () => savePlacement(settings, window));
    window.on("closed", () => this.page.release());
    window.webContents.on("did-navigate", () => this.page.release());
    window.webContents.on("render-process-gone", (_event, { reason }) => this.#comeBack(reason));
    guardMemory(window.webContents, (limitBytes) => this.send("outOfMemory", limitBytes));
    guardUnsaved(window, () => this.send("menuCommand", "save"));
    void window.loadURL(PAGE_URL);
  }

  send<Name extends keyof DesktopEvents>(name: Name, value: DesktopEvents[Name]): void {
    if (!this.window.isDestroyed()) this.window.webContents.send(EVENT_CHANNEL, name, value);
  }

  open(paths: string[]): void {
    if (this.window.isMinimized()) this.window.restore();
    this.window.focus();
    if (paths.length > 0) this.send("openRequest", this.page.openAll(paths));
  }

  #answerPage<Calls>(calls: CallTable<Calls>): void {
    const drops: CallTable<{ open(path: string): OpenResult }> = {
      open: { accepts: [isText], run: (path) => this.page.open(path) },
    };
    this.#handle(CALL_CHANNEL, (method, args) => answer(calls, method, args));
    this.#handle(DROP_CHANNEL, (path) => answer(drops, "open", [path]));
  }

  /** The one sender check: only the top frame of this window, while it shows our page. */
  #handle(channel: string, handler: (...args: unknown[]) => Promise<Reply>): void {
    const { webContents } = this.window;
    webContents.ipc.handle(channel, ({ senderFrame }: IpcMainInvokeEvent, ...args: unknown[]) =>
      senderFrame === webContents.mainFrame && senderFrame.url.startsWith(PAGE_URL)
        ? handler(...args)
        : { error: "Only Retick's own page may call the host." },
    );
  }

  /** A worker that runs out of memory takes the page's process with it. Its files stay shut, or it would again. */
  #comeBack(reason: string): void {
    if (reason === "clean-exit" || this.window.isDestroyed()) return;
    if (performance.now() - this.#cameBackAtMs < RELAPSE_MS) {
      dialog.showErrorBox(
        "Retick cannot show its window",
        `Its process ended again (${reason}). Try "retick open --browser".`,
      );
      return this.window.close();
    }
    this.#cameBackAtMs = performance.now();
    const name = this.page.files.paths.map((path) => basename(path)).join(" and ") || "Retick";
    const error = `The window's process ended (${reason}), as it does when a simulation uses up its memory. No file was changed, but any run that was not saved is lost. "retick verify" runs a replay outside the window.`;
    this.page.launch = { paths: [], problems: [{ name, error }] };
    setImmediate(() => void this.window.loadURL(PAGE_URL));
  }
}

function createWindow({ packageRoot, settings, session }: WindowOwner): BrowserWindow {
  const { maximized, ...bounds } = lastPlacement(settings);
  const window = new BrowserWindow({
    ...bounds,
    minWidth: 900,
    minHeight: 560,
    title: "Retick",
    icon: join(packageRoot, "dist/renderer/icon.png"),
    backgroundColor: nativeTheme.shouldUseDarkColors ? "#16181d" : "#ffffff",
    webPreferences: {
      session,
      preload: join(packageRoot, "dist/electron/preload.cjs"),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      nodeIntegrationInWorker: false,
      spellcheck: false,
      backgroundThrottling: false,
    },
  });
  if (maximized) window.maximize();
  return window;
}
