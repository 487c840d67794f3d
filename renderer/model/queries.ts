import type { SimulationBundle } from "retick";
import { formatCount } from "../format.ts";
import type { Finding, SearchAnswer, TickRange, TrailPoint } from "../protocol/views.ts";
import { valueOf, type JobStatus } from "./jobs.ts";
import { latestOnly, Part } from "./part.ts";
import { withRemedy } from "./remedies.ts";
import type { ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

/** How often a step that did not pause is repeated, and for how long. */
const ATTACH_MS = { retry: 300, limit: 20_000 };
const NO_PAUSE =
  "The debugger did not pause. Open the developer tools, check that breakpoints are active there, and try again.";

interface QueriesState {
  lastWrite?: { path: string; runId: string; status: JobStatus<Finding> };
  /** What Run until was last asked, to offer it again. */
  lastCondition: string;
}

type Needs =
  "environment" | "runs" | "playback" | "selection" | "preferences" | "jobs" | "toasts" | "dialogs";

const beyond = (tick: number, backward: boolean): string =>
  `${backward ? "before" : "after"} tick ${formatCount(tick)}`;

const withCaveat = (text: string, { sentences, remedyCode }: SearchAnswer): string =>
  withRemedy([text, ...sentences].join(" "), remedyCode);

/** What the user asks of one run, which is the active one unless it is given. */
export class Queries extends Part<QueriesState, Needs> {
  readonly #blaming = latestOnly();
  readonly #searching = latestOnly();
  readonly #debugging = latestOnly();

  constructor(session: Pick<Session, Needs>) {
    super(session, { lastCondition: "" });
    const { runs } = session;
    runs.onShownChange(() => {
      if (runs.shown.some(({ id }) => id === this.state.lastWrite?.runId)) return;
      this.#blaming();
      this.set({ lastWrite: undefined });
    });
  }

  async findLastWrite(path: string): Promise<void> {
    const { playback, selection, preferences, jobs, dialogs } = this.session;
    const signal = this.#blaming();
    const run = selection.activeRun;
    this.set({ lastWrite: { path, runId: run.id, status: { state: "running" } } });
    preferences.showTab("write");
    const job = { label: `Tracing writes to ${path}`, runs: [run], signal, keepsWorker: true };
    const args = { replay: run.source.ref, path, tick: playback.tickIn(run) };
    const status = await dialogs.during(() => jobs.run(job, "blame", args));
    if (!signal.aborted) this.set({ lastWrite: { path, runId: run.id, status } });
  }

  async goToChange(path: string, backward: boolean): Promise<void> {
    const { playback, selection, jobs, toasts, dialogs } = this.session;
    const run = selection.activeRun;
    const tick = playback.tickIn(run);
    const job = {
      label: `Looking for a change of ${path}`,
      runs: [run],
      signal: this.#searching(),
      keepsWorker: true,
    };
    const args = { replay: run.source.ref, path, tick, backward };
    const status = await dialogs.during(() => jobs.run(job, "findChange", args));
    if (status.state === "failed") toasts.showError(status.message, run);
    if (status.state !== "done") return;
    const answer = status.value;
    if (answer.tick !== undefined) return this.#goTo(answer.tick, answer, "shows a change", run);
    const text = answer.isComplete
      ? `\`${path}\` does not change ${beyond(tick, backward)}.`
      : `No change of \`${path}\` was found ${beyond(tick, backward)}.`;
    toasts.inform(withCaveat(text, answer), run);
  }

  async runUntil(expression: string, backward: boolean, signal: AbortSignal): Promise<JobStatus<unknown>> {
    const { playback, selection, jobs } = this.session;
    const run = selection.activeRun;
    const tick = playback.tickIn(run);
    this.set({ lastCondition: expression });
    const args = { replay: run.source.ref, expression, tick, backward };
    const status = await jobs.run(
      { label: "Running", runs: [run], signal, keepsWorker: true },
      "findTick",
      args,
    );
    if (status.state !== "done") return status;
    const answer = status.value;
    if (answer.tick !== undefined) {
      this.#goTo(answer.tick, answer, "meets the condition", run);
      return status;
    }
    const text =
      answer.sentences.length === 0
        ? `The condition is not true at any tick ${beyond(tick, backward)}.`
        : `No tick that meets the condition was found ${beyond(tick, backward)}.`;
    return { state: "failed", message: withCaveat(text, answer) };
  }

  /** A tick on the way that could not be read may be the true answer. */
  #goTo(tick: number, answer: SearchAnswer, finding: string, run: ShownRun): void {
    const { playback, toasts } = this.session;
    playback.seek(tick);
    if (!answer.isComplete)
      toasts.inform(
        withCaveat(`Tick ${formatCount(tick)} ${finding}, but a nearer tick may too.`, answer),
        run,
      );
  }

  /**
   * Runs a tick's step again in a worker of its own, where the debugger cannot affect what is shown. DevTools attach to
   * workers some time after they open, and no event says when, so the step is repeated until it pauses.
   */
  async debugTick(
    run = this.session.selection.activeRun,
    wantedTick = this.session.playback.tickIn(run),
  ): Promise<void> {
    const { environment, jobs, toasts } = this.session;
    const tick = Math.max(wantedTick, run.info.firstTick + 1);
    const job = {
      label: `Debugging tick ${formatCount(tick)}`,
      runs: [run],
      signal: this.#debugging(),
      mayPause: true,
    };
    await toasts.reportErrors(async () => {
      const isOpen = await environment.host.openDevTools();
      const giveUpMs = Date.now() + (isOpen ? ATTACH_MS.limit : 0);
      for (;;) {
        const status = await jobs.run(job, "debugTick", { replay: run.source.ref, tick });
        if (status.state === "failed") toasts.showError(status.message, run);
        if (status.state !== "done" || status.value.hasPaused) return;
        if (Date.now() >= giveUpMs) return toasts.inform(NO_PAUSE);
        await new Promise((resolve) => setTimeout(resolve, ATTACH_MS.retry));
      }
    }, run);
  }

  /** Where a drawn object is over a range of ticks. Undefined if that could not be found. */
  async traceTrail(
    run: ShownRun,
    subject: { path: string; tick: number; view?: SimulationBundle },
    range: TickRange,
    signal: AbortSignal,
  ): Promise<TrailPoint[] | undefined> {
    const job = { label: "Tracing the trail", runs: [run], signal };
    return valueOf(await this.session.jobs.run(job, "trail", { replay: run.source.ref, ...subject, range }));
  }

  async copyPath(path: string): Promise<void> {
    await this.session.environment.host.copyText(path);
    this.session.toasts.inform(`Copied \`${path}\``);
  }

  copyValue(path: string): Promise<void> {
    const { environment, selection, toasts } = this.session;
    const run = selection.activeRun;
    return toasts.reportErrors(async () => {
      const { json, tick, status } = await run.player.call("valueJson", { path });
      await environment.host.copyText(String(json));
      toasts.inform(`Copied the value of \`${path}\` at tick ${tick} (${status}) of ${run.name}`, run);
    }, run);
  }
}
