import type { RowPage, RowWindow, ValueText } from "./rows.ts";

export interface TableSort {
  /** Absent for the rows' own labels: their ids, keys or indices. */
  column?: string;
  descending: boolean;
}

export type CellFormat = "grid" | "hex";

/** How a typed array is shown as lines of cells. */
export interface CellLayout {
  format: CellFormat;
  width: number;
}

export const MAX_CELLS_IN_LINE = 4096;

export type Cells =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array
  | BigInt64Array
  | BigUint64Array;

/** Whole lines of a typed array. */
export interface CellPage {
  type: string;
  length: number;
  /** The index of the first of `cells`. */
  start: number;
  cells: Cells;
  /** The same cells a tick earlier, where that is known. */
  before?: Cells;
}

export const cellPathOf = (path: string, index: number): string => `${path === "$" ? "" : path}[${index}]`;

export interface TableQuery {
  /** Where the list is a typed array, it is wanted in lines of this many cells, which `window` then counts. */
  cellsInLine?: number;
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
  isTypedArray: boolean;
  /** It stands in for `rows`. */
  cells?: CellPage;
}
