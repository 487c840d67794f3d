import { Mesh, Scene } from "three";
import { expect, test } from "vitest";
import { plotPositions } from "./dots.ts";

test("positions are found in the usual shapes, and other vectors are left out", () => {
  const ship = { id: 3, pos: { x: 1, y: 2 }, vel: { x: 9, y: 9 } };
  const { shapes } = plotPositions({
    selected: ship,
    gravity: { x: 0, y: -10 },
    ships: [ship],
    rocks: new Map([["big", { position: [3, 4], radius: 2 }]]),
    sparks: { x: new Float32Array([5]), y: new Float32Array([6]) },
  });
  expect(shapes).toMatchObject([
    { kind: "circle", x: 1, y: 2, radius: 0, path: "ships[id=3]" },
    { kind: "circle", x: 3, y: 4, radius: 2, path: 'rocks.get("big")' },
    { kind: "circle", x: 5, y: 6, radius: 0, path: "sparks.x[0]" },
  ]);
});

test("objects with a z are plotted in 3D, also where one stands above another", () => {
  const crate = new Mesh();
  crate.position.set(7, 8, 9);
  const { shapes, solids } = plotPositions({
    bodies: [
      { x: 0, y: 1, z: 0 },
      { position: [0, 1, 5], radius: 2 },
    ],
    camera: { quaternion: { x: 0, y: 0, z: 0, w: 1 }, up: { x: 0, y: 1, z: 0 } },
    sparks: { x: [1], y: [2], z: [3] },
    scene: new Scene().add(crate),
  });
  expect([shapes, solids.map(({ position }) => Object.values(position))]).toEqual([
    [],
    [
      [0, 1, 0],
      [0, 1, 5],
      [7, 8, 9],
      [1, 2, 3],
    ],
  ]);
});

test("a dot has the label and the colour of its kind, and keeps the colour as kinds come and go", () => {
  class Turret {
    x = 0;
    y = 0;
  }
  const at = { x: 1, y: 1 };
  const state = {
    hero: { ...at },
    units: [
      { ...at, id: 7, kind: "archer" },
      { ...at, id: 8, kind: "archer", name: "Robin" },
    ],
    things: [new Turret(), { ...at, type: 2 }],
    zone: { "a.b": [[{ ...at }]], rocks: new Map([["x.y", { ...at }]]) },
  };
  const { shapes, legend } = plotPositions(state);
  expect(shapes.map(({ label }) => label)).toEqual([
    "hero",
    "archer 7",
    "Robin",
    "Turret 0",
    "things (type 2) 1",
    'rocks "x.y"',
    "zone 0",
  ]);
  expect(legend[0]).toEqual({ name: "archer", count: 2, colour: shapes[1].fill });
  expect(new Set(shapes.map(({ fill }) => fill)).size).toBe(legend.length);
  expect(plotPositions({ things: state.things }).shapes.map(({ fill }) => fill)).toEqual([
    shapes[3].fill,
    shapes[4].fill,
  ]);
});

test("kinds in one picture have different colours, however many kinds came before", () => {
  const coloursOf = (...kinds) =>
    plotPositions({ units: kinds.map((kind) => ({ kind, x: 1, y: 1 })) }).legend.map(({ colour }) => colour);
  for (let first = 0; first < 30; first++) {
    const kinds = [0, 1, 2, 3, 7, 11].map((offset) => `kind ${(first + offset) % 30}`);
    const colours = coloursOf(...kinds);
    expect(new Set(colours).size).toBe(kinds.length);
    expect(coloursOf(...kinds)).toEqual(colours);
  }
});

test("fields may start with a capital letter", () => {
  const { shapes } = plotPositions({
    Position: { X: 5, Y: 6 },
    Ships: [{ Name: "Ann", Pos: { X: 1, Y: 2 }, Velocity: { X: 9, Y: 9 }, Radius: 3 }],
  });
  expect(shapes).toMatchObject([
    { x: 5, y: 6 },
    { x: 1, y: 2, radius: 3, label: "Ann", path: "Ships[0]" },
  ]);
});

test("a transform goes by its owner's name", () => {
  const placed = (x) => ({ transform: { position: { x, y: 0 } } });
  const { shapes, legend } = plotPositions({ world: { player: placed(1), foes: [placed(2), placed(3)] } });
  expect(shapes.map(({ label }) => label)).toEqual(["player", "foes[0]", "foes[1]"]);
  expect(legend.map(({ name }) => name)).toEqual(["foes", "player"]);
});
