import type { WorkOptions } from "../../replay/index.ts";
import { caveatsOnUnhashed } from "../../replay/unhashed.ts";
import type { GroupedRun, Grouping, MatchRun, Split, SplitPair } from "./grouping.ts";
import { findSharedHash, HashTrack } from "./hash-track.ts";
import { findMembers } from "./same-match.ts";
import { type Divergence, type RunCourse, sweep } from "./sweep.ts";
import {
  describeAgreement,
  describeCoverage,
  describeLeftOut,
  describeSplits,
  describeUnconfirmed,
} from "./wording.ts";

/** A difference that comes and goes can do so thousands of times, and each listed split costs a re-simulation. */
const MAX_SPLITS_OF_SAME_RUNS = 3;
const READING_SHARE = 0.7;

function partOf(work: WorkOptions, start: number, share: number): WorkOptions {
  return {
    signal: work.signal,
    onProgress: (done, total) => work.onProgress?.(start + (share * done) / (total || 1), 1),
  };
}

/** The last tick before the split at which these two are known to agree, if there is one. */
function lastEqualTick(
  tracks: readonly HashTrack[],
  { tick, sinceTicks }: Divergence,
  a: number,
  b: number,
): number | undefined {
  const sinceTick = Math.max(sinceTicks.get(a)!, sinceTicks.get(b)!);
  const [ofA, ofB] = [tracks[a], tracks[b]];
  for (let at = ofA.positionOf(tick) - 1; at >= 0 && ofA.tickAt(at) >= sinceTick; at--)
    if (ofB.hashAt(ofA.tickAt(at)) === ofA.hashes[at]) return ofA.tickAt(at);
  return undefined;
}

/** For runs without code: a run of each build that the match has. */
function lendersAmong(tracks: readonly HashTrack[], members: readonly number[]): number[] {
  const withCode = members.filter((run) => tracks[run].replay.hasCode).reverse();
  return [...new Map(withCode.map((run) => [tracks[run].replay.header.codeHash, run])).values()];
}

/** The runs of a side, with the one first that says most about a tick. */
function ranked(tracks: readonly HashTrack[], runs: readonly number[], tick: number): number[] {
  const scoreOf = (track: HashTrack): number =>
    [
      track.damage === undefined,
      track.hashAt(tick) !== undefined,
      track.replay.header.startsWithInit,
      track.replay.hasCode,
      !track.isSparse,
      track.replay.hasWritesAround(tick),
      track.replay.recordedTickAtOrBefore(tick) === tick,
    ].reduce((score, holds) => 2 * score + Number(holds), 0);
  return [...runs].sort((a, b) => scoreOf(tracks[b]) - scoreOf(tracks[a]));
}

function splitOf(
  tracks: readonly HashTrack[],
  divergence: Divergence,
  courses: Map<number, RunCourse>,
  lenders: readonly number[],
): Split {
  const { tick, runs, others, isTie, isInMinority, sinceTicks } = divergence;
  // A run that diverges at another time may carry a fault of its own, such as another config, into the evidence.
  const divergenceCountOf = (run: number): number => courses.get(run)!.divergentRanges.length;
  const soundFirst = others.toSorted((a, b) => divergenceCountOf(a) - divergenceCountOf(b));
  const [stayed, diverged] = [ranked(tracks, soundFirst, tick), ranked(tracks, runs, tick)];
  const pairOf = (a: number, b: number): SplitPair => {
    const damaged = [tracks[a], tracks[b]].filter(({ damage }) => damage !== undefined);
    const lacksCode = !tracks[a].replay.hasCode || !tracks[b].replay.hasCode;
    return {
      runs: [...new Set([a, b, ...(lacksCode ? lenders : [])])],
      from: lastEqualTick(tracks, divergence, a, b) ?? Math.max(sinceTicks.get(a)!, sinceTicks.get(b)!),
      to: damaged.length > 0 ? Math.min(...damaged.map(({ lastTick }) => lastTick)) : undefined,
    };
  };
  const pairs = [pairOf(stayed[0], diverged[0])];
  if (stayed.length > 1) pairs.push(pairOf(stayed[1], diverged.at(1) ?? diverged[0]));
  const agreedTick = lastEqualTick(tracks, divergence, stayed[0], diverged[0]);
  const ranges = runs.map((run) =>
    courses.get(run)!.divergentRanges.find(({ lastTick }) => lastTick >= tick),
  );
  return {
    ...{ tick, runs, others, isTie, isInMinority, pairs },
    earliestTick: agreedTick === undefined ? pairs[0].from : agreedTick + 1,
    rejoinTick: ranges.every((range) => range?.rejoins)
      ? Math.max(...ranges.map((range) => range!.lastTick)) + 1
      : undefined,
    unlistedCount: 0,
  };
}

