// ln x = doublings * ln 2 + ln c + ln(1 + rest), with c from a table and a short Taylor series for the rest.
import { productError, sumError } from "../rounding-error.ts";
import { exponentOf, nearestInteger, twoTo } from "./binary.ts";
import {
  divisionRemainder,
  exact,
  type Extended,
  joined,
  minus,
  oddPowerSeries,
  over,
  plus,
  scaled,
  sumOf,
  tableOf,
  times,
} from "./extended.ts";

// The table holds the logarithms of 96/128 to 192/128. It has 1 inside, so nothing cancels near there.
const STEPS_IN_ONE = 128;
const FIRST_STEP = 96;
const LAST_STEP = 192;
// ln 2 in two parts. The first has 42 bits, so its product with any exponent is exact.
const LN2_HEAD = 0.6931471805598903;
const LN2_TAIL = 5.497923018708371e-14;
const LOG2E: Extended = { head: 1.4426950408889634, tail: 2.0355273740931033e-17 };
const LOG10E: Extended = { head: 0.4342944819032518, tail: 1.098319650216765e-17 };

let logarithms: Float64Array | undefined;

function tabulateLogarithms(): Float64Array {
  // ln((n + 1) / n) = 2 atanh(1 / (2n + 1))
  const gainAfter = (step: number): Extended =>
    scaled(oddPowerSeries(over(exact(1), exact(2 * step + 1)), 1), 2);
  const values = [exact(0)];
  for (let step = STEPS_IN_ONE; step < LAST_STEP; step++) {
    values.push(plus(values[values.length - 1], gainAfter(step)));
  }
  for (let step = STEPS_IN_ONE - 1; step >= FIRST_STEP; step--)
    values.unshift(minus(values[0], gainAfter(step)));
  return tableOf(values);
}

/** What ln(1 + x) has beyond x - x^2/2, for sizes up to 1/192. */
function higherTerms(x: number): number {
  const late = 1 / 7 - x * (1 / 8 - x * (1 / 9 - x * (1 / 10)));
  return x * x * x * (1 / 3 - x * (1 / 4 - x * (1 / 5 - x * (1 / 6 - x * late))));
}

/** ln((x + xTail) * 2^doublings), for x from 0.75 to 1.5. */
function logarithmNearOne(x: number, xTail: number, doublings: number): Extended {
  const table = (logarithms ??= tabulateLogarithms());
  const step = nearestInteger(x * STEPS_IN_ONE) | 0;
  const index = 2 * (step - FIRST_STEP);
  const near = step / STEPS_IN_ONE;
  const gap = x - near + xTail;
  const rest = gap / near;
  const restTail = (divisionRemainder(gap, near, rest) + (x - near - gap + xTail)) / near;

  const halfSquare = (rest * rest) / 2;
  const series = rest - halfSquare;
  const seriesTail = rest - series - halfSquare - productError(rest, rest) / 2 + restTail * (1 - rest);
  const base = doublings * LN2_HEAD + table[index];
  const baseTail = doublings * LN2_HEAD - base + table[index] + (doublings * LN2_TAIL + table[index + 1]);
  return joined(base + series, sumError(base, series) + baseTail + seriesTail + higherTerms(rest));
}

/** ln((x + xTail) * 2^doublings), for a finite x above zero. */
export function logarithm(x: number, xTail = 0, doublings = 0): Extended {
  const exponent = exponentOf(x);
  if (Math.abs(exponent) > 1000) {
    const shift = exponent < 0 ? 100 : -100;
    return logarithm(x * twoTo(shift), xTail * twoTo(shift), doublings - shift);
  }
  const factor = twoTo(-exponent);
  const halvings = x * factor < 1.5 ? 0 : 1;
  const scale = factor * (1 - halvings / 2);
  return logarithmNearOne(x * scale, xTail * scale, doublings + exponent + halvings);
}

const isOrdinary = (x: number): boolean => x > 0 && x < Infinity;

function logarithmOfSpecial(x: number): number {
  if (x === 0) return -Infinity;
  return x > 0 ? Infinity : NaN;
}

export function log(x: number): number {
  x = +x;
  return isOrdinary(x) ? logarithm(x).head : logarithmOfSpecial(x);
}

export function log2(x: number): number {
  x = +x;
  return isOrdinary(x) ? times(logarithm(x), LOG2E).head : logarithmOfSpecial(x);
}

export function log10(x: number): number {
  x = +x;
  return isOrdinary(x) ? times(logarithm(x), LOG10E).head : logarithmOfSpecial(x);
}

export function log1p(x: number): number {
  x = +x;
  if (x === 0) return x;
  const { head, tail } = sumOf(1, x);
  return isOrdinary(head) ? logarithm(head, tail).head : logarithmOfSpecial(head);
}
