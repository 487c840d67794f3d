import {
  isSimulationFault,
  type ReplayStart,
  Resimulation,
  type ResimulationOptions,
} from "../replay/playing/resimulation.ts";
import type { Replay, TickRecord } from "../replay/index.ts";
import { reportProgress, type WorkOptions } from "../replay/work.ts";
import type { Code } from "../simulation/index.ts";

export interface AnalysisOptions extends WorkOptions {
  /** Used in place of the replay's own code. */
  code?: Code;
}

/** All that a run is given: a replay's own, or an altered one for an experiment. */
export interface Script extends ReplayStart {
  records(firstTick: number, lastTick: number): AsyncIterable<TickRecord[]>;
}

/** The tick after the last one counts too, if the run threw in it. */
export function scriptOf(replay: Replay): Script {
  const { failure } = replay;
  return {
    header: replay.header,
    assets: () => replay.assets(),
    setupAmbient: () => replay.setupAmbient(),
    recordedState: (tick) => replay.recordedState(tick),
    record: async (tick) => (tick === failure?.tick ? failure.record : replay.record(tick)),
    async *records(firstTick, lastTick) {
      const lastWhole = Math.min(lastTick, replay.lastTick);
      if (firstTick <= lastWhole) yield* replay.records(firstTick, lastWhole);
      if (failure && firstTick <= failure.tick && failure.tick <= lastTick) yield [failure.record];
    },
  };
}

export async function recordsOf(script: Script, firstTick: number, lastTick: number): Promise<TickRecord[]> {
  const batches: TickRecord[][] = [];
  for await (const batch of script.records(firstTick, lastTick)) batches.push(batch);
  return batches.flat();
}

export interface PlayOptions extends ResimulationOptions {
  to: number;
  work?: WorkOptions;
  /** Called for the tick that the run starts at too. `true` ends the run there. */
  onTick?(run: Resimulation, record: TickRecord): boolean | void;
  /** Called between batches of ticks, and waited for. */
  onPause?(): unknown;
}

/** Runs a script on a fresh module instance. */
export async function play(script: Script, code: Code, options: PlayOptions): Promise<Resimulation> {
  const { to, onTick, work } = options;
  const run = await Resimulation.start(script, code, options);
  const startTick = run.tick;
  if (onTick?.(run, await script.record(startTick))) return run;
  for await (const records of script.records(startTick + 1, to)) {
    for (const record of records) {
      run.step(record);
      if (onTick?.(run, record)) return run;
    }
    await options.onPause?.();
    await reportProgress(work, run.tick - startTick, to - startTick);
  }
  return run;
}

/** A tick's hash, or that its step threw. */
export type Outcome = number | "threw";

/** The outcome of the tick `to`; undefined if the run does not get that far. */
export async function outcomeOf(
  script: Script,
  code: Code,
  options: PlayOptions,
  measure = (run: Resimulation): number => run.hash(),
): Promise<Outcome | undefined> {
  try {
    return measure(await play(script, code, options));
  } catch (error) {
    if (!isSimulationFault(error)) throw error;
    return (error.tick ?? options.to) === options.to ? "threw" : undefined;
  }
}
