import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Scratch } from "../../../cli/testing/scratch.ts";
import { packageRoot } from "../../bundle/index.ts";

const manifest = (name: string, fields = {}) => ({
  [`node_modules/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0", ...fields }),
});

/**
 * A game for every build tool. Each part of it would make a replay mismatch, or the game fail, if a plugin
 * missed its trap. `src/extras.js` is for what only one tool can import.
 */
const GAME_FILES = {
  "package.json": '{ "type": "module" }',
  ...manifest("old-physics"),
  "node_modules/old-physics/index.js": `
    const random = Math.random;
    exports.salt = random();
    exports.jitter = () => random();
    exports.drag = require("./drag.js");`,
  "node_modules/old-physics/drag.js": "module.exports = (speed) => speed ** 731;",
  ...manifest("transpiled"),
  "node_modules/transpiled/index.js": 'exports.__esModule = true; exports.default = "inner";',
  ...manifest("two-builds", {
    exports: { development: "./dev.mjs", production: "./prod.mjs", default: "./other.mjs" },
  }),
  "node_modules/two-builds/dev.mjs": 'export default "development";',
  "node_modules/two-builds/prod.mjs": 'export default "production";',
  "node_modules/two-builds/other.mjs": 'export default "other";',
  // Too large to be inlined, so it has an address.
  "src/hero.png": "hero".repeat(2000),
  "src/first.level": "a b c",
  "src/extras.js": "export default {};",
  "src/unit.js": `
    export const luck = Math.random();
    export const steps = { count: 0 };
    export class Unit { x = 0; }`,
  "src/simulation.js": `
    import { drag, jitter, salt } from "old-physics";
    import transpiled from "transpiled";
    import variant from "two-builds";
    import { defineSimulation } from "retick";
    import { luck, steps, Unit } from "./unit.js";
    import extras from "./extras.js";
    const interop = typeof transpiled;
    const simulation = defineSimulation({
      name: "game",
      classes: { Unit },
      init: () => ({ unit: new Unit(), luck, salt, variant, interop, extras, fixed: [0] }),
      step(state, { tick }) {
        steps.count++;
        state.unit.x = 1.001 + tick / 1000;
        state.unit.x **= 555;
        state.unit.x += drag(1 + tick / 999) + jitter() + Math.pow(1.1, tick) + Number(2n ** BigInt(tick));
        Math.random();
        state.fixed = [Math.random(), Math.pow(1.0003, 7777), Math.sin(1e6), Math.cbrt(27)];
      },
    });
    export { simulation as default };`,
  "src/main.js": `
    import { steps, Unit } from "./unit.js";
    import "old-physics";
    import { startRecording } from "retick";
    import simulation from "./simulation.js";
    globalThis.play = async (options) => {
      const run = await startRecording(simulation, options);
      const [pow, exponents, stepsBefore] = [Math.pow, [], steps.count];
      globalThis.Math.pow = (base, exponent) => (exponents.push(exponent), pow(base, exponent));
      run.step();
      globalThis.Math.pow = pow;
      while (run.tick < 20) run.step();
      const sharesModules = run.state.unit instanceof Unit && steps.count === stepsBefore + 20;
      return { sharesModules, exponents, bytes: [...(await run.finish())] };
    };`,
};

/** Another plugin's file format. It gives a new stamp each time, so a second compilation would show. */
export const LEVEL_COMPILER = `(text) =>
  "export default " + JSON.stringify({ cells: text.split(" "), stamp: Math.random() }) + ";"`;

const viteConfig = (options: string, more = "") => `
  import { retick } from "retick/vite";
  const levels = { name: "levels", transform: (text, id) => (id.endsWith(".level") ? { code: (${LEVEL_COMPILER})(text), map: { mappings: "" } } : undefined) };
  export default {
    plugins: [retick(${options}), levels],
    define: { __BUILD__: "7" },
    resolve: { alias: { "@game": "/src" } },
    ${more}
  };`;

export const viteFiles = (options = "", more = "") => ({
  "vite.config.js": viteConfig(options, more),
  "index.html": '<script type="module" src="/src/main.js"></script>',
  "tsconfig.json": '{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }',
  "tsconfig.app.json": '{ "compilerOptions": { "useDefineForClassFields": false }, "include": ["src"] }',
  ...manifest("typed-physics", { main: "index.ts" }),
  // Vite's prebundled file gets the same name as this one.
  ...manifest("cannon", { type: "module", main: "cannon.js" }),
  "node_modules/cannon/cannon.js": `${"// A line that prebundling drops.\n".repeat(9)}export function misfire() {
    throw new Error("misfire " + Math.sin(1));
  }`,
  "node_modules/typed-physics/index.ts": "export const lift = (speed: number): number => speed ** 613;",
  "src/lazy/boss.js": "export default 2 ** 0.5;",
  "src/level.txt": "forest",
  "src/units/archer.json": '{ "range": 5 }',
  "src/units/knight.json": '{ "range": 1 }',
  "src/typed.ts": `interface Unused {
      field: number;
    }
    export class Fields { declared?: number; given = 1; }
    export function explode(): never {
      throw new Error(import.meta.env.MODE);
    }`,
  "src/extras.js": `
    import { misfire } from "cannon";
    import { lift } from "typed-physics";
    import { explode, Fields } from "@game/typed.ts";
    import text from "./level.txt?raw";
    import hero from "./hero.png";
    import level from "./first.level";
    const units = import.meta.glob("./units/*.json", { eager: true, import: "default" });
    const lazy = Object.keys(import.meta.glob("./lazy/*.js"));
    Object.assign(globalThis, { explode, misfire });
    export default { text, hero, level, units, lazy, fields: Object.keys(new Fields()), lift: lift(1.001), build: __BUILD__, mode: import.meta.env.MODE };`,
});

/** Installs the built package once for all the games in a scratch folder. */
export function installRetick(scratch: Scratch): void {
  const installed = scratch.path("node_modules/retick");
  for (const part of [
    "package.json",
    "dist/core-preludes.json",
    "dist/toolchain",
    "dist/retick.js",
    "sim-core/dist",
    "sim-core/package.json",
  ])
    cpSync(join(packageRoot(), part), join(installed, part), { recursive: true });
  symlinkSync(join(packageRoot(), "node_modules"), join(installed, "node_modules"));
}

/** Gives the game's root. */
export function writeGame(scratch: Scratch, folder: string, files: Record<string, string> = {}): string {
  for (const [name, text] of Object.entries({ ...GAME_FILES, ...files }))
    scratch.write(`${folder}/${name}`, text);
  return scratch.path(folder);
}
