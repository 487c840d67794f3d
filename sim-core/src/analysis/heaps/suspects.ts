// Where a peer's menu or preview code has changed its heap, no history makes that heap again, so nothing can be proven.
// What can be shown is which values from outside the state fed the write that differs.
import { type HeapPaths, heapPathsOf, type PathIndex } from "../../instrument/heap/heap-paths.ts";
import { isMap, isSet } from "../../instrument/heap/places.ts";
import type { CapturedVariable } from "../../instrument/scopes.ts";
import type { StackFrame } from "../../simulation/index.ts";
import { ABSENT } from "../../state/index.ts";
import { isReference } from "../../state/kinds.ts";
import { LIVE_PATH, VARIABLES_PATH } from "../../state/paths/segments.ts";
import type { TraceEvent } from "../trace/events.ts";
import { propertyKey } from "../trace/memory.ts";
import type { Recording } from "../trace/recording.ts";
import { tracedCodeOf } from "../trace/traced-code.ts";
import { addressOf } from "./address.ts";
import { ignoreFault } from "./history.ts";
import { playTraced, type Replayable, traceNextTick } from "./writers.ts";

export interface Suspect {
  path: string;
  stack: StackFrame[];
  /** The field that it fed, where this run wrote that. */
  fedPath?: string;
}

const MAX_SUSPECTS = 5;
const MAX_TRIED_PATHS = 4;
const MAX_EXAMINED_READS = 5000;
const CONFIG_PATH = `${VARIABLES_PATH}.$config`;

/** From the likeliest: a value that is missing or has changed since loading, one that can change, and a constant. */
const Likelihood = { changed: 0, changeable: 1, constant: 2 } as const;

/** Its position is state that no trace or checkpoint can see. */
const isIterator = (value: unknown): boolean =>
  /(Generator|Iterator)]$/.test(Object.prototype.toString.call(value));

/** The reads of values from before the tick that led to a write, the nearest first. */
function oldReadsBehind(write: TraceEvent, oldReads: ReadonlySet<TraceEvent>): TraceEvent[] {
  const reached = new Set([write]);
  for (const { inputs, keyInputs, objectInputs, guard, parent } of reached)
    for (const event of [...inputs, ...keyInputs, ...objectInputs, guard, parent])
      if (event) reached.add(event);
  return [...reached].filter((event) => oldReads.has(event));
}

function examine(
  read: TraceEvent,
  { memory }: Recording,
  paths: HeapPaths,
  index: PathIndex,
): { path: string; likelihood: number } | undefined {
  const { object, key, value, site } = read;
  const isVariable = "variable" in site && site.variable !== undefined;
  const isEntry = !isVariable && (isMap(object!) || isSet(object!));
  const kind = typeof key === "symbol" ? "contents" : isEntry ? "entries" : "fields";
  const path = isVariable
    ? index.ofVariable(key as number).at(0)
    : addressOf({ holder: object, kind, key, value }, index, paths)?.path;
  const isPrivate = typeof key === "string" && key.startsWith("#");
  if (
    !path ||
    path.startsWith(CONFIG_PATH) ||
    !(isPrivate || path.startsWith(VARIABLES_PATH) || path.includes(".#") || path.startsWith(LIVE_PATH))
  )
    return undefined;
  // What `save` or `inspect` shows is often a copy, so a path under `$live` may well be hashed.
  if (path.startsWith(LIVE_PATH) && !path.includes(".#")) return { path, likelihood: Likelihood.constant };
  const definition = memory.definitionOf(read);
  const isMissing = (value === undefined || value === ABSENT) && (isEntry || !paths.places.opened(object));
  const canChange =
    isEntry ||
    isPrivate ||
    memory.lastChange(object!, key) !== undefined ||
    (isVariable && (paths.resolve(path)?.key as CapturedVariable | undefined)?.isReassigned);
  const hasChanged = !definition && typeof key !== "symbol" && key !== "length";
  return {
    path,
    likelihood:
      isMissing || hasChanged || isIterator(value)
        ? Likelihood.changed
        : canChange
          ? Likelihood.changeable
          : Likelihood.constant,
  };
}

async function search(
  replayable: Replayable,
  tick: number,
  differingPaths: readonly string[],
): Promise<Suspect[]> {
  const playback = await playTraced(replayable, tick);
  const { machine } = playback.run;
  const paths = heapPathsOf(machine)!;
  const index = paths.index(null);
  const oldReads = new Set<TraceEvent>();
  const onRead = (event: TraceEvent): void =>
    void (
      event.inputs.length === 0 &&
      (!isReference(event.value) || isIterator(event.value)) &&
      oldReads.add(event)
    );
  const recording = await traceNextTick(playback, replayable.bundle, tick, { onRead });
  if (!recording) return [];

  let reads = [...oldReads];
  const fedPath = differingPaths.slice(0, MAX_TRIED_PATHS).find((path) => {
    const place = paths.resolve(path, () => machine.state);
    const write =
      place &&
      recording.memory.lastChange(place.owner, place.kind === "field" ? propertyKey(place.key) : place.key);
    if (write) reads = oldReadsBehind(write, oldReads);
    return write;
  });
  const found = new Map<string, { read: TraceEvent; likelihood: number }>();
  const seen = new Map<unknown, Set<unknown>>();
  for (const read of reads) {
    const keys = seen.get(read.site) ?? seen.set(read.site, new Set()).get(read.site)!;
    const isNew =
      keys.size < MAX_SUSPECTS && keys.size < keys.add(read.object).size && seen.size <= MAX_EXAMINED_READS;
    const place = isNew ? examine(read, recording, paths, index) : undefined;
    if (place && !found.has(place.path)) found.set(place.path, { read, likelihood: place.likelihood });
  }
  // With no write to follow, each constant that the tick uses would be a suspect.
  return [...found]
    .filter(([, { likelihood }]) => fedPath !== undefined || likelihood !== Likelihood.constant)
    .sort(([, a], [, b]) => a.likelihood - b.likelihood)
    .slice(0, MAX_SUSPECTS)
    .map(([path, { read }]) => ({ path, fedPath, stack: tracedCodeOf(replayable.bundle).stackOf(read) }));
}

/** The likeliest first. Where this run writes none of the differing fields, all that its tick reads is considered. */
export async function findSuspects(
  replayable: Replayable,
  tick: number,
  differingPaths: readonly string[],
): Promise<Suspect[]> {
  return (await search(replayable, tick, differingPaths).catch(ignoreFault)) ?? [];
}
