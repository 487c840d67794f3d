import { cellsOf } from "#internal";
import { describeValue, kindOf } from "retick";
import { type RowWindow, startOf } from "../../protocol/rows.ts";
import type { CellPage, Cells } from "../../protocol/table.ts";

/** Some lines of a typed array, `width` cells to a line. `before` is the value at its path a tick earlier. */
export function cellPageOf(binary: unknown, before: unknown, width: number, window: RowWindow): CellPage {
  const cellsIn = (value: unknown): Cells => cellsOf(value as ArrayBuffer) as Cells;
  const all = cellsIn(binary);
  const lineCount = Math.ceil(all.length / width);
  const start = width * startOf(window, lineCount);
  const slice = (cells: Cells): Cells => cells.slice(start, start + window.count * width);
  return {
    type: describeValue(binary, 0).type,
    length: all.length,
    start,
    cells: slice(all),
    before: kindOf(before) === "binary" ? slice(cellsIn(before)) : undefined,
  };
}
