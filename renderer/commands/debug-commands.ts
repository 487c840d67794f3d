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
} from "lucide-react";
import type { TickRange } from "../protocol/views.ts";
import { debugTick } from "../session/debug-tick.ts";
import { togglePin } from "../session/diff-loop.ts";
import { copyPath, copyValue, ignoreField, showTable, watchField, whoWrote } from "../session/field.ts";
import { goToChange } from "../session/search-ticks.ts";
import { nextDifference, previousDifference, useComparison } from "../stores/comparison.ts";
import { useJobs, valueOf } from "../stores/jobs.ts";
import { playhead, seek } from "../stores/playback.ts";
import { activeRun, useSelection } from "../stores/selection.ts";
import { openDialog } from "../stores/workspace.ts";
import { hasCode, hasDiff, hasField, inMenu, type Command } from "./command.ts";

const divergentRanges = (): TickRange[] => valueOf(useComparison.getState().divergence)?.ranges ?? [];
const canStep = (): boolean => hasCode() && activeRun().info.lastTick > activeRun().info.firstTick;

function goTo(target: () => number | undefined): Pick<Command, "enabled" | "run"> {
  return { enabled: () => target() !== undefined, run: () => seek(target() ?? playhead()) };
}

function onField(
  action: (path: string) => unknown,
  needs = (): boolean => true,
): Pick<Command, "enabled" | "run"> {
  return { enabled: () => hasField() && needs(), run: () => action(useSelection.getState().path ?? "") };
}

export const DEBUG_COMMANDS = inMenu("Debug", {
  firstDifference: {
    label: "First difference",
    icon: EqualNot,
    keys: "D",
    ...goTo(() => divergentRanges()[0]?.firstTick),
  },
  nextDifference: {
    label: "Next difference",
    icon: ChevronsRight,
    keys: "N",
    ...goTo(() => nextDifference(divergentRanges(), playhead())),
  },
  previousDifference: {
    label: "Previous difference",
    icon: ChevronsLeft,
    keys: "Shift+N",
    ...goTo(() => previousDifference(divergentRanges(), playhead())),
  },
  pinTick: {
    label: "Pin this tick to compare",
    icon: Pin,
    keys: "K",
    checked: () => useComparison.getState().pinned !== undefined,
    run: togglePin,
  },
  diffSettings: {
    label: "Diff settings…",
    icon: SlidersHorizontal,
    enabled: hasDiff,
    run: () => openDialog("diffSettings"),
  },
  whoWrote: { label: "Who wrote this", icon: PenLine, keys: "W", ...onField(whoWrote, hasCode) },
  previousChange: {
    label: "Previous change",
    icon: ArrowLeftToLine,
    keys: "CmdOrCtrl+Left",
    ...onField((path) => goToChange(path, true)),
  },
  nextChange: {
    label: "Next change",
    icon: ArrowRightToLine,
    keys: "CmdOrCtrl+Right",
    ...onField((path) => goToChange(path, false)),
  },
  plot: { label: "Plot", icon: ChartLine, keys: "P", ...onField((path) => watchField(path, true)) },
  watch: { label: "Watch", icon: Eye, keys: "Shift+W", ...onField((path) => watchField(path, false)) },
  copyPath: { label: "Copy path", icon: Link, keys: "C", ...onField(copyPath) },
  copyValue: { label: "Copy value", icon: ClipboardCopy, keys: "Shift+C", ...onField(copyValue) },
  showTable: { label: "Show as a table", icon: Table2, ...onField(showTable) },
  ignoreField: { label: "Ignore in the diff", icon: EyeOff, ...onField(ignoreField, hasDiff) },
  branch: {
    label: "Edit input and branch…",
    icon: GitBranch,
    keys: "E",
    enabled: canStep,
    run: () => openDialog("branch"),
  },
  debugTick: { label: "Debug this tick", icon: Bug, keys: "F8", enabled: hasCode, run: () => debugTick() },
  cancelJobs: {
    label: "Cancel background work",
    keys: "CmdOrCtrl+.",
    enabled: () => useJobs.getState().jobs.length > 0,
    run: () => useJobs.getState().jobs.forEach((job) => job.cancel()),
  },
});
