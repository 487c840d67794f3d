// What the trees, the table and the logs have in common: rows that are asked for by window.

export interface RowWindow {
  start: number;
  count: number;
}

/** The rows of a window, out of `total`. */
export interface RowPage<Row> {
  total: number;
  start: number;
  rows: Row[];
}

export interface ValueText {
  text: string;
  kind: string;
}

export interface TreeRow extends ValueText {
  path: string;
  label: string;
  depth: number;
  position: number;
  siblingCount: number;
  /** Absent on a leaf. */
  expanded?: boolean;
  /** Whether the hash leaves out the value, or some of its members. */
  unhashed?: "all" | "part";
  /** Set where the last tick changed the value, or anything in it. */
  change?: { before?: string };
}

/** The first row to return for a window. If the list has shrunk to end before the window, its last rows are returned. */
export const startOf = ({ start, count }: RowWindow, total: number): number =>
  start < total ? start : Math.max(0, total - count);