function listSplits(
  divergences: readonly Divergence[],
  splitFor: (divergence: Divergence) => Split,
): Split[] {
  const splits: Split[] = [];
  const byRuns = new Map<string, Split[]>();
  for (const divergence of divergences) {
    const key = divergence.runs.join();
    const earlier = byRuns.get(key) ?? [];
    if (earlier.length === MAX_SPLITS_OF_SAME_RUNS) {
      earlier.at(-1)!.unlistedCount++;
      continue;
    }
    splits.push(splitFor(divergence));
    byRuns.set(key, [...earlier, splits.at(-1)!]);
  }
  return splits;
}

/** Whether the two sides may have differed ever since both were there. */
const neverAgreed = ({ earliestTick, pairs: [pair] }: Split, runs: readonly GroupedRun[]): boolean =>
  earliestTick <= Math.max(runs[pair.runs[0]].firstTick, runs[pair.runs[1]].firstTick);

/** Whether compared ticks lead from each run to every other, so that their agreement is one answer. */
function areLinked(tracks: readonly HashTrack[], members: readonly number[]): boolean {
  const shareStep = (a: HashTrack, b: HashTrack): boolean =>
    // That two runs start alike says nothing about their steps.
    findSharedHash(
      a,
      b,
      [Math.max(a.replay.firstTick, b.replay.firstTick) + 1, Math.min(a.judgedTick, b.judgedTick)],
      () => true,
    ) !== undefined;
  const linked = new Set(members.slice(0, 1));
  for (const run of linked)
    for (const other of members)
      if (!linked.has(other) && shareStep(tracks[run], tracks[other])) linked.add(other);
  return members.length > 1 && linked.size === members.length;
}

/** The run that is with the majority for longest within the ticks of `run` stands for the match. */
function valuePairOf(
  tracks: readonly HashTrack[],
  run: number,
  courses: Map<number, RunCourse>,
  lenders: readonly number[],
): SplitPair | undefined {
  const own = tracks[run];
  const candidates = ranked(tracks, [...courses.keys()], own.replay.firstTick).map((member): SplitPair => {
    const { replay, lastTick } = tracks[member];
    const divergentTick = courses.get(member)!.divergentRanges.at(0)?.firstTick ?? Infinity;
    return {
      runs: [...new Set([member, run, ...(replay.hasCode || own.replay.hasCode ? [] : lenders)])],
      from: Math.max(replay.firstTick, own.replay.firstTick),
      to: Math.min(lastTick, own.lastTick, divergentTick - 1),
    };
  });
  const spanOf = ({ from, to }: SplitPair): number => to! - from;
  return candidates.sort((a, b) => spanOf(b) - spanOf(a)).find((pair) => spanOf(pair) >= 0);
}

export interface GroupOptions extends WorkOptions {
  /** An error for each file of the match that could not be opened. */
  unopened?: readonly string[];
  /** For files that grow: the caller keeps this list between calls, so that each reads only what is new. */
  tracks?: HashTrack[];
  /** The game is still running, so a run that is shorter than the others may only be behind. */
  isLive?: boolean;
}

