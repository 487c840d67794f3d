import type { Fixed } from "./fixed/representation.ts";
import type { Tolerance } from "./nearly-equal.ts";
import { Quat } from "./quat.ts";
import { Vec3 } from "./vec3.ts";
import { withConstants } from "./with-constants.ts";

/** Takes a point from a body's own space to its parent's: scales it, then rotates it, then moves it. */
export interface Transform {
  readonly position: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
}

/** What is left out changes nothing. */
function create({
  position = Vec3.ZERO,
  rotation = Quat.IDENTITY,
  scale = Vec3.ONE,
}: Partial<Transform> = {}): Transform {
  return { position, rotation, scale };
}

/** For an offset or a velocity: scales and rotates, and does not move. */
function applyVector(transform: Transform, vector: Vec3): Vec3 {
  return Quat.rotate(transform.rotation, Vec3.mul(vector, transform.scale));
}

function apply(transform: Transform, point: Vec3): Vec3 {
  return Vec3.add(transform.position, applyVector(transform, point));
}

/** Undoes `applyVector`. Throws if a scale is zero. */
function inverseApplyVector(transform: Transform, vector: Vec3): Vec3 {
  return Vec3.div(Quat.rotate(Quat.conjugate(transform.rotation), vector), transform.scale);
}

export const Transform = /* @__PURE__ */ withConstants(
  {
    IDENTITY: (): Transform => create(),
  },
  {
    create,
    apply,
    applyVector,
    /** Undoes `apply`. Throws if a scale is zero. */
    inverseApply: (transform: Transform, point: Vec3): Vec3 =>
      inverseApplyVector(transform, Vec3.sub(point, transform.position)),
    inverseApplyVector,

    /**
     * The child, then the parent. A rotated child of a parent with unequal scales would be sheared, which a
     * transform cannot hold: the scales are then multiplied axis by axis.
     */
    compose: (parent: Transform, child: Transform): Transform => ({
      position: apply(parent, child.position),
      rotation: Quat.mul(parent.rotation, child.rotation),
      scale: Vec3.mul(parent.scale, child.scale),
    }),
    lerp: (from: Transform, to: Transform, amount: Fixed): Transform => ({
      position: Vec3.lerp(from.position, to.position, amount),
      rotation: Quat.slerp(from.rotation, to.rotation, amount),
      scale: Vec3.lerp(from.scale, to.scale, amount),
    }),

    eq: (a: Transform, b: Transform): boolean =>
      Vec3.eq(a.position, b.position) && Quat.eq(a.rotation, b.rotation) && Vec3.eq(a.scale, b.scale),
    nearlyEqual: (a: Transform, b: Transform, tolerance?: Tolerance<Fixed>): boolean =>
      Vec3.nearlyEqual(a.position, b.position, tolerance) &&
      Quat.nearlyEqual(a.rotation, b.rotation, tolerance) &&
      Vec3.nearlyEqual(a.scale, b.scale, tolerance),
  },
);
