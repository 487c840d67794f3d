import {
  ChevronFirst,
  ChevronLast,
  ChevronLeft,
  ChevronRight,
  FileCode,
  Maximize2,
  MessageSquarePlus,
  TextSearch,
} from "lucide-react";
import { session } from "../session.ts";
import { type Command, hasCode, inMenu } from "./command.ts";

const { dialogs, lineHits, selection, source } = session;

function onLine(run: () => unknown): Pick<Command, "enabled" | "run"> {
  return { enabled: () => hasCode() && source.state.selected !== undefined, run };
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
    run: () => source.requestFocus("search"),
  },
  enlargeSource: {
    label: "Enlarge the source",
    icon: Maximize2,
    keys: "Shift+S",
    enabled: hasCode,
    checked: () => source.isShown && source.state.isEnlarged === true,
    run: () => source.toggleEnlarged(),
  },
  addLogLine: {
    label: "Log at the selected line",
    icon: MessageSquarePlus,
    keys: "Shift+L",
    ...onLine(() => {
      source.revealSelected();
      source.requestFocus("log");
    }),
  },
  previousHit: {
    label: "Previous hit",
    icon: ChevronLeft,
    keys: "[",
    repeats: true,
    ...onLine(() => lineHits.step(true)),
  },
  nextHit: {
    label: "Next hit",
    icon: ChevronRight,
    keys: "]",
    repeats: true,
    ...onLine(() => lineHits.step(false)),
  },
  previousHitTick: {
    label: "Previous tick with a hit",
    icon: ChevronFirst,
    keys: "Shift+F9",
    ...onLine(() => lineHits.goToTick(true)),
  },
  nextHitTick: {
    label: "Next tick with a hit",
    icon: ChevronLast,
    keys: "F9",
    ...onLine(() => lineHits.goToTick(false)),
  },
});
