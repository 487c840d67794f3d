import { isRetickError, RetickError } from "../../errors.ts";
import type { ReplayEngine } from "../../replay/engine/engine.ts";
import { engineFor } from "../../replay/engine/kept-engines.ts";
import type { Replay } from "../../replay/index.ts";
import { reportProgress } from "../../replay/work.ts";
import {
  ABSENT,
  compilePath,
  formatPath,
  parsePath,
  type StateStatus,
  valueAtPath,
} from "../../state/index.ts";
import { isObject, kindOf } from "../../state/kinds.ts";
import { blame } from "../blame.ts";
import type { AnalysisOptions } from "../options.ts";
import { history } from "../query/history.ts";
import { counted, hasSavedClasses, textOf } from "../shown.ts";
import { isLivePath, needsHeap } from "../trace/places.ts";
import { TracedRun, Unreproduced } from "../trace/traced-run.ts";
import { HeapNeeded } from "./feed-step.ts";
import type { WhyAnchor, WhyStep } from "./steps.ts";
import { Trail } from "./trail.ts";

const DEFAULT_WHY_DEPTH = 10;
const DEFAULT_MAX_STEPS = 200;

export interface WhyOptions extends AnalysisOptions {
  /** How many writes deep to go. */
  depth?: number;
  /** The most steps to return. */
  limit?: number;
  /** Takes up an earlier answer at a step's `more` or a branch's `anchor`. The path and the tick are then not used. */
  from?: WhyAnchor;
}

export interface Why {
  /** The write that gave the field its value, and then what fed it. Empty where the replay does not reproduce. */
  steps: WhyStep[];
  status: StateStatus;
  /** What was left out or could not be checked. */
  notices: string[];
}

function assertCount(name: string, value: number, least: number): void {
  if (Number.isInteger(value) && value >= least) return;
  throw new RetickError(
    "bad-input",
    `The ${name} must be a whole number of at least ${least}, but is ${value}.`,
  );
}

/** Lists the first step, with the value that the field has. */
async function begin(
  trail: Trail,
  engine: ReplayEngine,
  run: TracedRun,
  path: string,
  tick: number,
  options: WhyOptions,
): Promise<void> {
  const segments = parsePath(path);
  const stepWith = (value: unknown): WhyStep => ({
    kind: "write",
    tick,
    path: formatPath(segments),
    value: value === ABSENT ? undefined : value,
    text: textOf(value),
    stack: [],
    depth: 0,
    fedBy: [],
    branches: [],
  });
  const hasContents = (value: unknown): boolean => isObject(value) && kindOf(value) !== "fixed";
  const { frame, machine } = await engine.frameAt(tick, {
    ...options,
    live: true,
    keepsOnlyRestorable: true,
  });
  if (frame.status === "mismatch") throw new Unreproduced(tick);
  const shown = compilePath(segments)(frame.shown.data, frame.shown.random);
  const { inspect, save, ignore } = machine?.simulation ?? {};
  const isUnhashed =
    needsHeap(segments) || isLivePath(segments) || (ignore !== undefined && shown === ABSENT);
  const assertWasPresent = async (): Promise<void> => {
    const [{ tick: changedAt }] = await run.search([{ segments, tick, needsChange: true }]);
    if (changedAt > engine.replay.firstTick) return;
    // Each says where the path ends, with the nearest names.
    if (isUnhashed) await history(engine.replay, [path], { ...options, from: tick, to: tick });
    valueAtPath(frame.shown, segments);
  };
  if (isUnhashed) {
    const value = await run.valueAt(segments, tick);
    if (value === ABSENT) await assertWasPresent();
    return trail.fromPlace(stepWith(value), segments, hasContents(value));
  }
  if (shown === ABSENT) await assertWasPresent();
  const isRandom = segments[0]?.kind === "random";
  const isMade =
    (inspect ?? save) !== undefined || (machine && hasSavedClasses(machine) && path.includes("$saved"));
  if (
    isMade &&
    !isRandom &&
    shown !== ABSENT &&
    (tick > engine.replay.firstTick || engine.replay.header.startsWithInit)
  )
    return trail.fromHook(stepWith(shown), segments);
  trail.fromPlace(stepWith(shown), segments, isRandom || hasContents(shown));
}

/** What the recorded states tell of a field's last change, where the code cannot be traced. */
async function describeLastChange(
  replay: Replay,
  path: string,
  tick: number,
  options: AnalysisOptions,
): Promise<string[]> {
  try {
    const { status, sentences } = await blame(replay, path, tick, options);
    return status === "mismatch" ? [] : sentences.slice(0, 1);
  } catch (error) {
    if (isRetickError(error) && error.code !== "cancelled") return [];
    throw error;
  }
}

/**
 * Tells why a field has its value at a tick: the write that gave it, and what fed that write, through variables, calls
 * and earlier ticks, back to inputs, draws, ambient reads, the config and constants.
 *
 *     const { steps } = await why(replay, "units[id=42].hp", 4812);
 *     const orders = steps.filter(({ kind }) => kind === "input");
 */
export async function why(
  replay: Replay,
  path: string,
  tick: number,
  options: WhyOptions = {},
): Promise<Why> {
  const { depth = DEFAULT_WHY_DEPTH, limit: maxSteps = DEFAULT_MAX_STEPS, from } = options;
  const segments = parsePath(path);
  replay.assertTick(from?.tick ?? tick);
  assertCount("depth", depth, 0);
  assertCount("limit on steps", maxSteps, 1);
  const engine = engineFor(replay, options.code);
  const { bundle } = await engine.code();
  if (!bundle)
    throw new RetickError(
      "no-code",
      "Values can be traced only in a bundle, and this code is not a bundle.",
      {
        remedyCode: "give-code",
      },
    );

  let doneDepth = 0;
  // The rounds take no set share of the time, so the progress within one is left out.
  const work = { signal: options.signal, onProgress: () => options.onProgress?.(doneDepth, depth + 1) };
  for (
    let hasHeap = from?.hasHeap === true || !replay.header.snapshots || needsHeap(segments);
    ;
    hasHeap = true
  ) {
    const run = new TracedRun(engine, bundle, hasHeap, work);
    const trail = new Trail(engine, run, depth, maxSteps);
    try {
      if (!from) await begin(trail, engine, run, path, tick, { ...options, ...work });
      else if (!(await trail.fromAnchor(from)))
        throw new RetickError("bad-input", `Tick ${from.tick} has no step ${from.event} to continue from.`);
      await trail.follow((reached) => ((doneDepth = reached), reportProgress(work, 0, 1)));
    } catch (error) {
      const isUnreproduced = error instanceof Unreproduced;
      if (!hasHeap && (isUnreproduced || error instanceof HeapNeeded)) continue;
      if (!isUnreproduced) throw error;
      const known = from ? [] : await describeLastChange(replay, path, tick, { ...options, ...work });
      return { steps: [], status: "mismatch", notices: [...known, error.message] };
    }
    const steps = trail.finish();
    const notices = [
      ...(trail.isCut
        ? [`This value depends on more than the ${counted(steps.length, "step")} listed.`]
        : []),
      ...(trail.mayLackLinks
        ? ["Retick could not trace all of the code in these ticks, so steps may be missing."]
        : []),
      ...(run.hasUncheckedTick
        ? ["Some of the traced ticks have no recorded hash to check them against."]
        : []),
    ];
    return { steps, status: run.hasUncheckedTick ? "unverified" : "verified", notices };
  }
}
