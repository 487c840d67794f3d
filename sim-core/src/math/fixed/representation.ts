import { coreTypeOf } from "../../core-type.ts";
import { WideFixed } from "../wide-fixed.ts";

declare const opaque: unique symbol;

/**
 * A signed Q32.32 number. At run time it is a `number` that holds the value itself while its size is under
 * 2^21 ("narrow", never -0), and a `WideFixed` beyond. Operators and Map keys fail on the wide ones, so use
 * the functions of `Fixed`.
 */
export interface Fixed {
  readonly [opaque]: "Fixed";
}

/** Raw units in one. */
export const SCALE = 0x1_0000_0000;
/** 2^21: under this size a double holds all 32 fraction bits. */
export const NARROW_LIMIT = 0x20_0000;
/** 2^31: a Fixed is at least the negative of this, and less than this. */
export const RANGE_LIMIT = 0x8000_0000;
/** A sum with 1.5 * 2^20 has its last place at 2^-32. */
const ROUNDER = 0x18_0000;

/** For a double that is known to be narrow, a whole number of raw units, and not -0. */
export function narrow(value: number): Fixed {
  return value as unknown as Fixed;
}

export function isFixed(value: unknown): value is Fixed {
  if (typeof value === "object") return value !== null && coreTypeOf(value) === "Fixed";
  if (typeof value !== "number" || Object.is(value, -0)) return false;
  return Math.abs(value) < NARROW_LIMIT && Number.isInteger(value * SCALE);
}

/** The upper 32 raw bits, signed: the value rounded down. */
export function highWord(value: Fixed): number {
  return typeof value === "number" ? Math.floor(value) : (value as unknown as WideFixed).hi;
}

/** The lower 32 raw bits, unsigned: the fraction. */
export function lowWord(value: Fixed): number {
  return typeof value === "number" ? (value - Math.floor(value)) * SCALE : (value as unknown as WideFixed).lo;
}

/** The raw value `high * 2^32 + low`, wrapped at 64 bits. Both are safe integers of either sign. */
export function fromWords(high: number, low: number): Fixed {
  const carry = Math.floor(low / SCALE);
  const hi = (high + carry) | 0;
  const lo = low - carry * SCALE;
  const value = hi + lo / SCALE;
  return Math.abs(value) < NARROW_LIMIT ? narrow(value) : (new WideFixed(hi, lo) as unknown as Fixed);
}

/** The nearest double: exact for a narrow value. */
export function toNumber(value: Fixed): number {
  if (typeof value === "number") return value;
  return (value as unknown as WideFixed).hi + (value as unknown as WideFixed).lo / SCALE;
}

/** The Fixed nearest to a double whose size is under 2^19, halves to even. */
export function nearestSmall(value: number): Fixed {
  return narrow(value + ROUNDER - ROUNDER);
}

/** The Fixed nearest to a finite double, halves to even, wrapped at 64 bits. */
export function nearest(value: number): Fixed {
  return Math.abs(value) < NARROW_LIMIT / 4 ? nearestSmall(value) : nearestToSum(value, 0);
}

/** As `nearest`, for a value with more bits than a double holds: `tail` is what `head` rounded away. */
export function nearestToSum(head: number, tail: number): Fixed {
  const whole = Math.trunc(head);
  return fromWords(whole % SCALE, (head - whole + tail + ROUNDER - ROUNDER) * SCALE);
}
