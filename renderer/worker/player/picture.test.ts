import { expect, test } from "vitest";
import { plotPositions, treePathOf } from "./picture.ts";

test("positions are found in the usual shapes, and other vectors are left out", () => {
  const ship = { id: 3, pos: { x: 1, y: 2 }, vel: { x: 9, y: 9 } };
  const shapes = plotPositions({
    selected: ship,
    gravity: { x: 0, y: -10 },
    ships: [ship],
    rocks: new Map([["big", { position: [3, 4], radius: 2 }]]),
    sparks: { x: new Float32Array([5]), y: new Float32Array([6]) },
  });
  expect(shapes).toEqual([
    { kind: "circle", x: 1, y: 2, radius: 0, path: "ships[id=3]" },
    { kind: "circle", x: 3, y: 4, radius: 2, path: 'rocks.get("big")' },
    { kind: "circle", x: 5, y: 6, radius: 0, path: "sparks.x[0]" },
  ]);
});

test("a shape's path by index becomes the tree's path by id", () => {
  const data = { bodies: [{ id: "floor" }, { id: "ball", x: 1 }], cells: [0, 1] };
  expect(["bodies[1].x", "cells[1]", "bodies["].map((path) => treePathOf(data, path))).toEqual([
    'bodies[id="ball"].x',
    "cells[1]",
    undefined,
  ]);
});
