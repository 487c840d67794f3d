import { afterEach, describe, expect, test } from "vitest";
import { blame, check, configureHost, explain, loadSimulation, Random, startRun } from "../../index.ts";
import { game, pairOf, record } from "../testing/games.ts";

describe("a config or an input", async () => {
  const source = (options = "") => `class Lobby {
      constructor(config) { this.config = config; }
      sees(unit) { return unit.team === this.config.viewer.team; } // here
    }
    let lobby;
    export default { ${options}
      init: ({ config }) => ({ units: [{ team: 1, alert: 0 }, { team: 2, alert: 0 }], gold: 0 }),
      step(s, { tick, config, input }) {
        globalThis.__retickSteps++;
        const title = config.title + input?.sentAt;
        for (const unit of s.units) if (tick >= config.dawn && new Lobby(config).sees(unit)) unit.alert++;
        for (const order of input?.orders ?? []) if (order.kind === "sell") s.gold += order.price;
      },
    }`;
  const { bundle, here } = await game(source());
  const peer = (team, title, dawn = 90) => ({ config: { title, dawn, viewer: { colour: title, team } } });

  test("only the field that matters is named, with a remedy that allows for a seat", async () => {
    const found = await pairOf(bundle, peer(1, "red"), peer(2, "blue"));
    expect(found.summary).toBe("The cause is the config: config.viewer.team is 1 in A and 2 in B (+1).");
    expect(found.remedy).toMatch(/^If config.viewer.team is meant to differ/);
    expect(found.culprits.slice(0, 2)).toMatchObject([
      { ...here, role: "read", path: "config.viewer.team", proven: true, values: { a: "1", b: "2" } },
      { line: 11, role: "branch" },
    ]);
  });

  test("of a list of orders with noise in each, only the one that acts is named", async () => {
    const sending = (sentAt, orders) => ({
      ...peer(1, "red"),
      input: (tick) => ({ sentAt: tick + sentAt, orders: tick === 33 ? orders : [] }),
    });
    const [chat, sell] = [{ kind: "chat" }, { kind: "sell", price: 5 }];
    const found = await pairOf(bundle, sending(0, [chat, sell]), sending(0.5, []));
    expect(found.summary).toBe(
      'The cause is the input of tick 33: input.orders[1] is {kind: "sell", price: 5} in A and absent in B.',
    );
    expect(found.input).toMatchObject({ kind: "dropped", run: "b" });
    expect(found.culprits[0]).toMatchObject({ line: 12 });
  });

  test("in a game without snapshots, experiments start from checkpoints", async () => {
    const unsaved = await game(source("snapshots: false,"));
    const long = (options) => record(unsaved.bundle, { ticks: 3000, ...options });
    const [a, b] = [await long(peer(1, "red", 2900)), await long(peer(2, "blue", 2900))];
    globalThis.__retickSteps = 0;
    expect((await explain(a, b)).summary).toContain("config.viewer.team");
    // A pass for each run, and one for each trace.
    expect(globalThis.__retickSteps).toBeLessThan(6 * 3000);
  });
});

