import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { CORE_TYPE } from "../core-type.ts";
import { fuzzRuns } from "../testing/fuzz-runs.ts";
import { Fixed } from "./fixed.ts";
import { nearlyEqual } from "./nearly-equal.ts";
import {
  anyFixed,
  anyRaw,
  binaryModel,
  nearSquares,
  ONE,
  rawPairs,
  sizeOf,
  unaryModel,
  wrap,
} from "./testing/fixed-model.ts";

const MANY = { numRuns: fuzzRuns(3000) };
const { parse, fromInt, fromRaw, toRaw } = Fixed;

/** The model gives undefined where the operation must throw. */
function agrees(run: () => Fixed, unwrapped: bigint | undefined): boolean {
  if (unwrapped === undefined) {
    expect(run).toThrow(/Division by zero|zero or more/);
    return true;
  }
  const result = run();
  const raw = wrap(unwrapped);
  const isCanonical =
    sizeOf(raw) < 1n << 53n ? Object.is(result, Number(raw) / 2 ** 32) : typeof result === "object";
  return isCanonical && toRaw(result) === raw;
}

describe("Fixed agrees with a BigInt model", () => {
  it.each(Object.keys(binaryModel) as (keyof typeof binaryModel)[])("%s", (name) => {
    const holds = ([a, b]: bigint[]) =>
      agrees(() => Fixed[name](fromRaw(a), fromRaw(b)), binaryModel[name](a, b));
    fc.assert(fc.property(rawPairs, holds), MANY);
  });

  it.each(Object.keys(unaryModel) as (keyof typeof unaryModel)[])("%s", (name) => {
    const holds = (a: bigint) => agrees(() => Fixed[name](fromRaw(a)), unaryModel[name](a));
    fc.assert(fc.property(fc.oneof(anyRaw, nearSquares), holds), MANY);
  });

  it("comparisons", () => {
    const comparisons = [Fixed.eq, Fixed.ne, Fixed.lt, Fixed.lte, Fixed.gt, Fixed.gte, Fixed.compare];
    const neighbours = fc.tuple(anyRaw, fc.bigInt(-1n, 1n)).map(([a, offset]) => [a, wrap(a + offset)]);
    const holds = ([a, b]: bigint[]) => {
      const expected = [a === b, a !== b, a < b, a <= b, a > b, a >= b, Math.sign(Number(a - b))];
      expect(comparisons.map((compare) => compare(fromRaw(a), fromRaw(b)))).toEqual(expected);
    };
    fc.assert(fc.property(fc.oneof(rawPairs, neighbours), holds), { numRuns: 1000 });
  });

  it("clamps and interpolates", () => {
    expect([-5, 2, 9].map((n) => Fixed.clamp(fromInt(n), Fixed.ONE, fromInt(3)))).toEqual([1, 2, 3]);
    expect(["0", "0.25", "1", "2"].map((t) => Fixed.lerp(fromInt(2), fromInt(6), parse(t)))).toEqual([
      2, 3, 6, 10,
    ]);
    expect(Fixed.lerp(Fixed.MIN, Fixed.MAX, Fixed.ONE)).toEqual(Fixed.MAX);
  });
});

