// Who wrote a place of the heap last. Tracing a whole history would take too long, so it is first played untraced, to
// see in which call the value at that path last changed. A second playing traces that call. If the call only moved an
// object to the path, a third traces as much of the past before it as a budget allows.
import { exposedCodeOf } from "../../instrument/exposed-code.ts";
import { heapPathsOf } from "../../instrument/heap/heap-paths.ts";
import type { CapturedVariable } from "../../instrument/scopes.ts";
import type { ReplayEngine } from "../../replay/engine/engine.ts";
import type { WorkOptions } from "../../replay/index.ts";
import type { SimulationBundle, StackFrame } from "../../simulation/index.ts";
import type { Machine } from "../../simulation/machine.ts";
import { frameAtOffset } from "../../simulation/source-map.ts";
import type { TraceEvent } from "../trace/events.ts";
import { propertyKey } from "../trace/memory.ts";
import { scopeOf } from "../trace/places.ts";
import type { Recording, RecordingOptions } from "../trace/recording.ts";
import { type TracedCode, tracedCodeOf } from "../trace/traced-code.ts";
import { type Address, locate, type Located, readLocated } from "./address.ts";
import { type Act, type ActObserver, type History, Playback } from "./history.ts";
import { withLoopLimit } from "./loop-limit.ts";

export interface Access {
  act: Act;
  stack: StackFrame[];
}

export interface Replayable {
  engine: ReplayEngine;
  history: History;
  bundle: SimulationBundle;
  work: WorkOptions;
}

type Addresses = readonly (Address | undefined)[];

const MAX_TRACED_EVENTS = 2e6;
/** Only the last write to each place is wanted, and not what fed it. */
const LINKED_EVENTS = 1000;
const LOADING: Act = { kind: "loading", tick: 0, isInEarlierRun: false };

const locateIn = (machine: Machine, address: Address | undefined): Located | undefined =>
  address && locate(address, heapPathsOf(machine)!, machine);

/** The place as a trace knows it. A variable has no scope until a trace has met it. */
function tracedPlaceOf(
  { kind, holder, key, place }: Located,
  traced: TracedCode,
): { object?: object; key: unknown } {
  if (place?.kind === "variable")
    return { object: scopeOf(place, traced), key: (key as CapturedVariable).offset };
  return { object: holder, key: kind === "fields" ? propertyKey(key) : key };
}

/** A playback on code with probes, which stands before this tick. */
export async function playTraced(
  { engine, history, bundle, work }: Replayable,
  tick: number,
  observer?: ActObserver,
): Promise<Playback> {
  const playback = await new Playback(engine, history, work, observer).start(
    exposedCodeOf(tracedCodeOf(bundle).code),
  );
  await playback.standBefore(tick);
  return playback;
}

/** Traces the tick that comes next. */
export async function traceNextTick(
  playback: Playback,
  bundle: SimulationBundle,
  tick: number,
  options: RecordingOptions,
): Promise<Recording | undefined> {
  const { tracer } = tracedCodeOf(bundle);
  let recording: Recording | undefined;
  playback.observer = { before: () => void (recording = tracer.start(options)), after: () => tracer.stop() };
  await playback.resultAt(tick).finally(() => tracer.stop());
  return recording;
}

/** The number of the act in which each place last changed. Loading is number 0. */
async function findLastChanges(
  { engine, history, bundle, work }: Replayable,
  nextTick: number,
  addresses: Addresses,
): Promise<number[]> {
  const numbers = addresses.map(() => 0);
  const values = addresses.map((): ArrayLike<unknown> => []);
  let count = 0;
  const after: ActObserver["after"] = (_, { machine }) => {
    for (const [at, address] of addresses.entries()) {
      const [before, now] = [values[at], readLocated(locateIn(machine, address))];
      if (before.length !== now.length || now.some((item, index) => !Object.is(item, before[index])))
        numbers[at] = count;
      values[at] = now;
    }
    count++;
  };
  const playback = await new Playback(engine, history, work, { after }).start(
    exposedCodeOf(withLoopLimit(bundle)),
  );
  await playback.standBefore(nextTick);
  return numbers;
}

