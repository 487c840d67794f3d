// Recorded hashes answer most of "where do these runs differ?", and this file answers the rest.
//
// - Where a tick lacks a hash, the run's code supplies it, so that each range begins and ends on its exact tick. Gaps
//   between equal hashes are simulated too, since a difference can come and go within one. That is skipped for as
//   long as both runs have been given the very same things, which keeps the usual desync cheap to find.
// - Ticks that are not final are compared apart from the others, since a misprediction is not a desync.
// - The verdict is "same" only if something was compared.
import { equalBytes } from "../bits/equal-bytes.ts";
import { encodeInert } from "../simulation/snapshot.ts";
import { describeLoan, type NamedRun, shareCode } from "./borrow-code.ts";
import { type Comparison, describePair, sharedTicks, Tally, throwDifferently } from "./compare.ts";
import { caveatsOnImported, compareImported, isImported } from "./dump/compare-imported.ts";
import { hashEveryOf } from "./format/header.ts";
import { ROLLBACK_TICKS } from "./format/limits.ts";
import { engineOf, type Player } from "./player.ts";
import type { Replay } from "./reading/replay.ts";
import type { TickRange, TickRecord } from "./tick-record.ts";
import { describeSpans } from "./true-frames.ts";
import { caveatsOnUnhashed } from "./unhashed.ts";
import { reportProgress, type WorkOptions } from "./work.ts";

export type RunPair = readonly [NamedRun, NamedRun];

/** A game that confirms its ticks ends with a few predictions. One that leaves more than this does not confirm. */
const MAX_PREDICTED_TICKS = ROLLBACK_TICKS / 2;

export interface ExactComparison extends Comparison {
  /** "unconfirmed": only ticks differ that a game never made final, so it may be a misprediction or a desync. */
  verdict: "same" | "different" | "unconfirmed" | "nothing-compared";
  /** Where the ticks after `lastTick` differ, which are not final. */
  unconfirmedRanges: TickRange[];
  /** The tick at which one run threw, and the other went on or threw something else. */
  loneFailureTick: number | undefined;
  /** Up to this tick the ranges are as exact as code can make them. After it they come from recorded hashes. */
  narrowedTick: number;
  /** The last final tick that is known to be the same, before or after a divergence. */
  lastEqualTick: number;
  /** What the answer could not cover. */
  caveats: string[];
  /** For the verdict "same": whether the states have parts that the hashes do not cover. */
  hasUnhashed: boolean;
}

export interface NarrowOptions extends WorkOptions {
  /** Leaves out the ticks that are not final, which a game that is still running may yet correct. */
  onlyFinal?: boolean;
  /** What the notices call the runs; "A" and "B" if absent. */
  labels?: readonly [string, string];
  /**
   * Gets each tick that differs, in order, and unconfirmed ones only for that verdict. With `true` the caller has
   * what it needs, and nothing more is simulated.
   */
  onDivergentTick?(tick: number, range: TickRange): boolean | Promise<boolean>;
}

const isSameValue = (a: unknown, b: unknown): boolean =>
  a === b || equalBytes(encodeInert(a), encodeInert(b));

async function startAlike(a: Replay, b: Replay, { differingAssets }: Comparison): Promise<boolean> {
  const startOf = async (replay: Replay): Promise<unknown> => {
    const { codeHash, seed, config } = replay.header;
    return [codeHash, seed, config, hashEveryOf(replay.header), await replay.setupAmbient()];
  };
  return (
    a.header.codeHash !== undefined &&
    differingAssets.length === 0 &&
    isSameValue(await startOf(a), await startOf(b))
  );
}

/** Hashing calls `inspect` and `save`, which may have side effects, so runs that chose other ticks for it may differ. */
function stepAlike(a: TickRecord, b: TickRecord, hashesAdapt = false): boolean {
  return (
    (!hashesAdapt || (a.hash === undefined) === (b.hash === undefined)) &&
    equalBytes(a.input, b.input) &&
    a.write?.after.hash === b.write?.after.hash &&
    isSameValue(a.ambient, b.ambient)
  );
}

