import { sortAsV8 } from "./v8-sort.ts";

/* Where QuickJS gives other bits than V8, a sound replay would look as if it did not reproduce. */

const scratch = new DataView(new ArrayBuffer(8));

function gapAbove(value: number): number {
  scratch.setFloat64(0, value);
  scratch.setBigUint64(0, scratch.getBigUint64(0) + 1n);
  return scratch.getFloat64(0) - value;
}

/** The digits after the point, up to where they single the number out, and whether rounding carried out of them. */
function fractionDigits(size: number, radix: number): { digits: number[]; carry: number } {
  const digits: number[] = [];
  let rest = size - Math.floor(size);
  let margin = Math.max(gapAbove(size) / 2, Number.MIN_VALUE);
  while (rest >= margin) {
    rest *= radix;
    margin *= radix;
    const digit = Math.floor(rest);
    digits.push(digit);
    rest -= digit;
    const isNearerNext = rest > 0.5 || (rest === 0.5 && digit % 2 === 1);
    if (!isNearerNext || rest + margin <= 1) continue;
    while (digits.at(-1) === radix - 1) digits.pop();
    if (digits.length === 0) return { digits, carry: 1 };
    digits[digits.length - 1]++;
    break;
  }
  return { digits, carry: 0 };
}

/** The standard leaves the last digits of a fraction to the engine, and `Math.random().toString(36)` makes ids. */
export function fractionInRadix(value: number, radix: number): string {
  const size = Math.abs(value);
  const { digits, carry } = fractionDigits(size, radix);
  const whole = (Math.floor(size) + carry).toString(radix);
  const fraction = digits.map((digit) => digit.toString(radix)).join("");
  return `${value < 0 ? "-" : ""}${whole}${fraction && "."}${fraction}`;
}

type Comparator = (a: unknown, b: unknown) => number;

/** Without a comparator every engine gives one order, and the native sort also words the refusal of a bad one. */
function replaceSorts(): void {
  const methods = Array.prototype as unknown as Record<string, (compare?: Comparator) => unknown[]>;
  const { sort, toSorted } = methods;
  methods.sort = function (this: unknown[], compare) {
    if (typeof compare !== "function") return sort.call(this, compare);
    const { length } = this;
    const values: unknown[] = [];
    let presentCount = 0;
    for (let at = 0; at < length; at++) {
      if (at in this) presentCount++;
      if (this[at] !== undefined) values.push(this[at]);
    }
    sortAsV8(values, compare);
    for (let at = 0; at < presentCount; at++) this[at] = values[at];
    for (let at = presentCount; at < length; at++) Reflect.deleteProperty(this, at);
    return this;
  };
  methods.toSorted = function (this: unknown[], compare) {
    return typeof compare === "function" ? Array.from(this).sort(compare) : toSorted.call(this, compare);
  };
}

export function repairQuickJs(): void {
  const { asIntN } = BigInt;
  // Its own gives a negative result when the top bit is set, from 32 bits up.
  BigInt.asUintN = (bitCount, value) => {
    const signed = asIntN(bitCount, value);
    return signed < 0n ? signed + (1n << BigInt(bitCount)) : signed;
  };

  replaceSorts();

  const { toString } = Number.prototype;
  Number.prototype.toString = function (this: number, radix?: number): string {
    const text = toString.call(this, radix);
    return radix && Number(radix) !== 10 && text.includes(".")
      ? fractionInRadix(Number(this), Math.trunc(radix))
      : text;
  };
}
