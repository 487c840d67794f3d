import type { Fixed } from "../math/index.ts";

/** World units. X points right and Y down, unless `view` says otherwise. */
export type Coordinate = number | Fixed;

export interface ScenePoint {
  readonly x: Coordinate;
  readonly y: Coordinate;
}

export interface ShapeStyle {
  /** A CSS colour. A shape with neither `fill` nor `stroke` gets the theme's. */
  fill?: string;
  stroke?: string;
  /** In screen pixels, so that it reads at every zoom. */
  lineWidth?: number;
  opacity?: number;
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

export interface ViewOptions {
  background?: string;
  yUp?: boolean;
}

/** What `draw` paints on. Later shapes cover earlier ones. */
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
}

export type ShapeGeometry =
  | { kind: "circle"; x: number; y: number; radius: number }
  | { kind: "rect"; x: number; y: number; width: number; height: number; angle: number }
  /** `points` alternates x and y. */
  | { kind: "path"; points: number[]; closed: boolean }
  | { kind: "text"; x: number; y: number; text: string; size?: number; align: "left" | "center" | "right" };

export type Shape = ShapeGeometry & Omit<ShapeStyle, "of"> & { path?: string };

/** A drawn scene as plain data. */
export interface Drawing {
  view?: { x: number; y: number; width: number; height: number } & ViewOptions;
  shapes: Shape[];
}
