import type { LivePass } from "../protocol/messages.ts";
import type { ArgsOf, Method, PartialOf, ReplaySource, ResultOf, WorkerClient } from "./environment.ts";
import { JobQueue } from "./job-queue.ts";
import { Part } from "./part.ts";
import { describeFailure } from "./remedies.ts";
import type { Run } from "./runs.ts";
import type { Session } from "./session.ts";

/** Most jobs end sooner than this, and would only flicker in the list. */
const LISTED_AFTER_MS = 250;
/** A job that keeps up with a game is listed again only if it falls behind. */
const LISTED_AGAIN_AFTER_MS = 2000;
/** A move of the playhead keeps the page, the player and the compositor busy, so this many cores have none to spare. */
const FEW_CORES = 4;

export interface Job {
  id: number;
  label: string;
  fraction: number;
  /** Its worker has not answered for a while. */
  isSilent?: boolean;
  cancel(): void;
}

export type JobStatus<Value> =
  | { state: "running" }
  | { state: "done"; value: Value }
  | { state: "failed"; message: string }
  | { state: "cancelled" };

export const valueOf = <Value>(status: JobStatus<Value> | undefined): Value | undefined =>
  status?.state === "done" ? status.value : undefined;

/** A shown run, or another open one with a signal of the caller's. */
type JobRun = Run & { signal: AbortSignal };

export interface JobOptions {
  label: string;
  /** The replays that it may read. The job is cancelled when one of them leaves the screen. */
  runs: JobRun[];
  signal?: AbortSignal;
  /** For work that nobody asked for: it waits for all other work, and for the earlier jobs of this queue. */
  queue?: string;
  /** The worker may stand still in a debugger. */
  mayPause?: boolean;
  /** A question about one run. Its worker is kept for the next, which then finds its checkpoints and rewritten code. */
  keepsWorker?: boolean;
}

interface JobWorker {
  client: WorkerClient;
  source: ReplaySource;
  onSilence(seconds: number): void;
}

/** Where a job that keeps up with a growing file has its worker between two calls. */
interface WorkerSlot {
  worker?: JobWorker;
}

export interface FollowHandlers<Name extends Method> {
  onPartial?(partial: PartialOf<Name>): void;
  /** Gets the outcome of each call. */
  onStatus(status: JobStatus<ResultOf<Name>>): void;
}

const stopSignalOf = (runs: JobRun[], signal: AbortSignal | undefined): AbortSignal =>
  AbortSignal.any([...runs.map((run) => run.signal), ...(signal ? [signal] : [])]);

type Needs = "environment" | "live" | "playback" | "notes";

/** Long work. Each job has a worker of its own, so that scrubbing never waits and cancelling is immediate. */
export class Jobs extends Part<{ jobs: Job[] }, Needs> {
  readonly #queue = new JobQueue();
  #nextId = 0;
  #kept: JobWorker | undefined;

  constructor(session: Pick<Session, Needs>) {
    super(session, { jobs: [] });
  }

  /**
   * Runs a job over whole runs, and again whenever one of their files has grown or is no longer live. While a game is
   * writing the file, the worker is kept, and the method goes on where it left off.
   */
  async follow<Name extends Method>(
    options: JobOptions & { pauseMs?: number },
    method: Name,
    args: ArgsOf<Name>,
    { onPartial, onStatus }: FollowHandlers<Name>,
  ): Promise<void> {
    const { live } = this.session;
    const { runs, signal } = options;
    const stopped = stopSignalOf(runs, signal);
    const isLive = (): boolean => runs.some((run) => live.isLive(run));
    const mayGrow = (): boolean => runs.some((run) => live.mayGrow(run));
    const stamp = (): string => [isLive(), ...runs.map(({ source }) => source.ref.size)].join();
    const slot: WorkerSlot = {};
    while (!stopped.aborted && runs.some((run) => live.mayGrow(run) && !live.state[run.id]))
      await live.changed(stopped);
    for (let doneStamp; !stopped.aborted && (stamp() !== doneStamp || mayGrow());) {
      if (stamp() === doneStamp) {
        if (!runs.some((run) => live.isExpectedToGrow(run))) this.#empty(slot);
        await live.changed(stopped);
        continue;
      }
      doneStamp = stamp();
      const pass: LivePass = { isLive: isLive(), goesOn: slot.worker !== undefined };
      const status = await this.run(
        options,
        method,
        { ...args, ...pass },
        onPartial,
        mayGrow() || pass.goesOn ? slot : undefined,
      );
      onStatus(status);
      // Without its worker, which has crashed, each call would start at the first tick and crash again.
      if (status.state === "cancelled" || (status.state === "failed" && !slot.worker)) break;
      if (options.pauseMs) await new Promise((resolve) => setTimeout(resolve, options.pauseMs));
    }
    this.#empty(slot);
  }

