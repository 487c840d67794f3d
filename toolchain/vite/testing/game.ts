import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Scratch } from "../../../cli/testing/scratch.ts";
import { packageRoot } from "../../bundle/index.ts";

/** Each part of it would make a replay mismatch, or the game fail, if the plugin missed its trap. */
const GAME_FILES = {
  "package.json": '{ "type": "module" }',
  "index.html": '<script type="module" src="/src/main.ts"></script>',
  "node_modules/old-physics/package.json": '{ "name": "old-physics", "version": "1.0.0" }',
  "node_modules/old-physics/index.js": `
    const random = Math.random;
    exports.salt = random();
    exports.jitter = () => random();
    exports.drag = (speed) => speed ** 731;`,
  "node_modules/typed-physics/package.json":
    '{ "name": "typed-physics", "version": "1.0.0", "main": "index.ts" }',
  "node_modules/typed-physics/index.ts": "export const lift = (speed: number): number => speed ** 613;",
  "src/level.txt": "forest",
  "src/unit.ts": `
    export const luck: number = Math.random();
    export const steps = { count: 0 };
    export class Unit { x = 0; }`,
  "src/simulation.ts": `
    import { drag, jitter, salt } from "old-physics";
    import { lift } from "typed-physics";
    import { defineSimulation } from "retick";
    import { luck, steps, Unit } from "@game/unit.ts";
    import level from "./level.txt?raw";
    const simulation = defineSimulation({
      name: "game",
      classes: { Unit },
      init: () => ({ unit: new Unit(), luck, salt, level, build: __BUILD__, mode: import.meta.env.MODE, fixed: [0] }),
      step(state, { tick }) {
        steps.count++;
        state.unit.x = 1.001 + tick / 1000;
        state.unit.x **= 555;
        state.unit.x += drag(1 + tick / 999) + jitter() + Math.pow(1.1, tick) + Number(2n ** BigInt(tick));
        state.unit.x *= lift(1 + tick / 777);
        Math.random();
        state.fixed = [Math.random(), 1.0001 ** 9999, Math.pow(1.0003, 7777), Math.sin(1e6), Math.cbrt(27)];
      },
    });
    export { simulation as default };`,
  "src/main.ts": `
    import { steps, Unit } from "./unit.ts";
    import "old-physics";
    import { startRecording } from "retick";
    globalThis.play = async () => {
      const run = await startRecording((await import("./simulation.ts")).default);
      for (let tick = 0; tick < 20; tick++) run.step();
      return { sharesModules: run.state.unit instanceof Unit && steps.count === 20, bytes: [...(await run.finish())] };
    };`,
};

/** Writes a Vite game into `folder` with the built retick installed, and gives its root. */
export function writeGame(scratch: Scratch, folder: string, pluginOptions = ""): string {
  for (const [name, text] of Object.entries(GAME_FILES)) scratch.write(`${folder}/${name}`, text);
  const root = scratch.path(folder);
  const installed = join(root, "node_modules/retick");
  for (const part of ["package.json", "dist/toolchain", "sim-core/dist", "sim-core/package.json"]) {
    cpSync(join(packageRoot(), part), join(installed, part), { recursive: true });
  }
  symlinkSync(join(packageRoot(), "node_modules"), join(installed, "node_modules"));
  scratch.write(
    `${folder}/vite.config.js`,
    `import { retick } from "retick/vite";
    export default {
      plugins: [retick(${pluginOptions})],
      define: { __BUILD__: "7" },
      resolve: { alias: { "@game": "/src" } },
    };`,
  );
  return root;
}
