import type { BotContext } from "retick";
import type { PhaserInput, PhaserState } from "retick/phaser";
import type { Level } from "./level.ts";

const UP = 38;
const RIGHT = 39;

/** Runs to the right, and jumps at walls and now and then. */
export function playLevel({ tick, state, random }: BotContext<PhaserState>): PhaserInput {
  const body = state.game.scene.getScene<Level>("level")?.fox?.body;
  if (!body || tick % 10 !== 0) return undefined;
  const jumps = body.blocked.right || random.nextFloat() < 0.25;
  return [
    { type: "keydown", keyCode: RIGHT },
    { type: jumps ? "keydown" : "keyup", keyCode: UP },
  ];
}
