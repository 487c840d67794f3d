/** The low word of the product of two 32-bit integers, unsigned. */
export function productLow(a: number, b: number): number {
  return Math.imul(a, b) >>> 0;
}

/** The product of two 32-bit integers, signed or not, divided by 2^32 and rounded down. */
export function productHigh(a: number, b: number): number {
  // The product as a double is off by 2^11 at most, so without its exact low word it rounds to the high one.
  return Math.floor((a * b - productLow(a, b)) / 0x1_0000_0000 + 0.5);
}
