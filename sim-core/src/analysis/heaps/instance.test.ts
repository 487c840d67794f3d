import { expect, test } from "vitest";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import { game, record } from "../testing/games.ts";
import { describeSkippedSearch, findHiddenCause } from "./hidden-cause.ts";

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
  const contrast = { donor: { script }, receiver: { script, from }, tick: 4, splitTick: 4 };
  const cause = await findHiddenCause(engine, contrast, {});
  return { path: cause?.places[0].path, notices: describeSkippedSearch([engine]) };
}

test("heaps are compared only up to 250,000 objects, whenever those were made", async () => {
  const skipped = { path: undefined, notices: [expect.stringContaining("more than 250000 objects")] };
  expect(await searchWith(10, 10)).toEqual({ path: "$vars.count", notices: [] });
  expect(await searchWith(250_001, 0)).toEqual(skipped);
  expect(await searchWith(0, 250_001)).toEqual(skipped);
});
