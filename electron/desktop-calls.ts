import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { type BrowserWindow, clipboard, dialog, type WebContents } from "electron";
import { RetickError } from "retick";
import { type CallTable, isBytes, isListOf, isShaped, isText } from "../host/calls.ts";
import type { PageSession } from "../host/page-session.ts";
import type { DesktopCalls, MenuCommand, SaveRequest } from "../host/protocol.ts";
import { writeFileSafely } from "../toolchain/node/safe-write.ts";
import { isMenuCommand } from "./menu.ts";

const ALL_FILES = { name: "All files", extensions: ["*"] };
const DEVTOOLS_ATTACH_MS = 1500;

const isSaveRequest = isShaped<SaveRequest>({
  suggestedName: isText,
  filters: isListOf(isShaped({ name: isText, extensions: isListOf(isText) })),
});

interface Desktop {
  window: BrowserWindow;
  page: PageSession;
  /** The replays that are open in any window. */
  openPaths(): string[];
  setMenu(commands: MenuCommand[]): void;
}

export function desktopCalls({ window, page, openPaths, setMenu }: Desktop): CallTable<DesktopCalls> {
  const chosenPaths = new Map<string, string>();
  return {
    ...page.calls,
    chooseReplays: { accepts: [], run: async () => page.openAll(await chooseReplays(window)) },
    chooseSaveTarget: {
      accepts: [isSaveRequest],
      async run({ suggestedName, filters }) {
        const defaultPath = basename(suggestedName);
        const { canceled, filePath } = await dialog.showSaveDialog(window, { defaultPath, filters });
        if (canceled || !filePath) return undefined;
        const id = randomUUID();
        chosenPaths.set(id, filePath);
        return { id, name: basename(filePath) };
      },
    },
    write: {
      accepts: [isText, isBytes],
      run(targetId, bytes) {
        const path = chosenPaths.get(targetId);
        if (path === undefined) throw new RetickError("misuse", "Choose where to save first.");
        writeFileSafely(path, bytes, openPaths());
      },
    },
    copyText: { accepts: [isText], run: (text) => clipboard.writeText(text) },
    setMenu: { accepts: [isListOf(isMenuCommand)], run: setMenu },
    openDevTools: { accepts: [], run: () => openDevTools(window.webContents) },
  };
}

async function chooseReplays(window: BrowserWindow): Promise<string[]> {
  const { canceled, filePaths } = await dialog.showOpenDialog(window, {
    title: "Open one replay, or two to compare",
    filters: [{ name: "Replays", extensions: ["replay"] }, ALL_FILES],
    properties: ["openFile", "multiSelections"],
  });
  return canceled ? [] : filePaths;
}

export async function chooseSimulation(window: BrowserWindow): Promise<string | undefined> {
  const { canceled, filePaths } = await dialog.showOpenDialog(window, {
    title: "Choose a simulation",
    filters: [{ name: "Simulations", extensions: ["ts", "mts", "tsx", "js", "mjs", "jsx"] }, ALL_FILES],
    properties: ["openFile"],
  });
  return canceled ? undefined : filePaths[0];
}

async function openDevTools(contents: WebContents): Promise<boolean> {
  if (contents.isDevToolsOpened()) return true;
  const opened = new Promise<void>((resolve) => contents.once("devtools-opened", () => resolve()));
  contents.openDevTools({ mode: "detach" });
  await opened;
  // Electron has no event for the debugger's attaching to the workers, which comes a moment later.
  await new Promise((resolve) => setTimeout(resolve, DEVTOOLS_ATTACH_MS));
  return true;
}
