// What one operation on doubles rounds away is itself a double, and plain arithmetic can find it.

/** 2^27 + 1: splits a double into two halves whose products are exact. */
const SPLITTER = 134217729;

/** The exact product minus `a * b`. Sizes must be under 2^996. */
export function productError(a: number, b: number): number {
  const aSpread = a * SPLITTER;
  const aHigh = aSpread - (aSpread - a);
  const aLow = a - aHigh;
  const bSpread = b * SPLITTER;
  const bHigh = bSpread - (bSpread - b);
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/** The exact sum minus `a + b`. */
export function sumError(a: number, b: number): number {
  const sum = a + b;
  const bPart = sum - a;
  return a - (sum - bPart) + (b - bPart);
}
