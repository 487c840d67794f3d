import { CORE_TYPE, coreClasses } from "../core-type.ts";
import { RetickError } from "../errors.ts";
import { add, sub } from "../math/fixed/arithmetic.ts";
import { isZero, lt } from "../math/fixed/comparison.ts";
import { type Fixed, fromWords, highWord, lowWord, narrow, toNumber } from "../math/fixed/representation.ts";
import { normalize as normalize2, type Vec2 } from "../math/vec2.ts";
import { normalize as normalize3, type Vec3 } from "../math/vec3.ts";
import { checkInteger } from "./check-integer.ts";
import { absorbSeed, type Seed, wordsToBigInt } from "./seed.ts";

const WORD = 0x1_0000_0000;

/** xorshift64 (13, 7, 17). It may live in a simulation's state. It is not fit for secrets. */
export class Random {
  /** The state, as two signed 32-bit integers that are never both zero. */
  hi = 0;
  lo = 0;

  /** Mixes the seed, so 0 and neighbouring seeds are fine. */
  constructor(seed: Seed) {
    mixIn(this, seed);
  }

  /** A generator of its own for each seed and list of keys: a tick, a worker, a world cell. */
  static stream(seed: Seed, ...keys: Seed[]): Random {
    const random = new Random(seed);
    for (const key of keys) mixIn(random, key);
    return random;
  }

  static fromState(state: bigint): Random {
    const random = new Random(0);
    random.setState(state);
    return random;
  }

  get [CORE_TYPE](): string {
    return "Random";
  }

  getState(): bigint {
    return wordsToBigInt(this);
  }

  setState(state: bigint): void {
    if (typeof state !== "bigint" || state === 0n || BigInt.asUintN(64, state) !== state) {
      throw new RetickError(
        "bad-input",
        `A generator's state is a bigint from 1 to 2^64 - 1, but got the ${typeof state} ${String(state)}. ` +
          "Pass what getState() returned, or use new Random(seed).",
      );
    }
    this.hi = Number(state >> 32n) | 0;
    this.lo = Number(BigInt.asIntN(32, state));
  }

  clone(): Random {
    const copy = new Random(0);
    copy.hi = this.hi;
    copy.lo = this.lo;
    return copy;
  }

  /** Moves on by one draw. Every other method draws through this one, so that draws can be traced. */
  advance(): void {
    let { hi, lo } = this;
    hi ^= (hi << 13) | (lo >>> 19);
    lo ^= lo << 13;
    lo ^= (lo >>> 7) | (hi << 25);
    hi ^= hi >>> 7;
    this.hi = hi ^ ((hi << 17) | (lo >>> 15));
    this.lo = lo ^ (lo << 17);
  }

  nextU64(): bigint {
    this.advance();
    return wordsToBigInt(this);
  }

  nextU32(): number {
    this.advance();
    return this.hi >>> 0;
  }

  /** A float with 53 random bits, at least 0 and less than 1. */
  nextFloat(): number {
    this.advance();
    return ((this.hi >>> 0) + (this.lo >>> 11) / 0x20_0000) / WORD;
  }

  nextBoolean(): boolean {
    this.advance();
    return this.hi < 0;
  }

  /** An integer from 0 up to but not including `bound`, each equally likely. */
  nextInt(bound: number): number {
    checkInteger("The bound of a random integer", bound, 1, Number.MAX_SAFE_INTEGER);
    const span = bound <= WORD ? WORD : WORD * 0x20_0000;
    for (;;) {
      const draw = bound <= WORD ? this.nextU32() : this.nextFloat() * span;
      const blockStart = Math.floor(draw / bound) * bound;
      // The last block is cut short, and would favour small results.
      if (blockStart <= span - bound) return draw - blockStart;
    }
  }

  /** An integer from `min` up to but not including `max`. */
  range(min: number, max: number): number {
    checkInteger("The start of a random range", min, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
    checkInteger("The end of a random range", max, min + 1, Number.MAX_SAFE_INTEGER);
    return min + this.nextInt(max - min);
  }

  /** An integer from `min` to `max`, both included. */
  rangeInclusive(min: number, max: number): number {
    checkInteger("The end of a random range", max, min, Number.MAX_SAFE_INTEGER - 1);
    return this.range(min, max + 1);
  }

  /** At least 0 and less than 1. */
  nextFixed(): Fixed {
    return narrow(this.nextU32() / WORD);
  }

  /** From `min` up to but not including `max`, each raw value equally likely. */
  fixedRange(min: Fixed, max: Fixed): Fixed {
    if (!lt(min, max)) {
      // Not `toShortString`, which would add a decimal parser to every game's download.
      const range = [min, max].map((end) => Number(toNumber(end).toFixed(9))).join(" to ");
      throw new RetickError("misuse", `The random range ${range} is empty. Its end must be above its start.`);
    }
    const width = sub(max, min);
    // Unsigned, since a width of half the range or more has wrapped.
    const widthHigh = highWord(width) >>> 0;
    const widthLow = lowWord(width);
    if (widthHigh === 0) return add(min, narrow(this.nextInt(widthLow) / WORD));
    for (;;) {
      const high = this.nextU32() >>> Math.clz32(widthHigh);
      const low = this.lo >>> 0;
      if (high < widthHigh || (high === widthHigh && low < widthLow)) return add(min, fromWords(high, low));
    }
  }

  /** True with that probability, from 0 to 1. It always takes one draw. */
  chance(probability: Fixed | number): boolean {
    return this.nextU32() / WORD < toNumber(probability as Fixed);
  }

  /** A point inside the circle of radius 1, evenly over its area. */
  insideCircle(): Vec2 {
    for (;;) {
      const x = signedUnit(this);
      const y = signedUnit(this);
      if (x * x + y * y < 1) return { x: narrow(x), y: narrow(y) };
    }
  }

  unitVec2(): Vec2 {
    for (;;) {
      const point = this.insideCircle();
      if (!isZero(point.x) || !isZero(point.y)) return normalize2(point);
    }
  }

  /** A point inside the sphere of radius 1, evenly over its volume. */
  insideSphere(): Vec3 {
    for (;;) {
      const x = signedUnit(this);
      const y = signedUnit(this);
      const z = signedUnit(this);
      if (x * x + y * y + z * z < 1) return { x: narrow(x), y: narrow(y), z: narrow(z) };
    }
  }

  unitVec3(): Vec3 {
    for (;;) {
      const point = this.insideSphere();
      if (!isZero(point.x) || !isZero(point.y) || !isZero(point.z)) return normalize3(point);
    }
  }

  pick<T>(items: ArrayLike<T>): T {
    if (items.length === 0) {
      throw new RetickError("misuse", "Cannot pick from an empty list. Test its length first.");
    }
    return items[this.nextInt(items.length)];
  }

  /** Shuffles in place, each order equally likely, and returns the list. */
  shuffle<List extends { length: number; [index: number]: unknown }>(items: List): List {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.nextInt(last + 1);
      const moved = items[last];
      items[last] = items[other];
      items[other] = moved;
    }
    return items;
  }
}

function mixIn(random: Random, seed: Seed): void {
  absorbSeed(random, seed);
  // xorshift would stay at zero for ever.
  if (random.hi === 0 && random.lo === 0) random.lo = 1;
}

/** A whole number of raw units, at least -1 and less than 1. */
function signedUnit(random: Random): number {
  random.advance();
  return (random.hi * 2 + (random.lo >>> 31)) / WORD;
}

coreClasses.Random = Random;
