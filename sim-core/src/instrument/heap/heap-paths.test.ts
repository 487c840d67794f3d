import { expect, test } from "vitest";
import { game as bundleGame } from "../../analysis/testing/games.ts";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import { bundleOf, record } from "../../replay/testing/games.ts";
import { formatSegment } from "../../state/index.ts";
import { heapPathsOf } from "./heap-paths.ts";

async function open(bundle, tick = 3) {
  const engine = new ReplayEngine((await record(bundle, 10)).replay, { exposesHeap: true });
  const machineAt = async (at) => (await engine.frameAt(at, { live: true })).machine;
  const machine = await machineAt(tick);
  const paths = heapPathsOf(machine);
  const read = (path) => paths.resolve(path)?.read();
  const shownIn = (path) =>
    [...paths.placesOf(read(path))]
      .filter((place) => !place.isInternal)
      .map((place) => formatSegment(place.segment));
  return { machine, machineAt, paths, read, shownIn };
}

const game = bundleOf(`
  let nextId = 1;
  const pattern = /a/g, cache = new Map(), seen = new Set([4, 5]);
  class Base { #hp = 9; base() { return this.#hp; } }
  class Unit extends Base {
    static made = 0; static #secret = 7;
    #hp = 100; id = nextId++;
    constructor() { super(); Unit.made++; let hits = 0; this.hit = () => (this.#hp -= ++hits); }
    get boom() { throw new Error(Unit.#secret); }
  }
  const counter = () => { let count = 0; return { up: () => ++count, get: () => count }; };
  const simulation = {
    name: "game", snapshots: false,
    init: () => ({ units: [new Unit(), new Unit()], counter: counter(), cells: new Int16Array(3), spare: { n: 1 } }),
    step(state, { tick }) {
      state.units[0].hit(); state.counter.up(); state.cells[1] += 2;
      pattern.test("aaaaaaaaaaaa"); cache.set(tick, { tick }); seen.has(1);
      globalThis.gameScore = tick * 10;
      if (tick === 6) state.counter = counter();
    },
    inspect: ({ units }) => ({ units }),
  };`);

test("each kind of place has a path, and can be read and written", async () => {
  const { paths, read, machine } = await open(game);
  const expected = {
    "units[id=1].#hp": 94,
    'units[0]["#hp$"]': 9,
    "units[0].hit.$vars.hits": 3,
    "$live.cells[1]": 6,
    "$live.counter.up.$vars.count": 3,
    "$vars.count": 3,
    "$vars.nextId": 3,
    "$vars.Unit.made": 2,
    "$vars.Unit.#secret": 7,
    "$vars.pattern.lastIndex": 3,
    "$vars.cache.get(2).tick": 2,
    "$vars.seen[0]": 4,
    "$vars.gameScore": 30,
  };
  for (const [path, value] of Object.entries(expected)) {
    expect([path, read(path)]).toEqual([path, value]);
    expect([paths.resolve(path).write(1), read(path)]).toEqual([true, 1]);
    paths.resolve(path).write(value);
  }
  expect(machine.state.units[0].hit()).toBe(90);
  expect(paths.resolve("$vars.cache").write(1)).toBe(false);
  expect([read("units[0].boom"), read("$vars.hits"), read("$vars.retickHost")]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(paths.explainAmbiguity("hits")).toContain(
    "$live.units[id=1].hit.$vars.hits and $live.units[id=2].hit.$vars.hits",
  );
});

test("the shortest path is in the state, else under $live, else under $vars", async () => {
  const { paths, read, machine } = await open(game);
  const index = paths.index();
  expect(
    [machine.state.units[1], machine.state.spare, read("$vars.cache.get(1)")].map((object) =>
      index.ofObject(object),
    ),
  ).toEqual(["units[id=2]", "$live.spare", "$vars.cache.get(1)"]);
  const shortest = {
    "$live.units[0].#hp": "units[id=1].#hp",
    "$live.counter.get.$vars.count": "$vars.count",
    "$live.units[1].hit.$vars.hits": "units[id=2].hit.$vars.hits",
    "$vars.globalThis.gameScore": "$vars.gameScore",
    "$live.cells[2]": "$live.cells[2]",
  };
  for (const [path, short] of Object.entries(shortest))
    expect(index.ofPlace(paths.resolve(path))).toBe(short);
  expect(index.ofPlace({ owner: machine.state.units, key: "1" })).toBe("units[id=2]");
});

test("a closure's variable keeps its name when the game makes the closure anew", async () => {
  const { read, machineAt } = await open(game);
  expect(read("$vars.count")).toBe(3);
  await machineAt(8);
  expect(read("$vars.count")).toBe(2);
});

test("variables have their names from the source, and the bundler's and sim-core's are not shown", async () => {
  const { bundle } = await bundleGame(
    `import { SortedMap } from "retick";
    import { up } from "./one"; import { down } from "./two.cjs"; import { next } from "lib";
    let count = 0; const byId = new SortedMap();
    export default { init: () => ({}), step() { byId.set(++count, { n: up() + down() + next() }); } };`,
    {
      "one.ts": "let count = 10; export const up = () => ++count;",
      "two.cjs": "var count = 20, turns = 0; exports.down = () => (turns++, --count);",
      "node_modules/lib/index.js": "let seed = 1; export const next = () => (seed *= 2);",
    },
  );
  const { read, shownIn, paths } = await open(bundle);
  expect(shownIn("$vars").sort()).toEqual([
    ".byId",
    ".turns",
    ".up",
    '["game.ts"]',
    '["node_modules/lib/index.js"]',
    '["one.ts"]',
    '["two.cjs"]',
  ]);
  expect(["one.ts", "two.cjs", "game.ts"].map((name) => read(`$vars["${name}"].count`))).toEqual([13, 17, 3]);
  expect([read("$vars.count"), read("$vars.seed"), read("$vars.turns")]).toEqual([undefined, 8, 3]);
  expect(paths.index().ofObject(read("$vars.byId.valueList[1]"))).toBe("$vars.byId.get(2)");
});

test("a static field of a base class goes by that class", async () => {
  const { bundle } = await bundleGame(`class Entity { static ids = [1]; id = Entity.ids[0]++; }
    class Tank extends Entity {}
    export default { init: () => ({ tank: new Tank() }), step() {} }`);
  const { paths, read } = await open(bundle);
  expect(paths.index().ofObject(read("$vars.Tank.__proto__.ids"))).toBe("$vars.Entity.ids");
});
