import { existsSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { type CommandResult, Scratch } from "../testing/scratch.ts";
import { walker } from "../testing/simulations.ts";

const scratch = new Scratch();
const lineOf = (tick: number, hp = 10): string =>
  `{"tick":${tick},"state":{"units":[{"uid":"é","hp":${hp * 2 ** 32}}],"seed":${2n ** 64n - BigInt(tick)}}}\r\n`;

let imported: CommandResult;

beforeAll(() => {
  // As PowerShell saves it, and cut by a crash within a character.
  const text = `\uFEFF${lineOf(100)}${lineOf(101)}\r\n${lineOf(200, 7)}{"tick":201,"sta`;
  scratch.write("run.jsonl", Buffer.from(text, "utf16le").subarray(0, -1));
  scratch.write("walker.ts", walker());
  imported = scratch.retick(..."import run.jsonl --fixed **.hp --key uid -o run.replay --json".split(" "));
});

test("imports a dump, whose states the other commands read", () => {
  expect(imported.status).toBe(0);
  expect(imported.json).toMatchObject({ file: "run.replay", ticks: 3, firstTick: 100, lastTick: 200 });
  expect(imported.stderr).toContain("run.jsonl, line 5: the last line is cut off");
  expect(scratch.retick("info", "run.replay", "--json").json).toMatchObject({
    ticks: 3,
    complete: true,
    imported: { fixed: ["**.hp"], missingTicks: 98 },
  });
  expect(scratch.retick("state", "run.replay", "--path", "seed").stdout).toContain("18446744073709551416n");
  expect(scratch.retick("history", "run.replay", 'units[uid="é"].hp', "--json").json.values).toMatchObject([
    { tick: 100, value: 10 },
    { tick: 101, value: 10 },
    { tick: 200, value: 7 },
  ]);
});

test.each([
  ["state run.replay --tick 150", "The dump lacks tick 150. The nearest states are at ticks 101 and 200."],
  ["verify run.replay --sim walker.ts", "imported from a dump"],
  ["fork run.replay --tick 100 -o fork.replay", "imported from a dump"],
  ["info run.jsonl", "`retick import DUMP -o run.replay`"],
])("retick %s is refused", (command, message) => {
  expect(scratch.retick(...command.split(" "))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test("a bad line is named, and leaves no replay", () => {
  scratch.write("bad.jsonl", Array.from({ length: 5000 }, (_, tick) => lineOf(tick)).join("") + lineOf(7));
  expect(scratch.retick("import", "bad.jsonl", "-o", "bad.replay")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("bad.jsonl, line 5001: tick 7 is out of order"),
  });
  expect(existsSync(scratch.path("bad.replay"))).toBe(false);
});
