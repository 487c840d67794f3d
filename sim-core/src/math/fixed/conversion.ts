import { RetickError } from "../../errors.ts";
import { decimalToRaw, rawToDecimal, rawToPlaces, rawToShortDecimal } from "../decimal-text.ts";
import { type Fixed, fromWords, highWord, lowWord, RANGE_LIMIT, SCALE } from "./representation.ts";

const MAX_PLACES = 100;

function outOfRange(what: string): RetickError {
  return new RetickError(
    "bad-input",
    `${what} does not fit a Fixed, which is at least -2147483648 and less than 2147483648. ` +
      "Clamp the value, or use larger units.",
  );
}

function checkNumber(value: number): void {
  if (typeof value !== "number") {
    throw new RetickError(
      "bad-input",
      `Expected a number to convert to a Fixed, but got a value of type ${typeof value}. ` +
        "Use Fixed.parse for text and Fixed.fromRaw for a raw bigint.",
    );
  }
  if (!(value >= -RANGE_LIMIT && value < RANGE_LIMIT)) throw outOfRange(String(value));
}

/** From the value times 2^32, a signed 64-bit integer. */
export function fromRaw(raw: bigint): Fixed {
  if (typeof raw !== "bigint") {
    throw new RetickError(
      "bad-input",
      `Fixed.fromRaw takes a bigint, but got a value of type ${typeof raw}. Pass BigInt(raw).`,
    );
  }
  if (BigInt.asIntN(64, raw) !== raw) throw outOfRange(`The raw value ${raw}`);
  return fromWords(Number(raw >> 32n), Number(BigInt.asUintN(32, raw)));
}

/** The value times 2^32, a signed 64-bit integer. */
export function toRaw(value: Fixed): bigint {
  return (BigInt(highWord(value)) << 32n) + BigInt(lowWord(value));
}

export function fromInt(integer: number): Fixed {
  if (typeof integer === "number" && (integer | 0) === integer) return fromWords(integer, 0);
  checkNumber(integer);
  throw new RetickError(
    "bad-input",
    `Fixed.fromInt takes a whole number, but got ${integer}. Use Fixed.parse or Fixed.fromNumber.`,
  );
}

/** The whole part, rounded toward zero. */
export function toInt(value: Fixed): number {
  const floor = highWord(value);
  return (floor < 0 && lowWord(value) > 0 ? floor + 1 : floor) | 0;
}

/** The nearest Fixed, halves away from zero. */
export function fromNumber(value: number): Fixed {
  checkNumber(value);
  const whole = Math.trunc(value);
  return fromWords(whole, Math.sign(value) * Math.round(Math.abs(value - whole) * SCALE));
}

/** The Fixed nearest to decimal text such as "-12.5" or "1e-3", halves away from zero. */
export function parse(text: string): Fixed {
  const raw = typeof text === "string" ? decimalToRaw(text) : undefined;
  if (raw === undefined) {
    const found = typeof text === "string" ? JSON.stringify(text) : `a value of type ${typeof text}`;
    throw new RetickError("bad-input", `Fixed.parse takes decimal text such as "-12.5", but got ${found}.`);
  }
  if (BigInt.asIntN(64, raw) !== raw) throw outOfRange(text);
  return fromRaw(raw);
}

/** The exact value in decimal, or the value rounded to a number of places. */
export function toString(value: Fixed, places?: number): string {
  if (places === undefined) return rawToDecimal(toRaw(value));
  if (!Number.isInteger(places) || places < 0 || places > MAX_PLACES) {
    throw new RetickError("misuse", `Fixed.toString takes 0 to ${MAX_PLACES} places, but got ${places}.`);
  }
  return rawToPlaces(toRaw(value), places);
}

/** The shortest decimal that `parse` turns back into this value: "0.1" for the Fixed nearest to 0.1. */
export function toShortString(value: Fixed): string {
  return rawToShortDecimal(toRaw(value));
}
