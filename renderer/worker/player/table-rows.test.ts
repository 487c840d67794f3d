import { expect, test } from "vitest";
import { TableRows } from "./table-rows.ts";

const window = { start: 0, count: 10 };
const data = {
  flags: [{ id: "A" }],
  world: {
    units: new Map([
      ["a", { hp: 10, pos: { x: 1, y: 2 }, target: { id: 9, hp: 1 } }],
      ["b", { pos: { x: 3, y: 4 } }],
      ["c", { hp: 9, pos: { x: 5, y: 6 } }],
    ]),
  },
};

test("the largest collection is shown first, with its small objects flattened", () => {
  const page = new TableRows(data).page({ window });
  expect(page).toMatchObject({
    path: "world.units",
    candidates: ["world.units", "flags"],
    columns: ["hp", "pos.x", "pos.y", "target"],
  });
  expect(page.rows[1].cells.map((cell) => cell?.path)).toEqual([
    undefined,
    'world.units.get("b").pos.x',
    'world.units.get("b").pos.y',
    undefined,
  ]);
});

test("numbers sort by value, and rows without the field stay last", () => {
  const table = new TableRows(data);
  const labels = (descending: boolean) =>
    table.page({ window, sort: { column: "hp", descending } }).rows.map((row) => row.label);
  expect(labels(false)).toEqual(['"c"', '"a"', '"b"']);
  expect(labels(true)).toEqual(['"a"', '"c"', '"b"']);
});

test("a field's path gives the list that holds it", () => {
  expect(new TableRows(data).page({ window, around: 'flags[id="A"].id' }).path).toBe("flags");
});

test("a chosen list is not swapped for another where it is absent, empty or small", () => {
  const pageOf = (world) => new TableRows({ ...data, world }).page({ window, path: "world.units" });
  expect(pageOf({})).toMatchObject({ path: "world.units", isAbsent: true, total: 0 });
  expect(pageOf({ units: [] })).toMatchObject({ path: "world.units", isAbsent: false, total: 0 });
  expect(pageOf({ units: { a: { hp: 1 } } })).toMatchObject({ path: "world.units", columns: ["hp"] });
});

const labelsOf = (list, sort) => new TableRows({ list }).page({ window, sort }).rows.map((row) => row.label);

test("the rows sort by id, by key and by index", () => {
  const withIds = (...ids) => ids.map((id) => ({ id, hp: 1 }));
  expect(labelsOf(withIds(10, 2, 9), { descending: false })).toEqual(["id=2", "id=9", "id=10"]);
  expect(labelsOf(withIds("u9", "u10"), { descending: true })).toEqual(['id="u10"', 'id="u9"']);
  expect(labelsOf(withIds(2n ** 60n + 1n, 2n ** 60n), { descending: false })[0]).toBe(`id=${2n ** 60n}n`);
  expect(labelsOf(new Map([10, 2].map((key) => [key, { hp: 1 }])), { descending: false })).toEqual([
    "2",
    "10",
  ]);
  expect(labelsOf([{ hp: 1 }, { hp: 1 }], { descending: true })).toEqual(["1", "0"]);
});

test("null, NaN and undefined go last in both directions", () => {
  const list = [null, 2, NaN, "text", undefined, -Infinity].map((hp) => ({ hp }));
  expect(labelsOf(list, { column: "hp", descending: false })).toEqual(["5", "1", "3", "0", "2", "4"]);
  expect(labelsOf(list, { column: "hp", descending: true })).toEqual(["3", "1", "5", "0", "2", "4"]);
});

test("a field that one row in the middle has gets a column", () => {
  const list = Array.from({ length: 5000 }, (_, id) => ({ id, pos: { x: 0 } }));
  Object.assign(list[2500], { curse: "frog", pos: { x: 0, z: 1 } });
  const page = new TableRows({ list }).page({ window, sort: { column: "curse", descending: false } });
  expect(page).toMatchObject({
    labelTitle: "id",
    columns: ["pos.x", "pos.z", "curse"],
    hasMoreColumns: false,
  });
  expect(page.rows[0].label).toBe("id=2500");
});

test("an object with other keys in each row is one column, and too many fields are reported", () => {
  const pageOf = (rowAt) =>
    new TableRows({ list: Array.from({ length: 200 }, (_, at) => rowAt(at)) }).page({ window });
  expect(pageOf((at) => ({ bag: { [`item${at}`]: 1 } })).columns).toEqual(["bag"]);
  expect(pageOf((at) => ({ [`field${at}`]: 1 }))).toMatchObject({
    hasMoreColumns: true,
    columns: { length: 128 },
  });
});
