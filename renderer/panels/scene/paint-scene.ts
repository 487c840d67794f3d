import type { Drawing, Shape } from "retick";
import { runColour, type Palette } from "../../widgets/canvas.ts";
import { bodiesOf, centreOf, pointsOf, type Point } from "../../geometry.ts";
import { screenX, screenY, type Projection } from "./projection.ts";

const DOT_RADIUS_PIXELS = 3;
/** A circle up to this radius looks like the square of its area, which paints several times faster. */
const SPECK_RADIUS_DEVICE_PIXELS = 1.25;
const TEXT_PIXELS = 12;
const OUTLINE_GAP_PIXELS = 1.5;

export interface SceneLayers {
  picture: Drawing;
  runIndex: number;
  /** The second run, drawn over the first. */
  ghost?: Drawing;
  differing: ReadonlySet<string>;
  selectedPath?: string;
  trail: Point[];
  /** Paints what lies under the shapes: the game's own picture. */
  backdrop?(): void;
  /** The shapes give only the places of marks. */
  hidesShapes?: boolean;
}

interface Painter {
  context: CanvasRenderingContext2D;
  projection: Projection;
  palette: Palette;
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
    const radius = Math.abs(shape.radius) * projection.scale || DOT_RADIUS_PIXELS;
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
function fillIfSpeck({ context, projection }: Painter, shape: Shape, largestRadius: number): boolean {
  if (shape.kind !== "circle" || shape.stroke) return false;
  const radius = Math.abs(shape.radius) * projection.scale;
  if (!(radius > 0 && radius <= largestRadius)) return false;
  const side = radius * Math.sqrt(Math.PI);
  context.fillRect(
    screenX(projection, shape.x) - side / 2,
    screenY(projection, shape.y) - side / 2,
    side,
    side,
  );
  return true;
}

function paintShapes(painter: Painter, shapes: Shape[], accent: string, ink: string): void {
  const { context } = painter;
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
    const isLine = shape.kind === "path" && !shape.closed;
    const fill = isLine ? undefined : (shape.fill ?? (shape.stroke ? undefined : accent));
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

/** Starts a path of one box around each of these objects' bodies. */
function traceBoxes(
  { context, projection }: Painter,
  shapes: Shape[],
  isMarked: (path: string) => boolean,
  gap: number,
): void {
  context.beginPath();
  for (const bounds of bodiesOf(shapes, isMarked).values()) {
    const { x, y } = centreOf(bounds);
    const [width, height] = [bounds.width, bounds.height].map(
      (units) => Math.max(units * projection.scale, 2 * DOT_RADIUS_PIXELS) + 2 * gap,
    );
    context.roundRect(
      screenX(projection, x) - width / 2,
      screenY(projection, y) - height / 2,
      width,
      height,
      2,
    );
  }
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

/** Light on dark, so that it reads on any background that a game chooses. */
function strokeHighlight({ context }: Painter): void {
  for (const [colour, lineWidth] of [
    ["#000a", 3.5],
    ["#fff", 1.5],
  ] as const) {
    context.strokeStyle = colour;
    context.lineWidth = lineWidth;
    context.stroke();
  }
}

export function paintScene(painter: Painter, layers: SceneLayers): void {
  const { picture, differing, selectedPath } = layers;
  const { context, palette } = painter;
  context.lineJoin = "round";
  paintBackground(painter, picture.view);
  layers.backdrop?.();
  if (!layers.hidesShapes)
    paintShapes(painter, picture.shapes, runColour(palette, layers.runIndex), palette.text);
  if (layers.ghost && !layers.hidesShapes) paintGhost(painter, layers.ghost);
  if (differing.size > 0) {
    traceBoxes(painter, picture.shapes, (path) => differing.has(path), OUTLINE_GAP_PIXELS);
    context.strokeStyle = palette.differs;
    context.lineWidth = 1;
    context.stroke();
  }
  if (selectedPath === undefined) return;
  traceBoxes(painter, picture.shapes, (path) => path === selectedPath, 3 * OUTLINE_GAP_PIXELS);
  strokeHighlight(painter);
  context.beginPath();
  traceLine(painter, layers.trail);
  strokeHighlight(painter);
}
