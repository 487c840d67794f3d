import { defineSimulation } from "retick";

function makeCounter(): () => number {
  let count = 0;
  return () => ++count;
}

const next = makeCounter();

/** Its count lives in a closure, which no snapshot holds. */
export default defineSimulation({
  name: "tally",
  snapshots: false,
  init: () => ({ count: 0 }),
  step(state) {
    state.count = next();
  },
});
