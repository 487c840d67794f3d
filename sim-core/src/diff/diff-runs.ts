import { RetickError, type RemedyCode } from "../errors.ts";
import type { NamedRun } from "../replay/borrow-code.ts";
import { sharedTicks } from "../replay/compare.ts";
import { isImported } from "../replay/dump/compare-imported.ts";
import { compareReplays, type Comparison, type Frame, type Player } from "../replay/index.ts";
import {
  describeNothingCompared,
  type ExactComparison,
  narrowComparison,
  pairOfPlayers,
  rangesToShow,
  type RunPair,
} from "../replay/narrow-comparison.ts";
import { engineOf } from "../replay/player.ts";
import {
  assertShared,
  describeMissingStates,
  framesAt,
  framesNear,
  remedyForMissingStates,
  trueFrames,
} from "../replay/true-frames.ts";
import { caveatsOnUnhashed } from "../replay/unhashed.ts";
import { reportProgress, type WorkOptions } from "../replay/work.ts";
import type { DiffOptions } from "./change.ts";
import { diffStates } from "./diff-states.ts";
import { type DiffReport, type DiffSide, hasFilter } from "./export/report.ts";
import { describeRawFixed } from "./raw-fixed.ts";

export interface RunDiffOptions extends DiffOptions, WorkOptions {
  /** Without it: the first tick that differs by more than `tolerance` and outside `ignore`. */
  tick?: number;
  labels?: readonly [string, string];
  /** From `compareReplays`, where the caller has it already. */
  comparison?: Comparison;
}

export interface RunDiff extends DiffReport {
  /** Also true with no changes, where the states behind differing hashes are not known, or the runs did not throw alike. */
  differs: boolean;
  /** The runs differ only in ticks that a game never confirmed, so it may be a misprediction. */
  isUnconfirmed?: boolean;
  /** Set if the report cannot show the first difference, for example because the code is missing. */
  remedyCode?: RemedyCode;
}

export interface PairDiffOptions extends Omit<RunDiffOptions, "labels"> {
  /** Where the runs first differ only after `tick`, gives that difference instead, and says so. */
  skipsAhead?: boolean;
}

/** For a tick whose hashes differ: whether more differs than the options hide. Undefined if its states cannot be had. */
export async function isBeyondFilter(
  runs: RunPair,
  tick: number,
  options: DiffOptions & WorkOptions,
): Promise<boolean | undefined> {
  if (!hasFilter(options)) return true;
  const { firstTick, lastTick } = sharedTicks(runs[0].engine.replay, runs[1].engine.replay);
  const onProgress = (): Promise<void> => reportProgress(options, tick - firstTick, lastTick + 1 - firstTick);
  await onProgress();
  const frames = await trueFrames(runs, tick, { onProgress });
  return frames && diffStates(frames[0].shown, frames[1].shown, { ...options, limit: 1 }).length > 0;
}

export function sideOf({ name }: NamedRun, { tick, status, shown }: Frame): DiffSide {
  return { label: name, tick, status, state: shown };
}

/** The first tick with a difference that the options do not hide, or whose states are not available to check that. */
async function findFirstDifference(
  runs: RunPair,
  options: PairDiffOptions,
): Promise<{ comparison: ExactComparison; tick: number | undefined }> {
  const { signal, onProgress, tick: askedTick, skipsAhead } = options;
  const byHashes =
    options.comparison ?? (await compareReplays(runs[0].engine.replay, runs[1].engine.replay, options));
  let found: number | undefined;
  const onDivergentTick = async (tick: number): Promise<boolean> => {
    if (askedTick !== undefined && !skipsAhead) return true;
    if ((await isBeyondFilter(runs, tick, options)) !== false) found = tick;
    return found !== undefined;
  };
  const comparison = await narrowComparison(runs, byHashes, { signal, onProgress, onDivergentTick });
  return { comparison, tick: found };
}

/** Whether a re-simulation hides a difference that the recorded hashes show. */
async function hidesDifference(runs: RunPair, frames: readonly Frame[]): Promise<boolean> {
  if (frames.every(({ status }) => status !== "mismatch")) return false;
  const [a, b] = await Promise.all(runs.map(({ engine }) => engine.replay.record(frames[0].tick)));
  return a.hash !== undefined && b.hash !== undefined && a.hash !== b.hash;
}

