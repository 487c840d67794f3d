// Numbers of about 100 bits, as the unrounded sum of two doubles. The functions of portable Math work in
// these and round once at the end, so they nearly always give the double nearest to the true result.
import { productError, sumError } from "../rounding-error.ts";

export interface Extended {
  /** The value rounded to a double. */
  readonly head: number;
  readonly tail: number;
}

export function exact(value: number): Extended {
  return { head: value, tail: 0 };
}

/** The exact sum of two doubles. */
export function sumOf(a: number, b: number): Extended {
  return { head: a + b, tail: sumError(a, b) };
}

/** As `sumOf`, and cheaper, where `small` is no larger than `large`. */
export function joined(large: number, small: number): Extended {
  const head = large + small;
  return { head, tail: large - head + small };
}

export function plus(a: Extended, b: Extended): Extended {
  return sumOf(a.head + b.head, sumError(a.head, b.head) + a.tail + b.tail);
}

export function minus(a: Extended, b: Extended): Extended {
  return plus(a, scaled(b, -1));
}

/** Times a power of two or its negative, which is exact. */
export function scaled(a: Extended, factor: number): Extended {
  return { head: a.head * factor, tail: a.tail * factor };
}

export function times(a: Extended, b: Extended): Extended {
  return joined(a.head * b.head, productError(a.head, b.head) + (a.head * b.tail + a.tail * b.head));
}

/** What `quotient`, the rounded `a / b`, lacks, times `b`. */
export function divisionRemainder(a: number, b: number, quotient: number): number {
  return a - quotient * b - productError(quotient, b);
}

export function over(a: Extended, b: Extended): Extended {
  const quotient = a.head / b.head;
  return joined(
    quotient,
    (divisionRemainder(a.head, b.head, quotient) + a.tail - quotient * b.tail) / b.head,
  );
}

export function squareRoot(a: Extended): Extended {
  if (a.head === 0) return a;
  const root = Math.sqrt(a.head);
  return joined(root, (divisionRemainder(a.head, root, root) + a.tail) / (2 * root));
}

/** By repeated squaring. The exponent is a 32-bit integer, and the result must stay well within range. */
export function wholePower(base: Extended, exponent: number): Extended {
  let result = exact(1);
  let square = base;
  for (let bits = Math.abs(exponent); bits > 0; bits >>>= 1) {
    if (bits & 1) result = times(result, square);
    if (bits > 1) square = times(square, square);
  }
  return exponent < 0 ? over(exact(1), result) : result;
}

/** x + x^3/3 + x^5/5 + ... is atanh, and with a `sign` of -1 on every other term atan. For sizes under 1/64. */
export function oddPowerSeries(x: Extended, sign: number): Extended {
  const factor = scaled(times(x, x), sign);
  let sum = x;
  let power = x;
  for (let exponent = 3; exponent < 18; exponent += 2) {
    power = times(power, factor);
    sum = plus(sum, over(power, exact(exponent)));
  }
  return sum;
}

/** Head and tail of each value, side by side. */
export function tableOf(values: Extended[]): Float64Array {
  return Float64Array.from(values.flatMap(({ head, tail }) => [head, tail]));
}
