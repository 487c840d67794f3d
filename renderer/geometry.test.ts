import type { Shape } from "retick";
import { expect, test } from "vitest";
import { anchorOf, boundsOf, drawnPathOf, pathAt } from "./geometry.ts";

const shapes: Shape[] = [
  { kind: "rect", x: -10, y: -1, width: 20, height: 2, angle: Math.PI / 2, path: "wall" },
  { kind: "path", points: [0, 5, 50, 5], closed: false, path: "units[1]" },
  { kind: "circle", x: 0, y: 5, radius: 0.1, path: "units[1]" },
  { kind: "circle", x: NaN, y: 0, radius: 1, path: "units[10]" },
];

test("a click finds turned shapes, and prefers a small one on top that it just misses", () => {
  expect(
    [
      [0, -9],
      [8, 0],
      [0.3, 5.3],
    ].map(([x, y]) => pathAt(shapes, { x, y }, 1)),
  ).toEqual(["wall", undefined, "units[1]"]);
});

test("a field belongs to the drawn object that holds it, whose place is its body's", () => {
  expect(drawnPathOf({ shapes }, "units[10].pos.x")).toBe("units[10]");
  expect(drawnPathOf({ shapes }, "walls")).toBeUndefined();
  expect(anchorOf(shapes, "units[1]")?.x).toBe(0);
});

test("a shape at NaN does not spoil the bounds", () => {
  expect(boundsOf(shapes)?.height).toBeCloseTo(20);
});

test("a click on a grid finds its cell, unless the cell is clear and another shape shows through", () => {
  const grid = (path: string, cells: number[]): Shape => ({
    kind: "rect",
    x: 10,
    y: 0,
    width: 6,
    height: 4,
    angle: 0,
    path,
    grid: { cells, columns: 3, palette: ["transparent", "red"] },
  });
  const layers = [grid("land", [1, 1, 1, 1, 1, 0]), grid("fog", [0, 1, 0, 0, 7, 0])];
  const clicks = [
    [13, 1],
    [13, 3],
    [15, 3],
    [16.5, 1],
  ].map(([x, y]) => pathAt(layers, { x, y }, 1));
  expect(clicks).toEqual(["fog[1]", "land[4]", "land[5]", undefined]);
  expect(["land[4].hp", "land[6]", "lane[4]"].map((path) => drawnPathOf({ shapes: layers }, path))).toEqual([
    "land[4]",
    "land",
    undefined,
  ]);
  expect(anchorOf(layers, "land[4]")).toEqual({ x: 13, y: 3 });
});
