import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { type BrowserWindow, clipboard, type WebContents } from "electron";
import { RetickError } from "retick";
import * as v from "valibot";
import type { MethodTable } from "../host/methods.ts";
import type { PageBackend } from "../host/page-backend.ts";
import type { DesktopMethods, MenuCommand, UnsavedRun } from "../host/protocol.ts";
import { writeFileSafely } from "../toolchain/node/safe-write.ts";
import type { FileDialogs } from "./file-dialogs.ts";
import { MenuCommandSchema } from "./menu.ts";

const SaveRequestSchema = v.object({
  suggestedName: v.string(),
  filters: v.array(v.object({ name: v.string(), extensions: v.array(v.string()) })),
});

interface Desktop {
  window: BrowserWindow;
  page: PageBackend;
  dialogs: FileDialogs;
  /** The replays that are open in any window. */
  openPaths(): string[];
  setMenu(commands: MenuCommand[]): void;
  keepUnsaved(runs: UnsavedRun[]): void;
}

export function desktopMethods({
  window,
  page,
  dialogs,
  openPaths,
  setMenu,
  keepUnsaved,
}: Desktop): MethodTable<DesktopMethods> {
  const chosenPaths = new Map<string, string>();
  return {
    ...page.methods,
    chooseReplays: { accepts: [], run: async () => page.openAll(await dialogs.chooseReplays()) },
    chooseFolder: { accepts: [], run: async () => page.openAll(await dialogs.chooseFolder()) },
    chooseSaveTarget: {
      accepts: [SaveRequestSchema],
      async run({ suggestedName, filters }) {
        const filePath = await dialogs.chooseSavePath(suggestedName, filters);
        if (filePath === undefined) return undefined;
        const id = randomUUID();
        chosenPaths.set(id, filePath);
        return { id, name: basename(filePath) };
      },
    },
    write: {
      accepts: [v.string(), v.instance(Uint8Array)],
      run(targetId, bytes) {
        const path = chosenPaths.get(targetId);
        if (path === undefined) throw new RetickError("misuse", "Choose where to save first.");
        writeFileSafely(path, bytes, openPaths());
      },
    },
    copyText: { accepts: [v.string()], run: (text) => clipboard.writeText(text) },
    setMenu: { accepts: [v.array(MenuCommandSchema)], run: setMenu },
    keepUnsaved: {
      accepts: [v.array(v.object({ name: v.string(), bytes: v.instance(Uint8Array) }))],
      run: keepUnsaved,
    },
    openDevTools: { accepts: [], run: () => openDevTools(window.webContents) },
  };
}

async function openDevTools(contents: WebContents): Promise<boolean> {
  if (contents.isDevToolsOpened()) return true;
  const opened = new Promise<void>((resolve) => contents.once("devtools-opened", () => resolve()));
  contents.openDevTools({ mode: "detach" });
  await opened;
  return true;
}
