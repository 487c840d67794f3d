import { basename, join } from "node:path";
import { BrowserWindow, dialog, type IpcMainInvokeEvent, nativeTheme, type Session } from "electron";
import * as v from "valibot";
import type { Launch } from "../host/launch.ts";
import { dispatch, type MethodTable } from "../host/methods.ts";
import { PageBackend } from "../host/page-backend.ts";
import type { DesktopEvents, MenuCommand, OpenResult, Reply } from "../host/protocol.ts";
import type { Settings } from "../host/settings.ts";
import { REQUEST_CHANNEL, DROP_CHANNEL, EVENT_CHANNEL } from "./channels.ts";
import { desktopMethods } from "./desktop-methods.ts";
import { FileDialogs } from "./file-dialogs.ts";
import { guardMemory } from "./memory-guard.ts";
import { keepPlainKeysFromMenu } from "./menu.ts";
import { PAGE_URL } from "./page-origin.ts";
import { UnsavedCopies } from "./unsaved-copies.ts";
import { guardUnsaved } from "./unsaved-guard.ts";
import { lastPlacement, savePlacement } from "./window-bounds.ts";

/** A page that crashes again this soon after its reload will do so every time. */
const CRASH_LOOP_MS = 2000;

/** What a window needs from the app around it. */
export interface WindowOwner {
  packageRoot: string;
  settings: Settings;
  browsingSession: Session;
  openPaths(): string[];
  onOpened(path: string): void;
  refreshMenu(): void;
}

/** One window, and the back end of its page. */
export class AppWindow {
  readonly window: BrowserWindow;
  readonly page: PageBackend;
  menuCommands: MenuCommand[] = [];
  readonly #unsaved = new UnsavedCopies();
  #reloadedAtMs = -Infinity;

  constructor(owner: WindowOwner, launch: Launch) {
    const window = (this.window = createWindow(owner));
    const { packageRoot, settings, onOpened, openPaths } = owner;
    const dialogs = new FileDialogs(window, () => this.#latestReplay(settings));
    this.page = new PageBackend({
      packageRoot,
      settings,
      launch,
      onOpened,
      chooseSimulation: () => dialogs.chooseCode("simulation"),
      chooseView: () => dialogs.chooseCode("view"),
    });
    const setMenu = (commands: MenuCommand[]): void => {
      this.menuCommands = commands;
      owner.refreshMenu();
    };
    this.#answerPage(
      desktopMethods({
        window,
        page: this.page,
        dialogs,
        openPaths,
        setMenu,
        keepUnsaved: this.#unsaved.keep,
      }),
    );
    window.on("close", () => savePlacement(settings, window));
    window.on("closed", () => this.page.release());
    window.webContents.on("did-navigate", () => {
      this.page.release();
      this.#unsaved.keep([]);
    });
    window.webContents.on("render-process-gone", (_event, { reason }) =>
      this.#reloadAfterCrash(reason, owner),
    );
    keepPlainKeysFromMenu(window.webContents);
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

  /** One that this window has open, if any. Samples are not among the recent files. */
  #latestReplay(settings: Settings): string | undefined {
    const recent = settings.recentFiles();
    return recent.find((path) => this.page.files.paths.includes(path)) ?? recent.at(0);
  }

  #answerPage<Methods>(methods: MethodTable<Methods>): void {
    const drops: MethodTable<{ open(path: string): OpenResult[] }> = {
      open: { accepts: [v.string()], run: (path) => this.page.openAll([path]) },
    };
    this.#handle(REQUEST_CHANNEL, (method, args) => dispatch(methods, method, args));
    this.#handle(DROP_CHANNEL, (path) => dispatch(drops, "open", [path]));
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

  /** A worker that runs out of memory ends the page's process. The reload opens no file, or it would crash again. */
  #reloadAfterCrash(reason: string, { settings, onOpened }: WindowOwner): void {
    if (reason === "clean-exit" || this.window.isDestroyed()) return;
    const fateOfRuns = this.#unsaved.rescue((path) => {
      settings.addRecentFile(path);
      onOpened(path);
    });
    if (performance.now() - this.#reloadedAtMs < CRASH_LOOP_MS) {
      dialog.showErrorBox(
        "Retick cannot show its window",
        `The window crashed again right after it was reloaded (${reason}). ${fateOfRuns} Try "retick open --browser" instead.`,
      );
      return this.window.close();
    }
    this.#reloadedAtMs = performance.now();
    const name = this.page.files.paths.map((path) => basename(path)).join(" and ") || "Retick";
    const error = `The window's process ended (${reason}). This can happen when a simulation runs out of memory. ${fateOfRuns} To run the replay without the window, use "retick verify".`;
    this.page.launch = { paths: [], problems: [{ name, error }] };
    setImmediate(() => void this.window.loadURL(PAGE_URL));
  }
}

function createWindow({ packageRoot, settings, browsingSession }: WindowOwner): BrowserWindow {
  const { maximized, ...bounds } = lastPlacement(settings);
  const window = new BrowserWindow({
    ...bounds,
    minWidth: 900,
    minHeight: 560,
    title: "Retick",
    icon: join(packageRoot, "dist/renderer/icon.png"),
    backgroundColor: nativeTheme.shouldUseDarkColors ? "#16181d" : "#ffffff",
    webPreferences: {
      session: browsingSession,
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
