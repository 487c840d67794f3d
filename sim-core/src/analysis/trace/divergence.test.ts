import { expect, test } from "vitest";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import { reproduce } from "../../replay/engine/reproduction.ts";
import { bundleOf } from "../../replay/testing/games.ts";
import { game, record } from "../testing/games.ts";
import { why } from "../why/why.ts";
import { parsePath } from "../../state/index.ts";
import { findExecutionDivergence } from "./divergence.ts";
import { findWrite } from "./find-write.ts";
import { findLinesRun, findReads } from "./queries.ts";

const at = async (bundle, options, tick = 3) =>
  reproduce(new ReplayEngine(await record(bundle, { ticks: 4, ...options })), tick, {});
const lineOf = (found) => found?.stack.find(({ file }) => !file.includes("node_modules")).line;

/** Two runs whose input differs at tick 3. */
async function diverge(source, path, a = { on: true, n: 1 }, b = { on: false, n: 1 }) {
  const { bundle } = await game(source);
  const inputs = (special) => ({ input: (tick) => (tick === 3 ? special : b) });
  return findExecutionDivergence(await at(bundle, inputs(a)), await at(bundle, inputs(b)), [path], {});
}

test("a branch that does not feed the field is passed over", async () => {
  const found = await diverge(
    `const log = [];
    export default { init: () => ({ units: [{ hp: 9 }, { hp: 9 }] }), step(s, { input }) {
      if (input.verbose) for (const unit of s.units) log.push(unit.hp);
      for (const unit of s.units) {
        if (unit.hp < input.limit) continue;
        unit.hp -= 1;
      }
    } }`,
    "units[1].hp",
    { verbose: true, limit: 8 },
    { verbose: false, limit: 0 },
  );
  expect(found.branch).toMatchObject({ code: "unit.hp < input.limit", values: { a: "true", b: "false" } });
  expect(found.origins).toMatchObject([{ origin: "input", name: "input.limit", values: { a: "8", b: "0" } }]);
});

test.each([
  ["ctx.random", "", "random.nextFloat()"],
  [
    "a generator written by hand",
    "let seed = 1; const next = () => (seed = (seed * 48271) % 65537), roll = () => next() % 99;",
    "roll()",
  ],
])("an extra draw from %s is named with the branch before it", async (_, head, draw) => {
  const found = await diverge(
    `${head}
    export default { snapshots: false, init: () => ({ x: 0 }), step(s, { input, random }) {
      if (input.on)
        ${draw};
      for (let i = 0; i < 3; i++) ${draw};
      s.x = ${draw};
    } }`,
    "x",
  );
  expect([lineOf(found.branch), lineOf(found.call), found.call.run]).toEqual([3, 4, "a"]);
  expect(found.origins.map(({ name }) => name)).toEqual(["input.on"]);
});

test.each([
  ["a longer list", "const list = [1]; if (input.on) list.push(2); for (const n of list) s.x += n;"],
  ["a filter", "s.x = [1, 2, 3].filter((n) => n > 1 || input.on).map((n) => n * 2)[0];"],
  ["a search", "s.x = [{ v: 1 }, { v: 2 }].find(({ v }) => v > 1 || input.on).v;"],
  ["a sort", "s.x = [1, 2, 3].sort((p, q) => (input.on ? p - q : q - p))[0];"],
  ["a return from a loop", "for (let i = 0; i < 3; i++) if (i === 1 && input.on) return; s.x++;"],
  ["another function", "const ways = { true() { s.x = 1; }, false() { s.x = 2; } }; ways[input.on]();"],
  ["an exception", "const fail = () => { if (input.on) throw 1; }; try { fail(); s.x++; } catch {}"],
])("the trail leads to the input through %s", async (_, body) => {
  const source = `const simulation = { name: "g", init: () => ({ x: 0 }), step(s, { input }) { ${body} } };`;
  const [a, b] = [true, false].map((on) => ({ input: (tick) => ({ on: on && tick === 3 }) }));
  const found = await findExecutionDivergence(
    await at(bundleOf(source), a),
    await at(bundleOf(source), b),
    ["x"],
    {},
  );
  expect(found.origins.map(({ name }) => name)).toEqual(["input.on"]);
});

