import { expect, test } from "vitest";
import { loadSimulation, verifyReplay } from "../index.ts";
import { bundleOf, record } from "../replay/testing/games.ts";

const gameOf = (read: string) =>
  bundleOf(`let speed, setups = 0;
    const simulation = { name: "s", setups: () => setups, async setup(ctx) { setups++; speed = Number(${read}); },
      init: () => ({ x: 0 }), step(state) { state.x += speed; } };`);

test.each([
  ["the same asset", 'ctx.assetText("a")', { assets: { a: "1" } }, { assets: { a: "1" }, seed: 5 }, 1],
  ["the asset left out", 'ctx.assetText("a")', { assets: { a: "1" } }, {}, 1],
  ["an asset read on demand", 'ctx.asset("a")[0]', { readAsset: () => "1" }, { readAsset: () => "1" }, 1],
  ["another asset", 'ctx.assetText("a")', { assets: { a: "1" } }, { assets: { a: "2" } }, 2],
  ["another config", "ctx.config.speed", { config: { speed: 1 } }, { config: { speed: 2 } }, 2],
  ["another seed", "ctx.seed", { seed: 1 }, { seed: 2 }, 2],
  ["a config and a seed that it never reads", "3", {}, { seed: 2, config: { speed: 2 } }, 1],
])("a second recording in one instance replays, with %s", async (_, read, first, second, setupCount) => {
  const code = gameOf(read);
  const simulation = await loadSimulation(code);
  for (const options of [first, second])
    expect(await verifyReplay((await record(simulation, 3, options)).replay)).toMatchObject({ ok: true });
  expect(simulation.setups()).toBe(setupCount);
});
