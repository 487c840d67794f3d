import { pathsOfObjects } from "../state/index.ts";
import {
  choiceOf,
  colourOf,
  gridOf,
  imageOf,
  meshOf,
  numberOf,
  positiveOf,
  refuse,
  rotationOf,
  sizeOf,
  toNumber,
  vectorOf,
  vectorsOf,
} from "./scene-arguments.ts";
import type {
  CapsuleStyle,
  GridStyle,
  ImageStyle,
  MeshStyle,
  SceneVector,
  Solid,
  SolidGeometry,
  SolidStyle,
  View3dOptions,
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

const ORIGIN = [0, 0, 0];

/** Collects what `draw` paints as plain data. */
export class SceneRecorder implements Scene {
  private readonly drawing: Drawing = { shapes: [] };
  private readonly links: [Shape | Solid, object][] = [];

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

  image(
    name: string,
    x: Coordinate,
    y: Coordinate,
    width: Coordinate,
    height: Coordinate,
    style?: ImageStyle,
  ): void {
    const image = imageOf(name, style);
    this.add(
      {
        kind: "rect",
        x: numberOf(x, "image", "x"),
        y: numberOf(y, "image", "y"),
        width: numberOf(width, "image", "width"),
        height: numberOf(height, "image", "height"),
        angle: numberOf(style?.angle ?? 0, "image", "angle"),
        image,
      },
      style,
    );
  }

  grid(cells: ArrayLike<unknown>, columns: number, palette: ArrayLike<unknown>, style: GridStyle = {}): void {
    const grid = gridOf(cells, columns, palette, style.range);
    const cellSize = positiveOf(style.cellSize ?? 1, "grid", "cellSize");
    this.add(
      {
        kind: "rect",
        x: numberOf(style.x ?? 0, "grid", "x"),
        y: numberOf(style.y ?? 0, "grid", "y"),
        width: columns * cellSize,
        height: (cells.length / columns) * cellSize,
        angle: 0,
        grid,
      },
      { opacity: style.opacity, of: style.of ?? cells },
    );
  }

  view3d({ up = "y", position, target, fov, ground, background }: View3dOptions = {}): void {
    if (fov !== undefined && !(fov > 0 && fov < 180))
      refuse("view3d", "fov", "between 0 and 180 degrees", fov);
    this.drawing.view3d = {
      up: choiceOf<"y" | "z">(up, ["y", "z"], "view3d", "up"),
      position: position && vectorOf(position, "view3d", "position"),
      target: target && vectorOf(target, "view3d", "target"),
      fov: fov && Number(fov),
      ground: ground === undefined || ground === false ? ground : numberOf(ground, "view3d", "ground"),
      background: background === undefined ? undefined : colourOf(background),
    };
  }

  box(center: SceneVector, size: Coordinate | SceneVector, style?: SolidStyle): void {
    const position = vectorOf(center, "box", "center");
    const rotation = rotationOf(style?.rotation, "box");
    this.addSolid({ kind: "box", position, size: sizeOf(size, "box", "size"), rotation }, style);
  }

  sphere(center: SceneVector, radius: Coordinate, style?: SolidStyle): void {
    const position = vectorOf(center, "sphere", "center");
    const rotation = rotationOf(style?.rotation, "sphere");
    this.addSolid(
      { kind: "sphere", position, radius: numberOf(radius, "sphere", "radius"), rotation },
      style,
    );
  }

  capsule(center: SceneVector, radius: Coordinate, length: Coordinate, style?: CapsuleStyle): void {
    const along = choiceOf(style?.axis ?? "y", ["x", "y", "z"], "capsule", "axis");
    this.addSolid(
      {
        kind: "capsule",
        position: vectorOf(center, "capsule", "center"),
        radius: numberOf(radius, "capsule", "radius"),
        axis: { x: 0, y: 0, z: 0, [along]: numberOf(length, "capsule", "length") / 2 },
        rotation: rotationOf(style?.rotation, "capsule"),
      },
      style,
    );
  }

  line3d(from: SceneVector, to: SceneVector, style?: ShapeStyle): void {
    const points = [vectorOf(from, "line3d", "from"), vectorOf(to, "line3d", "to")];
    this.addSolid({ kind: "line", points }, style);
  }

  polyline3d(points: readonly SceneVector[], style?: ShapeStyle): void {
    this.addSolid({ kind: "line", points: vectorsOf(points, "polyline3d", "points") }, style);
  }

  mesh(vertices: ArrayLike<unknown>, indices?: ArrayLike<number> | null, style?: MeshStyle): void {
    this.addSolid(
      {
        kind: "mesh",
        ...meshOf(vertices, indices),
        position: vectorOf(style?.position ?? ORIGIN, "mesh", "position"),
        scale: sizeOf(style?.scale ?? 1, "mesh", "scale"),
        rotation: rotationOf(style?.rotation, "mesh"),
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

  private add(geometry: ShapeGeometry, style?: ShapeStyle): void {
    this.setStyle(geometry, style);
    this.drawing.shapes.push(geometry);
  }

  private addSolid(geometry: SolidGeometry, style?: ShapeStyle): void {
    this.setStyle(geometry, style);
    (this.drawing.solids ??= []).push(geometry);
  }

  private setStyle(
    shape: Shape | Solid,
    { fill, stroke, lineWidth, opacity, label, of }: ShapeStyle = {},
  ): void {
    if (fill !== undefined) shape.fill = colourOf(fill);
    if (stroke !== undefined) shape.stroke = colourOf(stroke);
    if (lineWidth !== undefined) shape.lineWidth = Number(lineWidth);
    if (opacity !== undefined) shape.opacity = Number(opacity);
    if (label !== undefined) shape.label = String(label);
    if (typeof of === "string") shape.path = of;
    else if (of) this.links.push([shape, of]);
  }
}

const SHAPE_BYTES = 160;
const SOLID_BYTES = 320;

/** About how much memory a drawing takes. */
export function drawingByteLength({ shapes, solids = [] }: Drawing): number {
  let bytes = shapes.length * SHAPE_BYTES + solids.length * SOLID_BYTES;
  for (const shape of shapes)
    if (shape.kind === "rect" && shape.grid) bytes += (shape.grid.cells as Uint8Array).byteLength;
  for (const solid of solids) {
    if (solid.kind === "mesh") bytes += solid.vertices.byteLength + solid.indices.byteLength;
    else if (solid.kind === "line") bytes += (solid.points.length * SHAPE_BYTES) / 2;
  }
  return bytes;
}
