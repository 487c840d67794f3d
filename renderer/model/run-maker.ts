import { stemOf } from "../format.ts";
import type { BuiltSimulation, SuccessfulBuild } from "../host/host.ts";
import { clamp } from "../numbers.ts";
import type { RecordSettings, TickRange } from "../protocol/views.ts";
import { runWithAssets } from "./assets.ts";
import type { JobStatus } from "./jobs.ts";
import { latestOnly, Part } from "./part.ts";
import { describeFailure, withRemedy } from "./remedies.ts";
import type { Placement, Run, ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

interface RunMakerState {
  /** The file on which a run is replayed at each save. While "waiting", its new run waits for the user. */
  watched?: { name: string; status: "watching" | "waiting" | "failed" };
  /** The file that the record dialog is about. */
  toRecord?: SuccessfulBuild;
  /** The input that the branch dialog is about. */
  toEdit?: { run: ShownRun; tick: number };
}

type Needs = "environment" | "runs" | "playback" | "jobs" | "toasts" | "dialogs";

/** Makes new runs: a branch, a recording, or a run's inputs replayed on a simulation file. */
export class RunMaker extends Part<RunMakerState, Needs> {
  readonly #watching = latestOnly();
  readonly #rerunning = latestOnly();
  /** The run of the watched file's last save, which the next save replaces without a question. */
  #lastRerunId: string | undefined;
  /** The assets that the watched file has asked for. */
  #assetNames = new Set<string>();

  constructor(session: Pick<Session, Needs>) {
    super(session, {});
  }

  /** Opens the branch dialog for the input nearest to this tick. The input that threw is a run's last. */
  editInput(run: ShownRun, tick: number): void {
    const { firstTick, lastTick, failure } = run.info;
    this.set({ toEdit: { run, tick: clamp(tick, firstTick + 1, failure?.tick ?? lastTick) } });
    this.session.dialogs.open("branch", run);
  }

  async branch(
    run: ShownRun,
    range: TickRange,
    inputJson: string,
    signal: AbortSignal,
  ): Promise<JobStatus<unknown>> {
    const { runs, jobs } = this.session;
    const notices: string[] = [];
    const args = { replay: run.source.ref, range, inputJson };
    const job = { label: "Branching", runs: [run], signal };
    const bytes = await jobs.run(job, "branch", args, (notice) => notices.push(notice));
    // A branch of a branch still belongs beside the recording that it all started from.
    const original = (run.bytes && runs.shown.at(0)) ?? run;
    const made = await this.#read(bytes, `${stemOf(original.name)}-branch-${range.firstTick}`);
    const placed = await this.#place(made, signal, { original, notices });
    if (placed.state !== "done") return placed;
    this.stopWatching();
    this.session.playback.seek(range.firstTick);
    return placed;
  }

  /** Asks for a simulation file, and opens the record dialog for it. */
  async chooseSimulationToRecord(): Promise<void> {
    let deliver: (built: BuiltSimulation) => void = () => undefined;
    const firstBuild = new Promise<BuiltSimulation>((resolve) => (deliver = resolve));
    const unwatch = await this.session.environment.host.watchSimulation(deliver);
    if (!unwatch) return;
    const built = await firstBuild;
    unwatch();
    if ("error" in built) throw new Error(withRemedy(built.error, built.remedyCode));
    this.set({ toRecord: built });
    this.session.dialogs.open("record");
  }

  async record(
    built: SuccessfulBuild,
    settings: RecordSettings,
    signal: AbortSignal,
  ): Promise<JobStatus<unknown>> {
    const job = { label: "Recording", runs: [], signal };
    const { environment, jobs } = this.session;
    const bytes = await runWithAssets(environment.host, built, new Set(), (assets) =>
      jobs.run(job, "record", { built, assets, settings }),
    );
    return this.#place(await this.#read(bytes, stemOf(built.name)), signal, {});
  }

  /** Asks for a simulation file, and replays run A's inputs on it, now and at each save, into run B. */
  async runOnFile(): Promise<void> {
    const { runs } = this.session;
    if (runs.shown.length === 0) return;
    this.stopWatching();
    const signal = this.#watching();
    // A run without code borrows each new build and is then restarted, which its own signal would take for the end.
    const run = { ...runs.shown[0], signal };
    const unsubscribe = runs.subscribe(
      ({ shown }) => shown.some(({ id }) => id === run.id) || this.stopWatching(),
    );
    signal.addEventListener("abort", unsubscribe);
    const unwatch = await this.session.environment.host.watchSimulation((built) => {
      if (!signal.aborted) void this.#rerun(run, built, signal);
    });
    if (signal.aborted) unwatch?.();
    else if (unwatch) signal.addEventListener("abort", unwatch);
  }

  stopWatching(): void {
    this.#watching();
    this.#rerunning();
    this.#lastRerunId = undefined;
    this.#assetNames = new Set();
    this.set({ watched: undefined });
  }

  /**
   * A save comes from outside, at any moment. Its run replaces one that a dialog, a question or a search may be about,
   * so it waits until the user is done. A later save takes its place meanwhile.
   */
  async #rerun(original: ShownRun, built: BuiltSimulation, watch: AbortSignal): Promise<void> {
    const { environment, jobs, toasts, dialogs } = this.session;
    const { name } = built;
    const signal = this.#rerunning();
    this.set({ watched: { name, status: "watching" } });
    const notices: string[] = [];
    const job = { label: `Running on ${name}`, runs: [original], signal };
    const bytes: JobStatus<Uint8Array> =
      "error" in built
        ? { state: "failed", message: withRemedy(built.error, built.remedyCode) }
        : await runWithAssets(environment.host, built, this.#assetNames, (assets) => {
            notices.length = 0;
            const args = { replay: original.source.ref, built, assets };
            return jobs.run(job, "rerun", args, (notice) => notices.push(notice));
          });
    const made = await this.#read(bytes, `${stemOf(original.name)}-on-${stemOf(name)}`);
    if (made.state === "failed" && !signal.aborted) {
      toasts.showError(made.message, { name, signal });
      this.set({ watched: { name, status: "failed" } });
    }
    if (made.state !== "done") return;
    while (dialogs.isBusy && !signal.aborted) {
      this.set({ watched: { name, status: "waiting" } });
      await dialogs.changed(signal);
    }
    if (signal.aborted) return this.session.runs.discard(made.value);
    this.set({ watched: { name, status: "watching" } });
    await dialogs.during(async () => {
      const keepsShown = this.#showsPairWithoutCode();
      const placed = await this.#place(made, signal, {
        original,
        notices,
        keepsShown,
        supersededId: this.#lastRerunId,
      });
      if (watch.aborted) return;
      if (placed.state === "done") this.#lastRerunId = made.value.id;
      // The user kept the run that this one would replace, and is not to be asked again at each save.
      else this.stopWatching();
    });
  }

  /** Such a pair needs the file's code to be compared, and borrows it from the run that is made. */
  #showsPairWithoutCode(): boolean {
    const { all, shown } = this.session.runs.state;
    return (
      shown.filter(({ bytes }) => !bytes).length > 1 && all.every(({ bytes, info }) => bytes || !info.hasCode)
    );
  }

  async #read(bytes: JobStatus<Uint8Array>, stem: string): Promise<JobStatus<Run>> {
    if (bytes.state !== "done") return bytes;
    try {
      return { state: "done", value: await this.session.runs.readBytes(`${stem}.replay`, bytes.value) };
    } catch (error) {
      return { state: "failed", message: describeFailure(error).message };
    }
  }

  /** It counts as cancelled where the user keeps an unsaved run instead. */
  async #place(
    made: JobStatus<Run>,
    signal: AbortSignal,
    { notices = [], ...placement }: Placement & { notices?: string[] },
  ): Promise<JobStatus<Run>> {
    const { runs, toasts } = this.session;
    if (made.state !== "done") return made;
    if (signal.aborted) runs.discard(made.value);
    if (signal.aborted || !(await runs.place(made.value, placement))) return { state: "cancelled" };
    const shown = runs.shown.find(({ id }) => id === made.value.id);
    if (notices.length > 0) toasts.inform(notices.join("\n"), shown);
    return made;
  }
}
