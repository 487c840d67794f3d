// Angles are in radians. The work is done in doubles with + - * / and sqrt alone, which every engine rounds
// alike, to a small part of a raw unit; the result is then rounded to the nearest Fixed.
import { type Fixed, highWord, lowWord, nearestSmall, SCALE, toNumber } from "./representation.ts";
import { outsideDomain } from "./wide-arithmetic.ts";

/** pi / 2 in two parts. The first has 22 bits, so its product with any count of quarter turns is exact. */
const QUARTER_TURN_HEAD = 1.570796012878418;
const QUARTER_TURN_TAIL = 3.139164786504813e-7;
/** A sum with 1.5 * 2^52 has its last place at 1. */
const TO_INTEGER = 6755399441055744;
const TAN_OF_EIGHTH_PI = 0.41421356237309503;

/** A Chebyshev fit for sizes up to pi / 2. */
function sineNearZero(x: number): number {
  const square = x * x;
  let sum = 1.5502498085600235e-10;
  sum = sum * square - 2.5036744400788057e-8;
  sum = sum * square + 2.7557123162708307e-6;
  sum = sum * square - 0.0001984126870896617;
  sum = sum * square + 0.008333333330940128;
  sum = sum * square - 0.16666666666658467;
  return x + x * square * sum;
}

/** A Chebyshev fit for sizes up to tan(pi / 8). */
function arctangentNearZero(x: number): number {
  const square = x * x;
  let sum = -0.0404316541421241;
  sum = sum * square + 0.07135296999665997;
  sum = sum * square - 0.09028978546374875;
  sum = sum * square + 0.11107494737165279;
  sum = sum * square - 0.142856124970554;
  sum = sum * square + 0.19999998917102724;
  sum = sum * square - 0.33333333331440346;
  return x + x * square * sum;
}

/** The sine of `head + tail` plus `quarterTurns` (0 or 1) times pi / 2. */
function shiftedSine(head: number, tail: number, quarterTurns: number): number {
  const halfTurns = head * (1 / Math.PI) + tail * (1 / Math.PI) + quarterTurns / 2 + TO_INTEGER - TO_INTEGER;
  const quarters = 2 * halfTurns - quarterTurns;
  const rest = head - quarters * QUARTER_TURN_HEAD - quarters * QUARTER_TURN_TAIL + tail;
  return sineNearZero(rest) * (1 - 2 * (halfTurns & 1));
}

/** The sine before it is rounded to a Fixed. */
export function sineOf(angle: Fixed): number {
  if (typeof angle === "number") return shiftedSine(angle, 0, 0);
  return shiftedSine(highWord(angle), lowWord(angle) / SCALE, 0);
}

export function cosineOf(angle: Fixed): number {
  if (typeof angle === "number") return shiftedSine(angle, 0, 1);
  return shiftedSine(highWord(angle), lowWord(angle) / SCALE, 1);
}

/** The angle of a point, before it is rounded to a Fixed. */
export function angleOf(y: number, x: number): number {
  const rise = Math.abs(y);
  const run = Math.abs(x);
  let angle: number;
  if (rise <= run * TAN_OF_EIGHTH_PI) angle = run === 0 ? 0 : arctangentNearZero(rise / run);
  else if (run <= rise * TAN_OF_EIGHTH_PI) angle = Math.PI / 2 - arctangentNearZero(run / rise);
  else angle = Math.PI / 4 + arctangentNearZero((rise - run) / (rise + run));
  if (x < 0) angle = Math.PI - angle;
  return y < 0 ? -angle : angle;
}

export function sin(angle: Fixed): Fixed {
  return nearestSmall(sineOf(angle));
}

export function cos(angle: Fixed): Fixed {
  return nearestSmall(cosineOf(angle));
}

export function sinCos(angle: Fixed): { readonly sin: Fixed; readonly cos: Fixed } {
  return { sin: sin(angle), cos: cos(angle) };
}

/** The angle of the point (x, y), from -pi to pi; 0 at the origin. */
export function atan2(y: Fixed, x: Fixed): Fixed {
  return nearestSmall(angleOf(toNumber(y), toNumber(x)));
}

export function atan(value: Fixed): Fixed {
  return nearestSmall(angleOf(toNumber(value), 1));
}

/** The other leg of a right triangle with this leg and a hypotenuse of 1. */
function otherLeg(name: string, value: Fixed): number {
  const leg = toNumber(value);
  if (Math.abs(leg) > 1) throw outsideDomain(name, value, "a value from -1 to 1");
  return Math.sqrt((1 - leg) * (1 + leg));
}

/** Throws outside -1 to 1. */
export function asin(value: Fixed): Fixed {
  return nearestSmall(angleOf(toNumber(value), otherLeg("asin", value)));
}

/** Throws outside -1 to 1. */
export function acos(value: Fixed): Fixed {
  return nearestSmall(angleOf(otherLeg("acos", value), toNumber(value)));
}
