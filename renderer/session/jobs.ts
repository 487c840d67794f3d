import { messageOf } from "retick";
import { WorkerLink, type ArgsOf, type Method, type PartialOf, type ResultOf } from "../link/worker-link.ts";
import { failureOf } from "../protocol/failure.ts";
import { useJobs, type Job, type Outcome } from "../stores/jobs.ts";
import { usePlayback } from "../stores/playback.ts";
import type { Run } from "../stores/runs.ts";
import { toast } from "../stores/workspace.ts";
import { JobQueue } from "./job-queue.ts";

/** Most jobs end sooner than this, and would only flicker in the list. */
const LISTED_AFTER_MS = 250;
/** A move of the playhead keeps the page, the player and the compositor busy. */
const FEW_CORES = 4;

export interface JobOptions {
  label: string;
  /** The replays that it may read. Closing one of them cancels the job. */
  runs: Run[];
  signal?: AbortSignal;
  /** For work that nobody asked for: it waits for all other work, and for the earlier jobs of this queue. */
  queue?: string;
  /** The worker may stand still in a debugger. */
  mayPause?: boolean;
}

const jobQueue = new JobQueue();
let nextJobId = 0;

function list(label: string, cancel: () => void): { onProgress(fraction: number): void; remove(): void } {
  const id = nextJobId++;
  const update = (change: (jobs: Job[]) => Job[]): void =>
    useJobs.setState(({ jobs }) => ({ jobs: change(jobs) }));
  const timer = setTimeout(
    () => update((jobs) => [...jobs, { id, label, fraction: 0, cancel }]),
    LISTED_AFTER_MS,
  );
  return {
    onProgress: (fraction) =>
      update((jobs) => jobs.map((job) => (job.id === id ? { ...job, fraction } : job))),
    remove() {
      clearTimeout(timer);
      update((jobs) => jobs.filter((job) => job.id !== id));
    },
  };
}

/** Gives the function that ends it. Playback does not count, since it may go on for an hour. */
function restWhileUserMoves(link: WorkerLink): () => void {
  return usePlayback.subscribe(({ tick, direction }, before) => {
    if (tick !== before.tick && direction === 0 && navigator.hardwareConcurrency <= FEW_CORES) link.backOff();
  });
}

/** Runs long work in a worker of its own, so that scrubbing never waits and cancelling is at once. */
export async function runJob<Name extends Method>(
  { label, runs, signal, queue, mayPause }: JobOptions,
  method: Name,
  args: ArgsOf<Name>,
  onPartial?: (partial: PartialOf<Name>) => void,
): Promise<Outcome<ResultOf<Name>>> {
  const stopped = AbortSignal.any([...runs.map((run) => run.lifetime.signal), ...(signal ? [signal] : [])]);
  const leaveQueue = mayPause ? undefined : await jobQueue.admit(queue);
  if (stopped.aborted) {
    leaveQueue?.();
    return { state: "cancelled" };
  }
  const link = new WorkerLink(
    runs.map((run) => run.source),
    { watched: !mayPause },
  );
  const cancel = (): void => link.end();
  const entry = list(label, cancel);
  const stopResting = queue === undefined ? undefined : restWhileUserMoves(link);
  stopped.addEventListener("abort", cancel);
  try {
    return {
      state: "done",
      value: await link.call(method, args, { onProgress: entry.onProgress, onPartial }),
    };
  } catch (error) {
    const { code, message } = failureOf(error);
    return code === "cancelled" ? { state: "cancelled" } : { state: "failed", message };
  } finally {
    stopped.removeEventListener("abort", cancel);
    stopResting?.();
    entry.remove();
    leaveQueue?.();
    link.end();
  }
}

/** A place for one piece of work at a time: each call aborts the signal that the last call gave. */
export function replaceable(): () => AbortSignal {
  let current: AbortController | undefined;
  return () => {
    current?.abort();
    current = new AbortController();
    return current.signal;
  };
}

export async function reportErrors(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (failureOf(error).code !== "cancelled") toast(messageOf(error), "error");
  }
}
