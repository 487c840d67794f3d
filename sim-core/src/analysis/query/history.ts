import { ReplayEngine } from "../../replay/engine/engine.ts";
import type { Replay } from "../../replay/index.ts";
import { RewindWatch } from "../../replay/reading/rewind-watch.ts";
import { ABSENT, type StateStatus } from "../../state/index.ts";
import type { Scan } from "./evaluator.ts";
import { Field } from "./field.ts";
import { rangeOf, type RangeOptions, Search, type SearchOptions } from "./search.ts";
import { valueCopier } from "./values.ts";

export interface HistoryRow {
  tick: number;
  status: StateStatus;
  /** Inert data, one value a field; undefined where the field is absent. */
  values: unknown[];
  /** Set where an expression threw: its message, at the place of its field. */
  errors?: (string | undefined)[];
  /** Set where the ticks just before this one could not be read: how many they are. */
  skippedBefore?: number;
}

export interface HistoryOptions extends RangeOptions, SearchOptions {
  /**
   * Gives a row for each tick. Otherwise only those that differ from the tick before, and the first and the last of
   * each range that could be read.
   */
  everyTick?: boolean;
  /** Gets the rows as they are found, and is waited for. The result is then empty. */
  onBatch?(rows: HistoryRow[]): unknown;
}

function isRepeat(row: HistoryRow, before: HistoryRow): boolean {
  const isSame = (value: unknown, at: number): boolean =>
    Object.is(value, before.values[at]) && row.errors?.[at] === before.errors?.[at];
  return (row.status === "mismatch") === (before.status === "mismatch") && row.values.every(isSame);
}

/** `history` for a replay that may still be written to. Each call reads only the ticks that the last had not reached. */
export class HistoryReader {
  private readonly replay: Replay;
  private readonly readers: Scan["fields"];
  private readonly rewinds: RewindWatch;
  private search: Search | undefined;
  /** The last tick that has been read. */
  private readTick = -1;

  constructor(replay: Replay, fields: string | readonly string[]) {
    this.replay = replay;
    this.readers = [fields].flat().map((text) => ({ field: new Field(text), keep: valueCopier() }));
    this.rewinds = new RewindWatch(replay);
  }

  /** The last tick whose rows still hold. It goes down when a rollback takes back ticks that have been read. */
  get keptTick(): number {
    return (this.readTick = Math.min(this.readTick, this.rewinds.take()));
  }

  /** Gives the rows after `keptTick`. What `onSearched` is told covers all calls. */
  async read(options: HistoryOptions = {}): Promise<HistoryRow[]> {
    const { replay, readers, keptTick } = this;
    const whole = rangeOf(replay, options);
    const range = { ...whole, firstTick: Math.max(whole.firstTick, keptTick + 1) };
    this.search?.goOn(keptTick, whole.lastTick, options);
    const search = (this.search ??= new Search(
      new ReplayEngine(replay, { code: options.code }),
      readers,
      whole,
      options,
    ));
    const rows: HistoryRow[] = [];
    let last: HistoryRow | undefined;
    /** The last row, if it was left out as a repeat. It is needed after all where its range ends. */
    let heldBack: HistoryRow | undefined;

    const visit: Scan["visit"] = (tick, status, readings) => {
      const row: HistoryRow = {
        tick,
        status,
        values: readings.map(({ value }) => (value === ABSENT ? undefined : value)),
      };
      if (readings.some(({ error }) => error !== undefined)) row.errors = readings.map(({ error }) => error);
      const skippedCount = tick - (last ? last.tick + 1 : range.firstTick);
      if (skippedCount > 0) row.skippedBefore = skippedCount;
      if (skippedCount > 0 && heldBack) rows.push(heldBack);
      heldBack = last && skippedCount === 0 && !options.everyTick && isRepeat(row, last) ? row : undefined;
      if (!heldBack) rows.push(row);
      last = row;
      this.readTick = tick;
    };
    const onPause = (): unknown => rows.length > 0 && options.onBatch?.(rows.splice(0));

    try {
      await search.run(() => search.scan(range, visit, onPause), true);
    } finally {
      if (heldBack) rows.push(heldBack);
      await onPause();
    }
    // With several fields, one that is absent throughout must not cost the others.
    if (readers.length === 1) search.assertEverRead(readers[0].field);
    return rows;
  }
}

/** The values of paths or expressions over a run, in one pass. */
export async function history(
  replay: Replay,
  fields: string | readonly string[],
  options: HistoryOptions = {},
): Promise<HistoryRow[]> {
  return new HistoryReader(replay, fields).read(options);
}
