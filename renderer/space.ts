// The geometry of a 3D drawing, as geometry.ts has that of a 2D one.
import type { Drawing, DrawnRotation, DrawnVector as Vector, Solid } from "retick";

export type { Vector };
export type UpAxis = "y" | "z";

/** A box along the axes. */
export interface Extent {
  min: Vector;
  max: Vector;
}

/** A camera that looks at `target`. Yaw turns it about the up axis, and a positive pitch raises it; both are radians. */
export interface Orbit {
  target: Vector;
  yaw: number;
  pitch: number;
  distance: number;
}

export const ORIGIN: Vector = { x: 0, y: 0, z: 0 };
export const DEFAULT_FOV_DEGREES = 50;
const FIRST_ANGLES = { yaw: 0.6, pitch: 0.4 };
/** A solid this many times as far from the middle as three quarters of them has left the scene. */
const STRAY_FACTOR = 5;
const STRAY_SAMPLE_SIZE = 500;

export const add = (a: Vector, b: Vector, factor = 1): Vector => ({
  x: a.x + b.x * factor,
  y: a.y + b.y * factor,
  z: a.z + b.z * factor,
});
export const subtract = (a: Vector, b: Vector): Vector => add(a, b, -1);
export const scale = (a: Vector, factor: number): Vector => add(ORIGIN, a, factor);
export const dot = (a: Vector, b: Vector): number => a.x * b.x + a.y * b.y + a.z * b.z;
export const lengthOf = (a: Vector): number => Math.sqrt(dot(a, a));
export const normalise = (a: Vector): Vector => scale(a, 1 / (lengthOf(a) || 1));
const isFiniteVector = ({ x, y, z }: Vector): boolean => Number.isFinite(x + y + z);
export const cross = (a: Vector, b: Vector): Vector => ({
  x: a.y * b.z - a.z * b.y,
  y: a.z * b.x - a.x * b.z,
  z: a.x * b.y - a.y * b.x,
});

export function rotate(vector: Vector, rotation: DrawnRotation | undefined): Vector {
  if (!rotation) return vector;
  const twice = scale(cross(rotation, vector), 2);
  return add(add(vector, twice, rotation.w), cross(rotation, twice));
}

/** From a world in which y is up to one in which `up` is. Both are right-handed. */
export const fromUpright = (a: Vector, up: UpAxis): Vector => (up === "y" ? a : { x: a.x, y: -a.z, z: a.y });
const toUpright = (a: Vector, up: UpAxis): Vector => (up === "y" ? a : { x: a.x, y: a.z, z: -a.y });

export const is3d = ({ solids, view3d }: Drawing): boolean => solids !== undefined || view3d !== undefined;

const middleOf = ({ min, max }: Extent): Vector => scale(add(min, max), 0.5);

/** Widens an extent in place. Leaves out what is not finite. */
function include(extent: Extent | undefined, point: Vector, radius = 0): Extent | undefined {
  if (!isFiniteVector(point) || !Number.isFinite(radius)) return extent;
  const { min, max } = (extent ??= { min: { ...point }, max: { ...point } });
  min.x = Math.min(min.x, point.x - radius);
  min.y = Math.min(min.y, point.y - radius);
  min.z = Math.min(min.z, point.z - radius);
  max.x = Math.max(max.x, point.x + radius);
  max.y = Math.max(max.y, point.y + radius);
  max.z = Math.max(max.z, point.z + radius);
  return extent;
}

/** Bits 0, 1 and 2 of a corner's index say on which side it lies along x, y and z. */
function cornersOf({ min, max }: Extent, position: Vector, rotation: DrawnRotation | undefined): Vector[] {
  return [0, 1, 2, 3, 4, 5, 6, 7].map((bits) =>
    add(
      position,
      rotate(
        { x: (bits & 1 ? max : min).x, y: (bits & 2 ? max : min).y, z: (bits & 4 ? max : min).z },
        rotation,
      ),
    ),
  );
}

