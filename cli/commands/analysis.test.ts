import { existsSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { enginesHere } from "../../scripts/setup/test-needs.mjs";
import { Scratch } from "../testing/scratch.ts";

const scratch = new Scratch();

const GAME = `import { defineSimulation } from "retick";
export default defineSimulation({
  name: "well",
  init: () => ({ depth: 0, note: "=1+1" }),
  step(state, { input }) {
    state.depth += input?.dig ?? 0;
    if (state.depth > 50) throw new Error("flooded");
  },
});`;

const inputs = (digAt: Record<number, number>): string =>
  Array.from({ length: 40 }, (_, index) => JSON.stringify({ dig: digAt[index + 1] ?? 0 })).join("\n");

beforeAll(() => {
  scratch.write("well.ts", GAME);
  for (const [name, digAt] of Object.entries({
    a: { 5: 1, 20: 2 },
    b: { 5: 1 },
    flood: { 3: 30, 9: 1, 30: 30 },
  })) {
    scratch.write(`${name}.jsonl`, inputs(digAt));
    scratch.retick("record", "well.ts", "--inputs", `${name}.jsonl`, "-o", `${name}.replay`);
  }
});

test("explain gives sentences, the marked line and the remedy", () => {
  const { status, stdout } = scratch.retick("explain", "a.replay", "b.replay");
  expect(status).toBe(1);
  expect(stdout).toContain("The runs first differ at tick 20: depth is 3 in A and 1 in B");
  expect(stdout).toMatch(/> 6 \| +state\.depth \+=/);
  expect(stdout).toContain("Remedy: ");
  expect(scratch.retick("explain", "a.replay", "--json")).toMatchObject({
    status: 0,
    json: { cause: "none", tick: null },
  });
});

test("explain and blame trace a stranger's replay in the sandbox", () => {
  const { json, stderr } = scratch.retickAsStranger("explain", "a.replay", "b.replay", "--json");
  expect(stderr).toContain("sandbox");
  expect(json).toMatchObject({
    cause: "input",
    tick: 20,
    paths: ["depth"],
    source: { file: "well.ts", line: 6 },
  });
  const blamed = scratch.retickAsStranger("blame", "a.replay", "depth", "--tick", "19", "--json");
  expect(blamed.json).toMatchObject({ tick: 5, oldValue: 0, newValue: 1, source: { line: 6 } });
});

test("why follows a stranger's replay to an input, and prints a tree", () => {
  const { json } = scratch.retickAsStranger("why", "a.replay", "depth", "--tick", "19", "--json");
  expect(json.steps[0]).toMatchObject({ tick: 5, path: "depth", value: 1, source: { line: 6 } });
  expect(json.steps).toContainEqual(expect.objectContaining({ kind: "input", tick: 5 }));
  expect(scratch.retick("why", "a.replay", "depth", "--tick", "19").stdout).toContain("(an input, tick 5,");
});

test("--sim does not let a stranger's code run beside it", () => {
  scratch.write("deeper.ts", GAME.replace("?? 0;", "?? 0; state.depth++;"));
  const args = ["explain", "a.replay", "--sim", "deeper.ts", "--json"];
  expect(scratch.retick(...args).json).toMatchObject({ cause: "code", tick: 1 });
  expect(scratch.retickAsStranger(...args).json).toMatchObject({
    cause: "unknown",
    remedy: expect.stringContaining("--trust"),
  });
});

test("history writes JSON, and CSV without formulas", () => {
  const { values } = scratch.retick("history", "a.replay", "depth", "--json").json;
  expect([values.length, values[20]]).toEqual([41, { tick: 20, value: 3, status: "verified" }]);
  scratch.retick("history", "a.replay", "depth", "note", "--changes", "--to", "5", "-o", "depth.csv");
  expect(scratch.read("depth.csv")).toBe(
    "tick,depth,note,status\r\n0,0,'=1+1,verified\r\n5,1,'=1+1,verified\r\n",
  );
});

test("find tells by its exit code whether a tick was found", () => {
  expect(scratch.retick("find", "a.replay", "depth === 1")).toMatchObject({
    status: 1,
    stdout: "True at 15 ticks:\n5 to 19\n",
  });
  expect(scratch.retick("find", "a.replay", "depth > 9", "--json")).toMatchObject({
    status: 0,
    json: { ticks: [] },
  });
  expect(scratch.retick("find", "a.replay", "depth = 9")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("==="),
  });
});

test("without code, find and history say which ticks they read", () => {
  scratch.retick("record", "well.ts", "--inputs", "a.jsonl", "--no-code", "-o", "bare.replay");
  const found = scratch.retick("find", "bare.replay", "depth === 1");
  expect(found.status).toBe(0);
  expect(found.stdout).toMatch(
    /^Not found in the ticks that were read.*of the 41 ticks from 0 to 40.*--sim/s,
  );
  const { json, stderr } = scratch.retick("history", "bare.replay", "depth", "--json");
  expect(json.searched).toMatchObject({ isComplete: false, remedyCode: "give-code" });
  expect(stderr).toContain("holds no code");
  expect(scratch.retick("find", "a.replay", "depth > 9", "--to", "9").stdout).toBe(
    "True at no tick from 0 to 9.\n",
  );
});

