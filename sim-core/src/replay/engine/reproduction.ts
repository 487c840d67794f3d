import { isRetickError } from "../../errors.ts";
import type { CodeSource } from "../../simulation/code-source.ts";
import { isRestorable, type Snapshot } from "../../simulation/snapshot.ts";
import type { TickRecord } from "../tick-record.ts";
import type { WorkOptions } from "../work.ts";
import { isWorthRewriting } from "./checkpoints.ts";
import type { ReplayEngine, TickResult } from "./engine.ts";
import { isSimulationFault, type Resimulation, type Start } from "./resimulation.ts";
import type { Script } from "./script.ts";

/** A re-simulation of one tick, with what it takes to run that tick again in the same way. */
export interface Reproduction {
  engine: ReplayEngine;
  script: Script;
  code: CodeSource;
  tick: number;
  /** The state that it started from, or undefined for the replay's own beginning. */
  start: Snapshot | undefined;
  /** The first tick found not to match the recording. Without one, the states here are those that happened. */
  divergenceTick?: number;
  /** The state of the tick before, if the run got there without diverging. */
  before?: Snapshot;
  /** False where `before` can only be shown. */
  canRestoreBefore?: boolean;
  /** Whether it got from the beginning to `before` by checkpoints, which later runs of the tick can use too. */
  hasCheckpoint?: boolean;
  after?: Snapshot;
  result?: TickResult;
  notices: string[];
}

/** With sparse hashes, it runs on to the next tick that has one. */
export async function reproduceFrom(
  engine: ReplayEngine,
  tick: number,
  start: Start | undefined,
  work: WorkOptions,
  { script = engine.script, saves = true } = {},
): Promise<Reproduction> {
  const { replay } = engine;
  const found: Reproduction = { engine, script, code: await engine.code(), tick, start, notices: [] };
  let reachedTick = start?.tick ?? replay.firstTick;
  const onTick = (run: Resimulation, record: TickRecord): boolean => {
    reachedTick = record.tick;
    // From a keyframe only the end matters. From the beginning, the first divergence is wanted too.
    const matches = start === undefined || record.tick >= tick - 1 ? run.matches(record) : undefined;
    if (matches === false || record.tick === replay.failure?.tick) found.divergenceTick = record.tick;
    else if (record.tick === tick - 1) found.before = run.capture(saves);
    if (record.tick === tick) found.result = (found.after = run.capture(false)).hash;
    return found.divergenceTick !== undefined || (record.tick >= tick && matches === true);
  };
  try {
    found.notices = (
      await engine.run({ script, from: start, to: replay.lastTick + 1, onTick, work })
    ).notices;
  } catch (error) {
    // Code that fails before its first tick, as where an engine lacks something, says nothing about the run.
    if (!isSimulationFault(error) || (error.tick === undefined && error.code === "simulation-threw"))
      throw error;
    const failedTick = error.tick ?? reachedTick;
    if (failedTick === tick) found.result = "threw";
    if (failedTick === replay.failure?.tick) return found;
    return { ...found, divergenceTick: failedTick, notices: [error.message] };
  }
  return found;
}

/** As from the beginning, but it leaves checkpoints on the way. Undefined where that gives another tick, or is no gain. */
async function reproduceByCheckpoint(
  engine: ReplayEngine,
  tick: number,
  work: WorkOptions,
): Promise<Reproduction | undefined> {
  if (!isWorthRewriting(await engine.code(), tick - 1 - engine.replay.firstTick)) return undefined;
  const before = await engine
    .experiment({ tick: tick - 1, heap: true, work }, ({ run }) => run.capture(false))
    .catch((error) => {
      if (!isSimulationFault(error) && !isRetickError(error, "bad-simulation")) throw error;
    });
  const found = before && (await reproduceFrom(engine, tick, { ...before, byCheckpoint: true }, work));
  return found && found.divergenceTick === undefined
    ? { ...found, start: undefined, hasCheckpoint: true }
    : undefined;
}

/** Re-simulates a tick from the first restore point that makes it match. Where none does, gives the attempt that came furthest. */
export async function reproduce(
  engine: ReplayEngine,
  tick: number,
  work: WorkOptions,
): Promise<Reproduction> {
  const failed: Reproduction[] = [];
  for await (const { snapshot, script } of engine.restorePoints(tick - 1)) {
    const isFromBeginning = !snapshot && script === engine.script;
    const attempt =
      (isFromBeginning && (await reproduceByCheckpoint(engine, tick, work))) ||
      (await reproduceFrom(engine, tick, snapshot, work, { script }));
    if (attempt.divergenceTick === undefined) return attempt;
    if (script === engine.script) failed.push(attempt);
  }
  // The snapshot of the tick before is a call of `save` that the recorded run may not have had.
  if (failed.at(-1)!.before?.saved) {
    const unsaved = await reproduceFrom(engine, tick, undefined, work, { saves: false });
    if (unsaved.divergenceTick === undefined) return { ...unsaved, canRestoreBefore: false };
  }
  const furthest = failed.findLast(({ before }) => before) ?? failed.at(-1)!;
  // A run that had rolled back may be matched only by a restore just before the tick.
  const [nearest] = startsOf(furthest);
  if (nearest === furthest.start) return furthest;
  const restored = await reproduceFrom(engine, tick, nearest, work);
  return restored.divergenceTick === undefined ? restored : furthest;
}

/** The starts that are worth trying for another run of the same tick, the cheapest first. */
export function startsOf({
  before,
  start,
  script,
  canRestoreBefore = true,
  hasCheckpoint,
}: Reproduction): (Start | undefined)[] {
  if (before && hasCheckpoint) return [{ ...before, byCheckpoint: true }, start];
  const isNearer =
    before &&
    canRestoreBefore &&
    script.header.snapshots &&
    isRestorable(before) &&
    before.tick > (start?.tick ?? script.header.firstTick);
  return isNearer ? [before, start] : [start];
}
