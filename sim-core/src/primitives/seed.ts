import { RetickError } from "../errors.ts";
import { productHigh } from "../math/words.ts";

/** A safe integer, a bigint or any text. `42` and `42n` are the same seed, and `"42"` is another. */
export type Seed = number | bigint | string;

/** 64 bits as two signed 32-bit integers. */
export interface Words {
  hi: number;
  lo: number;
}

// High words that no safe integer has, so that text and long bigints stay apart from numbers.
const TEXT_TAG = 0x7465_7874;
const LONG_TAG = 0x6c6f_6e67;

function xorShiftRight(words: Words, bits: number): void {
  words.lo ^= (words.lo >>> bits) | (words.hi << (32 - bits));
  words.hi ^= words.hi >>> bits;
}

function multiply(words: Words, hi: number, lo: number): void {
  words.hi = (Math.imul(words.hi, lo) + Math.imul(words.lo, hi) + productHigh(words.lo >>> 0, lo)) | 0;
  words.lo = Math.imul(words.lo, lo);
}

/** One round of SplitMix64 over the exclusive or of both values. It is one-to-one in each of them. */
export function absorbWords(words: Words, hi: number, lo: number): void {
  const lowSum = ((words.lo ^ lo) >>> 0) + 0x7f4a_7c15;
  words.hi = ((words.hi ^ hi) + 0x9e37_79b9 + (lowSum > 0xffff_ffff ? 1 : 0)) | 0;
  words.lo = lowSum | 0;
  xorShiftRight(words, 30);
  multiply(words, 0xbf58_476d, 0x1ce4_e5b9);
  xorShiftRight(words, 27);
  multiply(words, 0x94d0_49bb, 0x1331_11eb);
  xorShiftRight(words, 31);
}

function absorbText(words: Words, tag: number, text: string): void {
  absorbWords(words, tag, text.length);
  // Past the end charCodeAt gives NaN, which counts as 0.
  for (let at = 0; at < text.length; at += 2)
    absorbWords(words, text.charCodeAt(at), text.charCodeAt(at + 1));
}

export function absorbSeed(words: Words, seed: Seed): void {
  if (typeof seed === "number" && Number.isSafeInteger(seed)) {
    absorbWords(words, Math.floor(seed / 0x1_0000_0000), seed);
  } else if (typeof seed === "string") {
    absorbText(words, TEXT_TAG, seed);
  } else if (typeof seed === "bigint") {
    if (BigInt.asIntN(64, seed) !== seed) absorbText(words, LONG_TAG, seed.toString(16));
    else absorbWords(words, Number(seed >> 32n), Number(BigInt.asUintN(32, seed)));
  } else {
    const found = typeof seed === "number" ? seed : `a value of type ${typeof seed}`;
    throw new RetickError(
      "bad-input",
      `A seed or stream key must be a safe integer, a bigint or a string, but got ${found}. ` +
        "Round a fraction, or pass it as a string.",
    );
  }
}

export function wordsToBigInt({ hi, lo }: Words): bigint {
  return (BigInt(hi >>> 0) << 32n) | BigInt(lo >>> 0);
}
