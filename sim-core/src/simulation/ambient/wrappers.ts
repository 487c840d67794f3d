import type { Random } from "../../primitives/index.ts";
import { MATH_FUNCTIONS, type MathFunctionName } from "./handler.ts";
import { realm } from "./realm.ts";
import { lookLike, reading, replaceProperty, wrapMethod } from "./wrap.ts";
import { wrapDates } from "./wrap-dates.ts";
import { wrapLocale } from "./wrap-locale.ts";

function mathWrapper(name: MathFunctionName): (...args: number[]) => number {
  const shared = realm();
  const native = shared.nativeMath[name];

  // Fixed arities keep the pass-through cheap, and drop the extra arguments of `values.map(Math.sin)`.
  function unary(x: number): number {
    const { handler } = shared;
    if (handler === undefined) return native(x);
    shared.caller = unary;
    return handler.math(name, [+x]);
  }
  function binary(x: number, y: number): number {
    const { handler } = shared;
    if (handler === undefined) return native(x, y);
    shared.caller = binary;
    return handler.math(name, [+x, +y]);
  }
  function variadic(...args: number[]): number {
    const { handler } = shared;
    if (handler === undefined) return native(...args);
    shared.caller = variadic;
    return handler.math(
      name,
      args.map((value) => +value),
    );
  }

  if (name === "hypot") return lookLike(variadic, { name, length: 2 });
  return name === "pow" || name === "atan2"
    ? lookLike(binary, { name, length: 2 })
    : lookLike(unary, { name, length: 1 });
}

function randomBytes(random: Random, byteLength: number): Uint8Array {
  return Uint8Array.from({ length: byteLength }, () => random.nextU32() >>> 24);
}

function randomUuid(random: Random): string {
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (slot) => {
    const digit = random.nextU32() >>> 28;
    return (slot === "x" ? digit : 8 | (digit & 3)).toString(16);
  });
}

function wrapCrypto(crypto: object | undefined): void {
  wrapMethod(
    crypto,
    "randomUUID",
    reading("crypto.randomUUID", (world) => randomUuid(world.random)),
  );
  wrapMethod(crypto, "getRandomValues", (handler, { args: [target], live }) => {
    if (!ArrayBuffer.isView(target)) return live();
    const bytes = new Uint8Array(target.buffer, target.byteOffset, target.byteLength);
    const values = handler.read({
      name: "crypto.getRandomValues",
      key: String(bytes.length),
      deliberate: false,
      live: () => (live(), bytes.slice()),
      portable: (world) => randomBytes(world.random, bytes.length),
    });
    bytes.set(values as Uint8Array);
    return target;
  });
}

/** Wraps the realm's ambient functions, once. Outside a simulation the wrappers only pass through. */
export function installWrappers(): void {
  const shared = realm();
  if (shared.wrapped) return;
  shared.wrapped = true;
  const host = globalThis as { performance?: object; crypto?: object };
  for (const name of MATH_FUNCTIONS) replaceProperty(Math, name, { value: mathWrapper(name) });
  wrapMethod(
    Math,
    "random",
    reading("Math.random", (world) => world.random.nextFloat()),
  );
  wrapMethod(
    host.performance,
    "now",
    reading("performance.now", (world) => world.timeMs),
  );
  wrapCrypto(host.crypto);
  wrapDates();
  wrapLocale();
}
