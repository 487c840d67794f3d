// Each function is a short path for narrow values that engines inline, and a call for everything else.
// A rare branch joins the common one as a double, since a second way out would make V8 box both results.
import { productError } from "../rounding-error.ts";
import { type Fixed, narrow } from "./representation.ts";
import { addWide, divWide, modWide, mulWide, rawRoot, subWide } from "./wide-arithmetic.ts";

// Not imported: where modules are not bundled, V8 would load each one again at every use.
const SCALE = 0x1_0000_0000;
const RAW_UNIT = 2.3283064365386963e-10;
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
  if (typeof a !== "number" || typeof b !== "number") return mulWide(a, b);
  const scaled = a * b * SCALE;
  let raw = Math.floor(scaled);
  // A double with a fraction left is under 2^52, and was not rounded across a whole number.
  if (raw === scaled) {
    raw += floorCorrection(a, b);
    if (Math.abs(raw) > Number.MAX_SAFE_INTEGER) return mulWide(a, b);
  }
  return narrow(raw * RAW_UNIT);
}

/**
 * For sums of products, with no Fixed in between for an engine to box. It equals `mul` if its size is under
 * 2^21, and is NaN if an operand is wide.
 */
export function narrowProduct(a: Fixed, b: Fixed): number {
  if (typeof a !== "number" || typeof b !== "number") return NaN;
  const scaled = a * b * SCALE;
  const raw = Math.floor(scaled);
  return (raw === scaled ? raw + floorCorrection(a, b) : raw) * RAW_UNIT;
}

/** -1 if the double `a * b` is above the exact product. Else 0, whose addition also turns -0 into 0. */
function floorCorrection(a: number, b: number): number {
  return productError(a, b) < 0 ? -1 : 0;
}

/** Rounds the exact quotient toward zero. Throws if `b` is zero. */
export function div(a: Fixed, b: Fixed): Fixed {
  if (typeof a !== "number" || typeof b !== "number" || b === 0) return divWide(a, b);
  const scaled = (a * SCALE) / b;
  let raw = Math.trunc(scaled);
  if (raw === scaled) {
    raw -= overshoot(raw * RAW_UNIT, b, a);
    if (Math.abs(raw) > Number.MAX_SAFE_INTEGER) return divWide(a, b);
  }
  return narrow(raw * RAW_UNIT + 0);
}

/** The quotient's sign if it was rounded away from zero, else 0. */
function overshoot(quotient: number, divisor: number, dividend: number): number {
  const excess = quotient * divisor - dividend + productError(quotient, divisor);
  return excess * dividend > 0 ? Math.sign(quotient) : 0;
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
    if (raw < scaled) return narrow(raw * RAW_UNIT);
  }
  return narrow(rawRoot(value) * RAW_UNIT);
}

/** `from` at 0 and `to` at 1, and on along the same line outside. */
export function lerp(from: Fixed, to: Fixed, amount: Fixed): Fixed {
  return add(from, mul(sub(to, from), amount));
}
