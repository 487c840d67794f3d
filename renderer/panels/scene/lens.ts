import type { Box, Point } from "../../geometry.ts";
import {
  add,
  cross,
  DEFAULT_FOV_DEGREES,
  dot,
  fromUpright,
  hullOf,
  radiusOf,
  subtract,
  type Orbit,
  type UpAxis,
  type Vector,
} from "../../space.ts";
import type { Solid } from "retick";

/** What is nearer than this share of the orbit's distance is cut off. */
const NEAR_SHARE = 1e-3;

/**
 * A perspective camera. In its view space x points right, y down and z ahead, so that a point is on the screen at
 * `centre + focal * (x, y) / z`.
 */
export interface Lens {
  eye: Vector;
  right: Vector;
  down: Vector;
  ahead: Vector;
  centre: Point;
  /** In pixels. */
  focal: number;
  near: number;
}

/** The field of view spans `frame`'s height, and the target is at its centre. */
export function lensOf(
  { target, yaw, pitch, distance }: Orbit,
  up: UpAxis,
  frame: Box,
  fovDegrees = DEFAULT_FOV_DEGREES,
): Lens {
  const level = Math.cos(pitch);
  const ahead = fromUpright(
    { x: -Math.sin(yaw) * level, y: -Math.sin(pitch), z: -Math.cos(yaw) * level },
    up,
  );
  const right = fromUpright({ x: Math.cos(yaw), y: 0, z: -Math.sin(yaw) }, up);
  return {
    eye: add(target, ahead, -distance),
    right,
    down: cross(ahead, right),
    ahead,
    centre: { x: frame.x + frame.width / 2, y: frame.y + frame.height / 2 },
    focal: frame.height / 2 / Math.tan((fovDegrees * Math.PI) / 360),
    near: distance * NEAR_SHARE,
  };
}

export const directionInView = ({ right, down, ahead }: Lens, direction: Vector): Vector => ({
  x: dot(direction, right),
  y: dot(direction, down),
  z: dot(direction, ahead),
});

export const toView = (lens: Lens, world: Vector): Vector => directionInView(lens, subtract(world, lens.eye));

export const toScreen = ({ centre, focal }: Lens, view: Vector): Point => ({
  x: centre.x + (focal * view.x) / view.z,
  y: centre.y + (focal * view.y) / view.z,
});

/** The point between two in view space at which the near plane cuts them. */
export const atNearPlane = ({ near }: Lens, from: Vector, to: Vector): Vector =>
  add(from, subtract(to, from), (near - from.z) / (to.z - from.z));

/** The box on the screen around what lies of a solid's hull in front of the camera. */
export function boxAround(lens: Lens, solid: Solid): Box | undefined {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const point of hullOf(solid)) {
    const view = toView(lens, point);
    if (!(view.z >= lens.near)) continue;
    const { x, y } = toScreen(lens, view);
    const radius = (lens.focal * radiusOf(solid)) / view.z;
    left = Math.min(left, x - radius);
    right = Math.max(right, x + radius);
    top = Math.min(top, y - radius);
    bottom = Math.max(bottom, y + radius);
  }
  return left <= right ? { x: left, y: top, width: right - left, height: bottom - top } : undefined;
}
