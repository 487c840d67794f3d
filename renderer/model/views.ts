// This is the path of every step and scrub. A change of the playhead, the selection or a list's scroll position asks
// for a fetch. Only one fetch runs at a time, with one message to each shown run's player and one answer from it, and
// it asks for the latest tick, so the ticks that a quick scrub passes are never simulated. The answers are published
// together, so the scenes are always of one playhead.
import { unpackDrawing } from "../protocol/packed-drawing.ts";
import type { FrameView, RowWindow, RunView, ViewRequest } from "../protocol/views.ts";
import { coalesce } from "./coalesce.ts";
import type { WorkerClient } from "./environment.ts";
import { onChange, Part } from "./part.ts";
import { describeFailure } from "./remedies.ts";
import type { Run, ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

const SLOW_SEEK_MS = 300;

export const FIRST_WINDOW: RowWindow = { start: 0, count: 64 };

export interface ShownView extends Omit<RunView, "frame"> {
  frame: FrameView;
  /** Where the playhead stood. */
  askedTick: number;
}

interface ViewsState {
  /** By run id. */
  views: Record<string, ShownView | undefined>;
  /** A seek that takes long enough to be worth showing. */
  slowSeek?: { tick: number; fraction: number };
}

type Needs = "runs" | "playback" | "selection" | "table" | "notes" | "preferences" | "toasts";

/** What is on the screen of each shown run: its picture, tree rows, table rows and watch values. */
export class Views extends Part<ViewsState, Needs> {
  readonly #request = coalesce(() => this.#fetchAll());
  /** The players whose frames are on the screen. A restarted one has yet to send its own. */
  readonly #answered = new WeakSet<WorkerClient>();
  readonly #treeWindows = new Map<string, RowWindow>();
  readonly #listeners: (() => void)[] = [];
  #pending: { tick: number; stop: AbortController } | undefined;
  #needsSnapshots = false;

  constructor(session: Pick<Session, Needs>) {
    super(session, { views: {} });
    const { runs, playback, selection, table, notes, preferences } = session;
    runs.onShownChange(() => this.#publish(runs.shown.map((run) => this.of(run))));
    onChange(
      [playback, selection, table, notes, preferences, runs],
      () => [
        playback.tick,
        selection.state,
        table.state,
        notes.state.watches,
        preferences.state.tab,
        ...runs.shown.map((run) => run.player),
      ],
      () => {
        if (this.#pending && this.#pending.tick !== playback.tick) this.#pending.stop.abort();
        this.#request();
      },
    );
    this.onFetched(() => runs.shown.forEach((run) => selection.moveTo(run, this.of(run)?.followed)));
  }

  get isFetching(): boolean {
    return this.#pending !== undefined;
  }

  of(run: Run): ShownView | undefined {
    return this.state.views[run.id];
  }

  onFetched(listener: () => void): void {
    this.#listeners.push(listener);
  }

  scrollTree(run: Run, window: RowWindow): void {
    this.#treeWindows.set(run.id, window);
    this.#request();
  }

  /** Whether each frame should bring its encoded state, which only the diff needs. */
  setNeedsSnapshots(isNeeded: boolean): void {
    this.#needsSnapshots = isNeeded;
    this.#request();
  }

  /** `views` are those of the shown runs, in their order. */
  #publish(views: (ShownView | undefined)[]): void {
    const entries = this.session.runs.shown.map(({ id }, index) => [id, views[index]]);
    this.set({ views: Object.fromEntries(entries), slowSeek: undefined });
  }

  async #fetchAll(): Promise<void> {
    const { runs, playback, selection, toasts } = this.session;
    const asked = runs.shown;
    const { tick, stop } = (this.#pending = { tick: playback.tick, stop: new AbortController() });
    const slow = setTimeout(() => this.set({ slowSeek: { tick, fraction: 0 } }), SLOW_SEEK_MS);
    const fetched = await Promise.all(asked.map((run) => this.#fetch(run, tick, stop.signal)));
    clearTimeout(slow);
    this.#pending = undefined;
    const { shown } = runs;
    const isCurrent =
      shown.length === asked.length && shown.every((run, at) => run.signal === asked[at].signal);
    if (!isCurrent || !fetched.every((view) => view !== "cancelled"))
      return this.set({ slowSeek: undefined });
    const isFirst = fetched[0] !== undefined && shown.every((run) => !this.of(run));
    this.#publish(fetched);
    for (const listener of this.#listeners) void toasts.reportErrors(listener, shown[0]);
    if (!isFirst) return;
    const expand = async (): Promise<void> =>
      selection.setExpanded(await shown[0].player.call("firstExpanded", undefined), true);
    void toasts.reportErrors(expand, shown[0]);
  }

  /** A run that fails keeps its last view, which carries its own tick. */
  async #fetch(
    run: ShownRun,
    tick: number,
    signal: AbortSignal,
  ): Promise<ShownView | undefined | "cancelled"> {
    const { runs, table } = this.session;
    const before = this.of(run);
    const onProgress = (fraction: number): void =>
      this.state.slowSeek && this.set({ slowSeek: { tick, fraction } });
    try {
      const request = this.#requestFor(run, tick);
      const view = await run.player.call("view", request, { signal, onProgress });
      if (request.table && view.table?.path !== undefined && !run.signal.aborted)
        table.keepList(request.table, view.table.path);
      const frame = view.frame
        ? { ...view.frame, picture: unpackDrawing(view.frame.picture) }
        : before?.frame;
      this.#answered.add(run.player);
      if (run.problem) runs.setProblem(run.id, undefined);
      return frame && { ...view, frame, askedTick: tick };
    } catch (error) {
      const problem = describeFailure(error);
      if (problem.code === "cancelled") return "cancelled";
      if (problem.message !== run.problem?.message) runs.setProblem(run.id, problem);
      return before;
    }
  }

  #requestFor(run: ShownRun, tick: number): ViewRequest {
    const { selection, table, notes, preferences } = this.session;
    const { expanded, path, anchors } = selection.state;
    const before = this.of(run);
    const withSnapshot = this.#needsSnapshots;
    return {
      tick,
      withSnapshot,
      skipFrame:
        this.#answered.has(run.player) &&
        before?.askedTick === tick &&
        (!withSnapshot || before.frame.snapshot !== undefined),
      tree: { expanded, selectedPath: path, window: this.#treeWindows.get(run.id) ?? FIRST_WINDOW },
      anchor: anchors?.[this.session.runs.shown.findIndex(({ id }) => id === run.id)],
      table: run.id === selection.activeRun.id ? table.query : undefined,
      watches:
        preferences.state.tab === "watches" ? notes.state.watches.map((watch) => watch.expression) : [],
    };
  }
}
