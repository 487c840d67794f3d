import { addPictures, type Subtree } from "#internal";
import { diffFormatOfFileName, type Drawing, type Snapshot } from "retick";
import { formatCount, plural, stemOf } from "../format.ts";
import type { DiffRow, DiffSettings, RowPage, RowWindow, Status } from "../protocol/views.ts";
import { coalesce } from "./coalesce.ts";
import type { WorkerClient } from "./environment.ts";
import { refOf } from "./loans.ts";
import { latestOnly, onChange, Part } from "./part.ts";
import { describeFailure } from "./remedies.ts";
import type { Run, ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";
import { FIRST_WINDOW } from "./views.ts";

/** The marks of an earlier tick may stay during a quick diff, which avoids flicker, but not during a slow one. */
const STALE_MARKS_MS = 100;
const NO_PATHS: ReadonlySet<string> = new Set();

const EXPORTED_PICTURE = { width: 672, height: 420 };
const EXPORT_FILTERS = [
  { name: "Web page", extensions: ["html"] },
  { name: "JSON", extensions: ["json"] },
  { name: "Text", extensions: ["txt"] },
  { name: "CSV", extensions: ["csv"] },
  { name: "JSON Patch", extensions: ["patch"] },
];

export interface DiffSide {
  name: string;
  tick: number;
  status: Status;
  snapshot: Snapshot;
}

export interface ShownDiff {
  sides: [DiffSide, DiffSide];
  page: RowPage<DiffRow>;
  /** Set for a large diff. */
  subtrees?: Subtree[];
}

interface DiffState {
  /** A state that the playhead's is compared with, in place of the other run's. */
  pinned?: DiffSide & { runId: string; drawing?: Drawing };
  diff?: ShownDiff;
  error?: string;
  /** Why the playhead has no two states to compare. */
  gap?: string;
  /** Those paths on the screen at or under which the two states differ. */
  differing: ReadonlySet<string>;
  /** The same for B, where elements of lists have moved. */
  differingInB?: ReadonlySet<string>;
}

type Needs =
  | "environment"
  | "runs"
  | "playback"
  | "selection"
  | "views"
  | "notes"
  | "jobs"
  | "toasts"
  | "dialogs"
  | "thumbnails";

/**
 * The diff of two states: those of A and B at the playhead, or a pinned one and the playhead's. It follows the views
 * in a worker of its own, so that a large one never holds up the scenes.
 */
export class Diff extends Part<DiffState, Needs> {
  readonly #request = coalesce(() => this.#fetch());
  readonly #pinning = latestOnly();
  #worker: WorkerClient | undefined;
  /** What the worker compared last, and so need not be sent again. */
  #compared: { sides: DiffSide[]; settings: DiffSettings } | undefined;
  #window = FIRST_WINDOW;

  constructor(session: Pick<Session, Needs>) {
    super(session, { differing: NO_PATHS });
    const { runs, views, notes } = session;
    runs.onShownChange(() => {
      this.#stopWorker();
      this.#restart(undefined);
    });
    onChange([views, notes], () => [views.state.views, notes.state.diffSettings], this.#request);
  }

  get isShown(): boolean {
    return this.session.runs.shown.length > 1 || this.state.pinned !== undefined;
  }

  /** The paths to mark in a run's tree and scene. While a tick is pinned, the other run is not part of the diff. */
  differingIn(run: Run): ReadonlySet<string> {
    const { pinned, differing, differingInB = differing } = this.state;
    if (pinned) return pinned.runId === run.id ? differingInB : NO_PATHS;
    return run.id === this.session.runs.shown.at(0)?.id ? differing : differingInB;
  }

  /** The drawing of the state that a run's shown one is compared with. */
  drawingComparedWith(run: Run): Drawing | undefined {
    const { pinned } = this.state;
    if (pinned) return pinned.runId === run.id ? pinned.drawing : undefined;
    const { runs, views } = this.session;
    const other = runs.shown.find(({ id }) => id !== run.id);
    const frame = other && views.of(other)?.frame;
    return frame?.tick === views.of(run)?.frame.tick ? frame?.picture : undefined;
  }

  /** Pins the active run's shown state, to compare other ticks of that run with it. */
  async togglePin(): Promise<void> {
    if (this.state.pinned) return this.unpin();
    const run = this.session.selection.activeRun;
    const signal = this.#pinning();
    await this.session.toasts.reportErrors(async () => {
      const frame = this.session.views.of(run)?.frame;
      const state = await run.player.call("shownSnapshot", undefined);
      const drawing = frame?.tick === state.tick ? frame.picture : undefined;
      if (!signal.aborted) this.#restart({ ...state, name: run.name, runId: run.id, drawing });
    }, run);
  }

  unpin(): void {
    this.#restart(undefined);
  }

  scroll(window: RowWindow): void {
    this.#window = window;
    this.#request();
  }

  export(): Promise<void> {
    const { environment, playback, notes, jobs, toasts, dialogs } = this.session;
    const { pinned } = this.state;
    const runs = this.#comparedRuns();
    return dialogs.during(async () => {
      const suggestedName = `${stemOf(runs[0].name)}-diff.html`;
      const target = await environment.host.chooseSaveTarget({ suggestedName, filters: EXPORT_FILTERS });
      if (!target) return;
      const format = diffFormatOfFileName(target.name);
      if (!format)
        throw new Error(
          `${target.name} was not written, because its extension is not a known format. Use .html, .json, .txt, .csv or .patch.`,
        );
      const status = await jobs.run({ label: "Exporting the diff", runs }, "exportDiff", {
        runs: runs.map(refOf),
        tick: playback.tick,
        pinnedTick: pinned?.tick,
        format,
        settings: notes.state.diffSettings,
      });
      if (status.state === "failed") throw new Error(`${target.name} was not written. ${status.message}`);
      if (status.state !== "done") return;
      const { text, tick, differing, changeCount, filterNotice, remedyCode } = status.value;
      const sides = [
        { run: runs[0], tick: pinned?.tick ?? tick },
        { run: runs.at(-1)!, tick },
      ];
      const urls = format === "html" ? await this.#paintForExport(sides, differing) : undefined;
      await target.write(new TextEncoder().encode(urls ? addPictures(text, urls) : text));
      playback.seek(tick);
      const exported = `Exported ${plural(changeCount, "change")} at tick ${formatCount(tick)} to ${target.name}`;
      const standIn =
        remedyCode === "give-code" && "The first difference cannot be shown without the run's code.";
      toasts.inform([exported, standIn, filterNotice].filter(Boolean).join("\n"));
    });
  }

  /** Undefined where the user cancels, and the page then goes without pictures. */
  #paintForExport(
    sides: { run: ShownRun; tick: number }[],
    touched: ReadonlySet<string>[],
  ): Promise<(string | undefined)[] | undefined> {
    const { jobs, thumbnails } = this.session;
    return jobs.during("Rendering pictures for the export", (signal) =>
      Promise.all(
        sides.map(async ({ run, tick }, side) => {
          const differing = touched[side] ?? touched[0];
          const picture = await thumbnails.paint(run, tick, { size: EXPORTED_PICTURE, differing, signal });
          return picture?.tick === tick ? picture.url : undefined;
        }),
      ),
    );
  }

  /** Drops the rows, marks and messages of the states that were compared so far. */
  #restart(pinned: DiffState["pinned"]): void {
    this.#pinning();
    this.reset({ pinned });
    this.session.views.setNeedsSnapshots(this.isShown);
    this.#request();
  }

  #stopWorker(): void {
    this.#worker?.end();
    this.#worker = this.#compared = undefined;
  }

  #comparedRuns(): ShownRun[] {
    const { pinned } = this.state;
    return this.session.runs.shown.filter((run) => !pinned || run.id === pinned.runId);
  }

  /** The two states to compare, or why there are none. */
  #wantedSides(): [DiffSide, DiffSide] | string | undefined {
    const { pinned } = this.state;
    const runs = this.#comparedRuns();
    const sides = runs.map((run): DiffSide | undefined => {
      const frame = this.session.views.of(run)?.frame;
      return (
        frame?.snapshot && {
          name: run.name,
          tick: frame.tick,
          status: frame.status,
          snapshot: frame.snapshot,
        }
      );
    });
    const [a, b] = pinned ? [pinned, ...sides] : sides;
    if (a && b) return runs.map((run) => this.#gapIn(run)).find(Boolean) ?? [a, b];
    const stuck = runs.find((run, index) => run.problem && !sides[index]);
    return stuck && `${stuck.name} has no state to show.`;
  }

  /** A run that cannot show the playhead's tick shows another, which must not be compared in its place. */
  #gapIn(run: ShownRun): string | undefined {
    const { frame, askedTick, isBehind } = this.session.views.of(run)!;
    const { firstTick, lastTick } = run.info;
    if (askedTick < firstTick || askedTick > lastTick)
      return `${run.name} has ticks ${formatCount(firstTick)} to ${formatCount(lastTick)}.`;
    if (run.problem) return `${run.name} has no state to show.`;
    if (isBehind) return `${run.name} is still being simulated up to this tick.`;
    if (frame.tick === askedTick) return undefined;
    if (run.info.dumpedRanges)
      return `The dump of ${run.name} does not contain tick ${formatCount(askedTick)}.`;
    const reason = run.usesCode
      ? "the borrowed code does not reproduce it"
      : "there is no code to simulate it";
    return `${run.name} does not store the state of tick ${formatCount(askedTick)}, and ${reason}.`;
  }

  #pathsOnScreen(): string[] {
    const paths = new Set<string>();
    for (const run of this.#comparedRuns()) {
      const view = this.session.views.of(run);
      const { shapes = [], solids = [] } = view?.frame.picture ?? {};
      for (const { path } of [...(view?.tree.rows ?? []), ...shapes, ...solids]) if (path) paths.add(path);
    }
    return [...paths];
  }

  #cellsOnScreen(): { path: string; start: number; count: number } | undefined {
    const { views, selection } = this.session;
    const { path, cells } = views.of(selection.activeRun)?.table ?? {};
    return cells && { path: path!, start: cells.start, count: cells.cells.length };
  }

  async #fetch(): Promise<void> {
    if (!this.isShown) return;
    const { pinned, diff, gap, error } = this.state;
    const sides = this.#wantedSides();
    if (typeof sides !== "object") {
      if (diff || error || gap !== sides) this.reset({ pinned, gap: sides });
      return;
    }
    const settings = this.session.notes.state.diffSettings;
    const isCompared =
      this.#compared?.settings === settings &&
      this.#compared.sides.every((side, index) => side.snapshot === sides[index].snapshot);
    const stale = setTimeout(
      () => !isCompared && this.set({ differing: NO_PATHS, differingInB: undefined }),
      STALE_MARKS_MS,
    );
    const worker = (this.#worker ??= this.session.environment.startWorker([], { hasWatchdog: false }));
    try {
      const { page, subtrees, differing, differingInB } = await worker.call("diffView", {
        compared: isCompared ? undefined : { snapshots: sides.map((side) => side.snapshot), settings },
        window: this.#window,
        paths: this.#pathsOnScreen(),
        cells: this.#cellsOnScreen(),
      });
      if (worker !== this.#worker) return;
      this.#compared = { sides, settings };
      if (pinned === this.state.pinned)
        this.reset({
          pinned,
          diff: { sides, page, subtrees },
          differing: new Set(differing),
          differingInB: differingInB && new Set(differingInB),
        });
    } catch (thrown) {
      if (worker !== this.#worker) return;
      this.#stopWorker();
      if (pinned === this.state.pinned) this.reset({ pinned, error: describeFailure(thrown).message });
    } finally {
      clearTimeout(stale);
    }
  }
}
