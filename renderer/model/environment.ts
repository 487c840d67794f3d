import type { Host } from "../host/host.ts";
import type { MethodContext, ReplayRef } from "../protocol/messages.ts";
import type { Methods } from "../worker/methods.ts";
import type { Still } from "./still.ts";

export type Method = keyof Methods;
export type ArgsOf<Name extends Method> = Parameters<Methods[Name]>[0];
export type ResultOf<Name extends Method> = Awaited<ReturnType<Methods[Name]>>;
export type PartialOf<Name extends Method> = Methods[Name] extends (
  args: never,
  context: MethodContext<infer Part>,
) => unknown
  ? Part
  : never;

export interface ReplaySource {
  /** Replaced by one with a greater size as the file grows. Each call to a worker then reads the new bytes first. */
  ref: ReplayRef;
  read(byteOffset: number, byteLength: number): Promise<Uint8Array>;
}

export interface CallOptions<Part> {
  signal?: AbortSignal;
  onProgress?(fraction: number): void;
  onPartial?(partial: Part): void;
}

/** The page's end of one worker. */
export interface WorkerClient {
  call<Name extends Method>(
    method: Name,
    args: ArgsOf<Name>,
    options?: CallOptions<PartialOf<Name>>,
  ): Promise<ResultOf<Name>>;
  /** Asks long work to leave the processor to others for a moment. */
  backOff(): void;
  /** Terminates the worker. Pending and later calls fail with the code "cancelled". */
  end(): void;
}

export interface WorkerOptions {
  /** With a watchdog, a worker that does not answer is ended, unless there is an `onSilence`. */
  hasWatchdog: boolean;
  /** Called with how long the worker has not responded, and with 0 when it responds again. */
  onSilence?(seconds: number): void;
}

/** All that the model needs from outside. The page gives the real things, and a test its own. */
export interface Environment {
  host: Host;
  /** The worker can read these replays and nothing else. */
  startWorker(sources: readonly ReplaySource[], options: WorkerOptions): WorkerClient;
  /** Calls back before the next paint, and returns the function that cancels the request. */
  requestFrame(callback: (nowMs: number) => void): () => void;
  decodeImage(bytes: Uint8Array<ArrayBuffer>): Promise<ImageBitmap>;
  /** Returns a PNG as a data URL. The size is in CSS pixels. */
  paintStill(still: Still, width: number, height: number): string;
  coreCount: number;
  systemTheme: "light" | "dark";
}
