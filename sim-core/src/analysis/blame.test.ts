import { describe, expect, test } from "vitest";
import { blame, debugTick, configureHost } from "../index.ts";
import { game, record } from "./testing/games.ts";

/** The path to ask about at tick 50, the tick of its last change, and a game with the write marked. */
const WRITES: Record<string, [path: string, tick: number, source: string]> = {
  "the last of several writes": [
    "x",
    50,
    `export default { init: () => ({ x: 0, y: 0 }), step(s) {
    s.x += 1;
    s.x *= 2; // here
    s.y = s.x;
    s.x = s.x;
  } }`,
  ],
  "a swap in a list of names": [
    "turns",
    50,
    `export default { init: () => ({ turns: ["ann", "bo"] }), step({ turns }) {
    [turns[0], turns[1]] = [turns[1], turns[0]]; // here
  } }`,
  ],
  "a cell of two buffers that are swapped": [
    "cells[1]",
    50,
    `export default { init: () => ({ cells: new Uint8Array(2), next: new Uint8Array(2) }), step(s) {
    for (let i = 0; i < 2; i++) s.next[i] = s.cells[i] + 1; // here
    [s.cells, s.next] = [s.next, s.cells];
  } }`,
  ],
  "a swap after a write to the object that it takes away": [
    "front.n",
    50,
    `export default { init: () => ({ front: { n: 1 }, back: { n: 2 } }), step(s, { tick }) {
    if (tick === 50) s.front.n = 2;
    if (tick === 50) [s.front, s.back] = [s.back, s.front]; // here
  } }`,
  ],
  "a write long ago": [
    "door.open",
    7,
    `export default { init: () => ({ door: { open: false }, t: 0 }), step(s, { tick }) {
    s.t++;
    if (tick === 7) s.door.open = true; // here
  } }`,
  ],
  "a field that init set": [
    "level.size",
    0,
    `export default { init: () => ({
    t: 0,
    level: {
      size: 8, // here
    },
  }), step(s) { s.t++; } }`,
  ],
  "a method of a class": [
    "units[id=2].hp",
    50,
    `class Unit { hp = 500; constructor(public id: number) {}
    hit(damage: number) {
      this.hp -= damage; // here
    } }
    export default { classes: { Unit }, init: () => ({ units: [new Unit(1), new Unit(2)] }),
    step(s) { s.units.reverse(); for (const unit of s.units) unit.hit(unit.id); } }`,
  ],
  "a setter": [
    "hero.stored",
    50,
    `class Hero { stored = 0;
    set hp(value) {
      this.stored = value; // here
    } }
    export default { classes: { Hero }, init: () => ({ hero: new Hero() }), step(s, { tick }) { s.hero.hp = tick; } }`,
  ],
  "a class field": [
    "last.serial",
    50,
    `let now = 0;
    class Shot {
      serial = now * 3; // here
    }
    export default { classes: { Shot }, init: () => ({ last: null }), step(s, { tick }) { now = tick; s.last = new Shot(); } }`,
  ],
  "Map.set": [
    'scores.get("red")',
    50,
    `export default { init: () => ({ scores: new Map() }), step({ scores }, { tick }) {
    scores.set("red", tick); // here
    scores.set("blue", tick);
  } }`,
  ],
  "Set.delete": [
    "seen.has(3)",
    9,
    `export default { init: () => ({ seen: new Set([3]) }), step({ seen }, { tick }) {
    seen.add(tick + 10);
    if (tick === 9) seen.delete(3); // here
  } }`,
  ],
  delete: [
    "buffs.haste",
    9,
    `export default { init: () => ({ buffs: { haste: 1 } }), step(s, { tick }) {
    if (tick === 9) delete s.buffs?.haste; // here
  } }`,
  ],
  "a typed array, through another view": [
    "cells[5]",
    50,
    `export default { init: () => ({ cells: new Uint8Array(8) }), step({ cells }, { tick }) {
    const view = cells.subarray(4);
    view.fill(tick); // here
    cells[0] = 1;
  } }`,
  ],
  "Object.assign": [
    "hero.x",
    50,
    `export default { init: () => ({ hero: { x: 0 } }), step(s, { tick }) {
    const patch = { x: tick };
    Object.assign(s.hero, patch); // here
  } }`,
  ],
  "a swap by destructuring": [
    "a.v",
    50,
    `export default { init: () => ({ a: { v: 1 }, b: { v: 2 } }), step(s) {
    [s.a.v, s.b.v] = [s.b.v, s.a.v]; // here
  } }`,
  ],
  "a sort in a chain of calls": [
    "units",
    50,
    `export default { init: () => ({ units: [{ id: 1 }, { id: 2 }] }), step(s, { tick }) {
    s.units
      .sort((a, b) => (a.id - b.id) * (tick % 2 ? 1 : -1)) // here
      .forEach(() => {});
  } }`,
  ],
  "a removal": [
    "units[id=2]",
    20,
    `export default { init: () => ({ units: [{ id: 1, x: 0 }, { id: 2, x: 0 }] }), step(s, { tick }) {
    s.units = s.units.filter((unit) => unit.id !== 2 || tick < 20); // here
    s.units = s.units.map((unit) => ({ ...unit, x: tick }));
  } }`,
  ],
  "a pointer to another old object": [
    "target.hp",
    30,
    `export default {
    init() { const units = [{ hp: 1 }, { hp: 2 }]; return { units, target: units[0] }; },
    step(s, { tick }) {
      if (tick !== 30) return;
      s.units[1].hp = 9;
      s.target = s.units.find((unit) => unit.hp > 1); // here
    } }`,
  ],
  "the latest write under an object": [
    "pos",
    50,
    `export default { init: () => ({ pos: { x: 0, y: 0, z: 0 } }), step({ pos }) {
    pos.x++;
    pos.z++;
    pos.y++; // here
  } }`,
  ],
  "a step that returns new objects": [
    "units[id=1].x",
    50,
    `const move = (unit) => ({
      ...unit,
      x: unit.x + 1, // here
    });
    const age = (unit) => ({ ...unit, age: unit.age + 1 });
    const copy = (unit) => ({ id: unit.id, x: unit.x, age: unit.age });
    export default { init: () => ({ units: [{ id: 1, x: 0, age: 0 }] }),
    step: (s) => Object.freeze({ ...s, units: s.units.map(move).map(age).map(copy) }) }`,
  ],
  "a computed key in a new object": [
    "byName.ann",
    50,
    `export default { init: () => ({ byName: {} }), step: (s, { tick }) => ({
    byName: {
      ...s.byName,
      ["a" + "nn"]: tick, // here
      bob: tick,
    },
  }) }`,
  ],
  "a copied Map": [
    'm.get("k")',
    50,
    `export default { init: () => ({ m: new Map() }), step(s, { tick }) {
    const m = new Map(s.m);
    m.set("k", tick); // here
    return { m: new Map(m) };
  } }`,
  ],
  "a clone that is then changed": [
    "deep.n",
    50,
    `export default { init: () => ({ deep: { n: 0 } }), step(s) {
    const next = structuredClone(s);
    next.deep.n++; // here
    return next;
  } }`,
  ],
  "a value that is made on one line and pushed on another": [
    "shots[49].power",
    50,
    `export default { init: () => ({ shots: [] }), step(s, { tick }) {
    const shot = { power: tick * 2 }; // here
    s.shots.push(shot);
  } }`,
  ],
  "a vector from sim-core": [
    "pos.x",
    50,
    `import { Vec2 } from "retick";
    export default { init: () => ({ pos: Vec2.ZERO }), step(s) {
      s.pos = Vec2.add(s.pos, Vec2.fromNumbers(1, 2)); // here
    } }`,
  ],
  "a collection from sim-core": [
    "ranks.get(1)",
    50,
    `import { SortedMap } from "retick";
    export default { init: () => ({ ranks: new SortedMap() }), step(s, { tick }) {
      s.ranks.set(1, tick); // here
      s.ranks.set(2, tick);
    } }`,
  ],
  "the generator": [
    "$random",
    48,
    `export default { init: () => ({}), step(s, { tick, random }) {
    if (tick % 4 === 0) random.nextInt(6); // here
  } }`,
  ],
  "a write after a caught exception": [
    "x",
    50,
    `function fail() { throw new Error("no"); }
    export default { init: () => ({ x: 0 }), step(s) {
      try { [1].forEach(fail); } catch {
        s.x++; // here
      }
    } }`,
  ],
  "a state behind inspect": [
    "total",
    50,
    `export default { snapshots: false,
    init() { let total = 0; let noise = 0; return { read: () => total, stir() { noise++; }, add(n) {
      total += n; // here
    } }; },
    step(s) { for (let i = 0; i < 3000; i++) { s.stir(); if (i === 1777) s.add(2); } },
    inspect: (s) => ({ total: s.read() }) }`,
  ],
  "a private field": [
    "purse.$saved",
    50,
    `class Purse { #gold; constructor(gold) { this.#gold = gold; } get gold() { return this.#gold; }
    earn() {
      this.#gold++; // here
    } }
    export default { classes: { Purse: { class: Purse, save: (purse) => purse.gold, load: (gold) => new Purse(gold) } },
    init: () => ({ purse: new Purse(0) }), step(s) { s.purse.earn(); } }`,
  ],
  "a run that only reproduces from its start": [
    "sum",
    50,
    `let count = 0;
    export default { init: () => ({ sum: 0 }), step(s) {
      s.sum += ++count; // here
    } }`,
  ],
  "a library, by the user's line": [
    "y",
    50,
    `import { World } from "planck";
    export default { snapshots: false, ambient: "portable",
    init() { const world = new World({ x: 0, y: -10 }); return { world, body: world.createDynamicBody() }; },
    step(s) {
      s.world.step(1 / 60); // here
    },
    inspect: (s) => ({ y: s.body.getPosition().y }) }`,
  ],
};

