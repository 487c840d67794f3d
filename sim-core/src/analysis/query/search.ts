import { isRetickError, type RemedyCode, RetickError } from "../../errors.ts";
import type { ReplayEngine } from "../../replay/engine/engine.ts";
import { runsOnOtherBuild } from "../../replay/engine/loan.ts";
import { isSimulationFault } from "../../replay/engine/resimulation.ts";
import type { Replay, TickRange } from "../../replay/index.ts";
import { assertNotImported } from "../../replay/reading/replay.ts";
import type { StateStatus } from "../../state/index.ts";
import type { AnalysisOptions } from "../options.ts";
import { counted } from "../shown.ts";
import { Evaluator, type Reading, type Scan } from "./evaluator.ts";
import type { Field } from "./field.ts";
import { caveatsOn } from "./unhashed-messages.ts";

/** What a search really looked at. Its answer says nothing of other ticks. */
export interface Searched extends TickRange {
  /** The ticks whose true states were read, in order. They lie between `firstTick` and `lastTick`. */
  ranges: TickRange[];
  /** The ticks that were read from a re-simulated state that does not match the recording. */
  mismatches: TickRange[];
  /** Whether `ranges` covers every tick from `firstTick` to `lastTick`. */
  isComplete: boolean;
  /** Those of the paths and expressions that read something which the hash leaves out. Absent if none does. */
  unhashed?: string[];
  /** What to tell the user beside the answer. Empty if there is nothing to add. */
  sentences: string[];
  /** What would give a fuller answer. */
  remedyCode?: RemedyCode;
}

export interface SearchOptions extends AnalysisOptions {
  /** Called once at the end, also where the simulation threw before the last tick. */
  onSearched?(searched: Searched): void;
}

export interface RangeOptions extends AnalysisOptions {
  /** The first and the last tick, both included; the whole replay if absent. */
  from?: number;
  to?: number;
}

const SHORTEST_WINDOW = 16;
const MAX_LISTED_RANGES = 4;

export function rangeOf(replay: Replay, options: RangeOptions): TickRange {
  const { from = replay.firstTick, to = replay.lastTick } = options;
  replay.assertTick(from);
  replay.assertTick(to);
  return { firstTick: from, lastTick: to };
}

export const tickCountOf = (ranges: readonly TickRange[]): number =>
  ranges.reduce((count, { firstTick, lastTick }) => count + lastTick - firstTick + 1, 0);

/** "tick 5", "ticks 0, 32 and 64", "ticks 0 to 59, 64, 96, … and 640". */
export function describeRanges(ranges: readonly TickRange[]): string {
  const texts = ranges.map(({ firstTick, lastTick }) =>
    firstTick === lastTick ? `${firstTick}` : `${firstTick} to ${lastTick}`,
  );
  const last = texts.pop()!;
  const listed = texts.length < MAX_LISTED_RANGES ? texts : [...texts.slice(0, MAX_LISTED_RANGES - 1), "…"];
  return `${tickCountOf(ranges) === 1 ? "tick" : "ticks"} ${texts.length > 0 ? `${listed.join(", ")} and ` : ""}${last}`;
}

/** The parts of some ranges within `bounds`, in order, with neighbours joined. */
export function joined(ranges: readonly TickRange[], bounds: TickRange): TickRange[] {
  const result: TickRange[] = [];
  for (const range of ranges.toSorted((a, b) => a.firstTick - b.firstTick)) {
    const firstTick = Math.max(range.firstTick, bounds.firstTick);
    const lastTick = Math.min(range.lastTick, bounds.lastTick);
    const open = result.at(-1);
    if (firstTick > lastTick) continue;
    if (open && firstTick <= open.lastTick + 1) open.lastTick = Math.max(open.lastTick, lastTick);
    else result.push({ firstTick, lastTick });
  }
  return result;
}

export function addTick(ranges: TickRange[], tick: number): void {
  const open = ranges.at(-1);
  if (open?.lastTick === tick - 1) open.lastTick = tick;
  else ranges.push({ firstTick: tick, lastTick: tick });
}

