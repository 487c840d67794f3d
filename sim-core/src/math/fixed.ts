import { toDegrees, toRadians, wrapAngle } from "./fixed/angles.ts";
import { add, div, lerp, mod, mul, neg, sqrt, sub } from "./fixed/arithmetic.ts";
import { abs, clamp, compare, eq, gt, gte, isZero, lt, lte, max, min, ne, sign } from "./fixed/comparison.ts";
import {
  fromInt,
  fromNumber,
  fromRaw,
  parse,
  toInt,
  toRaw,
  toShortString,
  toString,
} from "./fixed/conversion.ts";
import { type Fixed as Value, fromWords, isFixed, toNumber } from "./fixed/representation.ts";
import { ceil, floor, fract, round, trunc } from "./fixed/rounding.ts";
import { exp, log, pow, tan } from "./fixed/transcendental.ts";
import { acos, asin, atan, atan2, cos, sin, sinCos } from "./fixed/trigonometry.ts";
import { fixedNearlyEqual } from "./nearly-equal.ts";

export type Fixed = Value;

/** Signed Q32.32 arithmetic that gives the same bits on every engine. Results wrap at 64 bits. */
export const Fixed = /* @__PURE__ */ Object.freeze({
  ZERO: /* @__PURE__ */ fromWords(0, 0),
  /** One raw unit, 2^-32. */
  EPSILON: /* @__PURE__ */ fromWords(0, 1),
  HALF: /* @__PURE__ */ fromWords(0, 0x8000_0000),
  ONE: /* @__PURE__ */ fromWords(1, 0),
  TWO: /* @__PURE__ */ fromWords(2, 0),
  HALF_PI: /* @__PURE__ */ fromWords(1, 0x921f_b544),
  PI: /* @__PURE__ */ fromWords(3, 0x243f_6a88),
  /** Exactly twice `PI`. */
  TWO_PI: /* @__PURE__ */ fromWords(6, 0x487e_d510),
  E: /* @__PURE__ */ fromWords(2, 0xb7e1_5163),
  MIN: /* @__PURE__ */ fromWords(-0x8000_0000, 0),
  MAX: /* @__PURE__ */ fromWords(0x7fff_ffff, 0xffff_ffff),

  isFixed,
  fromInt,
  fromNumber,
  fromRaw,
  parse,
  toInt,
  toNumber,
  toRaw,
  toString,
  toShortString,

  add,
  sub,
  mul,
  div,
  mod,
  neg,
  sqrt,
  lerp,

  compare,
  eq,
  ne,
  lt,
  lte,
  gt,
  gte,
  isZero,
  nearlyEqual: fixedNearlyEqual,
  sign,
  abs,
  min,
  max,
  clamp,

  floor,
  ceil,
  round,
  trunc,
  fract,

  sin,
  cos,
  sinCos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  toRadians,
  toDegrees,
  wrapAngle,

  exp,
  log,
  pow,
});
