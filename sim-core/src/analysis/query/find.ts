import { ReplayEngine } from "../../replay/engine/engine.ts";
import type { Replay, TickRange } from "../../replay/index.ts";
import { ABSENT, type StateStatus } from "../../state/index.ts";
import { copyOf, Field, fingerprintOf } from "./field.ts";
import { rangeOf, type RangeOptions, scanTicks, type TickView, windowsBackward } from "./scan.ts";
import type { AnalysisOptions } from "../options.ts";

export interface Match {
  tick: number;
  status: StateStatus;
}

export interface FindOptions extends RangeOptions {
  /** Starts at `to` and goes back. */
  backward?: boolean;
  /** Stops after this many matches. */
  limit?: number;
  /** Gets each match as it is found. */
  onMatch?(match: Match): void;
}

/** The ticks at which an expression is true. Where it throws, it counts as false. */
export async function find(replay: Replay, expression: string, options: FindOptions = {}): Promise<Match[]> {
  const { backward, limit = Infinity } = options;
  const range = rangeOf(replay, options);
  const field = new Field(expression, "expression");
  const engine = new ReplayEngine(replay, { code: options.code });
  const matches: Match[] = [];
  const add = (match: Match): boolean => {
    options.onMatch?.(match);
    return matches.push(match) >= limit;
  };
  for (const window of backward ? windowsBackward(replay, range) : [range]) {
    const held: Match[] = [];
    const visit = (view: TickView): boolean => {
      const value = field.read(view);
      if (!value || value === ABSENT) return false;
      const match = { tick: view.tick, status: view.status };
      if (backward) held.push(match);
      return !backward && add(match);
    };
    await scanTicks(engine, { ...window, needsState: field.needsState, visit }, options);
    if (held.reverse().some(add)) break;
  }
  field.assertEverRead();
  return matches;
}

/** A field at one tick. The value is inert data, or `ABSENT`. */
export interface Reading extends Match {
  value: unknown;
}

export interface FieldChange {
  before: Reading;
  after: Reading;
}

/** The first or the last change in a range; a change at its first tick is not seen. */
async function changeIn(
  engine: ReplayEngine,
  field: Field,
  range: TickRange,
  which: "first" | "last",
  options: AnalysisOptions,
): Promise<FieldChange | undefined> {
  let found: FieldChange | undefined;
  let last: { reading: Reading; print: unknown } | undefined;
  const visit = (view: TickView): boolean => {
    const live = field.read(view);
    const print = fingerprintOf(live, view);
    const isSame = last !== undefined && Object.is(print, last.print);
    const value = isSame ? last?.reading.value : copyOf(live, view);
    const reading = { tick: view.tick, status: view.status, value };
    if (last && !isSame) found = { before: last.reading, after: reading };
    last = { reading, print };
    return which === "first" && found !== undefined;
  };
  await scanTicks(engine, { ...range, needsState: field.needsState, visit }, options);
  return found;
}

export async function lastChangeUpTo(
  engine: ReplayEngine,
  field: Field,
  tick: number,
  options: AnalysisOptions,
): Promise<FieldChange | undefined> {
  const { replay } = engine;
  for (const window of windowsBackward(replay, { firstTick: replay.firstTick, lastTick: tick })) {
    const range = { ...window, lastTick: Math.min(tick, window.lastTick + 1) };
    const change = await changeIn(engine, field, range, "last", options);
    if (change) return change;
  }
  return undefined;
}

/** The nearest tick after this one, or before it, at which a path or an expression got another value. */
export async function findChange(
  replay: Replay,
  path: string,
  tick: number,
  options: AnalysisOptions & { backward?: boolean } = {},
): Promise<number | undefined> {
  replay.assertTick(tick);
  const field = new Field(path);
  const engine = new ReplayEngine(replay, { code: options.code });
  const change = options.backward
    ? await lastChangeUpTo(engine, field, tick - 1, options)
    : await changeIn(engine, field, { firstTick: tick, lastTick: replay.lastTick }, "first", options);
  return change?.after.tick;
}
