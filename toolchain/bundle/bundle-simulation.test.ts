import { symlinkSync } from "node:fs";
import { relative } from "node:path";
import {
  codeSourceOf,
  loadSimulation,
  Replay,
  sourceTextOf,
  startRecording,
  verifyReplay,
  type Simulation,
} from "retick";
import { describe, expect, test, vi } from "vitest";
import { Scratch } from "../../cli/testing/scratch.ts";
import { bundleSimulation, hashOfCode, isTrustedCode } from "./index.ts";

const scratch = new Scratch();
vi.stubEnv("RETICK_HOME", scratch.env.RETICK_HOME);

const simulationOf = (init: string, top = ""): string => `${top}
import { defineSimulation } from "retick";
export default defineSimulation({ name: "test", init: () => (${init}), step() {} });
`;
const firstState = (simulation: Simulation): unknown => simulation.init(undefined as never);
const sourcesOf = ({ sourceMap }: { sourceMap: string }): string[] => JSON.parse(sourceMap).sources;

async function run(name: string, text: string): Promise<unknown> {
  return firstState(await loadSimulation(await bundleSimulation(scratch.write(name, text))));
}

function writeProject(folder: string): string {
  const library = `${folder}/node_modules/old-lib`;
  scratch.write(`${library}/package.json`, '{ "name": "old-lib", "browser": { "./server.js": false } }');
  scratch.write(`${library}/server.js`, "throw 1;");
  scratch.write(
    `${library}/index.js`,
    'require("fs"); require("./server.js"); exports.twice = (n) => n * 2;',
  );
  scratch.write(`${folder}/shared/level.json`, '{ "size": 4 }');
  scratch.write(`${folder}/shared/lazy.js`, "export const later = await Promise.resolve(5);");
  scratch.write(`${folder}/src/retick/own.cjs`, "module.exports = 1;");
  const top = `import "retick/capture";
    import { twice } from "old-lib";
    import level from "../shared/level.json";
    import own from "./retick/own.cjs";
    const { later } = await import("../shared/lazy.js");
    export const extra: string = import.meta.url;`;
  return scratch.write(`${folder}/src/index.ts`, simulationOf("[twice(level.size), later, own, extra]", top));
}

describe("a project with npm packages, CommonJS, JSON and top-level await", () => {
  test("runs, with no retick installed beside it", async () => {
    const bundle = await bundleSimulation(writeProject("runs"));
    expect(firstState(await loadSimulation(bundle))).toEqual([8, 5, 1, "file:///simulation.js"]);
    expect(bundle.inputFiles).toContain(scratch.path("runs/shared/level.json"));
  });

  test("gives the same bundle wherever it lies, with no path of the user's", async () => {
    const here = await bundleSimulation(writeProject("alice"));
    const there = await bundleSimulation(relative(process.cwd(), writeProject("deep/er/Zoë's game")));
    expect([there.code, there.sourceMap, there.hash]).toEqual([
      here.code,
      here.sourceMap,
      hashOfCode(here.code),
    ]);
    for (const secret of ["alice", "retick-test-", process.cwd()])
      expect(here.code + here.sourceMap).not.toContain(secret);
  });

  test("names its sources by their place, and keeps sim-core's text out", async () => {
    const bundle = await bundleSimulation(writeProject("names"));
    expect(sourcesOf(bundle)).toEqual(
      expect.arrayContaining([
        "index.ts",
        "../shared/lazy.js",
        "./retick/own.cjs",
        "node_modules/old-lib/index.js",
      ]),
    );
    expect(sourceTextOf(bundle, "index.ts")).toBe(scratch.read("names/src/index.ts"));
    expect(sourceTextOf(bundle, "retick/sim-core.js")).toBeUndefined();
  });
});

test("an entry called index does not leak the name of its folder", async () => {
  const { code } = await bundleSimulation(scratch.write("secretname/index.js", simulationOf("1")));
  expect(code).not.toContain("secretname");
});

test("a linked package is named as an installed one", async () => {
  scratch.write("private/place/package.json", '{ "name": "rules" }');
  scratch.write("private/place/index.js", "export const rule = () => 3;");
  const file = scratch.write("linked/sim.js", simulationOf("rule()", 'import { rule } from "rules";'));
  scratch.write("linked/node_modules/.keep", "");
  symlinkSync(scratch.path("private/place"), scratch.path("linked/node_modules/rules"));
  const bundle = await bundleSimulation(file);
  expect(sourcesOf(bundle)).toContain("node_modules/rules/index.js");
  expect(bundle.code + bundle.sourceMap).not.toContain("private/place");
});

