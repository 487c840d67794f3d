// This is the path of every step and scrub. A change of the playhead, the selection or a list's scroll position asks
// for a fetch. Only one fetch runs at a time, with one message to each shown run's player and one answer from it, and
// it asks for the latest tick, so the ticks that a quick scrub passes are never simulated. The answers are published
// together, so the scenes are of one playhead. Only a run that is late is left behind, and catches up by itself.
import { unpackDrawing } from "../protocol/packed-drawing.ts";
import type { FrameView, RowWindow, RunView, ViewRequest } from "../protocol/views.ts";
import { coalesce } from "./coalesce.ts";
import type { CallOptions, WorkerClient } from "./environment.ts";
import { onChange, Part } from "./part.ts";
import { describeFailure } from "./remedies.ts";
import type { RenderedFrame } from "./rendered-frame.ts";
import type { Run, ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

const SLOW_SEEK_MS = 300;

export const FIRST_WINDOW: RowWindow = { start: 0, count: 64 };

export interface ShownView extends Omit<RunView, "frame"> {
  frame: RenderedFrame;
  /** As the player gave it, without the game's own picture. */
  playerFrame: FrameView;
  /** Where the playhead stood. */
  askedTick: number;
  /** The playback's, at that time. */
  revision: number;
  /** The playhead and the other run have moved on, and this one has yet to follow. */
  isBehind?: boolean;
}

/** One question to one run's player. */
interface Fetch {
  run: ShownRun;
  tick: number;
  stop: AbortController;
  done: Promise<void>;
  fraction: number;
  isDone?: boolean;
  view?: ShownView | "cancelled";
  /** Something else has been asked for meanwhile. */
  isOutdated?: boolean;
  /** It was asked before the rows that open at first were known. */
  lacksFirstRows: boolean;
}

interface ViewsState {
  /** By run id. */
  views: Record<string, ShownView | undefined>;
  /** A seek that takes long enough to be worth showing. */
  slowSeek?: { tick: number; fraction: number };
  /** The first view is shown, and some of its rows are about to open. */
  isOpeningRows?: boolean;
}

type Needs = "runs" | "playback" | "selection" | "table" | "notes" | "preferences" | "pictures" | "toasts";

/** What is on the screen of each shown run: its picture, tree rows, table rows and watch values. */
export class Views extends Part<ViewsState, Needs> {
  readonly #request = coalesce(() => this.#fetchAll());
  /** The players whose frames are on the screen. A restarted one has yet to send its own. */
  readonly #answered = new WeakSet<WorkerClient>();
  readonly #treeWindows = new Map<string, RowWindow>();
  readonly #listeners: (() => void)[] = [];
  /** The fetches that outlasted `SLOW_SEEK_MS`. Their players are asked nothing more until they answer. */
  readonly #late = new Map<WorkerClient, Fetch>();
  #pending: Fetch[] = [];
  #needsSnapshots = false;
  #asksFirstRows = false;

  constructor(session: Pick<Session, Needs>) {
    super(session, { views: {} });
    const { runs, playback, selection, table, notes, preferences, pictures } = session;
    runs.onShownChange(() => this.#publish(runs.shown.map((run) => this.of(run))));
    onChange(
      [runs],
      () => runs.shown.map((run) => run.problem),
      () => this.set({ slowSeek: this.#slowSeek() }),
    );
    onChange(
      [playback, selection, table, notes, preferences, pictures, runs],
      () => [
        playback.tick,
        playback.state.revision,
        selection.state,
        table.state,
        notes.state.watches,
        preferences.state.tab,
        pictures.state.revision,
        ...runs.shown.map((run) => run.player),
      ],
      () => {
        for (const { tick, stop } of [...this.#pending, ...this.#late.values()])
          if (tick !== playback.tick) stop.abort();
        this.#request();
      },
    );
    this.onFetched(() => runs.shown.forEach((run) => selection.moveTo(run, this.of(run)?.followed)));
  }

  get isFetching(): boolean {
    return this.#pending.length > 0 || this.#slowSeek() !== undefined;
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
    this.set({ views: Object.fromEntries(entries), slowSeek: this.#slowSeek() });
  }

  #slowSeek(): ViewsState["slowSeek"] {
    const late = this.session.runs.shown
      .flatMap((run) => (run.problem ? [] : (this.#late.get(run.player) ?? [])))
      .at(0);
    return late && { tick: late.tick, fraction: late.fraction };
  }

  async #fetchAll(): Promise<void> {
    const { runs, playback } = this.session;
    for (const late of this.#late.values()) late.isOutdated = true;
    const fetches = runs.shown
      .filter((run) => !this.#late.has(run.player))
      .map((run) => this.#start(run, playback.tick));
    this.#pending = fetches;
    let slow: ReturnType<typeof setTimeout> | undefined;
    await Promise.race([
      Promise.all(fetches.map(({ done }) => done)),
      new Promise((resolve) => (slow = setTimeout(resolve, SLOW_SEEK_MS))),
    ]);
    clearTimeout(slow);
    this.#pending = [];
    for (const fetch of fetches.filter(({ isDone }) => !isDone)) {
      this.#late.set(fetch.run.player, fetch);
      void fetch.done.then(() => {
        this.#late.delete(fetch.run.player);
        this.#show([fetch]);
        if (fetch.isOutdated) this.#request();
      });
    }
    this.#show(fetches.filter(({ isDone }) => isDone));
  }

  #start(run: ShownRun, tick: number): Fetch {
    const onProgress = (fraction: number): void => {
      fetch.fraction = fraction;
      if (this.state.slowSeek) this.set({ slowSeek: this.#slowSeek() });
    };
    const stop = new AbortController();
    const done = this.#fetch(run, tick, { signal: stop.signal, onProgress }).then((view) => {
      Object.assign(fetch, { view, isDone: true });
    });
    const fetch: Fetch = { run, tick, stop, done, fraction: 0, lacksFirstRows: this.#asksFirstRows };
    return fetch;
  }

  #show(fetches: Fetch[]): void {
    const { runs, playback, toasts } = this.session;
    const { shown } = runs;
    const isCurrent = ({ run, view }: Fetch): boolean => view !== "cancelled" && !run.signal.aborted;
    if (fetches.length === 0 || !fetches.every(isCurrent)) return this.set({ slowSeek: this.#slowSeek() });
    const { tick } = fetches[0];
    const hadNoView = shown.every((run) => !this.of(run));
    if (hadNoView) this.set({ isOpeningRows: true });
    this.#publish(
      shown.map((run) => {
        const fetch = fetches.find((each) => each.run.signal === run.signal);
        const view = (fetch ? fetch.view : this.of(run)) as ShownView | undefined;
        const isBehind = fetch
          ? fetch.isOutdated && shown.length > 1 && tick !== playback.tick
          : this.#late.has(run.player) && view?.askedTick !== tick;
        return view && isBehind ? { ...view, isBehind } : view;
      }),
    );
    for (const listener of this.#listeners) void toasts.reportErrors(listener, shown[0]);
    const first = hadNoView ? shown.find((run) => this.of(run)) : undefined;
    if (first) void toasts.reportErrors(() => this.#openFirstRows(first), first);
    else if (this.state.isOpeningRows && !fetches.every((fetch) => fetch.lacksFirstRows))
      this.set({ isOpeningRows: false });
  }

  async #openFirstRows(run: ShownRun): Promise<void> {
    this.#asksFirstRows = true;
    try {
      this.session.selection.setExpanded(await run.player.call("firstExpanded", undefined), true);
    } finally {
      this.#asksFirstRows = false;
      this.#request();
    }
  }

  /** A run that fails keeps its last view, which carries its own tick. */
  async #fetch(
    run: ShownRun,
    tick: number,
    options: CallOptions<unknown>,
  ): Promise<ShownView | undefined | "cancelled"> {
    const { runs, table, pictures } = this.session;
    const before = this.of(run);
    const { revision } = this.session.playback.state;
    try {
      const request = this.#requestFor(run, tick);
      pictures.prepare(run, tick);
      const view = await run.player.call("view", request, options);
      if (request.table && view.table?.path !== undefined && !run.signal.aborted)
        table.keepList(request.table, view.table.path);
      const playerFrame = view.frame
        ? { ...view.frame, picture: unpackDrawing(view.frame.picture) }
        : before?.playerFrame;
      this.#answered.add(run.player);
      if (run.problem) runs.setProblem(run.id, undefined);
      if (!playerFrame) return undefined;
      return {
        ...view,
        playerFrame,
        frame: await pictures.addTo(playerFrame, run, before?.frame),
        askedTick: tick,
        revision,
      };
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
        before.revision === this.session.playback.state.revision &&
        (!withSnapshot || before.frame.snapshot !== undefined),
      tree: { expanded, selectedPath: path, window: this.#treeWindows.get(run.id) ?? FIRST_WINDOW },
      anchor: anchors?.[this.session.runs.shown.findIndex(({ id }) => id === run.id)],
      table: run.id === selection.activeRun.id ? table.query : undefined,
      watches:
        preferences.state.tab === "watches" ? notes.state.watches.map((watch) => watch.expression) : [],
    };
  }
}
