import { type Change, diffStates } from "../../diff/index.ts";
import { startsOf } from "../../replay/engine/reproduction.ts";
import { isSimulationFault, type Resimulation } from "../../replay/engine/resimulation.ts";
import type { TickRecord, WorkOptions } from "../../replay/index.ts";
import { shownStateOf, type Snapshot } from "../../simulation/index.ts";
import type { DifferenceCount } from "../query/count-differences.ts";
import { counted } from "../shown.ts";
import { borrowsOtherBuild, type Divergence, isReproduced, type Side } from "./side.ts";
import { listed } from "./wording.ts";

/** How far a difference is followed. */
export const SPREAD_TICKS = 120;
const TICKS_AFTER = [1, 2, 5, 10, 30, 60, SPREAD_TICKS];

/** The difference at a tick after the divergence. */
export interface Sample {
  tick: number;
  /** That of the first run. */
  state: Snapshot;
  changes: Change[];
}

/** The states that happened at these ticks, where the file holds them or the run goes on to match them. */
async function statesAt(
  side: Side,
  ticks: readonly number[],
  work: WorkOptions,
): Promise<(Snapshot | undefined)[]> {
  const states: (Snapshot | undefined)[] = [];
  for (const tick of ticks) states.push(await side.replay.recordedState(tick));
  if (!isReproduced(side)) return states;
  const { engine, script } = side.reproduction;
  const onTick = (run: Resimulation, record: TickRecord): boolean => {
    const index = ticks.indexOf(record.tick);
    if (index < 0) return false;
    if (run.matches(record) === false) return true;
    states[index] ??= run.capture(false);
    return false;
  };
  for (const from of startsOf(side.reproduction)) {
    if (!states.includes(undefined)) break;
    await engine
      .run({ script, from, to: ticks[states.lastIndexOf(undefined)], onTick, work })
      .catch((error: unknown) => {
        if (!isSimulationFault(error)) throw error;
      });
  }
  if (!borrowsOtherBuild(side)) return states;
  for (const [index, tick] of ticks.entries())
    if (states[index]?.hash !== (await engine.trueHash(await script.record(tick), work)))
      states[index] = undefined;
  return states;
}

export async function sampleSpread(
  { sides, tick, comparison }: Divergence,
  work: WorkOptions,
): Promise<Sample[]> {
  // Of a run that does not reproduce, only the recorded states are true.
  const known = TICKS_AFTER.map((distance) =>
    sides.reduce(
      (at, side) => (isReproduced(side) ? at : (side.replay.recordedTickAfter(at - 1) ?? Infinity)),
      tick + distance,
    ),
  );
  const ticks = [...new Set(known)].filter((at) => at <= comparison.lastTick);
  const [ofA, ofB] = [await statesAt(sides[0], ticks, work), await statesAt(sides[1], ticks, work)];
  return ticks.flatMap((at, index) => {
    const [a, b] = [ofA[index], ofB[index]];
    return a && b ? { tick: at, state: a, changes: diffStates(shownStateOf(a), shownStateOf(b)) } : [];
  });
}

function describeEnding({ comparison }: Divergence): string {
  const { divergentRanges, lastEqualTick, narrowedTick, caveats } = comparison;
  const [first, next] = divergentRanges;
  const isExactAt = (tick: number): boolean => caveats.length === 0 && tick <= narrowedTick;
  if (lastEqualTick < first.lastTick) return "The runs never agree again.";
  const when = isExactAt(first.lastTick + 1) ? "after" : "some time after";
  const again = next
    ? `, and diverge again ${isExactAt(next.firstTick) ? "at" : "by"} tick ${next.firstTick}`
    : "";
  return `The runs agree again ${when} tick ${first.lastTick}${again}.`;
}

export function describeSpread(spread: readonly DifferenceCount[], divergence: Divergence): string[] {
  const { comparison, tick } = divergence;
  if (comparison.firstDivergentTick === null || tick >= comparison.lastTick) return [];
  const steps = spread.filter(
    ({ changeCount }, index) => index === spread.length - 1 || changeCount !== spread[index - 1]?.changeCount,
  );
  const counts = steps
    .filter(({ changeCount }) => changeCount > 0)
    .map((step) => `${counted(step.changeCount, "field")} at tick ${step.tick}`);
  return [
    ...(counts.length > 0 ? [`After that, the difference covers ${listed(counts)}.`] : []),
    describeEnding(divergence),
  ];
}
