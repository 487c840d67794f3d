import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { Scratch } from "../testing/scratch.ts";
import { inputLines, walker } from "../testing/simulations.ts";

const scratch = new Scratch();
const filesOf = ({ results }: { results: { file: string }[] }): string[] => results.map(({ file }) => file);

beforeAll(() => {
  scratch.write("walker.ts", walker({ keys: "invariants: { near: (state) => state.x < 8 }," }));
  scratch.write("changed.ts", walker({ step: "if (input.dx === 3 && tick === 2) state.x++;" }));
  scratch.write("suite/deep/notes.txt", "not a replay");
  for (const [name, dx] of [
    ["one", 1],
    ["two <&>", 3],
    ["deep/three", 2],
  ] as const) {
    scratch.write("keys.jsonl", inputLines(dx, dx, dx));
    scratch.retick("record", "walker.ts", "--inputs", "keys.jsonl", "-o", `suite/${name}.replay`);
  }
});

test("verifies a folder, and reports a broken invariant without failing", () => {
  const { status, stdout } = scratch.retick("verify", "suite");
  expect([status, stdout]).toEqual([0, expect.stringContaining("3 of 3 replays passed; 9 ticks verified.")]);
  expect(stdout).toContain('The invariant "near" breaks at tick 3.');
  expect(scratch.retick("verify", "suite", "--invariants").status).toBe(1);
});

test("changed code fails at its tick, in JSON and in JUnit", () => {
  const { status, json } = scratch.retick(
    "verify",
    "suite",
    "--sim",
    "changed.ts",
    "--junit",
    "reports/out.xml",
    "--json",
  );
  expect([status, json.passed, json.results[2].mismatchTick]).toEqual([1, 2, 2]);
  expect(scratch.read("reports/out.xml")).toContain('tests="3" failures="1" errors="0"');
  expect(scratch.read("reports/out.xml")).toMatch(
    /name="suite\/two &#60;&#38;&#62;.replay".*\n.*<failure message=".* tick 2/,
  );
});

test("shards share the files out", () => {
  const shards = ["1/2", "2/2"].map((shard) =>
    filesOf(scratch.retick("verify", "suite", "--shard", shard, "--json").json),
  );
  expect(shards).toEqual([["suite/deep/three.replay", "suite/two <&>.replay"], ["suite/one.replay"]]);
  expect(scratch.retick("verify", "suite", "--shard", "0/2").status).toBe(2);
});

test("verifying no ticks is a failure", () => {
  scratch.write("empty/notes.txt", "");
  scratch.retick("record", "walker.ts", "--ticks", "0", "-o", "zero.replay");
  const statuses = [["empty"], ["suite", "--shard", "4/4"], ["zero.replay"]].map(
    (args) => scratch.retick("verify", ...args).status,
  );
  expect(statuses).toEqual([2, 2, 1]);
});

test("a flipped bit is trouble, and the other files are still verified", () => {
  const bytes = readFileSync(scratch.path("suite/one.replay"));
  bytes[bytes.length - 3] ^= 1;
  scratch.write("flipped.replay", bytes);
  const { status, json } = scratch.retick("verify", "flipped.replay", "suite", "--json");
  expect([status, json.errors, json.passed]).toEqual([2, 1, 3]);
  const [line] = scratch.retick("verify", "flipped.replay", "suite").stdout.split("\n");
  expect(line).toMatch(/^ERROR flipped\.replay: The replay is damaged.*may be lost/);
});

test("a recorded crash passes on its own code, and fails with --sim until it is mended", () => {
  scratch.write("crash.ts", walker({ step: 'if (tick === 3) throw new Error("crash");' }));
  scratch.retick("record", "crash.ts", "-o", "crash.replay");
  const statuses = [[], ["--sim", "crash.ts"], ["--sim", "walker.ts"]].map(
    (args) => scratch.retick("verify", "crash.replay", ...args).status,
  );
  expect(statuses).toEqual([0, 1, 0]);
});

test("--time-limit ends a hang in the user's own code", () => {
  scratch.write("hang.ts", walker({ step: "for (;;);" }));
  const { status, stderr } = scratch.retick(
    "verify",
    "suite/one.replay",
    "--sim",
    "hang.ts",
    "--time-limit",
    "1",
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining("time limit")]);
});

test("a replay's text stays text in the JUnit report", () => {
  const text = '"/></failure><forged a="&amp;]]>\x00\x1b\ud800\uffff';
  scratch.write("markup.ts", walker({ step: `throw new Error(${JSON.stringify(text)});` }));
  scratch.retick("verify", "suite/one.replay", "--sim", "markup.ts", "--junit", "markup.xml");
  const xml = scratch.read("markup.xml");
  expect(xml.match(/<\/?\w+/g)!.join(" ")).toBe(
    "<testsuites <testsuite <testcase <failure </failure </testcase </testsuite </testsuites",
  );
  expect(xml).toContain("&#60;forged a=&#34;&#38;amp;]]&#62;\\u0000\\u001b");
  expect(xml).not.toMatch(/[^\n -\ufffd]/);
});

test("the JUnit report never replaces a replay", () => {
  expect(scratch.retick("verify", "suite", "--junit", "suite/one.replay").stderr).toContain(
    "would overwrite",
  );
});
