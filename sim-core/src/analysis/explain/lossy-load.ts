// A restored run can diverge for two reasons: the game keeps state in a module, or `save` and `load` lose a part of
// the state. Saving and at once loading again, in the middle of an unbroken run, leaves the modules as they are.
// If that changes the run, the hooks are at fault.
import type { ReplayEngine, TickResult } from "../../replay/engine/engine.ts";
import type { Resimulation } from "../../replay/engine/resimulation.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { restoresBefore } from "./constant-verdict.ts";
import type { Verdict } from "./explanation.ts";
import { LOAD_REMEDY } from "./remedies.ts";
import type { Side } from "./side.ts";

export const LOSSY_LOAD =
  "`save` and `load` lose something: saving and at once loading again changes the run, with its modules left as they are.";

/** How `tick` comes out after such round trips, if that is not as it does without them. */
export async function resultAfterRoundTrips(
  engine: ReplayEngine,
  restoreTicks: readonly number[],
  tick: number,
  work: WorkOptions,
): Promise<TickResult | undefined> {
  let hasLoad = false;
  const ticks = new Set(restoreTicks);
  const onTick = (run: Resimulation): boolean => {
    hasLoad = run.machine.simulation.load !== undefined && engine.replay.header.snapshots;
    const snapshot = hasLoad && ticks.has(run.tick) ? run.capture() : undefined;
    if (snapshot && run.machine.canRestore(snapshot)) run.restore(snapshot);
    return !hasLoad;
  };
  const result = await engine.resultOf({ to: tick, onTick, work });
  return hasLoad && result !== (await engine.resultOf({ to: tick, work })) ? result : undefined;
}

/** Whether a run's rollbacks, or its start from a snapshot, give its state at `tick` through the hooks alone. */
export async function lossyLoadVerdict(
  sides: readonly Side[],
  tick: number,
  work: WorkOptions,
): Promise<Verdict | undefined> {
  for (const side of sides) {
    const { rollbackTicks, sentence } = await restoresBefore(side, tick);
    const { firstTick, header } = side.replay;
    // A run that began from a snapshot cannot be played without that restore, but one that began earlier can.
    const whole = header.startsWithInit ? side : sides.find(({ replay }) => replay.firstTick < firstTick);
    const ticks = header.startsWithInit ? rollbackTicks : [firstTick, ...rollbackTicks];
    if (!sentence || !whole?.reproduction || ticks.length === 0 || side.result === undefined) continue;
    if ((await resultAfterRoundTrips(whole.reproduction.engine, ticks, tick, work)) === side.result)
      return {
        cause: "hidden-state",
        run: side.label,
        sentences: [LOSSY_LOAD, sentence],
        remedy: LOAD_REMEDY,
      };
  }
  return undefined;
}