/** The corners of a box or of the box around a mesh; the centres of a sphere or of a capsule's caps; a line's points. */
export function hullOf(solid: Solid): Vector[] {
  if (solid.kind === "line") return solid.points;
  const { position, rotation } = solid;
  if (solid.kind === "sphere") return [position];
  if (solid.kind === "box")
    return cornersOf({ min: scale(solid.size, -0.5), max: scale(solid.size, 0.5) }, position, rotation);
  if (solid.kind === "capsule")
    return [-1, 1].map((side) => add(position, rotate(solid.axis, rotation), side));
  const { vertices, scale: factors } = solid;
  let extent: Extent | undefined;
  for (let at = 0; at < vertices.length; at += 3)
    extent = include(extent, {
      x: vertices[at] * factors.x,
      y: vertices[at + 1] * factors.y,
      z: vertices[at + 2] * factors.z,
    });
  return extent ? cornersOf(extent, position, rotation) : [];
}

/** How far a solid reaches beyond its hull. */
export const radiusOf = (solid: Solid): number => ("radius" in solid ? Math.abs(solid.radius) : 0);

export function extentOf(solids: readonly Solid[], before?: Extent): Extent | undefined {
  let extent = before && structuredClone(before);
  for (const solid of solids)
    for (const point of hullOf(solid)) extent = include(extent, point, radiusOf(solid));
  return extent;
}

export function positionOf(solid: Solid): Vector | undefined {
  if (solid.kind !== "line" && solid.kind !== "mesh")
    return isFiniteVector(solid.position) ? solid.position : undefined;
  const extent = extentOf([solid]);
  return extent && middleOf(extent);
}

/** Leaves out the few solids that are far from all others. A crate that falls for ever must not shrink the scene to a speck. */
export function withoutStrays(solids: readonly Solid[]): readonly Solid[] {
  const stride = Math.ceil(solids.length / STRAY_SAMPLE_SIZE);
  const sample = solids.filter((_, index) => index % stride === 0);
  const positions = sample.flatMap((solid) => positionOf(solid) ?? []);
  const quantile = (values: number[], share: number): number =>
    values.sort((a, b) => a - b)[Math.floor(share * (values.length - 1))];
  const [x, y, z] = (["x", "y", "z"] as const).map((axis) =>
    quantile(
      positions.map((position) => position[axis]),
      0.5,
    ),
  );
  const distanceOf = (point: Vector): number => lengthOf(subtract(point, { x, y, z }));
  const reach = STRAY_FACTOR * quantile(positions.map(distanceOf), 0.75);
  if (!(reach > 0)) return solids;
  // A floor or a level is large, and belongs to the scene wherever its centre is.
  return solids.filter((solid) => {
    if (solid.kind === "line" || solid.kind === "mesh") return true;
    return (
      distanceOf(solid.position) <= reach + (solid.kind === "box" ? lengthOf(solid.size) : radiusOf(solid))
    );
  });
}

/** The body of each object, which is its first solid that is not a line. */
export function solidBodiesOf(solids: readonly Solid[], isWanted: (path: string) => boolean): Solid[] {
  const bodies = new Map<string, Solid>();
  for (const solid of solids) {
    if (solid.path === undefined || !isWanted(solid.path)) continue;
    const known = bodies.get(solid.path);
    if (!known || (known.kind === "line" && solid.kind !== "line")) bodies.set(solid.path, solid);
  }
  return [...bodies.values()];
}

export function solidAnchorOf({ solids = [] }: Drawing, path: string | undefined): Vector | undefined {
  const body = solidBodiesOf(solids, (candidate) => candidate === path).at(0);
  return body && positionOf(body);
}

/** The camera that `view3d` names, if it does. */
export function gameOrbitOf({ view3d }: Drawing, up: UpAxis): Orbit | undefined {
  if (!view3d?.position) return undefined;
  const { position, target = ORIGIN } = view3d;
  const { x, y, z } = toUpright(subtract(position, target), up);
  const distance = Math.hypot(x, y, z);
  if (!(distance > 0 && distance < Infinity)) return undefined;
  return { target, distance, yaw: Math.atan2(x, z), pitch: Math.atan2(y, Math.hypot(x, z)) };
}

/** A camera from which all of an extent is seen. */
export function fittedOrbitOf(extent: Extent | undefined, fovDegrees = DEFAULT_FOV_DEGREES): Orbit {
  const radius = (extent && lengthOf(subtract(extent.max, extent.min)) / 2) || 5;
  const distance = radius / Math.sin((fovDegrees * Math.PI) / 360);
  return { ...FIRST_ANGLES, target: extent ? middleOf(extent) : ORIGIN, distance };
}
