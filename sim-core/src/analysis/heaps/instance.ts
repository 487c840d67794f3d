import { heapOf } from "../../instrument/exposed-code.ts";
import type { Heap } from "../../instrument/heap/heap.ts";
import { type HeapPaths, heapPathsOf } from "../../instrument/heap/heap-paths.ts";
import type { Places } from "../../instrument/heap/places.ts";
import type { Machine } from "../../simulation/machine.ts";
import { isReference } from "../../state/kinds.ts";
import { outlineOf } from "./align.ts";
import type { Playback } from "./history.ts";
import { fieldSlots, type Slots, slotsOf, variableSlots } from "./slots.ts";

/** Comparing two heaps takes up to 6 kB for each object. */
export const MAX_SEARCHED_OBJECTS = 250_000;

export class HeapTooLarge extends Error {}

function assertSearchable(objectCount: number): void {
  if (objectCount > MAX_SEARCHED_OBJECTS) throw new HeapTooLarge();
}

const heapOfMachine = (machine: Machine): Heap => heapOf(machine.instance)!;

/** Where a walk through a heap starts. */
export function rootSlotsOf(
  machine: Machine,
): Record<"config" | "state" | "simulation" | "modules" | "globals", Slots> {
  const heap = heapOfMachine(machine);
  const root = (value: unknown, write: Slots["write"] = () => undefined): Slots => ({
    kind: "places",
    values: new Map([["", value]]),
    write,
  });
  machine.instance.activate?.();
  return {
    config: root(machine.config),
    state: root(machine.state, (_, state) => void (machine.state = state)),
    simulation: root(machine.simulation),
    modules: variableSlots(heap.modules, heapPathsOf(machine)!.places),
    globals: { ...fieldSlots(heap.globals.object, heap.globals.addedNames()), again: undefined },
  };
}

/** All objects and symbols that these values lead to, in an order that is the same for equal heaps. */
export function reachedFrom(values: Iterable<unknown>, places: Places): Set<object | symbol> {
  const reached = new Set<object | symbol>();
  const add = (value: unknown): unknown =>
    (typeof value === "symbol" || (isReference(value) && places.opened(value))) &&
    reached.add(value as object);
  for (const value of values) add(value);
  for (const value of reached) {
    const object = places.opened(value);
    if (!object) continue;
    if (Array.isArray(object)) Array.prototype.forEach.call(object, add);
    for (const slots of slotsOf(object, places)) slots.values.forEach((held, key) => [add(key), add(held)]);
  }
  return reached;
}

/** What the modules and `setup` have made, in the same order for each instance, with each one's outline at that time. */
export type Loaded = ReadonlyMap<object | symbol, string>;

export function listLoaded(machine: Machine): Loaded {
  const { simulation, modules, globals } = rootSlotsOf(machine);
  const { places } = heapPathsOf(machine)!;
  const values = [simulation, modules, globals].flatMap((slots) => [...slots.values.values()]);
  const reached = reachedFrom(values, places);
  assertSearchable(reached.size);
  return new Map([...reached].map((value) => [value, outlineOf(places.opened(value))]));
}

/** A playback on exposed code, with the way back to where it stood when this was made. */
export class HeldInstance {
  readonly playback: Playback;
  readonly machine: Machine;
  readonly paths: HeapPaths;
  readonly globalObject: object;
  readonly loaded: Loaded;
  readonly nextTick: number;
  /** What a checkpoint cannot hold, such as a generator. */
  readonly omissions: readonly string[];
  readonly rewind: () => void;

  constructor(playback: Playback, loaded: Loaded) {
    const { run, nextTick } = playback;
    const { machine } = run;
    const { tick, state } = machine;
    const heap = heapOfMachine(machine);
    machine.instance.activate?.();
    const checkpoint = heap.take(run.roots);
    assertSearchable(checkpoint.copies.length);
    this.playback = playback;
    this.machine = machine;
    this.paths = heapPathsOf(machine)!;
    this.globalObject = heap.globals.object;
    this.loaded = loaded;
    this.nextTick = nextTick;
    this.omissions = checkpoint.omissions;
    this.rewind = () => {
      machine.instance.activate?.();
      heap.restore(checkpoint);
      run.resumeAt(tick, state);
      playback.nextTick = nextTick;
    };
  }
}
