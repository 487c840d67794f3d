import {
  ArrowLeftRight,
  Circle,
  Columns2,
  Download,
  FileCode,
  FileImage,
  FolderOpen,
  Folders,
  Save,
} from "lucide-react";
import type { Run } from "../model/runs.ts";
import { session } from "../session.ts";
import { always, hasDiff, hasPair, inMenu } from "./command.ts";

const { diff, maker, pictures, runs } = session;

const madeRun = (): Run | undefined =>
  [...runs.state.all, ...runs.shown].findLast((run) => run.isUnsaved) ??
  runs.shown.findLast((run) => run.bytes);

export const FILE_COMMANDS = inMenu("File", {
  open: {
    label: "Open replay…",
    icon: FolderOpen,
    keys: "CmdOrCtrl+O",
    enabled: always,
    run: () => runs.choose(),
  },
  openFolder: { label: "Open folder…", icon: Folders, enabled: always, run: () => runs.chooseFolder() },
  compare: {
    label: "Compare with…",
    icon: Columns2,
    keys: "CmdOrCtrl+Shift+O",
    run: () => runs.choose({ beside: true }),
  },
  record: {
    label: "Record a new run…",
    icon: Circle,
    enabled: always,
    run: () => maker.chooseSimulationToRecord(),
  },
  runOnFile: { label: "Run on a simulation file…", icon: FileCode, run: () => maker.runOnFile() },
  stopWatching: {
    label: "Stop watching the simulation file",
    enabled: () => maker.state.watched !== undefined,
    run: () => maker.stopWatching(),
  },
  chooseView: { label: "Draw with a view file…", icon: FileImage, run: () => pictures.chooseView() },
  closeView: {
    label: "Stop using the view file",
    enabled: () => pictures.state.view !== undefined,
    run: () => pictures.closeView(),
  },
  save: {
    label: "Save run…",
    icon: Save,
    keys: "CmdOrCtrl+S",
    enabled: () => madeRun() !== undefined,
    run: () => runs.save(madeRun() as Run),
  },
  exportDiff: {
    label: "Export diff",
    icon: Download,
    keys: "CmdOrCtrl+E",
    enabled: hasDiff,
    run: () => diff.export(),
  },
  swap: {
    label: "Swap the runs",
    icon: ArrowLeftRight,
    enabled: hasPair,
    run: () => runs.swap(),
  },
  closeSecond: {
    label: "Close the second run",
    enabled: hasPair,
    run: () => runs.close(runs.shown[1].id),
  },
  closeAll: { label: "Close all runs", run: () => runs.closeAll() },
});
