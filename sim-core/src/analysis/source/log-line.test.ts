import { readFileSync } from "node:fs";
import { transform } from "esbuild";
import { describe, expect, test, vi } from "vitest";
import { logLine, Replay } from "../../index.ts";
import { Heap } from "../../instrument/heap/heap.ts";
import { withoutSources } from "../../simulation/strip-sources.ts";
import { game, record } from "../testing/games.ts";
import { sourceFilesOf, sourceLinesOf } from "./files.ts";

const SHOP = `
import { price as cost, Till } from "./till.ts";
let served = 0;
const RATE = { vat: 2 };
export default {
  init() {
    const queue: number[] = [];
    for (let id = 0; id < 3; id++) {
      queue.push(id);
    }
    return { queue, stock: [{ id: 7, count: 0 }], total: 0 };
  },
  step(state, ctx) {
    // A comment.
    const till = new Till();
    const pending = [1, 2, 3];
    for (const id of state.queue) {
      const price = cost(id) + ctx.random.nextInt(5);
      state.stock[0].count += price * RATE.vat;
      till.add(price);
    }
    served++;
    state.total = [
      till.sum,
      pending.length,
    ].reduce((sum, part) => sum + part);
  },
};`;
const TILL = `import { Fixed } from "retick"; const RATE = Fixed.toNumber(Fixed.fromInt(10));
export const price = (id: number): number => id * RATE;
export class Till {
  #sum = 0;
  #reads = 0;
  get sum() { return this.#sum + this.#reads++; }
  add(amount: number) {
    this.#sum += amount;
  }
}`;

const lineOf = (source, text) => source.split("\n").findIndex((line) => line.includes(text)) + 1;
const inShop = (text) => ({ file: "game.ts", line: lineOf(SHOP, text) });
const shop = await record((await game(SHOP, { "till.ts": TILL })).bundle, { ticks: 100 });
const valuesOf = async (...args: Parameters<typeof logLine>) =>
  (await logLine(...args)).hits.map(({ value }) => value);

/** What the game prints, tick by tick, with a real `console.log` before a line. */
async function printedBy(files, { file, line }, expression) {
  const lines = files[file].split("\n");
  lines[line - 1] = `console.log(structuredClone(${expression})); ${lines[line - 1]}`;
  const { "game.ts": source, ...others } = { ...files, [file]: lines.join("\n") };
  const printed = [];
  let tick = 0;
  const spy = vi.spyOn(console, "log").mockImplementation((value) => printed.push({ tick, value }));
  await record((await game(source, others)).bundle, { ticks: 100, before: (_, next) => (tick = next) });
  spy.mockRestore();
  return printed;
}

test.each([
  ["an object as it was at the hit", inShop("count +="), "{ id, price, stock: state.stock }"],
  ["a line of init", inShop("queue.push"), "[id, queue]"],
  ["an import under another name, and a renamed constant", inShop("till.add"), "cost(id) * RATE.vat"],
  ["a variable of the module", inShop("served++"), "served"],
  [
    "a private field, and the other module's constant",
    { file: "till.ts", line: 8 },
    "[this.#sum, amount, RATE]",
  ],
])("a log line gives what console.log prints there: %s", async (_, place, expression) => {
  const printed = await printedBy({ "game.ts": SHOP, "till.ts": TILL }, place, expression);
  expect(printed.length).toBeGreaterThan(2);
  expect(await logLine(shop, place, expression)).toMatchObject({
    hits: printed,
    sentences: [],
    isCut: false,
  });
  const batches = [];
  await logLine(shop, place, expression, { around: 70, onBatch: (hits) => batches.push(...hits) });
  expect(batches.sort((a, b) => a.tick - b.tick)).toEqual(printed);
});

test("a condition, a range, the tick and a step by id", async () => {
  const options = { condition: "id === 2 && tick % 2 === 0", from: 40, to: 44 };
  const { hits } = await logLine(shop, inShop("till.add"), "[id, $live.stock[id=7].id]", options);
  expect(hits).toEqual([40, 42, 44].map((tick) => ({ tick, value: [2, 7] })));
});

test("a line inside an expression, a callback and a function's first line can be logged", async () => {
  const first = { from: 1, to: 1 };
  expect(await valuesOf(shop, inShop("pending.length"), "pending", first)).toEqual([[1, 2, 3]]);
  expect(await valuesOf(shop, inShop(".reduce("), "part", first)).toEqual([3]);
  expect(await valuesOf(shop, { file: "till.ts", line: 2 }, "id", first)).toEqual([0, 1, 2]);
  const loop = await logLine(shop, inShop("of state.queue"), "id", first);
  expect(loop.hits).toHaveLength(3);
  expect(loop.sentences).toEqual([
    expect.stringContaining("the first place on the line where all its variables are in scope"),
  ]);
});