describe("where the executions diverge", async () => {
  const { bundle, here } = await game(`class Lcg {
      word = 1;
      next() { return (this.word = (this.word * 48271) % 2147483647) % 100; }
    }
    const sparkle = (lcg) => lcg.next(); // here
    export default { classes: { Lcg }, init: () => ({ loot: [], lcg: new Lcg() }), step(s, { tick, config }) {
      const quality = config.graphics.quality;
      if (tick === 25 && quality > 1)
        sparkle(s.lcg);
      if (tick % 5 === 0) s.loot.push(s.lcg.next());
    } }`);
  const graphics = (quality) => ({ ticks: 40, config: { graphics: { quality, gamma: quality } } });

  test("the read, the branch with both values, and the extra draw from the game's own generator", async () => {
    const { culprits } = await pairOf(bundle, graphics(1), graphics(3));
    expect(culprits).toMatchObject([
      { line: 7, role: "read" },
      { line: 8, role: "branch", values: { a: "false", b: "true" } },
      { ...here, role: "call", run: "b" },
      { line: 10, role: "write" },
    ]);
  });

  test("an extra Math.random leads to its setting, also through methods that share a name", async () => {
    const cave = await game(`class Bat { x = 0; update() { this.x += 2; } }
      class Fly { x = 0; update() { this.x += 1; } }
      export default { ambient: "portable", init: () => ({ enemies: [] }), step(s, { config }) {
        if (config.graphics.quality > 1) Math.random(); // here
        s.enemies.push(Math.random() < 0.5 ? new Bat() : new Fly());
        s.enemies.forEach((enemy) => enemy.update());
      } }`);
    const { culprits } = await pairOf(cave.bundle, graphics(1), graphics(3));
    expect(culprits.slice(0, 2)).toMatchObject([
      { ...cave.here, role: "read", path: "config.graphics.quality" },
      { line: 5, role: "call", path: "Math.random" },
    ]);
  });

  test("a difference is followed back through a generator that only a closure holds", async () => {
    const closed = await game(`const counter = (count) => () => ++count;
      class Weather {
        constructor(config, next) { this.isShown = config.graphics.quality > 1; this.next = next; }
        rain() { if (this.isShown) this.next(); } // here
      }
      export default { snapshots: false, inspect: ({ ids }) => ids,
        init({ config }) { const next = counter(0); return { next, weather: new Weather(config, next), ids: [] }; },
        step(s, { tick }) {
          if (tick === 13) s.weather.rain();
          if (tick % 10 === 0) s.ids.push(s.next());
        } }`);
    const { tick, culprits, hidden } = await pairOf(closed.bundle, graphics(1), graphics(3));
    expect([tick, hidden]).toEqual([20, [expect.stringContaining("count"), "$live.weather.isShown"]]);
    expect(culprits.slice(0, 2)).toMatchObject([
      { ...closed.here, role: "branch", reason: expect.stringContaining("at tick 13") },
      { line: 3, path: "config.graphics.quality" },
    ]);
  });

  test("an ambient call is found where stacks have no positions, as in Safari", async () => {
    const clock = await game(`export default { init: () => ({ at: 0 }), step(s) {
      const now = Math.random(); // here
      s.at = now;
    } }`);
    configureHost({ evaluate: (code) => (0, eval)(code) });
    try {
      const found = await pairOf(clock.bundle, { ticks: 2 }, { ticks: 2 });
      expect([found.cause, found.culprits[0]]).toMatchObject(["ambient", { ...clock.here, role: "call" }]);
    } finally {
      configureHost({ evaluate: undefined });
    }
  });
});

describe("a peer that joins", async () => {
  const { bundle } = await game(`export default { init: () => ({ range: Infinity, depth: 0.1, roll: 0 }),
    step(s, { random }) { s.depth *= 1.01; s.roll = random.nextInt(99); } }`);
  const host = await record(bundle);
  const stateAt = async (tick) => {
    const run = await startRun(await loadSimulation(bundle));
    while (run.tick < tick) run.step(null);
    return { state: run.state, random: run.random };
  };
  const { state, random } = await stateAt(70);

  test.each([
    ["JSON", { state: JSON.parse(JSON.stringify(state)), random }, ["range"], /JSON/],
    ["no generator", { state, random: new Random(0) }, ["$random"], /ctx.random/],
    ["the tick before", await stateAt(69), ["depth", "roll", "$random"], /the tick at which it was taken/],
  ])("from a snapshot with %s", async (_, from, paths, remedy) => {
    const found = await explain(await record(bundle, { from: { tick: 70, ...from } }), host);
    expect(found).toMatchObject({
      cause: "start",
      run: "a",
      tick: 70,
      paths,
      culprits: [],
      source: undefined,
    });
    expect(found.remedy).toMatch(remedy);
  });

  test("a recording that only kept its last ticks did not join", async () => {
    const before = (run, tick) => tick === 5 && (run.state.depth = 7);
    const trimmed = await record(bundle, { before, keepLast: { minutes: 0.01 } });
    expect(await explain(host, trimmed)).toMatchObject({ cause: "unknown", tick: trimmed.firstTick });
  });
});

