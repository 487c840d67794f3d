import { describe, expect, test } from "vitest";
import { compileExpression, configureHost, find, history, loadSimulation } from "../../index.ts";
import { game, record } from "../testing/games.ts";

const ticksOf = (rows) => rows.map(({ tick }) => tick);
const valuesOf = async (replay, text, options?) =>
  (await history(replay, text, { everyTick: true, ...options })).map(({ values }) => values[0]);

describe("names", () => {
  const scope = { tick: 3, input: { fire: true }, events: [{ type: "hit", data: 1 }] };
  const plain = { hp: 5, units: [{ id: 1, hp: 2 }] };
  const clashing = { tick: 70, input: "keys", events: 2, state: "playing", Math: 9, hp: 5 };

  test.each([
    ["[tick, input.fire, events.length, state.hp, Math.max(1, 2)]", plain, [3, true, 1, 5, 2]],
    ["[tick, input, events, state, Math]", clashing, [70, "keys", 2, "playing", 9]],
    ["[$tick, $input.fire, $events.length, $.hp, globalThis.Math.max(1, 2)]", clashing, [3, true, 1, 5, 2]],
    ["[state.hp, state.state, state.length]", clashing, [5, "playing", 7]],
    ["[state.hp, state.state.mode, state.mode]", { hp: 5, state: { mode: 1 } }, [5, 1, 1]],
    ["units.map(({ hp }) => hp)[0] + hp", plain, 7],
    ["units.map(({ id: tick, gold = hp, ...rest }) => tick + gold + rest.hp)", plain, [8]],
    ["(() => { let sum = 0; for (const { hp } of units) sum += hp; return sum + hp; })()", plain, 7],
    ["units.map((id) => units[id=id.id].hp)", plain, [2]],
    ["({ hp, tick })", plain, { hp: 5, tick: 3 }],
    [
      "[typeof gold, new Set(units).size, (units)[0].hp, units[5]?.a.b, units?.[id=1].hp]",
      plain,
      ["undefined", 1, 2, undefined, 2],
    ],
  ])("%s", (text, state, value) => expect(compileExpression(text)({ ...scope, state })).toEqual(value));

  test("a parameter hides a field only inside its function", () => {
    expect(compileExpression("events.some(({ type }) => type)").needsState).toBe(false);
    expect(compileExpression("events.some((hp) => hp) && hp").needsState).toBe(true);
  });

  test("so does a field that exists only between two keyframes", async () => {
    const { bundle } = await game(
      `export default { init: () => ({}), step(s, { tick }) { if (tick === 140) s.events = [1]; else delete s.events; } }`,
    );
    expect(ticksOf(await find(await record(bundle), "events.length > 0"))).toEqual([140]);
  });

  test("a field that the first step adds hides the built-in too", async () => {
    const { bundle } = await game(
      `export default { init: () => ({}), step(s, { tick }) { s.tick = -tick; } }`,
    );
    const replay = await record(bundle, { ticks: 9 });
    expect([ticksOf(await find(replay, "tick === -4")), ticksOf(await find(replay, "$tick === 4"))]).toEqual([
      [4],
      [4],
    ]);
  });
});

