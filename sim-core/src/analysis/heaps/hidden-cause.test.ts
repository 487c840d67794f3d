import { describe, expect, test } from "vitest";
import { check, explain, loadSimulation, startRun } from "../../index.ts";
import { game, pairOf, record } from "../testing/games.ts";

/** A game, the kind of its one finding, and the first hidden path. The line marked `// here` is the first culprit. */
const FAULTY: Record<string, [kind: string, path: string | RegExp, source: string]> = {
  "a static counter of orders": [
    "rerun",
    "$vars.Order.#issued",
    `class Order { static #issued = 0;
      serial = ++Order.#issued; // here
    }
    export default { snapshots: false, init: () => ({ lane: 0 }), step(s, { tick }) { if (tick % 9 === 0) s.lane = new Order().serial % 5; } }`,
  ],
  "a pooled shell that keeps its piercing": [
    "rerun",
    "$vars.Shell.free[0].pierces",
    `class Shell { static free = []; pierces = false;
      static take(x) { return Object.assign(Shell.free.pop() ?? new Shell(), { x }); }
      upgrade() {
        this.pierces = true; // here
      } }
    export default { snapshots: false, init: () => ({ shells: [] }), step(s, { tick }) {
      for (const shell of s.shells.splice(0)) Shell.free.push(shell);
      if (tick % 5 === 1) s.shells.push(Shell.take(tick));
      if (tick === 31) s.shells[0].upgrade();
    } }`,
  ],
  "a pool that is made as the module loads": [
    "rerun",
    /^\$vars\.sparks\[\d\]\.heat$/,
    `class Spark { heat = 0; isLive = false; }
    const sparks = Array.from({ length: 8 }, () => new Spark());
    export default { snapshots: false, init() { for (const spark of sparks) spark.isLive = false; return { glow: 0 }; }, step(s, { tick }) {
      const spark = sparks.find(({ isLive }) => !isLive);
      if (tick % 20 !== 0) return;
      spark.isLive = true;
      s.glow += spark.heat;
      spark.heat = tick; // here
    } }`,
  ],
  "a table of rules that a report sorts": [
    "rerun",
    /^\$vars\.UPGRADES/,
    `const UPGRADES = [{ name: "wall", cost: 9 }, { name: "farm", cost: 2 }, { name: "mine", cost: 5 }];
    const cheapest = () =>
      UPGRADES.sort((a, b) => a.cost - b.cost)[0]; // here
    export default { init: () => ({ spent: 0, tip: "" }), snapshots: false, step(s, { tick }) {
      if (tick === 7) s.spent += UPGRADES[0].cost;
      if (tick === 55) s.tip = cheapest().name;
    } }`,
  ],
  "a sticky pattern in a private field": [
    "rerun",
    "$vars.lexer.#word.lastIndex",
    `class Lexer { #word = /[a-z]/y;
      next(text) {
        return this.#word.exec(text)?.[0] ?? ""; // here
      } }
    const lexer = new Lexer();
    export default { snapshots: false, init: () => ({ said: "" }), step(s, { tick }) { if (tick % 25 === 0) s.said += lexer.next("north"); } }`,
  ],
  "a generator in a closure, which the seed does not reset": [
    "rerun",
    "$vars.word",
    `function makeDice(word) { return () => {
      word = (Math.imul(word, 1103515245) + 12345) | 0; // here
      return word >>> 28; }; }
    const roll = makeDice(1);
    export default { snapshots: false, init: () => ({ sum: 0 }), step(s) { s.sum += roll(); } }`,
  ],
  "a listener that each match adds again": [
    "rerun",
    /^\$vars\.bus\.listeners/,
    `class Bus { listeners = [];
      on(listener) {
        this.listeners.push(listener); // here
      } }
    const bus = new Bus();
    export default { snapshots: false, init() { bus.on((s) => s.gold++); return { gold: 0 }; }, step(s) { for (const listener of bus.listeners) listener(s); } }`,
  ],
  "a path finder's marks in a typed array": [
    "rerun",
    "$vars.visited[3]",
    `const visited = new Uint8Array(64);
    export default { snapshots: false, init: () => ({ cost: 0 }), step(s, { tick }) {
      if (tick === 3 && !visited[tick]) s.cost++;
      visited[tick] = 1; // here
    } }`,
  ],
  "a cache by name that outlives the map": [
    "rerun",
    '$vars.routes.get("gate")',
    `const routes = new Map();
    export default { snapshots: false, init: () => ({ length: 0, walls: 0 }), step(s, { tick }) {
      if (tick === 30) { s.walls = 4; routes.clear(); }
      if (!routes.has("gate"))
        routes.set("gate", 10 + s.walls); // here
      s.length = routes.get("gate");
    } }`,
  ],
  "a private cooldown that `save` cannot see": [
    "restore",
    "$live.gun.#cooldown",
    `class Gun { shots = 0; #cooldown = 0;
      update() {
        this.#cooldown = (this.#cooldown + 1) % 7; // here
        if (this.#cooldown === 0) this.shots++;
      } }
    export default { init: () => ({ gun: new Gun() }), step: (s) => void s.gun.update(),
      save: ({ gun }) => ({ shots: gun.shots }), load: (data) => ({ gun: Object.assign(new Gun(), data) }) }`,
  ],
  "an order of buckets that `load` rebuilds in another way": [
    "restore",
    /^\$live\.awake/,
    `class World { units = [1, 2, 3].map((id) => ({ id, isAwake: false, food: 0 })); awake = new Set();
      wake(unit) { unit.isAwake = true;
        this.awake.add(unit); // here
      } }
    export default { init: () => new World(), save: ({ units }) => units,
      step(w, { tick }) { if (tick < 3) w.wake(w.units[3 - tick]); if (tick > 20) [...w.awake][0].food++; },
      load: (units) => Object.assign(new World(), { units, awake: new Set(units.filter((unit) => unit.isAwake)) }) }`,
  ],
  "a target that is not linked again": [
    "restore",
    "$live.ships[id=1].target",
    `class Ship { target = null; constructor(id, x) { this.id = id; this.x = x; } }
    export default { init: () => ({ ships: [new Ship(1, 0), new Ship(2, 500)] }), step({ ships: [a, b] }, { tick }) {
      if (tick === 10) a.target = b; // here
      if (a.target) a.x += Math.sign(a.target.x - a.x);
    }, save: ({ ships }) => ships.map(({ id, x }) => [id, x]), load: (rows) => ({ ships: rows.map((row) => new Ship(...row)) }) }`,
  ],
  "a remainder that `save` rounds off": [
    "restore",
    "$live.ore",
    `export default { init: () => ({ ore: 0 }), step(s) {
      s.ore += 0.375; // here
    }, save: ({ ore }) => Math.floor(ore), load: (ore) => ({ ore }) }`,
  ],
  "a timer that is a closure": [
    "restore",
    "$live.timers",
    `export default { init: () => ({ timers: [], bombs: 0 }), step(s, { tick }) {
      if (tick === 4) s.timers.push({ at: 40, fire: (world) => world.bombs++ }); // here
      for (const { at, fire } of s.timers) if (at === tick) fire(s);
    }, save: ({ bombs }) => bombs, load: (bombs) => ({ timers: [], bombs }) }`,
  ],
  "a WeakMap beside the state": [
    "restore",
    "$vars.stuns",
    `const stuns = new WeakMap();
    export default { init: () => ({ hero: { x: 0 } }), step({ hero }, { tick }) {
      if (tick === 3) stuns.set(hero, 30); // here
      if (!(stuns.get(hero) > tick)) hero.x++;
    } }`,
  ],
  "a linked list, of which a part alone would make a circle": [
    "restore",
    /^\$live\.(head|nodes)/,
    `const link = (nodes) => ({ nodes, head: nodes.reduceRight((next, node) => Object.assign(node, { next }), null) });
    export default { init: () => link([1, 2, 3, 4, 5].map((id) => ({ id, turn: 0 }))), step(s, { tick }) {
      if (tick === 3) Object.assign(s, { head: link(s.nodes.toReversed()).head });
      let turn = 0;
      for (let node = s.head; node; node = node.next) node.turn = turn++;
    }, save: ({ nodes }) => nodes.map(({ id, turn }) => ({ id, turn })), load: link }`,
  ],
  "a generator in the state's closure, which `load` seeds again": [
    "restore",
    "$vars.word",
    `const makeDice = (word) => () =>
      (word = (word * 48271) % 2147483647) % 6; // here
    export default { init: () => ({ roll: makeDice(7), sum: 0 }), step(s) { s.sum += s.roll(); }, save: ({ sum }) => sum, load: (sum) => ({ roll: makeDice(7), sum }) }`,
  ],
  "a high-water mark that only a rollback shows": [
    "restore",
    "$vars.newest",
    `let newest = 0;
    export default { init() { newest = 0; return { n: 0 }; }, step(s, { tick }) { if (tick > newest) s.n++;
      newest = Math.max(newest, tick); // here
    } }`,
  ],
  "a `draw` that warms a cache": [
    "rerun",
    "$vars.sight",
    `let sight;
    const sightOf = (s) =>
      (sight ??= s.range); // here
    export default { snapshots: false, init() { sight = undefined; return { range: 1, seen: 0 }; }, draw: (s) => void sightOf(s),
      step(s, { tick }) { s.range++; if (tick === 9) s.seen = sightOf(s); } }`,
  ],
  "a `save` that makes a lazy queue": [
    "side-effect",
    "$live.queue",
    `const queueOf = (s) =>
      (s.queue ??= s.jobs.filter((job) => job.isReady)); // here
    export default { init: () => ({ jobs: [{ isReady: false, work: 0 }] }), inspect: (s) => s.jobs, load: (s) => s, save: (s) => (queueOf(s), s),
      step(s, { tick }) { s.jobs[0].isReady = true; if (tick > 9) for (const job of queueOf(s)) job.work++; } }`,
  ],
};