async function traceWrites(
  replayable: Replayable,
  nextTick: number,
  addresses: Addresses,
  isTraced: (actNumber: number) => boolean,
): Promise<{ writes: (Access | undefined)[]; eventsPerAct: number }> {
  const traced = tracedCodeOf(replayable.bundle);
  const acts: { act: Act; firstIndex: number }[] = [];
  let recording: Recording | undefined;
  let count = 0;
  const observer: ActObserver = {
    before(act) {
      if (count++ === 0) return;
      recording ??= traced.tracer.start({ capacity: LINKED_EVENTS });
      recording.isPaused = !isTraced(count - 1);
      if (!recording.isPaused) acts.push({ act, firstIndex: recording.log.count });
    },
  };
  const { run } = await playTraced(replayable, nextTick, observer).finally(() => traced.tracer.stop());
  const { memory } = recording ?? traced.record(() => undefined);

  const writes = addresses.map((address): Access | undefined => {
    const located = locateIn(run.machine, address);
    if (!located) return undefined;
    const { object, key } = tracedPlaceOf(located, traced);
    const event = object && (memory.lastChange(object, key) ?? memory.find(object)?.birth);
    if (event)
      return {
        act: acts.findLast(({ firstIndex }) => firstIndex <= event.index)?.act ?? LOADING,
        stack: traced.stackOf(event),
      };
    const definition = memory.definitionOf({ object, key, value: readLocated(located)[0] });
    const declaration = located.place?.kind === "variable" && frameAtOffset(replayable.bundle, key as number);
    const stack = definition ? traced.stackOf(definition) : declaration ? [declaration] : undefined;
    return stack && { act: LOADING, stack };
  });
  return { writes, eventsPerAct: (recording?.log.count ?? 0) / Math.max(1, acts.length) };
}

/** For places as they are before `nextTick`. */
export async function findLastWrites(
  replayable: Replayable,
  nextTick: number,
  addresses: Addresses,
): Promise<(Access | undefined)[]> {
  if (addresses.every((address) => !address)) return [];
  const numbers = await findLastChanges(replayable, nextTick, addresses);
  const { writes, eventsPerAct } = await traceWrites(replayable, nextTick, addresses, (number) =>
    numbers.includes(number),
  );
  const isMoved = (at: number): boolean => numbers[at] > 0 && (writes[at]?.act ?? LOADING) === LOADING;
  const moved = numbers.filter((_, at) => isMoved(at) && addresses[at]);
  if (moved.length === 0) return writes;
  const reach = MAX_TRACED_EVENTS / moved.length / Math.max(1, eventsPerAct);
  const isNear = (number: number): boolean => moved.some((last) => number <= last && number >= last - reach);
  const earlier = await traceWrites(replayable, nextTick, addresses, isNear);
  // Beyond the budget, the line that defined the place is not known to be its last writer.
  const isKnown = (at: number): boolean => earlier.writes[at]?.act !== LOADING || numbers[at] <= reach;
  return writes.map((write, at) => (!isMoved(at) ? write : isKnown(at) ? earlier.writes[at] : undefined));
}

/** The first line of the tick that reads each place. */
export async function findReaders(
  replayable: Replayable,
  tick: number,
  addresses: Addresses,
): Promise<(Access | undefined)[]> {
  const playback = await playTraced(replayable, tick);
  const places = addresses.map((address) => locateIn(playback.run.machine, address));
  const traced = tracedCodeOf(replayable.bundle);
  const reads: (TraceEvent | undefined)[] = [];
  const onRead = (event: TraceEvent): void =>
    places.forEach((located, at) => {
      if (!located || reads[at] || event.inputs.length > 0) return;
      const { object, key } = tracedPlaceOf(located, traced);
      if (event.object === object && (located.kind === "contents" || event.key === key)) reads[at] = event;
    });
  await traceNextTick(playback, replayable.bundle, tick, { capacity: LINKED_EVENTS, onRead });
  const act: Act = { kind: tick === 0 ? "init" : "step", tick, isInEarlierRun: false };
  return places.map((_, at) => reads[at] && { act, stack: traced.stackOf(reads[at]) });
}
