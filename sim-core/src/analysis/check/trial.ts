import { isRetickError, messageOf } from "../../errors.ts";
import {
  attachCode,
  Replay,
  type StatesOption,
  type TickRecord,
  type WorkOptions,
} from "../../replay/index.ts";
import type { Code } from "../../simulation/index.ts";
import { tryConstants } from "../constants/try-constants.ts";
import { describeConstants } from "../explain/constant-verdict.ts";
import { describeOuterVariables } from "../explain/unreproduced.ts";
import { explain } from "../explain/explain.ts";
import { LOSSY_LOAD, resultAfterRoundTrips } from "../explain/lossy-load.ts";
import { CONSTANT_REMEDY, LOAD_REMEDY } from "../explain/remedies.ts";
import { Rerecording, type RerecordingOptions } from "../rerecording.ts";
import type { Observation } from "./finding.ts";
import type { FirstRun } from "./first-run.ts";

/** One more run of the first run's inputs, under other conditions. */
export interface Trial
  extends Pick<Observation, "kind" | "remedy">, Pick<RerecordingOptions, "from" | "rollback"> {
  /** Such as "A second run in the same module instance". */
  title: string;
  /** A fresh instance if absent. */
  instance?(): Promise<Code>;
  lastTick?: number;
  /** Runs before each tick, and must leave the run at the tick before that one. */
  beforeTick?(rerecording: Rerecording, record: TickRecord): void;
}

/** The run up to the tick at which it diverges, or what was thrown outside a step. */
type TrialDivergence = { tick: number; bytes: Uint8Array } | { tick: number; thrown: unknown };

async function findDivergence(
  first: FirstRun,
  trial: Trial,
  states: StatesOption,
  work: WorkOptions,
): Promise<TrialDivergence | undefined> {
  const { replay, engine, bundle } = first;
  const { from, rollback, lastTick = replay.lastTick } = trial;
  let tick = from?.tick ?? 0;
  try {
    // With live Math, a cache that is cold here computes what the first run had in it.
    const options = { from, rollback, states, liveMath: true, code: false } as const;
    const rerecording = await Rerecording.start(engine.script, (await trial.instance?.()) ?? bundle, options);
    const { run } = rerecording;
    const beforeStep = (_: Rerecording, record: TickRecord): void => {
      tick = record.tick;
      trial.beforeTick?.(rerecording, record);
    };
    const diverges = (_: Rerecording, { hash }: TickRecord): boolean => {
      if (rollback) run.confirm(run.failure ? tick - 1 : tick);
      return run.failure !== undefined || run.hash !== hash;
    };
    const hasDiverged =
      diverges(rerecording, await replay.record(tick)) ||
      (await engine.advance(rerecording, { to: lastTick, beforeStep, onTick: diverges, work }));
    if (!hasDiverged) return undefined;
    run.flagDesync();
    return { tick, bytes: await attachCode(await run.finish(), bundle) };
  } catch (thrown) {
    if (isRetickError(thrown, "cancelled")) throw thrown;
    return { tick, thrown };
  }
}

/** What `explain` can say of a run that diverges from the first. */
export async function compareRuns(
  reference: Uint8Array,
  other: Uint8Array,
  work: WorkOptions,
): ReturnType<typeof explain> {
  const names = ["the first run", "this one"] as const;
  return explain(await Replay.open(reference), await Replay.open(other), { ...work, names });
}

/** Tests the causes of a failed restore that are not state in a module: copied constants, and lossy hooks. */
async function diagnoseRestore(
  { replay, engine }: FirstRun,
  { kind, from }: Trial,
  tick: number,
  work: WorkOptions,
): Promise<{ sentence: string; remedy: string } | undefined> {
  if (kind !== "restore") return undefined;
  const ticks = [from?.tick ?? tick - 1];
  const effect = await tryConstants(engine, ticks, tick, work);
  if (effect && effect.kept === (await replay.record(tick)).hash)
    return { sentence: describeConstants(effect), remedy: CONSTANT_REMEDY };
  const isLossy = (await resultAfterRoundTrips(engine, ticks, tick, work)) !== undefined;
  return isLossy ? { sentence: LOSSY_LOAD, remedy: LOAD_REMEDY } : undefined;
}

export async function runTrial(
  first: FirstRun,
  trial: Trial,
  work: WorkOptions,
): Promise<Observation | undefined> {
  const { kind, title, remedy } = trial;
  const seen = await findDivergence(first, trial, "keyframes", work);
  if (!seen) return undefined;
  // Keeping states is slow, so it is done only to show what has been found.
  const divergence = (await findDivergence(first, trial, { last: 4 }, work)) ?? seen;
  const { tick } = divergence;
  if ("thrown" in divergence) {
    const { thrown } = divergence;
    if (isRetickError(thrown, "unsupported-state"))
      return unsupportedState(thrown.message, thrown.path, tick);
    return { kind, tick, message: `${title} threw at tick ${tick}: ${messageOf(thrown)}`, remedy };
  }
  const { paths, source, stack, excerpt, sentences, outerVariables } = await compareRuns(
    first.bytes,
    divergence.bytes,
    work,
  );
  const cause = await diagnoseRestore(first, trial, tick, work);
  const message = [
    `${title} departs from the first run.`,
    sentences[0],
    ...(cause ? [cause.sentence] : describeOuterVariables(outerVariables)),
  ].join(" ");
  return {
    kind,
    tick,
    paths,
    source,
    stack,
    excerpt,
    message,
    remedy: cause?.remedy ?? remedy,
    replay: divergence.bytes,
    reference: first.bytes,
  };
}

export function unsupportedState(message: string, path: string | undefined, tick: number): Observation {
  const remedy =
    "Keep the state to data within the codec's limits, or name the hook that turns it into such data.";
  return { kind: "unsupported-state", tick, paths: path === undefined ? [] : [path], message, remedy };
}
