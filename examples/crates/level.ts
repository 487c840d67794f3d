// What the yard is made of. The physics, `draw` and `render` are all built from this one list.

export type Triple = [number, number, number];

export type Form =
  | { kind: "box"; size: Triple }
  | { kind: "sphere"; radius: number }
  | { kind: "capsule"; radius: number; length: number }
  | { kind: "mesh"; vertices: number[]; indices: number[] };

export interface Part {
  name: string;
  form: Form;
  start: Triple;
  colour: string;
  /** A part without one is fixed. */
  density?: number;
}

export const SKY = "#182230";
export const CAMERA = { position: [11, 9, 16] as Triple, target: [0, 1.2, 0] as Triple, fov: 42 };
export const HOOK: Triple = [2, 8, -2];

const CRATE_COLOURS = ["#d99a4e", "#4aa8ff", "#56c7b0", "#e8705a"];
const WALL_ROWS = 5;

const RAMP: Form = {
  kind: "mesh",
  vertices: [-2.5, 0, -1.5, 2.5, 0, -1.5, -2.5, 2.5, -1.5, -2.5, 0, 1.5, 2.5, 0, 1.5, -2.5, 2.5, 1.5],
  indices: [0, 2, 1, 3, 4, 5, 1, 2, 5, 1, 5, 4, 0, 3, 5, 0, 5, 2, 0, 1, 4, 0, 4, 3],
};

function crateWall(): Part[] {
  const crates: Part[] = [];
  for (let row = 0; row < WALL_ROWS; row++) {
    for (let column = 0; column < WALL_ROWS - row; column++) {
      crates.push({
        name: "crate",
        form: { kind: "box", size: [1, 1, 1] },
        start: [(column + row / 2) * 1.1, row + 0.5, -1.5],
        colour: CRATE_COLOURS[crates.length % CRATE_COLOURS.length],
        density: 1,
      });
    }
  }
  return crates;
}

export const PARTS: readonly Part[] = [
  {
    name: "porter",
    form: { kind: "capsule", radius: 0.45, length: 1 },
    start: [3, 1, 3],
    colour: "#ffd95e",
    density: 6,
  },
  {
    name: "wrecker",
    form: { kind: "sphere", radius: 0.9 },
    start: [2, 8, -8],
    colour: "#c5cfdb",
    density: 12,
  },
  { name: "floor", form: { kind: "box", size: [15, 0.5, 11] }, start: [0, -0.25, 0], colour: "#55657a" },
  { name: "ramp", form: RAMP, start: [-4.5, 0, 1.5], colour: "#7f92ab" },
  ...[0, 1, 2].map((index): Part => ({
    name: "ball",
    form: { kind: "sphere", radius: 0.5 },
    start: [-6.2, 4 + 2 * index, 0.6 + 0.9 * index],
    colour: "#b48cff",
    density: 2,
  })),
  ...crateWall(),
];

/** Positions in `PARTS`. */
export const PORTER = 0;
export const WRECKER = 1;
