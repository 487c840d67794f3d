import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, linkSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { enginesHere } from "../../scripts/setup/test-needs.mjs";
import { RETICK, Scratch } from "../testing/scratch.ts";
import { inputLines, walker } from "../testing/simulations.ts";

const scratch = new Scratch();
scratch.write("walker.ts", walker());
scratch.write("keys.jsonl", inputLines(1, 2, 4));
const stateOf = (file: string, ...args: string[]): unknown =>
  scratch.retick("state", file, "--json", ...args).json.state;

test("records a seed, a config and inputs, in files as Windows saves them", () => {
  scratch.write("ma config é.json", Buffer.from('\uFEFF{\r\n"start": 100\r\n}', "utf16le"));
  const options = [
    "--seed",
    "18446744073709551615",
    "--config",
    "ma config é.json",
    "--inputs",
    "keys.jsonl",
  ];
  expect(scratch.retick("record", "walker.ts", ...options, "-o", "a é.replay", "--json").json).toMatchObject({
    ticks: 3,
  });
  expect(stateOf("a é.replay", "--tick", "1", "--path", "x")).toBe(101);
  expect(scratch.retick("state", "a é.replay", "--path", "seed").stdout).toContain("18446744073709551615n");
  expect(scratch.retick("info", "a é.replay", "--json").json).toMatchObject({
    name: "walker",
    ticks: 3,
    complete: true,
  });
});

test("the bot plays where the inputs end", () => {
  scratch.write("bot.ts", walker({ keys: "bot: () => ({ dx: 10 })," }));
  const { stderr } = scratch.retick(
    "record",
    "bot.ts",
    "--inputs",
    "keys.jsonl",
    "--ticks",
    "5",
    "-o",
    "bot.replay",
  );
  expect(stderr).toContain("The inputs end at tick 3");
  expect(stateOf("bot.replay", "--path", "x")).toBe(27);
});

test("a step that throws for want of an input is told where inputs come from", () => {
  scratch.write("keyed.ts", walker({ step: "state.x = input.keys.length;" }));
  expect(scratch.retick("record", "keyed.ts", "-o", "keyed.replay").stderr).toMatch(/no `bot`.*--inputs/);
});

test.each(enginesHere("v8", "jsc", "quickjs"))(
  "on %s, assets are found and a step that throws names its line",
  (engine) => {
    const step = `state.x = ctx.assetText("level.txt") + ctx.assetText("extra");
    if (input.dx === 4) input.no.such();`;
    scratch.write("game/throws.ts", walker({ step }));
    scratch.write("game/level.txt", "forest");
    scratch.write("elsewhere.txt", " at night");
    const file = `${engine}.replay`;
    const options = ["--inputs", "keys.jsonl", "--asset", "extra=elsewhere.txt", "--engine", engine];
    const { status, stderr } = scratch.retick("record", "game/throws.ts", ...options, "-o", file);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/tick 3 threw TypeError.*\n.*throws\.ts:7:/)]);
    expect(scratch.retick("info", file, "--json").json).toMatchObject({ ticks: 2, failure: { tick: 3 } });
    expect(stateOf(file, "--path", "x")).toBe("forest at night");
  },
);

test("what a simulation prints stays out of standard output", () => {
  const step =
    'console.log("a"); console.table([1]); process.stdout.write("\\x1b[2J"); setInterval(() => {}, 1);';
  scratch.write("noisy.ts", walker({ top: 'console.info("loading");', step }));
  const recorded = scratch.retick("record", "noisy.ts", "--ticks", "2", "-o", "noisy.replay", "--json");
  expect([recorded.json.ticks, recorded.stderr]).toEqual([2, expect.stringContaining("\\u001b[2J")]);
  expect(scratch.retick("verify", "noisy.replay", "a é.replay", "--json").json.ok).toBe(true);
});

test("kill -9 leaves a replay that opens and verifies", async () => {
  const args = [RETICK, "record", "walker.ts", "--ticks", "1000000000", "-o", "killed.replay"];
  const child = spawn(process.execPath, args, { cwd: scratch.folder, env: scratch.env, stdio: "ignore" });
  const hasTicks = (): void => expect(statSync(scratch.path("killed.replay")).size).toBeGreaterThan(60_000);
  await vi.waitFor(hasTicks, { timeout: 120_000, interval: 10 }).finally(() => child.kill("SIGKILL"));
  await once(child, "exit");
  const { complete, ticks } = scratch.retick("info", "killed.replay", "--json").json;
  expect([complete, ticks > 60]).toEqual([false, true]);
  expect(scratch.retick("verify", "killed.replay", "--json").json).toMatchObject({ ok: true, ticks });
});