/** The diff of two runs at one tick. A report that is not of the tick asked for, or first to differ, says so. */
export async function diffPair(runs: RunPair, options: PairDiffOptions): Promise<RunDiff> {
  const shared = sharedTicks(runs[0].engine.replay, runs[1].engine.replay);
  if (shared.firstTick > shared.lastTick) throw new RetickError("tick-range", describeNothingCompared(runs));
  const { tick: askedTick, tolerance, ignore } = options;
  if (askedTick !== undefined && !(options.skipsAhead && askedTick < shared.firstTick))
    assertShared(runs, askedTick);
  const { comparison, tick: differingTick } = await findFirstDifference(runs, options);
  const { verdict, firstDivergentTick, loneFailureTick } = comparison;
  const notices: string[] = [];

  const skips = askedTick !== undefined && differingTick !== undefined && askedTick < differingTick;
  if (skips)
    notices.push(`No difference was found up to tick ${askedTick}, so this is the first one after it.`);
  const exactTick = skips ? undefined : askedTick;
  if (exactTick === undefined && verdict === "nothing-compared")
    throw new RetickError("no-code", describeNothingCompared(runs), {
      remedyCode: remedyForMissingStates(runs),
    });
  const hiddenTick = rangesToShow(comparison).at(0)?.firstTick;
  const lastFinalTick = comparison.lastTick > shared.firstTick ? comparison.lastTick : shared.lastTick;
  const lastComparedTick = runs.some(isImported) ? (comparison.lastSameTick ?? lastFinalTick) : lastFinalTick;
  const wantedTick = exactTick ?? differingTick ?? hiddenTick ?? lastComparedTick;
  // A later state may show how the runs differ, but must not pass a misprediction off as a difference.
  const limit = differingTick === undefined ? lastFinalTick : shared.lastTick;
  const frames = await (exactTick === undefined
    ? framesNear(runs, wantedTick, limit, options)
    : framesAt(runs, exactTick, options));
  const { tick } = frames[0];
  if (tick !== wantedTick) notices.push(`${describeMissingStates(runs, wantedTick)} This is tick ${tick}.`);

  const changes = diffStates(frames[0].shown, frames[1].shown, options);
  notices.push(...describeRawFixed(frames[0].shown, frames[1].shown, changes));
  const isHidden = changes.length === 0 && (await hidesDifference(runs, frames));
  if (isHidden)
    notices.push(
      `The recorded hashes of tick ${tick} differ, but the difference cannot be shown, because re-simulation does not reproduce both states.`,
    );
  if (exactTick === undefined && differingTick === undefined && hiddenTick !== undefined)
    notices.push(`Up to tick ${lastFinalTick}, every difference is within the tolerance or ignored.`);
  if (changes.length === 0 && verdict !== "same")
    notices.push(...(await caveatsOnUnhashed(runs.map(({ engine }) => engine.replay))));
  const differsElsewhere = exactTick === undefined && (differingTick ?? loneFailureTick) !== undefined;
  return {
    ...{ tick, firstDivergentTick, changes, tolerance, ignore },
    a: sideOf(runs[0], frames[0]),
    b: sideOf(runs[1], frames[1]),
    unconfirmedDivergentTick: comparison.unconfirmedRanges.at(0)?.firstTick,
    notices: [
      ...comparison.notices,
      ...frames.flatMap((frame, side) => frame.notices.map((text) => `${runs[side].name}: ${text}`)),
      ...notices,
      ...(verdict === "nothing-compared" ? [describeNothingCompared(runs)] : comparison.caveats),
    ],
    differs: changes.length > 0 || isHidden || differsElsewhere,
    isUnconfirmed: verdict === "unconfirmed" && differsElsewhere,
    remedyCode: tick !== wantedTick ? remedyForMissingStates(runs) : isHidden ? "explain" : undefined,
  };
}

/**
 * Compares two runs over the ticks that both have, and gives a report for `exportDiff`. A player without code borrows
 * the other's. It throws if nothing can be compared, and it moves the players.
 */
export async function diffRuns(a: Player, b: Player, options: RunDiffOptions = {}): Promise<RunDiff> {
  const report = await diffPair(await pairOfPlayers([a, b], options.labels, options), options);
  for (const player of [a, b])
    if (engineOf(player).nearestTick(report.tick) === report.tick) await player.seek(report.tick);
  return report;
}
