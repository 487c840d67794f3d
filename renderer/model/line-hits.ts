import { diffArrays } from "diff";
import type { Breakpoint, BreakpointHit, HitCounts } from "retick";
import { formatCount } from "../format.ts";
import { coalesce } from "./coalesce.ts";
import type { ArgsOf, Method, ResultOf, WorkerClient } from "./environment.ts";
import { type JobStatus, valueOf } from "./jobs.ts";
import { placeOf } from "./log-lines.ts";
import { latestOnly, onChange, Part } from "./part.ts";
import { withRemedy } from "./remedies.ts";
import type { ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";
import type { OpenFile } from "./source.ts";

/** Past this many changed lines, two builds of a file are not lined up. */
const MAX_CHANGED_LINES = 2000;

export interface TickCounts {
  open: OpenFile;
  tick: number;
  /** By shown run, in the lines of the open file. Absent for a run that lacks the tick, the file or code. */
  byRun: (JobStatus<HitCounts> | undefined)[];
}

export interface ShownHit {
  tick: number;
  /** The worker that holds its locals. */
  worker: WorkerClient;
  status: JobStatus<Omit<BreakpointHit, "locals">>;
}

interface LineHitsState {
  /** They stay until those of the next tick have come. */
  counts?: TickCounts;
  /** Of the selected line. */
  condition: string;
  hit?: ShownHit;
}

type Needs =
  | "environment"
  | "runs"
  | "playback"
  | "selection"
  | "preferences"
  | "jobs"
  | "toasts"
  | "dialogs"
  | "source";

/** For each line of one text that another has too: its number in the other. */
function sharedLines(from: string[], to: string[]): Map<number, number> {
  const numbers = new Map<number, number>();
  let [fromLine, toLine] = [1, 1];
  for (const { count, added, removed } of diffArrays(from, to, { maxEditLength: MAX_CHANGED_LINES }) ?? []) {
    for (let step = 0; step < count && !added && !removed; step++)
      numbers.set(fromLine + step, toLine + step);
    if (!added) fromLine += count;
    if (!removed) toLine += count;
  }
  return numbers;
}

/** While the Source panel is shown: how often its lines ran in the playhead's tick, and the hits of the selected one. */
export class LineHits extends Part<LineHitsState, Needs> {
  /** By the signal of the run. */
  readonly #workers = new WeakMap<AbortSignal, WorkerClient>();
  readonly #counting = latestOnly();
  readonly #showing = latestOnly();
  readonly #searching = latestOnly();
  /** The hit to show, if the playhead is at this tick. */
  #wanted = { tick: -1, index: 0 };

  constructor(session: Pick<Session, Needs>) {
    super(session, { condition: "" });
    const { runs, playback, selection, preferences, source } = session;
    const parts = [runs, playback, selection, preferences, source, this];
    const stillTick = (): number | false => source.isShown && playback.state.direction === 0 && playback.tick;
    const shownStates = (): unknown[] => [playback.state.revision, ...runs.shown.map((run) => run.player)];
    onChange(
      [source],
      () => [source.state.selected?.file, source.state.selected?.line],
      () => {
        this.#searching();
        this.#wanted = { tick: -1, index: 0 };
        this.set({ condition: "", hit: undefined });
      },
    );
    runs.onShownChange(() => this.set({ counts: undefined, hit: undefined }));
    onChange(
      parts,
      () => [stillTick(), source.state.open, ...shownStates()],
      () => {
        this.#counting();
        if (stillTick() !== false) this.#requestCounts();
      },
    );
    onChange(
      parts,
      () => [
        stillTick(),
        source.state.selected,
        this.state.condition,
        selection.activeRun?.id,
        ...shownStates(),
      ],
      () => {
        this.#showing();
        if (stillTick() !== false) this.#requestHit();
      },
    );
  }

  get breakpoint(): Breakpoint | undefined {
    const { selected } = this.session.source.state;
    return selected && { ...selected, condition: this.state.condition };
  }

  setCondition(condition: string): void {
    this.set({ condition: condition.trim() });
  }

  /** After the work has failed or was cancelled. */
  retry(): void {
    this.#requestCounts();
    this.#requestHit();
  }

  /** To the next or the previous hit, in this tick or another. */
  async step(backward: boolean): Promise<void> {
    const { playback, source } = this.session;
    const { tick } = playback;
    const hit = this.state.hit?.tick === tick ? valueOf(this.state.hit.status) : undefined;
    source.revealSelected();
    if (!hit) return;
    // A key may be pressed again before the last step has been answered.
    const current = this.#wanted.tick === tick ? Math.min(this.#wanted.index, hit.count - 1) : hit.index;
    const index = current + (backward ? -1 : 1);
    if (index < 0 || index >= hit.count)
      return this.goToTick(backward, backward ? Number.MAX_SAFE_INTEGER : 0);
    this.#wanted = { tick, index };
    this.#requestHit();
  }

  /** To the nearest tick after the playhead, or before it, in which the selected line ran. */
  async goToTick(backward: boolean, index = 0): Promise<void> {
    const { playback, selection, source, toasts, dialogs } = this.session;
    const { breakpoint } = this;
    if (!breakpoint) return;
    const run = selection.activeRun;
    const tick = playback.tickIn(run);
    const place = placeOf(breakpoint);
    source.revealSelected();
    const args = { replay: run.source.ref, breakpoint, tick, backward };
    const signal = this.#searching();
    const status = await dialogs.during(() =>
      this.#ask(run, `Looking for a hit of ${place}`, signal, "findHitTick", args),
    );
    if (status.state === "failed") toasts.showError(status.message, run);
    if (status.state !== "done" || signal.aborted) return;
    const { tick: found, sentences, remedyCode } = status.value;
    const where = `${backward ? "before" : "after"} tick ${formatCount(tick)}${breakpoint.condition ? " while the condition is true" : ""}`;
    const none =
      sentences.length > 0 ? `No hit of ${place} was found ${where}.` : `${place} does not run ${where}.`;
    const told = found === undefined ? [none, ...sentences] : sentences;
    if (told.length > 0) toasts.inform(withRemedy(told.join(" "), remedyCode), run);
    if (found === undefined) return;
    this.#wanted = { tick: found, index };
    playback.seek(found);
  }

  readonly #requestCounts = coalesce(async () => {
    const { runs, playback, source } = this.session;
    const { open } = source.state;
    const { tick } = playback;
    const signal = this.#counting();
    if (!open?.lines || !source.isShown) return;
    const byRun = await Promise.all(runs.shown.map((run) => this.#count(run, open, tick, signal)));
    if (!signal.aborted) this.set({ counts: { open, tick, byRun } });
  });

  async #count(
    run: ShownRun,
    open: OpenFile,
    tick: number,
    signal: AbortSignal,
  ): Promise<JobStatus<HitCounts> | undefined> {
    const { file, lines: shownLines = [] } = open;
    const replay = run.source.ref;
    if (!run.usesCode || tick < run.info.firstTick || tick > run.info.lastTick) return undefined;
    const ownLines =
      run.id === open.runId
        ? shownLines
        : await run.reader.call("sourceLines", { replay, file }).catch(() => undefined);
    if (!ownLines) return undefined;
    const status = await this.#ask(run, "Counting hits", signal, "countHits", { replay, file, tick });
    if (status.state !== "done" || ownLines === shownLines) return status;
    const numbers = sharedLines(ownLines, shownLines);
    const lines = status.value.lines.flatMap(({ line, counts }) =>
      numbers.has(line) ? { line: numbers.get(line)!, counts } : [],
    );
    return { state: "done", value: { ...status.value, lines } };
  }

  readonly #requestHit = coalesce(async () => {
    const { playback, selection, source } = this.session;
    const { breakpoint } = this;
    const signal = this.#showing();
    if (!breakpoint || !source.isShown) return;
    const run = selection.activeRun;
    if (!run.usesCode) return this.set({ hit: undefined });
    const tick = playback.tickIn(run);
    if (this.#wanted.tick !== tick) this.#wanted = { tick, index: 0 };
    const args = { replay: run.source.ref, breakpoint, ...this.#wanted };
    const worker = this.#workerOf(run);
    const status = await this.#ask(run, `Running to ${placeOf(breakpoint)}`, signal, "showHit", args);
    if (!signal.aborted) this.set({ hit: { tick, worker, status } });
  });

  #workerOf(run: ShownRun): WorkerClient {
    if (!this.#workers.has(run.signal)) {
      const worker = this.session.environment.startWorker([run.source], { hasWatchdog: true });
      run.signal.addEventListener("abort", () => worker.end());
      this.#workers.set(run.signal, worker);
    }
    return this.#workers.get(run.signal)!;
  }

  async #ask<Name extends Method>(
    run: ShownRun,
    label: string,
    signal: AbortSignal,
    method: Name,
    args: ArgsOf<Name>,
  ): Promise<JobStatus<ResultOf<Name>>> {
    if (run.signal.aborted) return { state: "cancelled" };
    const worker = this.#workerOf(run);
    const { status, hasEnded } = await this.session.jobs.runOn(worker, { label, signal }, method, args);
    if (hasEnded && this.#workers.get(run.signal) === worker) this.#workers.delete(run.signal);
    return status;
  }
}
