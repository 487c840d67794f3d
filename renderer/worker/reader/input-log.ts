import {
  ABSENT,
  childCount,
  decodeInert,
  diffStates,
  isRetickError,
  type Replay,
  type ShownState,
  type TickRange,
  type TickRecord,
} from "retick";
import { equalBytes, joinRanges, RewindWatch } from "#internal";
import { runLetter } from "../../format.ts";
import { countBelow } from "../../numbers.ts";
import type { InputLine, InputPage, LogQuery } from "../../protocol/logs.ts";
import { Columns, type Column } from "../columns.ts";
import { readSegments, valueText } from "../values.ts";
import { LogRows, type LogEntry, type LogSource } from "./log-rows.ts";

/** The first columns come from this many ticks, so that they seldom change while the list scrolls. */
const SAMPLED_TICKS = 2000;
/** More than a recorder puts in a chunk, so that one read gives the rest of one. */
const READ_AHEAD_TICKS = 256;

interface TickInput {
  bytes: Uint8Array;
  value: unknown;
  changed: boolean;
  threw: boolean;
  isImported: boolean;
}

/** One run's inputs by tick, with the one that its last step threw on. */
class RunInputs {
  readonly firstTick: number;
  readonly columns = new Columns();
  readonly #replay: Replay;
  readonly #rewinds: RewindWatch;
  #seen: { byteSize: number; lastTick: number };
  #batch: TickRecord[] = [];
  #decoded: { bytes: Uint8Array; value: unknown } | undefined;

  constructor(replay: Replay) {
    this.#replay = replay;
    this.firstTick = replay.firstInputTick;
    this.#rewinds = new RewindWatch(replay);
    this.#seen = { byteSize: replay.byteSize, lastTick: this.lastTick };
  }

  get lastTick(): number {
    return this.#replay.failure?.tick ?? this.#replay.lastTick;
  }

  /** A dump may have gaps. */
  get ranges(): TickRange[] {
    const { header, tickRanges } = this.#replay;
    return header.imported ? tickRanges : [{ firstTick: this.firstTick, lastTick: this.lastTick }];
  }

