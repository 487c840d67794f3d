import {
  childCount,
  childrenOf,
  decodeInert,
  formatPath,
  formatValue,
  isRetickError,
  RetickError,
  valueAtPath,
  type Frame,
  type Snapshot,
} from "retick";
import { clamp } from "../../numbers.ts";
import type { Call, ReplayRef } from "../../protocol/messages.ts";
import type { FrameView, RunView, Status, ViewRequest, WatchValue } from "../../protocol/views.ts";
import { openPlayer, type OpenPlayer } from "../replays.ts";
import { valueText } from "../values.ts";
import { pictureOf } from "./picture.ts";
import { searchState } from "./search.ts";
import { TableRows } from "./table-rows.ts";
import { TreeRows } from "./tree-rows.ts";
import { evaluateWatches } from "./watches.ts";

const SNAPSHOT_BUDGET_BYTES = 48 * 1024 * 1024;
const INPUT_TEXT_LENGTH = 300;
const MAX_FIRST_OPEN_CHILDREN = 6;

/** One tick, with what has been worked out about it. */
interface Shown {
  frame: Frame;
  /** The tick before, against which changes are marked. */
  previous?: Frame;
  tree: TreeRows;
  table?: TableRows;
  watches?: { key: string; values: WatchValue[] };
}

let opened: Promise<OpenPlayer>;
let shown: Shown | undefined;

export async function startPlayer({
  replay,
  useCode,
}: {
  replay: ReplayRef;
  useCode: boolean;
}): Promise<void> {
  await (opened = openPlayer(replay, useCode, { draw: true, snapshotBudgetBytes: SNAPSHOT_BUDGET_BYTES }));
}

/** A step either way needs one new frame, since the other of the two is at hand. */
async function show(tick: number, call: Call): Promise<Shown> {
  if (shown?.frame.tick === tick) return shown;
  const { player, nearestTick } = await opened;
  const frameAt = async (wanted: number): Promise<Frame> =>
    [shown?.frame, shown?.previous].find((frame) => frame?.tick === wanted) ?? player.seek(wanted, call);
  const hasPrevious = tick > player.replay.firstTick && nearestTick(tick - 1) === tick - 1;
  const previous = !hasPrevious
    ? undefined
    : await frameAt(tick - 1).catch((error: unknown) => {
        if (isRetickError(error, "cancelled")) throw error;
        return undefined;
      });
  const frame = await frameAt(tick);
  // A true state must not be marked against one that did not happen.
  const before = previous?.status === "mismatch" && frame.status !== "mismatch" ? undefined : previous?.shown;
  return (shown = { frame, previous, tree: new TreeRows(frame.shown, before) });
}

async function frameViewOf(frame: Frame, tick: number, withSnapshot: boolean): Promise<FrameView> {
  const { replay } = (await opened).player;
  const input = tick > replay.firstTick ? decodeInert((await replay.record(tick)).input) : undefined;
  const gap = `Without code, only the states in the file can be shown. The last before tick ${tick} is that of tick ${frame.tick}.`;
  return {
    tick: frame.tick,
    status: frame.status,
    input: input === undefined ? undefined : valueText(input, INPUT_TEXT_LENGTH).text,
    picture: pictureOf(frame),
    notices: frame.tick === tick ? [...frame.notices] : [gap],
    snapshot: withSnapshot ? { ...frame.snapshot, saved: undefined } : undefined,
  };
}

async function watchesOf(current: Shown, expressions: string[]): Promise<WatchValue[]> {
  if (expressions.length === 0) return [];
  const key = JSON.stringify(expressions);
  if (current.watches?.key === key) return current.watches.values;
  const record = await (await opened).player.replay.record(current.frame.tick);
  return (current.watches = { key, values: evaluateWatches(expressions, current.frame, record) }).values;
}

export async function view(request: ViewRequest, call: Call): Promise<RunView> {
  const { player, nearestTick } = await opened;
  const tick = clamp(request.tick, player.replay.firstTick, player.replay.lastTick);
  const current = await show(nearestTick(tick), call);
  return {
    frame: request.skipFrame ? undefined : await frameViewOf(current.frame, tick, request.withSnapshot),
    tree: current.tree.page(request.tree),
    table: request.table && (current.table ??= new TableRows(current.frame.shown.data)).page(request.table),
    watches: await watchesOf(current, request.watches),
  };
}

function shownFrame(): Frame {
  if (!shown) throw new RetickError("misuse", "No state is shown yet.");
  return shown.frame;
}

/** What to open in a new tree: the small containers, and the last one whatever its size, since it hides no other. */
export function firstExpanded(): string[] {
  const containers = childrenOf(shownFrame().shown.data, 0, 32).filter(({ value }) => childCount(value) > 0);
  return containers
    .filter(
      (child) =>
        child === containers.at(-1) ||
        (containers.length <= 4 && childCount(child.value) <= MAX_FIRST_OPEN_CHILDREN),
    )
    .map(({ segment }) => formatPath([segment]));
}

export function search({ text }: { text: string }, call: Call): ReturnType<typeof searchState> {
  return searchState(shownFrame().shown.data, text.trim(), call);
}

export function valueJson({ path }: { path: string }): { json: string; tick: number; status: Status } {
  const { shown: state, tick, status } = shownFrame();
  return { json: formatValue(valueAtPath(state, path)), tick, status };
}

export function shownSnapshot(): { snapshot: Snapshot; tick: number; status: Status } {
  const { snapshot, tick, status } = shownFrame();
  return { snapshot: { ...snapshot, saved: undefined }, tick, status };
}
