/* eslint-disable retick/no-approximate-math -- These calls are the fault that the example shows. */
import { defineSimulation, type Scene } from "retick";

interface Shell {
  id: number;
  pos: { x: number; y: number };
  vel: { x: number; y: number };
}

interface State {
  shells: Shell[];
}

const WIDTH = 160;
const HEIGHT = 90;
const SHELL_COUNT = 12;
const SHELL_RADIUS = 1.4;
const BUMPER_RADIUS = 7;
const BUMPERS = [30, 55, 80, 105, 130].flatMap((x, column) =>
  (column % 2 === 0 ? [16, 52] : [34, 70]).map((y) => ({ x, y })),
);

function launch(id: number, climb: number): Shell {
  return { id, pos: { x: 4, y: 4 }, vel: { x: 2.4 - climb, y: climb } };
}

/** Each bounce off a round bumper magnifies a difference, until the last bit has become a metre. */
function bounce({ pos, vel }: Shell): void {
  for (const bumper of BUMPERS) {
    const [dx, dy] = [pos.x - bumper.x, pos.y - bumper.y];
    if (Math.sqrt(dx * dx + dy * dy) > BUMPER_RADIUS + SHELL_RADIUS || dx * vel.x + dy * vel.y > 0) continue;
    const heading = 2 * Math.atan2(dy, dx) - Math.atan2(-vel.y, -vel.x);
    vel.x = 2.2 * Math.cos(heading);
    vel.y = 2.2 * Math.sin(heading);
  }
  if (pos.x < 0 || pos.x > WIDTH) vel.x = Math.abs(vel.x) * (pos.x < 0 ? 1 : -1);
  if (pos.y > HEIGHT) vel.y = -Math.abs(vel.y);
  if (pos.y < 0) vel.y = Math.max(1.5, Math.abs(vel.y));
}

function fly({ pos, vel }: Shell): void {
  const drag = 1 - 0.002 * Math.exp(-pos.y / HEIGHT);
  vel.x *= drag;
  vel.y = vel.y * drag - 0.02;
  pos.x += vel.x;
  pos.y += vel.y;
}

function draw({ shells }: State, scene: Scene): void {
  scene.view(-4, -4, WIDTH + 8, HEIGHT + 8, { yUp: true, background: "#0d1218" });
  scene.rect(-2, -2, WIDTH + 4, HEIGHT + 4, { fill: "#151d26" });
  for (const { x, y } of BUMPERS) scene.circle(x, y, BUMPER_RADIUS, { fill: "#27323e", stroke: "#4b5b6c" });
  for (const shell of shells) {
    const { pos, vel } = shell;
    const colour = `hsl(${(shell.id * 360) / SHELL_COUNT} 85% 66%)`;
    scene.line(pos.x - vel.x * 2.5, pos.y - vel.y * 2.5, pos.x, pos.y, {
      stroke: colour,
      lineWidth: 3,
      opacity: 0.4,
    });
    scene.circle(pos.x, pos.y, SHELL_RADIUS, { fill: colour, of: shell });
  }
}

/** Ordinary float code, with no input at all. Two JavaScript engines still disagree about it. */
export default defineSimulation({
  name: "projectile",
  init: ({ random }): State => ({
    shells: Array.from({ length: SHELL_COUNT }, (_, id) => launch(id, 0.4 + random.nextFloat() * 1.6)),
  }),
  step({ shells }) {
    shells.forEach(fly);
    shells.forEach(bounce);
  },
  draw,
});
