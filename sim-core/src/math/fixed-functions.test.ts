import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fuzzRuns } from "../testing/fuzz-runs.ts";
import { Fixed } from "./fixed.ts";
import { anyFixed, fixedBetween, ONE, sizeOf } from "./testing/fixed-model.ts";
import { trueValues, UNIT } from "./testing/true-values.ts";

const { parse, fromInt, toRaw } = Fixed;
const RAW_UNIT = UNIT / ONE;
const positive = anyFixed.filter((value) => Fixed.gt(value, Fixed.ZERO));
const nearQuarterTurns = fc
  .tuple(fc.integer({ min: -1e9, max: 1e9 }), fc.bigInt(-9999n, 9999n))
  .map(([count, offset]) => Fixed.fromRaw((BigInt(count) * 0x1921fb54442d1846an) / ONE + offset));
const angles = fc.oneof(anyFixed, fixedBetween(-7, 7), nearQuarterTurns);
const withinOne = fc.oneof(fixedBetween(-1, 1), fixedBetween(0.999999, 1));
const wholeExponents = fc.integer({ min: -70, max: 70 }).map(fromInt);
/** Pairs of a base and the exponent that takes it to about e^growth. */
const largePowers = fc
  .tuple(positive, fixedBetween(-22, 22))
  .filter(([base]) => !Fixed.nearlyEqual(base, Fixed.ONE))
  .map(([base, growth]) => [base, Fixed.div(growth, Fixed.log(base))]);

const ARGUMENTS = {
  sin: fc.tuple(angles),
  cos: fc.tuple(angles),
  tan: fc.tuple(angles),
  asin: fc.tuple(withinOne),
  acos: fc.tuple(withinOne),
  atan: fc.tuple(anyFixed),
  atan2: fc.tuple(anyFixed, anyFixed),
  exp: fc.tuple(fc.oneof(fixedBetween(-30, 30), fixedBetween(20, 22))),
  log: fc.tuple(positive),
  pow: fc.oneof(
    largePowers,
    fc.tuple(fixedBetween(0.5, 3), wholeExponents),
    fc.tuple(positive, fixedBetween(-3, 3)),
  ),
};

function clamped(truth: bigint): bigint {
  const [min, max] = [Fixed.MIN, Fixed.MAX].map((end) => toRaw(end) * RAW_UNIT);
  return truth < min ? min : truth > max ? max : truth;
}

describe("the elementary functions of Fixed", () => {
  it.each(Object.keys(ARGUMENTS) as (keyof typeof ARGUMENTS)[])("%s is within one raw unit", (name) => {
    const holds = ([a, b = Fixed.ZERO]: Fixed[]) => {
      const result = Fixed[name](a, b);
      const truth = clamped(trueValues[name](toRaw(a) * RAW_UNIT, toRaw(b) * RAW_UNIT));
      return Fixed.isFixed(result) && sizeOf(toRaw(result) * RAW_UNIT - truth) <= RAW_UNIT;
    };
    fc.assert(fc.property(ARGUMENTS[name], holds), { numRuns: fuzzRuns(300) });
  });

  it("are exact where the result is", () => {
    expect(Fixed.sinCos(Fixed.ZERO)).toEqual({ sin: 0, cos: 1 });
    expect(Fixed.sinCos(Fixed.HALF_PI)).toEqual({ sin: 1, cos: 0 });
    expect([Fixed.exp(Fixed.ZERO), Fixed.exp(Fixed.ONE), Fixed.log(Fixed.ONE)]).toEqual([1, Fixed.E, 0]);
    expect([Fixed.atan2(Fixed.ZERO, Fixed.ZERO), Fixed.acos(Fixed.ONE), Fixed.tan(Fixed.ZERO)]).toEqual([
      0, 0, 0,
    ]);
  });

  it.each([
    ["46340", "2", "2147395600"],
    ["-2", "31", "-2147483648"],
    ["-1.5", "2", "2.25"],
    ["-1", "2147483647", "-1"],
    ["2", "-32", "2.3283064365386962890625e-10"],
    ["9", "0.5", "3"],
    ["0", "0", "1"],
    ["0", "3", "0"],
    ["-0.5", "1001", "0"],
  ])("raises %s to %s", (base, exponent, power) => {
    expect(Fixed.pow(parse(base), parse(exponent))).toEqual(parse(power));
  });

  it("keeps sine odd and cosine even, so that mirrored scenes stay mirrored", () => {
    const holds = (angle: Fixed) =>
      Fixed.eq(Fixed.sin(Fixed.neg(angle)), Fixed.neg(Fixed.sin(angle))) &&
      Fixed.eq(Fixed.cos(Fixed.neg(angle)), Fixed.cos(angle));
    fc.assert(fc.property(fixedBetween(-1e6, 1e6), holds), { numRuns: 5000 });
  });

  it("stop at the ends of the range", () => {
    expect([Fixed.exp(Fixed.MAX), Fixed.exp(Fixed.MIN)]).toEqual([Fixed.MAX, 0]);
    expect([Fixed.tan(Fixed.HALF_PI), Fixed.tan(Fixed.neg(Fixed.HALF_PI))]).toEqual([Fixed.MAX, Fixed.MIN]);
    expect([Fixed.pow(Fixed.MAX, Fixed.MAX), Fixed.pow(fromInt(-3), fromInt(63))]).toEqual([
      Fixed.MAX,
      Fixed.MIN,
    ]);
  });

  it("throw outside their domains, naming the value", () => {
    expect(() => Fixed.asin(parse("1.1"))).toThrow("Fixed.asin takes a value from -1 to 1, but got 1.1");
    expect(() => Fixed.acos(Fixed.MIN)).toThrow("from -1 to 1");
    expect(() => Fixed.log(Fixed.ZERO)).toThrow("above zero");
    expect(() => Fixed.pow(fromInt(-8), Fixed.HALF)).toThrow("whole exponent");
    expect(() => Fixed.pow(Fixed.ZERO, fromInt(-1))).toThrow("Division by zero");
  });

  it("convert and wrap angles", () => {
    expect([90, 180, 360].map(fromInt).map(Fixed.toRadians)).toEqual([Fixed.HALF_PI, Fixed.PI, Fixed.TWO_PI]);
    expect(Fixed.toDegrees(Fixed.HALF_PI)).toBe(90);
    const wrapped = (degrees: number) => Fixed.toDegrees(Fixed.wrapAngle(Fixed.toRadians(fromInt(degrees))));
    expect([0, 180, -180, 270, -270, -720, 450].map(wrapped)).toEqual([0, 180, 180, -90, 90, 0, 90]);
  });
});
