// Arithmetic on the whole range, in pairs of 32-bit words: BigInt is many times slower.
import { RetickError } from "../../errors.ts";
import { productError } from "../rounding-error.ts";
import { productHigh, productLow } from "../words.ts";
import { fromRaw, toRaw, toShortString } from "./conversion.ts";
import { type Fixed, fromWords, highWord, lowWord, SCALE } from "./representation.ts";

function divisionByZero(dividend: Fixed): RetickError {
  return new RetickError(
    "misuse",
    `Division by zero: ${toShortString(dividend)} was divided by a Fixed of 0. Test the divisor first.`,
  );
}

export function outsideDomain(name: string, value: Fixed, domain: string): RetickError {
  return new RetickError(
    "misuse",
    `Fixed.${name} takes ${domain}, but got ${toShortString(value)}. Test or clamp the value first.`,
  );
}

export function addWide(a: Fixed, b: Fixed): Fixed {
  return fromWords(highWord(a) + highWord(b), lowWord(a) + lowWord(b));
}

export function subWide(a: Fixed, b: Fixed): Fixed {
  return fromWords(highWord(a) - highWord(b), lowWord(a) - lowWord(b));
}

export function mulWide(a: Fixed, b: Fixed): Fixed {
  const aHigh = highWord(a);
  const aLow = lowWord(a);
  const bHigh = highWord(b);
  const bLow = lowWord(b);
  return fromWords(
    Math.imul(aHigh, bHigh) + productHigh(aHigh, bLow) + productHigh(aLow, bHigh),
    productLow(aHigh, bLow) + productLow(aLow, bHigh) + productHigh(aLow, bLow),
  );
}

/**
 * Guesses the raw quotient in doubles, then corrects it by the remainder. That remainder is under
 * 2^45 + |divisor| / 2, so 64 bits hold it, and it is exact as a double whenever more than its sign matters.
 */
export function divWide(a: Fixed, b: Fixed): Fixed {
  const aLow = lowWord(a);
  const bHigh = highWord(b);
  const bLow = lowWord(b);
  const divisor = bHigh * SCALE + bLow;
  if (divisor === 0) throw divisionByZero(a);
  const estimate = ((highWord(a) * SCALE + aLow) / divisor) * SCALE;

  const guess = Math.floor(estimate + 0.5);
  const guessHigh = Math.floor(guess / SCALE);
  const guessLow = guess - guessHigh * SCALE;
  const backHigh = Math.imul(guessHigh, bLow) + Math.imul(guessLow, bHigh) + productHigh(guessLow, bLow);
  const remainder = ((aLow - backHigh) | 0) * SCALE - productLow(guessLow, bLow);

  const correction = estimate < 0 ? Math.ceil(remainder / divisor) : Math.floor(remainder / divisor);
  return fromWords(guessHigh | 0, guessLow + correction);
}

export function modWide(a: Fixed, b: Fixed): Fixed {
  const divisor = toRaw(b);
  if (divisor === 0n) throw divisionByZero(a);
  return fromRaw(toRaw(a) % divisor);
}

/** The root in raw units. Takes the nearest, and steps down if its exact square is too large. */
export function rawRoot(value: Fixed): number {
  const whole = highWord(value);
  if (whole < 0) throw outsideDomain("sqrt", value, "a value of zero or more");
  const fraction = lowWord(value) / SCALE;
  const root = Math.floor(Math.sqrt(whole + fraction) * SCALE + 0.5) / SCALE;
  const square = root * root;
  // Grouped so that each step is exact: the larger part of the value cancels against the square first.
  const excess = whole === 0 ? fraction - square : whole - square + fraction;
  return root * SCALE - (excess < productError(root, root) ? 1 : 0);
}
