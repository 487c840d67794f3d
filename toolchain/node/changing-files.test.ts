import { randomBytes } from "node:crypto";
import { appendFileSync, chmodSync, copyFileSync, lstatSync, readFileSync, renameSync } from "node:fs";
import { rmSync, statSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { Player, startRecording } from "retick";
import { describe, expect, test } from "vitest";
import { lacks } from "../../scripts/setup/test-needs.mjs";
import { Scratch } from "../../cli/testing/scratch.ts";
import { borrowFile, shareFile } from "./file-source.ts";
import { fileSink, openFileSource } from "./index.ts";

const scratch = new Scratch();
const CHANGED = /run\.replay was changed or cut short while open\. Open it again\.$/;
const code = { name: "echo", init: () => ({ x: 0 }), step: (state, { input }) => void (state.x = input) };

/** Runs that differ only at tick 10,000 give files of one size, with the same start and end. */
async function recordTo(path, middleInput) {
  const run = await startRecording(code, { sink: fileSink(path), keyframeEvery: 600 });
  while (run.tick < 20_000) run.step(run.tick === 9999 ? middleInput : 1);
  await run.finish();
  return path;
}

describe("a replay that is open in a Player", async () => {
  const path = scratch.path("run.replay");
  const [older, newer] = [await recordTo(scratch.path("a"), 2), await recordTo(scratch.path("b"), 3)];

  async function stateAfter(change) {
    copyFileSync(older, path);
    const source = openFileSource(path);
    const player = await Player.open(source, { code });
    await change();
    const { status } = await player.seek(10_000).finally(source.close);
    return [status, player.state.x];
  }

  test.each([
    ["recorded anew", () => recordTo(path, 3)],
    ["replaced by a rename", () => renameSync(scratch.write("next", readFileSync(newer)), path)],
    ["deleted", () => rmSync(path)],
    ["extended", () => appendFileSync(path, "more")],
    ["copied over by the same bytes", () => copyFileSync(older, path)],
  ])("keeps its states when the file is %s", async (_, change) => {
    expect(await stateAfter(change)).toEqual(["verified", 2]);
  });

  test.each([
    ["copied over", () => copyFileSync(newer, path)],
    ["copied over and extended", () => (copyFileSync(newer, path), appendFileSync(path, "more"))],
    ["truncated", () => truncateSync(path, 100)],
  ])("says so when the file is %s", async (_, change) => {
    expect(statSync(newer).size).toBe(statSync(older).size);
    await expect(stateAfter(change)).rejects.toThrow(CHANGED);
  });
});

describe("a large file, in a part that was not read before", () => {
  const bytes = randomBytes(6 * 2 ** 20);
  const offset = 5 * 2 ** 20;
  const path = scratch.path("large/run.replay");

  function readAfter(change) {
    const source = openFileSource(scratch.write("large/run.replay", bytes));
    // As another thread reads it.
    const { read } = borrowFile(structuredClone(shareFile(source)));
    try {
      change();
      return Buffer.from(read(offset, 100));
    } finally {
      source.close();
    }
  }

  test.each([
    ["grows", () => appendFileSync(path, "more")],
    ["is renamed", () => renameSync(path, `${path}.old`)],
    ["is recorded anew", () => fileSink(path).close()],
  ])("is read when the file %s", (_, change) => {
    expect(readAfter(change)).toEqual(bytes.subarray(offset, offset + 100));
  });

  test.each([
    ["only that part", () => writeFileSync(path, Buffer.from(bytes).fill(0, offset, offset + 100))],
    ["with a longer file", () => writeFileSync(path, Buffer.concat([bytes.subarray(0, offset), bytes]))],
  ])("is refused when overwritten: %s", (_, change) => {
    expect(() => readAfter(change)).toThrow(CHANGED);
  });
});

test.skipIf(lacks("posix"))("recording anew keeps a link and the file's permissions", async () => {
  chmodSync(scratch.write("target.replay", "old"), 0o600);
  symlinkSync("target.replay", scratch.path("link.replay"));
  const sink = fileSink(scratch.path("link.replay"));
  sink.write(Buffer.from("new"));
  sink.close();
  expect(lstatSync(scratch.path("link.replay")).isSymbolicLink()).toBe(true);
  expect([scratch.read("target.replay"), statSync(scratch.path("target.replay")).mode & 0o777]).toEqual([
    "new",
    0o600,
  ]);
});

describe("refreshing a file", () => {
  const bytes = randomBytes(100_000);
  const path = scratch.path("growing/run.replay");

  test("takes in what was appended, also to a file that was empty", () => {
    const source = openFileSource(scratch.write("growing/run.replay", ""));
    for (const size of [10, 32_768, 32_769, 100_000]) {
      appendFileSync(path, bytes.subarray(source.size, size));
      source.refresh();
      expect(Buffer.from(source.read(0, Infinity)).equals(bytes.subarray(0, size))).toBe(true);
    }
    source.close();
  });

  test.each([
    ["cut", () => truncateSync(path, 99_999)],
    ["overwritten with a longer one", () => writeFileSync(path, randomBytes(200_000))],
  ])("notices that it was %s", (_, change) => {
    const source = openFileSource(scratch.write("growing/run.replay", bytes));
    change();
    expect(source.refresh).toThrow(CHANGED);
    source.close();
  });
});
