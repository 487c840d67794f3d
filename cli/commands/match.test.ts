import { copyFileSync, mkdirSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { Scratch } from "../testing/scratch.ts";

const scratch = new Scratch();

const GAME = `import { defineSimulation } from "retick";
export default defineSimulation({
  name: "tally",
  init: () => ({ total: 0, mood: 0 }),
  step(state, { input }) {
    state.total += input.add;
    state.mood = input.mood;
  },
});
`;

function record(file: string, inputAt: (tick: number) => object, seed = 7) {
  const inputs = Array.from({ length: 200 }, (_, at) => ({
    add: 1 + ((at * at) % 7),
    mood: 0,
    ...inputAt(at + 1),
  }));
  scratch.write("inputs.json", JSON.stringify(inputs));
  const { stderr, status } = scratch.retick(
    "record",
    "game.ts",
    "--seed",
    `${seed}`,
    "--inputs",
    "inputs.json",
    "-o",
    file,
  );
  expect(status, stderr).toBe(0);
}

beforeAll(() => {
  scratch.write("game.ts", GAME);
  mkdirSync(scratch.path("match"));
  record("match/server.replay", () => ({}));
  for (const peer of ["p1", "p2", "p4"])
    copyFileSync(scratch.path("match/server.replay"), scratch.path(`match/${peer}.replay`));
  record("match/p3.replay", (tick) => (tick === 140 ? { add: 0 } : {}));
  record("moody.replay", (tick) => (tick >= 50 ? { mood: 1 } : {}));
  record("yesterday.replay", (tick) => ({ add: 10 + (tick % 5) }), 8);
  scratch.write("empty.replay", "");
}, 120_000);

it("explains a folder: who left, when, why and at which line", () => {
  const { status, stdout } = scratch.retick("explain", "match");
  expect(stdout).toMatch(
    /^p3 diverged from the other four at tick 140\.\nThe cause is the input of tick 140/,
  );
  expect(stdout).toContain("game.ts:6");
  expect(status).toBe(1);
});

it("gives each split as JSON, also from the sandbox, and names each file that it left out", () => {
  const files = ["match", "match/p1.replay", "moody.replay", "yesterday.replay", "empty.replay"];
  const { json } = scratch.retickAsStranger("explain", ...files, "--json");
  expect(json.splits).toMatchObject([
    { tick: 50, files: ["moody.replay"], cause: "input" },
    { tick: 140, files: [expect.stringMatching(/^match.p3\.replay$/)], cause: "input" },
  ]);
  expect(json.splits.map(({ culprits }) => culprits[0].line)).toEqual([7, 6]);
  expect(json.splits[1].others).toHaveLength(4);
  expect(json).toMatchObject({ otherMatch: ["yesterday.replay"], unopened: [{ file: "empty.replay" }] });
});

it("exits with 0 only where every file was compared and agrees", () => {
  const sound = ["match/p1.replay", "match/p2.replay", "match/server.replay"];
  expect(scratch.retick("explain", ...sound)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("The three runs agree from tick 0 to 200"),
  });
  expect(scratch.retick("explain", ...sound, "empty.replay")).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("cannot be opened: empty.replay"),
  });
  expect(scratch.retick("diff", ...sound, "yesterday.replay")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("yesterday is from another match"),
  });
});

it("gives two files their one split", () => {
  expect(scratch.retick("explain", "match/p1.replay", "moody.replay", "--json").json).toMatchObject({
    tick: 50,
    splits: [{ tick: 50, files: ["moody.replay"], cause: "input" }],
  });
});

it("diffs the first split that the options do not hide", () => {
  const { status, json, stderr } = scratch.retick(
    "diff",
    "match",
    "moody.replay",
    "--ignore",
    "mood",
    "--json",
  );
  expect(json).toMatchObject({ tick: 140, changes: [{ path: "total" }] });
  expect(stderr).toContain("moody diverged from the other five at tick 50.");
  expect(stderr).toMatch(/This is the diff of match.p1\.replay and match.p3\.replay/);
  expect(status).toBe(1);
});

it("takes the newest match of a collector's folder, and all the files of a folder for each peer", () => {
  const copy = (from: string, to: string, ageSeconds = 0) => {
    mkdirSync(dirname(scratch.path(to)), { recursive: true });
    copyFileSync(scratch.path(`match/${from}.replay`), scratch.path(to));
    utimesSync(scratch.path(to), 1e9, 1e9 - ageSeconds);
  };
  for (const peer of ["p1", "p2", "p4"]) copy(peer, `collected/old/${peer}.replay`, 60);
  for (const peer of ["p1", "p3"]) copy(peer, `collected/new/${peer}.replay`);
  expect(scratch.retick("explain", "collected")).toMatchObject({
    stdout: expect.stringMatching(/^p3 diverged from p1 at tick 140\. It is a tie/),
    stderr: expect.stringContaining("collected contains 2 matches. Retick opened the newest, new."),
  });
  for (const peer of ["p1", "p2", "p3"]) copy(peer, `by-peer/${peer}/run.replay`);
  expect(scratch.retick("diff", "by-peer").stderr).toContain(
    "p3/run diverged from the other two at tick 140.",
  );
});