test("absolute paths in a library's own source map are dropped", async () => {
  const map = {
    version: 3,
    sources: ["/home/author/lib/src/a.ts"],
    sourcesContent: ["a"],
    names: [],
    mappings: "AAAA",
  };
  scratch.write("mapped/node_modules/lib/index.js.map", JSON.stringify(map));
  scratch.write(
    "mapped/node_modules/lib/index.js",
    "export const a = [1];\n//# sourceMappingURL=index.js.map",
  );
  const bundle = await bundleSimulation(
    scratch.write("mapped/sim.js", simulationOf("a", 'import { a } from "lib";')),
  );
  expect(sourcesOf(bundle)).toContain("external/a.ts");
  expect(bundle.sourceMap).not.toContain("author");
});

test("a CommonJS simulation can require retick", async () => {
  const text =
    'module.exports = require("retick").defineSimulation({ name: "c", init: () => 7, step() {} });';
  expect(await run("common.cjs", text)).toBe(7);
});

test("all code is strict", async () => {
  scratch.write("sloppy.cjs", "module.exports = (function () { return this === undefined; })();");
  expect(await run("strict.js", simulationOf("isStrict", 'import isStrict from "./sloppy.cjs";'))).toBe(true);
});

test("powers reach Math.pow, and those of BigInts still work", async () => {
  const top = "function powers(n) { const box = { n }; box.n **= n; return [n ** n, box.n]; }";
  const file = scratch.write("powers.js", simulationOf("[...powers(3), ...powers(3n)]", top));
  const simulation = await loadSimulation(await bundleSimulation(file));
  const pow = vi.spyOn(Math, "pow");
  const state = firstState(simulation);
  const calls = [...pow.mock.calls];
  pow.mockRestore();
  expect(state).toEqual([27, 27, 27n, 27n]);
  expect(calls).toEqual([
    [3, 3],
    [3, 3],
  ]);
});

test("functions and classes keep their names, also those that sim-core uses", async () => {
  const top = "function faultOf() {}\nclass Unit { static make() { return new Unit(); } }";
  expect(await run("names.js", simulationOf("[faultOf.name, Unit.name]", top))).toEqual(["faultOf", "Unit"]);
});

test("a stack maps to the source's line and column", async () => {
  const top = "type Unused = 1;\nfunction explode(): never {\n  throw new Error('x');\n}";
  const bundle = await bundleSimulation(scratch.write("throws.ts", simulationOf("explode()", top)));
  const error = await loadSimulation(bundle)
    .then(firstState)
    .catch((thrown: Error) => thrown);
  const [frame] = codeSourceOf(bundle).locate((error as Error).stack!);
  expect(frame).toEqual({ file: "throws.ts", line: 3, column: 9, functionName: "explode" });
});

test.each([
  ["nothing", 'export default { name: "bare", init: () => ({}), step() {} };'],
  ["defineSimulation", simulationOf("{}")],
  ["more", simulationOf("{ kind: typeof Vec2 }", 'import { Vec2 } from "retick";')],
])(
  "the built command gives the same bundle as the sources, for a game that imports %s",
  async (name, text) => {
    const file = scratch.write(`${name}.ts`, text);
    scratch.retick("record", file, "--ticks", "1", "-o", `${name}.replay`);
    const { codeHash } = scratch.retick("info", `${name}.replay`, "--json").json;
    expect(codeHash).toBe((await bundleSimulation(file)).hash);
  },
);

test("built code is trusted, and other code is not", async () => {
  const { code } = await bundleSimulation(scratch.write("mine.js", simulationOf("1")));
  expect([isTrustedCode(code), isTrustedCode(`${code} `)]).toEqual([true, false]);
});

test.each([
  ["syntax", "const a = 1;\nconst b = ;", /syntax\.ts:2:11: Unexpected ";"/],
  ["node", 'import fs from "node:fs"; fs.rm;', /node\.ts:1:16: "node:fs" is a Node module.*ctx\.asset/],
  ["entry", 'import "retick/node";', /entry\.ts:1:8: "retick\/node" works only in Node/],
  ["minified", `${"void 0;".repeat(40)}const b = ;`, /minified\.ts:1:291: Unexpected ";"$/],
  ["package", 'import a from "absent"; a();', /package\.ts:1:15: Could not resolve "absent"\. Install/],
  ["address", 'import "https://example.invalid/a.js";', /address\.ts:1:8: .* is a web address/],
  [
    "export",
    'import { nothing } from "retick"; nothing();',
    /No matching export in "retick" for import "nothing"/,
  ],
])("a fault of %s is named with its place", async (name, top, message) => {
  await expect(bundleSimulation(scratch.write(`${name}.ts`, simulationOf("1", top)))).rejects.toThrow(
    message,
  );
});