describe("blame names the line of", () => {
  test.each(Object.entries(WRITES))("%s", async (_, [path, tick, source]) => {
    const { bundle, here } = await game(source);
    expect(await blame(await record(bundle, { ticks: 60 }), path, 50)).toMatchObject({ tick, source: here });
  });
});

const COMBAT = `import { hurt } from "./rules/combat";
  function attack(s, tick) {
    [s.hero].forEach((unit) => hurt(unit, Math.max(1, tick)));
  }
  export default { init: () => ({ hero: { hp: 100, mood: 0 } }), step(s, { tick }) {
    if (tick === 3) attack(s, tick);
  } }`;
const RULES = {
  "rules/combat.ts": "type Hp = number;\nexport function hurt(unit, by: Hp) {\n  unit.hp -= by; // here\n}",
};

test("it gives both values, the call stack and the code, across files", async () => {
  const { bundle } = await game(COMBAT, RULES);
  const found = await blame(await record(bundle), "hero.hp", 140);
  expect(found).toMatchObject({ tick: 3, writer: "step", oldValue: 100, newValue: 97, status: "verified" });
  expect(found.stack.map(({ file, line, functionName }) => `${functionName} ${file}:${line}`)).toEqual([
    "hurt rules/combat.ts:3",
    "undefined game.ts:3",
    "attack game.ts:3",
    "step game.ts:6",
  ]);
  expect(found.excerpt.lines[3 - found.excerpt.firstLine]).toContain("unit.hp -= by");
});

