import { neg } from "./arithmetic.ts";
import { type Fixed, highWord, lowWord, narrow, toNumber } from "./representation.ts";

/** Has the sign of `a - b`, and never wraps. */
function gap(a: Fixed, b: Fixed): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return highWord(a) - highWord(b) || lowWord(a) - lowWord(b);
}

/** -1, 0 or 1: a comparator for sorting. */
export function compare(a: Fixed, b: Fixed): number {
  return Math.sign(gap(a, b));
}

export function eq(a: Fixed, b: Fixed): boolean {
  return gap(a, b) === 0;
}

export function ne(a: Fixed, b: Fixed): boolean {
  return gap(a, b) !== 0;
}

export function lt(a: Fixed, b: Fixed): boolean {
  return gap(a, b) < 0;
}

export function lte(a: Fixed, b: Fixed): boolean {
  return gap(a, b) <= 0;
}

export function gt(a: Fixed, b: Fixed): boolean {
  return gap(a, b) > 0;
}

export function gte(a: Fixed, b: Fixed): boolean {
  return gap(a, b) >= 0;
}

export function isZero(value: Fixed): boolean {
  return toNumber(value) === 0;
}

/** The Fixed -1, 0 or 1. */
export function sign(value: Fixed): Fixed {
  return narrow(Math.sign(toNumber(value)));
}

/** `Fixed.MIN` has no opposite, and wraps to itself. */
export function abs(value: Fixed): Fixed {
  if (typeof value === "number") return narrow(Math.abs(value));
  return highWord(value) < 0 ? neg(value) : value;
}

export function min(a: Fixed, b: Fixed): Fixed {
  return lte(a, b) ? a : b;
}

export function max(a: Fixed, b: Fixed): Fixed {
  return gte(a, b) ? a : b;
}

export function clamp(value: Fixed, lowest: Fixed, highest: Fixed): Fixed {
  return min(max(value, lowest), highest);
}
