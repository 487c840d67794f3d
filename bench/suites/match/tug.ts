// So small that an hour is quick to record. What grouping costs depends on the ticks, and not on the state.
import { defineSimulation } from "retick";

export default defineSimulation<{ rope: number }, { push: number }>({
  name: "tug",
  init: () => ({ rope: 0 }),
  step(state, { input, random }) {
    state.rope += input.push - random.nextInt(11);
  },
});
