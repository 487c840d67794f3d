import { type Reproduction, startsOf } from "../../replay/engine/reproduction.ts";
import { isSimulationFault, type Resimulation } from "../../replay/engine/resimulation.ts";
import type { WorkOptions } from "../../replay/index.ts";
import type { AmbientHandler } from "../../simulation/ambient/handler.ts";
import type { Snapshot } from "../../simulation/index.ts";
import type { Machine } from "../../simulation/machine.ts";
import type { AmbientPhase } from "../../simulation/ambient/portable.ts";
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
  { engine, script, tick, result }: Reproduction,
  code: TracedCode,
  from: Snapshot | undefined,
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
    const end = await engine.run({ script, code, from, to: tick, intercept, onTick, work });
    const isSameRun = result === "threw" || end.hash() === result;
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
