import { diffStates } from "../../diff/index.ts";
import { ABSENT, Codec, compilePath, formatPath, parsePath, type PathSegment } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import type { InputPattern, RunLabel } from "./explanation.ts";

export const MAX_SHIFT_TICKS = 30;
/** How many ticks after the first difference must fit a pattern. */
export const PATTERN_TICKS = 120;
/** Inputs that are mostly idle fit any shift, so this many changes of input must line up. */
const LEAST_MATCHED_CHANGES = 2;

/** Both runs' inputs for the same ticks. `at` is the index of the first difference. */
export interface InputWindow {
  a: readonly unknown[];
  b: readonly unknown[];
  at: number;
  tick: number;
  /** What can be read as either run's slip is read as the other's. */
  majority?: RunLabel;
}

type Found = Omit<InputPattern, "tick" | "path">;

/** Whether an input holds nothing but empty containers, zeros and the like. */
export function isIdle(input: unknown): boolean {
  const values = new Set([input]);
  for (const value of values) {
    if (!isObject(value)) {
      if (value && value !== ABSENT) return false;
    } else if (value instanceof Date || (value instanceof Set && value.size > 0)) return false;
    else for (const child of value instanceof Map ? value.values() : Object.values(value)) values.add(child);
  }
  return true;
}

/** Whether `late` has the inputs of `early` from `at` on, `shift` ticks later, and only so. */
function isShifted(early: readonly number[], late: readonly number[], at: number, shift: number): boolean {
  let changeCount = 0;
  for (let index = at; index + shift < late.length; index++) {
    if (early[index] !== late[index + shift]) return false;
    if (early[index] !== early[index - 1]) changeCount++;
  }
  // Inputs that repeat in a cycle fit a shift by its length, though they also line up as they are.
  const linesUp = early.every((key, index) => index < at + shift || key === late[index]);
  return changeCount >= LEAST_MATCHED_CHANGES && !linesUp;
}

function findShift(
  keys: Record<RunLabel, number[]>,
  idle: Record<RunLabel, boolean[]>,
  { at, majority }: InputWindow,
): Found | undefined {
  for (let shiftTicks = 1; shiftTicks <= MAX_SHIFT_TICKS; shiftTicks++) {
    for (const [early, late] of [
      ["a", "b"],
      ["b", "a"],
    ] as const) {
      if (!isShifted(keys[early], keys[late], at, shiftTicks)) continue;
      if (shiftTicks > 1 || idle[late][at]) return { kind: "shifted", run: late, shiftTicks };
      if (late !== majority && keys[late][at] === keys[late][at - 1])
        return { kind: "doubled", run: late, shiftTicks };
      // A tick that one run has in excess is one that the other lacks.
      return late === (majority ?? "a")
        ? { kind: "dropped", run: early, shiftTicks }
        : { kind: "shifted", run: late, shiftTicks };
    }
  }
  return undefined;
}

/** One input that is missing, repeated or moved, where all the others line up. */
function findSlip(
  keys: Record<RunLabel, number[]>,
  idle: Record<RunLabel, boolean[]>,
  { at, majority }: InputWindow,
): Found | undefined {
  const differing = keys.a.flatMap((key, index) => (index >= at && key !== keys.b[index] ? index : []));
  for (const [has, lacks] of [
    ["a", "b"],
    ["b", "a"],
  ] as const) {
    if (idle[has][at]) continue;
    const next = differing[1];
    const isMoved = idle[lacks][at] && next - at <= MAX_SHIFT_TICKS && keys[lacks][next] === keys[has][at];
    if (isMoved && idle[has][next]) return { kind: "shifted", run: lacks, shiftTicks: next - at };
    if (next === at + 1) continue;
    const isRepeat = has !== majority && keys[has][at] === keys[has][at - 1];
    // An idle tick in the middle of a held key is a loss, and not a repeat by the other run.
    if (isRepeat && keys[has][at] !== keys[has][at + 1]) return { kind: "doubled", run: has, shiftTicks: 0 };
    if (idle[lacks][at]) return { kind: "dropped", run: lacks, shiftTicks: 0 };
  }
  return undefined;
}

function patternAt(window: InputWindow, segments: readonly PathSegment[], codec: Codec): Found | undefined {
  const read = compilePath(segments);
  const [a, b] = [window.a.map((input) => read(input)), window.b.map((input) => read(input))];
  const keyOf = (value: unknown): number => (value === ABSENT ? -1 : codec.hash(value));
  const keys = { a: a.map(keyOf), b: b.map(keyOf) };
  const idle = { a: a.map(isIdle), b: b.map(isIdle) };
  return findShift(keys, idle, window) ?? findSlip(keys, idle, window);
}

/**
 * Tries the whole input and then ever smaller parts, since only one player's inputs may be out of step. They lead to
 * the first difference within `part`, which is known to matter.
 */
export function findInputPattern(window: InputWindow, part: readonly PathSegment[] = []): InputPattern {
  const { at, tick } = window;
  const [a, b] = [window.a, window.b].map((inputs) => ({ data: compilePath(part)(inputs[at]), random: 0n }));
  const change = a.data === ABSENT || b.data === ABSENT ? undefined : diffStates(a, b, { limit: 1 }).at(0);
  const segments = [...part, ...(change ? parsePath(change.path) : [])];
  const codec = new Codec();
  for (let depth = 0; depth <= segments.length; depth++) {
    const found = patternAt(window, segments.slice(0, depth), codec);
    const isLeaf = depth > 0 && depth === segments.length && change?.kind === "changed";
    // A number that is 0 in one run is another value, and no lost input.
    const isOtherValue = isLeaf && found?.shiftTicks === 0 && change.a !== null && change.b !== null;
    if (found && !isOtherValue) return { ...found, tick, path: formatPath(segments.slice(0, depth)) };
  }
  return { kind: "changed", tick, shiftTicks: 0, path: formatPath(segments) };
}
