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

interface Vectors {
  x: Float32Array;
  y: Float32Array;
}

/** bitecs takes any object as a component, so the components are in the state, where they are shown and hashed. */
interface State {
  world: World;
  wind: number;
  position: Vectors;
  velocity: Vectors;
  life: { ticksLeft: Uint16Array };
}

type Input = { wind: number } | null;

const CAPACITY = 256;
const LIFE_TICKS = 150;
const COLOURS = ["#4aa8ff", "#56c7b0", "#ffc857", "#ff8f6b"];

const createVectors = (): Vectors => ({ x: new Float32Array(CAPACITY), y: new Float32Array(CAPACITY) });

const drops = ({ world, position, velocity, life }: State): number[] =>
  Array.from(query(world, [position, velocity, life]));

function spray({ world, position, velocity, life }: State, random: Random): void {
  const id = addEntity(world);
  addComponents(world, id, [position, velocity, life]);
  position.x[id] = position.y[id] = 0;
  velocity.x[id] = random.nextFloat() * 2 - 1;
  velocity.y[id] = 4.5 + random.nextFloat() * 1.5;
  life.ticksLeft[id] = random.range(LIFE_TICKS - 50, LIFE_TICKS);
}

function fall(state: State): void {
  const { world, wind, position, velocity, life } = state;
  for (const id of drops(state)) {
    position.x[id] += velocity.x[id] += wind;
    position.y[id] += velocity.y[id] -= 0.1;
    if (position.y[id] < 0) velocity.y[id] = Math.abs(velocity.y[id]) * 0.5;
    if (--life.ticksLeft[id] === 0) removeEntity(world, id);
  }
}

function draw(state: State, scene: Scene): void {
  const { position, life } = state;
  scene.view(-200, -20, 400, 230, { yUp: true, background: "#0d1218" });
  scene.rect(-200, -10, 400, 6, { fill: "#27323e" });
  for (const id of drops(state)) {
    const style = {
      fill: COLOURS[id % COLOURS.length],
      opacity: 0.25 + (0.75 * life.ticksLeft[id]) / LIFE_TICKS,
    };
    scene.circle(position.x[id], position.y[id], 3.5, { ...style, of: `position.x[${id}]` });
  }
}

/** A fountain in the wind, on an entity component system that recycles its ids. */
export default defineSimulation({
  name: "bitecs",
  snapshots: false,

  // A query registers itself and carries out pending removals. Both are done here and at the end of each step,
  // so that the query in `draw` changes nothing.
  init(): State {
    const life = { ticksLeft: new Uint16Array(CAPACITY) };
    const state = {
      world: createWorld(),
      wind: 0,
      position: createVectors(),
      velocity: createVectors(),
      life,
    };
    drops(state);
    return state;
  },

  bot: ({ tick, random }): Input => (tick % 60 === 0 ? { wind: random.range(-12, 13) / 1000 } : null),

  step(state, { tick, input, random }) {
    if (input) state.wind = input.wind;
    if (tick % 2 === 0) spray(state, random);
    fall(state);
    commitRemovals(state.world);
  },

  draw,
});
