// The Inputs, Events and Console panels each show a log: entries by tick, whose values open as trees.
import type { RowPage, RowWindow, TreeRow } from "./rows.ts";

/**
 * The entries that the user has opened, by id, each with the paths that are open inside its value. A console
 * group that starts open is listed when the user has closed it.
 */
export type ToggledEntries = Record<number, string[]>;

export interface LogQuery {
  filter: string;
  toggled: ToggledEntries;
  window: RowWindow;
  /** The playhead. */
  tick: number;
}

interface RowOfEntry {
  id: number;
  tick: number;
  /** The count of console groups around the entry. */
  depth: number;
}

export interface EntryRow<Line> extends RowOfEntry {
  line: Line;
  /** Absent where there is nothing to open. */
  expanded?: boolean;
  /** The query's `toggled` listed the entry. */
  isToggled: boolean;
  /** The field in which the filter found a word that the line does not show. */
  match?: string;
}

export interface FieldRow extends RowOfEntry {
  field: TreeRow;
}

export type LogRow<Line> = EntryRow<Line> | FieldRow;

export interface LogPage<Line> extends RowPage<LogRow<Line>> {
  /** The entries that pass the filter, or all of them. `total` counts the rows. */
  entryCount: number;
  /** The row of the last entry at or before the playhead, or -1. */
  playheadIndex: number;
  /** The entries that the filter has not reached yet. Asking again goes on with them. */
  unsearchedCount: number;
}

/** All that `%c` can set. A colour is a name, a hex code or a colour function of plain numbers. */
export interface TextStyle {
  color?: string;
  background?: string;
  bold?: boolean;
  italic?: boolean;
  underline?: boolean;
}

export interface TextSpan {
  text: string;
  style?: TextStyle;
}

/** An event, a marker, a rollback or a console message. */
export interface TextLine {
  kind: string;
  label: string;
  spans: TextSpan[];
  /** Only a part of what was printed was kept. */
  isCut?: boolean;
}

export interface ConsolePage extends LogPage<TextLine> {
  cutCount: number;
}

/** On its way from the worker that re-simulates to the run's reader. The page only passes it on. */
export interface ConsoleMessage {
  tick: number;
  /** The console's method. */
  method: string;
  /** Names the log line that gave it. */
  label?: string;
  depth: number;
  /** The arguments, as an encoded array. */
  values: Uint8Array;
  isCut: boolean;
}

/** One run's input at one tick. */
export interface InputCells {
  cells: string[];
  /** It is not the input of the tick before. */
  changed: boolean;
  /** The step threw on it, which ended the run. */
  threw: boolean;
}

export interface InputLine {
  /** By run; absent where a run has no such tick. */
  runs: (InputCells | "damaged" | undefined)[];
  differs: boolean;
}

export interface InputPage extends LogPage<InputLine> {
  /** By run. */
  columns: string[][];
}
