import { isRetickError, type RetickError } from "../../errors.ts";
import type { Seed } from "../../primitives/index.ts";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import {
  type Recording,
  Replay,
  type RunOptions,
  type StatesOption,
  type WorkOptions,
} from "../../replay/index.ts";
import { startDerivedRecording } from "../../replay/recording/start.ts";
import { reportProgress } from "../../replay/work.ts";
import { loadSimulationIn } from "../../simulation/code-source.ts";
import { codeSourceOf, type Simulation, type SimulationBundle } from "../../simulation/index.ts";
import { simulationError } from "../../simulation/stack.ts";
import { spreadEvenly } from "../query/count-differences.ts";
import { CallWatch } from "./call-watch.ts";
import { GapSurvey } from "./gap-survey.ts";
import { withPatches } from "./patch.ts";

export interface PlayPlan extends Pick<RunOptions, "config" | "assets" | "readAsset">, WorkOptions {
  seed: Seed;
  tickCount: number;
  /** From tick 1. After them the bot plays. */
  inputs?: readonly unknown[];
}

/** The run that all the others are compared with. */
export interface FirstRun {
  bundle: SimulationBundle;
  /** Its module instance, with whatever the run left in it. */
  simulation: Simulation;
  bytes: Uint8Array;
  replay: Replay;
  /** On the replay, with the bundle as its code. */
  engine: ReplayEngine;
  survey: GapSurvey;
  /** The ticks at which `survey` took a snapshot, or tried to. */
  snapshotTicks: ReadonlySet<number>;
}

export interface Recorded {
  watch: CallWatch;
  /** Absent if not even the first state could be recorded. */
  first?: FirstRun;
  error?: RetickError;
}

const EVEN_RESTORES = 12;
const TICKS_PER_PAUSE = 32;
/** Up to about this size every state is kept, so that fields can be named even if no replay gives them again. */
const MOST_KEPT_BYTES = 32 * 1024 * 1024;

/** The first ticks have the most special cases. Odd ticks keep the rest out of step with a game's periods. */
function restoreTicks(tickCount: number): Set<number> {
  const spread = spreadEvenly(0, tickCount, EVEN_RESTORES + 1).map((tick, index) => tick + index);
  return new Set([0, 1, 2, 5, ...spread].filter((tick) => tick < tickCount));
}

export async function playBot(
  run: Pick<Recording, "tick" | "step" | "botInput">,
  plan: PlayPlan,
  beforeStep?: () => void,
): Promise<void> {
  const { tickCount, inputs = [] } = plan;
  while (run.tick < tickCount) {
    beforeStep?.();
    run.step(run.tick < inputs.length ? inputs[run.tick] : run.botInput());
    if (run.tick % TICKS_PER_PAUSE === 0) await reportProgress(plan, run.tick, tickCount);
  }
}

/** Records a live run on a fresh module instance, and watches what it calls. */
export async function recordFirstRun(bundle: SimulationBundle, plan: PlayPlan): Promise<Recorded> {
  const watch = new CallWatch();
  const { outside } = watch;
  const { seed, config, assets, readAsset, tickCount } = plan;
  const wanted = restoreTicks(tickCount);
  const started: { simulation?: Simulation; run?: Recording; survey?: GapSurvey } = {};
  const start = async (states: StatesOption): Promise<Recording> => {
    const simulation = await loadSimulationIn(outside, bundle);
    const run = await startDerivedRecording(simulation, {
      seed,
      config,
      assets,
      readAsset,
      outside,
      states,
      auditsAll: true,
      onMachine(machine) {
        watch.machine = machine;
        started.survey = new GapSurvey(machine);
      },
    });
    return Object.assign(started, { simulation, run }).run;
  };

  const error = await withPatches(watch.patches(), async () => {
    let run = await start("all");
    const firstState = await (await Replay.open(run.bytes())).recordedState(0);
    if (firstState!.shown.length * tickCount > MOST_KEPT_BYTES) run = await start("keyframes");
    await playBot(run, plan, () => started.survey!.look(wanted.has(run.tick)));
    started.survey!.look(false);
    return undefined;
  }).catch((thrown: unknown) => {
    if (isRetickError(thrown, "cancelled")) throw thrown;
    const tick = started.run && started.run.tick + 1;
    return simulationError(
      thrown,
      tick ? `at tick ${tick}` : "before its first tick",
      codeSourceOf(bundle).locate,
      tick,
    );
  });

  const { simulation, run, survey } = started;
  if (!simulation || !run || !survey) return { watch, error };
  const bytes = await run.finish();
  const replay = await Replay.open(bytes);
  const engine = new ReplayEngine(replay, { code: bundle });
  return {
    watch,
    error,
    first: { bundle, simulation, bytes, replay, engine, survey, snapshotTicks: wanted },
  };
}
