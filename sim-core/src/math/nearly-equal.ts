import { type Fixed, highWord, lowWord, SCALE, toNumber } from "./fixed/representation.ts";

/** Two values are nearly equal if they are within either bound. If only one is given, the other is 0. */
export interface Tolerance<T> {
  readonly absolute?: T;
  /** A share of the larger of the two sizes. */
  readonly relative?: T;
}

const FLOAT_TOLERANCE: Tolerance<number> = { absolute: 1e-12, relative: 1e-9 };
/** 2^-24, which is 256 raw units. */
const FIXED_TOLERANCE = 5.960464477539063e-8;

function isWithin(gap: number, a: number, b: number, absolute: number, relative: number): boolean {
  return Math.abs(gap) <= Math.max(absolute, relative * Math.max(Math.abs(a), Math.abs(b)));
}

/** For floats; by default within 1e-12, or one part in 1e9. NaN is near nothing, an infinity only itself. */
export function nearlyEqual(a: number, b: number, tolerance = FLOAT_TOLERANCE): boolean {
  if (!Number.isFinite(a) || !Number.isFinite(b)) return a === b;
  return isWithin(a - b, a, b, tolerance.absolute ?? 0, tolerance.relative ?? 0);
}

/** By default within 2^-24, or one part in 2^24. The difference does not wrap. */
export function fixedNearlyEqual(a: Fixed, b: Fixed, tolerance?: Tolerance<Fixed>): boolean {
  const gap = highWord(a) - highWord(b) + (lowWord(a) - lowWord(b)) / SCALE;
  const fallback = tolerance ? 0 : FIXED_TOLERANCE;
  const bound = (value: Fixed | undefined): number => (value === undefined ? fallback : toNumber(value));
  return isWithin(gap, toNumber(a), toNumber(b), bound(tolerance?.absolute), bound(tolerance?.relative));
}
