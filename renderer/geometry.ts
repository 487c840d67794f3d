import type { Drawing, DrawnGrid, Shape } from "retick";
import { isWithin } from "./protocol/paths.ts";
import { cellPathOf } from "./protocol/table.ts";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

export function union(a: Box | undefined, b: Box): Box {
  if (!a) return b;
  const x = Math.min(a.x, b.x);
  const y = Math.min(a.y, b.y);
  return {
    x,
    y,
    width: Math.max(a.x + a.width, b.x + b.width) - x,
    height: Math.max(a.y + a.height, b.y + b.height) - y,
  };
}

export const centreOf = (box: Box): Point => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });

/** The corners of a rectangle or a path; the centre of a circle or a text. */
export function pointsOf(shape: Shape): Point[] {
  if (shape.kind === "path") {
    return Array.from({ length: shape.points.length >> 1 }, (_, i) => ({
      x: shape.points[2 * i],
      y: shape.points[2 * i + 1],
    }));
  }
  if (shape.kind !== "rect") return [{ x: shape.x, y: shape.y }];
  const centre = centreOf(shape);
  const [cos, sin] = [Math.cos(shape.angle), Math.sin(shape.angle)];
  return [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ].map(([signX, signY]) => {
    const [x, y] = [(signX * shape.width) / 2, (signY * shape.height) / 2];
    return { x: centre.x + x * cos - y * sin, y: centre.y + x * sin + y * cos };
  });
}

/** Leaves out what is not finite: one unit at NaN must not take the whole scene with it. */
export function boundsOf(shapes: readonly Shape[]): Box | undefined {
  let bounds: Box | undefined;
  for (const shape of shapes) {
    const radius = shape.kind === "circle" ? Math.abs(shape.radius) : 0;
    for (const { x, y } of pointsOf(shape)) {
      if (!Number.isFinite(x + y + radius)) continue;
      bounds = union(bounds, { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius });
    }
  }
  return bounds;
}

export type GridShape = Shape & { kind: "rect"; grid: DrawnGrid };

export const isGrid = (shape: Shape): shape is GridShape => shape.kind === "rect" && shape.grid !== undefined;

/** The cell of a grid that a field is, or lies in. */
export function cellOf(
  shapes: readonly Shape[],
  fieldPath: string | undefined,
): (Box & { path: string }) | undefined {
  for (const shape of shapes) {
    if (!isGrid(shape) || shape.path === undefined || fieldPath === undefined) continue;
    const index = Number.parseInt(fieldPath.slice(cellPathOf(shape.path, 0).length - "0]".length));
    const path = cellPathOf(shape.path, index);
    const { cells, columns } = shape.grid;
    if (!(index < cells.length) || !isWithin(fieldPath, path)) continue;
    const side = shape.width / columns;
    const [x, y] = [shape.x + (index % columns) * side, shape.y + Math.floor(index / columns) * side];
    return { x, y, width: side, height: side, path };
  }
  return undefined;
}

/** The path of the innermost drawn object or cell that holds a field. */
export function drawnPathOf(
  { shapes, solids = [] }: Drawing,
  fieldPath: string | undefined,
): string | undefined {
  if (!fieldPath) return undefined;
  let found = cellOf(shapes, fieldPath)?.path;
  for (const drawn of [shapes, solids])
    for (const { path } of drawn)
      if (path && path.length > (found?.length ?? 0) && isWithin(fieldPath, path)) found = path;
  return found;
}

const hasArea = (shape: Shape): boolean => shape.kind !== "text" && (shape.kind !== "path" || shape.closed);

/** The bounds of each object's body, which is its first shape with an area. A line that it draws to its target does not count. */
export function bodiesOf(shapes: readonly Shape[], isWanted: (path: string) => boolean): Map<string, Box> {
  const own = shapes.filter(({ path }) => path !== undefined && isWanted(path));
  const bodies = new Map<string, Box>();
  for (const shape of [...own.filter(hasArea), ...own]) {
    const path = shape.path as string;
    const bounds = !bodies.has(path) && boundsOf([shape]);
    if (bounds) bodies.set(path, bounds);
  }
  return bodies;
}

export function anchorOf(shapes: readonly Shape[], path: string | undefined): Point | undefined {
  const [bounds = cellOf(shapes, path)] = bodiesOf(shapes, (candidate) => candidate === path).values();
  return bounds && centreOf(bounds);
}

function distanceToSegment(point: Point, from: Point, to: Point): number {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = Math.max(
    0,
    Math.min(1, ((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1)),
  );
  return Math.hypot(point.x - from.x - along * dx, point.y - from.y - along * dy);
}

/** Zero inside a closed shape. */
function distanceTo(shape: Shape, point: Point): number {
  if (shape.kind === "circle" || shape.kind === "text") {
    const radius = shape.kind === "circle" ? Math.abs(shape.radius) : (shape.size ?? 0);
    return Math.max(0, Math.hypot(point.x - shape.x, point.y - shape.y) - radius);
  }
  const corners = pointsOf(shape);
  const closed = shape.kind === "rect" || shape.closed;
  let nearest = Infinity;
  let inside = false;
  corners.forEach((to, index) => {
    const from = corners.at(index === 0 && !closed ? 0 : index - 1) ?? to;
    nearest = Math.min(nearest, distanceToSegment(point, from, to));
    const straddles = from.y > point.y !== to.y > point.y;
    if (straddles && point.x < from.x + ((point.y - from.y) / (to.y - from.y)) * (to.x - from.x))
      inside = !inside;
  });
  return closed && inside ? 0 : nearest;
}

/** The position in the palette of a cell's colour. A value that has none gives one outside the palette. */
export function paletteIndexOf(value: number, { palette, range }: DrawnGrid): number {
  if (!range) return Math.floor(value);
  const share = (value - range[0]) / (range[1] - range[0] || 1);
  return Math.max(0, Math.min(palette.length - 1, Math.floor(share * palette.length)));
}

function cellAt(
  { x, y, width, path, grid }: GridShape,
  point: Point,
): { path: string; isClear: boolean } | undefined {
  const { cells, columns, palette } = grid;
  const [column, row] = [point.x - x, point.y - y].map((offset) => Math.floor((offset * columns) / width));
  const index = row * columns + column;
  if (path === undefined || !(column >= 0 && column < columns && index >= 0 && index < cells.length))
    return undefined;
  const colour = palette[paletteIndexOf(cells[index], grid)] ?? "transparent";
  return { path: cellPathOf(path, index), isClear: colour === "transparent" };
}

/** The object whose shape is nearest to a point, within `reach`; of equals, the one on top. */
export function pathAt(shapes: readonly Shape[], point: Point, reach: number): string | undefined {
  let best: { path?: string; distance: number } = { distance: reach };
  for (const shape of shapes) {
    if (isGrid(shape)) {
      const cell = cellAt(shape, point);
      // A click goes through a clear cell to what is seen there.
      if (cell && (!cell.isClear || best.path === undefined)) best = { path: cell.path, distance: 0 };
      continue;
    }
    const distance = shape.path === undefined ? Infinity : distanceTo(shape, point);
    // A click that just misses a small shape on top of a large one still picks the small one.
    if (distance <= best.distance || distance <= reach / 2) best = { path: shape.path, distance };
  }
  return best.path;
}
