import type { Fixed } from "../math/index.ts";

/** World units. X points right and Y down, unless `view` says otherwise. */
export type Coordinate = number | Fixed;

export interface ScenePoint {
  readonly x: Coordinate;
  readonly y: Coordinate;
}

/** Such as a `Vec3`, a vector of three.js or of a physics engine, or `[x, y, z]`. */
export type SceneVector = (ScenePoint & { readonly z: Coordinate }) | ArrayLike<Coordinate>;

/** A quaternion, as an object or as `[x, y, z, w]`. */
export type SceneRotation =
  (ScenePoint & { readonly z: Coordinate; readonly w: Coordinate }) | ArrayLike<Coordinate>;

export interface ShapeStyle {
  /** A CSS colour. A shape with neither `fill` nor `stroke` gets the theme's. */
  fill?: string;
  stroke?: string;
  /** In screen pixels, so that it reads at every zoom. */
  lineWidth?: number;
  opacity?: number;
  /** Is written beside the shape, where there is room for it. */
  label?: string;
  /** The state object that the shape shows, or its path. A click on the shape selects it. */
  of?: object | string;
}

export interface RectStyle extends ShapeStyle {
  /** Radians about the rectangle's centre. */
  angle?: Coordinate;
}

export interface TextStyle extends ShapeStyle {
  /** In world units; without it the text keeps one size on the screen. */
  size?: Coordinate;
  align?: "left" | "center" | "right";
}

export interface ImageStyle extends Omit<RectStyle, "fill"> {
  /** The part of the image to show, in its pixels. */
  source?: { x: number; y: number; width: number; height: number };
  flipX?: boolean;
  flipY?: boolean;
}

export interface GridStyle {
  /** The corner of the first cell. */
  x?: Coordinate;
  y?: Coordinate;
  /** The side of a cell, which is 1 by default. */
  cellSize?: Coordinate;
  /** The values that get the first and the last colour. Without it, a cell's value is its index in the palette. */
  range?: readonly [Coordinate, Coordinate];
  opacity?: number;
  /** The list in the state that has an element for each cell, or its path. By default it is the cells themselves. */
  of?: object | string;
}

export interface SolidStyle extends ShapeStyle {
  rotation?: SceneRotation;
}

export interface CapsuleStyle extends SolidStyle {
  /** The axis along which it lies before it is rotated, which is y by default. */
  axis?: "x" | "y" | "z";
}

export interface MeshStyle extends SolidStyle {
  position?: SceneVector;
  scale?: Coordinate | SceneVector;
}

export interface View3dOptions {
  /** It is y by default. */
  up?: "y" | "z";
  /** Where the camera stands until the user moves it; without it, all solids are fitted. */
  position?: SceneVector;
  /** What that camera looks at, which is the origin by default. */
  target?: SceneVector;
  /** The vertical field of view in degrees, which is 50 by default. */
  fov?: number;
  /** The height of the ground grid, which is 0 by default, or `false` for no grid. */
  ground?: Coordinate | false;
  background?: string;
}

export interface ViewOptions {
  background?: string;
  yUp?: boolean;
}

/** What `draw` paints on. In 2D, later shapes cover earlier ones. In 3D, nearer solids cover farther ones. */
export interface Scene {
  /** The part of the world to show at first; without it, all shapes are fitted. */
  view(x: Coordinate, y: Coordinate, width: Coordinate, height: Coordinate, options?: ViewOptions): void;
  circle(x: Coordinate, y: Coordinate, radius: Coordinate, style?: ShapeStyle): void;
  /** `x` and `y` are the corner with the lowest coordinates. */
  rect(x: Coordinate, y: Coordinate, width: Coordinate, height: Coordinate, style?: RectStyle): void;
  line(x1: Coordinate, y1: Coordinate, x2: Coordinate, y2: Coordinate, style?: ShapeStyle): void;
  polygon(points: readonly ScenePoint[], style?: ShapeStyle): void;
  polyline(points: readonly ScenePoint[], style?: ShapeStyle): void;
  text(x: Coordinate, y: Coordinate, text: string, style?: TextStyle): void;
  /** A sprite from the image that `render`'s `image(name)` gives, placed as a `rect` is. */
  image(
    name: string,
    x: Coordinate,
    y: Coordinate,
    width: Coordinate,
    height: Coordinate,
    style?: ImageStyle,
  ): void;
  /** `cells` holds row after row. The palette has CSS colours or 0xRRGGBB; a cell without a colour is clear. */
  grid(
    cells: ArrayLike<Coordinate | boolean>,
    columns: number,
    palette: ArrayLike<string | number | null | undefined>,
    style?: GridStyle,
  ): void;

