// Games that are hard on a recorder, each in one way.
import { defineSimulation, type RecordingOptions, type Simulation } from "retick";
import movingUnits from "../../workloads/moving-units.ts";

export interface Load {
  name: string;
  simulation: Simulation;
  options?: RecordingOptions;
  tickCount: number;
}

function callingEachTick(name: string, callCount: number, call: () => number): Simulation {
  return defineSimulation({
    name,
    init: () => ({ sum: 0 }),
    step(state) {
      for (let count = 0; count < callCount; count++) state.sum = (state.sum + call()) % 1000;
    },
  });
}

const events = defineSimulation({
  name: "events",
  init: () => ({ count: 0 }),
  step(state, { emit, random }) {
    for (let unit = 0; unit < 1000; unit++) emit("hit", { unit, damage: random.nextFloat() });
    state.count += 1000;
  },
});

/** Eight kinds of terrain in no order, so the map compresses slowly and to no less than three eighths. */
function mapOf(cellCount: number, changesPerTick: number): Simulation {
  return defineSimulation({
    name: "map",
    init: ({ random }) => ({ turn: 0, cells: new Uint8Array(cellCount).map(() => random.nextU32() & 7) }),
    step(state, { random }) {
      state.turn++;
      for (let change = 0; change < changesPerTick; change++) state.cells[random.nextU32() % cellCount]++;
    },
  });
}

export const PAUSE_LOADS: Load[] = [
  {
    name: "1,000 `Math.random` calls a tick",
    simulation: callingEachTick("dice", 1000, () => Math.random()),
    tickCount: 1200,
  },
  { name: "1,000 events a tick", simulation: events, tickCount: 1200 },
  {
    name: '1,000 units, `states: "all"`',
    simulation: movingUnits as Simulation,
    options: { states: "all", config: { unitCount: 1000 } },
    tickCount: 1200,
  },
  {
    name: "a map of 4 million cells, a keyframe every 512 ticks",
    simulation: mapOf(4e6, 1),
    options: { keyframeEvery: 512 },
    tickCount: 1400,
  },
];

export const MEMORY_LOADS: Load[] = [
  {
    name: "10,000 `Date.now` calls a tick",
    simulation: callingEachTick("clock", 10_000, () => Date.now()),
    tickCount: 1000,
  },
  {
    name: "`rollback: true` on a million cells",
    simulation: mapOf(1e6, 1),
    options: { rollback: true },
    tickCount: 1000,
  },
  {
    name: "`rollback: true` on a million cells, 50,000 changes a tick",
    simulation: mapOf(1e6, 50_000),
    options: { rollback: true },
    tickCount: 700,
  },
];

export const ONE_CELL: Load = {
  name: 'one changed cell a tick in 4 million, `states: "all"`',
  simulation: mapOf(4e6, 1),
  options: { states: "all" },
  tickCount: 600,
};