describe("conversion", () => {
  it("has the constants", () => {
    expect([Fixed.ZERO, Fixed.HALF, Fixed.ONE, Fixed.TWO]).toEqual([0, 0.5, 1, 2]);
    expect([Fixed.PI, Fixed.E, Fixed.EPSILON].map(toRaw)).toEqual([0x3243f6a88n, 0x2b7e15163n, 1n]);
    expect([Fixed.MIN, Fixed.MAX].map(toRaw)).toEqual([-(1n << 63n), (1n << 63n) - 1n]);
    expect(Fixed.mul(Fixed.HALF_PI, fromInt(4))).toBe(Fixed.TWO_PI);
  });

  it("reads back its exact text and its short text", () => {
    const holds = (value: Fixed) => {
      expect(parse(Fixed.toString(value))).toEqual(value);
      expect(parse(Fixed.toShortString(value))).toEqual(value);
      expect(parse(String(JSON.parse(JSON.stringify(value))))).toEqual(value);
    };
    fc.assert(fc.property(anyFixed, holds), { numRuns: 1000 });
  });

  it("writes every digit, the fewest digits or a number of places", () => {
    expect(Fixed.toString(parse("0.1"))).toBe("0.1000000000931322574615478515625");
    expect(Fixed.toString(Fixed.MAX)).toBe("2147483647.99999999976716935634613037109375");
    expect([0, 100, -30].map((n) => Fixed.toString(fromInt(n)))).toEqual(["0", "100", "-30"]);
    expect(Fixed.toShortString(parse("-0.1"))).toBe("-0.1");
    expect([Fixed.toString(parse("-2.5"), 0), Fixed.toString(parse("-0.001"), 2)]).toEqual(["-3", "0.00"]);
    expect(() => Fixed.toString(Fixed.ONE, 1.5)).toThrow("0 to 100 places");
    expect(JSON.stringify([parse("0.5"), parse("3000000.5")])).toBe('[0.5,"3000000.5"]');
  });

  it("parses every form of a decimal", () => {
    const texts = ["+1.5", " .5 ", "5.", "-0", "25e-2", "0.015E3", "1e-999999999", "0e999999999", "007"];
    expect(texts.map(parse)).toEqual([1.5, 0.5, 5, 0, 0.25, 15, 0, 0, 7]);
    expect(toRaw(parse("-0.000000000116415321826934814453125"))).toBe(-1n);
    expect(toRaw(parse("-0.000000000116415321826934814453124"))).toBe(0n);
  });

  it.each(["", ".", "-", "1,5", "0x10", "1e", "NaN", "Infinity", 1.5])("refuses to parse %j", (text) => {
    expect(() => parse(text as string)).toThrow("takes decimal text");
  });

  it("rounds a number as it rounds that number's exact text", () => {
    const halves = fc.integer().map((raw) => (raw + 0.5) / 2 ** 32);
    const doubles = fc.double({ min: -(2 ** 31), max: 2 ** 31, maxExcluded: true, noNaN: true });
    const holds = (value: number) => agrees(() => Fixed.fromNumber(value), toRaw(parse(value.toFixed(100))));
    fc.assert(fc.property(fc.oneof(halves, doubles), holds), MANY);
  });

  it("gives the whole part and the nearest double", () => {
    const holds = (raw: bigint) =>
      Object.is(Fixed.toInt(fromRaw(raw)), Number(raw / ONE)) &&
      Object.is(Fixed.toNumber(fromRaw(raw)), Number(raw) / 2 ** 32);
    fc.assert(fc.property(anyRaw, holds), MANY);
    expect(fromInt(-0)).toBe(0);
  });

  it("throws on what does not fit", () => {
    for (const value of [NaN, Infinity, -Infinity, 2 ** 31, -(2 ** 31) - 1]) {
      expect(() => Fixed.fromNumber(value)).toThrow(`${value} does not fit a Fixed`);
      expect(() => fromInt(value)).toThrow(`${value} does not fit a Fixed`);
    }
    for (const text of ["2147483647.9999999999", "-2147483648.0000000002", "1e999999999", "1".repeat(5000)]) {
      expect(() => parse(text)).toThrow("does not fit a Fixed");
    }
    expect(() => fromRaw(1n << 63n)).toThrow("does not fit a Fixed");
    expect(() => fromRaw(1 as never)).toThrow("takes a bigint");
    expect(() => fromInt(1.5)).toThrow("takes a whole number");
    expect(() => Fixed.fromNumber("1" as never)).toThrow("Use Fixed.parse");
  });

  it("knows a Fixed, also a wide one from another copy of the library", () => {
    const foreign = Object.assign(Object.create({ [CORE_TYPE]: "Fixed" }), { hi: 1 << 22, lo: 2 ** 31 });
    expect([0.5, Fixed.MAX, foreign].every(Fixed.isFixed)).toBe(true);
    expect([0.1, -0, 2 ** 21, NaN, "1", null, { hi: 1, lo: 1 }].some(Fixed.isFixed)).toBe(false);
    expect(Fixed.mul(foreign, Fixed.TWO)).toEqual(fromInt(2 ** 23 + 1));
  });
});

describe("nearly equal", () => {
  it("takes floats within either bound", () => {
    expect(nearlyEqual(0.1 + 0.2, 0.3)).toBe(true);
    expect(nearlyEqual(1, 1.00001)).toBe(false);
    expect(nearlyEqual(1000, 1001, { relative: 0.001 })).toBe(true);
    expect(nearlyEqual(0, 1e-20, { relative: 0.001 })).toBe(false);
    expect(nearlyEqual(0, 0.5, { absolute: 0.5, relative: 0.001 })).toBe(true);
    expect(nearlyEqual(Infinity, Infinity)).toBe(true);
    expect(nearlyEqual(Infinity, 1e308, { relative: 1 })).toBe(false);
    expect(nearlyEqual(NaN, NaN)).toBe(false);
  });

  it("takes Fixed within either bound, without wrapping", () => {
    expect(Fixed.nearlyEqual(Fixed.sin(Fixed.PI), Fixed.ZERO)).toBe(true);
    expect(Fixed.nearlyEqual(Fixed.MIN, Fixed.MAX)).toBe(false);
    expect(Fixed.nearlyEqual(fromInt(99), fromInt(100), { relative: parse("0.02") })).toBe(true);
    const belowMax = (raws: bigint) => Fixed.sub(Fixed.MAX, fromRaw(raws));
    expect(Fixed.nearlyEqual(Fixed.MAX, belowMax(1n), { absolute: Fixed.EPSILON })).toBe(true);
    expect(Fixed.nearlyEqual(Fixed.MAX, belowMax(2n), { absolute: Fixed.EPSILON })).toBe(false);
  });
});
