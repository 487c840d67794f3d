import { Box, Circle, RevoluteJoint, World, type Body } from "planck";
import { defineSimulation, type Scene } from "retick";

interface State {
  world: World;
  planks: Body[];
  balls: Body[];
}

/** Throws one ball upward. */
type Input = { ball: number; lift: number } | null;

const PLANK_COUNT = 20;
const BALL_COUNT = 30;
const BALL_RADIUS = 0.5;
const COLOURS = ["#4aa8ff", "#56c7b0", "#ffc857", "#ff8f6b"];

function buildBridge(world: World): Body[] {
  const banks = world.createBody();
  for (const x of [-10.5, 10.5]) banks.createFixture(new Box(0.5, 20, { x, y: 10 }));
  const planks: Body[] = [];
  for (let index = 0; index < PLANK_COUNT; index++) {
    const plank = world.createDynamicBody({ x: index - 9.5, y: 0 });
    plank.createFixture(new Box(0.5, 0.15), { density: 12, friction: 0.4 });
    world.createJoint(new RevoluteJoint({}, planks.at(-1) ?? banks, plank, { x: index - 10, y: 0 }));
    planks.push(plank);
  }
  world.createJoint(new RevoluteJoint({}, planks[PLANK_COUNT - 1], banks, { x: 10, y: 0 }));
  return planks;
}

function draw({ planks, balls }: State, scene: Scene): void {
  scene.view(-12, -4, 24, 16, { yUp: true, background: "#0d1218" });
  for (const x of [-11, 10]) scene.rect(x, -10, 1, 40, { fill: "#27323e" });
  planks.forEach((plank, index) => {
    const { x, y } = plank.getPosition();
    scene.rect(x - 0.47, y - 0.15, 0.94, 0.3, {
      fill: "#8793a1",
      angle: plank.getAngle(),
      of: `planks[${index}]`,
    });
  });
  balls.forEach((ball, index) => {
    const { x, y } = ball.getPosition();
    scene.circle(x, y, BALL_RADIUS, { fill: COLOURS[index % COLOURS.length], of: `balls[${index}]` });
  });
}

/** Balls on a rope bridge. The whole planck world is shown and hashed as it is. */
export default defineSimulation({
  name: "planck",
  snapshots: false,

  init({ random }): State {
    const world = new World({ gravity: { x: 0, y: -10 } });
    const balls = Array.from({ length: BALL_COUNT }, (_, index) => {
      const x = (index % 10) * 1.8 - 8.5 + random.nextFloat() * 0.6;
      const ball = world.createDynamicBody({ x, y: 4 + Math.floor(index / 10) * 2 });
      ball.createFixture(new Circle(BALL_RADIUS), { density: 1, restitution: 0.5 });
      return ball;
    });
    return { world, planks: buildBridge(world), balls };
  },

  bot: ({ tick, random }): Input =>
    tick % 30 === 0 ? { ball: random.nextInt(BALL_COUNT), lift: random.range(6, 14) } : null,

  step({ world, balls }, { input }) {
    if (input) {
      const ball = balls[input.ball];
      ball.applyLinearImpulse({ x: 0, y: input.lift }, ball.getPosition(), true);
    }
    world.step(1 / 60);
  },

  draw,
});
