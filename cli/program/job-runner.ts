import { isRetickError, RetickError, type Replay, type SimulationBundle } from "retick";
import { assetPathOf } from "../../toolchain/node/assets.ts";
import type { SharedFile } from "../../toolchain/node/file-source.ts";
import { runOnJsc } from "../engines/jsc.ts";
import type { Send, Task } from "../engines/task.ts";
import { runInThread, type TimeCaps } from "../engines/threads.ts";
import { noticeUnwritableTrustStore } from "../engines/trust.ts";
import { runOnV8 } from "../engines/v8.ts";
import type { JobName, RequestOf, ResultOf } from "../jobs/index.ts";
import type { Engine } from "../jobs/job.ts";
import { withProgress, type OnProgress } from "./progress.ts";
import { notice, oneLine, writeError } from "./terminal.ts";

/** The sandbox has no limit on the whole time, since a long match is slow in it but still makes progress. */
const SANDBOX_STALL_SECONDS = 20;
/** Rewriting a bundle cannot report progress, and takes QuickJS some seconds for each megabyte. */
const STALL_SECONDS_PER_MEGABYTE = 30;
/** Timers hold a delay of at most 2^31 ms. */
const MAX_TIME_LIMIT_SECONDS = 2_000_000;
const SANDBOX_NOTICE =
  "This replay's code was not built by you, so it runs in a sandbox (QuickJS), which is much slower. " +
  "Pass --trust if you trust its sender, or --sim FILE to use your own code.";

/** For a mismatch that was found in the sandbox. */
export const SANDBOX_DOUBT =
  "The sandbox (QuickJS) differs from V8 in rare cases, such as the wording of errors. " +
  "Confirm a mismatch with --sim or --trust.";

export interface JobRunnerSetup {
  replayPaths: readonly string[];
  replayFiles: readonly SharedFile[];
  replays: readonly Replay[];
  builds?: Task["builds"];
  /** What to say of each external build that was not found. */
  missingBuilds?: readonly string[];
  simulation?: { file: string; code: SimulationBundle };
  isTrusted: boolean;
  timeLimitSeconds?: number;
  ownPackages?: readonly string[];
  noteInput(path: string): void;
}

export interface RunOptions {
  /** For the progress bar, such as "Verifying". */
  label?: string;
  /** Takes the place of the progress bar. */
  onProgress?: OnProgress;
  /** For trusted code; other code stays in the sandbox. */
  engine?: Engine;
  /** Leaves this thread free, so that several jobs can run at once. */
  inThread?: boolean;
  /** Gets what the job gives to `host.write`. */
  write?(bytes: Uint8Array): void;
}

/** Replays and code that jobs run on, with the engine that the trust rule allows. */
export class JobRunner {
  readonly #setup: JobRunnerSetup;
  /** For reading data only: their code runs in jobs alone. */
  readonly replays: readonly Replay[];
  readonly code: SimulationBundle | undefined;
  readonly engine: Engine;

  constructor(setup: JobRunnerSetup) {
    this.#setup = setup;
    this.replays = setup.replays;
    this.code = setup.simulation?.code;
    this.engine = setup.isTrusted ? "v8" : "quickjs";
  }

  async run<Name extends JobName>(
    job: Name,
    request: RequestOf<Name>,
    options: RunOptions = {},
  ): Promise<ResultOf<Name>> {
    const { replayPaths, replayFiles, builds, simulation, isTrusted } = this.#setup;
    if (!isTrusted) {
      notice(SANDBOX_NOTICE);
      noticeUnwritableTrustStore();
    }
    const engine = (isTrusted && options.engine) || this.engine;
    const task: Task = {
      job,
      request,
      engine,
      replayPaths,
      replayFiles,
      builds,
      code: this.code,
      simulationFile: simulation?.file,
      ownPackages: this.#setup.ownPackages,
    };
    const start = (onProgress: OnProgress): Promise<unknown> =>
      this.#start(task, this.#receiver(onProgress, options), options.inThread ?? false);
    const result = options.onProgress
      ? start(options.onProgress)
      : withProgress(options.label ?? "Simulating", start);
    return (await this.#reportMissingBuilds(result)) as ResultOf<Name>;
  }

  /** Reports missing builds in the error if the job needed their code, and otherwise as a notice. */
  async #reportMissingBuilds(result: Promise<unknown>): Promise<unknown> {
    const missing = [...new Set(this.#setup.missingBuilds)];
    if (missing.length === 0) return result;
    const text = `${oneLine(missing.join(" "))} If the build is in another folder, pass that folder with --builds.`;
    const value = await result.catch((error: unknown) => {
      if (!isRetickError(error, "no-code")) throw error;
      throw new RetickError("no-code", `${error.message} ${text}`, { remedyCode: error.remedyCode });
    });
    notice(text);
    return value;
  }

  async #start(task: Task, send: Send, inThread: boolean): Promise<unknown> {
    if (task.engine === "jsc") return runOnJsc(task, send);
    const caps = await this.#timeCaps();
    const isHere = task.engine === "v8" && !inThread && !caps;
    return isHere ? runOnV8(task, send, this.replays) : runInThread(task, send, caps);
  }

  async #timeCaps(): Promise<TimeCaps | undefined> {
    const { timeLimitSeconds, isTrusted } = this.#setup;
    if (timeLimitSeconds !== undefined) {
      const seconds = Math.min(timeLimitSeconds, MAX_TIME_LIMIT_SECONDS);
      return { totalSeconds: seconds, stallSeconds: seconds };
    }
    if (isTrusted) return undefined;
    const bundles = await Promise.all(this.replays.map((replay) => replay.code()));
    const megabytes = Math.max(0, ...bundles.map((bundle) => bundle?.code.length ?? 0)) / 1e6;
    const rewritingSeconds = Math.round(megabytes * STALL_SECONDS_PER_MEGABYTE);
    return { stallSeconds: Math.max(SANDBOX_STALL_SECONDS, rewritingSeconds) };
  }

  #receiver(onProgress: OnProgress, { write }: RunOptions): Send {
    const { simulation, noteInput } = this.#setup;
    return (message) => {
      if (message.kind === "progress") onProgress(Number(message.done), Number(message.total));
      else if (message.kind === "print") writeError(String(message.text));
      else if (message.kind === "bytes") write?.(message.bytes);
      else if (message.kind === "asset" && simulation) noteInput(assetPathOf(simulation.file, message.name));
    };
  }
}
