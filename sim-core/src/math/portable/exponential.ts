// e^x = 2^(steps / 128) * e^rest: a power of two, an entry of a table and a short Taylor series.
import { productError, sumError } from "../rounding-error.ts";
import { nearestInteger, timesTwoTo, twoTo } from "./binary.ts";
import { exact, type Extended, joined, minus, scaled, squareRoot, tableOf, times } from "./extended.ts";

const STEP_BITS = 7;
const STEPS_PER_DOUBLING = 128;
// ln 2 / 128 in two parts. The first has 35 bits, so its product with any count of steps is exact.
const STEP_HEAD = 0.0054152123482253955;
const STEP_TAIL = -1.0082281460997769e-13;
/** Beyond this size e^x is 0 or infinite. */
const EXPONENT_LIMIT = 750;
/** Beyond this size e^-x is lost beside 1, far beyond the last place. */
export const ONE_SIDED = 50;

let powersOfTwo: Float64Array | undefined;

function tabulatePowersOfTwo(): Float64Array {
  let factor = exact(2);
  for (let bit = 0; bit < STEP_BITS; bit++) factor = squareRoot(factor);
  const powers = [exact(1)];
  for (let step = 1; step < STEPS_PER_DOUBLING; step++) powers.push(times(powers[step - 1], factor));
  return tableOf(powers);
}

function stepsIn(x: number): number {
  return nearestInteger(x * (STEPS_PER_DOUBLING / Math.LN2)) | 0;
}

/** The power without its whole doublings: from about 1 to 2. */
function significand(steps: number, x: number, xTail: number): Extended {
  const table = (powersOfTwo ??= tabulatePowersOfTwo());
  const index = 2 * (steps & (STEPS_PER_DOUBLING - 1));
  const power = table[index];
  const coarse = x - steps * STEP_HEAD;
  const fine = xTail - steps * STEP_TAIL;
  const rest = coarse + fine;

  const curve =
    rest * rest * (1 / 2 + rest * (1 / 6 + rest * (1 / 24 + rest * (1 / 120 + rest * (1 / 720)))));
  const head = power + power * rest;
  const lost = power - head + power * rest + productError(power, rest);
  return joined(head, lost + table[index + 1] * (1 + rest) + power * (sumError(coarse, fine) + curve));
}

/** For a result that is well within the range of doubles. */
export function exponential(x: Extended): Extended {
  const steps = stepsIn(x.head);
  return scaled(significand(steps, x.head, x.tail), twoTo(steps >> STEP_BITS));
}

/** e^(x + xTail) * 2^doublings as a double, for any x but NaN. */
export function roundedExponential(x: number, xTail: number, doublings: number): number {
  if (Math.abs(x) > EXPONENT_LIMIT) return x < 0 ? 0 : Infinity;
  const steps = stepsIn(x);
  return timesTwoTo(significand(steps, x, xTail).head, (steps >> STEP_BITS) + doublings);
}

export function exp(x: number): number {
  x = +x;
  return Number.isNaN(x) ? NaN : roundedExponential(x, 0, 0);
}

export function expm1(x: number): number {
  x = +x;
  if (x === 0) return x;
  if (Math.abs(x) < 1e-6) return x + x * x * (1 / 2 + x * (1 / 6 + x / 24));
  if (Math.abs(x) < ONE_SIDED) return minus(exponential(exact(x)), exact(1)).head;
  return exp(x) - 1;
}