  /** The last tick whose input is as it was at the last call. Infinity unless the file has grown. */
  takeKeptTick(): number {
    const [seen, { byteSize }] = [this.#seen, this.#replay];
    if (byteSize === seen.byteSize) return Infinity;
    this.#seen = { byteSize, lastTick: this.lastTick };
    this.#batch = [];
    return Math.min(seen.lastTick, this.#rewinds.take());
  }

  /** Every input that is read adds its fields to the columns. */
  async at(tick: number): Promise<TickInput | "damaged" | undefined> {
    const before = await this.#bytesAt(tick - 1);
    const bytes = await this.#bytesAt(tick);
    if (!(bytes instanceof Uint8Array)) return bytes;
    const isImported = this.#replay.header.imported !== undefined;
    const isNew = this.#decoded?.bytes !== bytes;
    const decoded = (this.#decoded = isNew ? { bytes, value: decodeInert(bytes) } : this.#decoded!);
    // That line of the dump had no input.
    if (isImported && decoded.value === undefined) return undefined;
    if (isNew) this.columns.add(decoded.value);
    const changed = !(before instanceof Uint8Array && equalBytes(before, bytes));
    return { ...decoded, changed, threw: tick > this.#replay.lastTick, isImported };
  }

  async #bytesAt(tick: number): Promise<Uint8Array | "damaged" | undefined> {
    if (tick < this.firstTick || tick > this.lastTick) return undefined;
    if (tick > this.#replay.lastTick) return this.#replay.failure!.record.input;
    if (this.#replay.header.imported && this.#replay.recordedTickAtOrBefore(tick) !== tick) return undefined;
    const known = this.#batch[tick - this.#batch[0]?.tick];
    if (known) return known.input;
    try {
      this.#batch = (await this.#replay.records(tick, tick + READ_AHEAD_TICKS).next()).value;
      return this.#batch[0].input;
    } catch (error) {
      if (isRetickError(error, "damaged")) return "damaged";
      throw error;
    }
  }
}

type TickInputs = (TickInput | "damaged" | undefined)[];

function lineOf(inputs: TickInputs, columns: Column[][]): InputLine {
  const runs = inputs.map((input, runIndex) => {
    if (typeof input !== "object") return input;
    const cells = columns[runIndex].map(({ segments }) => {
      const value = readSegments(input.value, segments);
      return value === ABSENT ? "" : valueText(value).text;
    });
    return { cells, changed: input.changed, threw: input.threw };
  });
  return { runs, differs: differ(inputs) };
}

function differ(inputs: TickInputs): boolean {
  const [first, ...others] = inputs.filter((input) => typeof input === "object");
  const stateOf = ({ value, isImported }: TickInput): ShownState => ({ data: value, random: 0n, isImported });
  const isSameValue = (other: TickInput): boolean =>
    (first.isImported || other.isImported) &&
    diffStates(stateOf(first), stateOf(other), { limit: 1 }).length === 0;
  return others.some((other) => !equalBytes(other.bytes, first.bytes) && !isSameValue(other));
}

/** The inputs of any number of runs, an entry for each tick that any of them has. */
export class InputLog implements LogSource<TickInputs> {
  count = 0;
  readonly #runs: RunInputs[];
  /** The ticks that are listed, each range with the id of its first. */
  readonly #ranges: (TickRange & { firstId: number })[] = [];
  readonly #rows = new LogRows(this);
  #sampled: Promise<void> | undefined;

  constructor(replays: Replay[]) {
    this.#runs = replays.map((replay) => new RunInputs(replay));
    this.#listTicks();
  }

  #listTicks(): void {
    this.#ranges.length = 0;
    this.count = 0;
    for (const range of joinRanges(
      this.#runs.flatMap((run) => run.ranges),
      { firstTick: 0, lastTick: Infinity },
    )) {
      this.#ranges.push({ ...range, firstId: this.count });
      this.count += range.lastTick + 1 - range.firstTick;
    }
  }

  /** The cells are made last, since reading the page's own inputs may add columns. */
  async page(query: LogQuery): Promise<InputPage> {
    const keptTick = Math.min(...this.#runs.map((run) => run.takeKeptTick()));
    if (keptTick < Infinity) {
      this.#listTicks();
      this.#rows.dropFrom(countBelow(this.count, (id) => this.tickOf(id), keptTick + 1));
    }
    await (this.#sampled ??= this.#sampleColumns());
    const page = await this.#rows.page(query);
    const columns = this.#runs.map((run) => run.columns.list().columns);
    return {
      ...page,
      rows: page.rows.map((row) => ("line" in row ? { ...row, line: lineOf(row.line, columns) } : row)),
      columns: columns.map((list) => list.map(({ title }) => title)),
    };
  }

  tickOf(id: number): number {
    const ranges = this.#ranges;
    const { firstTick, firstId } = ranges[countBelow(ranges.length, (at) => ranges[at].firstId, id + 1) - 1];
    return firstTick + id - firstId;
  }

  /** Equal inputs open as one tree, and differing ones as a branch for each run. */
  async read(id: number): Promise<LogEntry<TickInputs>> {
    const inputs = await Promise.all(this.#runs.map((run) => run.at(this.tickOf(id))));
    const byRun = inputs.flatMap((input, runIndex) =>
      typeof input === "object" ? [[runLetter(runIndex), input.value] as const] : [],
    );
    const values = byRun.map(([, value]) => value);
    const hasFields = values.some((value) => childCount(value) > 0);
    const plain = values.filter((value) => childCount(value) === 0);
    return {
      text: plain.map((value) => valueText(value, Infinity).text).join(" "),
      value: differ(inputs) && hasFields ? Object.fromEntries(byRun) : values[0],
      line: () => inputs,
    };
  }

  async #sampleColumns(): Promise<void> {
    for (const run of this.#runs) {
      for (let offset = 0; offset < SAMPLED_TICKS; offset++) await run.at(run.firstTick + offset);
    }
  }
}
