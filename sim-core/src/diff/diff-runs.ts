import { isRetickError, RetickError } from "../errors.ts";
import {
  compareReplays,
  findFirstDivergence,
  type Comparison,
  type Frame,
  type Player,
  type Replay,
} from "../replay/index.ts";
import { reportProgress, type WorkOptions } from "../replay/work.ts";
import type { Change, DiffOptions } from "./change.ts";
import { diffStates } from "./diff-states.ts";
import type { DiffReport, DiffSide } from "./export/report.ts";

export interface RunDiffOptions extends DiffOptions, WorkOptions {
  /** Without it: the first tick that differs by more than `tolerance` and outside `ignore`. */
  tick?: number;
  labels?: readonly [string, string];
  /** From `compareReplays`, where the caller has it already. */
  comparison?: Comparison;
}

export interface RunDiff extends DiffReport {
  /** Also true with no changes, where the states behind differing hashes are not known, or only one run threw. */
  differs: boolean;
}

type Runs = readonly [Player, Player];

interface TickDiff {
  frames: readonly [Frame, Frame];
  changes: Change[];
  differs: boolean;
  notice?: string;
}

const hasFilter = ({ tolerance, ignore }: DiffOptions): boolean => Boolean(tolerance || ignore?.length);

async function diffAt(
  [a, b]: Runs,
  tick: number,
  options: DiffOptions,
  work?: WorkOptions,
): Promise<TickDiff> {
  const frames = [await a.seek(tick, work), await b.seek(tick, work)] as const;
  const changes = diffStates(frames[0].shown, frames[1].shown, options);
  if (changes.length > 0 || frames.every(({ status }) => status !== "mismatch")) {
    return { frames, changes, differs: changes.length > 0 };
  }
  const [{ hash: hashOfA }, { hash: hashOfB }] = [await a.replay.record(tick), await b.replay.record(tick)];
  const differs = hashOfA !== undefined && hashOfB !== undefined && hashOfA !== hashOfB;
  const notice =
    `The recorded hashes of tick ${tick} differ, but re-simulation does not give both states back. ` +
    "`retick explain` says why.";
  return { frames, changes, differs, notice: differs ? notice : undefined };
}

/** Equal hashes mean equal states, so only the divergent ticks are searched. */
async function firstBeyondFilter(
  runs: Runs,
  { divergentRanges, lastTick }: Comparison,
  divergentTick: number,
  options: RunDiffOptions,
): Promise<TickDiff> {
  const first = await diffAt(runs, divergentTick, options, options);
  if (first.differs || !hasFilter(options)) return first;
  for (const [index, range] of divergentRanges.entries()) {
    for (let tick = index === 0 ? divergentTick + 1 : range.firstTick; tick <= range.lastTick; tick++) {
      const found = await diffAt(runs, tick, options);
      if (found.differs) return found;
      await reportProgress(options, tick - divergentTick, lastTick - divergentTick);
    }
  }
  return { ...first, notice: `Up to tick ${lastTick}, every difference is within the tolerance or ignored.` };
}

/** The first tick from `tick` on whose state both files hold, or else the last one before it. */
function nearestRecordedInBoth(a: Replay, b: Replay, tick: number): number | undefined {
  const isInB = (candidate: number): boolean => b.recordedTickAtOrBefore(candidate) === candidate;
  let found = a.recordedTickAfter(tick - 1);
  while (found !== undefined && !isInB(found)) found = a.recordedTickAfter(found);
  if (found !== undefined) return found;
  found = a.recordedTickAtOrBefore(tick);
  while (found !== undefined && !isInB(found)) found = a.recordedTickAtOrBefore(found - 1);
  return found;
}

/** Without code, the hashes still say whether the runs differ, and a stored state may show how. */
async function diffOfStoredStates(
  runs: Runs,
  tick: number,
  differs: boolean,
  options: DiffOptions,
): Promise<TickDiff> {
  const storedTick = nearestRecordedInBoth(runs[0].replay, runs[1].replay, tick) ?? tick;
  const notice =
    `Tick ${tick} cannot be shown without the simulation's code, so this is tick ${storedTick}, ` +
    "which both files hold. Give the code with `--sim`.";
  return { ...(await diffAt(runs, storedTick, options)), differs, notice };
}