/** Sorts any number of runs by their recorded hashes, and finds each tick at which some diverge from the others. No code runs. */
export async function groupRuns(
  given: readonly MatchRun[],
  { unopened = [], tracks = [], isLive = false, ...work }: GroupOptions = {},
): Promise<Grouping> {
  const share = READING_SHARE / given.length;
  for (const [run, { replay }] of given.entries())
    tracks[run] = await HashTrack.read(replay, partOf(work, run * share, share), tracks.at(run));

  // A dump's hashes cover other bytes than a recording's, so they never agree.
  const isDump = (run: number): boolean => given[run].replay.header.imported !== undefined;
  const all = [...given.keys()];
  const takesDumps = 2 * all.filter(isDump).length > all.length;
  const comparable = all.filter((run) => isDump(run) === takesDumps);
  const { members, doubtful, outsiders } = await findMembers(
    tracks,
    comparable,
    partOf(work, READING_SHARE, 0),
  );
  const sweeping = partOf(work, READING_SHARE, 1 - READING_SHARE);
  const { divergences, courses } = await sweep(tracks, members, "finalTick", sweeping);

  const ofOtherKind = all.filter((run) => isDump(run) !== takesDumps);
  const lenders = lendersAmong(tracks, [...members, ...ofOtherKind]);
  const valuePairs = ofOtherKind.flatMap((run) => valuePairOf(tracks, run, courses, lenders) ?? []);
  const isComparedByValue = (run: number): boolean => valuePairs.some((pair) => pair.runs[1] === run);
  const leftOutOf = (run: number): GroupedRun["leftOut"] => {
    if (outsiders.has(run)) return { kind: "other-match", reason: outsiders.get(run)! };
    if (courses.has(run) || isComparedByValue(run)) return undefined;
    return { kind: "no-common-tick", reason: "it has no tick in common with the majority" };
  };
  const runs = given.map(({ name, replay }, run): GroupedRun => {
    const { divergentRanges = [], comparedTickCount = 0 } = courses.get(run) ?? {};
    return {
      name,
      hasCode: replay.hasCode,
      firstTick: replay.firstTick,
      lastTick: tracks[run].lastTick,
      leftOut: leftOutOf(run),
      isComparedByValue: isComparedByValue(run),
      divergentRanges,
      comparedTickCount,
    };
  });
  const splits = listSplits(divergences, (divergence) => splitOf(tracks, divergence, courses, lenders));

  const neverConfirms = members.some((run) => tracks[run].judgedTick > tracks[run].finalTick);
  const judged = neverConfirms ? await sweep(tracks, members, "judgedTick", sweeping) : undefined;
  const unconfirmed = judged?.divergences.find((divergence) =>
    divergence.runs.some((run) => runs[run].divergentRanges.length === 0),
  );
  const agree = splits.length === 0 && !unconfirmed && areLinked(tracks, members);
  const isWhole =
    unopened.length === 0 &&
    runs.every(({ leftOut }) => !leftOut) &&
    tracks.every(({ damage, replay }) => !damage && !replay.corrupt);
  const coverage = { runs, tracks, courses: judged?.courses ?? courses };
  return {
    hashesAgree: isWhole && (agree || (members.length === 1 && valuePairs.length > 0)),
    runs,
    splits,
    valuePairs,
    lenders,
    summary:
      splits.length > 0
        ? describeSplits(splits, runs)
        : unconfirmed
          ? describeUnconfirmed(unconfirmed, runs)
          : describeAgreement(coverage, agree),
    caveats: [
      ...unopened.map((error) => `Left out, since it cannot be opened: ${error}`),
      ...describeLeftOut(
        runs,
        doubtful.filter((run) =>
          splits.some((split) => split.runs.includes(run) && neverAgreed(split, runs)),
        ),
      ),
      ...(unconfirmed && splits.length > 0 ? [describeUnconfirmed(unconfirmed, runs)] : []),
      ...describeCoverage(coverage, isLive),
      // The runs of a match have one shape of state, so one stands for all.
      ...(agree ? await caveatsOnUnhashed([given[members[0]].replay]).catch(() => []) : []),
    ],
  };
}
