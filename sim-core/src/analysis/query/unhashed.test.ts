import { describe, expect, test } from "vitest";
import { configureHost, find, findChange, history, toJson } from "../../index.ts";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import { game, record } from "../testing/games.ts";
import { Evaluator } from "./evaluator.ts";
import { unhashedAt } from "./reveal.ts";

const valuesOf = async (replay, text, options?) =>
  (await history(replay, text, { everyTick: true, ...options })).map(({ values }) => values[0]);

const { bundle } = await game(`
  let frames = 0;
  const queue = [], word = /a/g;
  class Bag extends Map { get total() { return [...this.values()].reduce((sum, n) => sum + n, 0); } }
  class Unit {
    #hp = 100; #memo;
    constructor(id) { this.id = id; let hits = 0; this.hit = () => (this.#hp -= 2, ++hits); }
    get hp() { return this.#hp; }
    get double() { return (this.#memo ??= this.#hp * 2); }
    poke() { queue.push(0); frames += 1000; word.test("aaa"); return this.hit() + word.lastIndex; }
  }
  const counter = () => { let count = 0; return { up: () => ++count, get: () => count++ }; };
  export default {
    ignore: ["clock"],
    init: () => ({ units: [new Unit(1), new Unit(2)], counter: counter(), bag: new Bag(), clock: 0, colours: { "#abc": 1 }, world: { [Symbol("inner")]: { n: 4 } } }),
    step(s, { tick }) { frames++; queue.push(tick); s.units[0].hit(); s.counter.up(); s.bag.set(tick % 2, tick); s.clock += 3; },
  }`);
const replay = await record(bundle, { ticks: 40 });

