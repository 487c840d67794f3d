import { div, mul } from "../math/fixed/arithmetic.ts";
import { fromInt, toInt } from "../math/fixed/conversion.ts";
import type { Fixed } from "../math/fixed/representation.ts";
import { round } from "../math/fixed/rounding.ts";
import { checkInteger } from "./check-integer.ts";

declare const brand: unique symbol;

/** A point in time: a whole number from 0. Compare ticks with `<` and `===`. */
export type Tick = number & { readonly [brand]: "Tick" };

/** A span of time: a whole number of ticks, of either sign. */
export type TickDelta = number & { readonly [brand]: "TickDelta" };

function toTick(value: number): Tick {
  checkInteger("A tick", value, 0, Number.MAX_SAFE_INTEGER);
  // Adding zero turns -0, which hashes differently, into 0.
  return (value + 0) as Tick;
}

function toDelta(value: number): TickDelta {
  checkInteger("A number of ticks", value, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  return (value + 0) as TickDelta;
}

export const Tick = /* @__PURE__ */ Object.freeze({
  ZERO: 0 as Tick,
  of: toTick,
  next: (tick: Tick): Tick => toTick(tick + 1),
  add: (tick: Tick, delta: TickDelta): Tick => toTick(tick + delta),
  /** Throws before tick 0. */
  sub: (tick: Tick, delta: TickDelta): Tick => toTick(tick - delta),
  /** Negative if `to` is the earlier one. */
  between: (from: Tick, to: Tick): TickDelta => toDelta(to - from),
});

export const TickDelta = /* @__PURE__ */ Object.freeze({
  ZERO: 0 as TickDelta,
  ONE: 1 as TickDelta,
  of: toDelta,
  add: (a: TickDelta, b: TickDelta): TickDelta => toDelta(a + b),
  sub: (a: TickDelta, b: TickDelta): TickDelta => toDelta(a - b),
  neg: (delta: TickDelta): TickDelta => toDelta(-delta),
  scale: (delta: TickDelta, wholeFactor: number): TickDelta => toDelta(delta * wholeFactor),
  /** The nearest whole number of ticks. */
  fromSeconds: (seconds: Fixed, tickRate: number): TickDelta =>
    toDelta(toInt(round(mul(seconds, fromInt(tickRate))))),
  toSeconds: (delta: TickDelta, tickRate: number): Fixed => div(fromInt(delta), fromInt(tickRate)),
});
