/* eslint-disable retick/no-module-state -- bitecs keeps components in the module; hence `snapshots: false`. */
import {
  addComponents,
  addEntity,
  commitRemovals,
  createWorld,
  query,
  removeEntity,
  type World,
} from "bitecs";
import { defineSimulation, type Random, type Scene } from "retick";

interface State {
  world: World;
  wind: number;
}

type Input = { wind: number } | null;

const CAPACITY = 256;
const LIFE_TICKS = 150;
const COLOURS = ["#4aa8ff", "#56c7b0", "#ffc857", "#ff8f6b"];

const Position = { x: new Float32Array(CAPACITY), y: new Float32Array(CAPACITY) };
const Velocity = { x: new Float32Array(CAPACITY), y: new Float32Array(CAPACITY) };
const Life = { ticksLeft: new Uint16Array(CAPACITY) };

const drops = (world: World): number[] => Array.from(query(world, [Position, Velocity, Life]));

function spray(world: World, random: Random): void {
  const id = addEntity(world);
  addComponents(world, id, [Position, Velocity, Life]);
  Position.x[id] = Position.y[id] = 0;
  Velocity.x[id] = random.nextFloat() * 2 - 1;
  Velocity.y[id] = 4.5 + random.nextFloat() * 1.5;
  Life.ticksLeft[id] = random.range(LIFE_TICKS - 50, LIFE_TICKS);
}

function fall({ world, wind }: State): void {
  for (const id of drops(world)) {
    Position.x[id] += Velocity.x[id] += wind;
    Position.y[id] += Velocity.y[id] -= 0.1;
    if (Position.y[id] < 0) Velocity.y[id] = Math.abs(Velocity.y[id]) * 0.5;
    if (--Life.ticksLeft[id] === 0) removeEntity(world, id);
  }
}

function draw({ world }: State, scene: Scene): void {
  scene.view(-200, -20, 400, 230, { yUp: true, background: "#0d1218" });
  scene.rect(-200, -10, 400, 6, { fill: "#27323e" });
  for (const id of drops(world)) {
    const style = {
      fill: COLOURS[id % COLOURS.length],
      opacity: 0.25 + (0.75 * Life.ticksLeft[id]) / LIFE_TICKS,
    };
    scene.circle(Position.x[id], Position.y[id], 3.5, { ...style, of: `drops[id=${id}]` });
  }
}

/** A fountain in the wind, on an entity component system that recycles its ids. */
export default defineSimulation({
  name: "bitecs",
  snapshots: false,

  // A query registers itself and carries out pending removals. Both are done here and at the end of each step,
  // so that the queries in `inspect` and `draw` change nothing.
  init(): State {
    const world = createWorld();
    drops(world);
    return { world, wind: 0 };
  },

  bot: ({ tick, random }): Input => (tick % 60 === 0 ? { wind: random.range(-12, 13) / 1000 } : null),

  step(state, { tick, input, random }) {
    if (input) state.wind = input.wind;
    if (tick % 2 === 0) spray(state.world, random);
    fall(state);
    commitRemovals(state.world);
  },

  inspect: ({ world, wind }) => ({
    wind,
    drops: drops(world).map((id) => ({
      id,
      pos: { x: Position.x[id], y: Position.y[id] },
      vel: { x: Velocity.x[id], y: Velocity.y[id] },
      ticksLeft: Life.ticksLeft[id],
    })),
  }),

  draw,
});
