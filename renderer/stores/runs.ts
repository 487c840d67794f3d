import { create } from "zustand";
import type { ReplaySource, WorkerLink } from "../link/worker-link.ts";
import type { Failure } from "../protocol/failure.ts";
import type { RunInfo } from "../protocol/views.ts";

export interface Run {
  id: string;
  name: string;
  source: ReplaySource;
  info: RunInfo;
  /** Set on a run that the app made. */
  bytes?: Uint8Array;
  /** Those bytes are in no file yet. */
  isUnsaved?: boolean;
  /** Hosts the player. */
  player: WorkerLink;
  /** Serves lanes, inputs and events, and runs no simulation code. */
  reader: WorkerLink;
  /** False where the replay has no code, or the user chose to go on without it. */
  usesCode: boolean;
  /** Why the player cannot go on. */
  problem?: Failure;
  /** Aborted when the run is closed. */
  lifetime: AbortController;
}

interface RunsState {
  runs: Run[];
  /** The name of the file that is being opened. */
  opening?: string;
}

export const useRuns = create<RunsState>(() => ({ runs: [] }));

export const openRuns = (): Run[] => useRuns.getState().runs;

export function updateRun(id: string, change: Partial<Run>): void {
  useRuns.setState(({ runs }) => ({
    runs: runs.map((run) => (run.id === id ? { ...run, ...change } : run)),
  }));
}
