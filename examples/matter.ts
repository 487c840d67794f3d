import Matter from "matter-js";
import { defineSimulation, type Scene } from "retick";

const { Bodies, Body, Composite, Engine } = Matter;

/** The counters that matter-js keeps in its module, and leaves out of its types. */
// eslint-disable-next-line retick/no-module-state -- `init` resets them, and no snapshot is restored.
const counters = Matter.Common as unknown as { _nextId: number; _seed: number };

interface State {
  /** The engine's own list, which gives the bodies short paths. */
  bodies: Matter.Body[];
  engine: Matter.Engine;
  paddle: Matter.Body;
}

/** A new speed for the paddle, in radians a tick. */
type Input = { spin: number } | null;

const BODY_COUNT = 50;
const COLOURS = ["#4aa8ff", "#56c7b0", "#ffc857", "#ff8f6b"];

function draw({ bodies }: State, scene: Scene): void {
  scene.view(-20, -20, 640, 640, { background: "#0d1218" });
  for (const { id, vertices, isStatic } of bodies) {
    const fill = isStatic ? "#27323e" : COLOURS[id % COLOURS.length];
    scene.polygon(vertices, { fill, stroke: "#0d1218", of: `bodies[id=${id}]` });
  }
}

/** A paddle stirs fifty polygons. Each turning body costs matter-js four calls of Math.sin and Math.cos a tick. */
export default defineSimulation({
  name: "matter",
  snapshots: false,
  // How long the last update took, which no two runs share.
  ignore: ["engine.timing.lastElapsed"],

  init({ random }): State {
    Object.assign(counters, { _nextId: 0, _seed: 0 });
    const engine = Engine.create();
    const paddle = Bodies.rectangle(300, 420, 290, 22, { isStatic: true });
    Body.setAngularVelocity(paddle, 0.03);
    Composite.add(engine.world, [
      paddle,
      Bodies.rectangle(300, -50, 800, 100, { isStatic: true }),
      Bodies.rectangle(-50, 300, 100, 800, { isStatic: true }),
      Bodies.rectangle(650, 300, 100, 800, { isStatic: true }),
      Bodies.rectangle(300, 650, 800, 100, { isStatic: true }),
      Bodies.rectangle(30, 570, 420, 130, { isStatic: true, angle: 0.8 }),
      Bodies.rectangle(570, 570, 420, 130, { isStatic: true, angle: -0.8 }),
    ]);
    for (let index = 0; index < BODY_COUNT; index++) {
      const [x, y] = [75 + (index % 10) * 50, 40 + Math.floor(index / 10) * 50];
      const options = { restitution: 0.5, friction: 0.02, angle: random.nextFloat() };
      Composite.add(engine.world, Bodies.polygon(x, y, random.range(3, 8), random.range(15, 24), options));
    }
    return { bodies: engine.world.bodies, engine, paddle };
  },

  bot: ({ tick, random }): Input =>
    tick % 120 === 0 ? { spin: random.pick([-0.05, -0.03, 0.03, 0.05]) } : null,

  step({ engine, paddle }, { input }) {
    Body.setAngularVelocity(paddle, input?.spin ?? paddle.angularVelocity);
    Body.rotate(paddle, paddle.angularVelocity);
    Engine.update(engine, 1000 / 60);
  },

  draw,
});
