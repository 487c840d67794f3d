// What a run's source debugger answers. The worker lasts as long as the run is shown, and so do its checkpoints.
import { type Breakpoint, type BreakpointHit, type HitCounts, SourceDebugger } from "retick";
import type { MethodContext, ReplayRef } from "../protocol/messages.ts";
import { type RowPage, type RowWindow, startOf, type TreeRow } from "../protocol/rows.ts";
import { openReplay } from "./replays.ts";
import { ValueTree } from "./value-tree.ts";

interface AtTick {
  replay: ReplayRef;
  tick: number;
}

let opened: Promise<SourceDebugger> | undefined;
/** Of the hit that was asked for last. */
let shownLocals: BreakpointHit["locals"] = {};

const debuggerOf = (ref: ReplayRef): Promise<SourceDebugger> =>
  (opened ??= openReplay(ref).then((replay) => new SourceDebugger(replay)));

export async function countHits(
  { replay, file, tick }: AtTick & { file: string },
  context: MethodContext,
): Promise<HitCounts> {
  return (await debuggerOf(replay)).countHits(file, tick, context);
}

export async function findHitTick(
  { replay, breakpoint, tick, backward }: AtTick & { breakpoint: Breakpoint; backward: boolean },
  context: MethodContext,
): ReturnType<SourceDebugger["findTick"]> {
  return (await debuggerOf(replay)).findTick(breakpoint, tick, { ...context, backward });
}

export async function showHit(
  { replay, breakpoint, tick, index }: AtTick & { breakpoint: Breakpoint; index: number },
  context: MethodContext,
): Promise<Omit<BreakpointHit, "locals">> {
  const { locals, ...hit } = await (await debuggerOf(replay)).hitAt(breakpoint, tick, index, context);
  shownLocals = locals;
  return hit;
}

export function localRows({ expanded, window }: { expanded: string[]; window: RowWindow }): RowPage<TreeRow> {
  const tree = new ValueTree(shownLocals, expanded);
  const start = startOf(window, tree.rowCount);
  return { total: tree.rowCount, start, rows: tree.rows(start, start + window.count) };
}
