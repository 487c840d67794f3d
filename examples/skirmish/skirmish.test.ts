import { loadSimulation, startRun, type Simulation } from "retick";
import { expect, it } from "vitest";
import { bundleExample } from "../../scripts/samples/examples.ts";
import type { State } from "./model.ts";

it.each([10, 200, 400])("keeps about %i units fighting, within its invariants", async (units) => {
  // Bundled, since the test runner's module wrappers make each Fixed call several times dearer.
  const skirmish: Simulation<State> = await loadSimulation(await bundleExample("skirmish/skirmish.ts"));
  const run = await startRun(skirmish, { seed: 1, config: { units }, hashEvery: 1000 });
  const losses = (): number => run.state.players.blue.losses + run.state.players.red.losses;
  for (let round = 0; round < 2; round++) {
    const lossesBefore = losses();
    for (let tick = 0; tick < 1500; tick++) run.step(run.botInput());
    expect(losses() - lossesBefore).toBeGreaterThan(units / 10);
    expect(run.state.units.length).toBeGreaterThanOrEqual(units * 0.8);
    expect(run.state.units.length).toBeLessThanOrEqual(units);
    expect(Object.values(skirmish.invariants!).map((holds) => holds(run.state))).toEqual([true, true]);
  }
});