async function chooseDiff(
  runs: Runs,
  comparison: Comparison,
  divergentTick: number | null,
  options: RunDiffOptions,
): Promise<TickDiff> {
  if (options.tick !== undefined) return diffAt(runs, options.tick, options, options);
  try {
    if (divergentTick === null) return await diffAt(runs, comparison.lastTick, options, options);
    return await firstBeyondFilter(runs, comparison, divergentTick, options);
  } catch (error) {
    if (!isRetickError(error, "no-code")) throw error;
    return diffOfStoredStates(runs, divergentTick ?? comparison.lastTick, divergentTick !== null, options);
  }
}

function assertComparable(runs: Runs, labels: readonly string[], tick: number | undefined): void {
  const spans = runs.map(
    ({ replay }, side) => `${labels[side]} has ticks ${replay.firstTick} to ${replay.lastTick}`,
  );
  const firstTick = Math.max(...runs.map(({ replay }) => replay.firstTick));
  const lastTick = Math.min(...runs.map(({ replay }) => replay.lastTick));
  if (firstTick > lastTick) {
    throw new RetickError("tick-range", `The runs have no tick in common: ${spans.join(", and ")}.`);
  }
  if (tick !== undefined && !(tick >= firstTick && tick <= lastTick)) {
    const message = `Tick ${tick} is out of range: ${spans.join(", and ")}. Choose a tick that both have.`;
    throw new RetickError("tick-range", message, { tick });
  }
}

/** Whether a run got through the step at which the other threw. */
function outlasts(run: Replay, { failure, confirmedTick, lastTick }: Replay): boolean {
  return failure !== undefined && confirmedTick === lastTick && run.confirmedTick >= failure.tick;
}

/** Between thinned hashes only re-simulation finds the tick, and only if both runs reproduce. */
function noticesOnGap(comparison: Comparison, tick: number | null, isReproduced: boolean): string[] {
  const earliest = (comparison.lastSameTick ?? comparison.firstTick - 1) + 1;
  const isFromHashes = tick !== null && tick === comparison.firstDivergentTick;
  return isFromHashes && earliest < tick && !isReproduced
    ? [`Not every tick has a hash, so the runs may have parted as early as tick ${earliest}.`]
    : [];
}

/** Compares two runs over the ticks that both have, and gives a report for `exportDiff`. It moves the players. */
export async function diffRuns(a: Player, b: Player, options: RunDiffOptions = {}): Promise<RunDiff> {
  const { labels = ["A", "B"] } = options;
  assertComparable([a, b], labels, options.tick);
  const comparison = options.comparison ?? (await compareReplays(a.replay, b.replay, options));
  const firstDivergentTick = await findFirstDivergence(a, b, comparison);
  const { frames, changes, differs, notice } = await chooseDiff(
    [a, b],
    comparison,
    firstDivergentTick,
    options,
  );
  const [sideA, sideB] = frames.map(({ tick, status, shown }, side): DiffSide => ({
    label: labels[side],
    tick,
    status,
    state: shown,
  }));
  const partsByError =
    options.tick === undefined && (outlasts(a.replay, b.replay) || outlasts(b.replay, a.replay));
  const isReproduced = a.canSimulate && b.canSimulate && frames.every(({ status }) => status !== "mismatch");
  const notices = [
    ...comparison.notices,
    ...frames.flatMap((frame, side) => frame.notices.map((text) => `${labels[side]}: ${text}`)),
    ...(notice ? [notice] : []),
    ...noticesOnGap(comparison, firstDivergentTick, isReproduced),
  ];
  return {
    tick: sideA.tick,
    firstDivergentTick,
    a: sideA,
    b: sideB,
    changes,
    notices,
    differs: differs || partsByError,
  };
}
