import { create } from "zustand";
import type { TableSort } from "../protocol/views.ts";
import { openRuns, useRuns, type Run } from "./runs.ts";

interface SelectionState {
  path?: string;
  /** The run that questions about the field go to, and that the table and the logs show. */
  runIndex: number;
  expanded: string[];
  /** Changes when the trees should scroll to the selected field. */
  revealCount: number;
  tablePath?: string;
  tableSort?: TableSort;
}

export const useSelection = create<SelectionState>(() => ({ runIndex: 0, expanded: [], revealCount: 0 }));

export function select(path: string | undefined, runIndex = useSelection.getState().runIndex): void {
  useSelection.setState(({ revealCount }) => ({ path, runIndex, revealCount: revealCount + 1 }));
}

export function setExpanded(paths: string[], open: boolean): void {
  useSelection.setState(({ expanded }) => {
    const others = expanded.filter((path) => !paths.includes(path));
    return { expanded: open ? [...others, ...paths] : others };
  });
}

export const activeRun = (): Run => openRuns()[useSelection.getState().runIndex] ?? openRuns()[0];

export function useActiveRun(): Run {
  const runIndex = useSelection((state) => state.runIndex);
  return useRuns(({ runs }) => runs[runIndex] ?? runs[0]);
}