/** Walks both runs' records over the tally's range. Gives the tick up to which it was free to simulate. */
async function narrowInto(
  tally: Tally,
  runs: RunPair,
  { alikeUntilTick, ...options }: NarrowOptions & { alikeUntilTick: number },
): Promise<number> {
  if (runs.some(isImported)) return compareImported(tally, runs, options);
  const [{ engine: a }, { engine: b }] = runs;
  const { firstTick, lastTick } = tally;
  let narrowedTick = lastTick;
  for await (const ofA of a.replay.records(firstTick, lastTick)) {
    const ofB: TickRecord[] = [];
    for await (const batch of b.replay.records(ofA[0].tick, ofA.at(-1)!.tick)) ofB.push(...batch);
    const onProgress = (): Promise<void> =>
      reportProgress(options, ofA[0].tick - firstTick, lastTick + 1 - firstTick);
    for (const [index, recordA] of ofA.entries()) {
      const [{ tick }, recordB] = [recordA, ofB[index]];
      if (
        tick > firstTick &&
        tick < alikeUntilTick &&
        !stepAlike(recordA, recordB, a.replay.header.hashesAdapt)
      )
        alikeUntilTick = tick;
      let [hashA, hashB] = [recordA.hash, recordB.hash];
      if ((hashA === undefined || hashB === undefined) && tick <= narrowedTick) {
        if (tick < alikeUntilTick && tally.lastSameTick !== null) hashA = hashB = 0;
        else if (a.nearestTick(tick) === tick || hashA !== undefined) {
          hashB = await b.trueHash(recordB, { onProgress });
          if (hashB !== undefined) hashA = await a.trueHash(recordA, { onProgress });
        }
      }
      const range = tally.add(tick, hashA, hashB);
      if (range && tick <= narrowedTick && (await options.onDivergentTick?.(tick, range)))
        narrowedTick = tick;
    }
    await onProgress();
  }
  return narrowedTick;
}

async function reportRanges(ranges: TickRange[], { onDivergentTick }: NarrowOptions): Promise<void> {
  for (const range of onDivergentTick ? ranges : []) {
    for (let tick = range.firstTick; tick <= range.lastTick; tick++)
      if (await onDivergentTick!(tick, range)) return;
  }
}

const tickCountOf = ({ firstTick, lastTick }: TickRange): number => Math.max(0, lastTick + 1 - firstTick);

async function narrowFinalTicks(
  runs: RunPair,
  byHashes: Comparison,
  options: NarrowOptions,
): Promise<Comparison & Pick<ExactComparison, "narrowedTick" | "lastEqualTick" | "caveats">> {
  if (byHashes.comparedTickCount === tickCountOf(byHashes)) {
    const { divergentRanges, lastTick } = byHashes;
    await reportRanges(divergentRanges, options);
    const last = divergentRanges.at(-1);
    const lastEqualTick = last?.lastTick === lastTick ? last.firstTick - 1 : lastTick;
    return { ...byHashes, narrowedTick: lastTick, lastEqualTick, caveats: [] };
  }
  const [a, b] = runs.map(({ engine }) => engine);
  const isAlike = a.canSimulate && b.canSimulate && (await startAlike(a.replay, b.replay, byHashes));
  const tally = new Tally(byHashes);
  const alikeUntilTick = isAlike ? (byHashes.lastSameTick ?? -1) : -1;
  const narrowedTick = await narrowInto(tally, runs, { ...options, alikeUntilTick });
  const { result, lastEqualTick } = tally;
  const caveats = runs.some(isImported) ? caveatsOnImported(runs, tally) : caveatsOn(tally, narrowedTick);
  return { ...byHashes, ...result, narrowedTick, lastEqualTick, caveats };
}

function caveatsOn(tally: Tally, narrowedTick: number): string[] {
  const { firstTick, lastTick, lastSameTick, firstSkippedTick } = tally;
  const { firstDivergentTick } = tally.result;
  const earliest = (lastSameTick ?? firstTick - 1) + 1;
  if (firstSkippedTick > narrowedTick) return [];
  if (firstDivergentTick === null) {
    return [
      firstSkippedTick < earliest &&
        "Not every tick has a hash, so a difference that ends before the next hash would not be found.",
      earliest <= lastTick &&
        `Ticks ${earliest} to ${lastTick} could not be compared: the runs have no hash in common there, and no code reproduces those ticks.`,
    ].filter((caveat) => caveat !== false);
  }
  return [
    earliest < firstDivergentTick
      ? `Not every tick has a hash, so the runs may have diverged as early as tick ${earliest}.`
      : "Not every tick has a hash, so other differences may begin earlier than shown, or may not have been found.",
  ];
}

/** Whether a run completed the step in which the other threw. */
function outlasts(run: Replay, { failure, confirmedTick, lastTick }: Replay): boolean {
  if (!failure || confirmedTick < lastTick) return false;
  return failure.tick > run.firstTick && failure.tick <= run.confirmedTick;
}

export function confirmsTicks({ firstTick, confirmedTick, lastTick }: Replay): boolean {
  const predictedCount = lastTick - confirmedTick;
  return predictedCount === 0 || (confirmedTick > firstTick && predictedCount <= MAX_PREDICTED_TICKS);
}

