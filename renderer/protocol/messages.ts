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

export type ToWorker =
  | { kind: "call"; id: number; method: string; args: unknown }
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
