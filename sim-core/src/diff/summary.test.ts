import fc from "fast-check";
import { expect, test } from "vitest";
import { describeValue } from "../state/index.ts";
import { GRAPH_FUZZ, seeds } from "../state/testing/graphs.ts";
import { diffStates, exportDiff } from "./index.ts";
import { summarizeChanges } from "./summary.ts";
import { changedGraphs } from "./testing/changed-graphs.ts";

const stateOf = (data) => ({ data, random: 0n });
const worldAt = (time) =>
  stateOf({
    gold: time,
    units: Array.from({ length: 100 }, (_, id) => ({
      id: `u.${id}`,
      pos: { x: time, y: id < 30 ? time : 0 },
    })),
    byScore: new Map([0.5, 1.5, 2.5, 3.5].map((key) => [key, { seen: time }])),
    map: { cells: new Uint8Array(500).fill(time) },
  });
const [a, b] = [worldAt(0), worldAt(1)];
const changes = diffStates(a, b);

test("a summary has a line for a field that changed in many elements, and for a lone change", () => {
  expect(summarizeChanges(changes)).toEqual([
    { path: "map.cells", count: 500, firstIndex: 135 },
    { path: "units[*].pos.x", count: 100, firstIndex: 1 },
    { path: "units[*].pos.y", count: 30, firstIndex: 2 },
    { path: "byScore[*].seen", count: 4, firstIndex: 131 },
    { path: "gold", count: 1, firstIndex: 0 },
  ]);
});

test("each export of a large diff has the summary", () => {
  const sideOf = (state) => ({ label: "run", tick: 1, status: "recorded" as const, state });
  const report = { tick: 1, firstDivergentTick: 1, a: sideOf(a), b: sideOf(b), changes, notices: [] };
  const text = exportDiff({ ...report, maxListed: 1 }, "text");
  expect(text).toContain("Changes by subtree:\n  500  map.cells\n  100  units[*].pos.x\n");
  expect(text).toContain("~ gold: 0 -> 1  (+1)\n… and 634 more.\n");
  expect(exportDiff(report, "html")).toContain("<tr><td>500</td><td>map.cells</td></tr>");
  expect(JSON.parse(exportDiff(report, "json")).subtrees).toEqual(summarizeChanges(changes));
});

test("the subtrees count each change once, and ignoring them all hides the first of each", () => {
  const property = fc.property(seeds, (seed) => {
    const [before, after] = changedGraphs(seed).map(stateOf);
    const all = diffStates(before, after);
    const subtrees = summarizeChanges(all);
    expect(subtrees.reduce((sum, { count }) => sum + count, 0)).toBe(all.length);
    const left = diffStates(before, after, { ignore: subtrees.map(({ path }) => path) });
    for (const { firstIndex } of subtrees)
      expect(left.map(({ path }) => path)).not.toContain(all[firstIndex].path);
  });
  fc.assert(property, { ...GRAPH_FUZZ, numRuns: Math.ceil(GRAPH_FUZZ.numRuns / 4) });
});

test("a preview leads with names and numbers, and keeps its own order where all fits", () => {
  const world = { bodies: [] as object[], gravity: -10 };
  const body = { world, next: null, awake: true, mass: 2.5, pos: { x: 1, y: 2 }, name: "crate" };
  world.bodies.push(body);
  expect(describeValue(body).preview).toBe(
    '{name: "crate", mass: 2.5, pos: {x: 1, y: 2}, next: null, awake: true, world: {…}}',
  );
  expect(describeValue({ alive: true, hp: 3, id: 1 }).preview).toBe("{alive: true, hp: 3, id: 1}");
});
