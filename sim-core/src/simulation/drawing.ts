import { toNumber as fixedToNumber } from "../math/fixed/representation.ts";
import { pathsOfObjects } from "../state/index.ts";
import type {
  Coordinate,
  Drawing,
  RectStyle,
  Scene,
  ScenePoint,
  Shape,
  ShapeGeometry,
  ShapeStyle,
  TextStyle,
  ViewOptions,
} from "./scene.ts";

const toNumber = (value: Coordinate): number =>
  typeof value === "object" ? fixedToNumber(value) : Number(value);

/** Collects what `draw` paints as plain data. */
export class SceneRecorder implements Scene {
  private readonly drawing: Drawing = { shapes: [] };
  private readonly links: [Shape, object][] = [];

  view(x: Coordinate, y: Coordinate, width: Coordinate, height: Coordinate, options: ViewOptions = {}): void {
    const bounds = { x: toNumber(x), y: toNumber(y), width: toNumber(width), height: toNumber(height) };
    this.drawing.view = { ...bounds, background: options.background?.toString(), yUp: Boolean(options.yUp) };
  }

  circle(x: Coordinate, y: Coordinate, radius: Coordinate, style?: ShapeStyle): void {
    this.add({ kind: "circle", x: toNumber(x), y: toNumber(y), radius: toNumber(radius) }, style);
  }

  rect(x: Coordinate, y: Coordinate, width: Coordinate, height: Coordinate, style?: RectStyle): void {
    const angle = toNumber(style?.angle ?? 0);
    this.add(
      {
        kind: "rect",
        x: toNumber(x),
        y: toNumber(y),
        width: toNumber(width),
        height: toNumber(height),
        angle,
      },
      style,
    );
  }

  line(x1: Coordinate, y1: Coordinate, x2: Coordinate, y2: Coordinate, style?: ShapeStyle): void {
    this.add({ kind: "path", points: [x1, y1, x2, y2].map(toNumber), closed: false }, style);
  }

  polygon(points: readonly ScenePoint[], style?: ShapeStyle): void {
    this.addPath(points, true, style);
  }

  polyline(points: readonly ScenePoint[], style?: ShapeStyle): void {
    this.addPath(points, false, style);
  }

  text(x: Coordinate, y: Coordinate, text: string, style?: TextStyle): void {
    const size = style?.size === undefined ? undefined : toNumber(style.size);
    this.add(
      {
        kind: "text",
        x: toNumber(x),
        y: toNumber(y),
        text: String(text),
        size,
        align: style?.align ?? "left",
      },
      style,
    );
  }

  /** Turns the objects that shapes name into their paths in the shown data. */
  finish(shownData: () => unknown): Drawing {
    if (this.links.length === 0) return this.drawing;
    const paths = pathsOfObjects(shownData(), new Set(this.links.map(([, object]) => object)));
    for (const [shape, object] of this.links) shape.path = paths.get(object);
    return this.drawing;
  }

  private addPath(corners: readonly ScenePoint[], closed: boolean, style?: ShapeStyle): void {
    const points: number[] = [];
    for (const { x, y } of corners) points.push(toNumber(x), toNumber(y));
    this.add({ kind: "path", points, closed }, style);
  }

  private add(geometry: ShapeGeometry, { fill, stroke, lineWidth, opacity, of }: ShapeStyle = {}): void {
    const shape: Shape = geometry;
    if (fill !== undefined) shape.fill = String(fill);
    if (stroke !== undefined) shape.stroke = String(stroke);
    if (lineWidth !== undefined) shape.lineWidth = Number(lineWidth);
    if (opacity !== undefined) shape.opacity = Number(opacity);
    if (typeof of === "string") shape.path = of;
    else if (of) this.links.push([shape, of]);
    this.drawing.shapes.push(shape);
  }
}
