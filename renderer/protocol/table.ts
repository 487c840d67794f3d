import type { RowPage, RowWindow, ValueText } from "./rows.ts";

export interface TableSort {
  /** Absent for the rows' own labels: their ids, keys or indices. */
  column?: string;
  descending: boolean;
}

export interface TableQuery {
  /** The list to show. It is never swapped for another, even at a tick where it is absent. */
  path?: string;
  /** Without a `path`: a field whose innermost list is wanted. Without either, the largest list is shown. */
  around?: string;
  sort?: TableSort;
  window: RowWindow;
}

export interface TableRow {
  path: string;
  label: string;
  cells: ((ValueText & { path: string }) | undefined)[];
}

export interface TablePage extends RowPage<TableRow> {
  path?: string;
  /** The state has nothing at `path` at this tick. */
  isAbsent: boolean;
  /** The lists in the state that would make a table. */
  candidates: string[];
  /** What the rows' labels are: "#", "key", or the field that holds their ids. */
  labelTitle: string;
  columns: string[];
  unhashedColumns?: string[];
  /** The rows have more fields than a table has room for. */
  hasMoreColumns: boolean;
}
