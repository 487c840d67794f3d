import { downloadReplay } from "retick/browser";
import { recordPhaserGame } from "retick/phaser";
import platformer from "./platformer.ts";

const { game, recording } = await recordPhaserGame(platformer);

document.querySelector("button")!.onclick = async () =>
  downloadReplay(await recording.bytes(), "fox-run.replay");
game.events.on("postrender", () => {
  // Between ticks, since the page is no part of the game.
  queueMicrotask(() => (document.querySelector("output")!.value = `tick ${recording.tick}`));
});
