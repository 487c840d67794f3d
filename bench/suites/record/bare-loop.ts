import { Random, type Simulation, type StepContext } from "retick";

export const SEED = 1;

/** The game's own loop with no Retick around it: no hash, no copy of the input, no ambient capture. */
export function bareLoop(simulation: Simulation, config: unknown = {}): (input: unknown) => void {
  const ctx = {
    seed: SEED,
    config,
    random: new Random(SEED),
    tick: 0,
    input: null as unknown,
    emit() {},
  };
  const state: unknown = simulation.init(ctx as unknown as StepContext);
  return (input) => {
    ctx.tick++;
    ctx.input = input;
    simulation.step(state, ctx as unknown as StepContext);
  };
}
