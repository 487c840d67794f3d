import { Evaluator, hidesMembers, nearestTickToShow, RewindWatch, type ReplayEngine } from "#internal";
import {
  childCount,
  childrenOf,
  decodeInert,
  formatPath,
  formatValue,
  RetickError,
  valueAtPath,
  type Child,
  type Frame,
  type Snapshot,
} from "retick";
import { clamp } from "../../numbers.ts";
import type { ImageFile } from "../../protocol/images.ts";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import { moveOpenRows } from "../../protocol/paths.ts";
import type { RunView, SearchResult, Status, ViewRequest } from "../../protocol/views.ts";
import { imagesAmong, importedImages } from "../pictures/image-files.ts";
import { openEngine } from "../replays.ts";
import { whenIdle } from "../serve.ts";
import { valueText } from "../values.ts";
import { Follower } from "./follower.ts";
import { isPath, searchState } from "./search.ts";
import { type ShownTick, ShownTicks } from "./shown-ticks.ts";
import { isUnhashed, UnhashedRows } from "./unhashed-rows.ts";
import { Watches } from "./watches.ts";

const INPUT_TEXT_LENGTH = 300;
const MAX_FIRST_OPEN_CHILDREN = 6;
const MAX_FIRST_OPEN_CELLS = 64;

let opened: Promise<ReplayEngine>;
let ticks: ShownTicks | undefined;
let watches: Watches;
let unhashed: UnhashedRows;
let rewinds: RewindWatch;
let follower: Follower | undefined;

export async function startPlayer({
  replay,
  useCode,
}: {
  replay: ReplayRef;
  useCode: boolean;
}): Promise<void> {
  ticks = follower = undefined;
  await (opened = openEngine(replay, useCode, { draw: true, goesBack: true }));
}

async function frameViewOf(
  { frame, picture }: ShownTick,
  tick: number,
  withSnapshot: boolean,
): Promise<RunView["frame"]> {
  const { replay, lastMachine } = await opened;
  const input = tick >= replay.firstInputTick ? decodeInert((await replay.record(tick)).input) : undefined;
  const reason = replay.hasCode ? "Where the borrowed code does not reproduce the run" : "Without code";
  const lack = replay.header.imported
    ? "The dump has a gap here"
    : `${reason}, only the states in the file can be shown`;
  const gap = `${lack}. The last state before tick ${tick} is that of tick ${frame.tick}.`;
  return {
    tick: frame.tick,
    status: frame.status,
    hash: frame.snapshot.hash,
    hasDraw: frame.drawing !== undefined,
    hasRender: lastMachine?.simulation.render !== undefined,
    input: input === undefined ? undefined : valueText(input, INPUT_TEXT_LENGTH).text,
    picture,
    notices: frame.tick === tick ? [...frame.notices] : [gap],
    snapshot: withSnapshot ? { ...frame.snapshot, saved: undefined } : undefined,
  };
}

export async function view(request: ViewRequest, context: MethodContext): Promise<RunView> {
  const engine = await opened;
  const tick = clamp(request.tick, engine.replay.firstTick, engine.replay.lastTick);
  if (!ticks) {
    const evaluator = new Evaluator(engine);
    [ticks, watches, unhashed] = [
      new ShownTicks(engine),
      new Watches(evaluator),
      new UnhashedRows(evaluator),
    ];
    rewinds = new RewindWatch(engine.replay);
  }
  const keptTick = rewinds.take();
  if (keptTick < Infinity) for (const holder of [ticks, watches, unhashed]) holder.dropAfter(keptTick);
  const shownTicks = ticks;
  const current = await shownTicks.show(await nearestTickToShow(engine, tick, context), context);
  const followed = (follower ??= new Follower()).follow(current.frame, request.anchor);
  const { expanded, selectedPath } = request.tree;
  const query = followed
    ? {
        ...request.tree,
        expanded: moveOpenRows(expanded, selectedPath, followed),
        selectedPath: followed.path,
      }
    : request.tree;
  await unhashed.prepare(current.frame, query, request.table, context);
  const runView = {
    followed,
    frame: request.skipFrame ? undefined : await frameViewOf(current, tick, request.withSnapshot),
    tree: unhashed.treePage(current, query),
    table: request.table && unhashed.tablePage(current, request.table),
    watches: await watches.at(tick, current.frame, request.watches, context),
    usesCheckpoints: engine.usesCheckpoints,
  };
  whenIdle((idle) => shownTicks.prefetchNext(idle, ({ tree }) => tree.page(request.tree)));
  return runView;
}

export async function extendCheckpoints(_: undefined, context: MethodContext): Promise<number | undefined> {
  return (await opened).extendCheckpoints(context);
}

export async function imageFiles(): Promise<ImageFile[]> {
  const { replay, lastMachine } = await opened;
  return [...importedImages(lastMachine?.instance.images), ...imagesAmong(await replay.assets())];
}

function shownFrame(): Frame {
  if (!ticks?.current) throw new RetickError("misuse", "No state is shown yet.");
  return ticks.current.frame;
}

function isMassOfCells(value: unknown): boolean {
  const isCell = ({ value: cell }: Child): boolean => typeof cell !== "object" || cell === null;
  return childCount(value) > MAX_FIRST_OPEN_CELLS && childrenOf(value, 0, MAX_FIRST_OPEN_CELLS).every(isCell);
}

/** What to open in a new tree: the small containers, and the last one, since it hides no other, unless it is a mass of cells. */
export function firstExpanded(): string[] {
  const containers = childrenOf(shownFrame().shown.data, 0, 32).filter(
    ({ value }) => childCount(value) > 0 && !hidesMembers(value),
  );
  return containers
    .filter(
      (child) =>
        (child === containers.at(-1) && !isMassOfCells(child.value)) ||
        (containers.length <= 4 && childCount(child.value) <= MAX_FIRST_OPEN_CHILDREN),
    )
    .map(({ segment }) => formatPath([segment]));
}

export async function search({ text }: { text: string }, context: MethodContext): Promise<SearchResult> {
  const frame = shownFrame();
  const data = await unhashed.dataFor(frame, isPath(text) ? text : undefined, context);
  const { hits, more } = await searchState(data, text.trim(), context);
  return { hits: hits.map((hit) => (isUnhashed(frame, hit.path) ? { ...hit, unhashed: true } : hit)), more };
}

export async function valueJson(
  { path }: { path: string },
  context: MethodContext,
): Promise<{ json: string; tick: number; status: Status | "not hashed" }> {
  const frame = shownFrame();
  const { shown, tick, status } = frame;
  if (!isUnhashed(frame, path)) return { json: formatValue(valueAtPath(shown, path)), tick, status };
  const data = await unhashed.dataFor(frame, path, context);
  return { json: formatValue(valueAtPath({ ...shown, data }, path)), tick, status: "not hashed" };
}

export function shownSnapshot(): { snapshot: Snapshot; tick: number; status: Status } {
  const { snapshot, tick, status } = shownFrame();
  return { snapshot: { ...snapshot, saved: undefined }, tick, status };
}
