import RAPIER from "@dimforge/rapier2d-deterministic-compat";
import { defineSimulation, type Scene } from "retick";

interface State {
  world: RAPIER.World;
  /** Rapier's handle of the wrecking ball. */
  ball: number;
}

/** A sideways push on the ball. */
type Input = { push: number } | null;

const ROWS = 9;
const COLOURS = ["#4aa8ff", "#56c7b0", "#ffc857", "#ff8f6b"];

function addBox(
  world: RAPIER.World,
  body: RAPIER.RigidBodyDesc,
  halfWidth: number,
  halfHeight: number,
): void {
  world.createCollider(RAPIER.ColliderDesc.cuboid(halfWidth, halfHeight), world.createRigidBody(body));
}

function hangBall(world: RAPIER.World): number {
  const anchor = world.createRigidBody(RAPIER.RigidBodyDesc.fixed().setTranslation(0, 14));
  const ball = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(-11.5, 14));
  world.createCollider(RAPIER.ColliderDesc.ball(1.2).setDensity(30), ball);
  world.createImpulseJoint(RAPIER.JointData.revolute({ x: 0, y: 0 }, { x: 11.5, y: 0 }), anchor, ball, true);
  return ball.handle;
}

function draw({ world, ball }: State, scene: Scene): void {
  scene.view(-16, -1.5, 32, 18, { yUp: true, background: "#0d1218" });
  const tip = world.getRigidBody(ball).translation();
  scene.line(0, 14, tip.x, tip.y, { stroke: "#8793a1", lineWidth: 2 });
  world.colliders.getAll().forEach((collider, id) => {
    const { x, y } = collider.translation();
    const of = `bodies[id=${id}]`;
    if (collider.shapeType() === RAPIER.ShapeType.Ball) {
      scene.circle(x, y, collider.radius(), { fill: "#dfe6ee", of });
      return;
    }
    const half = collider.halfExtents()!;
    const fill = collider.parent()?.isFixed() ? "#27323e" : COLOURS[id % COLOURS.length];
    const style = { fill, stroke: "#0d1218", angle: collider.rotation(), of };
    scene.rect(x - half.x, y - half.y, half.x * 2, half.y * 2, style);
  });
}

/** A wrecking ball and a pyramid, on a physics engine whose state lives in WebAssembly memory. */
export default defineSimulation({
  name: "rapier",
  snapshots: false,
  setup: () => RAPIER.init(),

  init({ random }): State {
    const world = new RAPIER.World({ x: 0, y: -9.81 });
    addBox(world, RAPIER.RigidBodyDesc.fixed().setTranslation(0, -0.5), 15.5, 0.5);
    for (const x of [-15, 15]) addBox(world, RAPIER.RigidBodyDesc.fixed().setTranslation(x, 8), 0.5, 8);
    for (let row = 0; row < ROWS; row++) {
      for (let column = 0; column < ROWS - row; column++) {
        const x = (column + row / 2 - 3) * 1.1 + random.nextFloat() * 0.05;
        addBox(world, RAPIER.RigidBodyDesc.dynamic().setTranslation(x, row + 0.5), 0.5, 0.5);
      }
    }
    return { world, ball: hangBall(world) };
  },

  bot: ({ tick, random }): Input => (tick % 120 === 0 ? { push: random.range(-900, 900) } : null),

  step({ world, ball }, { input }) {
    if (input) world.getRigidBody(ball).applyImpulse({ x: input.push, y: 0 }, true);
    world.step();
  },

  // WebAssembly memory is not hashed, so this returns the data to hash.
  inspect: ({ world }) => ({
    bodies: world.colliders.getAll().map((collider, id) => {
      const body = collider.parent()!;
      return {
        id,
        pos: { ...body.translation() },
        vel: { ...body.linvel() },
        angle: body.rotation(),
        spin: body.angvel(),
      };
    }),
  }),

  draw,
});