  async run<Name extends Method>(
    { label, runs, signal, queue, mayPause, keepsWorker }: JobOptions,
    method: Name,
    args: ArgsOf<Name>,
    onPartial?: (partial: PartialOf<Name>) => void,
    slot?: WorkerSlot,
  ): Promise<JobStatus<ResultOf<Name>>> {
    const stopped = stopSignalOf(runs, signal);
    let leaveQueue = mayPause ? undefined : await this.#queue.admit(queue);
    if (stopped.aborted) {
      leaveQueue?.();
      return { state: "cancelled" };
    }
    const sources = runs.map((run) => run.source);
    // A job that does not answer may only be slow, so it runs on, but no other waits for it.
    const onSilence = (seconds: number): void => {
      update({ isSilent: seconds > 0 });
      leaveQueue?.();
      leaveQueue = undefined;
    };
    const listedAfterMs = slot?.worker ? LISTED_AGAIN_AFTER_MS : LISTED_AFTER_MS;
    const own =
      slot?.worker || (keepsWorker && this.#takeKept(sources[0])) || this.#start(sources, !mayPause);
    if (slot) slot.worker = own;
    own.onSilence = onSilence;
    const worker = own.client;
    const cancel = (): void => worker.end();
    const { update, unlist } = this.#list(label, cancel, listedAfterMs);
    const onProgress = (fraction: number): void => update({ fraction });
    const stopBackingOff = queue === undefined ? undefined : this.#backOffWhileUserMoves(worker);
    stopped.addEventListener("abort", cancel);
    try {
      const { ownPackages = [] } = this.session.notes.state;
      if (ownPackages.length > 0 || keepsWorker) await worker.call("setOwnPackages", { ownPackages });
      const value = await worker.call(method, args, { onProgress, onPartial });
      if (keepsWorker && !slot && !stopped.aborted) this.#keep(own, runs[0]);
      return { state: "done", value };
    } catch (error) {
      const { code, message } = describeFailure(error);
      if (slot && code === "crashed") this.#empty(slot);
      return code === "cancelled" ? { state: "cancelled" } : { state: "failed", message };
    } finally {
      stopped.removeEventListener("abort", cancel);
      stopBackingOff?.();
      unlist();
      leaveQueue?.();
      if (this.#kept !== own && slot?.worker !== own) worker.end();
    }
  }

  /**
   * Lists a call to a worker that the caller keeps. Cancelling leaves the worker as it is, but one that hung or
   * crashed has ended.
   */
  async runOn<Name extends Method>(
    worker: WorkerClient,
    { label, signal }: { label: string; signal: AbortSignal },
    method: Name,
    args: ArgsOf<Name>,
  ): Promise<{ status: JobStatus<ResultOf<Name>>; hasEnded?: boolean }> {
    const cancelled = new AbortController();
    const { update, unlist } = this.#list(label, () => cancelled.abort());
    const onProgress = (fraction: number): void => update({ fraction });
    try {
      const options = { onProgress, signal: AbortSignal.any([signal, cancelled.signal]) };
      return { status: { state: "done", value: await worker.call(method, args, options) } };
    } catch (error) {
      const { code, message } = describeFailure(error);
      if (code === "cancelled") return { status: { state: "cancelled" } };
      return { status: { state: "failed", message }, hasEnded: code === "crashed" };
    } finally {
      unlist();
    }
  }

  /** Lists any other work. Once the user cancels it, this returns undefined without waiting for it. */
  async during<Result>(
    label: string,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result | undefined> {
    const stop = new AbortController();
    const cancelled = new Promise<undefined>((resolve) => (stop.signal.onabort = () => resolve(undefined)));
    const { unlist } = this.#list(label, () => stop.abort());
    return Promise.race([work(stop.signal), cancelled]).finally(unlist);
  }

  cancelAll(): void {
    for (const job of this.state.jobs) job.cancel();
  }

  #start(sources: ReplaySource[], hasWatchdog: boolean): JobWorker {
    const onSilence = (seconds: number): void => worker.onSilence(seconds);
    const client = this.session.environment.startWorker(sources, { hasWatchdog, onSilence });
    const worker: JobWorker = { client, source: sources[0], onSilence: () => undefined };
    return worker;
  }

  #empty(slot: WorkerSlot): void {
    slot.worker?.client.end();
    slot.worker = undefined;
  }

  #takeKept(source: ReplaySource): JobWorker | undefined {
    const kept = this.#kept;
    if (kept?.source !== source) return undefined;
    this.#kept = undefined;
    return kept;
  }

  /** Only one is kept, since each may hold a run's worth of checkpoints. */
  #keep(worker: JobWorker, { signal }: JobRun): void {
    this.#kept?.client.end();
    this.#kept = worker;
    signal.addEventListener("abort", () => {
      if (this.#kept === worker) this.#takeKept(worker.source)!.client.end();
    });
  }

  #list(
    label: string,
    cancel: () => void,
    afterMs = LISTED_AFTER_MS,
  ): { update(change: Partial<Job>): void; unlist(): void } {
    const id = this.#nextId++;
    const add = (): void => this.set({ jobs: [...this.state.jobs, { id, label, fraction: 0, cancel }] });
    const timer = setTimeout(add, afterMs);
    return {
      update: (change) =>
        this.set({ jobs: this.state.jobs.map((job) => (job.id === id ? { ...job, ...change } : job)) }),
      unlist: () => {
        clearTimeout(timer);
        this.set({ jobs: this.state.jobs.filter((job) => job.id !== id) });
      },
    };
  }

  /** Returns the function that ends it. Playing, or watching a game, does not count as a move: it may go on for an hour. */
  #backOffWhileUserMoves(worker: WorkerClient): () => void {
    const { playback, environment } = this.session;
    return playback.subscribe(({ tick, direction }, before) => {
      if (
        tick !== before.tick &&
        direction === 0 &&
        !playback.isWatchingLive &&
        environment.coreCount <= FEW_CORES
      )
        worker.backOff();
    });
  }
}
