import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { bundleSimulation } from "../../../../toolchain/bundle/index.ts";
import { check, compareEngines, compareReplays, fork, Replay } from "../../index.ts";
import { game, withOtherMath } from "../testing/games.ts";

const ticks = 120;

/** A game with one fault, and its only finding. A line marked `// here` must be named too. */
const FAULTY: Record<string, [expected: object, source: string]> = {
  "a counter in a closure": [
    { kind: "rerun", tick: 0, paths: ["id"] },
    `const nextId = ((n) => () => n++)(1);
    export default { init: () => ({
      id: nextId(), // here
    }), step() {} }`,
  ],
  "a static counter": [
    { kind: "rerun", tick: 0 },
    `class Unit { static count = 0;
      serial = Unit.count++; // here
    }
    export default { classes: { Unit }, init: () => ({ hero: new Unit() }), step() {} }`,
  ],
  "a first state that is a constant": [
    { kind: "rerun", tick: 0, paths: ["x"] },
    `const START = { x: 0 };
    export default { init: () => START, step(s) { s.x++; } }`,
  ],
  "a cache that outlives its seed": [
    { kind: "rerun", tick: 1 },
    `let bonus;
    export default { init: () => ({ v: 0 }), step(s, { seed }) { s.v = bonus ??= seed; } }`,
  ],
  "a draw that sorts the state": [
    { kind: "rerun", tick: 1 },
    `export default { init: () => ({ ys: [2, 1] }), step() {}, draw(s) { s.ys.sort(); } }`,
  ],
  "state on globalThis": [
    { kind: "restore", paths: ["v"], hidden: ["$vars.heat"] },
    `export default { init() { globalThis.heat = 0; return { v: 0 }; }, step(s) {
      globalThis.heat = (globalThis.heat ?? 0) + 1;
      s.v = globalThis.heat; // here
    } }`,
  ],
  "a static cache": [
    { kind: "restore", hidden: ["$vars.Paths.cache[1]"] },
    `class Paths { static cache = {};
      static to(goal, now) { return (Paths.cache[goal] ??= now); } }
    export default { init() { Paths.cache = {}; return { x: 0 }; }, step(s, { tick }) { s.x = Paths.to(tick % 5, tick); } }`,
  ],
  "a timer in a closure": [
    { kind: "restore", hidden: ["$vars.left"] },
    `function makeTimer() { let left = 0;
      return () => (left = (left + 1) % 6) === 0; }
    const isDue = makeTimer();
    export default { init: () => ({ n: 0 }), step(s) { let gain = 0; [1].forEach((n) => { gain += n; }); if (isDue()) s.n += gain; } }`,
  ],
  "a comparison by locale": [
    { kind: "ambient", remedy: expect.stringContaining("compareKeys") },
    `export default { init: () => ({ names: ["b", "A"] }), step(s) {
      s.names.sort((a, b) => a.localeCompare(b)); // here
    } }`,
  ],
  "a WeakMap beside the state": [
    { kind: "restore", paths: ["hero.shots"] },
    `const cooldowns = new WeakMap();
    export default { init: () => ({ hero: { shots: 0 } }), step({ hero }) {
      const left = cooldowns.get(hero) ?? 0;
      cooldowns.set(hero, left > 0 ? left - 1 : 6);
      if (left === 0) hero.shots++; // here
    } }`,
  ],
  "a flag that lives for one tick": [
    { kind: "restore", tick: 78 },
    `let pending = false;
    export default { init: () => ({ n: 0 }), step(s, { tick }) { if (pending) s.n++; pending = tick === 77; } }`,
  ],
  "a loss that shows only much later": [
    { kind: "restore", tick: 119 },
    `export default { init: () => ({ n: 0, fuse: 119 }),
    step(s, { tick }) { if (tick === s.fuse) s.n++; }, save: ({ n }) => ({ n }), load: ({ n }) => ({ n }) }`,
  ],
  "what only a rollback shows": [
    { kind: "restore" },
    `let newest = 0;
    export default { init() { newest = 0; return { n: 0 }; }, step(s, { tick }) { if (tick > newest) s.n++; newest = Math.max(newest, tick); } }`,
  ],
  "a load that throws": [
    { kind: "restore", tick: 0 },
    `export default { init: () => ({}), step() {}, save: () => 1, load() { throw new Error("no"); } }`,
  ],
  "Math.random that rarely matters": [
    { kind: "ambient", tick: 1 },
    `export default { init: () => ({ n: 0 }), step(s) {
      if (Math.random() < 1e-12) s.n++; // here
    } }`,
  ],
  "a random id": [
    { kind: "ambient", tick: 9, paths: ["id"] },
    `export default { init: () => ({ id: "" }), step(s, { tick }) {
      if (tick === 9) s.id = crypto.randomUUID(); // here
    } }`,
  ],
  "a clock on import": [
    { kind: "ambient", tick: 0, paths: ["born"] },
    `const born = new Date().getTime(); // here
    export default { init: () => ({ born }), step() {} }`,
  ],
  "a forbidden call": [
    { kind: "ambient", tick: 4 },
    `export default { ambient: "forbid", init: () => ({}), step(s, { tick }) {
      if (tick === 4) Date.now(); // here
    } }`,
  ],
  "a captured sine": [
    { kind: "engine-math", tick: 1, paths: ["y"] },
    `const { sin } = Math;
    export default { init: () => ({ y: 0 }), step(s, { tick }) {
      s.y = sin(tick); // here
    } }`,
  ],
  "**": [
    { kind: "engine-math", tick: 1 },
    `export default { init: () => ({ y: 1.5 }), step(s) {
      s.y **= 1.001; // here
    } }`,
  ],
  "a boolean comparator": [
    { kind: "comparator", tick: 1 },
    `export default { init: () => ({ list: [1, 2] }), step(s) {
      s.list = s.list
        .toSorted((a, b) => a > b); // here
    } }`,
  ],
  "a tie that comes late": [
    { kind: "comparator", tick: 60 },
    `const byRange = (a, b) => (a.range < b.range ? -1 : 1);
    export default { init: () => ({ list: [{ range: 60 }, { range: 0 }] }), step(s) {
      s.list[1].range++;
      s.near = [...s.list].sort(byRange).length; // here
    } }`,
  ],
  "a shuffle by sort": [
    { kind: "comparator", tick: 1 },
    `export default { init: () => ({ deck: [1, 2, 3] }), step(s, { random }) {
      s.deck.sort(() => random.nextFloat() - 0.5); // here
    } }`,
  ],
  "a comparator with a tolerance": [
    { kind: "comparator", tick: 0 },
    `export default { step() {}, init: () => ({
      list: Float64Array.of(3, 2.2, 1.4, 0.6).sort((a, b) => (Math.abs(a - b) < 1 ? 0 : a - b)), // here
    }) }`,
  ],
  "a comparator that gives NaN for an item without the field": [
    { kind: "comparator", tick: 1 },
    `export default { init: () => ({ list: [{ rank: 1 }, {}, { rank: 0 }] }), step(s) {
      s.list.sort((a, b) => a.rank - b.rank); // here
    } }`,
  ],
  "a function in the state": [
    { kind: "unsupported-state", tick: 8, paths: ["timers[0].fire"] },
    `export default { init: () => ({ timers: [] }), step(s, { tick }) {
      if (tick === 8) s.timers.push({ fire: () => 1 }); // here
    } }`,
  ],
  "a getter that one of many objects has for one tick": [
    { kind: "unsupported-state", tick: 8, paths: ["cells[700].heat"] },
    `export default { init: () => ({ cells: Array.from({ length: 900 }, () => ({ heat: 0 })) }), step(s, { tick }) {
      s.cells[700] = tick === 8 ? { get heat() { return 1; } } : { heat: 0 }; // here
    } }`,
  ],
  "a getter that a new object has for one tick": [
    { kind: "unsupported-state", tick: 8, paths: ["fx.heat"] },
    `export default { init: () => ({ fx: null, cells: Array.from({ length: 900 }, () => ({ heat: 0 })) }), step(s, { tick }) {
      s.fx = tick === 8 ? { get heat() { return 1; } } : null; // here
    } }`,
  ],
  "an unregistered class": [
    { kind: "unsupported-state", tick: 0, paths: ["hero"] },
    `class Hero {}
    export default { init: () => ({ hero: new Hero() }), step() {} }`,
  ],
  "several obstacles to a restore": [
    { kind: "unsupported-state", tick: 0, paths: ["cache", "hero", "hero.hit"] },
    `class Hero { #hp = 1; hit = () => this.#hp++; }
    export default { init: () => ({ cache: new WeakMap(), hero: new Hero() }), step() {} }`,
  ],
  "an async step": [{ kind: "async", tick: 1 }, `export default { init: () => ({}), async step() {} }`],
  "a promise": [
    { kind: "async", tick: 6 },
    `export default { init: () => ({ n: 0 }), step(s, { tick }) {
      if (tick === 6) Promise.resolve(1).then((n) => (s.n += n)); // here
    } }`,
  ],
  "an async helper": [
    { kind: "async", tick: 6 },
    `async function plan(s) {
      s.n = await 4; // here
    }
    export default { init: () => ({ n: 0 }), step(s, { tick }) { if (tick === 6) void plan(s); } }`,
  ],
  "a timer": [
    { kind: "async", tick: 6 },
    `const every = setInterval;
    export default { init: () => ({ n: 0 }), step(s, { tick }) {
      if (tick === 6) every(() => s.n++, 1); // here
    } }`,
  ],
  "a broken invariant": [
    { kind: "invariant", tick: 11, paths: ["hero.hp"] },
    `export default { init: () => ({ t: 0, hero: { hp: 10 } }), step(s) {
      s.t++;
      s.hero.hp--; // here
    }, invariants: { alive: (s) => s.hero.hp >= 0 } }`,
  ],
};

