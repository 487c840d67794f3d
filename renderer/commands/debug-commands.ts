import {
  ArrowLeftToLine,
  ArrowRightToLine,
  Bug,
  ChartLine,
  ChevronsLeft,
  ChevronsRight,
  ClipboardCopy,
  EqualNot,
  Eye,
  EyeOff,
  GitBranch,
  Link,
  PenLine,
  Pin,
  SlidersHorizontal,
  Table2,
  Waypoints,
} from "lucide-react";
import { spanOf } from "../model/playback.ts";
import type { ShownRun } from "../model/runs.ts";
import { session } from "../session.ts";
import { hasCode, hasDiff, hasField, inMenu, type Command } from "./command.ts";

const { comparison, dialogs, diff, jobs, notes, queries, runs, selection, table } = session;

const canStep = (): boolean => hasCode() && spanOf(selection.activeRun.info) > 0;

/** A shown run that ended by throwing and can be branched, the active one first. */
function failedRun(): ShownRun | undefined {
  return [selection.activeRun, ...session.runs.shown].find((run) => run?.info.failure && run.info.hasCode);
}

function goTo(target: () => number | undefined): Pick<Command, "enabled" | "run"> {
  return {
    enabled: () => target() !== undefined,
    run: () => session.playback.seek(target() ?? session.playback.tick),
  };
}

function onField(
  action: (path: string) => unknown,
  needs = (): boolean => true,
): Pick<Command, "enabled" | "run"> {
  return { enabled: () => hasField() && needs(), run: () => action(selection.state.path ?? "") };
}

export const DEBUG_COMMANDS = inMenu("Debug", {
  firstDifference: {
    label: "First difference",
    icon: EqualNot,
    keys: "D",
    ...goTo(() => comparison.firstDifference),
  },
  nextDifference: {
    label: "Next difference",
    icon: ChevronsRight,
    keys: "N",
    ...goTo(() => comparison.nextDifference),
  },
  previousDifference: {
    label: "Previous difference",
    icon: ChevronsLeft,
    keys: "Shift+N",
    ...goTo(() => comparison.previousDifference),
  },
  pinTick: {
    label: "Pin this tick to compare",
    icon: Pin,
    keys: "K",
    checked: () => diff.state.pinned !== undefined,
    run: () => diff.togglePin(),
  },
  diffSettings: {
    label: "Diff settings…",
    icon: SlidersHorizontal,
    enabled: hasDiff,
    run: () => dialogs.open("diffSettings", runs.shown[0]),
  },
  whoWrote: {
    label: "Who wrote this",
    icon: PenLine,
    keys: "W",
    ...onField((path) => queries.findLastWrite(path), hasCode),
  },
  why: {
    label: "Why this value",
    icon: Waypoints,
    keys: "Y",
    ...onField((path) => session.why.ask(path), hasCode),
  },
  previousChange: {
    label: "Previous change",
    icon: ArrowLeftToLine,
    keys: "CmdOrCtrl+Left",
    ...onField((path) => queries.goToChange(path, true)),
  },
  nextChange: {
    label: "Next change",
    icon: ArrowRightToLine,
    keys: "CmdOrCtrl+Right",
    ...onField((path) => queries.goToChange(path, false)),
  },
  plot: { label: "Plot", icon: ChartLine, keys: "P", ...onField((path) => notes.watchField(path, true)) },
  watch: { label: "Watch", icon: Eye, keys: "Shift+W", ...onField((path) => notes.watchField(path, false)) },
  copyPath: { label: "Copy path", icon: Link, keys: "C", ...onField((path) => queries.copyPath(path)) },
  copyValue: {
    label: "Copy value",
    icon: ClipboardCopy,
    keys: "Shift+C",
    ...onField((path) => queries.copyValue(path)),
  },
  showTable: { label: "Show as a table", icon: Table2, ...onField((path) => table.show(path)) },
  ignoreField: {
    label: "Ignore in the diff",
    icon: EyeOff,
    ...onField((path) => notes.ignoreField(path), hasDiff),
  },
  branch: {
    label: "Edit input and branch…",
    icon: GitBranch,
    keys: "E",
    enabled: () => canStep() || (hasCode() && selection.activeRun.info.failure !== undefined),
    run: () => session.maker.editInput(selection.activeRun, session.playback.tick),
  },
  editFailedInput: {
    label: "Edit the input that threw…",
    icon: GitBranch,
    enabled: () => failedRun() !== undefined,
    run: () => session.maker.editInput(failedRun()!, Infinity),
  },
  debugTick: {
    label: "Debug this tick",
    icon: Bug,
    keys: "F8",
    enabled: hasCode,
    run: () => queries.debugTick(),
  },
  cancelJobs: {
    label: "Cancel background work",
    keys: "CmdOrCtrl+.",
    enabled: () => jobs.state.jobs.length > 0,
    run: () => jobs.cancelAll(),
  },
});