describe("check names the hidden path and its last writer for", () => {
  test.each(Object.entries(FAULTY))("%s", async (_, [kind, path, source]) => {
    const { bundle, here } = await game(source);
    const [finding] = (await check(bundle, { ticks: 60 })).findings;
    expect([finding.kind, finding.hidden[0]]).toEqual([
      kind,
      typeof path === "string" ? path : expect.stringMatching(path),
    ]);
    expect(finding.culprits[0]).toMatchObject({ ...here, proven: true });
    expect(finding.paths).not.toEqual([]);
  });
});

test.each([
  ["save", "save: ({ gold }) => ({ gold }), // here\n load: (data) => ({ debt: 0, ...data })"],
  ["load", "save: (s) => s,\n load: ({ gold }) => ({ gold, debt: 0 }), // here\n"],
])("`%s` is named where it loses the value, and a harmless counter is not", async (hook, hooks) => {
  const { bundle, here } = await game(`let stepCount = 0;
    export default { init: () => ({ gold: 0, debt: 0 }), inspect: (s) => s.gold, step(s) { stepCount++; s.gold += s.debt++; },
    ${hooks} }`);
  const [{ hidden, culprits, message, remedy }] = (await check(bundle, { ticks: 20 })).findings;
  expect([hidden, culprits.slice(0, 2)]).toMatchObject([
    ["$live.debt"],
    [{ line: 2, role: "hidden-write" }, here],
  ]);
  expect(message).toContain(`lose $live.debt: \`${hook}\` does not`);
  expect(remedy).toContain("Make `load` rebuild");
});

