import type { Drawing, Shape } from "retick";
import {
  bodiesOf,
  boundsOf,
  cellOf,
  centreOf,
  isGrid,
  pointsOf,
  type Box,
  type Point,
} from "../../geometry.ts";
import type { ShownDrawing } from "../../protocol/packed-drawing.ts";
import { runColour } from "../../widgets/canvas.ts";
import { paintLabels } from "./labels.ts";
import { counterpartOf, markDifferingCells, paintGrid } from "./paint-grid.ts";
import { dotRadiusFor, markDiffering, markSelected, strokeHighlight, type Surface } from "./painter.ts";
import { screenBoxOf, screenX, screenY, type Projection } from "./projection.ts";

/** That of a circle that `draw` gives the radius 0. */
const DOT_RADIUS_PIXELS = 3;
/** A circle up to this radius looks like the square of its area, which paints several times faster. */
const SPECK_RADIUS_DEVICE_PIXELS = 1.25;
const TEXT_PIXELS = 12;

export type FindImage = (name: string) => ImageBitmap | undefined;

export interface SceneLayers {
  picture: ShownDrawing;
  runIndex: number;
  images?: FindImage;
  /** The second run, drawn over the first. */
  ghost?: Drawing;
  differing: ReadonlySet<string>;
  /** The drawing of the state that this one is compared with, for the cells of grids. */
  compared?: { drawing: Drawing; tolerance: number };
  selectedPath?: string;
  trail: (Point & { z?: number })[];
  /** Paints the game's own picture under the shapes. */
  backdrop?: () => void;
  /** The shapes serve only for marks. */
  hidesShapes?: boolean;
  /** Without labels and compass, as for a thumbnail. */
  isBare?: boolean;
}

interface Painter extends Surface {
  projection: Projection;
  dotRadius: number;
}

function traceLine({ context, projection }: Painter, points: Point[]): void {
  for (const { x, y } of points) context.lineTo(screenX(projection, x), screenY(projection, y));
}

/** Starts a path along the shape. False where there is nothing to paint. */
function trace(painter: Painter, shape: Shape): boolean {
  const { context, projection } = painter;
  if (shape.kind === "text") return false;
  context.beginPath();
  if (shape.kind === "circle") {
    const radius = Math.abs(shape.radius) * projection.scale || painter.dotRadius;
    const [x, y] = [screenX(projection, shape.x), screenY(projection, shape.y)];
    if (x < -radius || y < -radius || x > projection.width + radius || y > projection.height + radius)
      return false;
    context.arc(x, y, radius, 0, 2 * Math.PI);
    return true;
  }
  traceLine(painter, pointsOf(shape));
  if (shape.kind === "rect" || shape.closed) context.closePath();
  return true;
}

function paintText(
  { context, projection, palette }: Painter,
  shape: Shape & { kind: "text" },
  ink: string,
): void {
  context.font = `${shape.size === undefined ? TEXT_PIXELS : shape.size * projection.scale}px ${palette.font}`;
  context.textAlign = shape.align;
  context.textBaseline = "middle";
  context.fillStyle = shape.fill ?? shape.stroke ?? ink;
  context.fillText(shape.text, screenX(projection, shape.x), screenY(projection, shape.y));
}

/** False unless the shape is a plain circle of a pixel or two. */
function fillIfSpeck(
  { context, projection, dotRadius }: Painter,
  shape: Shape,
  largestRadius: number,
): boolean {
  if (shape.kind !== "circle" || shape.stroke) return false;
  const radius = Math.abs(shape.radius) * projection.scale || dotRadius;
  if (!(radius <= largestRadius)) return false;
  const side = radius * Math.sqrt(Math.PI);
  context.fillRect(
    screenX(projection, shape.x) - side / 2,
    screenY(projection, shape.y) - side / 2,
    side,
    side,
  );
  return true;
}

/** A sprite stands upright whichever way the world's Y points. */
function paintImage(
  { context, projection }: Painter,
  shape: Shape & { kind: "rect" },
  bitmap: ImageBitmap,
): void {
  const { source = { x: 0, y: 0, width: bitmap.width, height: bitmap.height }, flipX, flipY } = shape.image!;
  const { x, y } = centreOf(shape);
  const [width, height] = [shape.width * projection.scale, shape.height * projection.scale];
  context.save();
  context.translate(screenX(projection, x), screenY(projection, y));
  context.rotate(shape.angle * Math.sign(projection.scaleY));
  context.scale(Math.sign(width) * (flipX ? -1 : 1), Math.sign(height) * (flipY ? -1 : 1));
  context.imageSmoothingEnabled = Math.abs(width) < source.width;
  context.drawImage(
    bitmap,
    source.x,
    source.y,
    source.width,
    source.height,
    -width / 2,
    -height / 2,
    width,
    height,
  );
  context.restore();
}

/** Crosses out the place of an image that is not available. */
function paintMissingImage(painter: Painter, shape: Shape): void {
  const { context, palette } = painter;
  const corners = pointsOf(shape);
  context.beginPath();
  traceLine(
    painter,
    [0, 1, 2, 3, 0, 2, 1, 3].map((index) => corners[index]),
  );
  context.strokeStyle = palette.dim;
  context.lineWidth = 1;
  context.stroke();
}