test("a trail is followed into the early part of a long tick", async () => {
  const found = await diverge(
    `export default { init: () => ({ x: 0 }), step(s, { input }) {
      const bonus = input.on ? 2 : 1;
      for (let i = 0; i < 320_000; i++);
      s.x += bonus;
    } }`,
    "x",
  );
  expect(found).toMatchObject({ isComplete: true, origins: [{ name: "input.on" }] });
});

test("a tick that the tracer could not follow whole is not called complete", async () => {
  const source = `const refuse = () => { throw new Error("private"); };
    const shy = new Proxy({ n: 1 }, { getOwnPropertyDescriptor: refuse, getPrototypeOf: refuse, has: refuse });
    export default { init: () => ({ x: 0 }), step(s, { input }) {
      s.x += shy.n;
      if (input.on) s.x++;
    } }`;
  expect(await diverge(source, "x")).toMatchObject({ isComplete: false, origins: [{ name: "input.on" }] });
  const replay = await record((await game(source)).bundle, { ticks: 4, input: () => ({ on: true }) });
  expect((await why(replay, "x", 3)).notices).toContainEqual(expect.stringMatching(/steps may be missing/));
});

const SLIDING = `import { DRAG, TABLE } from "./tuning";
  export default { init: () => ({ v: 9 }), step(s, { tick, config }) {
    if (tick === 3) s.v *= DRAG * TABLE.ice.grip * config.scale;
  } }`;
const tuning = (head, base) => ({
  "tuning.ts": `${head}const BASE = ${base};\nexport const DRAG = BASE / 2;\nexport const TABLE = {\n  ice: { grip: 2 },\n  mud: { grip: 3 },\n};`,
});
const CONFIG = { config: { scale: 1, volume: 3 } };

test("two builds are matched by their sources, down to the constant that changed", async () => {
  const [a, b] = [
    await game(SLIDING, tuning("", 0.6)),
    await game(`// moved down\n${SLIDING}`, tuning("\n\n", 0.61)),
  ];
  const found = await findExecutionDivergence(
    await at(a.bundle, CONFIG),
    await at(b.bundle, CONFIG),
    ["v"],
    {},
  );
  expect(found.origins).toMatchObject([
    { origin: "constant", name: "DRAG", definition: { file: "tuning.ts", line: 3 } },
  ]);
});

test("a tick tells the lines that it ran or read, and the readers of a field", async () => {
  const reproduction = await at((await game(SLIDING, tuning("", 0.6))).bundle, CONFIG);
  const lines = await findLinesRun(reproduction, {});
  expect([...lines.get("tuning.ts")].sort()).toEqual([1, 2, 3, 4]);
  const reads = await findReads(reproduction, ["config.scale", "config.volume"], {});
  expect(reads.map((read) => [read.path, lineOf(read)])).toEqual([["config.scale", 3]]);
});

test("the last writer of a hidden place is found", async () => {
  const { bundle } = await game(`let count = 0; const word = /a/g, table = [2, 1];
    class Pool { static made = 0; #free = 0; take() { this.#free++; } }
    export default { snapshots: false, init: () => ({ pool: new Pool() }), step(s) {
      count++;
      word.test("aaaaaa");
      table.reverse();
      Pool.made++;
      s.pool.take();
    } }`);
  const reproduction = await at(bundle, {});
  const lines = [];
  for (const path of ["$vars.count", "$vars.word.lastIndex", "$vars.table", "$vars.Pool.made", "pool.#free"])
    lines.push(
      (await findWrite(reproduction, [{ segments: parsePath(path), watchKind: "contents" }], {}))?.[0].line,
    );
  expect(lines).toEqual([4, 5, 6, 7, 2]);
});