const SOUND: Record<string, string> = {
  "planck under the portable policy": `import { Box, World } from "planck";
    export default { snapshots: false, ambient: "portable", step(s) { s.world.step(1 / 60); }, inspect: (s) => s.body.getAngle(),
    init() { const world = new World(); const body = world.createDynamicBody({ angularVelocity: 1 }); body.createFixture(new Box(1, 1), 1); return { world, body }; } }`,
  "exact Math": `export default { init: () => ({ v: 2 }), step(s, { tick }) { s.v = Math.sqrt(s.v + tick) + Math.floor(tick / 2 ** 3) + tick ** 2 + Math.fround(0.1); } }`,
  "the portable policy": `const table = [Math.sin(1)];
    export default { ambient: "portable", init: () => ({ v: 0 }), step(s, { tick }) { s.v += Math.cos(tick) + Math.random() + Date.now() + table[0]; } }`,
  portableMath: `import { portableMath } from "retick"; export default { init: () => ({ v: 0 }), step(s, { tick }) { s.v += portableMath.sin(tick); } }`,
  "deliberate reads": `export default { init: (ctx) => ({ v: ctx.ambient("start", () => Date.now()) }),
    step(s, ctx) { s.v += ctx.ambient("luck", () => { Promise.resolve().then(() => {}); return Math.random(); }); } }`,
  "a pure cache and a scratch list": `const squares = new Map(); const scratch = [];
    export default { init: () => ({ v: 0 }), step(s, { tick }) { const key = tick % 9; if (!squares.has(key)) squares.set(key, key * key);
      scratch.length = 0; scratch.push(squares.get(key)); s.v += scratch[0]; } }`,
  "sorts that every engine agrees on": `export default { init: () => ({ units: [3, 1, 3, Infinity, Infinity].map((hp, id) => ({ id, hp })), ns: [2, 1, 2] }),
    step(s) { s.units.sort((a, b) => a.hp - b.hp); s.units.sort((a, b) => (a.id > b.id ? -1 : 1)); s.ns.sort((a, b) => (a > b ? 1 : -1)); s.ns.sort(); } }`,
  "an async init": `export default { async init() { return { v: await new Promise((done) => setTimeout(done, 1, 5)).then((n) => n) }; }, step(s) { s.v++; } }`,
  "an init that returns a promise": `export default { init: () => new Promise((done) => setTimeout(done, 1, 5)).then((v) => ({ v })), step(s) { s.v++; } }`,
  "async work in setup": `let level; export default { async setup() { level = await new Promise((done) => setTimeout(done, 1, 5)).then((n) => n); },
    init: () => ({ v: level }), step(s) { s.v += level; } }`,
  "a module counter that save and load carry": `let next = 0; export default { init() { next = 0; return { ids: [] }; }, step(s) { s.ids = [next++]; },
    save: (s) => ({ s, next }), load(data) { next = data.next; return data.s; } }`,
  "a bot whose inputs fit only their own tick": `export default { init: () => ({ keys: { 1: 0 } }), bot: ({ tick, random }) => ({ key: tick, luck: random.nextInt(9) + Math.random() }),
    step(s, { input }) { s.keys = { [input.key + 1]: s.keys[input.key].valueOf() + input.luck }; } }`,
  "module state without snapshots": `let n = 0; export default { snapshots: false, init() { n = 0; return {}; }, step(s) { s.n = ++n; } }`,
};

