import fc from "fast-check";
import { appendSegment, childrenOf, ROOT_PATH } from "retick";
import { expect, test } from "vitest";
import { TreeRows } from "./tree-rows.ts";

const stateOf = (data: unknown) => ({ data, random: 1n });
const WHOLE = { start: 0, count: 1000 };

function plainPaths(value: unknown, path: string, isOpen: (path: string) => boolean): string[] {
  return childrenOf(value).flatMap((child) => {
    const childPath = appendSegment(path, child.segment);
    return [childPath, ...(isOpen(childPath) ? plainPaths(child.value, childPath, isOpen) : [])];
  });
}

test("any window holds the rows of a tree that is listed in full", () => {
  const trees = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 4 }), { minKeys: 1 });
  fc.assert(
    fc.property(
      trees,
      fc.infiniteStream(fc.boolean()),
      fc.nat(),
      fc.nat(),
      (data, coins, startSeed, selectedSeed) => {
        const expanded = plainPaths(data, ROOT_PATH, () => true).filter(() => coins.next().value);
        const paths = [...plainPaths(data, ROOT_PATH, (path) => expanded.includes(path)), "$random"];
        const [start, index] = [startSeed % paths.length, selectedSeed % paths.length];
        const page = new TreeRows(stateOf(data), undefined).page({
          expanded,
          window: { start, count: 7 },
          selectedPath: paths[index],
        });
        expect(page.total).toBe(paths.length);
        expect(page.rows.map((row) => row.path)).toEqual(paths.slice(start, start + 7));
        expect(page.selected?.index).toBe(index);
      },
    ),
  );
});

test("changes are marked by id, so a removal marks the list and not the elements after it", () => {
  const before = {
    units: [
      { id: 1, hp: 5 },
      { id: 2, hp: 5 },
      { id: 3, hp: 5 },
    ],
    calm: { x: NaN },
  };
  const after = {
    units: [
      { id: 2, hp: 5 },
      { id: 3, hp: 4 },
      { id: 4, hp: 5 },
    ],
    calm: { x: NaN },
  };
  const { rows } = new TreeRows(stateOf(after), stateOf(before)).page({
    expanded: ["units", "units[id=3]"],
    window: WHOLE,
  });
  expect(rows.filter((row) => row.change).map((row) => [row.path, row.change?.before])).toEqual([
    ["units", undefined],
    ["units[id=3]", undefined],
    ["units[id=3].hp", "5"],
    ["units[id=4]", "absent"],
  ]);
});

test("a window deep in ten million cells is as small as any other", () => {
  const tree = new TreeRows(stateOf({ cells: new Uint8Array(10_000_000) }), undefined);
  const page = tree.page({ expanded: ["cells"], window: { start: 9_999_999, count: 50 } });
  expect(page.rows.map((row) => row.path)).toEqual(["cells[9999998]", "cells[9999999]", "$random"]);
});

test("a state without fields is a row of its own, and a cycle opens as far as asked", () => {
  expect(
    new TreeRows(stateOf(7), undefined).page({ expanded: [], window: WHOLE }).rows.map((row) => row.text),
  ).toEqual(["7", "1n"]);
  const ring: Record<string, unknown> = {};
  ring.next = ring;
  expect(
    new TreeRows(stateOf(ring), undefined).page({ expanded: ["next", "next.next"], window: WHOLE }).total,
  ).toBe(4);
});

test.each([
  ["its first element", 0, true],
  ["an element far from its start", 900, true],
  ["nothing", -1, false],
])("a long list is marked by a change of %s", (_, changedId, isMarked) => {
  const listWith = (id: number) => ({
    units: Array.from({ length: 1000 }, (_, at) => ({ id: at, hp: NaN, pos: { x: at === id ? 1 : 0 } })),
  });
  const tree = new TreeRows(stateOf(listWith(changedId)), stateOf(listWith(-1)));
  expect(tree.page({ expanded: [], window: WHOLE }).rows[0].change !== undefined).toBe(isMarked);
});

test("a field that now refers to another object is marked, though that object has not changed", () => {
  const stateWith = (index: number) => {
    const [a, b] = [{ hp: 1 }, { hp: 2 }];
    return { data: { a, b, target: [a, b][index] }, random: 1n };
  };
  const { rows } = new TreeRows(stateWith(1), stateWith(0)).page({
    expanded: [],
    window: { start: 0, count: 3 },
  });
  expect(rows.map(({ change }) => change)).toEqual([undefined, undefined, {}]);
});