/** Completes a comparison of recorded hashes with what the runs' code can add, and gives the verdict. */
export async function narrowComparison(
  runs: RunPair,
  byHashes: Comparison,
  options: NarrowOptions = {},
): Promise<ExactComparison> {
  const [a, b] = runs.map(({ engine }) => engine.replay);
  const final = await narrowFinalTicks(runs, byHashes, options);
  const { caveats } = final;
  const loneFailureTick = (outlasts(a, b) || throwDifferently(a, b) ? b : outlasts(b, a) ? a : undefined)
    ?.failure?.tick;
  const isDifferent = final.firstDivergentTick !== null || loneFailureTick !== undefined;

  const shared = sharedTicks(a, b);
  const unconfirmed = new Tally({ ...shared, firstTick: Math.max(shared.firstTick, final.lastTick + 1) });
  const hasFinalStep = final.comparedTickCount > 1 || final.firstTick > shared.firstTick;
  const judgesUnconfirmed = !(confirmsTicks(a) && confirmsTicks(b) && hasFinalStep);
  if (!isDifferent && !options.onlyFinal && tickCountOf(unconfirmed) > 0) {
    const onDivergentTick = judgesUnconfirmed ? options.onDivergentTick : () => true;
    await narrowInto(unconfirmed, runs, { ...options, onDivergentTick, alikeUntilTick: -1 });
  }
  const { divergentRanges: unconfirmedRanges, comparedTickCount, lastSameTick } = unconfirmed.result;
  // That two runs start alike says nothing about their steps.
  const enough = tickCountOf(shared) === 1 || runs.every(isImported) ? 1 : 2;
  const hasCompared = final.comparedTickCount + comparedTickCount >= enough;
  let verdict: ExactComparison["verdict"] = hasCompared ? "same" : "nothing-compared";
  if (isDifferent) verdict = "different";
  else if (judgesUnconfirmed && unconfirmedRanges.length > 0) verdict = "unconfirmed";

  if (unconfirmedRanges.length > 0) {
    const doubt = judgesUnconfirmed
      ? "That may be a desync or a misprediction. Call `run.confirm` in the game, so that Retick can tell them apart."
      : "They are predictions, so this is not a desync.";
    caveats.push(`The unconfirmed ticks differ from tick ${unconfirmedRanges[0].firstTick} on. ${doubt}`);
  } else if (lastSameTick !== null)
    caveats.push(`The unconfirmed ticks agree too, up to tick ${lastSameTick}.`);
  const onUnhashed = verdict === "same" ? await caveatsOnUnhashed([a, b]) : [];
  caveats.push(...onUnhashed);
  const notices = [
    ...describePair(a, b, final.differingAssets, options.labels),
    ...runs.flatMap(({ name, engine }) => describeLoan(name, engine.replay)),
  ];
  return {
    ...final,
    notices,
    verdict,
    unconfirmedRanges,
    loneFailureTick,
    hasUnhashed: onUnhashed.length > 0,
  };
}

/** The ranges in which the user should look for differences. */
export function rangesToShow({ verdict, divergentRanges, unconfirmedRanges }: ExactComparison): TickRange[] {
  return verdict === "unconfirmed" ? unconfirmedRanges : divergentRanges;
}

/** For the verdict "nothing-compared". */
export function describeNothingCompared(runs: RunPair): string {
  const [a, b] = runs.map(({ engine }) => engine.replay);
  const { firstTick, lastTick } = sharedTicks(a, b);
  if (firstTick <= lastTick && runs.some(isImported))
    return `Nothing was compared: from tick ${firstTick} to ${lastTick}, too few ticks have a state in both runs.`;
  return firstTick > lastTick
    ? `The runs have no tick in common: ${describeSpans(runs)}.`
    : `Nothing was compared: no step from tick ${firstTick} to ${lastTick} has a hash in both runs, and no code reproduces them.`;
}

export function pairOfPlayers(
  players: readonly [Player, Player],
  names: readonly [string, string] = ["A", "B"],
  work?: WorkOptions,
): Promise<RunPair> {
  const runOf = (side: number): NamedRun => ({ name: names[side], engine: engineOf(players[side]) });
  return shareCode([runOf(0), runOf(1)], work);
}

/**
 * The first final tick whose states differ. Where hashes are sparse it re-simulates the gaps, and relies on that only
 * where a run arrives at its next recorded hash. A player without code borrows the other's.
 */
export async function findFirstDivergence(
  a: Player,
  b: Player,
  comparison: Comparison,
): Promise<number | null> {
  const runs = await pairOfPlayers([a, b]);
  return (await narrowFinalTicks(runs, comparison, { onDivergentTick: () => true })).firstDivergentTick;
}
