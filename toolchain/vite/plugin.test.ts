import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium, type Browser, type Page } from "playwright";
import { Replay, sourceTextOf } from "retick";
import { build, createLogger, createServer, preview } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { Scratch } from "../../cli/testing/scratch.ts";
import { findChromium } from "../../scripts/setup/system-packages.mjs";
import { packageRoot } from "../bundle/index.ts";
import { writeGame } from "./testing/game.ts";

const scratch = new Scratch();
vi.stubEnv("RETICK_HOME", scratch.env.RETICK_HOME);
const LOOPBACK = { host: "127.0.0.1", port: 0 };

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: findChromium() });
});
afterAll(() => browser.close());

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
  await build({ root, logLevel: "error" });
  return openPage(await preview({ root, preview: LOOPBACK, logLevel: "error" }));
}

async function openServed(root: string): Promise<Page> {
  const customLogger = { ...createLogger("silent"), error: vi.fn() };
  const page = await openPage(await (await createServer({ root, server: LOOPBACK, customLogger })).listen());
  expect(customLogger.error.mock.calls).toEqual([]);
  return page;
}

async function play(page: Page, file: string): Promise<Replay> {
  await page.waitForFunction("globalThis.play !== undefined");
  const { sharesModules, bytes } = await page.evaluate<{ sharesModules: boolean; bytes: number[] }>("play()");
  expect(sharesModules).toBe(true);
  scratch.write(file, Uint8Array.from(bytes));
  return Replay.open(Uint8Array.from(bytes));
}

function expectVerified(...args: string[]): void {
  const { results } = scratch.retick("verify", ...args, "--json").json;
  expect(results).toMatchObject([{ status: "passed", ticks: 20, engine: "v8", notices: [] }]);
}

test("a production build records a replay that verifies elsewhere", async () => {
  const replay = await play(await openBuilt(writeGame(scratch, "built")), "built.replay");
  expectVerified("built.replay");
  const bundle = (await replay.code())!;
  expect(sourceTextOf(bundle, "simulation.ts")).toBe(scratch.read("built/src/simulation.ts"));
  expect(bundle.code + bundle.sourceMap).not.toContain(scratch.folder);
  const { state } = scratch.retick("state", "built.replay", "--json").json;
  expect(state).toMatchObject({ level: "forest", build: 7, mode: "production" });
});

test("in development a change reloads the page with a new bundle", async () => {
  const page = await openServed(writeGame(scratch, "served"));
  const before = await play(page, "before.replay");
  expectVerified("before.replay");

  const reloaded = page.waitForEvent("load");
  scratch.write("served/src/unit.ts", scratch.read("served/src/unit.ts").replace("x = 0", "x = 0; y = 5"));
  await reloaded;
  const after = await play(page, "after.replay");
  expect(after.header.codeHash).not.toBe(before.header.codeHash);
  expectVerified("after.replay");
});

test("the sources can be left out", async () => {
  const root = writeGame(scratch, "closed", '{ simulation: "src/simulation.ts", sources: false }');
  const replay = await play(await openBuilt(root), "closed.replay");
  expect(sourceTextOf((await replay.code())!, "simulation.ts")).toBeUndefined();
  expectVerified("closed.replay");
});

test("the code can be left out, and the policy covers loading", async () => {
  const root = writeGame(scratch, "bare", "{ code: false }");
  const source = scratch.read("bare/src/simulation.ts");
  scratch.write(
    "bare/src/simulation.ts",
    source.replace('name: "game",', 'name: "game", ambient: "portable",'),
  );
  const page = await openBuilt(root);
  const first = await play(page, "first.replay");
  await page.reload();
  await play(page, "second.replay");
  expect(first.hasCode).toBe(false);
  expect(
    scratch.retick("diff", "first.replay", "second.replay", "--json").json.firstDivergentTick,
  ).toBeNull();
});

test("a simulation in a web worker is recorded with its code", async () => {
  const root = writeGame(scratch, "threaded");
  const config = scratch.read("threaded/vite.config.js");
  const worker = 'worker: { format: "es", plugins: () => [retick()] }, define:';
  scratch.write("threaded/vite.config.js", config.replace("define:", worker));
  scratch.write("threaded/src/worker.ts", 'import "./main.ts"; play().then(postMessage);');
  scratch.write(
    "threaded/index.html",
    `<script type="module">
      const start = () => new Worker(new URL("./src/worker.ts", import.meta.url), { type: "module" });
      globalThis.play = () => new Promise((done) => (start().onmessage = ({ data }) => done(data)));
    </script>`,
  );
  await play(await openBuilt(root), "threaded.replay");
  expectVerified("threaded.replay");
});

test("the game's own Vitest tests run under the plugin", () => {
  const root = writeGame(scratch, "tested");
  scratch.write(
    "tested/src/game.test.ts",
    `import { writeFileSync } from "node:fs";
    import "./main.ts";
    test("plays", async () => writeFileSync("../tested.replay", Uint8Array.from((await play()).bytes)));`,
  );
  const vitest = join(packageRoot(), "node_modules/vitest/vitest.mjs");
  execFileSync(process.execPath, [vitest, "run", "--globals"], { cwd: root, env: scratch.env });
  expect(scratch.retick("info", "tested.replay", "--json").json).toMatchObject({ ticks: 20, hasCode: true });
});

test("a simulation that does not compile fails the build at its line", async () => {
  const root = writeGame(scratch, "broken");
  scratch.write("broken/src/unit.ts", `import "node:fs";${scratch.read("broken/src/unit.ts")}`);
  await expect(build({ root, logLevel: "silent" })).rejects.toThrow(
    /unit\.ts:1:8: "node:fs" is a Node module/,
  );
});
