// The hash of an imported state. It is part of the format, and differs from the codec's in what JSON leaves open: the
// order of keys, which a hash map in Rust or C# changes from run to run, and the form of a number. So two dumps are
// compared by their hashes alone. dump-form.ts must call two dumped states the same exactly where these are equal.
import type { WideFixed } from "../../math/wide-fixed.ts";
import { exactDoubleOf, type Fields, kindOf } from "../../state/kinds.ts";

const Seed = {
  null: 1,
  false: 2,
  true: 3,
  number: 4,
  string: 5,
  integer: 6,
  fixed: 7,
  array: 8,
  object: 9,
} as const;
const NAN_HIGH_WORD = 0x7ff8_0000;

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

function mix(hash: number, word: number): number {
  hash = Math.imul(hash ^ word, 0x9e37_79b1);
  hash = Math.imul(hash ^ (hash >>> 15), 0x85eb_ca6b);
  return hash ^ (hash >>> 13);
}

const begin = (seed: number): number => mix(0, seed);

function hashText(seed: number, text: string): number {
  let hash = begin(seed);
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

function hashNumber(value: number): number {
  if (value !== value) return mix(mix(begin(Seed.number), NAN_HIGH_WORD), 0);
  scratch.setFloat64(0, value);
  return mix(mix(begin(Seed.number), scratch.getInt32(0)), scratch.getInt32(4));
}

function hashOf(value: unknown): number {
  if (typeof value === "number") return hashNumber(value);
  if (typeof value === "string") return hashText(Seed.string, value);
  if (typeof value === "boolean") return begin(value ? Seed.true : Seed.false);
  if (value === null) return begin(Seed.null);
  if (Array.isArray(value)) {
    let hash = begin(Seed.array);
    for (const element of value) hash = mix(hash, hashOf(element));
    return hash;
  }
  if (kindOf(value) === "object") {
    let sum = 0;
    for (const key in value as Fields)
      sum = (sum + mix(begin(hashText(Seed.string, key)), hashOf((value as Fields)[key]))) | 0;
    return mix(begin(Seed.object), sum);
  }
  const double = exactDoubleOf(value);
  if (double !== undefined) return hashNumber(double);
  if (typeof value === "bigint") return hashText(Seed.integer, value.toString(16));
  return mix(mix(begin(Seed.fixed), (value as WideFixed).hi), (value as WideFixed).lo);
}

export const valueHashOf = (state: unknown): number => hashOf(state) >>> 0;