/** Cuts ranges that are in order back to this tick. */
export function dropAfter(ranges: TickRange[], tick: number): void {
  while (ranges.length > 0 && ranges.at(-1)!.firstTick > tick) ranges.pop();
  const last = ranges.at(-1);
  if (last) last.lastTick = Math.min(last.lastTick, tick);
}

/** Scans for some fields, and keeps count of the ticks that were read. */
export class Search {
  /** What the answer is about. A search that stops at its answer narrows it. */
  readonly range: TickRange;
  /** Set by `run`. */
  needsState = true;
  private readonly engine: ReplayEngine;
  private readonly evaluator: Evaluator;
  private readonly fields: Scan["fields"];
  private options: SearchOptions;
  private readonly read: TickRange[] = [];
  private readonly mismatches: TickRange[] = [];
  private readonly unverified: TickRange[] = [];
  private readonly threw: TickRange[] = [];
  private firstError: string | undefined;

  constructor(engine: ReplayEngine, fields: Scan["fields"], range: TickRange, options: SearchOptions) {
    this.engine = engine;
    this.evaluator = new Evaluator(engine);
    this.fields = fields;
    this.range = { ...range };
    this.options = options;
  }

  /** For a replay that has grown: forgets the ticks after `keptTick`, and takes a new end. */
  goOn(keptTick: number, lastTick: number, options: SearchOptions): void {
    for (const ranges of [this.read, this.mismatches, this.unverified, this.threw])
      dropAfter(ranges, keptTick);
    if (this.threw.length === 0) this.firstError = undefined;
    this.range.lastTick = lastTick;
    this.options = options;
  }

  /** Runs the scans of `work`. Then it tells what was searched, which an error of the simulation tells too. */
  async run<Result>(work: () => Promise<Result>, readsPathsFromState = false): Promise<Result> {
    const { engine, evaluator, options } = this;
    this.needsState = false;
    for (const { field } of this.fields) {
      this.needsState ||=
        (readsPathsFromState && field.isPath && engine.canSimulate) ||
        (await evaluator.needsState(field, options));
    }
    try {
      const result = await work();
      options.onSearched?.(this.searched());
      return result;
    } catch (error) {
      if (!isRetickError(error) || !isSimulationFault(error)) throw error;
      const searched = this.searched();
      options.onSearched?.(searched);
      const { code, message, tick, path, remedyCode, cause } = error;
      const [first, ...stack] = message.split("\n");
      const told = [`${first.replace(/\.$/, "")}. ${searched.sentences.join(" ")}`, ...stack].join("\n");
      throw new RetickError(code, told, { tick, path, remedyCode, cause });
    }
  }

  scan(range: TickRange, visit: Scan["visit"], onPause?: Scan["onPause"]): Promise<void> {
    const counting = (tick: number, status: StateStatus, readings: Reading[]): boolean | void => {
      if (status === "mismatch") addTick(this.mismatches, tick);
      else addTick(status === "unverified" ? this.unverified : this.read, tick);
      // What another run's build makes of these inputs is never shown as this run.
      if (status === "mismatch" && runsOnOtherBuild(this.engine.replay)) return false;
      const error = readings.find((reading) => reading.error !== undefined)?.error;
      if (error !== undefined) addTick(this.threw, tick);
      this.firstError ??= error;
      return visit(tick, status, readings);
    };
    const { fields, needsState, options } = this;
    return this.evaluator.scan({ ...range, fields, visit: counting, onPause }, needsState, options);
  }

  /** Ranges that cover the search's range from its end. They grow, since each may have to start from the beginning. */
  *windowsBackward(): Generator<TickRange> {
    const { replay, canSimulate } = this.engine;
    const { firstTick, lastTick } = this.range;
    for (let end = lastTick, length = SHORTEST_WINDOW; end >= firstTick; length *= 2) {
      const isCheap = !canSimulate || this.evaluator.restoresAnyState;
      const wanted = Math.max(0, end - length);
      const cheapTick = replay.header.imported
        ? replay.recordedTickAtOrBefore(wanted)
        : replay.keyframeTickAtOrBefore(wanted);
      const start = Math.max(firstTick, (isCheap && cheapTick) || 0);
      yield { firstTick: start, lastTick: end };
      end = start - 1;
    }
  }

