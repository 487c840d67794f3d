import { expect, test } from "vitest";
import { blame, why } from "../../index.ts";
import { bundleOf } from "../../replay/testing/games.ts";
import { SOURCES } from "../../instrument/testing/programs.ts";
import { game, record } from "../testing/games.ts";

const listed = ({ steps }) => steps.map(({ kind, path, tick }) => `${kind} ${path} ${tick}`);
const inputs = ({ steps }) =>
  steps.filter(({ kind }) => kind === "input").map(({ path, tick }) => `${path} ${tick}`);
const bids = (tick) => ({ bid: tick, noise: tick * 7, on: tick === 5 });
const plain = (hooks, head = "") => bundleOf(`${head}\nconst simulation = { name: "game", ${hooks} };`);

test("it follows locals, arguments, returns and earlier ticks to where each value entered", async () => {
  const { bundle } = await game(
    `import { taxed } from "./rules";
    export default { init: () => ({ offer: 0, price: 0, noise: 0 }), step(s, { tick, input, config, random }) {
      s.noise += input.noise + random.nextInt(9);
      if (tick === 5) s.offer = input.bid + random.nextInt(3);
      if (tick === 90 && s.noise > 0) {
        const base = s.offer * config.rate;
        s.price = taxed(base) + Date.now() * 0;
      }
    } }`,
    {
      "rules.ts":
        "const TAX = { rate: 2, other: 5 };\nexport function taxed(amount: number) {\n  return amount + TAX.rate;\n}",
    },
  );
  const replay = await record(bundle, { input: bids, config: { rate: 3, volume: 1 } });
  const found = await why(replay, "price", 140);
  expect(listed(found).sort()).toEqual([
    "ambient Date.now 90",
    "config config.rate 90",
    "constant TAX.rate 0",
    "input input.bid 5",
    "local amount 90",
    "local base 90",
    "random random.nextInt() 5",
    "return taxed() 90",
    "write offer 5",
    "write price 90",
  ]);
  expect(found).toMatchObject({ status: "verified", notices: [] });
  const [first] = found.steps;
  expect(first).toMatchObject({
    path: "price",
    source: { file: "game.ts", line: 7 },
    branches: [{ code: "tick === 90 && s.noise > 0", text: "true" }],
  });
  expect(found.steps.find(({ kind }) => kind === "constant")).toMatchObject({
    value: 2,
    source: { file: "rules.ts", line: 1 },
  });

  const opened = await why(replay, "price", 140, { from: first.branches[0].anchor, depth: 2 });
  expect(inputs(opened)).toEqual(["input.noise 90", "input.noise 89"]);
  expect(opened.steps.findLast(({ kind }) => kind === "write").more).toBeDefined();
});

