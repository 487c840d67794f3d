import { expect, test } from "vitest";
import { Fixed, Quat, Vec3 } from "../math/index.ts";
import { drawingByteLength, SceneRecorder } from "./drawing.ts";

function drawn(draw, state = {}) {
  const scene = new SceneRecorder();
  draw(scene);
  return scene.finish(() => state);
}

test("solids are placed by Fixed, plain and listed vectors, and name their objects", () => {
  const far = Fixed.add(Fixed.fromNumber(2 ** 30), Fixed.fromNumber(2 ** -32));
  const crate = { id: 4, at: { ...Vec3.ZERO, x: far, y: Fixed.fromNumber(1.5) } };
  const { shapes, solids } = drawn(
    (scene) => {
      scene.box(crate.at, 2, { rotation: Quat.IDENTITY, of: crate, fill: 0x00ff80 });
      scene.capsule(new Float32Array([1, 2, 3]), 0.5, 4, { axis: "z", rotation: [0, 3, 0, 4] });
      scene.mesh([[0, 0, 0], { x: 1, y: 0, z: 0 }, [0, 1, 0]]);
    },
    { crates: [crate] },
  );
  expect(shapes).toEqual([]);
  expect(solids).toMatchObject([
    {
      position: { x: 2 ** 30, y: 1.5, z: 0 },
      size: { x: 2, y: 2, z: 2 },
      rotation: { w: 1 },
      fill: "#00ff80",
      path: "crates[id=4]",
    },
    { position: { x: 1, y: 2, z: 3 }, axis: { x: 0, y: 0, z: 2 }, rotation: { y: 0.6, w: 0.8 } },
    { vertices: new Float64Array([0, 0, 0, 1, 0, 0, 0, 1, 0]), indices: new Uint32Array([0, 1, 2]) },
  ]);
});

test.each([new Int16Array([0, 1, 2, 3, 4, 5]), Buffer.from([0, 1, 2, 3, 4, 5]), [0, 1, 2, 3, 4, 5]])(
  "a grid keeps the cells of its tick, and finds their path (%#)",
  (...row) => {
    const cells = row.length === 1 ? row[0] : row;
    const drawing = drawn((scene) => scene.grid(cells, 3, ["red", 0xff, null], { x: 1, cellSize: 2 }), {
      map: { cells },
    });
    cells.fill(9);
    const [{ grid, ...rect }] = drawing.shapes;
    expect(rect).toEqual({ kind: "rect", x: 1, y: 0, width: 6, height: 4, angle: 0, path: "map.cells" });
    expect([[...grid.cells], grid.palette]).toEqual([
      [0, 1, 2, 3, 4, 5],
      ["red", "#0000ff", "transparent"],
    ]);
  },
);

test("a drawing's weight counts its cells", () => {
  expect(
    drawingByteLength(drawn((scene) => scene.grid(new Uint16Array(1e6), 1000, ["red"]))),
  ).toBeGreaterThan(2e6);
});

test("a grid takes booleans as 0 and 1", () => {
  const [{ grid }] = drawn((scene) => scene.grid([true, false], 2, ["black", "white"])).shapes;
  expect([...grid.cells]).toEqual([1, 0]);
});

test("NaN is the game's fault and no error", () => {
  const { solids } = drawn((scene) => scene.sphere([NaN, 0, 0], 1, { rotation: [NaN, 0, 0, 1] }));
  expect(solids).toEqual([{ kind: "sphere", position: { x: NaN, y: 0, z: 0 }, radius: 1 }]);
});

const O = [0, 0, 0];
const CELLS = new Uint8Array(6);

test.each([
  ["box", [{ x: 1, y: 2 }, 1], "`center` must be { x, y, z } or [x, y, z], but is {x: 1, y: 2}."],
  ["box", [O, undefined], "`size` must be"],
  ["box", [O, 1, { rotation: { x: 0, y: 1, z: 0 } }], "`rotation` must be a quaternion"],
  ["sphere", [null, 1], "`center` must be"],
  ["sphere", [O, "2"], '`radius` must be a number or a Fixed, but is "2".'],
  ["capsule", [O, 1, 1, { axis: "up" }], '`axis` must be "x" or "y" or "z"'],
  ["polyline3d", [[O, 3]], "`points[1]` must be"],
  ["mesh", [[0, 0, 0, 1]], "`vertices.length` must be a multiple of 3, but is 4."],
  ["mesh", [[O, O], null], "whole triangles"],
  [
    "mesh",
    [
      [O, O, O],
      [0, 1, 3],
    ],
    "`indices[2]` must be the index of one of the 3 vertices, but is 3.",
  ],
  ["view3d", [{ up: "x" }], '`up` must be "y" or "z"'],
  ["view3d", [{ fov: 0 }], "`fov` must be between"],
  ["image", [{}, 0, 0, 1, 1], "`name` must be"],
  ["image", ["a.png", 0, 0], "`width` must be"],
  ["image", ["a.png", 0, 0, 1, 1, { source: { x: 0, y: 0, w: 8, h: 8 } }], "`source.width` must be"],
  ["grid", [new ArrayBuffer(6), 3, ["red"]], "`cells` must be a typed array"],
  ["grid", [[[0], [1]], 1, ["red"]], "`cells` must be one flat list"],
  ["grid", [[0, "1"], 1, ["red"]], "`cells[1]` must be a number"],
  ["grid", [CELLS, 4, ["red"]], "`columns` must be a whole number that divides the 6 cells, but is 4."],
  ["grid", [CELLS, 3, "red"], "`palette` must be a list"],
  ["grid", [CELLS, 3, [[255, 0, 0]]], "`palette[0]` must be a CSS colour"],
  ["grid", [CELLS, 3, ["red"], { range: [1] }], "`range` must be"],
  ["grid", [CELLS, 3, ["red"], { cellSize: 0 }], "`cellSize` must be above 0"],
  ["grid", [new Array(2 ** 24 + 1), 1, ["red"]], "at most 16777216"],
])("%s names its bad argument (%#)", (method, args, message) => {
  const draw = () => drawn((scene) => scene[method](...args));
  expect(draw).toThrow(`scene.${method}: `);
  expect(draw).toThrow(message);
});