  view3d(options?: View3dOptions): void;
  /** `size` has the whole lengths of the sides. */
  box(center: SceneVector, size: Coordinate | SceneVector, style?: SolidStyle): void;
  /** A sphere with a `rotation` is chequered, so that its turning shows. */
  sphere(center: SceneVector, radius: Coordinate, style?: SolidStyle): void;
  /** `length` is that of the straight part, between the centres of the two caps. */
  capsule(center: SceneVector, radius: Coordinate, length: Coordinate, style?: CapsuleStyle): void;
  line3d(from: SceneVector, to: SceneVector, style?: ShapeStyle): void;
  polyline3d(points: readonly SceneVector[], style?: ShapeStyle): void;
  /** `vertices` are vectors, or x, y and z in turn. Without `indices`, every three vertices make a triangle. */
  mesh(
    vertices: ArrayLike<Coordinate> | readonly SceneVector[],
    indices?: ArrayLike<number> | null,
    style?: MeshStyle,
  ): void;
}

export type DrawnImage = { name: string } & Pick<ImageStyle, "source" | "flipX" | "flipY">;

export interface DrawnGrid {
  cells: ArrayLike<number>;
  columns: number;
  palette: string[];
  range?: [number, number];
}

export type ShapeGeometry =
  | { kind: "circle"; x: number; y: number; radius: number }
  /** A sprite or a grid is a rectangle that is filled with it. */
  | {
      kind: "rect";
      x: number;
      y: number;
      width: number;
      height: number;
      angle: number;
      image?: DrawnImage;
      grid?: DrawnGrid;
    }
  /** `points` alternates x and y. */
  | { kind: "path"; points: number[]; closed: boolean }
  | { kind: "text"; x: number; y: number; text: string; size?: number; align: "left" | "center" | "right" };

export type Shape = ShapeGeometry & Omit<ShapeStyle, "of"> & { path?: string };

export interface DrawnVector {
  x: number;
  y: number;
  z: number;
}

/** A quaternion of length 1. */
export interface DrawnRotation extends DrawnVector {
  w: number;
}

export type SolidGeometry =
  | { kind: "box"; position: DrawnVector; size: DrawnVector; rotation?: DrawnRotation }
  | { kind: "sphere"; position: DrawnVector; radius: number; rotation?: DrawnRotation }
  /** `axis` leads from the centre to that of one cap, before the rotation. */
  | { kind: "capsule"; position: DrawnVector; radius: number; axis: DrawnVector; rotation?: DrawnRotation }
  | { kind: "line"; points: DrawnVector[] }
  | {
      kind: "mesh";
      position: DrawnVector;
      scale: DrawnVector;
      rotation?: DrawnRotation;
      vertices: Float64Array;
      indices: Uint32Array;
    };

/** A shape in 3D. */
export type Solid = SolidGeometry & Omit<ShapeStyle, "of"> & { path?: string };

/** A drawn scene as plain data. */
export interface Drawing {
  view?: { x: number; y: number; width: number; height: number } & ViewOptions;
  shapes: Shape[];
  view3d?: Pick<View3dOptions, "up" | "fov" | "background"> & {
    position?: DrawnVector;
    target?: DrawnVector;
    ground?: number | false;
  };
  solids?: Solid[];
}