test("one field is found among many harmless differences in thousands of objects", async () => {
  const { bundle, here } = await game(`class Unit { sprite = { frame: 0 }; scratch = [0, 0]; morale = 0;
      constructor(id, x) { this.id = id; this.x = x; } }
    const seen = new Map();
    export default { init: () => ({ units: Array.from({ length: 1500 }, (_, id) => new Unit(id, 0)) }), step({ units }, { tick }) {
      for (const unit of units) { unit.sprite.frame++; unit.scratch[0] = tick; seen.set(unit.id, tick); unit.x += unit.morale; }
      if (tick === 1) units[1234].morale = 2; // here
    }, save: ({ units }) => units.map(({ x }) => x), load: (xs) => ({ units: xs.map((x, id) => new Unit(id, x)) }) }`);
  const [{ hidden, culprits, message }] = (await check(bundle, { ticks: 3 })).findings;
  expect([hidden, culprits[0]]).toMatchObject([["$live.units[id=1234].morale"], here]);
  expect(message).toContain("4501 places");
}, 60_000);

describe("in a library", () => {
  test("matter-js's id counter is named, and then the game's own call", async () => {
    const { bundle, here } = await game(`import Matter from "matter-js";
      export default { snapshots: false, ambient: "portable", inspect: (s) => s.bodies.map((body) => body.id), init: () => ({ bodies: [] }), step(s, { tick }) {
        if (tick === 2) s.bodies.push(Matter.Bodies.rectangle(0, 0, 5, 5)); // here
      } }`);
    const [{ hidden, culprits }] = (await check(bundle, { ticks: 4 })).findings;
    expect(hidden).toEqual([expect.stringMatching(/Common\._nextId$/)]);
    expect(culprits.slice(0, 2)).toMatchObject([{ file: "node_modules/matter-js/build/matter.js" }, here]);
  }, 60_000);
});

test("two paths that JSON no longer lets share an object are both named", async () => {
  const { bundle } =
    await game(`export default { init() { const unit = { hp: 90 }; return { units: [unit], selected: unit, shown: 0 }; },
    step(s) { s.units[0].hp--; s.shown = s.selected.hp; }, save: (s) => JSON.stringify(s), load: (text) => JSON.parse(text) }`);
  const [{ hidden }] = (await check(bundle, { ticks: 3 })).findings;
  expect(hidden.toSorted()).toEqual(["$live.selected", "$live.units[0]"]);
});

