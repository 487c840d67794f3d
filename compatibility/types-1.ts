// Code that compiled against the first release, and that `api.txt` cannot vouch for. `npm run typecheck` checks it.
import { defineSimulation, type InitContext, type Simulation, startRun } from "retick";

const inferred = defineSimulation({ name: "inferred", init: () => ({ count: 0 }), step() {} });
const explicit = defineSimulation<{ side: "red" | "blue" }>({
  name: "explicit",
  init: () => ({ side: "red" }),
  step() {},
});
const annotated: Simulation<{ count: number }> = inferred;

export function constant<State>(state: State): Simulation<State> {
  return defineSimulation({ name: "constant", init: () => state, step() {} });
}

export async function firstStateOf<State>(simulation: Simulation<State>): Promise<State> {
  return (await startRun(simulation)).state;
}

/** A synchronous `init` returns the state itself, although `init` may now be async. */
export function firstStates(ctx: InitContext): [number, string, number] {
  return [inferred.init(ctx).count, explicit.init(ctx).side, annotated.init(ctx).count];
}
