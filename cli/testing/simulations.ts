/** The text of a simulation file that adds each input's `dx` to `x`. `step` is more of the step, on line 6. */
export function walker({ step = "", top = "", keys = "", name = "walker" } = {}): string {
  return `import { defineSimulation } from "retick"; ${top}
export default defineSimulation({
  name: ${JSON.stringify(name)}, ${keys}
  init: (ctx) => ({ x: ctx.config.start ?? 0, seed: ctx.seed, units: [{ id: 7, hp: 10 }] }),
  step(state, ctx) { const { input, tick } = ctx; state.x += input?.dx ?? 0;
    ${step}
  },
});
`;
}

export const inputLines = (...steps: number[]): string => steps.map((dx) => `{"dx":${dx}}\n`).join("");
