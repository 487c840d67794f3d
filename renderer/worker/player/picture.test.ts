import { expect, test } from "vitest";
import { pictureOf, treePathOf } from "./picture.ts";

test("a shape's path by index becomes the tree's path by id", () => {
  const data = { bodies: [{ id: "floor" }, { id: "ball", x: 1 }], cells: [0, 1] };
  expect(["bodies[1].x", "cells[1]", "bodies["].map((path) => treePathOf(data, path))).toEqual([
    'bodies[id="ball"].x',
    "cells[1]",
    undefined,
  ]);
});

test("a draw that only says which axis is up gets the automatic dots", () => {
  const drawing = { shapes: [], view3d: { up: "z" } };
  const { view3d, solids } = pictureOf({ drawing, shown: { data: { ball: { x: 1, y: 2, z: 3 } } } });
  expect([view3d, solids]).toMatchObject([{ up: "z" }, [{ path: "ball", position: { z: 3 } }]]);
});
