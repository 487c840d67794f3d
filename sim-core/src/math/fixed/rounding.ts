import { type Fixed, fromWords, highWord, lowWord, SCALE } from "./representation.ts";

export function floor(value: Fixed): Fixed {
  return fromWords(highWord(value), 0);
}

export function ceil(value: Fixed): Fixed {
  return fromWords(highWord(value) + (lowWord(value) > 0 ? 1 : 0), 0);
}

export function trunc(value: Fixed): Fixed {
  return highWord(value) < 0 ? ceil(value) : floor(value);
}

/** Halves go away from zero. */
export function round(value: Fixed): Fixed {
  const whole = highWord(value);
  const roundsUp = whole < 0 ? lowWord(value) > SCALE / 2 : lowWord(value) >= SCALE / 2;
  return fromWords(roundsUp ? whole + 1 : whole, 0);
}

/** The value minus its floor: at least 0 and less than 1. */
export function fract(value: Fixed): Fixed {
  return fromWords(0, lowWord(value));
}
