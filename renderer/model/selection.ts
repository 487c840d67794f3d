import { ancestorsOf } from "../protocol/paths.ts";
import { Part } from "./part.ts";
import { describeFailure } from "./remedies.ts";
import type { ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

interface SelectionState {
  path?: string;
  /** Which shown run is active: queries about the field go to it, and the table and the logs show it. */
  runIndex: number;
  /** The open objects of the state trees. */
  expanded: string[];
  /** Changes when the trees should scroll to the selected field. */
  revealCount: number;
}

type Needs = "runs" | "playback" | "toasts";

/** The selected field and the active run. */
export class Selection extends Part<SelectionState, Needs> {
  constructor(session: Pick<Session, Needs>) {
    super(session, { runIndex: 0, expanded: [], revealCount: 0 });
    session.runs.onShownChange(({ before, isFresh }) => {
      if (isFresh) return this.reset();
      // The active run stays active wherever it is shown. A run that takes its place becomes active.
      const { shown } = session.runs;
      const { runIndex } = this.state;
      const movedTo = shown.findIndex(({ id }) => id === before[runIndex]?.id);
      this.activate(movedTo >= 0 ? movedTo : runIndex < shown.length ? runIndex : 0);
    });
  }

  /** Ask only while a run is shown. */
  get activeRun(): ShownRun {
    const { shown } = this.session.runs;
    return shown[this.state.runIndex] ?? shown[0];
  }

  activate(runIndex: number): void {
    this.set({ runIndex });
  }

  activateNext(): void {
    this.activate((this.state.runIndex + 1) % this.session.runs.shown.length);
  }

  select(path: string | undefined, runIndex = this.state.runIndex): void {
    this.set({ path, runIndex, revealCount: this.state.revealCount + 1 });
  }

  setExpanded(paths: string[], isOpen: boolean): void {
    const others = this.state.expanded.filter((path) => !paths.includes(path));
    this.set({ expanded: isOpen ? [...others, ...paths] : others });
  }

  /** Selects a field and opens the tree down to it, at `tick` where one is given. */
  reveal(path: string, runIndex?: number, tick?: number): void {
    try {
      if (tick !== undefined) this.session.playback.seek(tick);
      this.setExpanded(ancestorsOf(path), true);
      this.select(path, runIndex);
    } catch (error) {
      // The path came from a worker, and may not parse.
      this.session.toasts.showError(describeFailure(error).message, this.activeRun);
    }
  }
}
