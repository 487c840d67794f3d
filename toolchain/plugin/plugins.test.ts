import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { chromium, type Browser, type Page } from "playwright";
import {
  codeSourceOf,
  decodeInert,
  loadSimulation,
  Player,
  Replay,
  shownStateOf,
  sourceTextOf,
  verifyReplay,
} from "retick";
import { findReplayFiles, verifyReplayFile } from "retick/node";
import { retick } from "retick/vite";
import { preview } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import webpack from "webpack";
import { Scratch } from "../../cli/testing/scratch.ts";
import { findChromium } from "../../scripts/setup/system-packages.mjs";
import { packageRoot } from "../bundle/index.ts";
import { installRetick, viteFiles } from "./testing/game.ts";
import { runNode, TOOLS, writeGameFor } from "./testing/tools.ts";

const scratch = new Scratch();
vi.stubEnv("RETICK_HOME", scratch.env.RETICK_HOME);
vi.stubEnv("NODE_ENV", "development");
const LOOPBACK = { host: "127.0.0.1", port: 0 };
const PATIENCE = { timeout: 90_000, interval: 200 };
const VITES = ["vite-5", "vite-6", "vite-7", "vite"];

let browser: Browser;
beforeAll(async () => {
  installRetick(scratch);
  browser = await chromium.launch({ executablePath: findChromium() });
});
afterAll(() => browser.close());

const read = (root: string, file: string): string => readFileSync(join(root, file), "utf8");

function change(root: string, file: string, from: string, to: string): void {
  expect(read(root, file)).toContain(from);
  writeFileSync(join(root, file), read(root, file).replace(from, to));
}

