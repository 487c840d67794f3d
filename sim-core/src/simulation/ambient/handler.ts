import type { Random } from "../../primitives/index.ts";

/** The functions whose results engines may approximate. A name's position is its number in a replay. */
export const MATH_FUNCTIONS = [
  "acos",
  "acosh",
  "asin",
  "asinh",
  "atan",
  "atanh",
  "atan2",
  "cbrt",
  "cos",
  "cosh",
  "exp",
  "expm1",
  "hypot",
  "log",
  "log1p",
  "log10",
  "log2",
  "pow",
  "sin",
  "sinh",
  "tan",
  "tanh",
] as const;

export type MathFunctionName = (typeof MATH_FUNCTIONS)[number];
export type MathFunctions = Readonly<Record<MathFunctionName, (...args: number[]) => number>>;

/** The clock and the random numbers from which portable values are made. */
export interface PortableWorld extends AmbientHandler {
  readonly timeMs: number;
  readonly random: Random;
}

/** A read of a clock, of randomness or of the locale, or a call of `ctx.ambient`. */
export interface AmbientRequest {
  /** Such as `Date.now` or `ctx.ambient(screen size)`. */
  name: string;
  /** The arguments as text, if they alone decide the result. A replay may ask for such reads in any order. */
  key?: string;
  /** True for `ctx.ambient`, which every policy records. */
  deliberate: boolean;
  live(): AmbientValue;
  portable(world: PortableWorld): AmbientValue;
  /**
   * The portable value of the first release, for a read whose value was corrected since. A run records the
   * corrected value where the two differ, and a replay that holds none takes this one.
   */
  formerPortable?(): AmbientValue;
}

/** The result of `ctx.ambient` is held encoded. */
export type AmbientValue = number | string | Uint8Array;

/** Answers a simulation's ambient calls. */
export interface AmbientHandler {
  math(name: MathFunctionName, args: number[]): number;
  read(request: AmbientRequest): AmbientValue;
  /** False if the replayed run never called this function here, so that a call must be from other code. */
  hasValueFor?(name: string): boolean;
  /** Sees the context that `init` or a step is about to get. */
  onContext?(context: object): void;
}

/** The name of a read which says that a portable run's `setup` or loading fell back to the policy "record". */
export const RECORD_FALLBACK = "fallback to record";

/** Keeps a corrected portable value apart from the engine's values of the same function. */
export const correctedName = (name: string): string => `${name} (portable)`;

export interface AmbientRead {
  name: string;
  key: string | undefined;
  value: AmbientValue;
}

/** How an engine's result differs from the portable one: in units of the last place, or as the whole result. */
export type Correction = { places: number } | { value: number };

/** The calls of one `Math` function in one tick. */
export interface MathCalls {
  name: MathFunctionName;
  callCount: number;
  /** A key is this many low bits of the arguments' hash; with 0, it is the number of the call. */
  keyBits: number;
  corrections: ReadonlyMap<number, Correction>;
}

export interface TickAmbient {
  math: MathCalls[];
  reads: AmbientRead[];
}
