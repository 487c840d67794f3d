import type { SimulationBundle } from "retick";
import type { Failure } from "./failure.ts";

/** Names a replay whose bytes the worker asks the page for. */
export interface ReplayRef {
  sourceId: string;
  size: number;
  /** The replay's external build, which the host has found. */
  build?: SimulationBundle;
  /** For a replay that has no code of either kind. */
  borrowed?: BorrowedCode;
}

export interface BorrowedCode {
  bundle: SimulationBundle;
  lenderId: string;
  lenderName: string;
  isSameBuild: boolean;
  /** Tells the user. */
  notice: string;
}

export interface RunRef {
  replay: ReplayRef;
  name: string;
  /** False where the user chose to go on without the code. */
  useCode: boolean;
}

/** By source id: the sizes that the worker's replays have by now. */
export type FileSizes = Record<string, number>;

/** For work that keeps up with a file that is being written, by being called again in the same worker. */
export interface LivePass {
  /** The game is still running, so the ticks that it may yet change can wait. */
  isLive: boolean;
  /** The worker's last call was for the same work, and this one goes on from there. */
  goesOn: boolean;
}

export type ToWorker =
  | { kind: "call"; id: number; method: string; args: unknown; sizes: FileSizes }
  | { kind: "abort"; id: number }
  | { kind: "backOff" }
  | { kind: "bytes"; id: number; bytes: Uint8Array }
  | { kind: "unreadable"; id: number; message: string };

export interface ReadRequest {
  kind: "read";
  id: number;
  sourceId: string;
  byteOffset: number;
  byteLength: number;
}

export type FromWorker =
  | { kind: "result"; id: number; value: unknown }
  | { kind: "failure"; id: number; failure: Failure }
  | { kind: "progress"; id: number; fraction: number }
  | { kind: "partial"; id: number; value: unknown }
  | { kind: "alive" }
  | ReadRequest;

/** What a worker's method gets beside its arguments. It fits sim-core's `WorkOptions`. */
export interface MethodContext<Partial = never> {
  readonly signal: { aborted: boolean };
  readonly onProgress: (done: number, total: number) => void | Promise<void>;
  /** Streams a part of the result. */
  readonly send: (partial: Partial) => void;
}
