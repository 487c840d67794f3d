// Q32.32 in plain BigInt, too simple to be wrong, and values that aim at where the fast code changes its path.
import fc from "fast-check";
import { Fixed } from "../fixed.ts";

export const ONE = 1n << 32n;
export const wrap = (raw: bigint): bigint => BigInt.asIntN(64, raw);
export const sizeOf = (raw: bigint): bigint => (raw < 0n ? -raw : raw);

function integerRoot(square: bigint): bigint {
  let root = 0n;
  for (let bit = 1n << 48n; bit > 0n; bit >>= 1n) if ((root + bit) ** 2n <= square) root += bit;
  return root;
}

export const unaryModel = {
  neg: (a: bigint) => -a,
  abs: sizeOf,
  sign: (a: bigint) => (a === 0n ? 0n : a < 0n ? -ONE : ONE),
  floor: (a: bigint) => (a >> 32n) << 32n,
  ceil: (a: bigint) => -((-a >> 32n) << 32n),
  trunc: (a: bigint) => (a / ONE) * ONE,
  round: (a: bigint) => ((a + (a < 0n ? -ONE : ONE) / 2n) / ONE) * ONE,
  fract: (a: bigint) => a & (ONE - 1n),
  sqrt: (a: bigint) => (a < 0n ? undefined : integerRoot(a << 32n)),
};

export const binaryModel = {
  add: (a: bigint, b: bigint) => a + b,
  sub: (a: bigint, b: bigint) => a - b,
  mul: (a: bigint, b: bigint) => (a * b) >> 32n,
  div: (a: bigint, b: bigint) => (b === 0n ? undefined : (a << 32n) / b),
  mod: (a: bigint, b: bigint) => (b === 0n ? undefined : a % b),
  min: (a: bigint, b: bigint) => (a < b ? a : b),
  max: (a: bigint, b: bigint) => (a > b ? a : b),
};

const nudge = fc.bigInt(-3n, 3n);
const bitCount = fc.bigInt(0n, 63n);
const anyBits = fc.noBias(fc.bigInt(-(1n << 63n), (1n << 63n) - 1n));
const ofAnySize = fc.tuple(anyBits, bitCount).map(([bits, shift]) => bits >> shift);
const nearPowerOfTwo = fc
  .tuple(fc.constantFrom(1n, -1n), fc.oneof(bitCount, fc.constantFrom(32n, 52n, 53n, 63n)), nudge)
  .map(([sign, shift, offset]) => wrap((sign << shift) + offset));
const ofFewBits = fc.tuple(fc.bigInt(-999n, 999n), bitCount).map(([bits, shift]) => wrap(bits << shift));

export const anyRaw = fc.oneof(ofAnySize, nearPowerOfTwo, ofFewBits);
export const anyFixed = anyRaw.map(Fixed.fromRaw);

/** Also pairs whose product or quotient lies just beside a raw value, or beside a power of two. */
export const rawPairs = fc.oneof(
  fc.tuple(anyRaw, anyRaw),
  fc
    .tuple(anyRaw, anyRaw, nudge)
    .map(([product, b, offset]) => [wrap((product << 32n) / (b || 1n) + offset), b]),
  fc.tuple(anyRaw, anyRaw, nudge).map(([quotient, b, offset]) => [wrap(((quotient * b) >> 32n) + offset), b]),
);

/** Values whose root lies just beside a raw value. */
export const nearSquares = fc
  .tuple(anyRaw, nudge)
  .map(([root, offset]) => wrap((((root >> 16n) ** 2n) >> 32n) + offset));

export function fixedBetween(min: number, max: number): fc.Arbitrary<Fixed> {
  const rawOf = (value: number): bigint => Fixed.toRaw(Fixed.fromNumber(value));
  return fc.bigInt(rawOf(min), rawOf(max)).map(Fixed.fromRaw);
}
