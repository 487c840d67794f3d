import { CORE_TYPE, coreClasses } from "../core-type.ts";
import { rawToDecimal } from "./decimal-text.ts";

/**
 * A Fixed whose size is 2^21 or more, where a double no longer holds all 32 fraction bits. Its value is
 * `hi + lo / 2^32`. It is never changed, and it may come from another copy of sim-core.
 */
export class WideFixed {
  // Without `declare` the fields would start as undefined, and engines would box them for good.
  /** The value rounded down, a signed 32-bit integer. */
  declare readonly hi: number;
  /** The fraction, an unsigned 32-bit integer. */
  declare readonly lo: number;

  constructor(hi: number, lo: number) {
    this.hi = hi;
    this.lo = lo;
  }

  get [CORE_TYPE](): string {
    return "Fixed";
  }

  toString(): string {
    return rawToDecimal((BigInt(this.hi) << 32n) + BigInt(this.lo));
  }

  /** Text, since a JSON number would lose the last bits. `Fixed.parse` reads it back. */
  toJSON(): string {
    return this.toString();
  }
}

coreClasses.Fixed = WideFixed;
