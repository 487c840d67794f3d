import { spawnSync } from "node:child_process";
import { beforeAll, expect, test } from "vitest";
import { lacks } from "../../scripts/setup/test-needs.mjs";
import { COMMANDS } from "../commands/index.ts";
import { RETICK, Scratch } from "../testing/scratch.ts";
import { walker } from "../testing/simulations.ts";
import { progressLine } from "./progress.ts";

const scratch = new Scratch();
const HOSTILE = "\x1b]0;title\x07\x9b2J\r\u202e\nComplete   forged";

function shell(script: string): string {
  const options = { cwd: scratch.folder, env: scratch.env, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  const { stdout, stderr } = spawnSync("sh", ["-c", script, process.execPath, RETICK], options);
  return stdout + stderr;
}

beforeAll(() => {
  const step = `state[${JSON.stringify(HOSTILE)}] = ${JSON.stringify(HOSTILE)}; state.cells = Array(200_000).fill(tick);`;
  scratch.write("sim.ts", walker({ name: HOSTILE, step }));
  scratch.write("empty.json", "\uFEFF\r\n");
  scratch.retick("record", "sim.ts", "--ticks", "2", "-o", "run");
});

test.each(COMMANDS.map(({ name }) => name))("%s has help with an example, --json and -o", (name) => {
  const { status, stdout } = scratch.retick(name, "--help");
  expect(status).toBe(0);
  for (const part of [`\n  retick ${name} `, "--json", "-o, --output"]) expect(stdout).toContain(part);
});

test.each([
  [[], "Usage: retick"],
  [["recrod"], "Did you mean record?"],
  [["record", "sim.ts"], "required option '-o"],
  [["record", "sim.ts", "-o", "x", "--ticks", "1.5"], "Give a whole number"],
  [["record", "sim.ts", "-o", "no/x"], "its folder does not exist"],
  [["record", "sim.ts", "-o", "x", "--inputs", "sim.ts"], "sim.ts, line 1: expected a value"],
  [["info", "none"], "Cannot read none: it does not exist"],
  [["info", "."], "it is a folder"],
  [["info", "sim.ts"], "sim.ts: "],
  [["state", "run", "--tick", "3"], "has ticks 0 to 2"],
  [["state", "run", "--path", "unit"], "units"],
  [["diff", "run", "run", "--format", "xml"], "text, json, patch, csv, html"],
  [["diff", "run", "run", "--format", "csv", "--json"], "cannot be used together"],
  [["history", "run", "x", "--format", "csv", "--json"], "cannot be used together"],
  [["record", "sim.ts", "-o", "x", "--config", "empty.json"], "empty.json is empty"],
])("retick %j is trouble, with a message and no stack", (args, message) => {
  const { status, stdout, stderr } = scratch.retick(...args);
  expect([status, stdout, stderr]).toEqual([2, "", expect.stringContaining(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("a replay's text cannot act on the terminal or forge a line, and JSON keeps it", () => {
  for (const command of ["info", "state"]) {
    const { stdout } = scratch.retick(command, "run");
    expect(stdout).toContain("\\u001b]0;title");
    expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(stdout).not.toContain("\nComplete   forged");
  }
  expect(scratch.retick("info", "run", "--json").json.name).toBe(HOSTILE);
});

test("a state that does not match its hash says so", () => {
  scratch.write("other.ts", walker());
  const { status, json } = scratch.retick("state", "run", "--tick", "1", "--sim", "other.ts", "--json");
  expect([status, json.status, json.engine]).toEqual([1, "mismatch", "v8"]);
});

test.skipIf(lacks("posix"))("long output survives a slow reader, and one that leaves early", () => {
  expect(JSON.parse(shell('"$0" "$1" state run --json | (sleep 2; cat)')).state.cells).toHaveLength(200_000);
  expect(shell('"$0" "$1" state run --json | head -n 1')).toBe("{\n");
});

test.skipIf(lacks("posix"))("a replay can come through a pipe, also for a job in another thread", () => {
  expect(JSON.parse(shell('cat run | "$0" "$1" info /dev/stdin --json')).ticks).toBe(2);
  const inSandbox =
    'cat run | RETICK_HOME=.stranger "$0" "$1" state /dev/stdin --tick 1 --path x --json 2>/dev/null';
  expect(JSON.parse(shell(inSandbox))).toMatchObject({ engine: "quickjs", status: "verified" });
});

test("the progress bar shows the share done and the time left", () => {
  expect(progressLine("Recording", 1, 4, 2000)).toBe(
    `Recording ${"█".repeat(6)}${"░".repeat(18)}  25%  6 s left`,
  );
});
