// "retick/phaser" comes first, since Phaser needs its stand-in for the page in order to load in a replay.
import { definePhaserSimulation } from "retick/phaser";
import { playLevel } from "./bot.ts";
import { Hud } from "./hud.ts";
import { Level } from "./level.ts";

export default definePhaserSimulation({
  name: "fox run",
  game: {
    parent: "game",
    width: 400,
    height: 224,
    zoom: 2,
    pixelArt: true,
    backgroundColor: "#8ecdf0",
    physics: { default: "arcade", arcade: { gravity: { x: 0, y: 700 } } },
    scene: [Level, Hud],
  },
  bot: playLevel,
});
