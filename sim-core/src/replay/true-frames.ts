// Which states of several runs are available at one tick. A run without code has only the states in its file. The same
// is true of a run on a different build, wherever the hashes do not confirm that build's states.
import { type RemedyCode, RetickError } from "../errors.ts";
import type { NamedRun } from "./borrow-code.ts";
import { sharedTicks } from "./compare.ts";
import type { ReplayEngine } from "./engine/engine.ts";
import type { Frame } from "./engine/frame.ts";
import { runsOnOtherBuild } from "./engine/loan.ts";
import { isSimulationFault } from "./engine/resimulation.ts";
import type { RunPair } from "./narrow-comparison.ts";
import type { TickRange } from "./tick-record.ts";
import type { WorkOptions } from "./work.ts";

type Frames = readonly [Frame, Frame];

const MAX_LISTED_RANGES = 8;

/** Undefined without code for the tick, or where a borrowed build gives a state that the run did not have. */
async function findFrame(engine: ReplayEngine, tick: number, work: WorkOptions): Promise<Frame | undefined> {
  if (engine.nearestTick(tick) !== tick) return undefined;
  const isOtherBuild = runsOnOtherBuild(engine.replay);
  try {
    const { frame } = await engine.frameAt(tick, {
      signal: work.signal,
      onProgress: work.onProgress,
      draw: false,
    });
    return isOtherBuild && frame.status === "mismatch" ? undefined : frame;
  } catch (error) {
    if (isOtherBuild && isSimulationFault(error)) return undefined;
    throw error;
  }
}

async function findFrames([a, b]: RunPair, tick: number, work: WorkOptions): Promise<Frames | undefined> {
  if (b.engine.nearestTick(tick) !== tick) return undefined;
  const ofA = await findFrame(a.engine, tick, work);
  const ofB = ofA && (await findFrame(b.engine, tick, work));
  return ofA && ofB && [ofA, ofB];
}

/** The states that happened in both runs, if they can be had. */
export async function trueFrames(
  runs: RunPair,
  tick: number,
  work: WorkOptions,
): Promise<Frames | undefined> {
  try {
    const frames = await findFrames(runs, tick, work);
    return frames?.some(({ status }) => status === "mismatch") ? undefined : frames;
  } catch (error) {
    if (!isSimulationFault(error)) throw error;
    return undefined;
  }
}

/** The tick itself, or the last one before it whose state is in the file. */
export async function nearestTickToShow(
  engine: ReplayEngine,
  tick: number,
  work: WorkOptions,
): Promise<number> {
  if (!runsOnOtherBuild(engine.replay)) return engine.nearestTick(tick);
  return (await findFrame(engine, tick, work)) ? tick : (engine.replay.recordedTickAtOrBefore(tick) ?? tick);
}

/** The ticks at which all the runs' states are sure to be at hand. */
export function comparableTicks(runs: readonly NamedRun[]): TickRange[] {
  const replays = runs.map(({ engine }) => engine.replay);
  const shared = sharedTicks(replays[0], replays.at(-1)!);
  const recordedOnly = replays.filter(
    (replay, side) => !runs[side].engine.canSimulate || runsOnOtherBuild(replay),
  );
  if (recordedOnly.length === 0) return shared.firstTick <= shared.lastTick ? [shared] : [];
  const ranges: TickRange[] = [];
  const after = (tick: number): number => recordedOnly[0].recordedTickAfter(tick) ?? Infinity;
  for (let tick = after(shared.firstTick - 1); tick <= shared.lastTick; tick = after(tick)) {
    if (recordedOnly.some((replay) => replay.recordedTickAtOrBefore(tick) !== tick)) continue;
    const last = ranges.at(-1);
    if (last?.lastTick === tick - 1) last.lastTick = tick;
    else ranges.push({ firstTick: tick, lastTick: tick });
  }
  return ranges;
}

/** The first of these ticks from `tick` on, or else the last. */
export function nextComparableTick(ranges: readonly TickRange[], tick: number): number | undefined {
  const ahead = ranges.find(({ lastTick }) => lastTick >= tick);
  return ahead ? Math.max(ahead.firstTick, tick) : ranges.at(-1)?.lastTick;
}

