import { add, div, lerp, mul, narrowProduct, neg, sub } from "./fixed/arithmetic.ts";
import { eq } from "./fixed/comparison.ts";
import { fromInt, fromNumber } from "./fixed/conversion.ts";
import { type Fixed, narrow, NARROW_LIMIT, nearest, nearestSmall, toNumber } from "./fixed/representation.ts";
import { fixedNearlyEqual, type Tolerance } from "./nearly-equal.ts";
import { withConstants } from "./with-constants.ts";

export interface Vec3 {
  readonly x: Fixed;
  readonly y: Fixed;
  readonly z: Fixed;
}

/** In doubles, where the squares neither wrap nor vanish, and every engine rounds alike. */
function norm(x: number, y: number, z: number): number {
  return Math.sqrt(x * x + y * y + z * z);
}

function magnitude(v: Vec3): number {
  return norm(toNumber(v.x), toNumber(v.y), toNumber(v.z));
}

function dot(a: Vec3, b: Vec3): Fixed {
  const x = narrowProduct(a.x, b.x);
  const y = narrowProduct(a.y, b.y);
  const z = narrowProduct(a.z, b.z);
  return Math.abs(x) + Math.abs(y) + Math.abs(z) < NARROW_LIMIT ? narrow(x + y + z) : wideDot(a, b);
}

function wideDot(a: Vec3, b: Vec3): Fixed {
  return add(add(mul(a.x, b.x), mul(a.y, b.y)), mul(a.z, b.z));
}

function sum(a: Vec3, b: Vec3): Vec3 {
  return { x: add(a.x, b.x), y: add(a.y, b.y), z: add(a.z, b.z) };
}

function difference(a: Vec3, b: Vec3): Vec3 {
  return { x: sub(a.x, b.x), y: sub(a.y, b.y), z: sub(a.z, b.z) };
}

function copy({ x, y, z }: Vec3): Vec3 {
  return { x, y, z };
}

function lengthSquared(v: Vec3): Fixed {
  return dot(v, v);
}

/** The same direction at another length, or zero for zero. */
function withLength(v: Vec3, length: Fixed): Vec3 {
  const factor = toNumber(length) / (magnitude(v) || 1);
  const part = (component: Fixed): Fixed => nearest(toNumber(component) * factor);
  return { x: part(v.x), y: part(v.y), z: part(v.z) };
}

/** Apart from the others, so that a game which only uses `Random` does not carry them. */
export function normalize(v: Vec3): Vec3 {
  const x = toNumber(v.x);
  const y = toNumber(v.y);
  const z = toNumber(v.z);
  const factor = 1 / (norm(x, y, z) || 1);
  return { x: nearestSmall(x * factor), y: nearestSmall(y * factor), z: nearestSmall(z * factor) };
}

/** 3D vectors of Fixed. They are plain data, and no function changes its arguments. */
export const Vec3 = /* @__PURE__ */ withConstants(
  {
    ZERO: (): Vec3 => ({ x: narrow(0), y: narrow(0), z: narrow(0) }),
    ONE: (): Vec3 => ({ x: narrow(1), y: narrow(1), z: narrow(1) }),
    UNIT_X: (): Vec3 => ({ x: narrow(1), y: narrow(0), z: narrow(0) }),
    UNIT_Y: (): Vec3 => ({ x: narrow(0), y: narrow(1), z: narrow(0) }),
    UNIT_Z: (): Vec3 => ({ x: narrow(0), y: narrow(0), z: narrow(1) }),
  },
  {
    create: (x: Fixed, y: Fixed, z: Fixed): Vec3 => ({ x, y, z }),
    fromInts: (x: number, y: number, z: number): Vec3 => ({ x: fromInt(x), y: fromInt(y), z: fromInt(z) }),
    fromNumbers: (x: number, y: number, z: number): Vec3 => ({
      x: fromNumber(x),
      y: fromNumber(y),
      z: fromNumber(z),
    }),
    toNumbers: (v: Vec3): { x: number; y: number; z: number } => ({
      x: toNumber(v.x),
      y: toNumber(v.y),
      z: toNumber(v.z),
    }),

    eq: (a: Vec3, b: Vec3): boolean => eq(a.x, b.x) && eq(a.y, b.y) && eq(a.z, b.z),
    nearlyEqual: (a: Vec3, b: Vec3, tolerance?: Tolerance<Fixed>): boolean =>
      fixedNearlyEqual(a.x, b.x, tolerance) &&
      fixedNearlyEqual(a.y, b.y, tolerance) &&
      fixedNearlyEqual(a.z, b.z, tolerance),
    add: sum,
    sub: difference,
    neg: (v: Vec3): Vec3 => ({ x: neg(v.x), y: neg(v.y), z: neg(v.z) }),
    scale: (v: Vec3, factor: Fixed): Vec3 => ({
      x: mul(v.x, factor),
      y: mul(v.y, factor),
      z: mul(v.z, factor),
    }),
    /** Component by component. */
    mul: (a: Vec3, b: Vec3): Vec3 => ({ x: mul(a.x, b.x), y: mul(a.y, b.y), z: mul(a.z, b.z) }),
    /** Component by component. */
    div: (a: Vec3, b: Vec3): Vec3 => ({ x: div(a.x, b.x), y: div(a.y, b.y), z: div(a.z, b.z) }),
    lerp: (from: Vec3, to: Vec3, amount: Fixed): Vec3 => ({
      x: lerp(from.x, to.x, amount),
      y: lerp(from.y, to.y, amount),
      z: lerp(from.z, to.z, amount),
    }),

    dot,
    /** Right-handed: x cross y is z. */
    cross: (a: Vec3, b: Vec3): Vec3 => ({
      x: sub(mul(a.y, b.z), mul(a.z, b.y)),
      y: sub(mul(a.z, b.x), mul(a.x, b.z)),
      z: sub(mul(a.x, b.y), mul(a.y, b.x)),
    }),
    /** Right even where the square would wrap. */
    length: (v: Vec3): Fixed => nearest(magnitude(v)),
    /** Wraps from a length of 46,341. */
    lengthSquared,
    distance: (a: Vec3, b: Vec3): Fixed => nearest(magnitude(difference(a, b))),
    distanceSquared: (a: Vec3, b: Vec3): Fixed => lengthSquared(difference(a, b)),

    /** The unit vector in the same direction, or zero for zero. */
    normalize,
    withLength,
    clampLength: (v: Vec3, limit: Fixed): Vec3 =>
      magnitude(v) > toNumber(limit) ? withLength(v, limit) : copy(v),
    /** Goes at most `step` toward the target, and lands on it exactly. */
    moveToward(from: Vec3, target: Vec3, step: Fixed): Vec3 {
      const way = difference(target, from);
      return magnitude(way) <= toNumber(step) ? copy(target) : sum(from, withLength(way, step));
    },
  },
);
