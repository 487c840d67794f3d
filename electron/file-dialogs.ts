import { basename, dirname, join } from "node:path";
import { app, type BrowserWindow, dialog, type FileFilter, type OpenDialogOptions } from "electron";

const ALL_FILES = { name: "All files", extensions: ["*"] };
const CODE_EXTENSIONS = ["ts", "mts", "tsx", "js", "mjs", "jsx"];

/** A window's native dialogs. From Electron 43 they start in Downloads, unless they are given a folder. */
export class FileDialogs {
  readonly #window: BrowserWindow;
  readonly #latestReplay: () => string | undefined;
  /** Where the user last saved, or found code, in this window. */
  readonly #folders = new Map<"save" | "code", string>();

  constructor(window: BrowserWindow, latestReplay: () => string | undefined) {
    this.#window = window;
    this.#latestReplay = latestReplay;
  }

  chooseReplays(): Promise<string[]> {
    return this.#open({
      title: "Open one replay, or several to compare",
      defaultPath: this.#replayFolder(),
      filters: [{ name: "Replays", extensions: ["replay"] }, ALL_FILES],
      properties: ["openFile", "multiSelections"],
    });
  }

  /** Only on macOS can one dialog choose both files and folders. */
  chooseFolder(): Promise<string[]> {
    return this.#open({
      title: "Open the replays in a folder",
      defaultPath: this.#replayFolder(),
      properties: ["openDirectory"],
    });
  }

  async chooseCode(kind: "simulation" | "view"): Promise<string | undefined> {
    const paths = await this.#open({
      title: `Choose a ${kind}`,
      defaultPath: this.#folders.get("code") ?? this.#replayFolder(),
      filters: [{ name: kind === "view" ? "Views" : "Simulations", extensions: CODE_EXTENSIONS }, ALL_FILES],
      properties: ["openFile"],
    });
    if (paths.length > 0) this.#folders.set("code", dirname(paths[0]));
    return paths.at(0);
  }

  async chooseSavePath(suggestedName: string, filters: FileFilter[]): Promise<string | undefined> {
    const { canceled, filePath } = await dialog.showSaveDialog(this.#window, {
      defaultPath: join(this.#folders.get("save") ?? this.#replayFolder(), basename(suggestedName)),
      filters,
      // On Linux the dialog does not ask by itself.
      properties: ["showOverwriteConfirmation", "createDirectory"],
    });
    if (canceled || !filePath) return undefined;
    this.#folders.set("save", dirname(filePath));
    return filePath;
  }

  #replayFolder(): string {
    const replay = this.#latestReplay();
    return replay === undefined ? app.getPath("home") : dirname(replay);
  }

  async #open(options: OpenDialogOptions): Promise<string[]> {
    const { canceled, filePaths } = await dialog.showOpenDialog(this.#window, options);
    return canceled ? [] : filePaths;
  }
}
