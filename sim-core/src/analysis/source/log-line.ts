import { RetickError } from "../../errors.ts";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import type { Replay, TickRange } from "../../replay/index.ts";
import { reportProgress } from "../../replay/work.ts";
import type { StackFrame } from "../../simulation/stack.ts";
import { describeRanges, rangeOf, type RangeOptions, tickCountOf } from "../query/search.ts";
import { counted } from "../shown.ts";
import { BundleLines, type SourcePlace } from "./bundle-lines.ts";
import { LineExpression } from "./line-expression.ts";
import { LineQuery, parseCondition } from "./line-query.ts";
import type { Hit, LineScan } from "./listener.ts";
import { ProbedCode } from "./probed-code.ts";
import { describeThrownValue, type Remarks, ScanNotes, ValueCopier } from "./scan-notes.ts";

export interface LogHit {
  tick: number;
  /** Inert data, as it was at the hit. Absent where the expression threw. */
  value?: unknown;
  /** What the expression or the condition threw. */
  error?: string;
  /** Set where the recorded hashes do not confirm the tick. */
  status?: "mismatch" | "unverified";
}

export interface LogOptions extends RangeOptions {
  /** Only the hits at which this expression is true are logged. */
  condition?: string;
  /** The most hits to give; 100,000 if absent. */
  limit?: number;
  /** @internal Begins near this tick and works outward, where keyframes allow it. Batches then come in no order. */
  around?: number;
  /** Gets the hits as they are confirmed, each batch in order, and is waited for. The result then has none. */
  onBatch?(hits: LogHit[]): unknown;
}

export interface LogResult extends Remarks {
  /** Where the expression was evaluated. */
  source: StackFrame;
  hits: LogHit[];
  /** Whether a limit or an error ended the log before it had read all the ticks that were asked for. */
  isCut: boolean;
  /** The ticks whose re-simulation does not match the recording. */
  mismatches: TickRange[];
}

const DEFAULT_LIMIT = 100_000;
const MAX_VALUE_BYTES = 32 * 2 ** 20;

export async function bundleLinesOf(engine: ReplayEngine): Promise<BundleLines> {
  const { bundle } = await engine.code();
  if (bundle) return BundleLines.of(bundle);
  throw new RetickError(
    "no-code",
    "Source lines are available only in a bundle, and this code is not a bundle.",
    {
      remedyCode: "give-code",
    },
  );
}

/** Ranges that cover `range`, each from just after a keyframe. They alternate around a tick, and grow. */
function* rangesOutward(
  { firstTick, lastTick }: TickRange,
  around: number,
  replay: Replay,
): Generator<TickRange> {
  const keyframeTicks = replay.keyframeTicks.filter((tick) => tick > firstTick && tick < lastTick);
  const edges = [firstTick - 1, ...keyframeTicks, lastTick];
  const between = (from: number, to: number): TickRange => ({
    firstTick: edges[from] + 1,
    lastTick: edges[to],
  });
  let low = keyframeTicks.filter((tick) => tick < around).length;
  for (let high = low, length = 1; low > 0 || high < edges.length - 1; length *= 2) {
    if (high < edges.length - 1) yield between(high, (high = Math.min(edges.length - 1, high + length)));
    const end = low;
    if (low > 0) yield between((low = Math.max(0, low - length)), end);
  }
}

/**
 * The values of an expression each time that a line is about to run, as a `console.log` there would have printed.
 *
 * ```ts
 * const { hits } = await logLine(replay, { file: "combat.ts", line: 15 }, "enemy.hp", { condition: "enemy.id === 7" });
 * ```
 */
export async function logLine(
  replay: Replay,
  place: SourcePlace,
  expression: string,
  options: LogOptions = {},
): Promise<LogResult> {
  return (await startLog(replay, place, expression, options))(options);
}

/**
 * `logLine` for a replay that may still be written to. Each call of the function that it gives logs only the ticks that
 * the last had not reached, and its remarks cover them all. A rollback into those ticks needs a new log.
 */
