import { spawnSync } from "node:child_process";
import { appendFileSync, statSync, truncateSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import {
  chunk,
  join,
  keyframe,
  MiB,
  packed,
  reference,
  repeat,
  replayOf,
  sized,
  snapshot,
  tick,
  times,
  u32,
  varint,
} from "./testing/handmade-replays.ts";
import { RETICK, Scratch } from "./testing/scratch.ts";
import { walker } from "./testing/simulations.ts";

const HEAP_CAP_MIB = 1024;
/** Buffers lie outside the heap. */
const RESIDENT_CAP_MIB = 1536;
const TIMEOUT_MS = 90_000;
const REPORT_PEAK = `data:text/javascript,import { writeSync } from "node:fs"; import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS)));`;

const scratch = new Scratch();
const SIM = ["--sim", "sim.ts"];

const INFO = ["info", "bad"];
const STATE = ["state", "bad", ...SIM];
const VERIFY = ["verify", "bad", ...SIM];
const DIFF = ["diff", "good", "bad", ...SIM];

// The commands that read each part of a file.
const READ_TICKS = [STATE, VERIFY, DIFF];
const READ_KEYFRAME = [
  ["state", "bad", "--tick", "0"],
  ["diff", "good", "bad", "--tick", "0"],
];
const READ_ALL = [INFO, ...READ_TICKS];

function runCapped(args: string[]): { status: number | null; stdout: string; stderr: string } {
  const { status, stdout, stderr, output } = spawnSync(
    process.execPath,
    [`--max-old-space-size=${HEAP_CAP_MIB}`, "--import", REPORT_PEAK, RETICK, ...args],
    {
      cwd: scratch.folder,
      env: scratch.env,
      encoding: "utf8",
      stdio: Array(4).fill("pipe"),
      timeout: TIMEOUT_MS,
    },
  );
  const shown = `retick ${args.join(" ")}\n${stderr.slice(0, 1000)}`;
  expect(output[3], shown).toMatch(/^\d+$/);
  expect(Number(output[3]) / 1024, shown).toBeLessThan(RESIDENT_CAP_MIB);
  return { status, stdout, stderr };
}

function expectRefused(commands: string[][], message: RegExp): void {
  for (const args of commands) {
    const stderr = expect.stringMatching(new RegExp(`^error: .*${message.source}`, "m"));
    expect({ args, ...runCapped(args) }).toEqual({ args, status: 2, stdout: "", stderr });
  }
}

function writeBad(...chunks: Uint8Array[]): void {
  scratch.write("bad", replayOf(...chunks));
}

const START = join(keyframe([0x80]), tick(0));
const marksOf = (count: number, data: Uint8Array | number[] = [1]): Buffer =>
  packed(join([0, 1, 0, 0], sized(data), repeat(join([0, 1, 0], sized(data)), count - 1)));
/** Zeros in 1 MiB pieces, each copied from the first of a chain. */
const zerosOf = (mebibytes: number): Buffer =>
  join(
    varint(mebibytes * MiB),
    [0, 0],
    varint(MiB),
    repeat([0, ...varint(2 * MiB - 1), ...varint(MiB)], mebibytes - 1),
  );
const chainOf = (tickNumber: number, count: number, mebibytes: number): Buffer =>
  packed(
    join(
      snapshot(tickNumber, varint(MiB), sized(Buffer.alloc(MiB))),
      repeat(snapshot(tickNumber, zerosOf(mebibytes)), count - 1),
    ),
  );
/** The keyframe of tick 1, on that of tick 0. */
const patchOf = (patch: number[]): Buffer =>
  chunk(6, 1, 1, packed(join(reference(0), snapshot(1, varint(patch.length), sized(patch)))));

beforeAll(() => {
  scratch.write("sim.ts", walker());
  scratch.write("good", replayOf(START, ...times(40, (at) => tick(at + 1))));
});

describe("a file past a limit of the format is refused", () => {
  test("a chunk's size", () => {
    writeBad(START);
    appendFileSync(scratch.path("bad"), join([5], u32(2 ** 31)));
    truncateSync(scratch.path("bad"), statSync(scratch.path("bad")).size + 2 ** 31 + 4);
    expectRefused(READ_ALL, /size of a chunk is 2147483657.*limit/);
  });

  test("the count of chunks", () => {
    const count = 2 ** 22 + 1;
    const body = replayOf(repeat(chunk(200, 0, 0), count));
    const index = chunk(13, 0, 0, packed(repeat([200, 11, 0, 0], count)));
    scratch.write("bad", join(body, index, chunk(14, 0, 0, u32(body.length), u32(0))));
    expectRefused([INFO, STATE], /count of chunks.*limit/);
  });

  test.each<[string, () => Buffer[], string[][], RegExp]>([
    ["ticks in a chunk", () => [START, chunk(5, 1, 4e9)], READ_ALL, /count of ticks.*limit/],
    ["a tick's number", () => [START, chunk(6, 2 ** 40, 1)], READ_ALL, /A tick is.*limit/],
    [
      "a decompressed size",
      () => [START, tick(1, { input: packed([0], 2 ** 40) })],
      READ_TICKS,
      /decompressed size.*limit/,
    ],
    [
      "a size that is understated",
      () => [START, tick(1, { input: packed(Buffer.alloc(300 * MiB), MiB) })],
      READ_TICKS,
      /more than its stated size/,
    ],
    [
      "a state's size",
      () => [chunk(6, 0, 1, packed(snapshot(0, varint(2 ** 40)))), tick(0)],
      READ_KEYFRAME,
      /size of a state.*limit/,
    ],
    ["events", () => [START, tick(1, { marks: marksOf(2 ** 23) })], READ_TICKS, /count of events.*limit/],
    [
      "ambient reads",
      () => [START, tick(1, { reads: packed(varint(2 ** 40)) })],
      READ_TICKS,
      /count of ambient reads.*limit/,
    ],
    [
      "the states of one chunk together",
      () => [chunk(6, 0, 1, chainOf(0, 100, 200)), tick(0)],
      READ_KEYFRAME,
      /size of the states.*limit/,
    ],
    [
      "a patched keyframe's size",
      () => [START, patchOf(varint(64 * MiB + 1)), tick(1)],
      [["state", "bad"]],
      /part of a patched state is 67108865.*limit/,
    ],
    [
      "the size of the keyframe that a patch builds on",
      () => {
        const strings = repeat(join([0x08], sized(Buffer.alloc(126))), (65 * MiB) / 128);
        return [keyframe(strings), tick(0), patchOf([0, 0]), tick(1)];
      },
      [["state", "bad"]],
      /is a patch on it, but it is too large/,
    ],
    [
      "chunks that build on each other",
      () => [
        START,
        ...times(1025, (at) => {
          const states = join(reference(at), snapshot(at + 1, [1], sized([0x80])));
          return join(chunk(7, at + 1, 1, packed(states)), tick(at + 1));
        }),
      ],
      [["state", "bad"]],
      /chunks that build on each other is 1025.*limit/,
    ],
  ])("%s", (_, chunks, commands, message) => {
    writeBad(...chunks());
    expectRefused(commands, message);
  });
});

describe("chunks that are each within the limits, many times over", () => {
  test("assets are refused", () => {
    const content = packed(Buffer.alloc(100 * MiB));
    writeBad(...times(40, (at) => chunk(3, 0, 0, sized([at]), content)), START, tick(1));
    expectRefused([INFO, DIFF], /size of all assets.*limit/);
  });

  test.each([
    ["many markers", () => marksOf(500_000)],
    ["large markers", () => marksOf(1, Buffer.alloc(100 * MiB))],
  ])("%s on one tick are refused", (_, marks) => {
    writeBad(START, repeat(chunk(9, 1, 1, marks()), 100), tick(1));
    expectRefused([VERIFY], /size of the markers and writes.*limit/);
  });

  test("writes on the ticks of one chunk are refused", () => {
    const inputs = packed(join(Buffer.alloc(5), sized([1])));
    const ticks = chunk(5, 1, 40, Buffer.alloc(6), inputs, [1], packed([]), packed([]));
    writeBad(START, ...times(40, (at) => chunk(8, at + 1, 1, chainOf(at, 2, 200))), ticks);
    expectRefused(READ_TICKS, /size of the markers and writes.*limit/);
  });

  test.each([
    ["input", () => packed(join(sized([1]), Buffer.alloc(100 * MiB)))],
    ["reads", () => packed(join([1, 0, 0, 3], sized([1]), Buffer.alloc(100 * MiB)))],
  ])("padding after a tick's %s is refused", (section, content) => {
    const sections = { [section]: content() };
    writeBad(START, ...times(40, (at) => tick(at + 1, sections)));
    expectRefused([VERIFY], /damaged in the ticks chunk.*bytes follow/);
  });

  // A long recording may be like these, so they must be read, in little memory at a time.
  test.each([
    ["many events", () => marksOf(300_000)],
    ["large events", () => marksOf(1, Buffer.alloc(50 * MiB))],
  ])("%s at every tick are read", (_, content) => {
    const marks = content();
    writeBad(START, ...times(32, (at) => tick(at + 1, { marks })));
    const { status, stdout } = runCapped([...STATE, "--json"]);
    expect([status, JSON.parse(stdout).tick]).toEqual([0, 32]);
  });
});

const arrayOf = (count: number, element: Uint8Array | number[]): Buffer =>
  join([0x0d], varint(count), repeat(element, count));

describe.each<[string, () => Buffer, RegExp]>([
  ["nesting", () => repeat([0x0d, 1], 1e6), /nested over 64/],
  ["nesting of saved instances", () => repeat([0x16, 0], 1e6), /nested over 256/],
  ["objects", () => arrayOf(2e7, [0x0d, 0]), /over 4000000 objects/],
  ["Maps", () => arrayOf(2e7, [0x0f, 0]), /over 1000000 Maps/],
  ["entries", () => arrayOf(2 ** 25, [0x80]), /over 16777216 entries/],
  ["holes", () => arrayOf(1e6, [0x0d, ...varint(1000), 0x0e, ...varint(999), 0x80]), /over 16777216 holes/],
  ["size, by many collections", () => arrayOf(15, arrayOf(2 ** 24, [0x80])), /over 67108864 bytes/],
  [
    "the keys of shapes",
    () => arrayOf(2e5, join([0x13, 0, 0x80, 1], Buffer.alloc(128), Buffer.alloc(128, 0x80))),
    /keys in its shapes/,
  ],
  ["a BigInt's digits", () => join([0x0a], sized(Buffer.alloc(MiB, "f"))), /BigInt/],
])("a value past the codec's limit on %s is refused", (_, value, message) => {
  test("as a keyframe", () => {
    writeBad(keyframe(value()), tick(0));
    expectRefused(READ_KEYFRAME, message);
  });

  test("as an input", () => {
    writeBad(START, tick(1, { input: packed(sized(value())) }));
    expectRefused([VERIFY], message);
  });
});

test.each<[string, () => Buffer, RegExp]>([
  [
    "class names",
    () => {
      const instances = times(100_001, (at) => join([0x15, 4], sized(Buffer.from(`C${at}`)), [0]));
      return join([0x0d], varint(instances.length), Buffer.concat(instances));
    },
    /over 100000 class names/,
  ],
  [
    "members that were left out",
    () => {
      const first = join([0, 0x08], sized(Buffer.from("private")), [0]);
      return join([0x1a], u32(2), [0x0d, 0], first, repeat([0, 0x09, 0, 0], 2e7));
    },
    /over 1000000 members that were left out/,
  ],
  [
    "views past the end of their buffer",
    () => {
      const views = repeat([3, 0, 0, ...varint(200 * MiB)], 100);
      const resizable = [0x18, 1, 0, ...varint(200 * MiB), 0];
      return join([0x0d, 100, 0x12], u32(106), repeat([0x12], 99), [1, 0, 100], views, resizable);
    },
    /over 268435456 bytes of views past the end/,
  ],
])("a keyframe past the codec's limit on %s is refused", (_, value, message) => {
  writeBad(keyframe(value()), tick(0));
  expectRefused([["state", "bad"]], message);
});

test.each<[string, () => string, RegExp]>([
  ["a line's length", () => `"${"x".repeat(64 * MiB)}"`, /longer than 67108864 characters/],
  ["an integer's digits", () => "9".repeat(60 * MiB), /more than 300000 digits/],
  ["objects in a line", () => `[${"{},".repeat(2e7)}0]`, /more than 4000000 objects/],
])("a dump past the limit on %s is refused", (_, state, message) => {
  scratch.write("bad.jsonl", `{"tick":0,"state":${state()}}\n`);
  expectRefused([["import", "bad.jsonl", "-o", "imported"]], message);
});
