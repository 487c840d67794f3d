import { defineSimulation, Fixed, Vec2, type Random, type Scene } from "retick";
import { render } from "../render.ts";
import { COLOURS, KEYS, MALLET_RADIUS, PUCK_RADIUS, RINK, SIDES } from "./rink.ts";
import type { Disc, Input, Side, State } from "./rink.ts";

const CENTRE_LINE = RINK.width >> 1;
const MIDDLE = RINK.height >> 1;
const MALLET_SPEED = Fixed.fromInt(4);
const MALLET_GRIP = Fixed.parse("0.25");
const SERVE_SPEED = Fixed.fromInt(3);
const PUCK_TOP_SPEED = Fixed.fromInt(8);
const GLIDE = Fixed.parse("0.997");
const CONTACT = Fixed.fromInt(PUCK_RADIUS + MALLET_RADIUS);

const within = (value: Fixed, lowest: number, highest: number): Fixed =>
  Fixed.clamp(value, Fixed.fromInt(lowest), Fixed.fromInt(highest));

function serve(toward: Side, random: Random): Disc {
  const aim = Vec2.fromInts(toward === "left" ? -100 : 100, random.rangeInclusive(-70, 70));
  return { pos: Vec2.fromInts(CENTRE_LINE, MIDDLE), vel: Vec2.withLength(aim, SERVE_SPEED) };
}

function steer(mallet: Disc, side: Side, keys: number): void {
  const held = (key: number): number => Math.sign(keys & key);
  const way = Vec2.fromInts(held(KEYS.right) - held(KEYS.left), held(KEYS.down) - held(KEYS.up));
  mallet.vel = Vec2.lerp(mallet.vel, Vec2.withLength(way, MALLET_SPEED), MALLET_GRIP);
  const { x, y } = Vec2.add(mallet.pos, mallet.vel);
  const halfStart = side === "left" ? 0 : CENTRE_LINE;
  mallet.pos = {
    x: within(x, halfStart + MALLET_RADIUS, halfStart + CENTRE_LINE - MALLET_RADIUS),
    y: within(y, MALLET_RADIUS, RINK.height - MALLET_RADIUS),
  };
}

function strike(puck: Disc, mallet: Disc): void {
  if (Fixed.gte(Vec2.distance(puck.pos, mallet.pos), CONTACT)) return;
  const normal = Vec2.normalize(Vec2.sub(puck.pos, mallet.pos));
  const closing = Fixed.max(Fixed.ZERO, Vec2.dot(Vec2.sub(mallet.vel, puck.vel), normal));
  puck.pos = Vec2.add(mallet.pos, Vec2.scale(normal, CONTACT));
  puck.vel = Vec2.clampLength(
    Vec2.add(puck.vel, Vec2.scale(normal, Fixed.mul(closing, Fixed.TWO))),
    PUCK_TOP_SPEED,
  );
}

/** Gives the side that scored, if the puck has gone into a goal. */
function slide(puck: Disc): Side | undefined {
  const free = Vec2.add(puck.pos, puck.vel);
  const x = within(free.x, PUCK_RADIUS, RINK.width - PUCK_RADIUS);
  const y = within(free.y, PUCK_RADIUS, RINK.height - PUCK_RADIUS);
  const hitsEnd = Fixed.ne(x, free.x);
  const vel = Vec2.scale(puck.vel, GLIDE);
  puck.pos = { x, y };
  puck.vel = { x: hitsEnd ? Fixed.neg(vel.x) : vel.x, y: Fixed.ne(y, free.y) ? Fixed.neg(vel.y) : vel.y };
  if (!hitsEnd || Fixed.ne(y, within(y, RINK.goalTop, RINK.goalBottom))) return undefined;
  return Fixed.toInt(x) > CENTRE_LINE ? "left" : "right";
}

/** Outlines over the game's own picture, so that a click in the app selects the puck or a mallet. */
function draw({ puck, mallets }: State, scene: Scene): void {
  scene.view(0, 0, RINK.width, RINK.height, { background: "#0d1218" });
  for (const side of SIDES) {
    const mallet = mallets[side];
    scene.circle(mallet.pos.x, mallet.pos.y, MALLET_RADIUS, { stroke: COLOURS[side], of: mallet });
  }
  scene.circle(puck.pos.x, puck.pos.y, PUCK_RADIUS, { stroke: COLOURS.puck, of: puck });
}

export default defineSimulation({
  name: "hockey",

  init: ({ random }): State => ({
    puck: serve("left", random),
    mallets: {
      left: { pos: Vec2.fromInts(50, MIDDLE), vel: Vec2.fromInts(0, 0) },
      right: { pos: Vec2.fromInts(RINK.width - 50, MIDDLE), vel: Vec2.fromInts(0, 0) },
    },
    score: { left: 0, right: 0 },
  }),

  bot: ({ random }): Input => ({ left: random.nextInt(16), right: random.nextInt(16) }),

  step(state, { input, random, emit }) {
    for (const side of SIDES) {
      steer(state.mallets[side], side, input[side]);
      strike(state.puck, state.mallets[side]);
    }
    const scorer = slide(state.puck);
    if (!scorer) return;
    state.score[scorer]++;
    state.puck = serve(scorer === "left" ? "right" : "left", random);
    emit("goal", { scorer });
  },

  render({ canvas }) {
    canvas.width = 2 * RINK.width;
    canvas.height = 2 * RINK.height;
    return (state) => render(canvas, state);
  },

  draw,
});
