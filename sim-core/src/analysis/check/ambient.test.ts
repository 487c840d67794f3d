import { expect, test } from "vitest";
import { check } from "../../index.ts";
import { bundleOf } from "../../replay/testing/games.ts";

const checked = (lines) =>
  check(
    bundleOf(
      `const log = []; const simulation = { name: "s", init: () => ({ n: 0 }), step(state) { state.n++;\n${lines.join("\n")}\n} };`,
    ),
    { ticks: 20 },
  );
const linesOf = (list = []) => list.map(({ source }) => source.line - 2);

const TIMING = ["const start = performance.now();", "log.push(performance.now() - start);"];

test("clock reads that only feed a log are listed, and are no findings", async () => {
  const { findings, harmlessReads } = await checked([...TIMING, "log.push(new Date().toISOString());"]);
  expect([findings, linesOf(harmlessReads)]).toEqual([[], [1, 2, 3]]);
});

test.each([
  ["a value", "state.at = Date.now();"],
  ["a deadline of tomorrow", `if (Date.now() > ${Date.now() + 864e5}) state.n = 0;`],
])("beside those, a read that changes the run as %s is a finding", async (_, line) => {
  const { findings, harmlessReads } = await checked([...TIMING, line]);
  expect([linesOf(findings), linesOf(harmlessReads)]).toEqual([[3], [1, 2]]);
  expect(findings[0].message).toContain("A different result changes");
});
