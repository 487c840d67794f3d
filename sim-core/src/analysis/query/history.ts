import { ReplayEngine } from "../../replay/engine/engine.ts";
import type { Replay } from "../../replay/index.ts";
import { ABSENT, type StateStatus } from "../../state/index.ts";
import { copyOf, Field, fingerprintOf } from "./field.ts";
import { rangeOf, type RangeOptions, scanTicks, type TickView } from "./scan.ts";

export interface HistoryRow {
  tick: number;
  status: StateStatus;
  /** Inert data, one value a field; undefined where the field is absent. */
  values: unknown[];
}

export interface HistoryOptions extends RangeOptions {
  /** Gives a row for each tick. Otherwise only the first, the last and those that differ from the one before. */
  everyTick?: boolean;
  /** Gets the rows as they are found, and is waited for. The result is then empty. */
  onBatch?(rows: HistoryRow[]): unknown;
}

/** The values of paths or expressions over a run, in one pass. */
export async function history(
  replay: Replay,
  fields: string | readonly string[],
  options: HistoryOptions = {},
): Promise<HistoryRow[]> {
  const range = rangeOf(replay, options);
  const readers = [fields].flat().map((text) => new Field(text));
  const rows: HistoryRow[] = [];
  let last: { row: HistoryRow; prints: unknown[] } | undefined;

  const visit = (view: TickView): void => {
    const { tick, status } = view;
    const values = readers.map((reader) => reader.read(view));
    const prints = values.map((value) => fingerprintOf(value, view));
    const isSame = (at: number): boolean => last !== undefined && Object.is(prints[at], last.prints[at]);
    const isAsTrue = (status === "mismatch") === (last?.row.status === "mismatch");
    const isRepeat = last && isAsTrue && prints.every((_, at) => isSame(at));
    if (isRepeat && !options.everyTick && tick < range.lastTick) return;
    const copies = values.map((value, at) => {
      if (isSame(at)) return last?.row.values[at];
      return value === ABSENT ? undefined : copyOf(value, view);
    });
    last = { row: { tick, status, values: copies }, prints };
    rows.push(last.row);
  };
  const onPause = (): unknown => rows.length > 0 && options.onBatch?.(rows.splice(0));

  const needsState = readers.some((reader) => reader.needsState);
  await scanTicks(
    new ReplayEngine(replay, { code: options.code }),
    { ...range, needsState, visit, onPause },
    options,
  );
  await onPause();
  // With several fields, one that is absent throughout must not cost the others.
  if (readers.length === 1) readers[0].assertEverRead();
  return rows;
}
