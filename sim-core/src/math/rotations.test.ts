import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Fixed, Quat, Rotator, Transform, Vec3 } from "./index.ts";
import { fixedBetween } from "./testing/fixed-model.ts";

const { ZERO, ONE, HALF, HALF_PI, PI, fromInt } = Fixed;
const v = Vec3.fromInts;
const CLOSE = { absolute: Fixed.parse("1e-6") };

const vectorOf = (part: fc.Arbitrary<Fixed>) => fc.record({ x: part, y: part, z: part });
const vector = vectorOf(fixedBetween(-50, 50));
const angle = fixedBetween(-3.14, 3.14);
const rotator = fc.record({ roll: angle, pitch: fixedBetween(-1.55, 1.55), yaw: angle });
const rotation = fc.tuple(vector, fixedBetween(-7, 7)).map(([axis, turn]) => Quat.fromAxisAngle(axis, turn));
const transform = fc.record({ position: vector, rotation, scale: vectorOf(fixedBetween(0.25, 4)) });

const close = (a: Vec3, b: Vec3): boolean => Vec3.nearlyEqual(a, b, CLOSE);
const aboutZ = (degrees: number): Quat => Quat.fromAxisAngle(Vec3.UNIT_Z, Fixed.toRadians(fromInt(degrees)));

describe("Quat", () => {
  it("turns by the right-hand rule", () => {
    expect(Quat.rotate(aboutZ(90), v(2, 1, 5))).toEqual(v(-1, 2, 5));
    const thirdOfATurn = Quat.fromAxisAngle(v(7, 7, 7), Fixed.toRadians(fromInt(120)));
    expect(close(Quat.rotate(thirdOfATurn, v(1, 2, 3)), v(3, 1, 2))).toBe(true);
  });

  it("applies Euler angles about x, then y, then z", () => {
    const holds = (x: Fixed, y: Fixed, z: Fixed, point: Vec3) => {
      const turns = [
        Quat.fromAxisAngle(Vec3.UNIT_X, x),
        Quat.fromAxisAngle(Vec3.UNIT_Y, y),
        Quat.fromAxisAngle(Vec3.UNIT_Z, z),
      ];
      return close(
        Quat.rotate(Quat.fromEuler(x, y, z), point),
        turns.reduce((at, turn) => Quat.rotate(turn, at), point),
      );
    };
    fc.assert(fc.property(angle, angle, angle, vector, holds));
  });

  it("multiplies as one rotation after another", () => {
    const holds = (a: Quat, b: Quat, point: Vec3) =>
      close(Quat.rotate(Quat.mul(a, b), point), Quat.rotate(a, Quat.rotate(b, point)));
    fc.assert(fc.property(rotation, rotation, vector, holds));
  });

  it("inverts at any length", () => {
    fc.assert(fc.property(rotation, (q) => Quat.nearlyEqual(Quat.inverse(q), Quat.conjugate(q))));
    const long = Quat.create(ONE, fromInt(2), fromInt(-2), fromInt(4));
    expect([Quat.length(long), Quat.dot(long, long)]).toEqual([5, 25]);
    expect(Quat.nearlyEqual(Quat.mul(long, Quat.inverse(long)), Quat.IDENTITY)).toBe(true);
    expect(close(Quat.rotate(long, v(1, 2, 3)), Quat.rotate(Quat.normalize(long), v(1, 2, 3)))).toBe(true);
  });

  it("gives back its axis and angle", () => {
    const holds = (q: Quat) => {
      const { axis, angle } = Quat.toAxisAngle(q);
      return Quat.nearlyEqual(Quat.fromAxisAngle(axis, angle), q);
    };
    fc.assert(fc.property(rotation, holds));
    expect(Quat.toAxisAngle(Quat.IDENTITY)).toEqual({ axis: Vec3.UNIT_X, angle: 0 });
  });

  it("slerps at an even speed, the shorter way", () => {
    const holds = (a: Quat, b: Quat, amount: Fixed) => {
      const between = Quat.slerp(a, b, amount);
      const whole = Quat.angleBetween(a, b);
      const part = Fixed.mul(whole, amount);
      return (
        Fixed.nearlyEqual(Quat.angleBetween(a, between), part) &&
        Fixed.nearlyEqual(Quat.angleBetween(between, b), Fixed.sub(whole, part))
      );
    };
    fc.assert(fc.property(rotation, rotation, fixedBetween(0, 1), holds));
    expect(Quat.nearlyEqual(Quat.slerp(aboutZ(10), aboutZ(330), HALF), aboutZ(-10))).toBe(true);
    expect(Quat.nearlyEqual(Quat.slerp(aboutZ(10), aboutZ(10), HALF), aboutZ(10))).toBe(true);
    expect(Quat.nearlyEqual(aboutZ(10), aboutZ(11))).toBe(false);
  });

  it("is safe at zero, and exact at the identity", () => {
    const zero = Quat.create(ZERO, ZERO, ZERO, ZERO);
    for (const q of [Quat.normalize(zero), Quat.inverse(zero), Quat.fromAxisAngle(Vec3.ZERO, ONE)]) {
      expect(Quat.eq(q, Quat.IDENTITY)).toBe(true);
    }
    const far = Vec3.create(Fixed.MAX, Fixed.MIN, Fixed.EPSILON);
    expect(Quat.rotate(Quat.IDENTITY, far)).toEqual(far);
  });
});

