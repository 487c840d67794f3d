// A tick's state together with what its hash leaves out, as inert data for a tree or a terminal.
import { isRetickError } from "../../errors.ts";
import { HeapCopier, type RevealedMember } from "../../instrument/heap/heap-copier.ts";
import { heapPathsOf } from "../../instrument/heap/heap-paths.ts";
import type { ScannedTick } from "../../replay/engine/engine.ts";
import type { Frame, WorkOptions } from "../../replay/index.ts";
import { shownStateOf } from "../../simulation/index.ts";
import { isPartial } from "../../state/codec/format.ts";
import { nameKeys } from "../../state/ids.ts";
import {
  compilePath,
  formatPath,
  parsePath,
  type PathSegment,
  pathsOfObjects,
  type StateStatus,
} from "../../state/index.ts";
import { LIVE_PATH, VARIABLES_PATH } from "../../state/paths/segments.ts";
import { hidesMembers, isHeapRoot, leavesHashedState } from "../../state/paths/unhashed-paths.ts";
import { objectsIn } from "../live-objects.ts";
import type { Evaluator } from "./evaluator.ts";
import { Field, Need } from "./field.ts";
import { caveatOnStart, caveatsOn, needsCode, noHeap } from "./unhashed-messages.ts";

export interface Revealed {
  tick: number;
  /** Of the hashed state. Nothing confirms the rest. */
  status: StateStatus;
  hash: number;
  random: bigint;
  /** The shown state, with its private and ignored fields and the variables of its functions. */
  data: unknown;
  /** What has been added to it. */
  members: RevealedMember[];
  /** Those of `$live` and `$vars` that were asked for. */
  roots: Record<string, unknown>;
}

export interface UnhashedMember {
  path: string;
  value: unknown;
}

/** What one path of a frame has that is not hashed. */
export interface UnhashedAnswer {
  /** Set where the path itself leads out of the hashed state. */
  own?: { value: unknown };
  /** Otherwise, the private and ignored fields under it, and the functions that hold something. */
  members: UnhashedMember[];
  notices: string[];
}

function revealedOf(
  { machine, record, status }: ScannedTick,
  rootNames: readonly string[],
): Revealed | undefined {
  const paths = machine && heapPathsOf(machine);
  if (!paths) return undefined;
  const snapshot = machine.capture(false);
  const { data, random } = shownStateOf(snapshot);
  const copier = new HeapCopier(machine, paths);
  const members = copier.reveal(machine.shownData(), data);
  const values = { [LIVE_PATH]: machine.state, [VARIABLES_PATH]: paths.variables };
  const roots = Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) =>
      rootNames.includes(name) ? [[name, copier.copy(value)]] : [],
    ),
  );
  if (machine.simulation.keys) nameKeys([data, roots], machine.simulation.keys);
  return { tick: record.tick, status, hash: snapshot.hash, data, random, members, roots };
}

/** Each tick of a short range. Throws where the last one cannot be had. */
export async function reveal(
  evaluator: Evaluator,
  range: { firstTick: number; lastTick: number; roots: readonly string[] },
  work: WorkOptions,
): Promise<Revealed[]> {
  const { engine } = evaluator;
  const what = range.roots.at(0);
  if (!engine.canSimulate) throw needsCode(engine.replay, what);
  const found: Revealed[] = [];
  const onTick = (scanned: ScannedTick): void => {
    const revealed = revealedOf(scanned, range.roots);
    if (revealed) found.push(revealed);
  };
  await evaluator.scanWith(Need.heap, range, { onTick, work });
  if (found.at(-1)?.tick === range.lastTick) return found;
  throw noHeap(what, range.lastTick, (await engine.code()).bundle !== undefined);
}

function listUnhashed({ data, members }: Revealed, segments: readonly PathSegment[]): UnhashedMember[] {
  const paths = pathsOfObjects(compilePath(segments)(data), new Set(members.map(({ holder }) => holder)));
  return members.flatMap(({ holder, segment, value }) =>
    paths.has(holder)
      ? { path: formatPath([...segments, ...parsePath(paths.get(holder)!), segment]), value }
      : [],
  );
}

/** Runs no code for a part of the state that is hashed whole. */
export async function unhashedAt(
  evaluator: Evaluator,
  frame: Frame,
  path: string,
  work: WorkOptions,
): Promise<UnhashedAnswer> {
  const { tick, snapshot } = frame;
  const { replay } = evaluator.engine;
  const segments = parsePath(path);
  const [first] = segments;
  const namesRoot = first?.kind === "field" && isHeapRoot(first.name);
  if (!namesRoot && !isPartial(snapshot.shown) && !segments.some((segment) => "isPrivate" in segment))
    return { members: [], notices: [] };
  if (leavesHashedState(frame.shown.data, segments)) {
    const value = await evaluator.valueAt(new Field(path, "path"), frame, work);
    return { own: { value }, members: [], notices: caveatsOn(formatPath(segments), replay) };
  }
  const hashed = compilePath(segments)(frame.shown.data);
  if (![...objectsIn(hashed)].some(hidesMembers)) return { members: [], notices: [] };
  try {
    const [revealed] = await reveal(evaluator, { firstTick: tick, lastTick: tick, roots: [] }, work);
    if (revealed.hash !== snapshot.hash) throw noHeap(undefined, tick);
    const members = listUnhashed(revealed, segments);
    return { members, notices: [caveatOnStart(replay) ?? []].flat() };
  } catch (error) {
    if (!isRetickError(error) || error.code === "cancelled") throw error;
    return { members: [], notices: [error.message] };
  }
}
