import type { WorkOptions } from "../../replay/index.ts";
import { type Resimulation, isSimulationFault } from "../../replay/playing/resimulation.ts";
import type { AmbientHandler } from "../../simulation/ambient/handler.ts";
import type { Machine } from "../../simulation/machine.ts";
import type { AmbientPhase } from "../../simulation/ambient/portable.ts";
import { play } from "../play.ts";
import { type Reproduction, type Start, startsOf } from "../reproduce.ts";
import type { TraceObserver } from "./site.ts";
import type { TracedCode } from "./traced-code.ts";

export interface Traced<Observer> {
  observer: Observer;
  /** After the tick. */
  machine: Machine;
}

/** Gets the machine as the step is about to begin; for `init` there is none yet. */
type ObserverMaker<Observer> = (machine: Machine | undefined) => Observer;

async function traceFrom<Observer extends TraceObserver>(
  { script, tick, outcome }: Reproduction,
  code: TracedCode,
  from: Start,
  makeObserver: ObserverMaker<Observer>,
  work: WorkOptions,
): Promise<Traced<Observer> | undefined> {
  let run: Resimulation | undefined;
  let observer: Observer | undefined;
  // The handler of a tick is asked for after its outside write and just before its step.
  const intercept = (handler: AmbientHandler, phase: AmbientPhase): AmbientHandler => {
    if (phase === (tick === 0 ? "loading" : tick))
      code.probes.observe([(observer = makeObserver(run?.machine))]);
    return handler;
  };
  const onTick = (running: Resimulation): void => {
    run = running;
    code.probes.observe(undefined);
  };
  try {
    const end = await play(script, code, { from, to: tick, intercept, onTick, work });
    const isSameRun = outcome === "threw" || end.hash() === outcome;
    return isSameRun && observer ? { observer, machine: end.machine } : undefined;
  } catch (error) {
    if (!isSimulationFault(error)) throw error;
    return undefined;
  } finally {
    code.probes.observe(undefined);
  }
}

/** Runs a tick again with probes. It gives nothing unless the tick comes out as it did without them. */
export async function traceTick<Observer extends TraceObserver>(
  reproduction: Reproduction,
  code: TracedCode,
  makeObserver: ObserverMaker<Observer>,
  work: WorkOptions,
): Promise<Traced<Observer> | undefined> {
  for (const start of startsOf(reproduction)) {
    const traced = await traceFrom(reproduction, code, start, makeObserver, work);
    if (traced) return traced;
  }
  return undefined;
}
