import { toRadians, wrapAngle } from "./fixed/angles.ts";
import { add, mul, neg, sub } from "./fixed/arithmetic.ts";
import { eq } from "./fixed/comparison.ts";
import { type Fixed, narrow, nearest, toNumber } from "./fixed/representation.ts";
import { angleOf, cosineOf, sin, sineOf } from "./fixed/trigonometry.ts";
import { Quat } from "./quat.ts";
import type { Vec3 } from "./vec3.ts";
import { withConstants } from "./with-constants.ts";

/**
 * Euler angles in radians, right-handed. A body rolls about x, then pitches about the fixed y axis, then yaws
 * about the fixed z axis. With x forward and z up, a positive pitch lowers the nose.
 */
export interface Rotator {
  readonly roll: Fixed;
  readonly pitch: Fixed;
  readonly yaw: Fixed;
}

/** Nearer than this to a pitch of a quarter turn, rounding alone would decide between roll and yaw. */
const GIMBAL_LOCK = 1e-9;

function fromAngles(angleFor: (key: keyof Rotator) => Fixed): Rotator {
  return { roll: angleFor("roll"), pitch: angleFor("pitch"), yaw: angleFor("yaw") };
}

function toQuat({ roll, pitch, yaw }: Rotator): Quat {
  return Quat.fromEuler(roll, pitch, yaw);
}

/** Pitch is from -pi/2 to pi/2. At either end roll and yaw are the same turn, and yaw takes all of it. */
function fromQuat(q: Quat): Rotator {
  // (w + y, z - x) points at half of yaw - roll, and (w - y, z + x) at half of yaw + roll. Their lengths give
  // the pitch, and unlike an arcsine they stay accurate near the poles.
  const { x, y, z, w } = Quat.toNumbers(Quat.normalize(q));
  const differenceLength = Math.sqrt((w + y) * (w + y) + (z - x) * (z - x));
  const sumLength = Math.sqrt((w - y) * (w - y) + (z + x) * (z + x));
  const halfDifference = differenceLength < GIMBAL_LOCK ? angleOf(z + x, w - y) : angleOf(z - x, w + y);
  const halfSum = sumLength < GIMBAL_LOCK ? halfDifference : angleOf(z + x, w - y);
  return {
    roll: wrapAngle(nearest(halfSum - halfDifference)),
    pitch: nearest(2 * angleOf(differenceLength, sumLength) - Math.PI / 2),
    yaw: wrapAngle(nearest(halfSum + halfDifference)),
  };
}

export const Rotator = /* @__PURE__ */ withConstants(
  {
    ZERO: (): Rotator => fromAngles(() => narrow(0)),
  },
  {
    create: (roll: Fixed, pitch: Fixed, yaw: Fixed): Rotator => ({ roll, pitch, yaw }),
    fromDegrees: (degrees: Rotator): Rotator => fromAngles((key) => toRadians(degrees[key])),
    fromQuat,
    toQuat,
    /** The pitch and yaw that point the x axis along a direction, with no roll. */
    fromDirection(direction: Vec3): Rotator {
      const x = toNumber(direction.x);
      const y = toNumber(direction.y);
      const pitch = angleOf(-toNumber(direction.z), Math.sqrt(x * x + y * y));
      return { roll: narrow(0), pitch: nearest(pitch), yaw: nearest(angleOf(y, x)) };
    },

    eq: (a: Rotator, b: Rotator): boolean => eq(a.roll, b.roll) && eq(a.pitch, b.pitch) && eq(a.yaw, b.yaw),
    /** Angle by angle. To make one rotation after another, multiply their quaternions. */
    add: (a: Rotator, b: Rotator): Rotator => fromAngles((key) => add(a[key], b[key])),
    sub: (a: Rotator, b: Rotator): Rotator => fromAngles((key) => sub(a[key], b[key])),
    scale: (r: Rotator, factor: Fixed): Rotator => fromAngles((key) => mul(r[key], factor)),
    /** Brings each angle above -PI and to at most PI. */
    normalize: (r: Rotator): Rotator => fromAngles((key) => wrapAngle(r[key])),
    /** Each angle goes the shorter way round. */
    lerp: (from: Rotator, to: Rotator, amount: Fixed): Rotator =>
      fromAngles((key) => add(from[key], mul(wrapAngle(sub(to[key], from[key])), amount))),

    rotate: (r: Rotator, v: Vec3): Vec3 => Quat.rotate(toQuat(r), v),
    /** Where the x axis points. */
    forward: ({ pitch, yaw }: Rotator): Vec3 => ({
      x: nearest(cosineOf(pitch) * cosineOf(yaw)),
      y: nearest(cosineOf(pitch) * sineOf(yaw)),
      z: neg(sin(pitch)),
    }),
  },
);
