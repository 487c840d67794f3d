import { ancestorsOf, moveOpenRows } from "../protocol/paths.ts";
import type { Followed, SelectionAnchor } from "../protocol/views.ts";
import { withExpanded } from "./expanded-paths.ts";
import { Part } from "./part.ts";
import { describeFailure } from "./remedies.ts";
import type { ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

interface SelectionState {
  /** Where the selected field is in the active run. It is absent at a tick that lacks its object. */
  path?: string;
  /** Where it was selected, in each shown run. */
  anchors?: SelectionAnchor[];
  /** By run id: where it has been followed to, if its object has no id. */
  followed: Record<string, string | undefined>;
  /** Which shown run is active: queries about the field go to it, and the table and the logs show it. */
  runIndex: number;
  /** The open objects of the state trees. */
  expanded: string[];
  /** Changes when the trees should scroll to the selected field. */
  revealCount: number;
}

interface Meaning {
  tick?: number;
  paths?: string[];
}

type Needs = "runs" | "playback" | "views" | "toasts";

/** The selected field and the active run. */
export class Selection extends Part<SelectionState, Needs> {
  constructor(session: Pick<Session, Needs>) {
    super(session, { runIndex: 0, expanded: [], revealCount: 0, followed: {} });
    session.runs.onShownChange(({ before, isFresh }) => {
      if (isFresh) return this.reset();
      // The active run stays active wherever it is shown. A run that takes its place becomes active.
      const { shown } = session.runs;
      const { runIndex } = this.state;
      const movedTo = shown.findIndex(({ id }) => id === before[runIndex]?.id);
      this.select(this.state.path, movedTo >= 0 ? movedTo : runIndex < shown.length ? runIndex : 0);
    });
  }

  /** Ask only while a run is shown. */
  get activeRun(): ShownRun {
    const { shown } = this.session.runs;
    return shown[this.state.runIndex] ?? shown[0];
  }

  pathIn({ id }: ShownRun): string | undefined {
    const { followed, path } = this.state;
    return Object.hasOwn(followed, id) ? followed[id] : path;
  }

  activate(runIndex: number): void {
    const run = this.session.runs.shown.at(runIndex);
    this.set({ runIndex, path: run ? this.pathIn(run) : this.state.path });
  }

  activateNext(): void {
    this.activate((this.state.runIndex + 1) % this.session.runs.shown.length);
  }

  /** `tick` is that of the state in which `path` is meant, and `paths` has it for a run where it is another. */
  select(path: string | undefined, runIndex = this.state.runIndex, { tick, paths }: Meaning = {}): void {
    const { runs, views } = this.session;
    const revealCount = this.state.revealCount + 1;
    const anchors =
      path === undefined
        ? undefined
        : runs.shown.map((run, index) => ({
            id: revealCount,
            path: paths?.[index] ?? path,
            tick: tick ?? views.of(run)?.frame.tick,
          }));
    this.set({ path, runIndex, revealCount, anchors, followed: {} });
  }

  /** Moves the selection to where a run's player has found the selected object. */
  moveTo(run: ShownRun, found: Followed | undefined): void {
    const { revealCount, followed, expanded, path } = this.state;
    if (
      found?.anchorId !== revealCount ||
      (Object.hasOwn(followed, run.id) && followed[run.id] === found.path)
    )
      return;
    const own = { path: found.path, expanded: moveOpenRows(expanded, path, found) };
    this.set({ followed: { ...followed, [run.id]: found.path }, ...(run.id === this.activeRun.id && own) });
  }

  setExpanded(paths: string[], isOpen: boolean): void {
    this.set({ expanded: withExpanded(this.state.expanded, paths, isOpen) });
  }

  /** Selects a field and opens the tree down to it, at `tick` where one is given. */
  reveal(path: string, runIndex?: number, tick?: number, paths?: string[]): void {
    try {
      if (tick !== undefined) this.session.playback.seek(tick);
      this.setExpanded(ancestorsOf(path), true);
      this.select(path, runIndex, { tick, paths });
    } catch (error) {
      // The path came from a worker, and may not parse.
      this.session.toasts.showError(describeFailure(error).message, this.activeRun);
    }
  }
}
