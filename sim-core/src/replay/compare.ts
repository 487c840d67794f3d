import { equalBytes } from "../bits/equal-bytes.ts";
import { encodeInert } from "../simulation/snapshot.ts";
import type { ReplayHeader } from "./format/header.ts";
import type { Replay } from "./reading/replay.ts";
import type { HashBatch } from "./reading/tick-store.ts";
import type { TickRange } from "./tick-record.ts";
import { reportProgress, type WorkOptions } from "./work.ts";

/** `firstTick` to `lastTick` are the ticks that both runs have and have confirmed; there may be none. */
export interface Comparison extends TickRange {
  /** The ticks for which both runs have a hash. */
  comparedTickCount: number;
  /** The first tick whose hashes differ. Where hashes are sparse, the states may have diverged before it. */
  firstDivergentTick: number | null;
  /** The last tick before that one whose hashes are equal. */
  lastSameTick: number | null;
  /** Runs can come together again, so there may be several. */
  divergentRanges: TickRange[];
  /** The names of the assets that differ, or that only one run has. */
  differingAssets: string[];
  notices: string[];
}

export const ALL_TICKS: TickRange = { firstTick: 0, lastTick: Infinity };

/** Gathers pairs of hashes, in the order of their ticks, into ranges. */
export class Tally {
  readonly firstTick: number;
  readonly lastTick: number;
  lastSameTick: number | null = null;
  lastEqualTick = -1;
  /** The first tick for which a hash was missing. */
  firstSkippedTick = Infinity;
  private comparedTickCount = 0;
  private readonly ranges: TickRange[] = [];
  private open: TickRange | undefined;

  constructor({ firstTick, lastTick }: TickRange) {
    this.firstTick = firstTick;
    this.lastTick = lastTick;
  }

  get result(): Omit<Comparison, "differingAssets" | "notices"> {
    const { firstTick, lastTick, comparedTickCount, lastSameTick, ranges } = this;
    const firstDivergentTick = ranges.at(0)?.firstTick ?? null;
    return {
      firstTick,
      lastTick,
      comparedTickCount,
      firstDivergentTick,
      lastSameTick,
      divergentRanges: ranges,
    };
  }

  /** Gives the tick's range if the hashes differ. A tick with a missing hash does not end a range. */
  add(tick: number, hashA: number | undefined, hashB: number | undefined): TickRange | undefined {
    if (hashA === undefined || hashB === undefined) {
      this.firstSkippedTick = Math.min(this.firstSkippedTick, tick);
      return undefined;
    }
    this.comparedTickCount++;
    if (hashA === hashB) {
      this.open = undefined;
      this.lastEqualTick = tick;
      if (this.ranges.length === 0) this.lastSameTick = tick;
    } else if (this.open) this.open.lastTick = tick;
    else this.ranges.push((this.open = { firstTick: tick, lastTick: tick }));
    return this.open;
  }
}

/** The ticks that both runs have, final or not. It ends before it begins if there are none. */
export function sharedTicks(a: TickRange, b: TickRange): TickRange {
  return { firstTick: Math.max(a.firstTick, b.firstTick), lastTick: Math.min(a.lastTick, b.lastTick) };
}

async function findDifferingAssets(a: Replay, b: Replay): Promise<string[]> {
  const [ofA, ofB] = [await a.assets(), await b.assets()];
  return [...new Set([...ofA.keys(), ...ofB.keys()])].filter((name) => {
    const [left, right] = [ofA.get(name), ofB.get(name)];
    return !left || !right || !equalBytes(left, right);
  });
}

const describeUnconfirmed = (label: string, { confirmedTick, lastTick }: Replay): string | false =>
  confirmedTick < lastTick &&
  `Run ${label} did not confirm its ticks after ${confirmedTick}, so a difference there may be a misprediction.`;

function describeLengths(a: Replay, b: Replay, [labelA, labelB]: readonly [string, string]): string | false {
  const span = ({ firstTick, lastTick }: Replay): string => `${firstTick} to ${lastTick}`;
  return (
    span(a) !== span(b) &&
    `The runs differ in length: ${labelA} has ticks ${span(a)}, and ${labelB} has ${span(b)}.`
  );
}

/** Leaves out what holds for nearly any two running games: their ends differ, and their last ticks are predictions. */
export function withoutNoticesOnEnds(notices: readonly string[], a: Replay, b: Replay): string[] {
  const onEnds = [
    describeLengths(a, b, ["A", "B"]),
    describeUnconfirmed("A", a),
    describeUnconfirmed("B", b),
  ];
  return notices.filter((notice) => !onEnds.includes(notice));
}

