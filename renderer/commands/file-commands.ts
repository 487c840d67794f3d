import { ArrowLeftRight, Circle, Columns2, Download, FileCode, FolderOpen, Save } from "lucide-react";
import { host } from "../host/index.ts";
import {
  chooseSimulationToRecord,
  runOnFile,
  stopWatching,
  useSimulationFiles,
} from "../session/make-run.ts";
import { openFiles, setRuns } from "../session/open.ts";
import { exportDiff, saveRun } from "../session/save.ts";
import { openRuns, type Run } from "../stores/runs.ts";
import { always, hasDiff, hasPair, inMenu } from "./command.ts";

const madeRun = (): Run | undefined =>
  openRuns().findLast((run) => run.isUnsaved) ?? openRuns().findLast((run) => run.bytes);

export const FILE_COMMANDS = inMenu("File", {
  open: {
    label: "Open replay…",
    icon: FolderOpen,
    keys: "CmdOrCtrl+O",
    enabled: always,
    run: async () => openFiles(await host.chooseReplays()),
  },
  compare: {
    label: "Compare with…",
    icon: Columns2,
    keys: "CmdOrCtrl+Shift+O",
    run: async () => openFiles(await host.chooseReplays(), { beside: true }),
  },
  record: { label: "Record a new run…", icon: Circle, enabled: always, run: chooseSimulationToRecord },
  runOnFile: { label: "Run on a simulation file…", icon: FileCode, run: runOnFile },
  stopWatching: {
    label: "Stop watching the simulation file",
    enabled: () => useSimulationFiles.getState().watched !== undefined,
    run: stopWatching,
  },
  save: {
    label: "Save run…",
    icon: Save,
    keys: "CmdOrCtrl+S",
    enabled: () => madeRun() !== undefined,
    run: () => saveRun(madeRun() as Run),
  },
  exportDiff: {
    label: "Export diff",
    icon: Download,
    keys: "CmdOrCtrl+E",
    enabled: hasDiff,
    run: exportDiff,
  },
  swap: {
    label: "Swap the runs",
    icon: ArrowLeftRight,
    enabled: hasPair,
    run: () => setRuns(openRuns().toReversed()),
  },
  closeSecond: {
    label: "Close the second run",
    enabled: hasPair,
    run: () => setRuns(openRuns().slice(0, 1)),
  },
  closeAll: { label: "Close all runs", run: () => setRuns([]) },
});
