import { defineSimulation } from "retick";

/** How long the frame took. Whole milliseconds repeat often, and a repeated input costs next to nothing. */
export type Input = { elapsedMs: number };

const STIFFNESS = 40;

/** A weight on a spring, stepped once a frame by however long the frame took. */
export default defineSimulation({
  name: "spring",
  init: () => ({ timeMs: 0, y: 1, velocity: 0 }),
  bot: ({ random }): Input => ({ elapsedMs: random.range(14, 20) }),
  step(state, { input }) {
    const seconds = input.elapsedMs / 1000;
    state.timeMs += input.elapsedMs;
    state.velocity -= STIFFNESS * state.y * seconds;
    state.y += state.velocity * seconds;
  },
  draw(state, scene) {
    scene.view(-2, -2, 4, 4);
    scene.line(0, -2, 0, state.y);
    scene.circle(0, state.y, 0.2, { fill: "#4aa8ff", of: state });
  },
});
