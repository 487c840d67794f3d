// Each function works in doubles, with operations that every engine rounds alike, and rounds once to Fixed.
import { add, neg } from "./fixed/arithmetic.ts";
import { eq } from "./fixed/comparison.ts";
import { type Fixed, narrow, nearest, toNumber } from "./fixed/representation.ts";
import { angleOf } from "./fixed/trigonometry.ts";
import { fixedNearlyEqual, type Tolerance } from "./nearly-equal.ts";
import { cos, sin } from "./portable/circular.ts";
import { Vec3 } from "./vec3.ts";
import { withConstants } from "./with-constants.ts";

export interface Quat {
  readonly x: Fixed;
  readonly y: Fixed;
  readonly z: Fixed;
  readonly w: Fixed;
}

type Floats = Record<keyof Quat, number>;

const COMPONENTS = ["x", "y", "z", "w"] as const;

function toNumbers(q: Quat): Floats {
  return { x: toNumber(q.x), y: toNumber(q.y), z: toNumber(q.z), w: toNumber(q.w) };
}

function rounded({ x, y, z, w }: Floats, factor = 1): Quat {
  return { x: nearest(x * factor), y: nearest(y * factor), z: nearest(z * factor), w: nearest(w * factor) };
}

function identity(): Quat {
  return { x: narrow(0), y: narrow(0), z: narrow(0), w: narrow(1) };
}

function dot(a: Floats, b: Floats): number {
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

function norm(q: Floats): number {
  return Math.sqrt(dot(q, q));
}

function unit(q: Floats): Quat {
  const size = norm(q);
  return size === 0 ? identity() : rounded(q, 1 / size);
}

function product(a: Floats, b: Floats): Floats {
  return {
    x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
    z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
  };
}

function blend(a: Floats, aShare: number, b: Floats, bShare: number): Floats {
  return {
    x: a.x * aShare + b.x * bShare,
    y: a.y * aShare + b.y * bShare,
    z: a.z * aShare + b.z * bShare,
    w: a.w * aShare + b.w * bShare,
  };
}

function turnAbout(x: number, y: number, z: number, angle: Fixed): Floats {
  const size = Math.sqrt(x * x + y * y + z * z);
  if (size === 0) return toNumbers(identity());
  const factor = sin(toNumber(angle) / 2) / size;
  return { x: x * factor, y: y * factor, z: z * factor, w: cos(toNumber(angle) / 2) };
}

/** A quaternion and its negative are one rotation: 1 or -1, for whichever form of `b` is nearer to `a`. */
function nearerSign(a: Floats, b: Floats): number {
  return dot(a, b) < 0 ? -1 : 1;
}

/** Half of the angle of the turn from one to the other. From chords, since acos of the dot fails near 0. */
function arcBetween(a: Floats, b: Floats): number {
  const sign = nearerSign(a, b);
  return 2 * angleOf(norm(blend(a, 1, b, -sign)), norm(blend(a, 1, b, sign)));
}

function conjugate(q: Quat): Quat {
  return { x: neg(q.x), y: neg(q.y), z: neg(q.z), w: q.w };
}

/** Rotations in 3D, right-handed, with angles in radians. No function changes its arguments. */
export const Quat = /* @__PURE__ */ withConstants(
  {
    IDENTITY: identity,
  },
  {
    create: (x: Fixed, y: Fixed, z: Fixed, w: Fixed): Quat => ({ x, y, z, w }),
    toNumbers,
    /** The axis may have any length. A zero axis gives no rotation. */
    fromAxisAngle: (axis: Vec3, angle: Fixed): Quat =>
      rounded(turnAbout(toNumber(axis.x), toNumber(axis.y), toNumber(axis.z), angle)),
    /** Turns about the x axis, then the fixed y axis, then the fixed z axis. */
    fromEuler: (aboutX: Fixed, aboutY: Fixed, aboutZ: Fixed): Quat =>
      rounded(
        product(turnAbout(0, 0, 1, aboutZ), product(turnAbout(0, 1, 0, aboutY), turnAbout(1, 0, 0, aboutX))),
      ),
    /** A unit axis and an angle from 0 to pi. No rotation gives the x axis and 0. */
    toAxisAngle(q: Quat): { readonly axis: Vec3; readonly angle: Fixed } {
      const floats = toNumbers(q);
      const sine = norm({ ...floats, w: 0 });
      const axis = Vec3.normalize(sine === 0 ? Vec3.UNIT_X : floats.w < 0 ? Vec3.neg(q) : q);
      return { axis, angle: nearest(2 * angleOf(sine, Math.abs(floats.w))) };
    },

    eq: (a: Quat, b: Quat): boolean => COMPONENTS.every((key) => eq(a[key], b[key])),
    /** Whether they are nearly the same rotation, which a quaternion and its negative are. */
    nearlyEqual(a: Quat, b: Quat, tolerance?: Tolerance<Fixed>): boolean {
      const flipped = nearerSign(toNumbers(a), toNumbers(b)) < 0;
      return COMPONENTS.every((key) => fixedNearlyEqual(a[key], flipped ? neg(b[key]) : b[key], tolerance));
    },
    dot: (a: Quat, b: Quat): Fixed => nearest(dot(toNumbers(a), toNumbers(b))),
    length: (q: Quat): Fixed => nearest(norm(toNumbers(q))),
    /** The angle of the shortest turn from one unit quaternion to another, from 0 to pi. */
    angleBetween: (a: Quat, b: Quat): Fixed => nearest(2 * arcBetween(toNumbers(a), toNumbers(b))),
    /** Zero gives the identity. */
    normalize: (q: Quat): Quat => unit(toNumbers(q)),

    /** The rotation by `b`, then by `a`. */
    mul: (a: Quat, b: Quat): Quat => rounded(product(toNumbers(a), toNumbers(b))),
    /** The inverse of a unit quaternion, exactly. */
    conjugate,
    /** For any length. Zero gives the identity. */
    inverse(q: Quat): Quat {
      const floats = toNumbers(conjugate(q));
      const sizeSquared = dot(floats, floats);
      return sizeSquared === 0 ? identity() : rounded(floats, 1 / sizeSquared);
    },

    /** Keeps the vector's length even if the quaternion has drifted from unit length. */
    rotate(q: Quat, v: Vec3): Vec3 {
      const floats = toNumbers(q);
      const { x, y, z, w } = floats;
      const factor = 2 / (dot(floats, floats) || 1);
      const crossX = (y * toNumber(v.z) - z * toNumber(v.y)) * factor;
      const crossY = (z * toNumber(v.x) - x * toNumber(v.z)) * factor;
      const crossZ = (x * toNumber(v.y) - y * toNumber(v.x)) * factor;
      // Only the move is rounded, so the identity leaves even a wide vector as it is.
      return {
        x: add(v.x, nearest(w * crossX + y * crossZ - z * crossY)),
        y: add(v.y, nearest(w * crossY + z * crossX - x * crossZ)),
        z: add(v.z, nearest(w * crossZ + x * crossY - y * crossX)),
      };
    },

    /** Between unit quaternions, at an even speed along the shorter way. */
    slerp(from: Quat, to: Quat, amount: Fixed): Quat {
      const start = toNumbers(from);
      const end = toNumbers(to);
      const arc = arcBetween(start, end);
      if (arc === 0) return unit(start);
      const share = toNumber(amount);
      return unit(blend(start, sin((1 - share) * arc), end, nearerSign(start, end) * sin(share * arc)));
    },
  },
);
