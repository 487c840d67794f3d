import { expect, test } from "vitest";
import { history } from "../../index.ts";
import { SOURCES } from "../../instrument/testing/programs.ts";
import { bundleOf, record } from "../../replay/testing/games.ts";

// Each piece keeps its state in another kind of place. Called with the next tick, it must give what the next step gets.
test("a call of any kind of function changes nothing", async () => {
  const names = Object.keys(SOURCES);
  const { replay } = await record(
    bundleOf(`const pieces = [${Object.values(SOURCES).join(",\n")}];
      const simulation = { name: "program", snapshots: false, init: () => (delete globalThis.programTotal, { results: [] }),
        step(state, { tick }) { state.results = pieces.map((piece) => piece(tick)); } };`),
    45,
  );
  const calls = names.map((_, index) => `$vars.pieces[${index}](tick + 1)`);
  const rows = await history(replay, ["results", ...calls, ...calls], { everyTick: true });
  const named = (values) => Object.fromEntries(names.map((name, index) => [name, values[index]]));
  expect(rows.map(({ status }) => status)).toEqual(Array(46).fill("verified"));
  for (const [tick, { values }] of rows.slice(0, -1).entries()) {
    const next = named(rows[tick + 1].values[0]);
    expect([named(values.slice(1)), named(values.slice(1 + names.length))]).toEqual([next, next]);
  }
});

test("nor does a built-in that is reached through super, another name or a binding", async () => {
  const { replay } = await record(
    bundleOf(`class Stack extends Array { put() { return super.push(1); } }
      class Tally extends Map { bump() { return super.set(this.size, 1).size; } }
      const { assign } = Object, define = Object.defineProperty;
      const stack = new Stack(), tally = new Tally(), a = { n: 0 }, b = { n: 0 }, log = [], more = [], seen = new Set();
      const child = { n: 0, up() { return (super.n = this.n + 1); } }, add = log.push.bind(log);
      const pieces = [
        () => stack.put(), () => tally.bump(), () => child.up(), () => add(1),
        () => assign(a, { n: a.n + 1 }).n, () => define(b, "n", { value: b.n + 1 }).n,
        () => ([seen.size].forEach(seen.add, seen), seen.size), () => Reflect.apply(more.push, more, [1]),
      ];
      const simulation = { name: "program", snapshots: false, init: () => ({ results: [] }),
        step(state) { state.results = pieces.map((piece) => piece()); } };`),
    5,
  );
  const rows = await history(replay, "$vars.pieces.map((piece) => piece())", { everyTick: true });
  expect(rows.map(({ status, values }) => [status, values[0]])).toEqual(
    [1, 2, 3, 4, 5, 6].map((count) => ["verified", Array(8).fill(count)]),
  );
});
