// The functions whose results can fill all 64 bits, more than a double has, so they use the extended precision
// of portable Math. Those low bits are only rounded, and wrapping would leave nothing else: they saturate.
import { tangent } from "../portable/circular.ts";
import { exponential } from "../portable/exponential.ts";
import { exact, type Extended, scaled, sumOf, times, wholePower } from "../portable/extended.ts";
import { logarithm } from "../portable/logarithm.ts";
import { div } from "./arithmetic.ts";
import {
  type Fixed,
  fromWords,
  highWord,
  lowWord,
  narrow,
  nearestSmall,
  nearestToSum,
  RANGE_LIMIT,
  SCALE,
  toNumber,
} from "./representation.ts";
import { outsideDomain } from "./wide-arithmetic.ts";

/** Beyond this size e^x is out of range or rounds to zero. */
const EXPONENT_LIMIT = 24;
const MAX_SQUARED_EXPONENT = 64;

function extendedOf(value: Fixed): Extended {
  return sumOf(highWord(value), lowWord(value) / SCALE);
}

function saturated({ head, tail }: Extended): Fixed {
  if (head - RANGE_LIMIT + tail >= -1 / SCALE) return fromWords(RANGE_LIMIT, -1);
  if (head + RANGE_LIMIT + tail <= 0) return fromWords(-RANGE_LIMIT, 0);
  return nearestToSum(head, tail);
}

function boundedExponential(x: Extended): Extended {
  return exponential(Math.abs(x.head) > EXPONENT_LIMIT ? exact(Math.sign(x.head) * EXPONENT_LIMIT) : x);
}

/** Stops at `Fixed.MIN` and `Fixed.MAX` near a pole. */
export function tan(angle: Fixed): Fixed {
  return saturated(tangent(extendedOf(angle)));
}

/** Stops at `Fixed.MAX`, from about 21.49. */
export function exp(value: Fixed): Fixed {
  return saturated(boundedExponential(extendedOf(value)));
}

/** The natural logarithm. Throws unless the value is above zero. */
export function log(value: Fixed): Fixed {
  if (toNumber(value) <= 0) throw outsideDomain("log", value, "a value above zero");
  return nearestSmall(logarithm(toNumber(value)).head);
}

/** Stops at `Fixed.MIN` and `Fixed.MAX`. Throws for a fractional power of a negative, or a negative one of 0. */
export function pow(base: Fixed, exponent: Fixed): Fixed {
  const baseSign = Math.sign(toNumber(base));
  const power = extendedOf(exponent);
  const isWhole = lowWord(exponent) === 0;
  if (power.head === 0) return narrow(1);
  if (baseSign === 0) return power.head > 0 ? base : div(narrow(1), base);
  if (baseSign < 0 && !isWhole)
    throw outsideDomain("pow", exponent, "a whole exponent if the base is negative");

  const size = scaled(extendedOf(base), baseSign);
  const growth = times(logarithm(size.head, size.tail), power);
  // Repeated squaring is exact where the result is.
  const bySquaring =
    isWhole && Math.abs(power.head) <= MAX_SQUARED_EXPONENT && Math.abs(growth.head) < EXPONENT_LIMIT;
  const result = bySquaring ? wholePower(size, power.head) : boundedExponential(growth);
  return saturated(scaled(result, highWord(exponent) & 1 ? baseSign : 1));
}
