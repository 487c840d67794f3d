import type { Replay, TickRecord, WorkOptions } from "../replay/index.ts";
import { type Resimulation, isSimulationFault } from "../replay/playing/resimulation.ts";
import type { CodeSource, Snapshot } from "../simulation/index.ts";
import { type Outcome, play, type Script, scriptOf } from "./play.ts";

/** A state to restore, or undefined for the replay's own beginning. */
export type Start = Snapshot | undefined;

/** A re-simulation of one tick of a replay. */
export interface Reproduction {
  script: Script;
  code: CodeSource;
  tick: number;
  start: Start;
  /** The first tick found not to match the recording. Without one, the states here are those that happened. */
  departureTick?: number;
  /** The state of the tick before, if the run got there without departing. */
  before?: Snapshot;
  after?: Snapshot;
  outcome?: Outcome;
  notices: string[];
}

/** The states at or before a tick that a re-simulation may start from, latest first, and then the beginning. */
export async function startsAtOrBefore(replay: Replay, tick: number): Promise<Start[]> {
  const { firstTick, header } = replay;
  if (!header.snapshots || tick <= firstTick) return [undefined];
  const keyframeTick = replay.keyframeTickAtOrBefore(tick) ?? firstTick;
  const keptTick = replay.recordedTickAtOrBefore(tick) ?? firstTick;
  const keyframe = await replay.recordedState(keyframeTick);
  // A kept state holds only what is shown, which is not enough where the keyframes hold more.
  const kept = keptTick > keyframeTick && !keyframe?.saved ? [await replay.recordedState(keptTick)] : [];
  // `init` leaves module variables as the recorded run had them, which a restore of its state may not.
  return [...kept, ...(keyframeTick > firstTick ? [keyframe] : []), undefined];
}

export async function reproduceFrom(
  replay: Replay,
  code: CodeSource,
  tick: number,
  start: Start,
  work: WorkOptions,
): Promise<Reproduction> {
  const result: Reproduction = { script: scriptOf(replay), code, tick, start, notices: [] };
  let reachedTick = start?.tick ?? replay.firstTick;
  const onTick = (run: Resimulation, record: TickRecord): boolean => {
    reachedTick = record.tick;
    // From a keyframe only the end matters. From the beginning, the first departure is wanted too.
    const isChecked = start === undefined || record.tick >= tick - 1;
    const status = isChecked ? run.statusAt(record) : "unverified";
    const threwThen = record.tick === replay.failure?.tick;
    if (status === "mismatch" || threwThen) result.departureTick = record.tick;
    else if (record.tick === tick - 1) result.before = run.capture();
    if (record.tick === tick) result.outcome = (result.after = run.capture()).hash;
    return result.departureTick !== undefined || (record.tick >= tick && status === "verified");
  };
  try {
    const run = await play(result.script, code, { from: start, to: replay.lastTick + 1, onTick, work });
    result.notices = run.notices;
  } catch (error) {
    // Code that fails before its first tick, as where an engine lacks something, says nothing about the run.
    if (!isSimulationFault(error) || (error.tick === undefined && error.code === "simulation-threw"))
      throw error;
    const failedTick = error.tick ?? reachedTick;
    if (failedTick === tick) result.outcome = "threw";
    if (failedTick === replay.failure?.tick) return result;
    return { ...result, departureTick: failedTick, notices: [error.message] };
  }
  return result;
}

/**
 * Re-simulates a tick from the nearest state that makes it match the recording. Where none does, it gives
 * the attempt that came furthest. With thinned hashes, it runs on to the next tick that has one.
 */
export async function reproduce(
  replay: Replay,
  code: CodeSource,
  tick: number,
  work: WorkOptions,
): Promise<Reproduction> {
  const failed: Reproduction[] = [];
  for (const start of await startsAtOrBefore(replay, tick - 1)) {
    const result = await reproduceFrom(replay, code, tick, start, work);
    if (result.departureTick === undefined) return result;
    failed.push(result);
  }
  const furthest = failed.findLast(({ before }) => before) ?? failed.at(-1)!;
  // A run that had rolled back may be matched only by a restore just before the tick.
  const [nearest] = startsOf(furthest);
  if (nearest === furthest.start) return furthest;
  const restored = await reproduceFrom(replay, code, tick, nearest, work);
  return restored.departureTick === undefined ? restored : furthest;
}

/** The starts that are worth trying for another run of the same tick, the cheapest first. */
export function startsOf({ before, start, script }: Reproduction): Start[] {
  const isNearer =
    before && script.header.snapshots && before.tick > (start?.tick ?? script.header.firstTick);
  return isNearer ? [before, start] : [start];
}