test("fork and shrink write new replays, and never over their input", () => {
  scratch.write("more.jsonl", '{"dig":7}\n{"dig":0}');
  expect(
    scratch.retick("fork", "a.replay", "--tick", "10", "--inputs", "more.jsonl", "-o", "fork.replay").status,
  ).toBe(0);
  expect(scratch.retick("state", "fork.replay", "--json").json).toMatchObject({
    tick: 12,
    state: { depth: 8 },
  });
  expect(scratch.retick("shrink", "flood.replay", "-o", "small.replay", "--json")).toMatchObject({
    status: 0,
    json: { ticks: 2 },
  });
  expect(scratch.retick("shrink", "flood.replay", "-o", "flood.replay").status).toBe(2);
  expect(scratch.retick("shrink", "a.replay", "-o", "none.replay").status).toBe(2);
  expect(existsSync(scratch.path("none.replay"))).toBe(false);
});

test("info and check list what is not hashed, and ask a game in WebAssembly for an inspect", () => {
  const state =
    "memory: new WebAssembly.Memory({ initial: 1 }), lock: new (class { #code = 1; open() { return this.#code; } })(), depth: 0";
  scratch.write(
    "opaque.ts",
    GAME.replace("depth: 0", state).replace("  init", '  snapshots: false, ignore: ["note"],\n  init'),
  );
  expect(scratch.retick("record", "opaque.ts", "--ticks", "5", "-o", "opaque.replay").status).toBe(0);
  const unhashed = [
    { path: "note", kind: "ignored", count: 1 },
    { path: "memory", kind: "webassembly", name: "WebAssembly.Memory", count: 1 },
    { path: "lock", kind: "private", count: 1 },
  ];
  const { status, json } = scratch.retick("check", "opaque.ts", "--ticks", "5", "--json");
  expect([status, json.findings, json.unhashed]).toEqual([0, [], unhashed]);
  expect(scratch.retick("info", "opaque.replay").stdout).toMatch(
    /Not hashed:\n {2}note is ignored\n {2}memory is a WebAssembly.Memory\n {2}lock has #private fields\n.*`inspect`/,
  );
  expect(scratch.retick("verify", "opaque.replay").status).toBe(0);
});

test("check leaves replays that show a finding", () => {
  scratch.write("leaky.ts", `let games = 0;\n${GAME.replace("depth: 0", "depth: games++")}`);
  const { status, json } = scratch.retick(
    "check",
    "leaky.ts",
    "--ticks",
    "20",
    "--replays",
    "found",
    "--json",
  );
  expect([status, json.findings]).toMatchObject([
    1,
    [{ kind: "rerun", tick: 0, paths: ["depth"], source: { line: 5 } }],
  ]);
  const [{ reference, replay }] = json.findings;
  expect(scratch.retick("diff", reference, replay, "--json").json.firstDivergentTick).toBe(0);
});

test.each(enginesHere("jsc", "quickjs"))("check compares with %s", (engine) => {
  const args = ["--ticks", "20", "--engine", engine, "--replays", engine, "--json"];
  expect(scratch.retick("check", "well.ts", ...args)).toMatchObject({ status: 0, json: { findings: [] } });
  scratch.write(
    "wording.ts",
    GAME.replace("state.depth +=", "try { null.x; } catch (error) { state.note = error.message; }\n$&"),
  );
  expect(scratch.retick("check", "wording.ts", ...args).json.findings).toMatchObject([
    { kind: "rerun", tick: 1, paths: ["note"] },
  ]);
});

test("--own-package makes a package's line the one that is reported", () => {
  scratch.write("node_modules/@studio/rules/package.json", '{ "name": "@studio/rules", "main": "index.js" }');
  scratch.write("node_modules/@studio/rules/index.js", "export function hurt(state) {\n  state.hp -= 1;\n}");
  scratch.write(
    "arena.ts",
    `import { hurt } from "@studio/rules";
export default { name: "arena", init: () => ({ hp: 9 }), step(state) { hurt(state); } };`,
  );
  scratch.retick("record", "arena.ts", "--ticks", "2", "-o", "arena.replay");
  const blamed = (...flags: string[]) =>
    scratch.retick("blame", "arena.replay", "hp", "--json", ...flags).json.source;
  expect(blamed()).toMatchObject({ file: "arena.ts", line: 2 });
  expect(blamed("--own-package", "@studio/*")).toMatchObject({
    file: "node_modules/@studio/rules/index.js",
    line: 2,
  });
});

test("check calls the root by a name, and does not name a shared replay after one finding", () => {
  const step = "step(game) { game.hand.sort((a, b) => a > b); }";
  scratch.write(
    "shop.ts",
    `class Game { hand = [2, 1, 3]; }\nexport default { name: "shop", init: () => new Game(), ${step} };`,
  );
  const { findings } = scratch.retick("check", "shop.ts", "--ticks", "3", "--replays", "shop", "--json").json;
  expect(findings).toMatchObject([
    {
      message: expect.stringContaining(
        ": the top-level object is an instance of the unregistered class Game",
      ),
    },
    { kind: "comparator", replay: expect.stringMatching(/1-first-run\.replay$/) },
  ]);
});
