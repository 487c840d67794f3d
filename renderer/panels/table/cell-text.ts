import type { CellFormat, Cells } from "../../protocol/table.ts";

const FLOAT_DIGITS = 6;

const isFloat = (cells: Cells): boolean => cells instanceof Float32Array || cells instanceof Float64Array;

/** In hex a cell shows its bits, the highest first. In a grid a float is rounded, so that the columns stay narrow. */
export function cellText(cells: Cells, index: number, format: CellFormat): string {
  const size = cells.BYTES_PER_ELEMENT;
  if (format === "hex") {
    const bytes = new Uint8Array(cells.buffer, cells.byteOffset + index * size, size);
    return bytes.reduce((text, byte) => byte.toString(16).padStart(2, "0") + text, "");
  }
  const cell = cells[index];
  if (Object.is(cell, -0)) return "-0";
  return String(isFloat(cells) ? Number((cell as number).toPrecision(FLOAT_DIGITS)) : cell);
}

/** The characters that a column needs for these cells. */
export function columnLength(cells: Cells, format: CellFormat): number {
  if (format === "hex") return 2 * cells.BYTES_PER_ELEMENT;
  if (isFloat(cells)) return FLOAT_DIGITS + 5;
  let [least, most]: (number | bigint)[] = [0, 0];
  for (const cell of cells) {
    if (cell < least) least = cell;
    else if (cell > most) most = cell;
  }
  return Math.max(3, String(least).length, String(most).length);
}

export const indexText = (index: number, format: CellFormat): string =>
  index.toString(format === "hex" ? 16 : 10);
