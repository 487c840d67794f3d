import { app, type Session } from "electron";
import type { Launch } from "../host/launch.ts";
import { Settings } from "../host/settings.ts";
import { AppWindow, type WindowOwner } from "./app-window.ts";
import { showMenu } from "./menu.ts";
import { createOfflineSession } from "./page-origin.ts";

/** The app's windows, and the menu of the one in front. */
export class Windows implements WindowOwner {
  readonly packageRoot: string;
  readonly settings = new Settings(app.getPath("userData"));
  readonly browsingSession: Session;
  /** The one that last had the focus comes first. */
  #windows: AppWindow[] = [];

  constructor(packageRoot: string) {
    this.packageRoot = packageRoot;
    this.browsingSession = createOfflineSession(packageRoot);
    this.refreshMenu();
  }

  /** Uses the front window if it shows no replay, so that nobody's work is replaced from outside. */
  show(launch: Launch): void {
    const front = this.#windows.at(0);
    const onlyPaths =
      launch.tick === undefined &&
      !launch.simulationPath &&
      !launch.viewPath &&
      !launch.builds &&
      !launch.problems;
    const isIdle = front?.page.hasStarted && front.page.files.paths.length === 0;
    if (front && onlyPaths && (isIdle || launch.paths.length === 0)) front.open(launch.paths);
    else this.#create(launch);
  }

  readonly openPaths = (): string[] => this.#windows.flatMap(({ page }) => page.files.paths);

  readonly onOpened = (path: string): void => {
    app.addRecentDocument(path);
    this.refreshMenu();
  };

  refreshMenu(): void {
    const front = this.#windows.at(0);
    showMenu({
      commands: front?.menuCommands ?? [],
      recentPaths: this.settings.recentFiles(),
      run: (commandId) => front?.send("menuCommand", commandId),
      openRecent: (path) => (front ? front.open([path]) : this.#create({ paths: [path] })),
      clearRecent: () => {
        this.settings.clearRecentFiles();
        app.clearRecentDocuments();
        this.refreshMenu();
      },
      newWindow: () => this.#create({ paths: [] }),
    });
  }

  #create(launch: Launch): void {
    const created = new AppWindow(this, launch);
    const reorder = (...first: AppWindow[]): void => {
      this.#windows = [...first, ...this.#windows.filter((other) => other !== created)];
      this.refreshMenu();
    };
    created.window.on("focus", () => reorder(created));
    created.window.on("closed", () => reorder());
    reorder(created);
  }
}