describe("an expression that writes changes nothing", () => {
  const place = inShop("count +=");
  const range = { to: 12 };
  test.each([
    "ctx.random.nextInt(9)",
    "state.queue.pop()",
    "pending.pop()",
    "till.add(5)",
    "till.sum",
    "(state.total = -1, price = 0, served++)",
    "Math.random()",
    "tick === 9 && state.queue.splice(0)",
    "till[['s', 'um'].join('')]",
  ])("%s", async (write) => {
    const read = "[price, pending.length, served, state.queue.length]";
    const { hits, sentences } = await logLine(shop, place, `[${read}, ${write}][0]`, range);
    expect(sentences).toEqual([]);
    expect(hits).toEqual((await logLine(shop, place, read, range)).hits);
  });

  test("but its value is that of the write", async () => {
    expect(await valuesOf(shop, place, "pending.pop()", { to: 1 })).toEqual([3, 3, 3]);
    expect(await valuesOf(shop, inShop("queue.push"), "queue.push(9)")).toEqual([1, 2, 3]);
  });

  test("one that only reads takes no checkpoint", async () => {
    const take = vi.spyOn(Heap.prototype, "take");
    await logLine(
      shop,
      place,
      "[cost(id), Fixed.add(Fixed.ONE, Fixed.ONE), Math.abs(price), [...state.queue].sort().map((other) => other + 1)]",
    );
    expect(take.mock.calls.length).toBe(0);
    take.mockRestore();
  });

  test("one that cannot be undone is refused", async () => {
    const { bundle, here } = await game(`function* count() { for (let n = 0; ; n++) yield n; }
      const ids = count();
      export default { init: () => ({ id: 0 }), step(state) {
        state.id = ids.next().value; // here
      } };`);
    const replay = await record(bundle, { ticks: 5 });
    await expect(logLine(replay, here, "ids.next()")).rejects.toThrow("cannot be undone");
    expect((await logLine(replay, here, "ids")).sentences).toEqual([]);
  });
});

test("an expression that throws is reported for those hits", async () => {
  const { hits, sentences } = await logLine(shop, inShop("till.add"), "state.stock[id].id", { to: 1 });
  const error = expect.stringMatching(/^TypeError/);
  expect(hits).toEqual([
    { tick: 1, value: 7 },
    { tick: 1, error },
    { tick: 1, error },
  ]);
  expect(sentences).toEqual([expect.stringContaining("threw at 2 hits, first in tick 1: TypeError")]);
});

test("a condition that throws is listed once, and counted", async () => {
  const options = { to: 1, condition: "state.stock[id].id === 7" };
  const { hits, sentences } = await logLine(shop, inShop("till.add"), "tick", options);
  expect(hits).toEqual([
    { tick: 1, value: 1 },
    { tick: 1, error: expect.stringMatching(/^TypeError/) },
  ]);
  expect(sentences).toEqual([expect.stringContaining("threw at 2 hits")]);
});

test("the hits end at a limit, with a notice, and the work can be cancelled", async () => {
  const place = inShop("till.add");
  const { hits, sentences, isCut } = await logLine(shop, place, "id", { limit: 4 });
  expect([hits.length, isCut]).toEqual([4, true]);
  expect(sentences[0]).toContain("limit of 4 hits in tick 2");
  expect((await logLine(shop, place, "id", { limit: 300 })).isCut).toBe(false);
  await expect(logLine(shop, place, "id", { signal: { aborted: true } })).rejects.toMatchObject({
    code: "cancelled",
  });
});

test.each([
  [
    inShop("A comment"),
    "1",
    /No code runs at game.ts:14\. The nearest lines with code are game.ts:13 and game.ts:15/,
  ],
  [{ file: "till.ts", line: 99 }, "1", /till.ts has no line 99\. The nearest line with code is till.ts:8/],
  [{ file: "tills.ts", line: 1 }, "1", /no file "tills.ts"\. The nearest are till.ts, game.ts/],
  [
    inShop("till.add"),
    "prize",
    /`prize` is not in scope at game.ts:20\. The nearest names there are `price`/,
  ],
  [inShop("served++"), "id", /`id` is not in scope/],
  [{ file: "/home/me/shop/till.ts", line: 8 }, "served", /`served` is not in scope at till.ts:8/],
  [inShop("const price"), "price", /`price` has no value yet at game.ts:18.* Try game.ts:19/],
  [inShop("till.add"), "id +", /has a syntax error/],
])("%j with %s is refused with the nearest choices", async (place, expression, message) => {
  await expect(logLine(shop, place, expression)).rejects.toThrow(message);
});