describe("in a game with no hooks", () => {
  test.each([
    ["units[id=1].#hp", (tick) => 100 - 2 * tick, true],
    ['units[0]["#hp"]', (tick) => 100 - 2 * tick, true],
    ["units.map((unit) => unit.#hp)", (tick) => [100 - 2 * tick, 100], true],
    ["units[5]?.#hp.x ?? units[1]?.#hp", () => 100, true],
    ["units[0].hit.$vars.hits", (tick) => tick, true],
    ["$vars.frames", (tick) => tick, true],
    ["$vars.count * 2", (tick) => tick * 2, true],
    ["$vars.queue.length", (tick) => tick, true],
    ["$vars.queue.reverse()[0] ?? 0", (tick) => tick, true],
    ["$live.units[1].id", () => 2, true],
    ['world["Symbol(inner)"].n + 1', () => 5, true],
    ["clock", (tick) => tick * 3, true],
    ["clock + 1", (tick) => tick * 3 + 1, true],
    ['colours["#abc"] + units.length', () => 3, false],
    ["units[0].hp", (tick) => 100 - 2 * tick, false],
    ["units[0].double", (tick) => 200 - 4 * tick, false],
    ["units.map(({ double }) => double)[0]", (tick) => 200 - 4 * tick, false],
    ["units[0].poke()", (tick) => tick + 2, false],
    ["counter.get()", (tick) => tick, false],
    ["[...bag].length", (tick) => Math.min(tick, 2), false],
    ["bag.total", (tick) => Math.max(0, 2 * tick - 1), false],
    ["bag.$contents.size", (tick) => Math.min(tick, 2), false],
  ])("%s", async (text, valueAt, isUnhashed) => {
    let searched;
    const rows = await history(replay, [text, text, "$vars.frames"], { everyTick: true });
    expect(rows.map(({ values, status }) => [status, ...values])).toEqual(
      rows.map(({ tick }) => ["verified", valueAt(tick), valueAt(tick), tick]),
    );
    expect(await valuesOf(replay, text, { from: 39, onSearched: (told) => (searched = told) })).toEqual([
      valueAt(39),
      valueAt(40),
    ]);
    expect(searched.unhashed).toEqual(isUnhashed ? [text] : undefined);

    const engine = new ReplayEngine(replay, { goesBack: true });
    const evaluator = new Evaluator(engine);
    for (const tick of [30, 29, 3, 32]) {
      const [watched] = await evaluator.watch([text], tick, (await engine.frameAt(tick)).frame);
      expect([watched.value, watched.isUnhashed ?? false]).toEqual([valueAt(tick), isUnhashed]);
    }
  });

  test("a search goes by them too", async () => {
    expect(await find(replay, "units[0].#hp < 50 && $vars.frames < 27", { backward: true })).toEqual([
      { tick: 26, status: "verified" },
    ]);
    expect(await findChange(replay, "$vars.queue", 20, { backward: true })).toBe(19);
  });

  test("an object under $live has its private fields", async () => {
    const [unit] = await valuesOf(replay, "$live.units[0]", { from: 40 });
    expect(toJson(unit)).toMatchObject({ class: "Unit", fields: { id: 1, "#hp": 20 } });
  });

  test("a state lists what its hash leaves out", async () => {
    const engine = new ReplayEngine(replay);
    const { frame } = await engine.frameAt(5);
    const at = (path) => unhashedAt(new Evaluator(engine), frame, path, {});
    const members = new Map((await at("$")).members.map(({ path, value }) => [path, value]));
    expect(["clock", "units[id=1].#hp", "units[id=2].#hp"].map((path) => members.get(path))).toEqual([
      15, 90, 100,
    ]);
    expect(members.get("counter.up")).toMatchObject({ $vars: { count: 5 } });
    expect(Object.keys((await at("$vars")).own.value).sort()).toEqual(["count", "frames", "queue", "word"]);
    expect(await at("colours")).toEqual({ members: [], notices: [] });
  });

  test("a wrong name is told from one that several variables have", async () => {
    await expect(history(replay, "$vars.frame")).rejects.toThrow(
      /nearest paths in \$vars are \$vars\.frames/,
    );
    await expect(history(replay, "$vars.hits")).rejects.toThrow(
      /Several variables are called hits.*hit\.\$vars\.hits/,
    );
  });

  test("without code, the error says why", async () => {
    const bare = await record(bundle, { ticks: 40, code: false });
    for (const text of ["$vars.frames", "units[0].#hp", "clock", "$live.clock > 1"])
      await expect(history(bare, text)).rejects.toMatchObject({
        remedyCode: "give-code",
        message: expect.stringContaining("is not hashed, so no replay stores it"),
      });
  });
});

test("where keyframes restore, variables are those of a run from the start, and other paths stay cheap", async () => {
  const { bundle } = await game(`let frames = 0;
    export default { init: () => ({ x: 0, secret: 0 }), step(s) { s.x++; s.secret += 2; frames++; }, inspect: ({ x }) => ({ x }) }`);
  const replay = await record(bundle, { ticks: 100 });
  expect(await valuesOf(replay, "[$vars.frames, $live.secret]", { from: 99 })).toEqual([
    [99, 198],
    [100, 200],
  ]);
  let stepCount = 0;
  configureHost({ onStep: () => stepCount++ });
  await history(replay, "x + 1", { from: 99 });
  configureHost({ onStep: undefined });
  expect(stepCount).toBeLessThan(10);
});

test("variables can be read at earlier ticks of a game that checkpoints cannot restore", async () => {
  const { bundle } = await game(`let frames = 0;
    function* count() { for (let n = 0; ; ) yield n++; }
    export default { init: () => ({ task: count(), n: 0 }), step(s) { s.n = s.task.next().value; frames++; } }`);
  const engine = new ReplayEngine(await record(bundle, { ticks: 200 }), { goesBack: true });
  const evaluator = new Evaluator(engine);
  for (const tick of [200, 20, 150, 19])
    expect(await evaluator.watch(["$vars.frames"], tick, (await engine.frameAt(tick)).frame)).toMatchObject([
      { value: tick },
    ]);
});
