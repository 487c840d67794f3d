// The comparison of two runs of which at least one was imported from a dump. It visits only the ticks that the dump
// has. Two dumps are compared by their hashes. A dump's hash says nothing about a recorded run's, so for such a pair
// both states are fetched and compared by value.
import type { NamedRun } from "../borrow-code.ts";
import type { Tally } from "../compare.ts";
import type { NarrowOptions, RunPair } from "../narrow-comparison.ts";
import type { Replay } from "../reading/replay.ts";
import { trueFrames } from "../true-frames.ts";
import { reportProgress, type WorkOptions } from "../work.ts";
import { inOneForm } from "./dump-form.ts";

export const isImported = ({ engine }: NamedRun): boolean => engine.replay.header.imported !== undefined;

async function hashesByTick(
  replay: Replay,
  firstTick: number,
  lastTick: number,
): Promise<Map<number, number | undefined>> {
  const found = new Map<number, number | undefined>();
  for await (const batch of replay.hashes(firstTick, lastTick))
    batch.hashes.forEach((hash, index) => found.set(batch.firstTick + index, hash));
  return found;
}

/** Undefined where the recorded run's state cannot be had, or no hash confirms it. */
async function isSameByValue(runs: RunPair, tick: number, work: WorkOptions): Promise<boolean | undefined> {
  const frames = await trueFrames(runs, tick, work);
  if (!frames) return undefined;
  for (const [side, { status, snapshot }] of frames.entries()) {
    const { engine } = runs[side];
    if (
      status === "unverified" &&
      snapshot.hash !== (await engine.trueHash(await engine.replay.record(tick), work))
    )
      return undefined;
  }
  return inOneForm(frames[0].shown, frames[1].shown).isSame;
}

/** Compares the tally's range, and gives the tick up to which `onDivergentTick` was told of each difference. */
export async function compareImported(tally: Tally, runs: RunPair, options: NarrowOptions): Promise<number> {
  const { firstTick, lastTick } = tally;
  const [dump, other] = (isImported(runs[0]) ? runs : runs.toReversed()).map(({ engine }) => engine.replay);
  let narrowedTick = lastTick;
  for await (const { firstTick: start, hashes } of dump.hashes(firstTick, lastTick)) {
    const ofOther = other.header.imported && (await hashesByTick(other, start, start + hashes.length - 1));
    for (const [index, hash] of hashes.entries()) {
      const tick = start + index;
      if (hash === undefined) continue;
      const onProgress = (): Promise<void> =>
        reportProgress(options, tick - firstTick, lastTick + 1 - firstTick);
      let otherHash = ofOther?.get(tick);
      if (!ofOther) {
        if (tick > narrowedTick) return narrowedTick;
        const isSame = await isSameByValue(runs, tick, { onProgress });
        if (isSame !== undefined) otherHash = isSame ? hash : ~hash;
        await onProgress();
      }
      const range = tally.add(tick, hash, otherHash);
      if (range && tick <= narrowedTick && (await options.onDivergentTick?.(tick, range)))
        narrowedTick = tick;
    }
    await reportProgress(options, start - firstTick, lastTick + 1 - firstTick);
  }
  return narrowedTick;
}

/** Why some ticks of such a pair cannot be compared, as the end of a sentence. */
function reasonForSkipping(runs: RunPair, tally: Tally): string {
  const recorded = runs.find((run) => !isImported(run));
  if (!recorded || tally.firstSkippedTick === Infinity) return "a dump lacks them";
  const lack = recorded.engine.canSimulate
    ? "does not reproduce them"
    : "holds neither their states nor the code to simulate them";
  return `the dump lacks them, or ${recorded.name} ${lack}`;
}

export function caveatsOnImported(runs: RunPair, tally: Tally): string[] {
  const { firstTick, lastTick, comparedTickCount, firstDivergentTick, lastSameTick } = tally.result;
  const reason = reasonForSkipping(runs, tally);
  if (firstDivergentTick === null) {
    const tickCount = lastTick + 1 - firstTick;
    return comparedTickCount >= tickCount
      ? []
      : [
          `Of the ${tickCount} ticks from ${firstTick} to ${lastTick}, ${tickCount - comparedTickCount} were not compared, since ${reason}. The runs may differ there.`,
        ];
  }
  const earliest = (lastSameTick ?? firstTick - 1) + 1;
  if (earliest < firstDivergentTick)
    return [
      `The runs may have diverged as early as tick ${earliest}. The ticks from there up to ${firstDivergentTick} were not compared, since ${reason}.`,
    ];
  const hasSkipped =
    tally.firstSkippedTick < Infinity || runs.some(({ engine }) => engine.replay.tickRanges.length > 1);
  return hasSkipped ? [`Some ticks were not compared, since ${reason}.`] : [];
}