function deployedFiles(root: string): string[] {
  const names = readdirSync(join(root, "dist"), { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.includes(".")).map((name) => `dist/${name}`);
}

async function build(root: string): Promise<string> {
  // Rolldown adds a report of its plugins' times on a slow machine.
  const [warnings] = (await runNode(scratch, root, "build.mjs")).split("[PLUGIN_TIMINGS]");
  expect(warnings).toBe("");
  return root;
}

async function openPage(server: {
  resolvedUrls: { local: string[] } | null;
  close(): Promise<void>;
}): Promise<Page> {
  const page = await browser.newPage();
  onTestFinished(() => page.close().then(() => server.close()));
  page.on("pageerror", (error) => console.error(error));
  await page.goto(server.resolvedUrls!.local[0]);
  return page;
}

async function openBuilt(root: string): Promise<Page> {
  return openPage(await preview({ root, configFile: false, preview: LOOPBACK, logLevel: "error" }));
}

async function openServed(vite: string, root: string) {
  const { createLogger, createServer } = (await import(vite)) as typeof import("vite");
  const customLogger = { ...createLogger("silent"), error: vi.fn() };
  const server = await (await createServer({ root, server: LOOPBACK, customLogger })).listen();
  return { page: await openPage(server), server, errors: customLogger.error.mock.calls };
}

async function playBytes(page: Page, options = {}): Promise<Uint8Array> {
  await page.waitForFunction("globalThis.play !== undefined");
  const played = await page.evaluate<{ bytes: number[] }>(`play(${JSON.stringify(options)})`);
  expect(played).toMatchObject({ sharesModules: true, exponents: [555, 731, 1, 7777] });
  return Uint8Array.from(played.bytes);
}

const play = async (page: Page, options = {}): Promise<Replay> => Replay.open(await playBytes(page, options));

/** Gives the first state, once every tick has been verified on the replay's own code. */
async function verifiedState(replay: Replay) {
  expect(await verifyReplay(replay)).toMatchObject({ ok: true, verifiedTickCount: 20, notices: [] });
  return shownStateOf((await (await Player.open(replay)).seek(0)).snapshot).data as Record<string, never>;
}

const VITE_EXTRAS = {
  text: "forest",
  level: { cells: ["a", "b", "c"] },
  units: { "./units/archer.json": { range: 5 }, "./units/knight.json": { range: 1 } },
  lazy: ["./lazy/boss.js"],
  fields: ["given"],
  build: 7,
};

async function expectSourceLines(replay: Replay): Promise<void> {
  const bundle = (await replay.code())!;
  await loadSimulation(bundle);
  const lineOf = async (thrower: string) => {
    const { stack } = await Promise.resolve()
      .then(Reflect.get(globalThis, thrower))
      .catch((error) => error);
    return codeSourceOf(bundle).locate(stack)[0];
  };
  expect(await lineOf("explode")).toMatchObject({ file: "typed.ts", line: 6 });
  expect(await lineOf("misfire")).toMatchObject({ file: "node_modules/cannon/cannon.js", line: 11 });
}

/** The image is in the bundle under its file's name, and under its address or the last part of that. */
async function expectImage(replay: Replay, address: string): Promise<void> {
  const { images } = await codeSourceOf((await replay.code())!).load(() => undefined as never);
  const [{ names, base64 }, ...others] = images!;
  expect([names[0], atob(base64!), others]).toEqual(["hero.png", "hero".repeat(2000), []]);
  expect(names.slice(1).some((name) => address.endsWith(name))).toBe(true);
}

describe.each(Object.keys(TOOLS))("a production build by %s", (tool) => {
  test("records a replay that verifies, and loads its code only then", async () => {
    const root = await build(writeGameFor(scratch, tool));
    const page = await openBuilt(root);
    const replay = await play(page);
    const state = await verifiedState(replay);
    expect(state.variant).toBe("production");
    if (VITES.includes(tool)) {
      const hero = expect.stringMatching(/^\/assets\/hero-.*\.png$/);
      expect(state.extras).toMatchObject({ ...VITE_EXTRAS, hero, mode: "production" });
      await expectSourceLines(replay);
    }

    if (tool !== "rollup") await expectImage(replay, (state.extras as { hero: string }).hero);
    const bundle = (await replay.code())!;
    expect(sourceTextOf(bundle, "simulation.js")).toBe(read(root, "src/simulation.js"));
    expect(sourceTextOf(bundle, "node_modules/old-physics/drag.js")).toContain("speed ** 731");
    expect((bundle.code + bundle.sourceMap).includes(scratch.folder)).toBe(false);
    for (const file of deployedFiles(root))
      expect([file, read(root, file).includes("retickHost")]).toEqual([file, false]);
    expect(deployedFiles(root).filter((file) => file.endsWith(".map"))).toEqual([]);

    const closed = await play(page, { sources: false });
    expect(sourceTextOf((await closed.code())!, "simulation.js")).toBeUndefined();
  });
});

const PACKAGED = {
  "node_modules/rules/package.json":
    '{ "name": "rules", "type": "module", "sideEffects": false, "main": "index.js" }',
  "node_modules/rules/index.js": 'export { default } from "../../src/simulation.js";',
};

describe.each(["vite", "webpack", "rollup", "esbuild"])("with %s", (tool) => {
  test("a module that cannot load in a replay fails the build at its line", async () => {
    const root = writeGameFor(scratch, tool, "", {
      "src/extras.js": "// A page has it.\n\nexport default window.innerWidth;",
    });
    await expect(build(root)).rejects.toThrow(
      /cannot run in a replay.*window is not defined \(extras\.js:3:.*`ctx.ambient`/,
    );
  });

  test("a misspelt simulation fails the build", async () => {
    const root = writeGameFor(scratch, tool, '{ simulation: "src/simluation.js" }', { "src/main.js": "" });
    await expect(build(root)).rejects.toThrow(
      /names "src\/simluation\.js".*Did you mean "src\/simulation\.js"/,
    );
  });

  test("a simulation in a package is built with external code", async () => {
    const root = writeGameFor(scratch, tool, '{ simulation: "rules", code: "external" }', PACKAGED);
    change(root, "src/main.js", "./simulation.js", "rules");
    const bytes = await playBytes(await openBuilt(await build(root)));
    const replay = await Replay.open(bytes);
    expect([replay.hasCode, deployedFiles(root).some((file) => file.endsWith(".bin"))]).toEqual([
      false,
      false,
    ]);
    const bundle = JSON.parse(read(root, `.retick/builds/${replay.header.codeHash}.json`));
    await verifiedState(replay.withCode(bundle));
  });
});

describe.each(VITES)("the development server of %s", (vite) => {
  test("gives each replay the code that ran, through every kind of change", async () => {
    const root = writeGameFor(scratch, vite, "{ saveRuns: true }");
    const { page, errors } = await openServed(vite, root);
    const first = await play(page);
    const extras = { ...VITE_EXTRAS, hero: "/src/hero.png", mode: "development" };
    expect(await verifiedState(first)).toMatchObject({ variant: "development", extras });
    await expectSourceLines(first);
    await expectImage(first, extras.hero);
    await vi.waitFor(async () => {
      const saved = await Replay.open(readFileSync(findReplayFiles(join(root, ".retick/runs"))[0]));
      expect(saved).toMatchObject({ complete: true, lastTick: 20, hasCode: true });
    }, PATIENCE);

    /** One change may reload the page more than once. */
    const expectState = (state: object) =>
      vi.waitFor(async () => expect(await verifiedState(await play(page))).toMatchObject(state), PATIENCE);
    change(root, "src/unit.js", "x = 0;", "x = 0; y = 5;");
    await expectState({ unit: { y: 5 } });
    change(root, "src/level.txt", "forest", "desert");
    await expectState({ extras: { text: "desert" } });
    writeFileSync(join(root, "src/units/mage.json"), '{ "range": 9 }');
    await expectState({ extras: { units: { "./units/mage.json": { range: 9 } } } });
    writeFileSync(
      join(root, "src/added.js"),
      read(root, "src/simulation.js").replace("luck, salt,", "isAdded: true,"),
    );
    change(root, "src/main.js", "./simulation.js", "./added.js");
    await expectState({ isAdded: true });
    expect(errors).toEqual([]);
  });
});

describe("with Vite", () => {
  test("a page that is not yet connected when a file changes is loaded again", async () => {
    const root = writeGameFor(scratch, "vite-6");
    const { page, server } = await openServed("vite-6", root);
    await play(page);
    const changed = once(server.watcher, "change").then(() => server.transformRequest("/src/unit.js"));
    await page.route("**/@vite/client", (route) => changed.then(() => route.continue()), { times: 1 });
    const loaded = page.waitForResponse(/src\/unit\.js/);
    await page.reload({ waitUntil: "commit" });
    await loaded;
    change(root, "src/unit.js", "x = 0;", "x = 0; y = 5;");
    await vi.waitFor(
      async () => expect(await verifiedState(await play(page))).toMatchObject({ unit: { y: 5 } }),
      PATIENCE,
    );
  });

  test("the development server saves each run as it is played, and a build has nothing of that", async () => {
    const root = writeGameFor(scratch, "vite", "", {
      "vite.config.js": `import { retick } from "retick/vite";
        const watchful = { name: "watchful", configureServer: ({ watcher, ws }) => void watcher.on("change", () => ws.send({ type: "full-reload" })) };
        export default { base: "/game/", plugins: [retick({ saveRuns: "runs" }), watchful] };`,
      "src/extras.js": "export default {};",
      "src/main.js": `import { startRecording } from "retick";
        import simulation from "./simulation.js";
        globalThis.written = 0;
        const sink = { write: (bytes) => void (written += bytes.length), close: () => localStorage.setItem("closed", "yes") };
        globalThis.run = await startRecording(simulation, { sink, keepLast: { minutes: 1 } });`,
    });
    const { page, errors } = await openServed("vite", root);
    const playTo = async (tick: number) => {
      await page.waitForFunction("globalThis.run !== undefined");
      await page.evaluate(`while (run.tick < ${tick}) run.step()`);
    };
    const saved = () => findReplayFiles(join(root, "runs")).map((file) => Replay.open(readFileSync(file)));
    const expectSaved = (...replays: object[]) =>
      vi.waitFor(async () => expect(await Promise.all(saved())).toMatchObject(replays), PATIENCE);
    for (const lastTick of [7, 14]) {
      await playTo(lastTick);
      await expectSaved({ lastTick, complete: false });
    }
    expect(await page.evaluate("written")).toBe(0);
    await page.evaluate("setTimeout(() => (run.step(), (globalThis.run = undefined), location.reload()))");
    await expectSaved({ lastTick: 15, complete: true }, { lastTick: 0 });
    expect(await verifyReplay(await saved()[0])).toMatchObject({ ok: true });
    expect(await page.evaluate("localStorage.closed")).toBeUndefined();
    expect(errors).toEqual([]);

    await build(root);
    for (const file of deployedFiles(root)) expect(read(root, file)).not.toMatch(/@retick|keepalive/);
  });

  test("the development server gives a guard's stack the lines of the page's sources", async () => {
    const root = writeGameFor(scratch, "vite", "", {
      "src/ui/hud.ts": `interface Shown {\n  x: number;\n}\n\nexport function shake(unit: Shown): void {\n  unit.x += 0.5;\n}`,
      "src/main.js": `import { startRecording } from "retick";
        import simulation from "./simulation.js";
        import { shake } from "./ui/hud.ts";
        globalThis.recorded = startRecording(simulation, { guard: true }).then((run) => (shake(run.state.unit), run.step(), [...run.bytes()]));`,
    });
    const { page } = await openServed("vite", root);
    await page.waitForFunction("globalThis.recorded !== undefined");
    const replay = await Replay.open(Uint8Array.from(await page.evaluate<number[]>("recorded")));
    expect(decodeInert((await replay.record(0)).marks[0].data)).toMatchObject({
      stack: [
        { file: "ui/hud.ts", line: 6 },
        { file: "main.js", line: 4 },
      ],
    });
  });

  test("the development server takes a simulation from a package", async () => {
    const root = writeGameFor(scratch, "vite", '{ simulation: "rules" }', {
      ...PACKAGED,
      "node_modules/rules/index.js": `export default { name: "rules", init: () => ({ roll: Math.random() }), step() {} };`,
      "src/main.js": `import { startRecording } from "retick";
        import rules from "rules";
        globalThis.recorded = startRecording(rules).then((run) => (run.step(), [...run.bytes()]));`,
    });
    const { page } = await openServed("vite", root);
    await page.waitForFunction("globalThis.recorded !== undefined");
    const replay = await Replay.open(Uint8Array.from(await page.evaluate<number[]>("recorded")));
    expect(await verifyReplay(replay)).toMatchObject({ ok: true, verifiedTickCount: 1 });
  });

  test("a game goes on when its code does not load, and the next recording tries again", async () => {
    // Under a relative base an image's address depends on the page, so it stays out of the state.
    const root = writeGameFor(scratch, "vite", "", viteFiles("{ sources: false }", 'base: "./",'));
    change(root, "src/extras.js", "text, hero,", 'text, isPng: hero.endsWith(".png"),');
    const page = await openBuilt(await build(root));
    await page.route("**/*.bin", (route) => route.fulfill({ body: "<!doctype html>" }), { times: 1 });
    const bare = await play(page);
    const whole = await play(page);
    expect([bare.hasCode, bare.complete, bare.header.codeHash]).toEqual([false, true, whole.header.codeHash]);
    expect(sourceTextOf((await whole.code())!, "simulation.js")).toBeUndefined();
    await verifiedState(whole);
  });

  test("the code can be left out, and the policy covers loading", async () => {
    const root = writeGameFor(scratch, "vite", "{ code: false }");
    change(root, "src/simulation.js", 'name: "game",', 'name: "game", ambient: ["port", "able"].join(""),');
    const page = await openBuilt(await build(root));
    scratch.write("first.replay", await playBytes(page));
    await page.reload();
    scratch.write("second.replay", await playBytes(page));
    expect(scratch.retick("info", "first.replay", "--json").json).toMatchObject({
      hasCode: false,
      codeHash: null,
    });
    expect(
      scratch.retick("diff", "first.replay", "second.replay", "--json").json.firstDivergentTick,
    ).toBeNull();
  });

  test("a simulation in a web worker is recorded with its code, which the command line trusts", async () => {
    const root = writeGameFor(scratch, "vite", "", {
      ...viteFiles("", 'worker: { format: "es", plugins: () => [retick(), levels] },'),
      "src/worker.js": 'import "./main.js"; play().then(postMessage);',
      "index.html": `<script type="module">
        const start = () => new Worker(new URL("./src/worker.js", import.meta.url), { type: "module" });
        globalThis.play = () => new Promise((done) => (start().onmessage = ({ data }) => done(data)));
      </script>`,
    });
    scratch.write("threaded.replay", await playBytes(await openBuilt(await build(root))));
    const { results } = scratch.retick("verify", "threaded.replay", "--json").json;
    expect(results).toMatchObject([{ status: "passed", ticks: 20, engine: "v8", notices: [] }]);
    expect(deployedFiles(root).filter((file) => file.endsWith(".map"))).toEqual([]);
  });

  test("the game's own Vitest tests run under the plugin", async () => {
    const root = writeGameFor(scratch, "vite", "", {
      ...viteFiles("", 'test: { server: { deps: { inline: ["typed-physics"] } } },'),
      "src/game.test.js": `import { writeFileSync } from "node:fs";
        import "./main.js";
        test("plays", async () => writeFileSync("tested.replay", Uint8Array.from((await play()).bytes)));`,
    });
    await runNode(
      scratch,
      root,
      join(packageRoot(), "node_modules/vitest/vitest.mjs"),
      "run",
      "--globals",
      "--testTimeout=0",
    );
    const replay = await Replay.open(new Uint8Array(readFileSync(join(root, "tested.replay"))));
    expect(await verifiedState(replay)).toMatchObject({ extras: { build: 7, mode: "test" } });
  });

  test("an import of Node's modules fails the build at its line", async () => {
    const root = writeGameFor(scratch, "vite");
    change(root, "src/typed.ts", "export class", 'import "node:fs"; export class');
    await expect(build(root)).rejects.toThrow(/typed\.ts:4:12: "node:fs" is a Node module/);
  });

  test.each([
    [{ viteVersion: "9.0.0", rollupVersion: "4.23.0" }, /5\.4 to 8, and this is Vite 9\.0\.0/],
    [{ rollupVersion: "3.29.5" }, /5\.4 to 8, and this is an older one/],
  ])("a version that is not tested is refused", (meta, message) => {
    const [{ buildStart }] = retick() as { buildStart(): void }[];
    expect(() => buildStart.call({ meta })).toThrow(message);
  });
});

test("webpack's watch mode follows a TypeScript game that compiles to CommonJS", async () => {
  const simulationOn = (
    imports: string,
    init: string,
  ) => `import { defineSimulation } from "retick"; ${imports}
    export default defineSimulation({ name: "typed", init: () => (${init}), step(state: { x: number }) { state.x **= 1.01; } });`;
  const root = writeGameFor(scratch, "webpack", "", {
    "package.json": "{}",
    "tsconfig.json":
      '{ "compilerOptions": { "module": "commonjs", "target": "es2022", "sourceMap": true, "rootDir": "typed" } }',
    "typed/dice.ts": "export const roll: number = 1 + Math.random() ** 3;",
    "typed/game.ts": simulationOn("", "{ x: 2 }"),
    "typed/main.ts": `import "./dice"; import { startRecording } from "retick"; import game from "./game";
      Object.assign(globalThis, { recorded: startRecording(game).then((run) => (run.step(), [...run.bytes()])) });`,
  });
  const compiler = webpack({
    mode: "development",
    context: root,
    entry: "./typed/main.ts",
    output: { path: join(root, "dist") },
    resolve: { extensions: [".ts", ".js"] },
    module: {
      rules: [
        {
          test: /\.ts$/,
          loader: join(packageRoot(), "node_modules/ts-loader"),
          options: { transpileOnly: true },
        },
      ],
    },
    plugins: [
      createRequire(join(root, "package.json"))("retick/webpack").retick({ simulation: "typed/game.ts" }),
    ],
  });
  const reports: string[] = [];
  const watching = compiler.watch({}, (error, stats) =>
    reports.push(error?.message ?? stats!.toString("errors-warnings")),
  )!;
  onTestFinished(() => new Promise((done) => watching.close(() => done())));
  await vi.waitFor(() => expect(reports).not.toEqual([]), PATIENCE);
  const page = await openBuilt(root);
  const expectSource = (file: string) =>
    vi.waitFor(async () => {
      await page.reload();
      const replay = await Replay.open(Uint8Array.from(await page.evaluate<number[]>("recorded")));
      expect(sourceTextOf((await replay.code())!, file)).toBe(read(root, `typed/${file}`));
      expect(await verifyReplay(replay)).toMatchObject({ ok: true, verifiedTickCount: 1, notices: [] });
    }, PATIENCE);
  await expectSource("game.ts");
  // The page has loaded this module all along, and must now load it under the policy.
  writeFileSync(join(root, "typed/game.ts"), simulationOn('import { roll } from "./dice";', "{ x: roll }"));
  await expectSource("dice.ts");
  expect([...new Set(reports)]).toEqual(["webpack compiled successfully"]);
});

test("esbuild may list the plugin last, unless an earlier one loads a module that needs an edit", async () => {
  const root = writeGameFor(scratch, "esbuild", '{ code: "inline" }');
  change(root, "build.mjs", "plugins: [", "plugins: [levels, ");
  change(root, "build.mjs", "), levels]", ")]");
  change(root, "build.mjs", "stamp: Math.random()", "stamp: 1");
  change(root, "build.mjs", "minify: true,", 'format: "esm",');
  change(root, "dist/index.html", "src=", 'type="module" src=');
  await verifiedState(await play(await openBuilt(await build(root))));
  expect(read(root, "dist/main.js").includes("retickHost")).toBe(true);
  change(root, "build.mjs", '"export default "', '"Math.random(); export default "');
  await expect(build(root)).rejects.toThrow(
    /loads src\/first\.level before Retick can edit it\. Put retick\(\) first/,
  );
});

test("a page with no bundler loads one file, and its replay verifies on the simulation's file", async () => {
  const root = scratch.path("plain");
  scratch.write("plain/dist/retick.js", readFileSync(join(packageRoot(), "dist/retick.js")));
  const file = scratch.write(
    "plain/dist/simulation.js",
    `import { defineSimulation, Fixed } from "./retick.js";
    const { random } = Math;
    export default defineSimulation({ name: "plain", init: () => ({}), step: () => ({ x: random(), y: Fixed.fromInt(2) }) });`,
  );
  scratch.write(
    "plain/dist/index.html",
    `<script type="module">
      import { downloadReplay, startRecording } from "./retick.js";
      import simulation from "./simulation.js";
      globalThis.recorded = startRecording(simulation).then((run) => (run.step(), [...run.bytes()]));
    </script>`,
  );
  const page = await openBuilt(root);
  const replay = scratch.write("plain.replay", Uint8Array.from(await page.evaluate<number[]>("recorded")));
  const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  expect(loaded.filter((url) => url.endsWith(".js"))).toHaveLength(2);
  expect(await verifyReplayFile(replay, file)).toMatchObject({ ok: true, verifiedTickCount: 1, notices: [] });
});