/** In each, `out` at tick 40 comes from the bid of tick 5 alone. */
const ROUTES = {
  "defaults of parameters": `init: () => ({ out: 0 }), step(s, { tick, input }) {
    const pick = (rate, bid = input.bid, sum = bid * rate, { noise = input.noise } = {}) => sum;
    if (tick === 5) s.out = pick(1); }`,
  "a list that shifts": `init: () => ({ queue: [], out: 0 }), step(s, { tick, input }) {
    s.queue.push({ bid: input.bid }); if (tick > 3) { const { bid } = s.queue.shift(); if (tick === 8) s.out = bid; } }`,
  "a sorted copy": `init: () => ({ list: [], out: 0 }), step(s, { tick, input }) {
    if (tick < 9) s.list.push(input.bid); if (tick === 20) s.out = [...s.list].sort((a, b) => b - a)[3]; }`,
  "a Map and a reduction": `init: () => ({ m: new Map(), out: 0 }), step(s, { tick, input }) {
    if (input.on) s.m.set("a", input.bid); s.m.set("b", input.noise);
    if (tick === 20) s.out = [...s.m].filter(([key]) => key === "a").reduce((sum, [, bid]) => sum + bid, 0); }`,
  "new objects at each tick": `init: () => ({ box: { kept: 0 }, out: 0 }), step: (s, { tick, input }) =>
    ({ ...s, box: { kept: input.on ? input.bid : s.box.kept, noise: input.noise }, out: tick === 20 ? s.box.kept : s.out })`,
  "a clone": `init: () => ({ kept: 0, out: 0 }), step(s, { tick, input }) {
    const next = structuredClone(s); if (input.on) next.kept = input.bid; if (tick === 20) next.out = next.kept; return next; }`,
  "a write of the same value": `init: () => ({ kept: 0, out: 0 }), step(s, { tick, input }) {
    if (tick === 2) s.kept = input.bid + 3; if (tick === 5) s.kept = input.bid; if (tick === 20) s.out = s.kept; s.out = Math.max(0, s.out); }`,
  "the input's own object": `init: () => ({ order: null, out: 0 }), step(s, { tick, input }) {
    if (input.on) s.order = input; if (tick === 20) s.out = s.order.bid; }`,
  "a typed array": `init: () => ({ cells: new Int16Array(4), out: 0 }), step(s, { tick, input }) {
    s.cells[input.on ? 2 : 1] = input.bid; if (tick === 20) s.out = s.cells.subarray(2)[0]; }`,
  "a closure": `snapshots: false, init: () => ({ out: 0, boxes: [0, 1].map(() => { let v = 0; return { put(n) { v = n; }, get: () => v }; }) }),
    step(s, { tick, input }) { s.boxes[input.on ? 1 : 0].put(input.bid); if (tick === 20) s.out = s.boxes[1].get(); }`,
  "accessors of a private field": `snapshots: false, init: () => ({ out: 0, box: new (class { #v = 0; get v() { return this.#v; } set v(n) { this.#v = n; } })() }),
    step(s, { tick, input }) { if (input.on) s.box.v = input.bid; if (tick === 20) s.out = s.box.v; }`,
  "a module's variable": `init: () => ({ out: 0 }), step(s, { tick, input }) { if (input.on) kept = input.bid; if (tick === 40) s.out = kept; }`,
  inspect: `snapshots: false, init: () => ({ inner: { kept: 0, out: 0 } }), inspect: ({ inner }) => ({ out: inner.out }),
    step({ inner }, { tick, input }) { if (input.on) inner.kept = input.bid; if (tick === 20) inner.out = inner.kept + 0; }`,
};

test.each(Object.entries(ROUTES))("the trail goes through %s", async (_, hooks) => {
  const found = await why(await record(plain(hooks, "let kept = 0;"), { ticks: 40, input: bids }), "out", 40);
  expect(inputs(found)).toEqual(["input.bid 5"]);
  expect(found.steps[0]).toMatchObject({ kind: "write", path: "out", value: 5 });
  expect(found.steps.filter(({ kind }) => kind === "lost")).toEqual([]);
});

test("a removed object leads to the condition that removed it", async () => {
  const bundle = plain(`init: () => ({ units: [{ id: 1, hp: 3 }, { id: 2, hp: 3 }] }), step(s, { input }) {
    if (input.on) s.units[1].hp -= input.bid; s.units = s.units.filter((unit) => unit.hp > 0); }`);
  const replay = await record(bundle, { ticks: 40, input: bids });
  const found = await why(replay, "units[id=2]", 40);
  expect([found.steps[0].tick, found.steps[0].text, inputs(found)]).toEqual([5, "absent", ["input.bid 5"]]);
  await expect(why(replay, "units[id=3]", 40)).rejects.toMatchObject({ code: "bad-path" });
});

test("it says where the trail is lost", async () => {
  const head = `const next = ${SOURCES["WebAssembly that exports no state"]};`;
  const wasm = plain("snapshots: false, init: () => ({ x: 0 }), step(s) { s.x = next(1); }", head);
  expect((await why(await record(wasm, { ticks: 4 }), "x", 3)).steps[1].note).toContain("WebAssembly");

  const bundle = plain(
    "init: () => ({ mood: 0, x: 0 }), step(s, { tick }) { if (tick === 9) s.x = s.mood; }",
  );
  const before = (run, tick) => tick === 6 && (run.state.mood = 5);
  const seen = await why(await record(bundle, { ticks: 12, states: "all", before }), "x", 12);
  expect(seen.steps[1]).toMatchObject({
    kind: "lost",
    path: "mood",
    tick: 6,
    note: expect.stringContaining("outside"),
  });
  expect(await why(await record(bundle, { ticks: 12, before }), "x", 11)).toMatchObject({
    steps: [],
    status: "mismatch",
  });
});

