// A grid costs what its part of the screen costs, however many cells it has: only the cells in view are coloured, and
// where several share a pixel, only one of them. The marks on differing cells look at all, so that none is missed.
import type { Shape } from "retick";
import { isGrid, paletteIndexOf, type Box, type GridShape } from "../../geometry.ts";
import { clamp } from "../../numbers.ts";
import type { Surface } from "./painter.ts";
import { drawPixels, pixelOf } from "./pixels.ts";
import { screenX, screenY, toWorld, type Projection } from "./projection.ts";

/** Differing cells are marked in blocks of at least this size, so that one among a million can be seen. */
const SMALLEST_BLOCK_PIXELS = 6;
const BLOCK_TINT = 0.35;

/** The part of a grid that is in view, in square blocks of `stride` cells a side. */
interface Blocks {
  firstColumn: number;
  firstRow: number;
  endColumn: number;
  endRow: number;
  stride: number;
  across: number;
  down: number;
}

function blocksInView(
  { x, y, width, grid }: GridShape,
  projection: Projection,
  strideFor: (cellPixels: number) => number,
): Blocks | undefined {
  const side = width / grid.columns;
  const stride = Math.max(1, strideFor(side * projection.scale));
  const [from, to] = [
    toWorld(projection, { x: 0, y: 0 }),
    toWorld(projection, { x: projection.width, y: projection.height }),
  ];
  const span = (a: number, b: number, count: number): number[] => [
    // Blocks start at multiples of the stride, or they would shimmer during a pan.
    Math.floor(clamp(Math.min(a, b) / side, 0, count) / stride) * stride,
    Math.ceil(clamp(Math.max(a, b) / side, 0, count)),
  ];
  const [firstColumn, endColumn] = span(from.x - x, to.x - x, grid.columns);
  const [firstRow, endRow] = span(from.y - y, to.y - y, grid.cells.length / grid.columns);
  const [across, down] = [
    Math.ceil((endColumn - firstColumn) / stride),
    Math.ceil((endRow - firstRow) / stride),
  ];
  return across > 0 && down > 0
    ? { firstColumn, firstRow, endColumn, endRow, stride, across, down }
    : undefined;
}

/** Its height is negative where the world's Y points up. */
function placeOf({ x, y, width, grid }: GridShape, blocks: Blocks, projection: Projection): Box {
  const side = width / grid.columns;
  return {
    x: screenX(projection, x + blocks.firstColumn * side),
    y: screenY(projection, y + blocks.firstRow * side),
    width: (blocks.endColumn - blocks.firstColumn) * side * projection.scale,
    height: (blocks.endRow - blocks.firstRow) * side * projection.scaleY,
  };
}

function drawBlocks({ context }: Surface, pixels: Int32Array<ArrayBuffer>, across: number, box: Box): void {
  context.save();
  context.imageSmoothingEnabled = false;
  context.translate(box.x, box.y);
  context.scale(1, Math.sign(box.height));
  drawPixels(context, pixels, across, { x: 0, y: 0, width: box.width, height: Math.abs(box.height) });
  context.restore();
}

export function paintGrid(surface: Surface, projection: Projection, shape: GridShape): void {
  const pixelRatio = surface.context.getTransform().a;
  const blocks = blocksInView(shape, projection, (cellPixels) => Math.floor(1 / (cellPixels * pixelRatio)));
  if (!blocks) return;
  const { grid } = shape;
  const { cells, columns } = grid;
  const { firstColumn, firstRow, stride, across, down } = blocks;
  const colours = Int32Array.from(grid.palette, pixelOf);
  const pixels = new Int32Array(across * down);
  for (let row = 0, at = 0; row < down; row++) {
    let index = (firstRow + row * stride) * columns + firstColumn;
    for (const end = at + across; at < end; at++, index += stride) {
      const position = paletteIndexOf(cells[index], grid);
      if (position >= 0 && position < colours.length) pixels[at] = colours[position];
    }
  }
  drawBlocks(surface, pixels, across, placeOf(shape, blocks, projection));
}

/** The grid of another drawing that shows the same cells: that of the same path, or else the one in the same turn. */
export function counterpartOf(
  shape: GridShape,
  shapes: readonly Shape[],
  others: readonly Shape[],
): GridShape | undefined {
  const alike = (list: readonly Shape[]): GridShape[] =>
    list.filter(isGrid).filter(({ path }) => path === shape.path);
  return alike(others).at(alike(shapes).indexOf(shape));
}

/** For each block, whether a cell in it differs by more than the tolerance. A cell that the other grid lacks differs. */
function differingBlocks(
  { grid }: GridShape,
  { grid: other }: GridShape,
  blocks: Blocks,
  tolerance: number,
): Uint8Array {
  const { firstColumn, firstRow, endColumn, endRow, stride, across, down } = blocks;
  const [cells, otherCells] = [grid.cells, other.cells];
  const marks = new Uint8Array(across * down);
  for (let row = firstRow; row < endRow; row++) {
    const marksStart = Math.floor((row - firstRow) / stride) * across;
    for (
      let at = row * grid.columns + firstColumn, column = firstColumn;
      column < endColumn;
      column++, at++
    ) {
      const [a, b] = [cells[at], otherCells[at]];
      if (a !== b && !Object.is(a, b) && !(Math.abs(a - b) <= tolerance))
        marks[marksStart + Math.floor((column - firstColumn) / stride)] = 1;
    }
  }
  return marks;
}

/** Tints the differing cells, and draws a line around each patch of them. */
export function markDifferingCells(
  surface: Surface,
  projection: Projection,
  shape: GridShape,
  other: GridShape,
  tolerance: number,
): void {
  const blocks = blocksInView(shape, projection, (cellPixels) =>
    Math.ceil(SMALLEST_BLOCK_PIXELS / cellPixels),
  );
  if (!blocks) return;
  const { context, palette } = surface;
  const { across, down, stride, firstColumn, firstRow } = blocks;
  const marks = differingBlocks(shape, other, blocks, tolerance);
  if (!marks.includes(1)) return;
  const wholeBlocks = {
    ...blocks,
    endColumn: firstColumn + across * stride,
    endRow: firstRow + down * stride,
  };
  const box = placeOf(shape, wholeBlocks, projection);
  const tint = pixelOf(palette.differs);
  context.globalAlpha = BLOCK_TINT;
  drawBlocks(
    surface,
    new Int32Array(marks).map((mark) => mark * tint),
    across,
    box,
  );
  context.globalAlpha = 1;
  context.fillStyle = palette.differs;
  const [width, height] = [box.width / across, box.height / down];
  const isMarked = (column: number, row: number): boolean =>
    column >= 0 && column < across && marks[row * across + column] === 1;
  for (let row = 0; row <= down; row++) {
    for (let column = 0; column <= across; column++) {
      const [x, y] = [box.x + column * width, box.y + row * height];
      if (isMarked(column, row) !== isMarked(column, row - 1))
        context.fillRect(x - 0.75, y - 0.75, width + 1.5, 1.5);
      if (isMarked(column, row) !== isMarked(column - 1, row)) context.fillRect(x - 0.75, y, 1.5, height);
    }
  }
}
