import { create } from "zustand";
import type { FrameView, RowWindow, RunView } from "../protocol/views.ts";

export interface ShownView extends Omit<RunView, "frame"> {
  frame: FrameView;
  /** Where the playhead stood. */
  askedTick: number;
}

interface ViewsState {
  /** By run id. The runs' views change together, so they are of one playhead. */
  views: Record<string, ShownView | undefined>;
  /** A seek that takes long enough to be worth showing. */
  slowSeek?: { tick: number; fraction: number };
}

export const useViews = create<ViewsState>(() => ({ views: {} }));

export const FIRST_WINDOW: RowWindow = { start: 0, count: 64 };

interface WindowsState {
  /** By run id. */
  trees: Record<string, RowWindow | undefined>;
  diff: RowWindow;
  /** Set while the table is on the screen. */
  table?: { window: RowWindow };
}

/** The rows that the lists have scrolled to. */
export const useWindows = create<WindowsState>(() => ({ trees: {}, diff: FIRST_WINDOW }));
