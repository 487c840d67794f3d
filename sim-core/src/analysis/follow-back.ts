// Finds the last change of a field whose object has no id, and may have been at other positions before.
//
// A run can only be scanned forward, and where the object was at the start of a window is known only at its end. So a
// scan reads the field at a guess of its positions, and notes how the lists on its path were rearranged. Those notes,
// undone from the end, give the true positions. If the guess was wrong, the window is scanned again with them.
import { type Route, targetsOf } from "../diff/route.ts";
import type { ReplayEngine } from "../replay/engine/engine.ts";
import type { TickRange } from "../replay/index.ts";
import { ABSENT, type Codec, formatPath, type PathSegment } from "../state/index.ts";
import { isObject } from "../state/kinds.ts";
import { Field } from "./query/field.ts";
import type { FieldChange, TickValue } from "./query/find-change.ts";
import { Search, type Searched, type SearchOptions } from "./query/search.ts";
import { valueCopier } from "./query/values.ts";
import { findSharedObject, type SharedObject } from "../state/paths/other-paths.ts";
import { listedOf } from "./explain/wording.ts";
import type { Move } from "./trace/watched-field.ts";

export interface FollowedChange {
  change: FieldChange | undefined;
  searched: Searched;
  /** The field's path at the change, or at the first tick where there is none. */
  segments: PathSegment[];
  /** Set where the object also moved in the tick of the change. */
  move?: Move;
  /** Whether a move was told by the elements' contents, for want of the live objects. */
  isByContents: boolean;
}

/** From `tick` on, until the next of these, the object is at `positions`. */
interface Stay {
  tick: number;
  positions: number[];
  /** It came into its list at `tick`. */
  isNew?: boolean;
}

/** Where the elements of a leg's list were a tick earlier, as runs: the first index, and that one's earlier index. */
interface Rearrangement {
  tick: number;
  level: number;
  runs: Int32Array;
  isByContents: boolean;
}

interface Scanned {
  rearrangements: Rearrangement[];
  change: FieldChange | undefined;
}

/** Each scan settles at least the outermost leg that was wrong, so few are needed. */
const MAX_SCANS = 12;
const MAX_NAMED_PATHS = 3;

function runsOf(sources: Int32Array): Int32Array {
  const runs: number[] = [];
  sources.forEach((source, index) => {
    if (index === 0 || source < 0 || sources[index - 1] < 0 || source !== sources[index - 1] + 1)
      runs.push(index, source);
  });
  return Int32Array.from(runs);
}

function sourceIn(runs: Int32Array, index: number): number {
  let at = 0;
  while (at + 2 < runs.length && runs[at + 2] <= index) at += 2;
  return runs[at + 1] < 0 ? -1 : runs[at + 1] + index - runs[at];
}

/** The object's stays in ascending order, given its positions at the end. */
function undo(
  rearrangements: readonly Rearrangement[],
  positions: number[],
): { stays: Stay[]; isByContents: boolean } {
  const stays: Stay[] = [{ tick: -Infinity, positions }];
  let isByContents = false;
  for (const { tick, level, runs, ...how } of rearrangements.toReversed()) {
    const earliest = stays.at(-1)!;
    const source = runs.length > 0 ? sourceIn(runs, earliest.positions[level]) : -1;
    if (source === earliest.positions[level]) continue;
    isByContents ||= how.isByContents;
    if (stays.at(-2)?.tick !== tick) {
      earliest.tick = tick;
      stays.push({ tick: -Infinity, positions: [...earliest.positions] });
    }
    if (source < 0) stays.at(-2)!.isNew = true;
    else stays.at(-1)!.positions[level] = source;
  }
  return { stays: stays.reverse(), isByContents };
}

const stayAt = (stays: readonly Stay[], tick: number): Stay => stays.findLast((stay) => stay.tick <= tick)!;