test("a missing file and a missing default export are named", async () => {
  await expect(bundleSimulation(scratch.path("none.ts"))).rejects.toThrow(/none\.ts does not exist/);
  await expect(bundleSimulation(scratch.write("bare.ts", "export const a = 1;"))).rejects.toThrow(
    /no default export/,
  );
});

test("a Node module deep inside a package is told at the import of that package", async () => {
  scratch.write("node_modules/outer/index.js", 'export * from "inner";');
  scratch.write("node_modules/inner/index.js", 'import "node:fs"; import "os"; export const a = 1;');
  scratch.write("helper.js", '\nexport { a } from "outer";');
  const error = await run("deep.js", simulationOf("a", 'import { a } from "./helper.js";')).catch(String);
  expect(error).toMatch(/helper\.js:2:19: "outer" imports the Node module "node:fs"/);
  expect(error).not.toContain("inner");
});

test("the simulation's own require of a Node module says why it fails", async () => {
  await expect(run("own.js", simulationOf("1", 'require("fs");'))).rejects.toThrow(/"fs" is a Node module/);
});

test("a library does not take the bundle for Node, and the user's own code still can", async () => {
  const isNode = 'typeof process.versions.node === "string"';
  scratch.write(
    "node_modules/glue/index.js",
    `exports.seen = [${isNode}, !!globalThis.process?.versions?.node];`,
  );
  expect(await run("glued.js", simulationOf(`[...seen, ${isNode}]`, 'import { seen } from "glue";'))).toEqual(
    [false, false, true],
  );
});

test.each(["record", "portable", "forbid"])(
  "`**` in a game that was not bundled replays, under %s",
  async (ambient) => {
    const text = `export default { name: "s", ambient: "${ambient}", init: () => ({}), step(s, { tick }) { s.x = (1 + tick / 7) ** (tick + 0.3); } };`;
    const file = scratch.write(`power-${ambient}.mjs`, text);
    const live = await startRecording((await import(file)).default);
    while (live.tick < 100) live.step();
    const verification = await verifyReplay(await Replay.open(await live.finish()), {
      code: await bundleSimulation(file),
    });
    expect(verification).toMatchObject({ ok: true, notices: [] });
  },
);

test("a referenced tsconfig gives its options and paths to the files that it covers", async () => {
  const references = [{ path: "./tsconfig.node.json" }, { path: "./tsconfig.app.json" }];
  scratch.write("split/tsconfig.json", JSON.stringify({ files: [], references }));
  scratch.write("split/tsconfig.node.json", '{ "include": ["tools"] }');
  scratch.write("split/base.json", '{ "compilerOptions": { "useDefineForClassFields": false } }');
  scratch.write(
    "split/tsconfig.app.json",
    `\uFEFF{ // As Vite's template has it.
      "extends": "./base.json",
      "compilerOptions": { "paths": { "@/*": ["./missing/*", "./src/*"] } },
      "include": ["src"],
    }`,
  );
  const fields = "type Unused = 1;\nexport class Unit { declared?: number; }";
  scratch.write("split/src/my unit.ts", fields);
  scratch.write("split/tools/tool.ts", fields);
  const top = 'import { Unit } from "@/my unit"; import { Unit as Tool } from "../tools/tool.ts";';
  const file = scratch.write(
    "split/src/sim.ts",
    simulationOf("[new Unit(), new Tool()].map(Object.keys)", top),
  );
  const bundle = await bundleSimulation(file);
  expect(firstState(await loadSimulation(bundle))).toEqual([[], ["declared"]]);
  expect(sourceTextOf(bundle, "my unit.ts")).toBe(fields);

  scratch.write("split/src/my unit.ts", "type Unused = 1;\nexport const Unit = ;");
  await expect(bundleSimulation(file)).rejects.toThrow(/my unit\.ts:2:21: Unexpected ";"/);
  scratch.write("split/src/my unit.ts", 'type Unused = 1;\n\nexport { Unit } from "absent";');
  await expect(bundleSimulation(file)).rejects.toThrow(/my unit\.ts:3:22: Could not resolve "absent"/);
});

test("text that looks like the bundler's output is left as it is", async () => {
  const text =
    "\nvar __pow = Math.pow;\nvar A = class _A {\n// node_modules/a/index.js\nprocess.versions.node;\n";
  expect(await run("lookalike.js", simulationOf(`String.raw\`${text}\``))).toBe(text);
});