/** Of many, it names those around `tick`. */
export function describeComparableTicks(ranges: readonly TickRange[], tick: number): string {
  if (ranges.length === 0) return "There is no tick at which the states can be compared.";
  const countBefore = ranges.findLastIndex(({ firstTick }) => firstTick <= tick) + 1;
  const start = Math.max(0, Math.min(countBefore - MAX_LISTED_RANGES / 2, ranges.length - MAX_LISTED_RANGES));
  const text = ranges
    .slice(start, start + MAX_LISTED_RANGES)
    .map(({ firstTick, lastTick }) => (firstTick === lastTick ? firstTick : `${firstTick} to ${lastTick}`))
    .join(", ");
  if (ranges.length <= MAX_LISTED_RANGES) return `The ticks that can be compared are: ${text}.`;
  const count = ranges.reduce((sum, { firstTick, lastTick }) => sum + lastTick + 1 - firstTick, 0);
  return `Of the ${count} ticks that can be compared, the nearest are: ${text}.`;
}

const dumpLacking = (runs: readonly NamedRun[], tick: number): NamedRun | undefined =>
  runs.find(({ engine }) => engine.replay.header.imported && engine.nearestTick(tick) !== tick);

/** No code gives a state that a dump lacks. */
export function remedyForMissingStates(runs: readonly NamedRun[]): RemedyCode | undefined {
  const recorded = runs.filter(({ engine }) => !engine.replay.header.imported);
  return recorded.length === runs.length || recorded.some(({ engine }) => !engine.canSimulate)
    ? "give-code"
    : undefined;
}

export function describeMissingStates(runs: readonly NamedRun[], tick: number): string {
  const borrower = runs.find(({ engine }) => runsOnOtherBuild(engine.replay));
  const dump = dumpLacking(runs, tick);
  let reason = `Tick ${tick} cannot be shown without the simulation's code.`;
  if (dump) reason = `The dump of ${dump.name} lacks tick ${tick}.`;
  else if (borrower)
    reason = `Tick ${tick} of ${borrower.name} cannot be shown, since the borrowed code does not reproduce it.`;
  return `${reason} ${describeComparableTicks(comparableTicks(runs), tick)}`;
}

function missingStates(runs: readonly NamedRun[], tick: number): RetickError {
  const message = describeMissingStates(runs, tick);
  if (dumpLacking(runs, tick)) return new RetickError("tick-range", message, { tick });
  return new RetickError("no-code", message, { tick, remedyCode: "give-code" });
}

export function describeSpans(runs: readonly NamedRun[]): string {
  return runs
    .map(({ name, engine: { replay } }) => `${name} has ticks ${replay.firstTick} to ${replay.lastTick}`)
    .join(", and ");
}

export function assertShared(runs: readonly NamedRun[], tick: number): void {
  if (runs.every(({ engine: { replay } }) => tick >= replay.firstTick && tick <= replay.lastTick)) return;
  const advice = runs.length > 1 ? "Choose a tick that both have." : "Choose one of those.";
  throw new RetickError("tick-range", `Tick ${tick} is out of range: ${describeSpans(runs)}. ${advice}`, {
    tick,
  });
}

/** The states of exactly this tick, or an error that says which ticks have them. */
export async function framesAt(runs: readonly NamedRun[], tick: number, work: WorkOptions): Promise<Frame[]> {
  assertShared(runs, tick);
  const frames: Frame[] = [];
  for (const run of runs) {
    const frame = await findFrame(run.engine, tick, work);
    if (!frame) throw missingStates(runs, tick);
    frames.push(frame);
  }
  return frames;
}

/** Where this tick's states cannot be had, gives those of the next tick up to `limit` that can, or else the last. */
export async function framesNear(
  runs: RunPair,
  tick: number,
  limit: number,
  work: WorkOptions,
): Promise<readonly Frame[]> {
  const frames = await findFrames(runs, tick, work);
  if (frames) return frames;
  const ranges = comparableTicks(runs).filter(({ firstTick }) => firstTick <= limit);
  return framesAt(runs, nextComparableTick(ranges, tick) ?? tick, work);
}
