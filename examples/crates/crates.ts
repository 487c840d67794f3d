import RAPIER from "@dimforge/rapier3d-deterministic-compat";
import { defineSimulation } from "retick";
import { draw } from "./draw.ts";
import { PARTS, PORTER } from "./level.ts";
import { bodyOf, buildYard, type State } from "./physics.ts";
import { render } from "./render.ts";

/** The porter leaps towards a point of the floor. */
type Input = { x: number; z: number } | null;

const LEAP_SPEED = 5;
const LOWEST_HEIGHT = -8;
const DROP_HEIGHT = 9;

/** A porter, a wrecking ball and a wall of crates: Rapier 3D moves them, and three.js paints them. */
export default defineSimulation({
  name: "crates",
  snapshots: false,
  setup: () => RAPIER.init(),
  init: (): State => buildYard(),

  bot: ({ tick, random }): Input =>
    tick % 80 === 0 ? { x: random.range(-2, 6), z: random.range(-4, 4) } : null,

  step(state, { input, random, emit }) {
    if (input) {
      const porter = bodyOf(state, PORTER);
      const { x, z } = porter.translation();
      porter.setLinvel({ x: input.x - x, y: LEAP_SPEED, z: input.z - z }, true);
    }
    state.world.step();
    PARTS.forEach(({ name }, id) => {
      const body = bodyOf(state, id);
      if (body.translation().y > LOWEST_HEIGHT) return;
      // What goes over the edge drops in again above the ramp.
      body.setTranslation({ x: -6, y: DROP_HEIGHT, z: 0.5 + 2 * random.nextFloat() }, true);
      body.setLinvel({ x: 0, y: 0, z: 0 }, true);
      state.fallen++;
      emit("fell", { name, id });
    });
  },

  // WebAssembly memory is not hashed, so this returns the data to hash.
  inspect: (state) => ({
    fallen: state.fallen,
    bodies: PARTS.map(({ name }, id) => {
      const body = bodyOf(state, id);
      return {
        id,
        kind: name,
        position: { ...body.translation() },
        rotation: { ...body.rotation() },
        velocity: { ...body.linvel() },
        spin: { ...body.angvel() },
      };
    }),
  }),

  draw,
  render,
});
