import type { Drawing } from "retick";
import { expect, test } from "vitest";
import { packDrawing, unpackDrawing } from "./packed-drawing.ts";

test("a drawing crosses whole", () => {
  const rect = { kind: "rect", x: 1, y: 2, width: 3, height: 4, angle: 0 };
  const position = { x: 1, y: 2, z: 3 };
  const drawing: Drawing = {
    view: { x: 0, y: -1, width: 2, height: 3, background: "#000", yUp: true },
    shapes: [
      { kind: "circle", x: NaN, y: -0, radius: 0.1, fill: "red", path: "units[id=1]" },
      { kind: "text", x: 1, y: 2, text: "", align: "right", path: "" },
      { kind: "text", x: 1, y: 2, text: "a\0😀", size: 0, align: "center", fill: "", path: 'by["a b"]' },
      { kind: "path", points: [], closed: true, stroke: "red", lineWidth: 0, opacity: 0 },
      { kind: "path", points: [1, 2, Infinity, 4], closed: false, stroke: "blue" },
      { kind: "rect", x: 1, y: 2, width: 3, height: 4, angle: 5, fill: "blue", stroke: "red", opacity: 0.5 },
      {
        ...rect,
        image: { name: "a.png", flipY: true, source: { x: 1, y: 2, width: 3, height: 4 } },
        label: "hero",
      },
      { ...rect, grid: { cells: new Uint8Array([1, 2]), columns: 2, palette: ["red"] }, path: "cells" },
      { ...rect, image: { name: "b.png" } },
    ],
    view3d: { up: "z", ground: false },
    solids: [
      { kind: "box", position, size: position, rotation: { x: 0, y: 0.6, z: 0, w: 0.8 }, label: "" },
      { kind: "mesh", position, scale: position, vertices: new Float64Array(9), indices: new Uint32Array(3) },
      { kind: "capsule", position, radius: 4, axis: position, path: "porter" },
      { kind: "line", points: [position, position], stroke: "red" },
      { kind: "sphere", position, radius: 0 },
    ],
  };
  const packed = packDrawing(drawing);
  expect(unpackDrawing(structuredClone(packed))).toEqual(drawing);
  expect(packed.colours).toEqual(["red", "", "blue"]);
});
