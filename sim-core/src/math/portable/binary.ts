const bits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));
const EXPONENT_BIAS = 1023;

/** 2^-27: under this size x^3 is lost beside x, so the odd functions that start like x return it. */
export const TINY = 7.450580596923828e-9;

/** The exponent of a finite double: floor(log2(size)), but -1023 for every size under 2^-1022. */
export function exponentOf(value: number): number {
  bits.setFloat64(0, value);
  return ((bits.getUint32(0) >>> 20) & 0x7ff) - EXPONENT_BIAS;
}

/** For an exponent from -1022 to 1023. */
export function twoTo(exponent: number): number {
  bits.setUint32(0, (exponent + EXPONENT_BIAS) << 20);
  bits.setUint32(4, 0);
  return bits.getFloat64(0);
}

/** For an exponent of up to twice that size, so that the result may overflow or underflow. */
export function timesTwoTo(value: number, exponent: number): number {
  if (Math.abs(exponent) < EXPONENT_BIAS) return value * twoTo(exponent);
  const half = exponent >> 1;
  return value * twoTo(half) * twoTo(exponent - half);
}

/** The nearest integer, for sizes under 2^51: a sum with 1.5 * 2^52 has its last place at 1. */
export function nearestInteger(value: number): number {
  return value + 6755399441055744 - 6755399441055744;
}

export function hasMinusSign(value: number): boolean {
  return value < 0 || 1 / value < 0;
}
