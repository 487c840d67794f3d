// An angle is split into a whole number of steps, 256 to a turn, whose sines come from a table, and a small
// rest, whose sine and cosine come from short Taylor series.
import { productError, sumError } from "../rounding-error.ts";
import { exponentOf, nearestInteger, TINY, twoTo } from "./binary.ts";
import {
  exact,
  type Extended,
  joined,
  minus,
  over,
  plus,
  scaled,
  squareRoot,
  tableOf,
  times,
} from "./extended.ts";

const STEPS_PER_TURN = 256;
const STEPS_PER_QUARTER = 64;

// pi / 128 in four parts. The first three have 26 bits, so their products with a count under 2^27 are exact.
const STEP_1 = 0.02454369282349944;
const STEP_2 = -2.173291824281165e-10;
const STEP_3 = 9.567553018833741e-19;
const STEP_4 = 9.950495567985859e-27;
/** About 2^27 steps. */
const LARGE_ANGLE = 3.2e6;

/** 1 / (2 pi), to enough places that even the largest double leaves 128 right bits of a step. */
const TURNS_PER_RADIAN =
  "0x28be60db9391054a7f09d5f47d4d377036d8a5664f10e4107f9458eaf7aef1586dc91b8e9093" +
  "74b801924bba827464873f877ac72c4a69cfba208d7d4baed1213a671c09ad17df904e64758e" +
  "60d4ce7d272117e2ef7e4a0ec7fe25fff7816603fbcbc462d6829b47db4d9fb3c9f2c26dd3d1" +
  "8fd9a797fa8b5d49eeb1faf97c5ecf41ce7de294a4ba9afed7ec47e357421580cc11bf1edaea";
const TURNS_PER_RADIAN_BITS = 1216;
const REST_BITS = 128;

interface SplitAngle extends Extended {
  readonly steps: number;
}

let sines: Float64Array | undefined;
let turnsPerRadian: bigint | undefined;

function tabulateSines(): Float64Array {
  let stepCosine = exact(0);
  for (let steps = STEPS_PER_QUARTER; steps > 1; steps /= 2) {
    stepCosine = squareRoot(scaled(plus(exact(1), stepCosine), 0.5));
  }
  const quarter = [exact(0), squareRoot(minus(exact(1), times(stepCosine, stepCosine)))];
  for (let step = 2; step < STEPS_PER_QUARTER; step++) {
    quarter.push(minus(scaled(times(stepCosine, quarter[step - 1]), 2), quarter[step - 2]));
  }
  const half = [...quarter, exact(1), ...quarter.slice(1).reverse()];
  return tableOf([...half, ...half.map((sine) => scaled(sine, -1))]);
}

function splitLarge(angle: number): SplitAngle {
  turnsPerRadian ??= BigInt(TURNS_PER_RADIAN);
  const lastPlace = exponentOf(angle) - 52;
  const turns = BigInt(angle / twoTo(lastPlace)) * turnsPerRadian;
  const steps = (turns * BigInt(STEPS_PER_TURN)) >> BigInt(TURNS_PER_RADIAN_BITS - REST_BITS - lastPlace);
  const rest = BigInt.asIntN(REST_BITS, steps);
  const restHead = Number(rest);
  const restInSteps = scaled({ head: restHead, tail: Number(rest - BigInt(restHead)) }, twoTo(-REST_BITS));
  const { head, tail } = times(restInSteps, joined(STEP_1 + STEP_2, STEP_3 + STEP_4));
  return { head, tail, steps: Number(BigInt.asUintN(8, (steps - rest) >> BigInt(REST_BITS))) };
}

function split(angle: number): SplitAngle {
  if (Math.abs(angle) > LARGE_ANGLE) return splitLarge(angle);
  const steps = nearestInteger(angle * (STEPS_PER_TURN / 2 / Math.PI));
  const first = angle - steps * STEP_1;
  const second = first - steps * STEP_2;
  const tail = sumError(first, -steps * STEP_2) + sumError(second, -steps * STEP_3) - steps * STEP_4;
  return { head: second - steps * STEP_3, tail, steps };
}

/** sin(a + r) = sin a + r cos a + (cos r - 1) sin a + (sin r - r) cos a, with the first two terms exact. */
function sineAt(steps: number, rest: number, restTail: number): Extended {
  const table = (sines ??= tabulateSines());
  const sineIndex = 2 * (steps & (STEPS_PER_TURN - 1));
  const cosineIndex = 2 * ((steps + STEPS_PER_QUARTER) & (STEPS_PER_TURN - 1));
  const sine = table[sineIndex];
  const cosine = table[cosineIndex];

  const square = rest * rest;
  const cosineDrop = square * (1 / 2 - square * (1 / 24 - square * (1 / 720))) + rest * restTail;
  const sineDrop = rest * square * (1 / 6 - square * (1 / 120 - square * (1 / 5040))) - restTail;
  const head = sine + cosine * rest;
  const lost = sine - head + cosine * rest + productError(cosine, rest);
  const tails = table[sineIndex + 1] + table[cosineIndex + 1] * rest;
  return joined(head, lost + tails - cosine * sineDrop - sine * cosineDrop);
}

export function sin(x: number): number {
  x = +x;
  if (Math.abs(x) < TINY) return x;
  if (!Number.isFinite(x)) return NaN;
  const { steps, head, tail } = split(x);
  return sineAt(steps, head, tail).head;
}

export function cos(x: number): number {
  x = +x;
  if (!Number.isFinite(x)) return NaN;
  const { steps, head, tail } = split(x);
  return sineAt(steps + STEPS_PER_QUARTER, head, tail).head;
}

export function tangent(angle: Extended): Extended {
  const parts = split(angle.head);
  const { head, tail } = plus(parts, exact(angle.tail));
  return over(sineAt(parts.steps, head, tail), sineAt(parts.steps + STEPS_PER_QUARTER, head, tail));
}

export function tan(x: number): number {
  x = +x;
  if (Math.abs(x) < TINY) return x;
  return Number.isFinite(x) ? tangent(exact(x)).head : NaN;
}
