import {
  configureHost,
  isRetickError,
  messageOf,
  RetickError,
  type RemedyCode,
  type Replay,
  type RetickErrorCode,
  type SimulationBundle,
} from "retick";
import type { SharedFile } from "../../toolchain/node/file-source.ts";
import { JOBS, type JobName } from "../jobs/index.ts";
import type { Engine, Job } from "../jobs/job.ts";

/** One call of a job, as data that can go to another thread or engine. */
export interface Task {
  job: JobName;
  request: unknown;
  engine: Engine;
  /** For messages only: by now a path may lead to another file than the one whose code was found trusted. */
  replayPaths: readonly string[];
  replayFiles: readonly SharedFile[];
  /** For each replay with external code, the very build whose trust was judged. */
  builds?: readonly (SimulationBundle | undefined)[];
  code?: SimulationBundle;
  simulationFile?: string;
  ownPackages?: readonly string[];
}

export type TaskMessage =
  | { kind: "progress"; done: number; total: number }
  | { kind: "print"; text: string }
  | { kind: "bytes"; bytes: Uint8Array }
  | { kind: "asset"; name: string }
  | { kind: "result"; value: unknown }
  | { kind: "error"; code: RetickErrorCode; message: string; remedyCode?: RemedyCode };

export type Send = (message: TaskMessage) => void;

/** What an engine gives a task. */
export interface TaskPort {
  openReplays(): Promise<readonly Replay[]>;
  readAsset(name: string): Uint8Array | undefined;
  send: Send;
}

const PROGRESS_INTERVAL_MS = 50;

export function errorMessageOf(error: unknown): TaskMessage {
  return {
    kind: "error",
    code: isRetickError(error) ? error.code : "simulation-threw",
    message: messageOf(error),
    remedyCode: isRetickError(error) ? error.remedyCode : undefined,
  };
}

export function missingFeatureError(task: Task, feature: string): RetickError {
  const remedy = task.code ? "Choose another --engine." : "If you trust its code, pass --trust.";
  return new RetickError("limit", `The simulation needs ${feature}, which QuickJS does not have. ${remedy}`);
}

/** Runs a task on the engine that this module is in. */
export async function performTask(task: Task, { openReplays, readAsset, send }: TaskPort): Promise<unknown> {
  const job = JOBS[task.job] as Job<unknown, unknown>;
  let lastProgressMs = 0;
  let last = { done: 0, total: 1 };
  const onProgress = (done: number, total: number): void => {
    last = { done, total };
    const nowMs = Date.now();
    if (Math.abs(nowMs - lastProgressMs) < PROGRESS_INTERVAL_MS) return;
    lastProgressMs = nowMs;
    send({ kind: "progress", done, total });
  };
  configureHost({ ownPackages: task.ownPackages });
  // Progress comes once a batch of ticks, which is too seldom to tell slow steps from an endless one.
  if (task.engine === "quickjs") configureHost({ onStep: () => onProgress(last.done, last.total) });
  onProgress(0, 1);
  return job(task.request, {
    engine: task.engine,
    replays: (await openReplays()).map((replay, at) =>
      task.builds?.[at] ? replay.withCode(task.builds[at]) : replay,
    ),
    code: task.code,
    work: { onProgress },
    readAsset(name) {
      send({ kind: "asset", name });
      return readAsset(name);
    },
    write: (bytes) => send({ kind: "bytes", bytes }),
  });
}
