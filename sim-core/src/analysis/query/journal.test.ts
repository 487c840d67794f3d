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