describe("Rotator", () => {
  const degrees = (roll: number, pitch: number, yaw: number) =>
    Rotator.fromDegrees(Rotator.create(fromInt(roll), fromInt(pitch), fromInt(yaw)));

  it("comes back from its quaternion", () => {
    const holds = (r: Rotator) => {
      const gaps = Rotator.sub(Rotator.fromQuat(Rotator.toQuat(r)), r);
      return Object.values(gaps).every((gap) => Fixed.nearlyEqual(gap, ZERO, CLOSE));
    };
    fc.assert(fc.property(rotator, holds));
    expect(Rotator.fromQuat(Quat.IDENTITY)).toEqual(Rotator.ZERO);
  });

  it("keeps the rotation at and near gimbal lock", () => {
    const pole = fc.tuple(
      fc.constantFrom(HALF_PI, Fixed.neg(HALF_PI)),
      fc.oneof(fc.constant(ZERO), fixedBetween(-1e-7, 1e-7)),
    );
    const holds = (roll: Fixed, [pitch, offset]: Fixed[], yaw: Fixed) => {
      const q = Quat.fromEuler(roll, Fixed.add(pitch, offset), yaw);
      const back = Rotator.fromQuat(q);
      return Quat.nearlyEqual(Rotator.toQuat(back), q) && (!Fixed.isZero(offset) || Fixed.isZero(back.roll));
    };
    fc.assert(fc.property(angle, pole, angle, holds));
  });

  it("points forward along the x axis", () => {
    fc.assert(fc.property(rotator, (r) => close(Rotator.forward(r), Rotator.rotate(r, Vec3.UNIT_X))));
    const direction = vector.filter((d) => !Vec3.eq(d, Vec3.ZERO));
    fc.assert(
      fc.property(direction, (d) => close(Rotator.forward(Rotator.fromDirection(d)), Vec3.normalize(d))),
    );
  });

  it("wraps, and interpolates the shorter way", () => {
    expect(Rotator.normalize(Rotator.add(degrees(180, 0, -90), degrees(90, 360, -90)))).toEqual(
      degrees(-90, 0, 180),
    );
    expect(Rotator.lerp(degrees(0, 0, 135), degrees(0, 0, -135), HALF).yaw).toBe(PI);
    expect(Rotator.eq(Rotator.scale(degrees(180, 90, 0), HALF), degrees(90, 45, 0))).toBe(true);
  });
});

describe("Transform", () => {
  it("scales, then rotates, then moves", () => {
    const placed = Transform.create({ position: v(10, 0, 0), rotation: aboutZ(90), scale: v(2, 3, 4) });
    expect(Transform.apply(placed, Vec3.ONE)).toEqual(v(7, 2, 4));
    expect(Transform.applyVector(placed, Vec3.ONE)).toEqual(v(-3, 2, 4));
    expect(Transform.eq(Transform.compose(Transform.IDENTITY, placed), placed)).toBe(true);
  });

  it("undoes itself", () => {
    const holds = (t: Transform, point: Vec3) =>
      close(Transform.inverseApply(t, Transform.apply(t, point)), point);
    fc.assert(fc.property(transform, vector, holds));
    expect(() => Transform.inverseApply(Transform.create({ scale: Vec3.UNIT_X }), Vec3.ONE)).toThrow(
      "Division by zero",
    );
  });

  it("composes as the child, then an evenly scaled parent", () => {
    const holds = (any: Transform, child: Transform, point: Vec3) => {
      const parent = { ...any, scale: Vec3.scale(Vec3.ONE, any.scale.x) };
      return close(
        Transform.apply(Transform.compose(parent, child), point),
        Transform.apply(parent, Transform.apply(child, point)),
      );
    };
    fc.assert(fc.property(transform, transform, vector, holds));
  });

  it("interpolates each part", () => {
    const end = Transform.create({ position: v(2, 4, 6), rotation: aboutZ(90), scale: v(3, 3, 3) });
    const middle = Transform.create({ position: v(1, 2, 3), rotation: aboutZ(45), scale: v(2, 2, 2) });
    expect(Transform.nearlyEqual(Transform.lerp(Transform.create(), end, HALF), middle)).toBe(true);
    expect(Transform.nearlyEqual(end, middle)).toBe(false);
  });
});