describe("no file is lost", () => {
  test.each([
    ["a syntax error", { step: "let = ;" }, /bad\.ts:6:/],
    ["an async step", { step: "return Promise.resolve();" }, /promise|async/i],
    ["a module that throws", { top: "null.x;" }, /modules loaded.*bad\.ts:1:/],
    ["a bot that throws", { keys: "bot: () => null.x," }, /bot.*bad\.ts:3:/],
    ["a setup that never ends", { keys: "setup: () => new Promise(() => {})," }, /nothing will resolve/],
    ["a missing asset", { keys: 'setup: (ctx) => ctx.asset("none.bin"),' }, /none\.bin/],
  ])("on %s", (_, parts, message) => {
    scratch.write("bad.ts", walker(parts));
    scratch.write("old/run.replay", "precious");
    const { status, stdout, stderr } = scratch.retick("record", "bad.ts", "-o", "old/run.replay");
    expect([status, stdout, stderr]).toEqual([2, "", expect.stringMatching(message)]);
    expect([scratch.read("old/run.replay"), readdirSync(scratch.path("old"))]).toEqual([
      "precious",
      ["run.replay"],
    ]);
  });

  test("a recording that has to stop keeps its ticks, beside any older file", () => {
    scratch.write("stops.ts", walker({ step: "if (tick === 200) state.big = 1n << 10_000_000n;" }));
    scratch.write("kept/old.replay", "precious");
    for (const output of ["kept/new.replay", "kept/old.replay"]) {
      const { status, stderr, json } = scratch.retick("record", "stops.ts", "-o", output, "--json");
      expect([status, stderr, json.ticks]).toEqual([2, expect.stringMatching(/Tick 200: .*big/), 199]);
      expect(scratch.retick("verify", json.file, "--json").json).toMatchObject({ ok: true, ticks: 199 });
    }
    expect([scratch.read("kept/old.replay"), readdirSync(scratch.path("kept"))]).toEqual([
      "precious",
      ["new.replay", expect.stringMatching(/^old-stopped-.*\.replay$/), "old.replay"],
    ]);
  });

  test("a failure leaves no new file behind", () => {
    scratch.write("early.ts", walker({ top: "null.x;" }));
    expect(scratch.retick("record", "early.ts", "-o", "never.replay").status).toBe(2);
    expect(existsSync(scratch.path("never.replay"))).toBe(false);
  });

  test("the output is never an input, by any name", () => {
    scratch.write("own/part.ts", "export const part = 1;");
    scratch.write("own/level.txt", "forest");
    scratch.write("own/sim.ts", walker({ top: 'import "./part.ts";', step: 'ctx.asset("level.txt");' }));
    symlinkSync("keys.jsonl", scratch.path("soft"));
    linkSync(scratch.path("keys.jsonl"), scratch.path("hard"));
    for (const output of ["own/../own/sim.ts", "own/part.ts", "own/level.txt", "soft", "hard"]) {
      const before = scratch.read(output);
      const { status, stderr } = scratch.retick(
        "record",
        "own/sim.ts",
        "--inputs",
        "keys.jsonl",
        "-o",
        output,
      );
      expect([status, stderr, scratch.read(output)]).toEqual([
        2,
        expect.stringContaining("would overwrite"),
        before,
      ]);
    }
  });

  test("an output that is a link stays one", () => {
    symlinkSync(scratch.write("target.replay", "old"), scratch.path("link.replay"));
    scratch.retick("record", "walker.ts", "--ticks", "2", "-o", "link.replay");
    expect(lstatSync(scratch.path("link.replay")).isSymbolicLink()).toBe(true);
    expect(scratch.retick("info", "target.replay", "--json").json.ticks).toBe(2);
  });
});

test("an error in `setup` or `init` names its line", () => {
  scratch.write("early.ts", walker({ keys: 'setup() { throw new Error("no level"); },' }));
  const { status, stderr } = scratch.retick("record", "early.ts", "-o", "early.replay");
  expect([status, stderr]).toEqual([2, expect.stringMatching(/no level \(early\.ts:3:/)]);
});

test("a game that replaces Math.random leaves it alone for the next replay", () => {
  scratch.write(
    "own.ts",
    walker({ top: "let n = 0; Math.random = () => n++;", step: "state.x = Math.random();" }),
  );
  scratch.write("plain.ts", walker({ step: "state.x = Math.random();" }));
  for (const name of ["own", "plain"])
    scratch.retick("record", `${name}.ts`, "--ticks", "5", "-o", `${name}.replay`);
  expect(scratch.retick("verify", "own.replay", "plain.replay", "--jobs", "1", "--json").json.passed).toBe(2);
});

test("runs differ if only one of them threw", () => {
  scratch.write("fragile.ts", walker({ step: 'if (input?.dx === 4) throw new Error("too far");' }));
  scratch.retick("record", "fragile.ts", "--inputs", "keys.jsonl", "-o", "threw.replay");
  scratch.write("gentle.jsonl", inputLines(1, 2, 3));
  scratch.retick("record", "fragile.ts", "--inputs", "gentle.jsonl", "-o", "went-on.replay");
  expect(scratch.retick("diff", "threw.replay", "went-on.replay").status).toBe(1);
  expect(scratch.retick("diff", "threw.replay", "threw.replay").status).toBe(0);
});