function paintShapes(painter: Painter, { picture: { shapes }, runIndex, images }: SceneLayers): void {
  const { context, palette } = painter;
  const [accent, ink] = [runColour(palette, runIndex), palette.text];
  // Parsing a colour costs as much as filling a small shape, so it is set only when it changes.
  let lastFill: string | undefined;
  let lastOpacity = 1;
  const speckRadius = SPECK_RADIUS_DEVICE_PIXELS / devicePixelRatio;
  for (const shape of shapes) {
    if ((shape.opacity ?? 1) !== lastOpacity) context.globalAlpha = lastOpacity = shape.opacity ?? 1;
    if (shape.kind === "text") {
      paintText(painter, shape, ink);
      lastFill = undefined;
      continue;
    }
    if (isGrid(shape)) {
      paintGrid(painter, painter.projection, shape);
      continue;
    }
    if (shape.kind === "rect" && shape.image) {
      const bitmap = images?.(shape.image.name);
      if (!bitmap) paintMissingImage(painter, shape);
      else if (Number.isFinite(shape.x + shape.y + shape.width + shape.height + shape.angle))
        paintImage(painter, shape, bitmap);
      if (!shape.stroke) continue;
    }
    const isLine = shape.kind === "path" && !shape.closed;
    const fill =
      isLine || (shape.kind === "rect" && shape.image)
        ? undefined
        : (shape.fill ?? (shape.stroke ? undefined : accent));
    const stroke = isLine ? (shape.stroke ?? shape.fill ?? accent) : shape.stroke;
    if (fill && fill !== lastFill) context.fillStyle = lastFill = fill;
    if ((fill && fillIfSpeck(painter, shape, speckRadius)) || !trace(painter, shape)) continue;
    if (fill) context.fill();
    if (stroke) {
      context.strokeStyle = stroke;
      context.lineWidth = shape.lineWidth ?? 1;
      context.stroke();
    }
  }
  context.globalAlpha = 1;
}

function paintBackground({ context, projection }: Painter, view: Drawing["view"]): void {
  if (!view?.background) return;
  context.fillStyle = view.background;
  context.fillRect(0, 0, projection.width, projection.height);
}

function paintGhost(painter: Painter, ghost: Drawing): void {
  // A shape that names no object is scenery. It is the same in both runs, and would only hide the first run.
  const objects = ghost.shapes.filter((shape) => shape.path !== undefined);
  const { context, palette } = painter;
  context.save();
  context.strokeStyle = runColour(palette, 1);
  context.setLineDash([3, 2]);
  context.lineWidth = 1;
  for (const shape of objects.length > 0 ? objects : ghost.shapes)
    if (trace(painter, shape)) context.stroke();
  context.restore();
}

function paintDifferences(painter: Painter, { picture: { shapes }, differing, compared }: SceneLayers): void {
  const { projection } = painter;
  const marked = shapes.filter((shape) => shape.path !== undefined && differing.has(shape.path));
  const whole = new Set(marked);
  if (compared)
    for (const shape of shapes.filter(isGrid)) {
      // The diff has the last word on cells that are in the state, since it may be told to ignore them.
      if (shape.path !== undefined && !whole.has(shape)) continue;
      const other = counterpartOf(shape, shapes, compared.drawing.shapes);
      if (other?.grid.columns !== shape.grid.columns) continue;
      markDifferingCells(painter, projection, shape, other, compared.tolerance);
      whole.delete(shape);
    }
  const bodies = bodiesOf([...whole], () => true);
  markDiffering(
    painter,
    Array.from(bodies.values(), (box) => screenBoxOf(projection, box)),
  );
}

export function paintScene(surface: Surface, projection: Projection, layers: SceneLayers): void {
  const { picture, selectedPath } = layers;
  const { shapes } = picture;
  const { context } = surface;
  const painter = {
    ...surface,
    projection,
    dotRadius: picture.legend ? dotRadiusFor(shapes.length) : DOT_RADIUS_PIXELS,
  };
  context.lineJoin = "round";
  paintBackground(painter, picture.view);
  layers.backdrop?.();
  if (!layers.hidesShapes) paintShapes(painter, layers);
  if (layers.ghost && !layers.hidesShapes) paintGhost(painter, layers.ghost);
  if (layers.compared || layers.differing.size > 0) paintDifferences(painter, layers);
  if (selectedPath !== undefined) {
    const [body = cellOf(shapes, selectedPath)] = bodiesOf(shapes, (path) => path === selectedPath).values();
    markSelected(painter, body ? [screenBoxOf(projection, body)] : []);
    context.beginPath();
    traceLine(painter, layers.trail);
    strokeHighlight(context);
  }
  const boxOf = (shape: Shape): Box | undefined => {
    const bounds = boundsOf([shape]);
    return bounds && screenBoxOf(projection, bounds);
  };
  if (!layers.isBare && !layers.hidesShapes) paintLabels(painter, projection, shapes, boxOf, selectedPath);
}
