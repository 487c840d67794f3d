import { isRetickError, messageOf } from "../../errors.ts";
import {
  attachCode,
  Replay,
  type StatesOption,
  type TickRecord,
  type WorkOptions,
} from "../../replay/index.ts";
import { reportProgress } from "../../replay/work.ts";
import type { Code } from "../../simulation/index.ts";
import { tryConstants } from "../constants/try-constants.ts";
import { describeConstants } from "../explain/constant-verdict.ts";
import { describeOuterVariables } from "../explain/departure.ts";
import { explain } from "../explain/explain.ts";
import { CONSTANT_REMEDY } from "../explain/remedies.ts";
import { scriptOf } from "../play.ts";
import { Retake, type RetakeOptions } from "../retake.ts";
import type { Observation } from "./finding.ts";
import type { FirstRun } from "./first-run.ts";

/** One more run of the first run's inputs, under other conditions. */
export interface Trial
  extends Pick<Observation, "kind" | "remedy">, Pick<RetakeOptions, "from" | "rollback"> {
  /** Such as "A second run in the same module instance". */
  title: string;
  /** A fresh instance if absent. */
  instance?(): Promise<Code>;
  lastTick?: number;
  /** Runs before each tick, and must leave the run at the tick before that one. */
  beforeTick?(retake: Retake, record: TickRecord): void;
}

/** The run up to the tick at which it departs, or what was thrown outside a step. */
type Departure = { tick: number; bytes: Uint8Array } | { tick: number; thrown: unknown };

async function findDeparture(
  first: FirstRun,
  trial: Trial,
  states: StatesOption,
  work: WorkOptions,
): Promise<Departure | undefined> {
  const { replay, bundle } = first;
  const { from, rollback, lastTick = replay.lastTick } = trial;
  let tick = from?.tick ?? 0;
  try {
    // With live Math, a cache that is cold here computes what the first run had in it.
    const options = { from, rollback, states, liveMath: true, code: false } as const;
    const retake = await Retake.start(scriptOf(replay), (await trial.instance?.()) ?? bundle, options);
    for await (const records of replay.records(tick, lastTick)) {
      for (const record of records) {
        const isStep = record.tick > tick;
        tick = record.tick;
        if (isStep) trial.beforeTick?.(retake, record);
        const isSame = (!isStep || retake.step(record)) && retake.run.hash === record.hash;
        if (rollback) retake.run.confirm(retake.run.failure ? tick - 1 : tick);
        if (isSame) continue;
        retake.run.flagDesync();
        return { tick, bytes: await attachCode(await retake.run.finish(), bundle) };
      }
      await reportProgress(work, tick, lastTick);
    }
    return undefined;
  } catch (thrown) {
    if (isRetickError(thrown, "cancelled")) throw thrown;
    return { tick, thrown };
  }
}

/** What `explain` can say of a run that departs from the first. */
export async function compareRuns(
  reference: Uint8Array,
  other: Uint8Array,
  work: WorkOptions,
): ReturnType<typeof explain> {
  const names = ["the first run", "this one"] as const;
  return explain(await Replay.open(reference), await Replay.open(other), { ...work, names });
}

/** Says so if the trial's restore goes wrong only because it copies constants. */
async function blameConstants(
  { replay, bundle }: FirstRun,
  { kind, from }: Trial,
  tick: number,
  work: WorkOptions,
): Promise<string | undefined> {
  if (kind !== "restore") return undefined;
  const effect = await tryConstants(scriptOf(replay), bundle, [from?.tick ?? tick - 1], tick, work);
  return effect && effect.kept === (await replay.record(tick)).hash ? describeConstants(effect) : undefined;
}

export async function runTrial(
  first: FirstRun,
  trial: Trial,
  work: WorkOptions,
): Promise<Observation | undefined> {
  const { kind, title, remedy } = trial;
  const seen = await findDeparture(first, trial, "keyframes", work);
  if (!seen) return undefined;
  // Keeping states is slow, so it is done only to show what has been found.
  const departure = (await findDeparture(first, trial, { last: 4 }, work)) ?? seen;
  const { tick } = departure;
  if ("thrown" in departure) {
    const { thrown } = departure;
    if (isRetickError(thrown, "unsupported-state"))
      return unsupportedState(thrown.message, thrown.path, tick);
    return { kind, tick, message: `${title} threw at tick ${tick}: ${messageOf(thrown)}`, remedy };
  }
  const { paths, source, stack, excerpt, sentences, outerVariables } = await compareRuns(
    first.bytes,
    departure.bytes,
    work,
  );
  const constants = await blameConstants(first, trial, tick, work);
  const message = [
    `${title} departs from the first run.`,
    sentences[0],
    ...(constants ? [constants] : describeOuterVariables(outerVariables)),
  ].join(" ");
  return {
    kind,
    tick,
    paths,
    source,
    stack,
    excerpt,
    message,
    remedy: constants ? CONSTANT_REMEDY : remedy,
    replay: departure.bytes,
    reference: first.bytes,
  };
}

export function unsupportedState(message: string, path: string | undefined, tick: number): Observation {
  const remedy = "Keep only data in the state, or name the hook that turns it into data.";
  return { kind: "unsupported-state", tick, paths: path === undefined ? [] : [path], message, remedy };
}