async function scan(
  search: Search,
  route: Route,
  range: TickRange,
  stays: readonly Stay[],
): Promise<Scanned> {
  const scanned: Scanned = { rearrangements: [], change: undefined };
  const copy = valueCopier();
  let before: TickValue | undefined;
  let earlierLists: (readonly unknown[])[] = [];
  let cursor = 0;
  await search.scan(range, (tick, status, [reading]) => {
    const [start, codec] = (reading.value === ABSENT ? [ABSENT] : reading.value) as [unknown, Codec?];
    while (stays[cursor + 1]?.tick <= tick) cursor++;
    const stay = stays[cursor];
    const { lists, value } = route.walk(start, stay.positions);
    const after = { tick, status, value: value === ABSENT ? value : copy(value, codec) };
    earlierLists.forEach((earlier, level) => {
      const [list, position] = [lists[level], stay.positions[level]];
      const sources = targetsOf(list, earlier, route.legs[level], position);
      if (!sources || sources.every((source, index) => source === index)) return;
      const isByContents = !list.some(
        (element, index) => isObject(element) && element === earlier[sources[index]],
      );
      scanned.rearrangements.push({
        tick,
        level,
        runs: runsOf(sources),
        isByContents: isByContents && earlier.length > 0,
      });
    });
    if (before && stay.isNew && stay.tick === tick) before = { ...before, value: ABSENT };
    if (before && !Object.is(after.value, before.value)) scanned.change = { before, after };
    before = after;
    // A live list changes in place.
    earlierLists = lists.map((list) => list.slice());
  });
  return scanned;
}

/** The last change at or before a tick of the field that `route` leads to at that tick. It needs a leg. */
export async function lastChangeAlong(
  engine: ReplayEngine,
  route: Route,
  tick: number,
  options: SearchOptions,
): Promise<FollowedChange> {
  const field = new Field(formatPath(route.legs[0].approach), "path");
  const range = { firstTick: engine.replay.firstTick, lastTick: tick };
  const search = new Search(engine, [{ field, keep: (value, codec) => [value, codec] }], range, options);
  let stays: Stay[] = [{ tick: -Infinity, positions: route.positions }];
  let isByContents = false;

  const change = await search.run(async () => {
    for (const window of search.windowsBackward()) {
      const { positions } = stays[0];
      let change: FieldChange | undefined;
      stays = [{ tick: -Infinity, positions }];
      for (let count = 0, isSettled = false; !isSettled; count++) {
        const scanned = await scan(
          search,
          route,
          { ...window, lastTick: Math.min(tick, window.lastTick + 1) },
          stays,
        );
        const found = undo(scanned.rearrangements, positions);
        isSettled = JSON.stringify(found.stays) === JSON.stringify(stays) || count === MAX_SCANS;
        isByContents ||= found.isByContents;
        if (!isSettled) stays = found.stays;
        change = scanned.change;
      }
      if (!change) continue;
      search.range.firstTick = change.before.tick;
      return change;
    }
    return undefined;
  }, true);

  const stay = change ? stayAt(stays, change.after.tick) : stays[0];
  const earlier = change && stayAt(stays, change.before.tick);
  const move =
    earlier && earlier !== stay
      ? {
          from: stay.isNew ? undefined : route.segmentsToObject(earlier.positions),
          depth: route.segmentsToObject(stay.positions).length,
        }
      : undefined;
  return {
    change,
    searched: search.searched(),
    segments: route.segmentsAt(stay.positions),
    move,
    isByContents,
  };
}

/** What `blame` adds about the object that holds a field. */
export interface Whereabouts {
  /** The field's path at the tick of the change, where its object has since come to another position. */
  pathAtChange?: string;
  /** The innermost object on the path that other paths lead to as well, at the tick that was asked about. */
  shared?: SharedObject;
}

export function describeWhereabouts(
  data: unknown,
  segments: readonly PathSegment[],
  tick: number,
  followed: FollowedChange | undefined,
): Whereabouts & { sentences: string[] } {
  const pathThen = followed && formatPath(followed.segments);
  const pathAtChange = pathThen === formatPath(segments) ? undefined : pathThen;
  const shared = findSharedObject(data, segments);
  const sentences: string[] = [];
  if (pathAtChange) {
    const doubt = followed?.isByContents ? ", judging by the contents of its list" : "";
    sentences.push(`Its object has moved since: at tick ${tick} it was ${pathAtChange}${doubt}.`);
  }
  if (shared) {
    const others = listedOf(shared.otherPaths.slice(0, MAX_NAMED_PATHS), shared.count, "path");
    sentences.push(`${shared.path} is the same object as ${others}, so a write there changes it too.`);
  }
  return { pathAtChange, shared, sentences };
}
