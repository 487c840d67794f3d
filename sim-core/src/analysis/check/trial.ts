import { isRetickError, messageOf } from "../../errors.ts";
import {
  attachCode,
  Replay,
  type StatesOption,
  type TickRecord,
  type WorkOptions,
} from "../../replay/index.ts";
import { type Code, codeSourceOf, describeThrown } from "../../simulation/index.ts";
import { culpritAt } from "../culprit.ts";
import type { DiagnoseOptions } from "../explain/diagnose.ts";
import { explain } from "../explain/explain.ts";
import { describeHiddenCause } from "../explain/hidden-wording.ts";
import { type Contrast, findHiddenCause } from "../heaps/hidden-cause.ts";
import type { History } from "../heaps/history.ts";
import { Rerecording, type RerecordingOptions, withLiveMath } from "../rerecording.ts";
import { sourceLineOf } from "../source-line.ts";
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
  /** The same conditions, for a comparison of heaps once the run has diverged at this tick. */
  historyUpTo(tick: number): Promise<{ receiver: Partial<History>; splitTick?: number }>;
}

const NAMES = ["the first run", "the other run"] as const;
const KEPT_STATES = { last: 4 };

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

/** What `explain` can say of a run that diverges from the first. With a verdict, it does not look for the cause. */
export async function compareRuns(
  reference: Uint8Array,
  other: Uint8Array,
  work: DiagnoseOptions,
): ReturnType<typeof explain> {
  return explain(await Replay.open(reference), await Replay.open(other), { ...work, names: NAMES });
}

/** Compares the heap of a run of the first run's inputs with that of the first run, and words what matters. */
export async function explainByHeaps(
  { engine, bundle, replay }: FirstRun,
  contrast: Omit<Contrast, "donor" | "receiver"> & Record<"donor" | "receiver", Partial<History>>,
  remedy: string,
  work: WorkOptions,
): Promise<ReturnType<typeof describeHiddenCause> | undefined> {
  const intercept = replay.header.ambient === "record" ? withLiveMath : undefined;
  const [donor, receiver] = [contrast.donor, contrast.receiver].map((history) => ({
    script: engine.script,
    intercept,
    ...history,
  }));
  const cause = await findHiddenCause(engine, { ...contrast, donor, receiver }, work);
  return cause && describeHiddenCause(cause, { names: NAMES, remedy, bundle });
}

export async function runTrial(
  first: FirstRun,
  trial: Trial,
  work: WorkOptions,
): Promise<Observation | undefined> {
  const { kind, title, remedy } = trial;
  // Keeping states is slow, so a trial that can be repeated keeps them only to show what has been found.
  const seen = await findDivergence(first, trial, trial.instance ? KEPT_STATES : "keyframes", work);
  if (!seen) return undefined;
  const divergence = trial.instance
    ? seen
    : ((await findDivergence(first, trial, KEPT_STATES, work)) ?? seen);
  const { tick } = divergence;
  if ("thrown" in divergence) {
    const { thrown } = divergence;
    if (isRetickError(thrown, "unsupported-state"))
      return unsupportedState(thrown.message, thrown.path, tick);
    const line = sourceLineOf(describeThrown(thrown, codeSourceOf(first.bundle).locate).stack, first.bundle);
    const culprits = culpritAt(line, { role: "throw", proven: true, reason: "It threw." });
    return {
      kind,
      tick,
      ...line,
      culprits,
      message: `${title} threw at tick ${tick}: ${messageOf(thrown)}`,
      remedy,
    };
  }
  const { receiver, splitTick } = await trial.historyUpTo(tick);
  const found = await explainByHeaps(first, { donor: {}, receiver, tick, splitTick }, remedy, work);
  const verdict = found && { cause: "hidden-state" as const, ...found, sentences: [] };
  const { paths, source, stack, excerpt, sentences, culprits, hidden } = await compareRuns(
    first.bytes,
    divergence.bytes,
    { ...work, verdict },
  );
  const [answer, ...evidence] = found?.sentences ?? [];
  return {
    ...{ kind, tick, paths, source, stack, excerpt, culprits, hidden },
    message: [
      ...(found ? [answer] : []),
      `${title} diverges from the first run.`,
      ...sentences.filter(
        (sentence, at) => at === 0 || (!found && hidden.length > 0 && sentence.includes(hidden[0])),
      ),
      ...evidence,
    ].join(" "),
    remedy: found?.remedy ?? remedy,
    replay: divergence.bytes,
    reference: first.bytes,
  };
}

export function unsupportedState(message: string, path: string | undefined, tick: number): Observation {
  const remedy =
    "Keep the state within the limit that this finding names, or add `save` and `load` hooks that convert it to plain data.";
  return { kind: "unsupported-state", tick, paths: path === undefined ? [] : [path], message, remedy };
}
