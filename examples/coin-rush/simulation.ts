import { defineSimulation, type InitContext, type StepContext } from "retick";
import sprites from "../platformer/public/sprites.png";
import tiles from "../platformer/public/tiles.png";
import { Game, HEIGHT, type Move, type Settings, WIDTH } from "./game.ts";
import { paint } from "./paint.ts";

export default defineSimulation({
  name: "coin rush",
  snapshots: false,
  // These are meant to differ between peers.
  ignore: ["settings", "sparks"],
  init: ({ seed, config }: InitContext<Settings>) => new Game(Number(seed), config),
  step(game, { input }: StepContext<Move[], Settings>) {
    game.update(input);
  },
  render({ canvas, image }) {
    canvas.width = 3 * WIDTH;
    canvas.height = 3 * HEIGHT;
    const art = { sprites: image(sprites), tiles: image(tiles) };
    return (game, { view }) => {
      view(0, 0, WIDTH, HEIGHT);
      paint(canvas.getContext("2d")!, art, game);
    };
  },
});
