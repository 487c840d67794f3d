// Each function is a short path for narrow values that engines inline, and a call for everything else.
// Their constants are literals, since an engine reloads an imported one at each use.
import { productError } from "../rounding-error.ts";
import { type Fixed, narrow } from "./representation.ts";
import { addWide, divWide, modWide, mulWide, sqrtExact, subWide } from "./wide-arithmetic.ts";

const SCALE = 0x1_0000_0000;
const NARROW_LIMIT = 0x20_0000;

export function add(a: Fixed, b: Fixed): Fixed {
  if (typeof a === "number" && typeof b === "number") {
    const sum: number = a + b;
    if (Math.abs(sum) < NARROW_LIMIT) return narrow(sum);
  }
  return addWide(a, b);
}

export function sub(a: Fixed, b: Fixed): Fixed {
  if (typeof a === "number" && typeof b === "number") {
    const difference = a - b;
    if (Math.abs(difference) < NARROW_LIMIT) return narrow(difference);
  }
  return subWide(a, b);
}

export function neg(value: Fixed): Fixed {
  return sub(narrow(0), value);
}

/** Rounds the exact product down. */
export function mul(a: Fixed, b: Fixed): Fixed {
  if (typeof a === "number" && typeof b === "number") {
    const scaled = a * b * SCALE;
    let raw = Math.floor(scaled);
    // Only a product that was rounded up to a whole raw value can hide a smaller floor.
    if (raw === scaled) raw += productError(a, b) < 0 ? -1 : 0;
    const product = raw / SCALE;
    if (Math.abs(product) < NARROW_LIMIT) return narrow(product);
  }
  return mulWide(a, b);
}

/** Rounds the exact quotient toward zero. Throws if `b` is zero. */
export function div(a: Fixed, b: Fixed): Fixed {
  if (typeof a === "number" && typeof b === "number") {
    const scaled = (a / b) * SCALE;
    let raw = Math.trunc(scaled);
    if (raw === scaled && overshoots(raw / SCALE, b, a)) raw -= Math.sign(raw);
    const quotient = raw / SCALE + 0;
    if (Math.abs(quotient) < NARROW_LIMIT) return narrow(quotient);
  }
  return divWide(a, b);
}

function overshoots(quotient: number, divisor: number, dividend: number): boolean {
  return (quotient * divisor - dividend + productError(quotient, divisor)) * dividend > 0;
}

/** The remainder, with the sign of `a`. Throws if `b` is zero. */
export function mod(a: Fixed, b: Fixed): Fixed {
  if (typeof a === "number" && typeof b === "number" && b !== 0) return narrow((a % b) + 0);
  return modWide(a, b);
}

/** Rounds the exact root down. Throws if the value is negative. */
export function sqrt(value: Fixed): Fixed {
  if (typeof value === "number") {
    const scaled = Math.sqrt(value) * SCALE;
    const raw = Math.floor(scaled);
    if (raw < scaled) return narrow(raw / SCALE);
  }
  return sqrtExact(value);
}

/** `from` at 0 and `to` at 1, and on along the same line outside. */
export function lerp(from: Fixed, to: Fixed, amount: Fixed): Fixed {
  return add(from, mul(sub(to, from), amount));
}
