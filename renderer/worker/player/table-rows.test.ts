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
  expect(new TableRows(data).page({ window, path: 'flags[id="A"].id' }).path).toBe("flags");
});
