import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeInert, Fixed, Player, Replay } from "../../index.ts";
import { fuzzRuns } from "../../testing/fuzz-runs.ts";
import { importLines, lineOf } from "../testing/dumps.ts";
import { allRecords } from "../testing/games.ts";
import { DumpImporter } from "./importer.ts";

const FUZZ = { numRuns: fuzzRuns(25) };

const dataAt = async (replay: Replay, tick: number): Promise<unknown> =>
  (await (await Player.open(replay)).seek(tick)).shown.data;

test("any rising ticks read back with their states and inputs, and no other tick has a state", async () => {
  const strides = fc.oneof(
    fc.constant(1),
    fc.integer({ min: 1, max: 5 }),
    fc.constantFrom(1023, 1024, 1025, 1e7),
  );
  const steps = fc.array(fc.tuple(strides, fc.bigInt(2n ** 53n, 2n ** 64n), fc.nat(2)), {
    minLength: 1,
    maxLength: 150,
    size: "max",
  });
  await fc.assert(
    fc.asyncProperty(steps, async (entries) => {
      let tick = -1;
      const dumped = entries.map(([stride, seed, input]) => ({
        tick: (tick += stride),
        seed,
        input: input || undefined,
      }));
      const { replay, stateCount } = await importLines(
        dumped.map(({ tick, seed, input }) =>
          lineOf(tick, `{"seed":${seed}}`, input ? `,"input":${input}` : ""),
        ),
      );
      expect([stateCount, replay.firstTick, replay.lastTick]).toEqual([dumped.length, dumped[0].tick, tick]);
      expect((await allRecords(replay)).map(({ tick, input }) => [tick, decodeInert(input)])).toEqual(
        dumped.map(({ tick, input }) => [tick, input]),
      );
      const player = await Player.open(replay);
      for (const [index, { tick, seed }] of [...dumped.entries()].reverse()) {
        expect((await player.seek(tick)).shown.data).toEqual({ seed });
        if (dumped[index + 1]?.tick > tick + 1)
          await expect(player.seek(tick + 1)).rejects.toThrow(`The dump lacks tick ${tick + 1}`);
      }
    }),
    FUZZ,
  );
});

test("output leaves as the lines come, and a replay that is cut off has the state of each tick that it lists", async () => {
  const importer = new DumpImporter({ fileName: "run.jsonl" });
  for (let tick = 0; tick < 2500; tick++) importer.addLine(lineOf(tick, `[${tick}]`), tick + 1);
  const replay = await Replay.open(importer.takeOutput());
  expect([replay.complete, replay.lastTick]).toEqual([false, 2047]);
  expect(await dataAt(replay, 2047)).toEqual([2047]);
});

test("named paths are read as Q32.32, down to the last bit", async () => {
  const state =
    '{"units":[{"id":1,"pos":{"x":6442450944,"y":-1,"far":9223372036854775807,"tag":"a"}}],"hp":5}';
  const { replay, notices } = await importLines([lineOf(0, state)], { fixed: ["units[*].pos", "speed"] });
  const pos = { x: 1.5, y: -(2 ** -32), far: Fixed.fromRaw(2n ** 63n - 1n), tag: "a" };
  expect(await dataAt(replay, 0)).toEqual({ units: [{ id: 1, pos }], hp: 5 });
  expect(notices).toEqual([expect.stringContaining("No state has an integer at speed")]);
  for (const value of ["1.5", "9223372036854775808"]) {
    await expect(importLines([lineOf(0, `{"x":${value}}`)], { fixed: ["x"] })).rejects.toThrow(
      `line 1: x is listed as a Q32.32 path, but ${value} is not`,
    );
  }
});

test("keys in capitals and the usual forms of events are read, and what is lost is said", async () => {
  const events = '["start",{"type":"hit","id":3},{"Died":{"id":4}},{"name":"say","data":"hi"},7]';
  const { replay, notices } = await importLines([
    `{"Tick":5,"State":0.1234567890123456789012,"Events":${events},"crc":1}`,
  ]);
  expect((await replay.record(5)).marks.map(({ label, data }) => [label, decodeInert(data)])).toEqual([
    ["start", undefined],
    ["hit", { id: 3 }],
    ["Died", { id: 4 }],
    ["say", "hi"],
    ["event", 7],
  ]);
  expect(notices).toEqual([
    expect.stringMatching(/line 1: .* more digits/),
    expect.stringContaining('skipped: "crc"'),
  ]);
});

test.each([
  [lineOf(5, "1"), "line 3: tick 5 is repeated: line 1 has it too"],
  [lineOf(4, "1"), "line 3: tick 4 is out of order: line 1 has tick 5"],
  [lineOf(6.5, "1"), "line 3: its tick is 6.5"],
  [lineOf(2 ** 32, "1"), "line 3: its tick is 4294967296"],
  ['{"tick":"6","state":1}', "with no quotes"],
  ['{"tick":6}', 'line 3: it has no "state"'],
  [lineOf(6, "1", ',"events":{}'), 'line 3: its "events" is'],
  ["42", "line 3: it holds 42, which is not an object"],
  ['  {"tick":6,"state":oops}', "line 3, column 21: expected a value"],
  ['{"tick":6,"sta', "line 3, column 15"],
])("the line %s is named by its number", async (line, message) => {
  await expect(importLines([lineOf(5, "1"), "", line, lineOf(9, "1")])).rejects.toThrow(message);
});

test.each([
  [[""], "holds no ticks"],
  [
    ["[", lineOf(0, "1"), "]"],
    "line 1: a JSON array starts here, but a dump must be JSON Lines. Write one JSON object per line",
  ],
  [["{", '"tick": 0'], "Write one JSON object per line"],
])("the file %j is no dump", async (lines, message) => {
  await expect(importLines(lines)).rejects.toThrow(message);
});

test("a first line that is past a limit gets no advice on the form of a dump", () =>
  expect(importLines([lineOf(0, "[".repeat(600))])).rejects.toThrow(/line 1, .*which is the limit\.$/));

test("a state past a limit of the codec gets a remedy that a dump can follow", () =>
  expect(importLines([lineOf(0, `[${"0,".repeat(2 ** 24)}0]`)])).rejects.toThrow(
    /line 1: The state is too large to store.*16777216 entries\. Write less of it to the dump\.$/,
  ));

test("a line with more events than a replay holds is refused", () =>
  expect(importLines([lineOf(0, "0", `,"events":[${"0,".repeat(2 ** 20)}0]`)])).rejects.toThrow(
    "line 1: it has more than 1048576 events",
  ));

test("a last line that is cut anywhere costs only itself", async () => {
  const last = lineOf(2, '{"a":[true,null,-1.5e-3,NaN],"b":"\\u00e9\\n"}');
  for (let length = 1; length < last.length; length++) {
    const padding = "\0".repeat(length % 2);
    const { lastTick, notices } = await importLines([lineOf(1, "0"), last.slice(0, length) + padding, ""]);
    expect([lastTick, notices]).toEqual([1, [expect.stringContaining("line 2: the last line is cut off")]]);
  }
});

test("the hash of a state is part of the format", async () => {
  const state = '{"a":[null,false,true,1.5,NaN,"é"],"seed":-18446744073709551615,"far":9223372036854775807}';
  const { replay } = await importLines([lineOf(0, state)], { fixed: ["far"] });
  expect((await replay.record(0)).hash).toBe(2488566281);
});