describe("check finds", () => {
  test.each(Object.entries(FAULTY))("%s", async (_, [expected, source]) => {
    const { bundle, here } = await game(source);
    const { findings } = await check(bundle, { ticks });
    expect(findings.map(({ replay, reference, ...rest }) => rest)).toMatchObject([
      { ...expected, ...(here && { source: here }) },
    ]);
    const [{ replay, reference, tick }] = findings;
    if (reference)
      expect(
        (await compareReplays(await Replay.open(reference), await Replay.open(replay))).firstDivergentTick,
      ).toBe(tick);
  });
});

describe("check has no finding for", () => {
  test.each(Object.entries(SOUND))("%s", async (_, source) => {
    expect(await check((await game(source)).bundle, { ticks })).toEqual({ findings: [] });
  });

  test.each(["rapier.ts", "bitecs.ts", "skirmish/skirmish.ts", "projectile/portable.ts"])(
    "the example %s",
    async (file) => {
      const bundle = await bundleSimulation(
        fileURLToPath(new URL(`../../../../examples/${file}`, import.meta.url)),
      );
      const unhashed =
        file === "bitecs.ts" ? [expect.objectContaining({ path: "world", kind: "symbol-key" })] : undefined;
      expect(await check(bundle, { ticks: 40 })).toEqual({ findings: [], unhashed });
    },
  );
});

