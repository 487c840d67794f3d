import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Fixed, Vec2, Vec3 } from "./index.ts";
import { anyFixed, fixedBetween } from "./testing/fixed-model.ts";

const { add, mul, fromInt } = Fixed;
const FEW_RAW_UNITS = { absolute: Fixed.fromRaw(2n) };
const component = fc.oneof(anyFixed, fixedBetween(-1500, 1500));
const vec2 = fc.record({ x: component, y: component });
const vec3 = fc.record({ x: component, y: component, z: component });

describe("Vec2", () => {
  const v = Vec2.fromInts;

  it("works component by component", () => {
    expect([Vec2.add, Vec2.sub, Vec2.mul, Vec2.div].map((op) => op(v(6, -8), v(2, 4)))).toEqual([
      v(8, -4),
      v(4, -12),
      v(12, -32),
      v(3, -2),
    ]);
    expect([Vec2.neg(v(0, 2)), Vec2.scale(v(1, 2), Fixed.HALF)]).toEqual([
      v(0, -2),
      Vec2.fromNumbers(0.5, 1),
    ]);
    expect(Vec2.toNumbers(Vec2.lerp(v(0, 10), v(4, 20), Fixed.HALF))).toEqual({ x: 2, y: 15 });
  });

  it("has a dot product that is the sum of Fixed products, over the whole range", () => {
    const holds = (a: Vec2, b: Vec2) =>
      void expect(Vec2.dot(a, b)).toEqual(add(mul(a.x, b.x), mul(a.y, b.y)));
    fc.assert(fc.property(vec2, vec2, holds), { numRuns: 2000 });
  });

  it("measures lengths whose squares wrap or vanish", () => {
    expect(Vec2.length(v(3e8, -4e8))).toEqual(fromInt(5e8));
    expect(Vec2.length(Vec2.create(Fixed.fromRaw(3n), Fixed.fromRaw(4n)))).toBe(Fixed.fromRaw(5n));
    expect([Vec2.distance(v(1, 1), v(4, 5)), Vec2.distanceSquared(v(1, 1), v(4, 5))]).toEqual([5, 25]);
    expect(Vec2.lengthSquared(v(3000, 4000))).toEqual(fromInt(25e6));
  });

  it("normalizes every vector, and leaves zero alone", () => {
    const holds = (a: Vec2) =>
      Fixed.nearlyEqual(
        Vec2.length(Vec2.normalize(a)),
        Vec2.eq(a, Vec2.ZERO) ? Fixed.ZERO : Fixed.ONE,
        FEW_RAW_UNITS,
      );
    fc.assert(fc.property(vec2, holds), { numRuns: 1000 });
    expect([Vec2.normalize(Vec2.ZERO), Vec2.withLength(Vec2.ZERO, Fixed.TWO)]).toEqual([
      Vec2.ZERO,
      Vec2.ZERO,
    ]);
  });

  it("limits a length, and moves toward a target without passing it", () => {
    expect([5, 99].map((limit) => Vec2.clampLength(v(6, 8), fromInt(limit)))).toEqual([v(3, 4), v(6, 8)]);
    expect([5, 99].map((step) => Vec2.moveToward(v(1, 1), v(7, 9), fromInt(step)))).toEqual([
      v(4, 5),
      v(7, 9),
    ]);
  });

  it("turns from x toward y", () => {
    expect([Vec2.rotate(v(2, 1), Fixed.HALF_PI), Vec2.perpendicular(v(2, 1))]).toEqual([v(-1, 2), v(-1, 2)]);
    expect([Vec2.cross(Vec2.UNIT_X, Vec2.UNIT_Y), Vec2.angle(Vec2.UNIT_Y)]).toEqual([1, Fixed.HALF_PI]);
    expect(Vec2.nearlyEqual(Vec2.fromAngle(Vec2.angle(v(-3, 4))), Vec2.fromNumbers(-0.6, 0.8))).toBe(true);
    expect(Vec2.nearlyEqual(Vec2.UNIT_X, Vec2.ONE)).toBe(false);
  });
});

describe("Vec3", () => {
  const v = Vec3.fromInts;

  it("works component by component", () => {
    expect([Vec3.add, Vec3.sub, Vec3.mul, Vec3.div].map((op) => op(v(6, -8, 1), v(2, 4, 1)))).toEqual([
      v(8, -4, 2),
      v(4, -12, 0),
      v(12, -32, 1),
      v(3, -2, 1),
    ]);
    expect([Vec3.neg(v(0, 2, 3)), Vec3.scale(v(1, 2, 3), Fixed.HALF)]).toEqual([
      v(0, -2, -3),
      Vec3.fromNumbers(0.5, 1, 1.5),
    ]);
    expect(Vec3.toNumbers(Vec3.lerp(v(0, 10, 1), v(4, 20, 2), Fixed.HALF))).toEqual({ x: 2, y: 15, z: 1.5 });
  });

  it("has a dot product that is the sum of Fixed products, over the whole range", () => {
    const holds = (a: Vec3, b: Vec3) =>
      void expect(Vec3.dot(a, b)).toEqual(add(add(mul(a.x, b.x), mul(a.y, b.y)), mul(a.z, b.z)));
    fc.assert(fc.property(vec3, vec3, holds), { numRuns: 2000 });
  });

  it("has a right-handed cross product", () => {
    expect(Vec3.cross(Vec3.UNIT_X, Vec3.UNIT_Y)).toEqual(Vec3.UNIT_Z);
    expect(Vec3.cross(v(2, 3, 4), v(5, 6, 7))).toEqual(v(-3, 6, -3));
  });

  it("measures lengths and distances", () => {
    expect(Vec3.length(v(2e8, -3e8, 6e8))).toEqual(fromInt(7e8));
    expect([Vec3.distance(Vec3.ONE, v(3, 4, 7)), Vec3.distanceSquared(Vec3.ONE, v(3, 4, 7))]).toEqual([
      7, 49,
    ]);
  });

  it("normalizes every vector, and leaves zero alone", () => {
    const holds = (a: Vec3) =>
      Fixed.nearlyEqual(
        Vec3.length(Vec3.normalize(a)),
        Vec3.eq(a, Vec3.ZERO) ? Fixed.ZERO : Fixed.ONE,
        FEW_RAW_UNITS,
      );
    fc.assert(fc.property(vec3, holds), { numRuns: 1000 });
    expect(Vec3.normalize(Vec3.ZERO)).toEqual(Vec3.ZERO);
  });

  it("limits a length, and moves toward a target without passing it", () => {
    const target = v(4, 6, 12);
    expect([7, 99].map((limit) => Vec3.clampLength(target, fromInt(limit)))).toEqual([v(2, 3, 6), target]);
    expect([7, 99].map((step) => Vec3.moveToward(Vec3.ZERO, target, fromInt(step)))).toEqual([
      v(2, 3, 6),
      target,
    ]);
  });
});