test("a minified package is logged by its source's names, and two files of one name are told apart", async () => {
  const source = `const SCALE = 3;
export function grow(width: number, height: number) {
  let area = width * height;
  for (let round = 0; round < 2; round++) {
    area += SCALE * round;
    if (area > 5) trace.push(area);
  }
  trace.length = 0;
  return area;
}
const trace: number[] = [];`;
  const { code } = await transform(source, {
    loader: "ts",
    minify: true,
    format: "esm",
    sourcemap: "inline",
    sourcefile: "area.ts",
  });
  expect(code.split("\n")[0]).not.toContain("height");
  const { bundle } = await game(
    `import { grow } from "./node_modules/shapes/index.js";
    import { side } from "./own/area.ts";
    export default { init: () => ({ area: 0 }), step(state, { tick }) { state.area = grow(tick, side); } };`,
    { "node_modules/shapes/index.js": code, "own/area.ts": "export const side = 2;" },
  );
  for (const built of [bundle, withoutSources(bundle)]) {
    const replay = await record(bundle, { ticks: 3 });
    const at = (line) => ({ file: "shapes/area.ts", line });
    const options = { code: built };
    expect(await valuesOf(replay, at(6), "[width, height, round, area]", { ...options, from: 3 })).toEqual([
      [3, 2, 0, 6],
      [3, 2, 1, 9],
    ]);
    expect(await valuesOf(replay, at(9), "[area, trace.length]", options)).toEqual([
      [5, 0],
      [7, 0],
      [9, 0],
    ]);
    await expect(logLine(replay, { file: "area.ts", line: 1 }, "1", options)).rejects.toThrow(
      '"area.ts" is ambiguous. Give one of own/area.ts, node_modules/shapes/area.ts.',
    );
  }
});

const COUNTER = `export default { init: () => ({ n: 0 }), step(state, { tick }) {
  state.n += 1; // here
  if (tick === 150) throw new RangeError("too far");
} };`;

test("values come from the playhead outward, and include the step that threw", async () => {
  const { bundle, here } = await game(COUNTER);
  const replay = await record(bundle, { ticks: 200, hashEvery: 10 });
  const hits = [];
  const { sentences } = await logLine(replay, here, "state.n", {
    around: 70,
    onBatch: (batch) => hits.push(...batch),
  });
  expect(hits.map(({ tick }) => tick).filter((tick) => tick % 32 === 1)).toEqual([65, 33, 97, 129, 1]);
  expect(hits.sort((a, b) => a.tick - b.tick)).toEqual(
    Array.from({ length: 150 }, (_, value) => ({ tick: value + 1, value })),
  );
  expect(sentences).toEqual([]);
});

test.each([
  ["a closure", "((n) => (use) => use(++n))(0)", "bump"],
  ["an object's method", "{ n: 0, add(use) { use(++this.n); } }", "bump.add"],
])("a count in %s, which no keyframe holds, is logged as it was", async (_, holder, callee) => {
  const { bundle, here } = await game(`const bump = ${holder};
    export default { init: () => ({ n: 0 }), step(state) { ${callee}((count) => {
      state.n += 1; // here
    }); } };`);
  const { hits } = await logLine(await record(bundle, { ticks: 100 }), here, "count", { around: 70 });
  expect(hits.map(({ value }) => value)).toEqual(Array.from({ length: 100 }, (_, at) => at + 1));
});

test("hits that the recorded hashes contradict are marked", async () => {
  const { bundle, here } = await game(COUNTER);
  const { bundle: code } = await game(COUNTER.replace("+= 1", "+= tick < 4 ? 1 : 2"));
  const { hits, mismatches, remedyCode } = await logLine(
    await record(bundle, { ticks: 5 }),
    here,
    "state.n",
    { code },
  );
  expect(hits.map(({ status }) => status)).toEqual([undefined, undefined, undefined, "mismatch", "mismatch"]);
  expect([mismatches, remedyCode]).toEqual([[{ firstTick: 4, lastTick: 5 }], "explain"]);
});

test("a file of format 1 can be logged", async () => {
  const replay = await Replay.open(
    readFileSync(new URL("../../../../compatibility/format-1/every-chunk.replay", import.meta.url)),
  );
  const bundle = await replay.code();
  const [file] = sourceFilesOf(bundle);
  const line = sourceLinesOf(bundle, file).findIndex((text) => text.includes("step(")) + 2;
  const { hits, sentences } = await logLine(replay, { file, line }, "tick");
  expect(hits.map(({ value }) => value)).toEqual(
    Array.from({ length: replay.lastTick }, (_, index) => index + 1).concat(replay.failure?.tick ?? []),
  );
  expect(sentences).toEqual([]);
});