test("a library's call counts only if its result changes the run", async () => {
  const { bundle, here } = await game(
    `import { timed, wobble } from "./node_modules/lib/index.js";
    export default { init: () => ({ v: 0 }), step(s, { tick }) {
      timed(() => s.v++);
      s.v += wobble(tick); // here
    } }`,
    {
      "node_modules/lib/index.js":
        "export const timed = (f) => { performance.now(); f(); };\nexport const wobble = (t) => Math.random() * t;",
    },
  );
  expect((await check(bundle, { ticks })).findings).toMatchObject([
    { kind: "ambient", source: here, paths: ["v"] },
  ]);
});

test("a library's own counter is named, and not the game's harmless variable", async () => {
  const { bundle } = await game(
    `import { uniqueId } from "./node_modules/lib/index.js";
    const seen = new Set();
    export default { init: () => ({ id: 0 }), step(s) { seen.add((s.id = uniqueId())); } }`,
    { "node_modules/lib/index.js": "let uid = 0;\nexport const uniqueId = () => ++uid;" },
  );
  const [finding] = (await check(bundle, { ticks })).findings;
  expect(finding.hidden).toEqual(['$vars["node_modules/lib/index.js"].uid']);
});

test("a check of no seeds is refused", async () => {
  const { bundle } = await game(SOUND["exact Math"]);
  await expect(check(bundle, { seeds: [] })).rejects.toMatchObject({ code: "bad-input" });
});

test("more runs and more seeds find what is rare", async () => {
  const late = await game(
    `let games = 0; export default { init: () => ({ worn: ++games > 20 }), step() {} }`,
  );
  expect((await check(late.bundle, { ticks: 3 })).findings).toEqual([]);
  expect((await check(late.bundle, { ticks: 3, runs: 30 })).findings).toMatchObject([{ kind: "rerun" }]);
  const rare = await game(
    `export default { init: ({ seed }) => ({ seed }), step() {}, invariants: { small: (s) => s.seed < 3 } }`,
  );
  expect((await check(rare.bundle, { ticks: 3, seeds: [1, 2, 3, 4] })).findings).toMatchObject([
    { kind: "invariant", seed: 3 },
  ]);
});

test("a step that throws is reported with its replay", async () => {
  const { bundle } = await game(
    `export default { init: () => ({}), step(s, { tick }) { if (tick === 7) throw new RangeError("far"); } }`,
  );
  const { findings, failure } = await check(bundle);
  expect(findings).toEqual([]);
  expect((await Replay.open(failure.replay)).failure).toMatchObject({ tick: 7, name: "RangeError" });
});

test("another engine's run is compared call by call", async () => {
  const { bundle, here } = await game(`export default { init: () => ({ v: 0 }), step(s, ctx) {
    s.at = ctx.ambient("luck", Math.random);
    s.v = Math.exp(ctx.tick); // here
  } }`);
  let reference;
  await check(bundle, { ticks: 20, onRun: (bytes) => (reference = bytes) });
  const again = async () => fork(await Replay.open(reference), { tick: 0, liveMath: true });
  expect(await compareEngines(reference, await again())).toBeUndefined();
  const other = await withOtherMath("exp", (x) => x === 12, again);
  expect(await compareEngines(reference, other)).toMatchObject({
    kind: "engine-math",
    tick: 12,
    source: here,
  });
});
