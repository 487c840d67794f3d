// Starts and ends the workers of runs. `Runs` decides which runs have them.
import { decodePeerName } from "#internal";
import type { OpenedFile } from "../host/host.ts";
import type { Environment, ReplaySource, WorkerClient } from "./environment.ts";
import { borrowedCodeOf, Loans } from "./loans.ts";
import { describeFailure } from "./remedies.ts";
import type { Run, ShownRun } from "./runs.ts";
import { naming, type Toasts } from "./toasts.ts";

export const MAX_SHOWN_RUNS = 2;

type UnreadRun = Omit<Run, "info">;

/** Called with how long a player has not responded, and with 0 when it responds again. */
type SilenceListener = (player: WorkerClient, seconds: number) => void;

export class RunWorkers {
  /** By id: the runs that have workers, which are the shown ones and those about to be shown. */
  readonly #started = new Map<string, { run: ShownRun; stop: AbortController }>();
  readonly #environment: Environment;
  readonly #toasts: Toasts;
  readonly #loans: Loans;
  readonly #onSilence: SilenceListener;
  #nextId = 0;

  constructor(
    { environment, toasts }: { environment: Environment; toasts: Toasts },
    onSilence: SilenceListener,
  ) {
    this.#environment = environment;
    this.#toasts = toasts;
    this.#loans = new Loans(environment);
    this.#onSilence = onSilence;
  }

  /** The first files get their workers at once, for a quick first picture. The others take turns in one reader. */
  async readFiles(files: OpenedFile[], onFailure: (name: string, message: string) => void): Promise<Run[]> {
    const environment = this.#environment;
    const unread = files.map(({ id: fileId, name, path, size }) => ({
      ...this.#identify(size, (offset, length) => environment.host.read(fileId, offset, length)),
      name: decodePeerName(name),
      fileId,
      path,
    }));
    const failed = (run: UnreadRun, error: unknown): [] => {
      onFailure(run.name, describeFailure(error).message);
      this.discard(run);
      return [];
    };
    const [first, others] = [unread.slice(0, MAX_SHOWN_RUNS), unread.slice(MAX_SHOWN_RUNS)];
    const runs: Run[] = (
      await Promise.all(first.map((run) => this.#start(run).catch((error) => failed(run, error))))
    ).flat();
    if (others.length > 0) {
      const sources = others.map((run) => run.source);
      const reader = environment.startWorker(sources, { hasWatchdog: false });
      for (const run of others) {
        try {
          runs.push({ ...run, info: await reader.call("describe", { replay: run.source.ref }) });
        } catch (error) {
          failed(run, error);
        }
      }
      reader.end();
    }
    return Promise.all(runs.map((run) => this.#withBuild(run)));
  }

  readBytes(name: string, bytes: Uint8Array): Promise<Run> {
    const read: ReplaySource["read"] = async (offset, length) => bytes.slice(offset, offset + length);
    return this.#start({ ...this.#identify(bytes.length, read), name, bytes, isUnsaved: true });
  }

  /**
   * Returns the run with its workers. A run without code borrows it from one of the `open` runs. If its code has
   * changed since it was started, it is restarted, so that no result of the earlier code stays on the screen.
   */
  async ensureStarted(run: Run, open: Run[]): Promise<ShownRun> {
    const borrowed = await this.#loans.find(run, open).catch((error: unknown) => {
      this.#toasts.showError(
        naming(run.name, `No code could be borrowed. ${describeFailure(error).message}`),
      );
      return undefined;
    });
    const started = this.#started.get(run.id)?.run;
    const hasGainedCode = run.info.hasCode && !started?.info.hasCode;
    if (started && borrowedCodeOf(started) === borrowed && !hasGainedCode) return started;
    return this.#start({ ...run, source: { ...run.source, ref: { ...run.source.ref, borrowed } } });
  }

  startPlayer(source: ReplaySource, useCode: boolean, signal: AbortSignal): WorkerClient {
    const onSilence = (seconds: number): void => this.#onSilence(player, seconds);
    const player = this.#environment.startWorker([source], { hasWatchdog: true, onSilence });
    signal.addEventListener("abort", () => player.end());
    // The first view reports a failure to start, so that the scene can offer ways to continue.
    player.call("startPlayer", { replay: source.ref, useCode }).catch(() => undefined);
    return player;
  }

  stop(id: string): void {
    this.#started.get(id)?.stop.abort();
    this.#started.delete(id);
  }

  /** Also closes the run's file. */
  discard(run: UnreadRun): void {
    this.stop(run.id);
    this.#loans.forget(run.id);
    if (run.fileId !== undefined) this.#environment.host.close(run.fileId);
  }

  #identify(size: number, read: ReplaySource["read"]): Pick<Run, "id" | "source"> {
    const id = `run-${this.#nextId++}`;
    return { id, source: { ref: { sourceId: id, size }, read } };
  }

  /** Only a worker reads the header, so a run with external code is restarted once its build is found. */
  async #withBuild(run: Run): Promise<Run> {
    const { fileId, source, info } = run;
    if (info.hasCode || info.codeHash === undefined || fileId === undefined) return run;
    const found = await this.#environment.host
      .findBuild(fileId, info.codeHash)
      .catch((error: unknown) => ({ bundle: undefined, fault: describeFailure(error).message }));
    if (!found.bundle) {
      const started = this.#started.get(run.id);
      if (started) started.run = { ...started.run, missingBuild: found.fault };
      return { ...run, missingBuild: found.fault };
    }
    this.stop(run.id);
    const ref = { ...source.ref, build: found.bundle };
    return { ...run, source: { ...source, ref }, info: { ...info, hasCode: true } };
  }

  async #start(unread: UnreadRun): Promise<ShownRun> {
    const stop = new AbortController();
    const { signal } = stop;
    const reader = this.#environment.startWorker([unread.source], { hasWatchdog: false });
    signal.addEventListener("abort", () => reader.end());
    const player = this.startPlayer(unread.source, true, signal);
    try {
      const info = await reader.call("describe", { replay: unread.source.ref });
      const run = { ...unread, info, player, reader, signal, usesCode: info.hasCode, problem: undefined };
      this.stop(run.id);
      this.#started.set(run.id, { run, stop });
      return run;
    } catch (error) {
      stop.abort();
      throw error;
    }
  }
}