test("a module's generator, which no heap shows, is suspected", async () => {
  const { bundle, here } =
    await game(`const route = (function* () { for (let leg = 0; ; leg++) yield leg; })();
    export default { snapshots: false, init: () => ({ x: 0 }), step(s) {
      s.x += route.next().value; // here
    } }`);
  const [{ hidden, culprits }] = (await check(bundle, { ticks: 3 })).findings;
  expect([hidden, culprits[0]]).toMatchObject([["$vars.route"], { ...here, proven: false }]);
});

test("a bot that sorts the state is named with its line", async () => {
  const { bundle, here } = await game(`export default { init: () => ({ hand: [3, 1, 2] }), step() {},
    bot: ({ state }) => state.hand.sort()[0], // here
  }`);
  expect((await check(bundle, { ticks: 5 })).findings).toMatchObject([
    { kind: "side-effect", tick: 1, source: here, culprits: [{ ...here, role: "outside-write" }] },
  ]);
});

describe("explain", async () => {
  const { bundle, here } = await game(`class Spawner { static wave = 0; }
    export default { init() { Spawner.wave = 0; return { size: 0 }; }, step(s, { tick, input }) {
      if (tick === 20 || input) Spawner.wave++; // here
      if (tick === 100) s.size = Spawner.wave;
    } }`);
  const proven = { tick: 100, hidden: ["$vars.Spawner.wave"] };

  test("proves what a late joiner lacks", async () => {
    const host = await startRun(await loadSimulation(bundle));
    while (host.tick < 50) host.step(null);
    const found = await pairOf(bundle, {}, { from: host.snapshot() });
    expect(found).toMatchObject({
      ...proven,
      cause: "hidden-state",
      run: "b",
      outerVariables: [{ name: "Spawner" }],
    });
    expect(found.culprits[0]).toMatchObject({ ...here, run: "a", proven: true });
  });

  test("names the stale field of a pool that a late joiner lacks", async () => {
    const pooled = await game(`const spare = [];
      export default { init: () => ({ damage: 0 }), step(s, { tick }) {
        if (tick % 40 !== 0) return;
        const shot = spare.pop() ?? { isCritical: false };
        s.damage += shot.isCritical ? 3 : 1;
        if (tick === 40) shot.isCritical = true; // here
        spare.push(shot);
      } }`);
    const host = await startRun(await loadSimulation(pooled.bundle));
    while (host.tick < 50) host.step(null);
    const { hidden, culprits } = await pairOf(pooled.bundle, {}, { from: host.snapshot() });
    expect([hidden[0], culprits[0]]).toMatchObject([
      "$vars.spare[0].isCritical",
      { ...pooled.here, proven: true },
    ]);
  });

  test("proves what a rollback leaves behind, from keyframes and from one file", async () => {
    let hasRolledBack = false;
    const before = (run, tick) => {
      if (tick === 23 && !hasRolledBack) [hasRolledBack] = [true, run.rollback(18)];
      if (tick > 30) run.confirm(run.tick);
    };
    const rolledBack = await record(bundle, { rollback: true, before });
    for (const found of [await explain(await record(bundle), rolledBack), await explain(rolledBack)]) {
      expect(found).toMatchObject({ ...proven, cause: "hidden-state" });
      expect(found.culprits[0]).toMatchObject({ ...here, proven: true });
    }
  });

  test("names the hidden state through which an input acted long before", async () => {
    const found = await pairOf(bundle, {}, { input: (tick) => (tick === 7 ? "call" : null) });
    expect(found).toMatchObject({ ...proven, cause: "input", input: { tick: 7 } });
    expect(found.culprits.slice(0, 3)).toContainEqual(expect.objectContaining(here));
  });

  test("only suspects what a menu wrote, from the reads that fed the write", async () => {
    const menu = await game(`const options = { volume: 1, isHard: false }; const CLOCK = { rate: 2 };
      export default { setHard() { options.isHard = true; }, init: () => ({ time: 0, hp: 9 }), step(s, { tick }) {
        s.time += CLOCK.rate * options.volume;
        const damage = options.isHard ? 2 : 1; // here
        if (tick === 40) s.hp -= damage;
      } }`);
    const simulation = await loadSimulation(menu.bundle);
    simulation.setHard();
    const found = await pairOf(menu.bundle, { states: "all" }, { simulation, states: "all" });
    expect(found).toMatchObject({ cause: "hidden-state", tick: 40, hidden: ["$vars.options.isHard"] });
    expect(found.culprits[0]).toMatchObject({ ...menu.here, role: "read", proven: false });
    expect(found.sentences.join(" ")).toContain("only suspected");
  });
});
