import { TINY } from "./binary.ts";
import { exponential, ONE_SIDED, roundedExponential } from "./exponential.ts";
import { exact, minus, over, plus, squareRoot, sumOf, times } from "./extended.ts";
import { logarithm } from "./logarithm.ts";

/** Beyond this size 1 is lost beside x^2, far beyond the last place. */
const HUGE = 1e12;

/** (e^size + sign * e^-size) / 2 */
function meanOfExponentials(size: number, sign: number): number {
  if (Number.isNaN(size)) return NaN;
  if (size > ONE_SIDED) return roundedExponential(size, 0, -1);
  const power = exponential(exact(size));
  return plus(power, over(exact(sign), power)).head / 2;
}

export function sinh(x: number): number {
  x = +x;
  return Math.abs(x) < TINY ? x : Math.sign(x) * meanOfExponentials(Math.abs(x), -1);
}

export function cosh(x: number): number {
  return meanOfExponentials(Math.abs(x), 1);
}

export function tanh(x: number): number {
  x = +x;
  const size = Math.abs(x);
  if (size < TINY) return x;
  if (!(size < ONE_SIDED)) return Math.sign(x);
  const power = exponential(exact(2 * size));
  return Math.sign(x) * over(minus(power, exact(1)), plus(power, exact(1))).head;
}

/** ln(size + sqrt(size^2 + offset)) */
function areaOf(size: number, offset: number): number {
  if (!Number.isFinite(size)) return size;
  if (size > HUGE) return logarithm(size, 0, 1).head;
  const x = exact(size);
  const { head, tail } = plus(x, squareRoot(plus(times(x, x), exact(offset))));
  return logarithm(head, tail).head;
}

export function asinh(x: number): number {
  x = +x;
  return Math.abs(x) < TINY ? x : Math.sign(x) * areaOf(Math.abs(x), 1);
}

export function acosh(x: number): number {
  x = +x;
  return x >= 1 ? areaOf(x, -1) : NaN;
}

export function atanh(x: number): number {
  x = +x;
  const size = Math.abs(x);
  if (size < TINY) return x;
  if (!(size < 1)) return size === 1 ? x * Infinity : NaN;
  const { head, tail } = over(sumOf(1, size), sumOf(1, -size));
  return (Math.sign(x) * logarithm(head, tail).head) / 2;
}