function noticesOn(label: string, replay: Replay): string[] {
  const { damage, failure } = replay;
  return [
    describeUnconfirmed(label, replay),
    failure && `Run ${label} threw at tick ${failure.tick}: ${failure.message}`,
    damage && `Run ${label}: ${damage}`,
  ].filter((notice) => typeof notice === "string");
}

/** Whether both runs threw in the same step, from final states, and not the same error. */
export function throwDifferently(a: Replay, b: Replay): boolean {
  const [ofA, ofB] = [a, b].map((run) => (run.confirmedTick < run.lastTick ? undefined : run.failure));
  return (
    ofA !== undefined && ofA.tick === ofB?.tick && (ofA.name !== ofB.name || ofA.message !== ofB.message)
  );
}

/** What the files say about two runs, apart from their hashes. */
export function describePair(
  a: Replay,
  b: Replay,
  differingAssets: readonly string[],
  [labelA, labelB]: readonly [string, string] = ["A", "B"],
): string[] {
  const [ofA, ofB] = [a.header, b.header];
  const fixedPaths = ({ imported }: ReplayHeader): string => imported!.fixed.toSorted().join(", ") || "none";
  const onSetup = [
    ...differingAssets.map((name) => `The asset "${name}" differs between the runs.`),
    ofA.name !== ofB.name && `The runs are of different simulations, "${ofA.name}" and "${ofB.name}".`,
    ofA.codeHash && ofB.codeHash && ofA.codeHash !== ofB.codeHash
      ? "The runs were recorded with different builds."
      : false,
    String(ofA.seed) !== String(ofB.seed) && `The seeds differ: ${ofA.seed} and ${ofB.seed}.`,
    !equalBytes(encodeInert(ofA.config), encodeInert(ofB.config)) && "The configs differ.",
  ];
  return [
    // A dump says nothing of how its run was set up.
    ...(ofA.imported || ofB.imported ? [] : onSetup),
    ofA.imported &&
      ofB.imported &&
      fixedPaths(ofA) !== fixedPaths(ofB) &&
      `The dumps were imported with different Q32.32 paths: ${fixedPaths(ofA)} in ${labelA}, and ${fixedPaths(ofB)} in ${labelB}.`,
    describeLengths(a, b, [labelA, labelB]),
    ...noticesOn(labelA, a),
    ...noticesOn(labelB, b),
    throwDifferently(a, b) &&
      `The runs threw different errors at tick ${a.failure!.tick}: ${a.failure!.name} in ${labelA}, ${b.failure!.name === a.failure!.name ? "with another message" : b.failure!.name} in ${labelB}.`,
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
  let batchOfB: HashBatch = { firstTick, hashes: [] };
  for await (const batch of a.hashes(firstTick, lastTick)) {
    for (let at = 0; at < batch.hashes.length; at++) {
      const tick = batch.firstTick + at;
      while (tick >= batchOfB.firstTick + batchOfB.hashes.length)
        batchOfB = ((await batchesOfB.next()).value as HashBatch | undefined) ?? {
          firstTick: Infinity,
          hashes: [],
        };
      visit(tick, batch.hashes[at], batchOfB.hashes[tick - batchOfB.firstTick]);
    }
    await reportProgress(work, batch.firstTick + batch.hashes.length - firstTick, lastTick - firstTick + 1);
  }
}

/** Compares two runs by their recorded hashes. No code runs. */
export function compareReplays(a: Replay, b: Replay, work?: WorkOptions): Promise<Comparison> {
  return compareWithin(a, b, ALL_TICKS, work);
}

export async function compareWithin(
  a: Replay,
  b: Replay,
  range: TickRange,
  work?: WorkOptions,
): Promise<Comparison> {
  const final = { ...sharedTicks(a, b), lastTick: Math.min(a.confirmedTick, b.confirmedTick) };
  const tally = new Tally(sharedTicks(final, range));
  const differingAssets = await findDifferingAssets(a, b);
  const hashAlike = !a.header.imported === !b.header.imported;
  if (hashAlike)
    await forEachHashPair(a, b, tally, (tick, hashA, hashB) => tally.add(tick, hashA, hashB), work);
  const { result } = tally;
  const notices = describePair(a, b, differingAssets);
  if (!hashAlike)
    notices.push("A dump and a recorded run are hashed differently, so their hashes were not compared.");
  else if (result.comparedTickCount === 0)
    notices.push("No tick is final and has a hash in both runs, so nothing was compared.");
  return { ...result, differingAssets, notices };
}
