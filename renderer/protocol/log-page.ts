import { countBelow } from "../numbers.ts";
import type { LogRow, RowPage, RowWindow } from "./views.ts";

export interface LogQuery {
  filter: string;
  window: RowWindow;
  /** The playhead. */
  tick: number;
}

export interface LogPage extends RowPage<LogRow> {
  /** The last row at or before the playhead, or -1. */
  playheadIndex: number;
}

/** Every word of the filter must be in the row; a word that starts with "-" must not. */
export function logFilter(filter: string): (row: LogRow) => boolean {
  const words = filter
    .toLowerCase()
    .split(/\s+/)
    .filter((word) => word !== "" && word !== "-");
  return ({ kind, label, text }) => {
    const line = `${kind === "event" ? "" : kind} ${label} ${text}`.toLowerCase();
    return words.every((word) =>
      word.startsWith("-") ? !line.includes(word.slice(1)) : line.includes(word),
    );
  };
}

export function logPageOf<Entry extends { tick: number }>(
  entries: Entry[],
  { window, tick }: Omit<LogQuery, "filter">,
  toRow: (entry: Entry) => LogRow,
): LogPage {
  return {
    total: entries.length,
    start: window.start,
    rows: entries.slice(window.start, window.start + window.count).map(toRow),
    playheadIndex: countBelow(entries.length, (index) => entries[index].tick, tick + 1) - 1,
  };
}
