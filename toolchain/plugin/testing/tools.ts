import { execFile } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import type { Scratch } from "../../../cli/testing/scratch.ts";
import { packageRoot } from "../../bundle/index.ts";
import { LEVEL_COMPILER, viteFiles, writeGame } from "./game.ts";

const installed = (name: string) => JSON.stringify(join(packageRoot(), "node_modules", name));
const importable = (file: string) => JSON.stringify(pathToFileURL(join(packageRoot(), "node_modules", file)));
const page = (script: string) => ({ "dist/index.html": `<script ${script}></script>` });

/** For each tool, a game's own files. `build.mjs` makes a minified production build in `dist`. */
export const TOOLS = {
  ...Object.fromEntries(
    ["vite-5", "vite-6", "vite-7", "vite"].map((vite) => [
      vite,
      (options: string) => ({
        ...viteFiles(options),
        "build.mjs": `import { build } from ${importable(`${vite}/dist/node/index.js`)};
          await build({ logLevel: "warn" });`,
      }),
    ]),
  ),

  webpack: (options: string) => ({
    ...page('src="main.js"'),
    "level-loader.cjs": 'module.exports = (text) => "export default " + JSON.stringify(text.split(" "));',
    "src/units/archer.json": '{ "range": 5 }',
    "src/extras.js": `
      import hero from "./hero.png";
      import level from "./first.level";
      const units = import.meta.webpackContext("./units");
      export default { hero, level, units: units.keys().map(units), build: __BUILD__, mode: process.env.NODE_ENV };`,
    "webpack.config.cjs": `
      const { DefinePlugin } = require(${installed("webpack")});
      const { retick } = require("retick/webpack");
      module.exports = {
        mode: "production",
        context: __dirname,
        entry: "./src/main.js",
        output: { publicPath: "/" },
        performance: false,
        module: { rules: [{ test: /\\.png$/, type: "asset/resource" }, { test: /\\.level$/, loader: "./level-loader.cjs" }] },
        plugins: [retick(${options}), new DefinePlugin({ __BUILD__: 7 })],
      };`,
    "build.mjs": `import webpack from ${importable("webpack/lib/index.js")};
      import config from "./webpack.config.cjs";
      webpack(config, (error, stats) => {
        if (error || stats.hasErrors() || stats.hasWarnings()) throw error ?? new Error(stats.toString("errors-warnings"));
      });`,
  }),

  rollup: (options: string) => ({
    ...page('type="module" src="main.js"'),
    "src/extras.js": 'import level from "./first.level"; export default { level };',
    "build.mjs": `import { createRequire } from "node:module";
      import { retick } from "retick/rollup";
      const require = createRequire(${installed("rollup")});
      const levels = { name: "levels", transform: (text, id) => (id.endsWith(".level") ? { code: (${LEVEL_COMPILER})(text), map: { mappings: "" } } : null) };
      const plugins = [
        retick(${options}),
        require("@rollup/plugin-node-resolve")({ browser: true, exportConditions: ["production"] }),
        require("@rollup/plugin-commonjs")(),
        levels,
        require("@rollup/plugin-terser")({ maxWorkers: 1 }),
      ];
      const build = await require("rollup").rollup({ input: "src/main.js", plugins });
      await build.write({ dir: "dist" });`,
  }),

  esbuild: (options: string) => ({
    ...page('src="main.js"'),
    "tsconfig.json": '{ "compilerOptions": { "useDefineForClassFields": false } }',
    "src/typed.ts": "export class Fields { declared?: number; given = Math.sqrt(4) ** 2; }",
    "src/extras.js": `
      import { Fields } from "./typed.ts";
      import hero from "./hero.png";
      import level from "./first.level";
      export default { hero, level, fields: { ...new Fields() }, build: __BUILD__, mode: process.env.NODE_ENV };`,
    "build.mjs": `import { readFileSync } from "node:fs";
      import { build } from ${importable("esbuild/lib/main.js")};
      import { retick } from "retick/esbuild";
      const levels = {
        name: "levels",
        setup: (build) => build.onLoad({ filter: /\\.level$/ }, ({ path }) => ({ contents: (${LEVEL_COMPILER})(readFileSync(path, "utf8")) })),
      };
      await build({
        entryPoints: ["src/main.js"], outdir: "dist", bundle: true, minify: true, conditions: ["production"],
        loader: { ".png": "file" }, define: { __BUILD__: "7" }, plugins: [retick(${options}), levels],
      });`,
  }),
} as Record<string, (options: string) => Record<string, string>>;

/** Runs Node in a game's root, as its developer would, and gives what it warned of. */
export async function runNode(scratch: Scratch, root: string, ...args: string[]): Promise<string> {
  const env = { ...scratch.env, NODE_ENV: undefined, NO_COLOR: "1" };
  return (await promisify(execFile)(process.execPath, args, { cwd: root, env })).stderr;
}

let gameCount = 0;

export function writeGameFor(scratch: Scratch, tool: string, options = "", files = {}): string {
  return writeGame(scratch, `${tool} gäme ${++gameCount}`, { ...TOOLS[tool](options), ...files });
}
