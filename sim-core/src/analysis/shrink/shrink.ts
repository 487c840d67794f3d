import { RetickError } from "../../errors.ts";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import { recordsOf } from "../../replay/engine/script.ts";
import type { Replay } from "../../replay/index.ts";
import { reportProgress } from "../../replay/work.ts";
import { decodeInert } from "../../simulation/index.ts";
import { isRestorable } from "../../simulation/snapshot.ts";
import { isIdle } from "../explain/input-pattern.ts";
import { Rerecording } from "../rerecording.ts";
import { type ShrinkGoal, Prober, scriptWith } from "./goal.ts";
import { costOf, findIdleInput, Search, type Turns } from "./search.ts";
import type { AnalysisOptions } from "../options.ts";

export interface ShrinkOptions extends AnalysisOptions {
  /** The invariant to keep broken. If absent: the error, or else the first invariant that breaks. */
  invariant?: string;
  /** About how many steps the search may simulate; a million, or 20 times the replay, if absent. */
  maxSteps?: number;
}

export interface ShrinkResult {
  /** A replay that fails in the same way, at its end. */
  bytes: Uint8Array<ArrayBuffer>;
  goal: ShrinkGoal;
  /** Steps, and those among them whose input is not empty. */
  before: { tickCount: number; inputCount: number };
  after: { tickCount: number; inputCount: number };
  /** Later than the replay's own where the failure needs many ticks, so that the file starts from a state. */
  firstTick: number;
  /** False if the search ran out of steps. */
  isMinimal: boolean;
}

const LEAST_STEPS = 1_000_000;
const STEPS_PER_TICK = 20;
/** A failure that needs more ticks than this gets a file that starts from a state shortly before it. */
const MOST_TICKS_KEPT = 600;
const TICKS_AFTER_A_CUT = 60;

/** Records the turns; only the last `keptCount`, from a state. Gives nothing if that no longer fails alike. */
async function record(
  engine: ReplayEngine,
  turns: Turns,
  goal: ShrinkGoal,
  keptCount: number,
  work: AnalysisOptions,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const { replay } = engine;
  const script = scriptWith(replay, turns);
  const skippedCount = turns.length - keptCount;
  const from =
    skippedCount > 0
      ? (await engine.run({ script, to: replay.firstTick + skippedCount, work })).capture()
      : undefined;
  if (from && !isRestorable(from)) return undefined;
  const rerecording = await Rerecording.start(script, await engine.code(), { from });
  await engine.advance(rerecording, { script, to: replay.firstTick + turns.length, work });
  const { simulation, run } = rerecording;
  const fails =
    goal.kind === "error"
      ? run.failure?.name === goal.name
      : !from || !holds(simulation.invariants![goal.name], run.state);
  return fails ? run.finish() : undefined;
}

function holds(invariant: (state: unknown) => boolean, state: unknown): boolean {
  try {
    return invariant(state);
  } catch {
    return false;
  }
}

/** Cuts a replay that throws or breaks an invariant down to few ticks and inputs that still do. */
export async function shrink(replay: Replay, options: ShrinkOptions = {}): Promise<ShrinkResult> {
  const engine = new ReplayEngine(replay, { code: options.code });
  const all = await recordsOf(engine.script, replay.firstTick + 1, Infinity);
  const { maxSteps = Math.max(LEAST_STEPS, STEPS_PER_TICK * all.length) } = options;
  const onProgress = (): Promise<void> =>
    reportProgress(options, Math.min(maxSteps, costOf(prober)), maxSteps);
  const prober: Prober = new Prober(engine, { onProgress });
  const { goal, turnCount } = await prober.chooseGoal(all, options.invariant);
  const search = new Search(prober, goal, await findIdleInput(prober, all));
  const turns = await search.run(all.slice(0, turnCount), maxSteps);

  const isLong = turns.length > MOST_TICKS_KEPT && replay.header.snapshots;
  const cut = isLong ? await record(engine, turns, goal, TICKS_AFTER_A_CUT, options) : undefined;
  const kept = cut ? turns.slice(-TICKS_AFTER_A_CUT) : turns;
  const bytes = cut ?? (await record(engine, turns, goal, turns.length, options));
  if (!bytes)
    throw new RetickError(
      "bad-simulation",
      "The same inputs fail in one run and not in the next. `retick check` finds out why.",
    );
  const sizeOf = (list: Turns): ShrinkResult["after"] => ({
    tickCount: list.length,
    inputCount: list.filter(({ input }) => !isIdle(decodeInert(input))).length,
  });
  const firstTick = replay.firstTick + turns.length - kept.length;
  return { bytes, goal, before: sizeOf(all), after: sizeOf(kept), firstTick, isMinimal: !search.hasRunOut };
}