test("a write from outside gets no line of the simulation", async () => {
  const { bundle } = await game(COMBAT, RULES);
  const before = (run, tick) => tick === 70 && (run.state.hero.mood = 5);
  const seen = await blame(await record(bundle, { states: "all", before }), "hero.mood", 100);
  expect(seen).toMatchObject({ tick: 70, writer: "outside", newValue: 5, stack: [] });
  const unseen = await blame(await record(bundle, { before }), "hero.mood", 80);
  expect(unseen).toMatchObject({ writer: "unknown", status: "mismatch", stack: [] });
  expect(seen.sentences[1]).toContain("`guard: true`");
  expect(unseen.sentences).toEqual([
    "The replay does not reproduce at tick 80, so the value that hero.mood had there is not known.",
  ]);
});

test("a guarded write from outside gets its line, unless another line or object could be meant", async () => {
  const { bundle } = await game(
    `export default { init: () => ({ a: { hp: 1, mp: 1 }, b: { hp: 1 } }), step() {} }`,
  );
  const heal = (unit) => unit.hp++;
  const before = ({ state }, tick) => {
    if (tick === 2) heal(state.a);
    if (tick === 2) state.a.mp++;
    // One stack is noted once, under the first key, so only the second line has the key hp.
    if (tick === 4) Object.assign(state.a, { mp: 7, hp: 7 });
    if (tick === 4) heal(state.b);
  };
  const replay = await record(bundle, { ticks: 5, states: "all", guard: true, before });
  const [hp, mp] = [await blame(replay, "a.hp", 3), await blame(replay, "a.mp", 3)];
  expect(hp).toMatchObject({ writer: "outside", source: { file: "blame.test.ts" } });
  expect(hp.sentences).toEqual([expect.stringMatching(/outside the step, at .*blame\.test\.ts:\d+\.$/)]);
  expect(mp.source.line).toBeGreaterThan(hp.source.line);
  const unsure = await blame(replay, "a.hp", 5);
  expect(unsure).toMatchObject({ tick: 4, writer: "outside", stack: [] });
  expect(unsure.sentences[1]).toContain("does not show which line");
});

