// Runs on every engine. Each operation reads its operands from two arrays and writes its result to a third.
import { Fixed, portableMath, Random, Vec3 } from "retick";
import { measureAll, sink } from "../../measure.ts";
import * as big from "./plain-bigint.ts";

/** In "after wide" the operands are narrow, but the engine has compiled the functions for wide ones too. */
export type Phase = "narrow" | "after wide" | "wide" | "portable";
/** Milliseconds for one operation. */
export type Timings = Record<string, { ours: number; float: number; bigint?: number }>;

type Operation = (a: never, b: never) => unknown;
type FloatVec3 = Record<keyof Vec3, number>;

const COUNT = 1024;
const BUDGET = { budgetMs: 120, minSamples: 30 };
const WIDE_PASSES = 30;

interface Representation {
  scalar: (value: Fixed) => unknown;
  vector: (x: unknown, y: unknown, z: unknown) => object;
}

// Each has its own order of keys: V8 shares a layout among objects with the same order, and would box the floats.
const FIXED: Representation = { scalar: (value) => value, vector: (x, y, z) => ({ x, y, z }) };
const FLOAT: Representation = { scalar: Fixed.toNumber, vector: (x, y, z) => ({ y, x, z }) };
const BIGINT: Representation = { scalar: Fixed.toRaw, vector: (x, y, z) => ({ z, y, x }) };

function normalizeFloats({ x, y, z }: FloatVec3): FloatVec3 {
  const factor = 1 / (Math.sqrt(x * x + y * y + z * z) || 1);
  return { y: y * factor, x: x * factor, z: z * factor };
}

const OPERATIONS: Record<string, [fixed: Operation, float: Operation, bigint: Operation]> = {
  add: [(a, b) => Fixed.add(a, b), (a: number, b: number) => a + b, big.add],
  multiply: [(a, b) => Fixed.mul(a, b), (a, b) => a * b, big.mul],
  divide: [(a, b) => Fixed.div(a, b), (a, b) => a / b, big.div],
  sqrt: [(a) => Fixed.sqrt(a), (a) => Math.sqrt(a), big.sqrt],
  sin: [(a) => Fixed.sin(a), (a) => Math.sin(a), big.sin],
  "3D dot": [
    (a, b) => Vec3.dot(a, b),
    (a: FloatVec3, b: FloatVec3) => a.x * b.x + a.y * b.y + a.z * b.z,
    big.dot,
  ],
  "3D normalize": [(a) => Vec3.normalize(a), normalizeFloats, big.normalize],
};

let compiledCount = 0;

/** New code for each use, so that the engine specializes it as it would code that is written by hand. */
function compile<T>(parameters: string, body: string): T {
  return new Function(parameters, `${body} // ${compiledCount++}`) as T;
}

/** Filled by code of its own, so that an array of doubles stays unboxed, as a game's would. */
function listOf(itemAt: (index: number) => unknown): unknown[] {
  const body = `const list = []; for (let i = 0; i < ${COUNT}; i++) list.push(itemAt(i)); return list;`;
  return compile<(...args: unknown[]) => unknown[]>("itemAt", body)(itemAt);
}

function loopOver(operation: Operation, [a, b]: unknown[][]): () => unknown {
  const results = listOf((index) => operation(a[index] as never, b[index] as never));
  const body = `return () => { for (let i = 0; i < ${COUNT}; i++) results[i] = operation(a[i], b[i]); return results; };`;
  return compile<(...args: unknown[]) => () => unknown>("operation, a, b, results", body)(
    operation,
    a,
    b,
    results,
  );
}

/** The same values on every call. If wide, so are all first operands and half of the second ones. */
function operands(name: string, wide: boolean, { scalar, vector }: Representation): unknown[][] {
  const random = new Random(name);
  const draw = (isWide: boolean): unknown => {
    const size = random.fixedRange(
      Fixed.fromInt(isWide ? 1 << 21 : 0),
      Fixed.fromInt(isWide ? 1 << 30 : 100),
    );
    return scalar(name !== "sqrt" && random.nextBoolean() ? Fixed.neg(size) : size);
  };
  const next = (isWide: boolean): unknown =>
    name.startsWith("3D") ? vector(draw(isWide), draw(isWide), draw(isWide)) : draw(isWide);
  return [listOf(() => next(wide)), listOf((index) => next(wide && index % 2 === 0))];
}

function passWideValues(): void {
  for (const [name, [fixed]] of Object.entries(OPERATIONS)) {
    const loop = loopOver(fixed, operands(name, true, FIXED));
    for (let pass = 0; pass < WIDE_PASSES; pass++) sink.value = loop();
  }
}

function timeEach<Name extends string>(loops: Record<Name, () => unknown>): Record<Name, number> {
  const timings = measureAll(loops, BUDGET);
  for (const name in timings) timings[name] /= COUNT;
  return timings;
}

function timeFixed(name: string, wide: boolean): Timings[string] {
  const [fixed, float, bigint] = OPERATIONS[name];
  return timeEach({
    ours: loopOver(fixed, operands(name, wide, FIXED)),
    float: loopOver(float, operands(name, wide, FLOAT)),
    bigint: loopOver(bigint, operands(name, wide, BIGINT)),
  });
}

function timePortable(name: "sin" | "atan2" | "exp" | "log" | "pow" | "hypot"): Timings[string] {
  const values = operands("sqrt", false, FLOAT);
  return timeEach({ ours: loopOver(portableMath[name], values), float: loopOver(Math[name], values) });
}

export default function timePhase(phase: Phase): Timings {
  if (phase === "portable") {
    const names = ["sin", "atan2", "exp", "log", "pow", "hypot"] as const;
    return Object.fromEntries(names.map((name) => [name, timePortable(name)]));
  }
  if (phase === "after wide") passWideValues();
  const names = phase === "wide" ? ["add", "multiply", "divide"] : Object.keys(OPERATIONS);
  return Object.fromEntries(names.map((name) => [name, timeFixed(name, phase === "wide")]));
}
