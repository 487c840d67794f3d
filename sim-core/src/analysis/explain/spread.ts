import type { WorkOptions } from "../../replay/index.ts";
import { countDifferences, type DifferenceCount } from "../query/count-differences.ts";
import { counted } from "../shown.ts";
import { type Divergence, isReproduced } from "./side.ts";
import { listed } from "./wording.ts";

const TICKS_AFTER = [1, 2, 5, 10, 30, 60, 120];

export async function measureSpread(
  { sides, tick, comparison }: Divergence,
  work: WorkOptions,
): Promise<DifferenceCount[]> {
  const [a, b] = sides;
  // Of a run that does not reproduce, only the recorded states are true.
  const known = TICKS_AFTER.map((distance) =>
    sides.reduce(
      (at, side) => (isReproduced(side) ? at : (side.replay.recordedTickAfter(at - 1) ?? Infinity)),
      tick + distance,
    ),
  );
  const ticks = [...new Set(known)].filter((at) => at <= comparison.lastTick);
  const { onProgress, signal } = work;
  const codes = { code: a.reproduction?.code, codeB: b.reproduction?.code };
  return countDifferences(a.replay, b.replay, { ...codes, ticks, onProgress, signal });
}

export function describeSpread(
  spread: readonly DifferenceCount[],
  { sides, comparison, tick }: Divergence,
): string[] {
  const [first, next] = comparison.divergentRanges;
  if (!first || tick >= comparison.lastTick) return [];
  const steps = spread.filter(
    ({ changeCount }, index) => index === spread.length - 1 || changeCount !== spread[index - 1]?.changeCount,
  );
  const counts = steps
    .filter(({ changeCount }) => changeCount > 0)
    .map((step) => `${counted(step.changeCount, "field")} at tick ${step.tick}`);
  const again = next ? `, and part again at tick ${next.firstTick}` : "";
  const hashEvery = Math.max(...sides.map(({ replay }) => replay.header.hashEvery));
  const ending =
    first.lastTick + hashEvery <= comparison.lastTick
      ? `The runs come together after tick ${first.lastTick}${again}.`
      : "The runs never come together again.";
  return [...(counts.length > 0 ? [`After that, the difference covers ${listed(counts)}.`] : []), ending];
}
