import { defineSimulation, type InitContext, type Scene } from "retick";

export interface WorldConfig {
  world: "cells" | "bodies" | "terrain";
  /** Draws one rectangle only, so that the rest of a move can be timed alone. */
  isBare?: boolean;
}

interface Body {
  id: number;
  x: number;
  y: number;
  z: number;
}

interface State extends WorldConfig {
  owners: Uint8Array;
  bodies: Body[];
  heights: Float32Array;
}

const MAP_SIDE = 1000;
const CONQUESTS_PER_TICK = 500;
const BODY_COUNT = 1000;
const DROP_HEIGHT = 20;
/** Two triangles to a square make a little over 100,000. */
const TERRAIN_SIDE = 225;
const COLOURS = ["#20303f", "#4c8bf5", "#e0823d", "#56c7b0"];

const TERRAIN_INDICES = Uint32Array.from({ length: 6 * (TERRAIN_SIDE - 1) ** 2 }, (_, at) => {
  const square = Math.floor(at / 6);
  const corner = square + Math.floor(square / (TERRAIN_SIDE - 1));
  return corner + [0, TERRAIN_SIDE, 1, 1, TERRAIN_SIDE, TERRAIN_SIDE + 1][at % 6];
});

function drawTerrain(heights: Float32Array, scene: Scene): void {
  const vertices = new Float32Array(3 * heights.length);
  for (let at = 0; at < heights.length; at++) {
    vertices[3 * at] = at % TERRAIN_SIDE;
    vertices[3 * at + 1] = heights[at];
    vertices[3 * at + 2] = Math.floor(at / TERRAIN_SIDE);
  }
  scene.mesh(vertices, TERRAIN_INDICES, { fill: COLOURS[3] });
}

function drawBody(body: Body, scene: Scene): void {
  const style = { fill: COLOURS[1 + (body.id % 3)], rotation: [body.y / 9, 0.3, 0, 1], of: body };
  if (body.id % 3 === 0) scene.box(body, 1, style);
  else if (body.id % 3 === 1) scene.sphere(body, 0.5, style);
  else scene.capsule(body, 0.4, 1, style);
}

export default defineSimulation({
  name: "drawn-worlds",
  init: ({ config, random }: InitContext<WorldConfig>): State => ({
    ...config,
    owners: new Uint8Array(config.world === "cells" ? MAP_SIDE ** 2 : 0),
    bodies: Array.from({ length: config.world === "bodies" ? BODY_COUNT : 0 }, (_, id) => ({
      id,
      x: random.nextFloat() * 40,
      y: random.nextFloat() * DROP_HEIGHT,
      z: random.nextFloat() * 40,
    })),
    heights: new Float32Array(config.world === "terrain" ? TERRAIN_SIDE ** 2 : 0).map(() =>
      random.nextFloat(),
    ),
  }),
  step({ world, owners, bodies, heights }, { random }) {
    if (world === "cells")
      for (let count = 0; count < CONQUESTS_PER_TICK; count++)
        owners[random.nextU32() % owners.length] = 1 + (count % 3);
    if (world === "terrain") heights[random.nextU32() % heights.length] += 5;
    for (const body of bodies) body.y = body.y < 0 ? DROP_HEIGHT : body.y - 0.1;
  },
  draw({ world, isBare, owners, bodies, heights }, scene) {
    if (isBare) scene.rect(0, 0, 1, 1);
    else if (world === "cells") scene.grid(owners, MAP_SIDE, COLOURS);
    else if (world === "terrain") drawTerrain(heights, scene);
    else for (const body of bodies) drawBody(body, scene);
  },
});
