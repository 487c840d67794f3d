import type { Replay, SimulationBundle, WorkOptions } from "retick";

export const ENGINES = ["v8", "quickjs", "jsc"] as const;
export type Engine = (typeof ENGINES)[number];

/** What a job may use, on whichever engine it runs. */
export interface JobHost {
  readonly engine: Engine;
  /** The command's replays, opened on this engine. */
  readonly replays: readonly Replay[];
  /** The simulation file's bundle. Without it, each replay runs its own code. */
  readonly code: SimulationBundle | undefined;
  /** Pass this to all long work: it moves the progress bar, and tells the sandbox that nothing hangs. */
  readonly work: Required<Pick<WorkOptions, "onProgress">>;
  /** A file beside the simulation file. */
  readonly readAsset: (name: string) => Uint8Array | undefined;
  /** Hands bytes to the command while the job goes on. */
  readonly write: (bytes: Uint8Array) => void;
}

/** A command's work with simulation code. Its request and its result are plain data. */
export type Job<Request, Result> = (request: Request, host: JobHost) => Promise<Result>;
