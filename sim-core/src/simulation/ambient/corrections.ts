import type { Correction, MathCalls, MathFunctionName } from "./handler.ts";

/*
 * A replay does not store the results of `Math` calls. It computes the portable function, and stores a correction
 * for each call where the recording engine's result differed, which is mostly by one unit of the last place (ULP).
 */

const MAX_ULPS = 1 << 20;
const MIN_KEY_BITS = 12;
export const MAX_KEY_BITS = 30;
const WORD = 0x1_0000_0000;

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(16));

/** Part of the file format: corrections are found by it. */
export function hashArguments(args: readonly number[]): number {
  let hash = 0;
  for (const value of args) {
    // The bits of a NaN vary by engine.
    scratch.setFloat64(0, Number.isNaN(value) ? Infinity : value);
    hash = Math.imul(hash ^ scratch.getInt32(0), 0x9e37_79b1);
    hash = Math.imul(hash ^ (hash >>> 15) ^ scratch.getInt32(4), 0x85eb_ca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2_ae35);
    hash ^= hash >>> 16;
  }
  return hash;
}

export function correctionBetween(portable: number, actual: number): Correction | undefined {
  if (Object.is(portable, actual)) return undefined;
  if (Number.isNaN(portable) || Number.isNaN(actual)) return { value: actual };
  scratch.setFloat64(0, portable);
  scratch.setFloat64(8, actual);
  const places =
    (scratch.getUint32(8) - scratch.getUint32(0)) * WORD + (scratch.getUint32(12) - scratch.getUint32(4));
  return Math.abs(places) <= MAX_ULPS ? { places } : { value: actual };
}

export function applyCorrection(portable: number, correction: Correction): number {
  if ("value" in correction) return correction.value;
  scratch.setFloat64(0, portable);
  const low = scratch.getUint32(4) + correction.places;
  scratch.setUint32(0, scratch.getUint32(0) + Math.floor(low / WORD));
  scratch.setUint32(4, low);
  return scratch.getFloat64(0);
}

export function correctionKey(keyBits: number, argumentHash: number, callIndex: number): number {
  return keyBits === 0 ? callIndex : argumentHash & ((1 << keyBits) - 1);
}

function sameCorrection(a: Correction, b: Correction | undefined): boolean {
  if (b === undefined) return false;
  return "places" in a ? "places" in b && a.places === b.places : "value" in b && Object.is(a.value, b.value);
}

const NO_CORRECTIONS: ReadonlyMap<number, Correction> = /* @__PURE__ */ new Map();

/**
 * Keys a tick's corrections by the shortest hash of the arguments that tells its calls apart, so that a missing
 * or extra call shifts nothing. An engine may give two results for one argument once it optimises a function, and
 * only then is the key the call's number.
 */
export function fileCorrections(
  name: MathFunctionName,
  argumentHashes: readonly number[],
  byCall: ReadonlyMap<number, Correction> | undefined,
): MathCalls {
  const callCount = argumentHashes.length;
  if (!byCall) return { name, callCount, keyBits: 0, corrections: NO_CORRECTIONS };
  const likelyBits = 32 - Math.clz32(Math.min(callCount * byCall.size, 1 << 28)) + 1;
  for (let keyBits = Math.max(MIN_KEY_BITS, likelyBits); keyBits <= MAX_KEY_BITS; keyBits++) {
    const corrections = new Map<number, Correction>();
    for (const [call, correction] of byCall)
      corrections.set(correctionKey(keyBits, argumentHashes[call], call), correction);
    const isUnambiguous = argumentHashes.every((hash, call) => {
      const filed = corrections.get(correctionKey(keyBits, hash, call));
      return filed === undefined || sameCorrection(filed, byCall.get(call));
    });
    if (isUnambiguous) return { name, callCount, keyBits, corrections };
  }
  return { name, callCount, keyBits: 0, corrections: byCall };
}
