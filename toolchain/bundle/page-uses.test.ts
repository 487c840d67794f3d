import { loadSimulation } from "retick";
import { expect, test, vi } from "vitest";
import { Scratch } from "../../cli/testing/scratch.ts";
import { installRetick } from "../plugin/testing/game.ts";
import { runNode, writeGameFor } from "../plugin/testing/tools.ts";
import { bundleSimulation } from "./index.ts";
import { describePageUses } from "./page-uses.ts";

const scratch = new Scratch();
vi.stubEnv("RETICK_HOME", scratch.env.RETICK_HOME);

async function warningFor(step: string, top = ""): Promise<string> {
  const text = `${top}\nexport default { name: "test", init: () => ({}), step(state, ctx) {\n${step}\n} };`;
  return describePageUses(await bundleSimulation(scratch.write("game.js", text)));
}

test("names each line that uses the page, also in a branch that seldom runs", async () => {
  expect(
    await warningFor("if (state.isOver) state.width = window.innerWidth;\nlocalStorage.best = 1;"),
  ).toMatch(/uses `window` at game\.js:3, `localStorage` at game\.js:4\. A replay runs without a web page/);
});

test("a build warns of such a line, and succeeds", async () => {
  installRetick(scratch);
  const root = writeGameFor(scratch, "esbuild", "", {
    "src/extras.js": "\nexport default { width: () => window.innerWidth };",
  });
  expect(await runNode(scratch, root, "build.mjs")).toMatch(
    /simulation\.js: The simulation uses `window` at extras\.js:2\./,
  );
});

test.each([
  [
    "a field, a text or a variable of that name",
    'const screen = state.window; state.at = [screen, "document"];',
    "",
  ],
  ["a read inside ctx.ambient", 'state.width = ctx.ambient("width", () => window.innerWidth);', ""],
  ["a use that is tested first", 'if (typeof window !== "undefined") document.title = "Won";', ""],
  ["a stand-in of the game's own", 'document.title = "Won";', "globalThis.document ??= {};"],
  ["a library's use", "state.width = width();", 'import { width } from "sizes";'],
])("leaves alone %s", async (_, step, top) => {
  scratch.write(
    "node_modules/sizes/index.js",
    "export const width = () => globalThis.top && window.innerWidth;",
  );
  expect(await warningFor(step, top)).toBe("");
});

test("Phaser that loads before its adapter is told of the order", async () => {
  scratch.write("node_modules/phaser/index.js", "export const agent = someGlobalOfPages.userAgent;");
  const bundle = await bundleSimulation(scratch.write("early.js", 'import "phaser"; export default {};'));
  await expect(loadSimulation(bundle)).rejects.toThrow(
    'Import "retick/phaser" before anything that imports Phaser.',
  );
});
