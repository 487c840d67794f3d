import { productError, sumError } from "../rounding-error.ts";
import { exponentOf, hasMinusSign, nearestInteger, timesTwoTo, TINY } from "./binary.ts";
import {
  divisionRemainder,
  exact,
  type Extended,
  oddPowerSeries,
  over,
  plus,
  squareRoot,
  sumOf,
  tableOf,
  times,
} from "./extended.ts";

/** The table holds the arctangents of 0, 1/64, ... 1. */
const STEPS = 64;
const HALF_PI_TAIL = 6.123233995736766e-17;
/** A slope this small is its own arctangent, far beyond the last place. */
const FLAT = 1e-20;

let arctangents: Float64Array | undefined;

function tabulateArctangents(): Float64Array {
  const angles = [exact(0)];
  for (let step = 1; step <= STEPS; step++) {
    const tangentOfGain = over(exact(STEPS), exact(STEPS * STEPS + step * (step - 1)));
    angles.push(plus(angles[step - 1], oddPowerSeries(tangentOfGain, -1)));
  }
  return tableOf(angles);
}

/**
 * `quarterTurns` times pi / 2, plus `sign` times the arctangent of a slope from 0 to 1.
 * With c the nearest slope of the table, atan t = atan c + atan((t - c) / (1 + t c)).
 */
function turnedArctangent(quarterTurns: number, sign: number, slope: number, slopeTail: number): number {
  const table = (arctangents ??= tabulateArctangents());
  const step = nearestInteger(slope * STEPS) | 0;
  const near = step / STEPS;
  const divisor = 1 + slope * near;
  const divisorTail = 1 - divisor + slope * near + productError(slope, near) + slopeTail * near;
  const rest = (slope - near) / divisor;
  const restTail =
    (divisionRemainder(slope - near, divisor, rest) + slopeTail - rest * divisorTail) / divisor;

  const square = rest * rest;
  const drop = rest * square * (1 / 3 - square * (1 / 5 - square * (1 / 7 - square * (1 / 9))));
  const angle = table[2 * step] + rest;
  const angleTail = table[2 * step] - angle + rest + table[2 * step + 1] + restTail * (1 - square) - drop;
  const base = quarterTurns * (Math.PI / 2);
  return (
    base + sign * angle + (sumError(base, sign * angle) + quarterTurns * HALF_PI_TAIL + sign * angleTail)
  );
}

/** The angle, from 0 to pi, of a point given by the sizes of its coordinates, which must be moderate. */
function angleOf(rise: Extended, run: Extended, leftward: boolean): number {
  const steep = rise.head > run.head;
  const { head, tail } = steep ? over(run, rise) : over(rise, run);
  if (steep) return turnedArctangent(1, leftward ? 1 : -1, head, tail);
  return turnedArctangent(leftward ? 2 : 0, leftward ? -1 : 1, head, tail);
}

function unsignedAngle(rise: number, run: number, leftward: boolean): number {
  const slope = rise === 0 ? 0 : rise / run;
  if (slope < FLAT) return leftward ? Math.PI : slope;
  if (slope > 1 / FLAT) return Math.PI / 2;
  if (run > 1e-200 && run < 1e200) return angleOf(exact(rise), exact(run), leftward);
  if (run === Infinity) return unsignedAngle(1, 1, leftward);
  const shift = -exponentOf(run);
  return unsignedAngle(timesTwoTo(rise, shift), timesTwoTo(run, shift), leftward);
}

export function atan2(y: number, x: number): number {
  y = +y;
  x = +x;
  if (Number.isNaN(y) || Number.isNaN(x)) return NaN;
  const angle = unsignedAngle(Math.abs(y), Math.abs(x), hasMinusSign(x));
  return hasMinusSign(y) ? -angle : angle;
}

export function atan(x: number): number {
  return atan2(x, 1);
}

/** sqrt(1 - x^2), without the loss near 1. */
function otherLeg(x: number): Extended {
  return squareRoot(times(sumOf(1, -x), sumOf(1, x)));
}

export function asin(x: number): number {
  x = +x;
  const size = Math.abs(x);
  if (size < TINY) return x;
  return size <= 1 ? Math.sign(x) * angleOf(exact(size), otherLeg(x), false) : NaN;
}

export function acos(x: number): number {
  x = +x;
  const size = Math.abs(x);
  return size <= 1 ? angleOf(otherLeg(x), exact(size), x < 0) : NaN;
}
