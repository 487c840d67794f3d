import loadBox2D from "box2d-wasm/dist/es/Box2D.js";
import wasmBinary from "box2d-wasm/dist/es/Box2D.wasm";
import { defineSimulation, type Scene } from "retick";

interface State {
  world: Box2D.b2World;
  drum: Box2D.b2Body;
  crates: Box2D.b2Body[];
}

/** Sets the drum's speed, in radians a second. */
type Input = { spin: number } | null;

const CRATE_COUNT = 60;
const CRATE_SIZE = 1;
/** The drum's sides and its paddle, each as centre and half size. */
const WALLS = [
  [8, 0, 0.25, 8.25],
  [-8, 0, 0.25, 8.25],
  [0, 8, 8.25, 0.25],
  [0, -8, 8.25, 0.25],
  [6, 0, 2, 0.25],
];
const COLOURS = ["#4aa8ff", "#56c7b0", "#ffc857", "#ff8f6b"];

let box2d: Awaited<ReturnType<typeof loadBox2D>>;

function addBody(world: Box2D.b2World, type: number, x: number, y: number, boxes: number[][]): Box2D.b2Body {
  const definition = new box2d.b2BodyDef();
  definition.type = type;
  definition.position.Set(x, y);
  const body = world.CreateBody(definition);
  for (const [centreX, centreY, halfWidth, halfHeight] of boxes) {
    const shape = new box2d.b2PolygonShape();
    shape.SetAsBox(halfWidth, halfHeight, new box2d.b2Vec2(centreX, centreY), 0);
    body.CreateFixture(shape, 1);
  }
  return body;
}

function draw({ drum, crates }: State, scene: Scene): void {
  scene.view(-12, -12, 24, 24, { yUp: true, background: "#0d1218" });
  const angle = drum.GetAngle();
  for (const [across, up, halfWidth, halfHeight] of WALLS) {
    const x = across * Math.cos(angle) - up * Math.sin(angle);
    const y = across * Math.sin(angle) + up * Math.cos(angle);
    scene.rect(x - halfWidth, y - halfHeight, 2 * halfWidth, 2 * halfHeight, {
      fill: "#8793a1",
      angle,
      of: "drum",
    });
  }
  crates.forEach((crate, id) => {
    const { x, y } = crate.GetPosition();
    const style = { fill: COLOURS[id % COLOURS.length], stroke: "#0d1218", angle: crate.GetAngle() };
    scene.rect(x - CRATE_SIZE / 2, y - CRATE_SIZE / 2, CRATE_SIZE, CRATE_SIZE, {
      ...style,
      of: `crates[id=${id}]`,
    });
  });
}

function motionOf(body: Box2D.b2Body): object {
  const [{ x, y }, velocity] = [body.GetPosition(), body.GetLinearVelocity()];
  return {
    pos: { x, y },
    vel: { x: velocity.x, y: velocity.y },
    angle: body.GetAngle(),
    spin: body.GetAngularVelocity(),
  };
}

/** Crates in a turning drum, on Box2D compiled to WebAssembly by Emscripten. */
export default defineSimulation({
  name: "box2d-wasm",
  snapshots: false,

  async setup() {
    box2d = await loadBox2D({ wasmBinary, locateFile: (name) => name });
  },

  init({ random }): State {
    const world = new box2d.b2World(new box2d.b2Vec2(0, -10));
    const drum = addBody(world, box2d.b2_kinematicBody, 0, 0, WALLS);
    drum.SetAngularVelocity(0.4);
    const crates = Array.from({ length: CRATE_COUNT }, (_, index) => {
      const [x, y] = [(index % 8) * 1.2 - 6 + random.nextFloat() * 0.1, Math.floor(index / 8) * 1.2 - 4];
      return addBody(world, box2d.b2_dynamicBody, x, y, [[0, 0, CRATE_SIZE / 2, CRATE_SIZE / 2]]);
    });
    return { world, drum, crates };
  },

  bot: ({ tick, random }): Input => (tick % 240 === 0 ? { spin: (random.nextFloat() - 0.5) * 1.6 } : null),

  step({ world, drum }, { input }) {
    if (input) drum.SetAngularVelocity(input.spin);
    world.Step(1 / 60, 8, 3);
  },

  // WebAssembly memory is not hashed, so this returns the data to hash.
  inspect: ({ drum, crates }) => ({
    drum: motionOf(drum),
    crates: crates.map((crate, id) => ({ id, ...motionOf(crate) })),
  }),

  draw,
});
