import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fuzzRuns } from "../../testing/fuzz-runs.ts";
import { fromDouble, lastPlacesOff, trueValues } from "../testing/true-values.ts";
import { portableMath } from "./index.ts";

type Name = keyof typeof portableMath;
const NAMES = Object.keys(portableMath) as Name[];

/** Evenly over the values, and evenly over the doubles, which favours tiny ones. */
const between = (min: number, max: number) =>
  fc.oneof(
    fc
      .noBias(fc.nat(2 ** 31 - 1))
      .map((draw) => min + ((max - min) * draw) / (2 ** 31 - 1.1))
      .map((x) => Math.min(x, max)),
    fc.double({ min, max, noNaN: true }).filter((x) => Math.abs(x) > 1e-100),
  );
const anyPositive = fc.double({ min: Number.MIN_VALUE, max: Number.MAX_VALUE, noNaN: true });
const positive = fc.oneof(anyPositive, between(0.01, 100), between(0.999, 1.001));
const nearQuarterTurns = fc.nat(1e7).map((count) => ((count + 1) * Math.PI) / 2);
const angle = fc.oneof(between(-7, 7), between(-4e6, 4e6), between(-1e308, 1e307), nearQuarterTurns);
const exponent = fc.oneof(between(-1, 1), between(-745, 709));
const withinOne = fc.oneof(between(-0.999, 0.999), between(0.9999, 0.9999999999999999));
const anySize = fc.oneof(between(-10, 10), between(-1e300, 1e300));
const powers = fc.oneof(
  fc.tuple(between(0.01, 100), fc.oneof(between(-9, 9), fc.integer({ min: -100, max: 100 }))),
  fc
    .tuple(
      positive.filter((x) => x !== 1),
      between(-740, 709),
    )
    .map(([x, growth]) => [x, growth / Math.log(x)]),
);

const ARGUMENTS: Record<Name, fc.Arbitrary<number | number[]>> = {
  sin: angle,
  cos: angle,
  tan: angle,
  asin: withinOne,
  acos: withinOne,
  atan: anySize,
  atan2: fc.tuple(anySize, anySize),
  exp: exponent,
  expm1: exponent,
  log: positive,
  log1p: fc.oneof(withinOne, between(1, 1e308)),
  log2: positive,
  log10: positive,
  pow: powers,
  cbrt: positive,
  hypot: fc.tuple(anySize, anySize),
  sinh: between(-710, 710),
  cosh: between(-710, 710),
  tanh: between(-60, 60),
  asinh: anySize,
  acosh: fc.oneof(between(1, 1.001), between(1, 1e308)),
  atanh: withinOne,
};

const SPECIAL = [
  0,
  0.5,
  1,
  2,
  3,
  1e-320,
  1e-200,
  710,
  711,
  746,
  2 ** 53,
  1e300,
  Number.MAX_VALUE,
  Infinity,
  NaN,
].flatMap((x) => [x, -x]);

const call = (library: typeof portableMath, name: Name, args: unknown[]): number =>
  (library[name] as (...args: unknown[]) => number)(...args);

describe.each(NAMES)("portable %s", (name) => {
  it("is within 0.51 of a last place, or 1 where the result is subnormal", () => {
    const holds = (drawn: number | number[]) => {
      const args = [drawn].flat();
      const result = call(portableMath, name, args);
      const truth = (trueValues[name] as (...args: bigint[]) => bigint)(...args.map(fromDouble));
      expect(lastPlacesOff(result, truth)).toBeLessThan(Math.abs(result) < 2 ** -1022 ? 1 : 0.51);
    };
    fc.assert(fc.property(ARGUMENTS[name], holds), { numRuns: fuzzRuns(200) });
  });

  it("has the special values of Math", () => {
    for (const args of SPECIAL.flatMap((a) => SPECIAL.map((b) => [a, b]))) {
      const ours = call(portableMath, name, args);
      const native = call(Math, name, args);
      const agrees = Object.is(ours, native) || Math.abs(ours / native - 1) < 1e-13;
      if (!agrees) expect(ours, `${name}(${args})`).toBe(native);
    }
  });

  it("converts its arguments as Math does", () => {
    const traced = (library: typeof portableMath, values: unknown[]) => {
      const order: number[] = [];
      const args = values.map((value, at) => ({ valueOf: () => (order.push(at), value) }));
      return { order, result: call(library, name, args).toPrecision(12) };
    };
    for (const values of [
      [],
      ["0.5"],
      ["0.5", "3", true],
      [null, undefined],
      [NaN, 0, Infinity],
      ["-0", 1],
    ]) {
      expect(traced(portableMath, values)).toEqual(traced(Math, values));
    }
    expect(() => call(portableMath, name, [1n, 1n])).toThrow(TypeError);
  });
});

describe("portable Math is exact where the result is a double", () => {
  const { pow, log2, log10, cbrt, hypot } = portableMath;

  it("for powers of two", () => {
    for (let n = -1074, power = Number.MIN_VALUE; n < 1024; n++, power *= 2) {
      expect([pow(2, n), pow(0.5, -n), log2(power)]).toEqual([power, power, n]);
    }
  });

  it("for powers of ten, which it also rounds as their literals are", () => {
    for (let n = -307; n <= 308; n++)
      expect([pow(10, n), log10(Number(`1e${n}`))]).toEqual([Number(`1e${n}`), n]);
  });

  it("for whole powers and roots", () => {
    const holds = (n: number) => {
      expect([pow(-n, 3), cbrt(-n * n * n), pow(n * n, 0.5), pow(n * n, 1.5)]).toEqual([
        -n * n * n,
        -n,
        n,
        n * n * n,
      ]);
      expect([hypot(3 * n, 4 * n), hypot(n, -2 * n, 2 * n), hypot(-n)]).toEqual([5 * n, 3 * n, n]);
    };
    fc.assert(fc.property(fc.integer({ min: 1, max: 200_000 }), holds));
    fc.assert(fc.property(fc.double(), (x) => Object.is(pow(x, 2), x * x) && Object.is(pow(x, 1), x)));
  });

  it("and reduces the double that is nearest to a multiple of a quarter turn", () => {
    const hardest = 6381956970095103 * pow(2, 797);
    expect(lastPlacesOff(portableMath.cos(hardest), trueValues.cos(fromDouble(hardest)))).toBeLessThan(0.51);
  });
});