describe("`**` in a game that was recorded without the bundler", async () => {
  const { bundle, here } =
    await game(`export default { init: () => ({ area: 0, pull: 0 }), step(s, { tick }) {
    s.area = (tick / 7) ** 2;
    s.pull = (tick + 0.5) ** 1.3; // here
  } }`);
  /** The same game on an engine whose power of tick 55 is some last places off. */
  async function recordElsewhere(places, states) {
    const step = (s, { tick }) => {
      const pull = Float64Array.of((tick + 0.5) ** 1.3);
      if (tick === 55) new BigInt64Array(pull.buffer)[0] += places;
      Object.assign(s, { area: (tick / 7) ** 2, pull: pull[0] });
    };
    const replay = await record(bundle, {
      states,
      simulation: { name: "game", init: () => ({ area: 0, pull: 0 }), step },
    });
    replay.header.engine = "JavaScriptCore (Safari 18)";
    return replay;
  }

  test.each(["all", "keyframes"])("is proven where one last place explains the hash (%s)", async (states) => {
    const [a, b] = [await recordElsewhere(0n, states), await recordElsewhere(-1n, states)];
    for (const found of [
      await explain(a, b, { code: bundle }),
      await explain(b, undefined, { code: bundle }),
    ])
      expect(found).toMatchObject({ cause: "engine-math", tick: 55, culprits: [{ ...here, proven: true }] });
  });

  test.each([
    ["all", "engine-math"],
    ["keyframes", "unreproduced"],
  ])("is otherwise suspected, with the way to be sure (%s)", async (states, cause) => {
    const found = await explain(await recordElsewhere(3n, states), undefined, { code: bundle });
    expect(found).toMatchObject({ cause, culprits: [{ ...here, proven: false }] });
    expect([found.summary, found.remedy]).toEqual([
      expect.stringContaining("suspected to be `**`"),
      expect.stringMatching(/^To be sure/),
    ]);
  });
});

describe("a game that is an npm package", async () => {
  const { bundle, here } = await game(
    `import { Match } from "@studio/duel";
    export default { classes: { Match }, init: () => new Match(), step: (match) => match.advance() }`,
    {
      "node_modules/dice/index.js": "export const roll = () => Math.random();",
      "node_modules/@studio/duel/index.js": `import { roll } from "dice";
        export class Match {
          luck = 0;
          advance() {
            this.luck = roll(); // here
          }
        }`,
    },
  );
  afterEach(() => configureHost({ ownPackages: [] }));

  test("has the line inside as its culprit, and the adapter's as its source", async () => {
    const found = await pairOf(bundle, { ticks: 3 }, { ticks: 3 });
    expect(found.source).toMatchObject({ file: "game.ts", line: 2 });
    expect(found.culprits).toMatchObject([here, { file: "game.ts", line: 2, role: "call" }]);
    expect(found.culprits[0].excerpt.lines[2]).toContain("this.luck = roll()");
  });

  test.each(["@studio/duel", "@studio/*"])("is the user's own once named as %s", async (name) => {
    configureHost({ ownPackages: [name] });
    const run = await record(bundle, { ticks: 3 });
    expect((await blame(run, "luck", 2)).source).toMatchObject(here);
    expect((await explain(run, await record(bundle, { ticks: 3 }))).source).toMatchObject(here);
    expect((await check(bundle, { ticks: 3 })).findings[0].source).toMatchObject(here);
  });
});

describe("keys in another order", async () => {
  const { bundle } =
    await game(`export default { init: () => ({ owners: {}, first: "" }), step(s, { tick, input, config }) {
    for (const name of input ?? []) s.owners[name] = 1;
    if (tick === config?.listedAt) s.first = Object.keys(s.owners)[0];
  } }`);
  const adding = (names, config) => ({ ticks: 400, config, input: (tick) => (tick === 10 ? names : null) });

  test("are the answer where the values stay equal", async () => {
    const found = await pairOf(bundle, adding(["ann", "bo"]), adding(["bo", "ann"]));
    expect(found.summary).toBe(
      "The runs are equal in value, and differ only in the order of keys in owners, from tick 10.",
    );
    expect(found.sentences.slice(0, 2)).toEqual([found.summary, expect.stringContaining("up to tick 400")]);
  });

  test("are not where the values differ much later", async () => {
    const late = { listedAt: 390 };
    const found = await pairOf(bundle, adding(["ann", "bo"], late), adding(["bo", "ann"], late));
    expect(found.summary).toMatch(/^The cause is the input/);
    expect(found.sentences[1]).toContain("By tick 400 the values differ too.");
  });
});

test("runs that throw different errors at one tick lead to both lines", async () => {
  const { bundle } = await game(`export default { init: () => ({}), step(s, { input }) {
    if (input === "fly") throw new Error("no wings");
    if (input === "swim") throw new RangeError("no water");
  } }`);
  const ordering = (order) => ({ input: (tick) => (tick === 5 ? order : null) });
  expect(await pairOf(bundle, ordering("fly"), ordering("swim"))).toMatchObject({
    tick: 5,
    culprits: [
      { line: 3, role: "throw", run: "b", reason: "B threw RangeError: no water" },
      { line: 2, role: "throw", run: "a", reason: "A threw Error: no wings" },
    ],
  });
});
