import { decodeInert } from "../../simulation/index.ts";
import { encodeInert } from "../../simulation/snapshot.ts";
import { isObject, storedKindOf } from "../../state/kinds.ts";
import { isIdle } from "../explain/input-pattern.ts";
import type { Turn } from "./goal.ts";

const isRecord = (value: unknown): value is Record<string, unknown> =>
  isObject(value) && storedKindOf(value) === "object";

function emptied(value: unknown): unknown {
  if (Array.isArray(value)) return [];
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, emptied(child)]));
  if (typeof value === "number") return 0;
  return typeof value === "boolean" ? false : value;
}

/** Inputs that may stand for "nothing happens", the likeliest first. */
export function idleInputCandidates(turns: readonly Turn[]): Uint8Array[] {
  const counts = new Map<string, { input: Uint8Array; count: number }>();
  for (const { input } of turns) {
    const key = input.join();
    counts.set(key, { input, count: (counts.get(key)?.count ?? 0) + 1 });
  }
  const common = [...counts.values()].sort((a, b) => b.count - a.count).map(({ input }) => input);
  if (common.length === 0) return [];
  const seenIdle = common.find((input) => isIdle(decodeInert(input)));
  return [
    ...(seenIdle ? [seenIdle] : []),
    encodeInert(emptied(decodeInert(common[0]))),
    encodeInert(null),
    common[0],
  ];
}

/** The value with one element of a list left out, or one number or flag cleared, in each possible way. */
export function* simplerValues(value: unknown): Generator<unknown> {
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) yield value.toSpliced(index, 1);
    for (const [index, child] of value.entries())
      for (const simpler of simplerValues(child)) yield value.with(index, simpler);
  } else if (isRecord(value)) {
    for (const [key, child] of Object.entries(value))
      for (const simpler of simplerValues(child)) yield { ...value, [key]: simpler };
  } else if (!Object.is(emptied(value), value)) yield emptied(value);
}