test("where it cannot trace, it tells what the recorded states show", async () => {
  const bundle = plain("snapshots: false, init: () => ({ hp: 1, act() {} }), step() {}");
  const before = (run, tick) => tick === 3 && (run.state.hp = 5);
  const { notices } = await why(await record(bundle, { ticks: 4, states: "all", before }), "hp", 3);
  expect(notices).toEqual([
    "hp last changed from 1 to 5 before tick 3, by a write from outside the step.",
    "The replay does not reproduce at tick 3, so its writes cannot be traced.",
  ]);
});

test("the depth and the number of steps are capped, and the work can be cancelled", async () => {
  const replay = await record(plain("init: () => ({ sum: 0 }), step(s, { input }) { s.sum += input.bid; }"), {
    ticks: 40,
    input: bids,
  });
  const { steps } = await why(replay, "sum", 40);
  expect(steps.filter(({ kind }) => kind === "write").map(({ tick }) => tick)).toEqual([
    40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30,
  ]);
  const cut = await why(replay, "sum", 40, { limit: 4 });
  expect([cut.steps.length <= 4, cut.notices.length]).toEqual([true, 1]);
  await expect(why(replay, "sum", 40, { signal: { aborted: true } })).rejects.toMatchObject({
    code: "cancelled",
  });
});

test("why and blame take paths that the hash leaves out", async () => {
  const { bundle } = await game(`let total = 0;
    class Purse { #gold = 0; earn(n) { this.#gold += n; } }
    export default { snapshots: false, init: () => ({ purse: new Purse(), inner: 0 }), inspect: () => ({}), step(s, { input }) {
      if (input.on) total += input.bid;
      if (input.on) s.inner = input.bid;
      if (input.on) s.purse.earn(input.bid);
    } }`);
  const replay = await record(bundle, { ticks: 20, input: bids });
  for (const [path, line] of [
    ["$vars.total", 4],
    ["$live.inner", 5],
    ["$live.purse.#gold", 2],
  ]) {
    expect(await blame(replay, path, 20)).toMatchObject({ tick: 5, newValue: 5, source: { line } });
    expect(inputs(await why(replay, path, 20))).toEqual(["input.bid 5"]);
  }
  expect(await blame(replay, "$vars.total", 3)).toMatchObject({ tick: 0, newValue: 0, source: { line: 1 } });
});

test.each(["id = nextId++;", "constructor(id = nextId++) { this.id = id; }"])(
  "a counter that only `%s` changes is no constant",
  async (member) => {
    const { bundle } = await game(`let nextId = 0;
      class Unit { ${member} }
      export default { snapshots: false, init: () => ({}), step(s, { tick }) { if (tick % 10 === 0) s.unit = new Unit(); } }`);
    const found = await why(await record(bundle, { ticks: 30 }), "unit.id", 30);
    expect(listed(found)).toEqual(expect.arrayContaining(["write $vars.nextId 20", "write $vars.nextId 10"]));
  },
);

test("a field that `inspect` copies in a loop begins at its own write", async () => {
  const bundle = plain(`snapshots: false, init: () => ({ names: ["score"], score: 0 }),
    inspect(s) { const copy = {}; for (let at = 0; at < s.names.length; at++) copy[s.names[at]] = s[s.names[at]]; return copy; },
    step(s, { input }) { if (input.on) s.score = input.bid; }`);
  const found = await why(await record(bundle, { ticks: 20, input: bids }), "score", 20);
  expect(listed(found)).toEqual(["write score 5", "input input.bid 5"]);
});
