import { productError, sumError } from "../rounding-error.ts";
import { exponentOf, hasMinusSign, timesTwoTo } from "./binary.ts";
import { roundedExponential } from "./exponential.ts";
import { exact, joined, over, squareRoot, times, wholePower } from "./extended.ts";
import { logarithm } from "./logarithm.ts";

/** Up to this exponent repeated squaring is used, which also rounds a tie such as 10^23 the right way. */
const SMALL_EXPONENT = 64;
/** Past this exponent even the neighbours of 1 overflow or vanish. */
const HUGE_EXPONENT = 1e20;

function powerOfSize(size: number, exponent: number): number {
  if (size === 1) return 1;
  if (size === 0 || size === Infinity || Math.abs(exponent) > HUGE_EXPONENT) {
    return size > 1 === exponent > 0 ? Infinity : 0;
  }
  if (exponent === 0.5) return Math.sqrt(size);
  const isSmallWhole = Number.isInteger(exponent) && Math.abs(exponent) <= SMALL_EXPONENT;
  if (isSmallWhole && size > 1e-4 && size < 1e4) return wholePower(exact(size), exponent).head;
  const { head, tail } = times(logarithm(size), exact(exponent));
  return roundedExponential(head, tail, 0);
}

export function pow(base: number, exponent: number): number {
  base = +base;
  exponent = +exponent;
  if (exponent === 2) return base * base;
  if (exponent === 0) return 1;
  if (Number.isNaN(base) || Number.isNaN(exponent)) return NaN;
  const size = Math.abs(base);
  if (!Number.isFinite(exponent)) return size === 1 ? NaN : powerOfSize(size, exponent);
  if (!hasMinusSign(base)) return powerOfSize(size, exponent);
  if (!Number.isInteger(exponent) && size > 0 && size < Infinity) return NaN;
  return Math.abs(exponent % 2) === 1 ? -powerOfSize(size, exponent) : powerOfSize(size, exponent);
}

export function cbrt(x: number): number {
  x = +x;
  if (x === 0 || !Number.isFinite(x)) return x;
  const { head, tail } = over(logarithm(Math.abs(x)), exact(3));
  return Math.sign(x) * roundedExponential(head, tail, 0);
}

export function hypot(...values: number[]): number {
  let largest = 0;
  let sawNaN = false;
  for (let at = 0; at < values.length; at++) {
    const size = (values[at] = Math.abs(values[at]));
    if (size > largest) largest = size;
    sawNaN ||= Number.isNaN(size);
  }
  if (largest === Infinity) return Infinity;
  if (sawNaN) return NaN;

  // Scaled where the squares would overflow or vanish.
  const doublings = largest > 1e-100 && largest < 1e100 ? 0 : exponentOf(largest);
  const scale = timesTwoTo(1, -doublings);
  let sum = 0;
  let sumTail = 0;
  for (const size of values) {
    const part = size * scale;
    sumTail += sumError(sum, part * part) + productError(part, part);
    sum += part * part;
  }
  return squareRoot(joined(sum, sumTail)).head / scale;
}
