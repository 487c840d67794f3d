import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { applyPatch } from "fast-json-patch";
import { beforeAll, expect, test } from "vitest";
import { Scratch } from "../testing/scratch.ts";
import { inputLines, walker } from "../testing/simulations.ts";

const scratch = new Scratch();

function record(name: string, steps: number[], ...options: string[]): void {
  scratch.write("keys.jsonl", inputLines(...steps));
  expect(scratch.retick("record", "walker.ts", "--inputs", "keys.jsonl", "-o", name, ...options).status).toBe(
    0,
  );
}

beforeAll(() => {
  scratch.write("walker.ts", walker({ step: "if (input.dx === 9) state.units[0].hp--;" }));
  record("a", [1, 1, 1, 1, 1, 1]);
  record("b", [1, 1.5, 0.5, 1, 9, 1]);
  record("short", [1, 1, 1]);
});

test("shows the first tick that differs, though the runs then meet again", () => {
  const { status, json } = scratch.retick("diff", "a", "b", "--json");
  expect(status).toBe(1);
  expect(json).toMatchObject({
    tick: 2,
    firstDivergentTick: 2,
    changes: [{ path: "x", kind: "changed", a: 2, b: 2.5 }],
  });
  const met = scratch.retick("diff", "a", "b", "--tick", "3", "--json");
  expect([met.status, met.json.changes, met.json.firstDivergentTick]).toEqual([0, [], 2]);
});

test("a build that the other replay holds is not called missing", () => {
  record("bare", [1, 2, 1, 1, 1, 1], "--no-code");
  const { json, stderr } = scratch.retick("diff", "a", "bare", "--json");
  expect(json.changes).toMatchObject([{ path: "x", a: 2, b: 3 }]);
  expect(stderr).not.toContain("was not found");
});

test("a tolerance or an ignored path leads on to the first difference that counts", () => {
  expect(scratch.retick("diff", "a", "b", "--tolerance", "0.6", "--json").json).toMatchObject({ tick: 5 });
  const { changes } = scratch.retick("diff", "a", "b", "--ignore", "x", "--json").json;
  expect(changes).toMatchObject([{ path: "units[id=7].hp", a: 10, b: 9 }]);
  const { status, stdout } = scratch.retick("diff", "a", "b", "--ignore", "x", "--ignore", "units");
  expect([status, stdout]).toEqual([0, expect.stringContaining("within the tolerance or ignored")]);
});

test("damage that shows only while comparing names its file", () => {
  const bytes = readFileSync(scratch.path("b"));
  // Inside the code chunk, which opening does not read.
  bytes[2000] ^= 1;
  scratch.write("flipped", bytes);
  const { status, stderr } = scratch.retick("diff", "a", "flipped");
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: flipped: The replay is damaged in/)]);
});

test("the patch turns A's state into B's", () => {
  const [a, b] = ["a", "b"].map((file) => scratch.retick("state", file, "--tick", "6", "--json").json.state);
  const patch = scratch.retick("diff", "a", "b", "--tick", "6", "--format", "patch").json;
  expect(applyPatch(a, patch, true).newDocument).toEqual(b);
});

test("the ending of -o picks the format, and -o is never an input", () => {
  expect(scratch.retick("diff", "a", "b", "-o", "out.html").stdout).toBe("");
  expect(scratch.read("out.html")).toMatch(/^<!doctype html>/i);
  expect(scratch.retick("diff", "a", "b", "-o", "./b")).toMatchObject({ status: 2, stdout: "" });
});

test("runs of different lengths compare over the ticks that both have", () => {
  const { status, json } = scratch.retick("diff", "a", "short", "--json");
  expect([status, json.tick, json.firstDivergentTick]).toEqual([0, 3, null]);
  expect(json.notices.join()).toContain("differ in length");
  expect(scratch.retick("diff", "a", "short", "--tick", "5").stderr).toContain("short has ticks 0 to 3");
});

test("runs of different builds each run their own code", () => {
  scratch.write("changed.ts", walker({ step: "if (tick === 4) state.units.pop();" }));
  scratch.write("keys.jsonl", inputLines(1, 1, 1, 1, 1));
  scratch.retick("record", "changed.ts", "--inputs", "keys.jsonl", "-o", "changed");
  const { json } = scratch.retick("diff", "a", "changed", "--json");
  expect(json).toMatchObject({ tick: 4, changes: [{ kind: "removed" }], b: { status: "verified" } });
});

test("sparse hashes still give the exact tick", () => {
  record("thin-a", [1, 1, 1, 1, 1, 1], "--hash-every", "3");
  record("thin-b", [1, 1, 1, 2, 1, 1], "--hash-every", "3");
  expect(scratch.retick("diff", "thin-a", "thin-b", "--json").json).toMatchObject({
    tick: 4,
    firstDivergentTick: 4,
  });
});

test("without code, the hashes give the tick and a stored state the fields", () => {
  record("bare-a", [1, 1, 1, 1, 1], "--no-code", "--keyframe-every", "4");
  record("bare-b", [1, 2, 1, 1, 1], "--no-code", "--keyframe-every", "4");
  const { status, json } = scratch.retick("diff", "bare-a", "bare-b", "--json");
  expect([status, json.firstDivergentTick, json.tick, json.changes.length]).toEqual([1, 2, 4, 1]);
  expect(scratch.retick("diff", "bare-a", "bare-b", "--sim", "walker.ts", "--json").json.tick).toBe(2);
});

test("runs that differ are never called the same because a re-simulation hides it", () => {
  scratch.write("deaf.ts", walker({ step: "state.x = tick;" }));
  const { status, json, stderr } = scratch.retick("diff", "a", "b", "--sim", "deaf.ts", "--json");
  expect(stderr).toMatch(/`retick explain` says why the re-simulation does not match the recording\.\n$/);
  expect([status, json.changes, json.b.status]).toEqual([1, [], "mismatch"]);
});

test("runs that differ in ticks that were never confirmed are undecided", () => {
  const folder = fileURLToPath(new URL("../../sim-core/src/operations/testing/release-1", import.meta.url));
  const filesOf = (length) => [1, 2].map((add) => `${folder}/rolled-back-${length}-${add}.replay`);
  const { status, stdout } = scratch.retick("diff", ...filesOf("short"));
  expect([status, stdout]).toEqual([2, expect.stringContaining("unconfirmed ticks differ from tick 1 on")]);
  expect(stdout).not.toContain("No changes");
  expect(scratch.retick("explain", ...filesOf("short")).status).toBe(2);
  expect(scratch.retick("diff", ...filesOf("long")).status).toBe(1);
});

test("comparing nothing is an error", () => {
  record("third", [1, 1, 1, 1], "--no-code", "--hash-every", "3");
  record("fifth", [2, 2, 2, 2, 2, 2], "--no-code", "--hash-every", "5");
  expect(scratch.retick("diff", "third", "fifth")).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/Nothing was compared.*--sim/),
  });
});