  /** A field that no tick had is most likely misspelt. */
  assertEverRead({ text, hasHadValue, fault, isUnhashed }: Field): void {
    if (hasHadValue || fault === undefined) return;
    if (isUnhashed) assertNotImported(this.engine.replay);
    if (isUnhashed && !this.engine.canSimulate)
      throw new RetickError("no-code", fault, { remedyCode: "give-code" });
    const { isComplete, sentences, remedyCode } = this.searched();
    const ticks = isComplete ? "these ticks" : "the ticks that were read";
    const message = `"${text}" has a value at none of ${ticks}. ${fault}${isComplete ? "" : ` ${sentences[0]}`}`;
    throw new RetickError("bad-path", message, { remedyCode });
  }

  searched(): Searched {
    const { range, engine } = this;
    // Between sparse hashes, a state is only as sure as the hashes on both sides of it.
    const edges = new Set(
      this.mismatches.flatMap(({ firstTick, lastTick }) => [firstTick - 1, lastTick + 1]),
    );
    const isDoubtful = ({ firstTick, lastTick }: TickRange): boolean =>
      edges.has(firstTick) || edges.has(lastTick);
    const gaps = joined(this.unverified, engine.replay);
    const ranges = joined([...this.read, ...gaps.filter((gap) => !isDoubtful(gap))], range);
    const [doubtful, mismatches, threw] = [gaps.filter(isDoubtful), this.mismatches, this.threw].map(
      (ticks) => joined(ticks, range),
    );
    const total = Math.max(0, tickCountOf([range]));
    const readCount = tickCountOf(ranges);
    const hasSkipped = readCount + tickCountOf(mismatches) < total;
    const { imported } = engine.replay.header;
    const lacksCode = hasSkipped && !engine.canSimulate && !imported;
    const sentences: string[] = [];
    if (readCount < total) {
      const which = readCount === 0 ? "none" : `only ${readCount}`;
      const reason = imported
        ? "The dump has gaps, so"
        : lacksCode
          ? "The replay holds no code, so"
          : "The re-simulation diverged or failed, so";
      sentences.push(
        `${reason} ${which} of the ${counted(total, "tick")} from ${range.firstTick} to ${range.lastTick} ` +
          `could be read${readCount === 0 ? "" : `: ${describeRanges(ranges)}`}.`,
      );
    }
    if (mismatches.length > 0)
      sentences.push(`The re-simulation does not match the recording at ${describeRanges(mismatches)}.`);
    if (doubtful.length > 0)
      sentences.push(
        `The re-simulation may be wrong at ${describeRanges(doubtful)}, next to a hash that it does not match.`,
      );
    if (threw.length > 0)
      sentences.push(
        `The expression threw at ${describeRanges(threw)}: ${this.firstError!.replace(/\.$/, "")}.`,
      );
    for (const name of new Set(this.fields.flatMap(({ field }) => field.missingNames())))
      sentences.push(`No tick that was read has a field ${name} where the expression looks for it.`);
    const unhashed = this.fields.flatMap(({ field }) => (field.isUnhashed ? field.text : []));
    if (unhashed.length > 0 && engine.canSimulate)
      sentences.push(...caveatsOn(unhashed.join(" or "), engine.replay));
    const remedyCode = lacksCode
      ? "give-code"
      : mismatches.length + doubtful.length > 0
        ? "explain"
        : undefined;
    return {
      ...range,
      ranges,
      mismatches,
      isComplete: readCount === total,
      ...(unhashed.length > 0 && { unhashed }),
      sentences,
      ...(remedyCode && { remedyCode }),
    };
  }
}