export async function startLog(
  replay: Replay,
  place: SourcePlace,
  expression: string,
  options: Pick<LogOptions, "code" | "condition" | "limit">,
): Promise<(pass: LogOptions) => Promise<LogResult>> {
  const { limit = DEFAULT_LIMIT } = options;
  const [parsed, condition] = [new LineExpression(expression), parseCondition(options.condition)];
  const engine = new ReplayEngine(replay, { code: options.code });
  const lines = await bundleLinesOf(engine);
  const query = new LineQuery(lines, place, condition ? [parsed, condition] : [parsed]);
  const copier = new ValueCopier();
  const valueAt = query.evaluator(parsed, copier.copy);
  const holdsAt = condition && query.evaluator(condition, Boolean);
  const probed = ProbedCode.forQuery(engine, lines, query);

  const notes = new ScanNotes();
  const hits: LogHit[] = [];
  let hitCount = 0;
  let cutTick: number | undefined;
  let loggedTick = -1;
  let hasConditionThrown = false;
  /** `undefined` stands for the first hit that there is no room for. */
  function onHit(hit: Hit, found: (LogHit | undefined)[]): void {
    if (found.length > 0 && !found.at(-1)) return;
    const isFull = hitCount + found.length >= limit || copier.byteCount > MAX_VALUE_BYTES;
    let holds = false;
    try {
      holds = !holdsAt || holdsAt(hit);
      if (holds) found.push(isFull ? undefined : { tick: hit.tick, value: valueAt(hit) });
    } catch (thrown) {
      const error = describeThrownValue(thrown);
      // A condition such as `input.unit === 3` throws wherever there is no input, which would bury the hits.
      if (!holds && hasConditionThrown) notes.noteError(hit.tick, error);
      else found.push(isFull ? undefined : { tick: hit.tick, error });
      hasConditionThrown ||= !holds;
    }
  }
  const onTick: LineScan<LogHit | undefined>["onTick"] = (tick, found, verdict) => {
    notes.noteTick(tick, verdict);
    for (const hit of found) {
      if (!hit || hitCount === limit) return (cutTick = tick) === tick;
      if (hit.error !== undefined) notes.noteError(tick, hit.error);
      hits.push(verdict === "verified" ? hit : { ...hit, status: verdict });
      hitCount++;
    }
    return false;
  };

  async function scan(range: TickRange, pass: LogOptions): Promise<void> {
    const { around, onBatch, signal } = pass;
    const onPause = (): unknown => hits.length > 0 && onBatch?.(hits.splice(0));
    const startsAnywhere = engine.restoresAnyState && !query.mayWrite && !lines.changesModules;
    const isOutward = around !== undefined && startsAnywhere;
    const total = tickCountOf([range]);
    for (const part of isOutward ? rangesOutward(range, around, replay) : [range]) {
      const onProgress = isOutward
        ? () => reportProgress(pass, tickCountOf(notes.read), total)
        : pass.onProgress;
      const fault = await probed.scan({
        ...part,
        query,
        onHit,
        onTick,
        onPause,
        runsAlone: !isOutward && loggedTick < 0,
        needsHeap: !startsAnywhere,
        work: { signal, onProgress },
      });
      notes.fault ??= fault;
      await onPause();
      if (cutTick !== undefined) break;
    }
    loggedTick = range.lastTick;
  }

  return async (pass) => {
    const range = rangeOf(replay, pass);
    // The step that threw is the one most worth a look.
    if (pass.to === undefined && replay.failure) range.lastTick = replay.failure.tick;
    range.firstTick = Math.max(range.firstTick, loggedTick + 1);
    if (cutTick === undefined && !notes.fault && range.firstTick <= range.lastTick) await scan(range, pass);
    const { file, line, column } = query.site;
    const { sentences, remedyCode } = notes.remarks(
      condition ? "The expression or its condition" : "The expression",
    );
    if (cutTick !== undefined) {
      const reached =
        hitCount === limit ? counted(limit, "hit") : `${MAX_VALUE_BYTES / 2 ** 20} MiB of values`;
      sentences.unshift(
        `The log reached its limit of ${reached} in tick ${cutTick}, and covers only ${describeRanges(notes.read)}. Add a condition to get fewer hits.`,
      );
    }
    if (query.isInner)
      sentences.push(
        `It was evaluated at column ${column}, the first place on the line where all its variables are in scope.`,
      );
    return {
      source: { file, line, column },
      hits: hits.splice(0).sort((a, b) => a.tick - b.tick),
      isCut: cutTick !== undefined || notes.fault !== undefined,
      mismatches: notes.mismatches,
      sentences,
      ...(remedyCode && { remedyCode }),
    };
  };
}
