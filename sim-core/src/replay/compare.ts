import { equalBytes } from "../bits/equal-bytes.ts";
import { encodeInert } from "../simulation/snapshot.ts";
import type { Player } from "./player.ts";
import type { Replay } from "./reading/replay.ts";
import type { TickRange } from "./tick-record.ts";
import { reportProgress, type WorkOptions } from "./work.ts";

/** `firstTick` to `lastTick` are the ticks that both runs have and have confirmed; there may be none. */
export interface Comparison extends TickRange {
  /** The ticks for which both runs have a hash. */
  comparedTickCount: number;
  /** The first tick whose hashes differ. Where hashes are thinned, the states may have parted before it. */
  firstDivergentTick: number | null;
  /** The last tick before that one whose hashes are equal. */
  lastSameTick: number | null;
  /** Runs can come together again, so there may be several. */
  divergentRanges: TickRange[];
  /** The names of the assets that differ, or that only one run has. */
  differingAssets: string[];
  notices: string[];
}

async function findDifferingAssets(a: Replay, b: Replay): Promise<string[]> {
  const [ofA, ofB] = [await a.assets(), await b.assets()];
  return [...new Set([...ofA.keys(), ...ofB.keys()])].filter((name) => {
    const [left, right] = [ofA.get(name), ofB.get(name)];
    return !left || !right || !equalBytes(left, right);
  });
}

function noticesOn(label: string, { confirmedTick, lastTick, damage, failure }: Replay): string[] {
  return [
    confirmedTick < lastTick &&
      `Run ${label} did not confirm its ticks after ${confirmedTick}, so they are not compared.`,
    failure && `Run ${label} threw at tick ${failure.tick}: ${failure.message}`,
    damage && `Run ${label}: ${damage}`,
  ].filter((notice) => typeof notice === "string");
}

function noticesOnPair(a: Replay, b: Replay, { differingAssets, comparedTickCount }: Comparison): string[] {
  const [ofA, ofB] = [a.header, b.header];
  const span = ({ firstTick, lastTick }: Replay): string => `${firstTick} to ${lastTick}`;
  return [
    ...differingAssets.map((name) => `The asset "${name}" differs between the runs.`),
    ofA.name !== ofB.name && `The runs are of different simulations, "${ofA.name}" and "${ofB.name}".`,
    ofA.codeHash && ofB.codeHash && ofA.codeHash !== ofB.codeHash
      ? "The runs were recorded with different builds."
      : false,
    String(ofA.seed) !== String(ofB.seed) && `The seeds differ: ${ofA.seed} and ${ofB.seed}.`,
    !equalBytes(encodeInert(ofA.config), encodeInert(ofB.config)) && "The configs differ.",
    span(a) !== span(b) && `The runs differ in length: A has ticks ${span(a)}, and B has ${span(b)}.`,
    ...noticesOn("A", a),
    ...noticesOn("B", b),
    comparedTickCount === 0 && "The runs have no hashed tick in common, so nothing was compared.",
  ].filter((notice) => typeof notice === "string");
}

/** Calls back for each tick of the range with both runs' hashes, whose chunks need not line up. */
async function forEachHashPair(
  a: Replay,
  b: Replay,
  { firstTick, lastTick }: TickRange,
  visit: (tick: number, hashA: number | undefined, hashB: number | undefined) => void,
  work?: WorkOptions,
): Promise<void> {
  const batchesOfB = b.hashes(firstTick, lastTick);
  let batchOfB = { firstTick, hashes: [] as (number | undefined)[] };
  for await (const batch of a.hashes(firstTick, lastTick)) {
    for (let at = 0; at < batch.hashes.length; at++) {
      const tick = batch.firstTick + at;
      if (tick >= batchOfB.firstTick + batchOfB.hashes.length)
        batchOfB = (await batchesOfB.next()).value as typeof batchOfB;
      visit(tick, batch.hashes[at], batchOfB.hashes[tick - batchOfB.firstTick]);
    }
    await reportProgress(work, batch.firstTick + batch.hashes.length - firstTick, lastTick - firstTick + 1);
  }
}

/** Compares two runs by their recorded hashes. No code runs. */
export async function compareReplays(a: Replay, b: Replay, work?: WorkOptions): Promise<Comparison> {
  const comparison: Comparison = {
    firstTick: Math.max(a.firstTick, b.firstTick),
    lastTick: Math.min(a.confirmedTick, b.confirmedTick),
    comparedTickCount: 0,
    firstDivergentTick: null,
    lastSameTick: null,
    divergentRanges: [],
    differingAssets: await findDifferingAssets(a, b),
    notices: [],
  };
  let open: TickRange | undefined;
  const visit = (tick: number, hashA: number | undefined, hashB: number | undefined): void => {
    if (hashA === undefined || hashB === undefined) return;
    comparison.comparedTickCount++;
    if (hashA === hashB) {
      open = undefined;
      if (comparison.firstDivergentTick === null) comparison.lastSameTick = tick;
    } else if (open) open.lastTick = tick;
    else {
      comparison.firstDivergentTick ??= tick;
      comparison.divergentRanges.push((open = { firstTick: tick, lastTick: tick }));
    }
  };
  await forEachHashPair(a, b, comparison, visit, work);
  comparison.notices = noticesOnPair(a, b, comparison);
  return comparison;
}

/**
 * The first tick whose states differ. Where hashes are thinned, it re-simulates the gap before the first
 * that differs, and relies on that only if both runs then reach their recorded hash. If none differs, it
 * searches the ticks after the last hash. It moves the players.
 */
export async function findFirstDivergence(
  a: Player,
  b: Player,
  comparison: Comparison,
): Promise<number | null> {
  const { firstDivergentTick, lastSameTick, firstTick, lastTick } = comparison;
  const gapStart = lastSameTick === null ? firstTick : lastSameTick + 1;
  if (gapStart === firstDivergentTick || !a.canSimulate || !b.canSimulate) return firstDivergentTick;
  let found: number | undefined;
  for (let tick = gapStart; tick <= (firstDivergentTick ?? lastTick); tick++) {
    const frames = [await a.seek(tick), await b.seek(tick)];
    if (frames.some(({ status }) => status === "mismatch")) return firstDivergentTick;
    if (frames[0].snapshot.hash !== frames[1].snapshot.hash) found ??= tick;
  }
  return found ?? firstDivergentTick;
}
