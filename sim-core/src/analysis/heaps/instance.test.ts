import { expect, test } from "vitest";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import { game, record } from "../testing/games.ts";
import { findHiddenCause } from "./hidden-cause.ts";

async function searchWith(loadedCount, madeCount) {
  const { bundle } = await game(`const objects = (length) => Array.from({ length }, () => ({}));
    let kept = objects(${loadedCount}), count = 0;
    export default {
      init: () => ((kept = [kept, objects(${madeCount})]), { x: 0 }),
      step(state) { state.x = ++count; },
    }`);
  const engine = new ReplayEngine(await record(bundle));
  const { script } = engine;
  const from = await engine.restorableState(3, {});
  return findHiddenCause(
    engine,
    { donor: { script }, receiver: { script, from }, tick: 4, splitTick: 4 },
    {},
  );
}

test("heaps are compared only up to 250,000 objects, whenever those were made", async () => {
  expect((await searchWith(10, 10)).places[0].path).toBe("$vars.count");
  expect(await searchWith(250_001, 0)).toBeUndefined();
  expect(await searchWith(0, 250_001)).toBeUndefined();
});
