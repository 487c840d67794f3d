import { defineSimulation } from "retick";

/** A large state with no `draw`. Every cell and every walker moves by the seed each tick. */
export default defineSimulation({
  name: "crowd",
  init: ({ config }) => ({
    walkers: Array.from({ length: config.walkers as number }, (_, id) => ({
      id,
      position: { x: id % 300, y: Math.floor(id / 300) * 10 },
    })),
    cells: new Uint8Array(config.cells as number),
  }),
  step(state, ctx) {
    for (const walker of state.walkers) walker.position.y += Number(ctx.seed);
    state.cells.fill(Number(ctx.seed) * ctx.tick);
  },
});
