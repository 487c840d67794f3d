import { readFileSync } from "node:fs";

/** The least of a page with which Phaser loads. In the game itself the real one is there. */
const HEADLESS_PAGE = `
if (!globalThis.document) {
  const context = { fillRect() {}, putImageData() {}, getImageData: () => ({ data: [] }) };
  const element = () => ({ getContext: () => context, style: {} });
  globalThis.window = globalThis;
  globalThis.navigator ??= { userAgent: "", appVersion: "" };
  globalThis.document = { createElement: element, documentElement: element() };
  globalThis.Image = globalThis.HTMLCanvasElement = class {};
}`;

/** Its simulation uses Phaser too, so the replay's bundle holds the whole engine. */
export const PHASER_GAME = {
  "page.js": HEADLESS_PAGE,
  "simulation.js": `
    import "./page.js";
    import * as Phaser from "phaser";
    import { defineSimulation } from "retick";
    export default defineSimulation({
      name: "orbit",
      init: () => ({ x: 100, y: 0 }),
      step: (ball) => void Phaser.Math.Rotate(ball, 0.01),
    });`,
  "main.js": `
    import * as Phaser from "phaser";
    import { startRecording } from "retick";
    import simulation from "./simulation.js";
    startRecording(simulation).then((run) => new Phaser.Game({ scene: { update: () => run.step() } }));`,
};

export const RAPIER_GAME = {
  "simulation.ts": readFileSync(new URL("../../../examples/rapier.ts", import.meta.url), "utf8"),
  "main.js": `
    import { startRecording } from "retick";
    import simulation from "./simulation.ts";
    globalThis.play = async (tickCount) => {
      const run = await startRecording(simulation, { seed: 1 });
      while (run.tick < tickCount) run.step(run.botInput());
      return run.finish();
    };`,
};
