import { add, div, lerp, mul, narrowProduct, neg, sub } from "./fixed/arithmetic.ts";
import { eq } from "./fixed/comparison.ts";
import { fromInt, fromNumber } from "./fixed/conversion.ts";
import { type Fixed, narrow, NARROW_LIMIT, nearest, nearestSmall, toNumber } from "./fixed/representation.ts";
import { atan2, cos, sin } from "./fixed/trigonometry.ts";
import { fixedNearlyEqual, type Tolerance } from "./nearly-equal.ts";
import { withConstants } from "./with-constants.ts";

export interface Vec2 {
  readonly x: Fixed;
  readonly y: Fixed;
}

/** In doubles, where the squares neither wrap nor vanish, and every engine rounds alike. */
function magnitude(x: Fixed, y: Fixed): number {
  return Math.sqrt(toNumber(x) * toNumber(x) + toNumber(y) * toNumber(y));
}

function dot(a: Vec2, b: Vec2): Fixed {
  const x = narrowProduct(a.x, b.x);
  const y = narrowProduct(a.y, b.y);
  return Math.abs(x) + Math.abs(y) < NARROW_LIMIT ? narrow(x + y) : add(mul(a.x, b.x), mul(a.y, b.y));
}

function difference(a: Vec2, b: Vec2): Vec2 {
  return { x: sub(a.x, b.x), y: sub(a.y, b.y) };
}

function lengthSquared(v: Vec2): Fixed {
  return dot(v, v);
}

/** The same direction at another length, or zero for zero. */
function withLength(v: Vec2, length: Fixed): Vec2 {
  const factor = toNumber(length) / (magnitude(v.x, v.y) || 1);
  return { x: nearest(toNumber(v.x) * factor), y: nearest(toNumber(v.y) * factor) };
}

/** Apart from the others, so that a game which only uses `Random` does not carry them. */
export function normalize(v: Vec2): Vec2 {
  const factor = 1 / (magnitude(v.x, v.y) || 1);
  return { x: nearestSmall(toNumber(v.x) * factor), y: nearestSmall(toNumber(v.y) * factor) };
}

/** 2D vectors of Fixed. They are plain data, and no function changes its arguments. */
export const Vec2 = /* @__PURE__ */ withConstants(
  {
    ZERO: (): Vec2 => ({ x: narrow(0), y: narrow(0) }),
    ONE: (): Vec2 => ({ x: narrow(1), y: narrow(1) }),
    UNIT_X: (): Vec2 => ({ x: narrow(1), y: narrow(0) }),
    UNIT_Y: (): Vec2 => ({ x: narrow(0), y: narrow(1) }),
  },
  {
    create: (x: Fixed, y: Fixed): Vec2 => ({ x, y }),
    fromInts: (x: number, y: number): Vec2 => ({ x: fromInt(x), y: fromInt(y) }),
    fromNumbers: (x: number, y: number): Vec2 => ({ x: fromNumber(x), y: fromNumber(y) }),
    /** The unit vector at an angle from the x axis toward the y axis. */
    fromAngle: (angle: Fixed): Vec2 => ({ x: cos(angle), y: sin(angle) }),
    toNumbers: (v: Vec2): { x: number; y: number } => ({ x: toNumber(v.x), y: toNumber(v.y) }),

    eq: (a: Vec2, b: Vec2): boolean => eq(a.x, b.x) && eq(a.y, b.y),
    nearlyEqual: (a: Vec2, b: Vec2, tolerance?: Tolerance<Fixed>): boolean =>
      fixedNearlyEqual(a.x, b.x, tolerance) && fixedNearlyEqual(a.y, b.y, tolerance),
    add: (a: Vec2, b: Vec2): Vec2 => ({ x: add(a.x, b.x), y: add(a.y, b.y) }),
    sub: difference,
    neg: (v: Vec2): Vec2 => ({ x: neg(v.x), y: neg(v.y) }),
    scale: (v: Vec2, factor: Fixed): Vec2 => ({ x: mul(v.x, factor), y: mul(v.y, factor) }),
    /** Component by component. */
    mul: (a: Vec2, b: Vec2): Vec2 => ({ x: mul(a.x, b.x), y: mul(a.y, b.y) }),
    /** Component by component. */
    div: (a: Vec2, b: Vec2): Vec2 => ({ x: div(a.x, b.x), y: div(a.y, b.y) }),
    lerp: (from: Vec2, to: Vec2, amount: Fixed): Vec2 => ({
      x: lerp(from.x, to.x, amount),
      y: lerp(from.y, to.y, amount),
    }),

    dot,
    /** Positive if `b` lies counterclockwise of `a`, with y up. */
    cross: (a: Vec2, b: Vec2): Fixed => sub(mul(a.x, b.y), mul(a.y, b.x)),
    /** Right even where the square would wrap. */
    length: (v: Vec2): Fixed => nearest(magnitude(v.x, v.y)),
    /** Wraps from a length of 46,341. */
    lengthSquared,
    distance: (a: Vec2, b: Vec2): Fixed => nearest(magnitude(sub(a.x, b.x), sub(a.y, b.y))),
    distanceSquared: (a: Vec2, b: Vec2): Fixed => lengthSquared(difference(a, b)),

    /** The unit vector in the same direction, or zero for zero. */
    normalize,
    withLength,
    clampLength: (v: Vec2, limit: Fixed): Vec2 =>
      magnitude(v.x, v.y) > toNumber(limit) ? withLength(v, limit) : { x: v.x, y: v.y },
    /** Goes at most `step` toward the target, and lands on it exactly. */
    moveToward(from: Vec2, target: Vec2, step: Fixed): Vec2 {
      const way = difference(target, from);
      if (magnitude(way.x, way.y) <= toNumber(step)) return { x: target.x, y: target.y };
      const move = withLength(way, step);
      return { x: add(from.x, move.x), y: add(from.y, move.y) };
    },

    angle: (v: Vec2): Fixed => atan2(v.y, v.x),
    /** A quarter turn from the x axis toward the y axis. */
    perpendicular: (v: Vec2): Vec2 => ({ x: neg(v.y), y: v.x }),
    rotate(v: Vec2, angle: Fixed): Vec2 {
      const sine = sin(angle);
      const cosine = cos(angle);
      return { x: sub(mul(v.x, cosine), mul(v.y, sine)), y: add(mul(v.x, sine), mul(v.y, cosine)) };
    },
  },
);
