import fc from "fast-check";
import { expect, test } from "vitest";
import { Codec } from "../state/index.ts";
import { GRAPH_FUZZ, seeds } from "../state/testing/graphs.ts";
import { diffStates } from "./index.ts";
import { QuickDifference } from "./quick-difference.ts";
import { changedGraphs } from "./testing/changed-graphs.ts";

test("it finds a difference wherever the diff finds a changed value, and none in a copy", () =>
  fc.assert(
    fc.property(seeds, (seed) => {
      const [a, b] = changedGraphs(seed);
      const changes = diffStates({ data: a, random: 0n }, { data: b, random: 0n });
      if (changes.length === 0) expect(new QuickDifference().differ(a, b)).toBe(false);
      if (changes.some(({ kind }) => ["changed", "added", "removed"].includes(kind)))
        expect(new QuickDifference().differ(a, b)).toBe(true);
    }),
    GRAPH_FUZZ,
  ));

test("rows that all point at one large world read it once", () => {
  let readCount = 0;
  const make = () => {
    const world = { cells: Array.from({ length: 1000 }, (_, at) => ({ at })) };
    const { units } = new Codec().decode(new Codec().encode({ units: [{ world }, { world }, { world }] }));
    Object.defineProperty(units[0].world.cells[999], "at", { get: () => (readCount++, 999) });
    return units;
  };
  const [a, b, difference] = [make(), make(), new QuickDifference()];
  expect(a.map((unit, at) => difference.differ(unit, b[at]))).toEqual([false, false, false]);
  expect(readCount).toBe(2);
});