test("a run that probes would change gets no line", async () => {
  const { bundle } = await game(`function size() { return [].concat(1); }
    export default { init: () => ({ n: 0 }), step(s) { s.n += String(size).length; } }`);
  const found = await blame(await record(bundle), "n", 9);
  expect(found).toMatchObject({ tick: 9, stack: [] });
  expect(found.sentences[1]).toContain("could not be found");
});

test("a change that the previews of a large value hide is named", async () => {
  const { bundle } = await game(
    `export default { init: () => ({ grid: Array(200).fill(0) }), step(s, { tick }) { s.grid[100 + tick]++; } }`,
  );
  const { sentences } = await blame(await record(bundle, { ticks: 20 }), "grid", 9);
  expect(sentences).toEqual([
    "grid last changed at tick 9, at game.ts:1.",
    "That changed grid[109] from 0 to 1.",
  ]);
});

test("so is a change of order that they hide", async () => {
  const { bundle } = await game(`export default { init: () => Array.from({ length: 60 }, (_, id) => ({ id })),
    step(s) { s.push(...s.splice(-2).reverse()); } }`);
  const { sentences } = await blame(await record(bundle, { ticks: 3 }), "$", 3);
  expect(sentences[1]).toMatch(/^That changed the order of /);
});

test("a field that never was is an error", async () => {
  const { bundle } = await game(COMBAT, RULES);
  await expect(blame(await record(bundle), "hero.hpp", 9)).rejects.toMatchObject({ code: "bad-path" });
});

test("debugTick reaches its debugger statement once, at the start of that step", async () => {
  const { bundle } = await game(
    `export default { init: () => ({ n: 0 }), step: (s, { tick }) => ({ n: globalThis.__retickLast = tick }) }`,
  );
  const replay = await record(bundle);
  const pauses = (globalThis.__retickSeen = []);
  let debugged = "";
  configureHost({
    evaluate(code) {
      if (code.includes("debugger")) debugged = code;
      return (0, eval)(code.replaceAll(";debugger}", ";__retickSeen.push(__retickLast)}"));
    },
  });
  await debugTick(replay, 40).finally(() => configureHost({ evaluate: undefined }));
  expect(pauses).toEqual([39]);
  expect(Buffer.from(debugged.split("base64,").at(-1), "base64").toString()).toBe(bundle.sourceMap);
});
