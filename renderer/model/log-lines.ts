import { baseName } from "../format.ts";
import { countBelow } from "../numbers.ts";
import type { LogBatch, LogLine, LogSummary } from "../protocol/source.ts";
import { type JobStatus, valueOf } from "./jobs.ts";
import { logKey } from "./notes.ts";
import { Part } from "./part.ts";
import type { Run, ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

/** What a log line has found in one run so far. Its values stay in the run's reader. */
export interface Logged {
  /** Ascending, one for each hit. */
  ticks: number[];
  numbers: (number | null)[];
  status: JobStatus<LogSummary>;
}

type Needs = "runs" | "notes" | "jobs" | "playback" | "selection" | "logs";

export const loggedKey = (run: Run, log: LogLine): string => `${run.id} ${logKey(log)}`;
export const placeOf = ({ file, line }: { file: string; line: number }): string =>
  `${baseName(file)}:${line}`;

/** A log's place in a run's code, which may be another build than the one that it was added to. */
export function placeIn(all: LogLines["state"], run: Run, log: LogLine): { file: string; line: number } {
  return { file: log.file, line: valueOf(all[loggedKey(run, log)]?.status)?.line ?? log.line };
}

/** A reader that has ended shows that in the Console. */
const ignore = (): void => undefined;

/** By `loggedKey`: each of the game's log lines, evaluated over each shown run that has code. */
export class LogLines extends Part<Record<string, Logged | undefined>, Needs> {
  readonly #started = new Map<
    string,
    { run: ShownRun; stop: AbortController; done: Promise<JobStatus<LogSummary>> }
  >();
  /** The key of the log line that the user is waiting for. Those from the settings wait for other work. */
  #typedKey: string | undefined;

  constructor(session: Pick<Session, Needs>) {
    super(session, {});
    session.notes.subscribe(() => this.#follow());
    session.runs.onShownChange(() => this.#follow());
  }

  /** Returns the reason if it cannot be evaluated in the active run, and then it is not kept. */
  async add(log: LogLine): Promise<string | undefined> {
    const { notes, selection } = this.session;
    const key = loggedKey(selection.activeRun, log);
    this.#typedKey = logKey(log);
    notes.setLogLine({ ...log, plotted: false });
    const status = await this.#started.get(key)?.done;
    if (status?.state !== "failed" || this.state[key]?.ticks.length) return undefined;
    notes.removeLogLine(log);
    return status.message;
  }

  /** For while the user types: gets a worker ready, so that the first values come sooner. */
  prepare(run: ShownRun, place: { file: string; line: number }): void {
    const job = { label: "Reading the code", runs: [run], keepsWorker: true };
    void this.session.jobs.run(job, "prepareLogLine", { replay: run.source.ref, place });
  }

  /** After it has failed or was cancelled. */
  restart(run: ShownRun, log: LogLine): void {
    this.#started.get(loggedKey(run, log))?.stop.abort();
    this.#typedKey = logKey(log);
    this.#follow();
  }

  #follow(): void {
    const { runs, notes } = this.session;
    const wanted = new Map(
      runs.shown
        .filter((run) => run.usesCode)
        .flatMap((run) =>
          (notes.state.logLines ?? []).map((log) => [loggedKey(run, log), { run, log }] as const),
        ),
    );
    for (const [key, { run, stop }] of this.#started)
      if (wanted.get(key)?.run.signal !== run.signal) stop.abort();
    for (const [key, { run, log }] of wanted) {
      if (this.#started.has(key)) continue;
      const stop = new AbortController();
      this.#started.set(key, { run, stop, done: this.#evaluate(run, log, stop.signal) });
    }
  }

  /** Returns the outcome of the first pass. More follow while the run's file grows. */
  #evaluate(run: ShownRun, log: LogLine, signal: AbortSignal): Promise<JobStatus<LogSummary>> {
    const { jobs, playback, logs } = this.session;
    const key = loggedKey(run, log);
    signal.addEventListener("abort", () => {
      run.reader.call("removeLogged", { key }).catch(ignore);
      this.#started.delete(key);
      const { [key]: _dropped, ...others } = this.state;
      logs.closeConsoleEntries();
      this.reset(others);
    });
    const update = (change: Partial<Logged>): void => {
      if (!signal.aborted) this.set({ [key]: { ...this.state[key]!, ...change } });
    };
    const insert = ({ messages, numbers: more }: LogBatch): void => {
      if (messages.length === 0 || signal.aborted) return;
      run.reader.call("addLogged", { key, messages }).catch(ignore);
      const { ticks, numbers } = this.state[key]!;
      const at = countBelow(ticks.length, (index) => ticks[index], messages[0].tick);
      update({
        ticks: ticks.slice(0, at).concat(
          messages.map(({ tick }) => tick),
          ticks.slice(at),
        ),
        numbers: numbers.slice(0, at).concat(more, numbers.slice(at)),
      });
    };
    logs.closeConsoleEntries();
    update({ ticks: [], numbers: [], status: { state: "running" } });
    const queue = logKey(log) === this.#typedKey ? undefined : "log";
    const job = { label: `Logging ${placeOf(log)}`, runs: [run], signal, queue, keepsWorker: !queue };
    const onPartial = (batch: LogBatch | "start"): void => {
      if (batch !== "start") return insert(batch);
      if (!this.state[key]?.ticks.length || signal.aborted) return;
      run.reader.call("removeLogged", { key }).catch(ignore);
      logs.closeConsoleEntries();
      update({ ticks: [], numbers: [] });
    };
    return new Promise((resolve) => {
      const onStatus = (status: JobStatus<LogSummary>): void => {
        update({ status });
        resolve(status);
      };
      const args = { replay: run.source.ref, log, tick: playback.tickIn(run) };
      void jobs
        .follow(job, "logLine", args, { onPartial, onStatus })
        .then(() => resolve({ state: "cancelled" }));
    });
  }
}