describe("an expression that writes", async () => {
  const gameWith = (keys = "") =>
    game(`import { Random } from "retick";
    const ARCHER = { range: 5 }, rng = new Random(1), weights = new WeakMap(), cells = new Int32Array(2);
    const nextId = (() => { let id = 0; return () => ++id; })();
    class Tag { static count = 0; id = nextId(); }
    class Unit {
      type = ARCHER; hp = 1; notes = { a: 1, b: 2 };
      get isArcher() { return this.type === ARCHER; }
      get weight() { if (!weights.has(this)) weights.set(this, this.hp); return weights.get(this); }
      get total() { let sum = 0; Object.values(this.notes).forEach((note) => (sum += note)); return sum; }
      get tag() { Tag.count++; return new Tag(); }
      count() { return this.tag.id + Tag.count + ++cells[1] + (globalThis.marks = (globalThis.marks ?? 0) + 1); }
      forget() { delete this.notes.a; Object.assign(this, { extra: 1 }); return Object.keys(this.notes).length; }
      peek() { return rng.nextInt(1000); }
      fail() { this.hp = -1; throw new Error("no luck"); }
    }
    class Purse {
      #gold; #double;
      constructor(gold) { this.#gold = gold; }
      get gold() { return this.#gold; }
      get double() { return (this.#double ??= this.#gold * 2); }
      add(gold) { return (this.#gold += gold); }
    }
    export default {
      classes: { Unit, Purse: { class: Purse, save: (purse) => purse.gold, load: (gold) => new Purse(gold) } },
      init: () => ({ unit: new Unit(), purse: new Purse(0), drawn: 0 }),
      step(s) { s.unit.hp++; s.purse.add(1); s.drawn = rng.nextInt(1000); },
      ${keys}
    }`);
  const { bundle } = await gameWith();
  const replay = await record(bundle, { ticks: 40 });

  test.each([
    ["unit.isArcher", () => true],
    ["unit.weight", (tick) => tick + 1],
    ["unit.total", () => 3],
    ["unit.count()", () => 4],
    ["unit.forget()", () => 1],
    ["purse.double", (tick) => tick * 2],
    ["purse.add(5)", (tick) => tick + 5],
    ["purse.$saved", (tick) => tick],
    ["unit.tag", () => expect.objectContaining({ id: 1 })],
  ])("%s", async (text, valueAt) => {
    const rows = await history(replay, [text, text], { everyTick: true });
    expect(rows.map(({ values }) => values)).toEqual(rows.map(({ tick }) => [valueAt(tick), valueAt(tick)]));
    expect(rows.filter(({ status }) => status !== "verified")).toEqual([]);
  });

  test("a draw from a module's generator gives what the next step draws, from any tick on", async () => {
    expect(await valuesOf(replay, "unit.peek()", { from: 32, to: 39 })).toEqual(
      await valuesOf(replay, "drawn", { from: 33 }),
    );
  });

  test("what it wrote before it threw is taken back", async () => {
    const [row] = await history(replay, ["unit.fail()", "unit.hp"], { from: 3 });
    expect(row).toMatchObject({ values: [undefined, 4], errors: ["no luck", undefined] });
  });

  test("the state of a live simulation is safe too", async () => {
    const code = { ...(await loadSimulation(bundle)) };
    const rows = await history(replay, ["purse.add(5)", "purse.gold"], { code, to: 2 });
    expect(rows.map(({ values }) => values)).toEqual([
      [5, 0],
      [6, 1],
      [7, 2],
    ]);
  });

  test("each tick is stepped once, also where no state can be restored", async () => {
    const long = await record((await gameWith("snapshots: false")).bundle, { ticks: 400 });
    let stepCount = 0;
    configureHost({ onStep: () => stepCount++ });
    expect(await find(long, "unit.count() + unit.forget() + purse.add(1) + unit.peek() > 0")).toHaveLength(
      401,
    );
    configureHost({ onStep: undefined });
    expect(stepCount).toBe(400);
  });

  test("without code, a getter is an error and not undefined", async () => {
    const bare = await record(bundle, { ticks: 40, code: false });
    await expect(find(bare, "[unit].filter((u) => u.isArcher).length")).rejects.toThrow(
      /Unit has no field isArcher.*code/,
    );
    expect(await valuesOf(bare, "unit.hp + 0")).toContain(33);
  });
});

test("sim-core's collections have their methods, and index as in a path", async () => {
  const { bundle } = await game(`import { BoundedList, SortedMap, Table } from "retick";
  export default {
    init() {
      const table = new Table(4, { hp: "i32" });
      table.add(1, { hp: 7 });
      return { list: new BoundedList(4, [{ hp: 3 }]), ranks: new SortedMap([[2, "b"]]), table, tags: new Set([0]) };
    },
    step() {},
  }`);
  const texts = [
    "list[0].hp + list.get(0).hp",
    "list.pop().hp",
    "list.isFull",
    "ranks.floor(5)",
    "ranks.keys()",
    'table.get(1).hp + table.get(1, "hp")',
    "tags.has(0)",
  ];
  for (const code of [undefined, false]) {
    const [{ values }] = await history(await record(bundle, { ticks: 2, code }), texts);
    expect(values).toEqual([6, 3, false, [2, "b"], [2], 14, true]);
  }
});
