import { expect, test } from "vitest";
import { SortedMap } from "../index.ts";
import { findCostlyPaths } from "./costly-paths.ts";
import { record } from "./testing/games.ts";

const list = (length, make) => Array.from({ length }, (_, at) => make(at));

async function costsOf(init, ignore) {
  const step = (state) => void (state.cache && state.cache[0]++);
  const { replay } = await record({ name: "large", init, step, ignore }, 4, { keyframeEvery: 4 });
  return findCostlyPaths(replay);
}

test("the costly paths come with all that must be ignored, and ignoring those leaves a small state", async () => {
  const init = () => {
    const terrain = new Uint8Array(400_000);
    const units = list(20, (id) => ({ id, route: list(1000, (at) => at), view: { terrain } }));
    return {
      world: { terrain, name: "x" },
      units,
      cache: new Float64Array(15_000),
      text: "x".repeat(50_000),
    };
  };
  const costs = await costsOf(init);
  expect(costs).toMatchObject([
    {
      path: "world.terrain",
      byteCount: 400_000,
      isUnchanged: true,
      ignore: ["world.terrain", "units[*].view.terrain"],
    },
    { path: "units[*].route", objectCount: 20, ignore: ["units[*].route"] },
    { path: "cache", isUnchanged: false },
    { path: "text", ignore: ["text"] },
  ]);
  expect(
    await costsOf(
      init,
      costs.flatMap(({ ignore }) => ignore),
    ),
  ).toEqual([]);
});

test("a collection is named as a whole", async () => {
  const init = () => ({
    tiles: list(900, (x) => ({ x, at: { x } })),
    byId: new Map(list(1000, (id) => [id, { id }])),
    sorted: new SortedMap(list(800, (id) => [id, { id }])),
  });
  const costs = await costsOf(init);
  expect(costs.map(({ ignore }) => ignore)).toEqual([["tiles"], ["byId"], ["sorted"]]);
});

test("a graph that other paths lead into gets no line that would not help", async () => {
  const init = () => {
    const tiles = list(5000, (x) => ({ x }));
    tiles.forEach((tile, at) => (tile.next = tiles[(at + 1) % 5000]));
    return { tiles, hero: { body: { tile: tiles[5] } } };
  };
  expect(await costsOf(init)).toMatchObject([{ path: "tiles", ignore: [] }]);
});
