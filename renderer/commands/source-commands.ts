import { FileCode, TextSearch } from "lucide-react";
import { session } from "../session.ts";
import { hasCode, inMenu } from "./command.ts";

const { dialogs, preferences, selection } = session;

/** The panel may have to be mounted first. */
function focusInPanel(id: string): void {
  preferences.showTab("source");
  requestAnimationFrame(() => document.getElementById(id)?.focus());
}

export const SOURCE_COMMANDS = inMenu("Debug", {
  quickOpen: {
    label: "Open a source file…",
    icon: FileCode,
    keys: "CmdOrCtrl+P",
    enabled: hasCode,
    run: () => dialogs.open("quickOpen", selection.activeRun),
  },
  searchSource: {
    label: "Search the source",
    icon: TextSearch,
    keys: "CmdOrCtrl+Shift+F",
    enabled: hasCode,
    run: () => focusInPanel("source-search"),
  },
});
