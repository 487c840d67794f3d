import { isRetickError } from "../../errors.ts";
import { Random } from "../../primitives/index.ts";
import { recordsOf, scriptOf } from "../../replay/engine/script.ts";
import { Replay, type TickRecord, type WorkOptions } from "../../replay/index.ts";
import { SceneRecorder } from "../../simulation/drawing.ts";
import type { Code, Snapshot } from "../../simulation/index.ts";
import { Rerecording, withLiveMath } from "../rerecording.ts";
import { type FirstRun, playBot, type PlayPlan } from "./first-run.ts";
import type { Trial } from "./trial.ts";

/** How far a restored run steps on. A restore can look right and still go wrong hundreds of ticks later. */
const RESTORED_TICKS = 1200;
const MAX_RELAY_TICKS = 2000;
const MAX_PREDICTED_TICKS = 8;
const ROLLBACK_EVERY = 5;
const FRESH_RUN_EVERY = 10;

const RERUN_REMEDY =
  "Keep counters, caches and pools in the state, or reset them in `init`. A module variable or a global keeps its value from one run to the next.";
const DRAW_REMEDY =
  "`draw` must not change anything. Copy a list before sorting it, and keep animation out of the state.";
const RESTORE_REMEDY =
  "A snapshot must hold everything that a step reads. Move module variables and caches into the state, or into `save` " +
  "and `load`, and check that those two lose nothing. If the game never restores a state, set `snapshots: false`.";

const ignoreUnlessCancelled = (error: unknown): void => {
  if (isRetickError(error, "cancelled")) throw error;
};

/** An instance that has played another game, whose leftovers the same seed would not show. */
function otherSeedTrial(
  { bundle, replay }: FirstRun,
  plan: PlayPlan,
): Pick<Trial, "instance" | "historyUpTo"> {
  let other: Rerecording | void;
  const seed = Random.stream(plan.seed, "another game").nextU32();
  const options = { seed, liveMath: true, code: false } as const;
  const instance = async (): Promise<Code> => {
    other = await Rerecording.start(scriptOf(replay), bundle, options).catch(ignoreUnlessCancelled);
    if (!other) return bundle;
    const inputs = other.simulation.bot ? [] : plan.inputs;
    const tickCount = Math.min(replay.lastTick, RESTORED_TICKS);
    await playBot(other.run, { ...plan, inputs, tickCount }).catch(ignoreUnlessCancelled);
    return other.simulation;
  };
  const historyUpTo: Trial["historyUpTo"] = async () => {
    const earlier = other ? [await Replay.open(await other.run.finish())] : [];
    return { receiver: { earlierRuns: earlier.map(scriptOf) }, splitTick: 0 };
  };
  return { instance, historyUpTo };
}

function draw({ simulation, run }: Rerecording): void {
  try {
    simulation.draw?.(run.state, new SceneRecorder());
  } catch {
    // A picture that fails makes no peers diverge.
  }
}

export function* rerunTrials(first: FirstRun, plan: PlayPlan, runCount: number): Generator<Trial> {
  const rerun = { kind: "rerun", remedy: RERUN_REMEDY } as const;
  for (let number = 2; number <= runCount; number++) {
    yield {
      ...rerun,
      title: `Run ${number} in one module instance`,
      instance: async () => first.simulation,
      historyUpTo: async () => ({
        receiver: { earlierRuns: Array(number - 1).fill(first.engine.script) },
        splitTick: 0,
      }),
    };
    if (number % FRESH_RUN_EVERY === 2)
      yield {
        ...rerun,
        title: "A run in a fresh module instance",
        historyUpTo: async () => ({ receiver: {} }),
      };
  }
  if (first.simulation.draw)
    yield {
      kind: "rerun",
      title: "A run that draws each tick",
      remedy: DRAW_REMEDY,
      beforeTick: draw,
      historyUpTo: async () => ({ receiver: { hooksAfter: () => ["draw"] } }),
    };
  // `setup` runs once for each instance, and may well depend on the seed.
  if (first.simulation.setup) return;
  yield {
    ...rerun,
    title: "A run after one with another seed",
    ...otherSeedTrial(first, plan),
  };
}

export function restoreTrial({ replay }: FirstRun, from: Snapshot, index = 1): Trial {
  const lastTick = index % 4 === 0 ? replay.lastTick : Math.min(replay.lastTick, from.tick + RESTORED_TICKS);
  return {
    kind: "restore",
    title: `A fresh module instance, restored at tick ${from.tick},`,
    remedy: RESTORE_REMEDY,
    from,
    lastTick,
    historyUpTo: async () => ({ receiver: { from }, splitTick: from.tick + 1 }),
  };
}

/**
 * Two instances take turns, each from the other's last state, which tries a restore at every tick for the
 * price of one run. Gives the state whose restore went wrong.
 */
export async function findBadHandover(
  { replay, engine }: FirstRun,
  work: WorkOptions,
): Promise<Snapshot | undefined> {
  const intercept = replay.header.ambient === "record" ? withLiveMath : undefined;
  const runs = [await engine.start({ intercept }), await engine.start({ intercept })];
  let state = runs[0].capture();
  let next = state;
  const step = (record: TickRecord): void => {
    const run = runs[record.tick % 2];
    run.restore((state = next));
    run.step({ ...record, write: undefined });
    next = run.capture();
  };
  const to = Math.min(replay.lastTick, MAX_RELAY_TICKS);
  try {
    const onTick = (_: unknown, { hash }: TickRecord): boolean => next.hash !== hash;
    if (await engine.advance({ tick: state.tick, step }, { to, onTick, work })) return state;
  } catch (error) {
    ignoreUnlessCancelled(error);
    return state;
  }
  return undefined;
}

/** Before some ticks, steps a few ticks with the inputs of other ticks, and rolls back. */
export async function rollbackTrial({ replay }: FirstRun): Promise<Trial> {
  const records = await recordsOf(scriptOf(replay), 1, Math.min(replay.lastTick, RESTORED_TICKS));
  const predictions = new Map<number, TickRecord[]>();
  const beforeTick = (rerecording: Rerecording, { tick, ambient }: TickRecord): void => {
    const random = Random.stream(tick, "prediction");
    if (random.nextInt(ROLLBACK_EVERY) > 0) return;
    const predicted = Array.from({ length: random.rangeInclusive(1, MAX_PREDICTED_TICKS) }, (_, count) => ({
      ...{ tick: tick + count, input: random.pick(records).input, ambient, hash: undefined, marks: [] },
    }));
    predictions.set(tick - 1, predicted);
    // A wrong input may make the step throw, which a rollback takes back as well.
    for (const record of predicted) if (!rerecording.run.failure) rerecording.step(record);
    rerecording.run.rollback(tick - 1);
  };
  return {
    kind: "restore",
    title: "A run that rolls back from wrong predictions",
    remedy: RESTORE_REMEDY,
    rollback: true,
    beforeTick,
    historyUpTo: async () => ({
      receiver: { predictionsAfter: (tick) => predictions.get(tick) },
      splitTick: predictions.size > 0 ? [...predictions.keys()].at(-1)! + 1 : undefined,
    }),
  };
}
