import { blame, loadSimulation, Player, Replay, startRecording, verifyReplay } from "retick";
import { expect, test, vi } from "vitest";
import { Scratch } from "../../cli/testing/scratch.ts";
import { bundleSimulation } from "./index.ts";

const scratch = new Scratch();
vi.stubEnv("RETICK_HOME", scratch.env.RETICK_HOME);

function bundleOf(folder, scripts, hooks, attributes = "") {
  const imports = scripts.map((text, at) => {
    scratch.write(`${folder}/${at}.js`, text);
    return `import "./${at}.js" ${attributes};`;
  });
  const text = `${imports.join("\n")}\nexport default { name: "old", step() {}, ${hooks} };`;
  return bundleSimulation(scratch.write(`${folder}/simulation.js`, text));
}

async function valueOf(folder, scripts, expression, attributes) {
  const bundle = await bundleOf(folder, scripts, `init: () => (${expression})`, attributes);
  return (await loadSimulation(bundle)).init();
}

test("scripts share their names as in a page", async () => {
  const first = `var early = twice(2), { a, b = 2 } = { a: 1 }
    function twice(n) { return n * 2; }
    [1].forEach(function (n) { implicit = n; });
    for (var key in { k: 1 }) if (key) var nested = 010;
    let lexical = 5; class Ship {}
    function Map() { this.isOwn = true; }
    (function () { this.fromThis = 6; })();
    this.fromTop = window.early + 1; window.fromWindow = 7;`;
  const second = `var early; lexical++; fromWindow++; function late() { return window["twice"](lexical); }`;
  const expression = `[early, a, b, implicit, nested, late(), Ship.name, twice.name, new Map().isOwn,
    fromThis, fromTop, globalThis.fromWindow, "lexical" in globalThis]`;
  const expected = [4, 1, 2, 1, 8, 12, "Ship", "twice", true, 6, 5, 8, false];
  expect(await valueOf("page", [first, second], expression)).toEqual(expected);
  expect(new Map().isOwn).toBeUndefined();
});

test("files that need no global scope keep their names to themselves", async () => {
  const scripts = [1, 2].map((n) => `const own = ${n}; globalThis.read${n} = () => own;`);
  expect(await valueOf("modules", scripts, "[read1(), read2()]")).toEqual([1, 2]);
});

test("a file that could be CommonJS is a script if its import says so", async () => {
  const script = `var Lib = { n: 3 }; if (typeof module !== "undefined") module.exports = require("absent");`;
  expect(await valueOf("umd", [script], "Lib.n", 'with { type: "script" }')).toBe(3);
});

test("a `with` statement is refused with its line", async () => {
  await expect(bundleOf("with", ["x = 1;\nwith (Math) y = PI;"], "init: () => y")).rejects.toThrow(/0\.js:2/);
});

test("a game of scripts goes back by checkpoints, beside the live one, and gives its lines", async () => {
  const scripts = [
    "var stepCount = 0;\nfunction newGame() { score = 0; }",
    "function update() {\n  globalThis.__retickSteps++;\n  if (++stepCount % 3 == 0) score += stepCount;\n}",
  ];
  const hooks = `snapshots: false, init: () => void newGame(), step: () => void update(), inspect: () => ({ score })`;
  globalThis.__retickSteps = 0;
  const run = await startRecording(await loadSimulation(await bundleOf("game", scripts, hooks)));
  while (run.tick < 2000) run.step();
  const replay = await Replay.open(run.bytes());
  const player = await Player.open(replay);
  for (const tick of [2000, 1000, 1990]) await player.seek(tick);
  globalThis.__retickSteps = 0;
  expect(await player.seek(1500)).toMatchObject({ status: "verified", shown: { data: { score: 375_750 } } });
  expect(globalThis.__retickSteps).toBeLessThan(300);
  run.step();
  expect(await verifyReplay(await Replay.open(run.bytes()))).toMatchObject({ ok: true });
  expect((await blame(replay, "score", 30)).source).toMatchObject({ file: "1.js", line: 3 });
});
