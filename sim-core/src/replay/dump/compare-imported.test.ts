import fc from "fast-check";
import { expect, test } from "vitest";
import {
  compareReplays,
  defineSimulation,
  diffRuns,
  diffStates,
  explain,
  explainMatch,
  Fixed,
  Player,
  type Replay,
} from "../../index.ts";
import { fuzzRuns } from "../../testing/fuzz-runs.ts";
import { importLines, lineOf } from "../testing/dumps.ts";
import { bundleOf, record } from "../testing/games.ts";

const FUZZ = { numRuns: fuzzRuns(150) };

const dumpOf = async (
  ticks: number[],
  stateAt: (tick: number) => string,
  more?: (tick: number) => string,
): Promise<Replay> =>
  (await importLines(ticks.map((tick) => lineOf(tick, stateAt(tick), more?.(tick))))).replay;

const shownOf = async (replay: Replay) => (await (await Player.open(replay)).seek(replay.firstTick)).shown;

test("two dumped states have changes exactly where their hashes differ", async () => {
  const leaves = fc.constantFrom(
    ...["0", "-0", "1", "1.0", '"1"', "null", "NaN", "1e19", "10000000000000000000", "10000000000000000001"],
  );
  const { json } = fc.letrec<{ json: string }>((tie) => ({
    json: fc.oneof(
      { maxDepth: 2 },
      leaves,
      fc.array(tie("json"), { maxLength: 2 }).map((elements) => `[${elements.join()}]`),
      fc
        .uniqueArray(fc.tuple(fc.constantFrom("id", "x"), tie("json")), { selector: ([key]) => key })
        .map((fields) => `{${fields.map(([key, value]) => `"${key}":${value}`).join()}}`),
    ),
  }));
  await fc.assert(
    fc.asyncProperty(json, json, json, async (shared, a, b) => {
      const runs = [
        await dumpOf([0], () => `{"s":${shared},"v":[${a}]}`),
        await dumpOf([0], () => `{"v":[${b}],"s":${shared}}`),
      ];
      const { firstDivergentTick } = await compareReplays(runs[0], runs[1]);
      expect(diffStates(await shownOf(runs[0]), await shownOf(runs[1])).length > 0).toBe(
        firstDivergentTick === 0,
      );
    }),
    FUZZ,
  );
});

test("two dumps are compared at the ticks that both have, however far apart, and the rest is said", async () => {
  const far = 4e9;
  const a = await dumpOf(
    [3, 4, 5, far, far + 8, far + 9],
    () => '{"seed":18446744073709551615}',
    () => ',"input":1',
  );
  const b = await dumpOf(
    [4, 6, far, far + 7, far + 9],
    (tick) => `{"seed":1844674407370955161${tick > far ? 4 : 5}}`,
    (tick) => `,"input":${tick > far ? 2 : 1}`,
  );
  expect(await diffRuns(await Player.open(a), await Player.open(b))).toMatchObject({
    firstDivergentTick: far + 9,
    changes: [{ path: "seed", a: 2n ** 64n - 1n, b: 2n ** 64n - 2n }],
    notices: expect.arrayContaining([expect.stringContaining(`as early as tick ${far + 1}`)]),
  });
  expect(await explain(a, b)).toMatchObject({ cause: "input", tick: far + 9 });
});

test("dumps that share no tick are not called the same", async () => {
  const [a, b] = [await dumpOf([0, 2, 4], () => "1"), await dumpOf([1, 3], () => "1")];
  await expect(diffRuns(await Player.open(a), await Player.open(b))).rejects.toThrow("Nothing was compared");
  expect((await explain(a, b)).cause).toBe("unknown");
});

test("a dump with other gaps than its peers' is still of their match", async () => {
  const peer = async (name: string, stride: number, offset: number) => ({
    name,
    replay: await dumpOf(
      Array.from({ length: 90 / stride }, (_, index) => index * stride),
      (tick) => String(tick + offset),
      (tick) => `,"input":${tick}`,
    ),
  });
  const { splits } = await explainMatch([
    await peer("p1", 1, 0),
    await peer("p2", 1, 0),
    await peer("p3", 3, 1),
  ]);
  expect(splits).toMatchObject([{ tick: 0, runs: [2] }]);
});

class Unit {
  id = 1;
  hp = 5;
}

test.each<[string, () => unknown, string, string]>([
  ["a class", () => new Unit(), '{"hp":5,"id":1}', '{"hp":5,"id":1,"mana":0}'],
  [
    "a Map",
    () =>
      new Map([
        [2, "b"],
        [1, "a"],
      ]),
    '{"1":"a","2":"b"}',
    '{"1":"a"}',
  ],
  [
    "a Map as pairs",
    () =>
      new Map([
        [2, "b"],
        [1, "a"],
      ]),
    '[[1,"a"],[2,"b"]]',
    '[[1,"b"],[2,"a"]]',
  ],
  ["a Set", () => new Set([2, 1]), "[1,2]", "[1,3]"],
  ["an array", () => [2, 1], "[2.0,1]", "[1,2]"],
  ["32-bit floats", () => Float32Array.of(0.1), "[0.1]", "[0.10000001]"],
  ["a small BigInt", () => 5n, "5", "6"],
  ["a BigInt as text", () => 2n ** 64n - 1n, '"18446744073709551615"', "18446744073709551616"],
  ["a double past 2^53", () => 2 ** 53, "9007199254740992", "9007199254740993"],
  [
    "a wide Fixed",
    () => ({ q: Fixed.fromRaw(2n ** 62n + 1n) }),
    '{"q":4611686018427387905}',
    '{"q":4611686018427387904}',
  ],
  ["undefined", () => ({ a: undefined, b: undefined }), '{"a":null}', '{"a":0}'],
  ["a function", () => ({ onHit: Math.abs }), "{}", "[]"],
])("%s is compared with a dump by value", async (_, make, same, other) => {
  const game = defineSimulation({ name: "game", init: () => ({ value: make() }), step() {} });
  const recorded = await shownOf((await record(game, 1)).replay);
  const changesTo = async (json: string) => {
    const { replay } = await importLines([lineOf(0, `{"value":${json}}`)], { fixed: ["value.q"] });
    const dumped = await shownOf(replay);
    return [diffStates(recorded, dumped).length > 0, diffStates(dumped, recorded).length > 0];
  };
  expect(await changesTo(same)).toEqual([false, false]);
  expect(await changesTo(other)).toEqual([true, true]);
});

test("a recorded run is re-simulated to each dumped tick, and a raw Q32.32 value is pointed out", async () => {
  const code = bundleOf(
    'const simulation = { name: "walk", init: () => ({ x: 0 }), step(state) { state.x += 0.5; } };',
  );
  const { replay } = await record(code, 40, { hashEvery: 16 });
  const diffWith = async (xAt: (tick: number) => number) =>
    diffRuns(
      await Player.open(replay),
      await Player.open(await dumpOf([5, 10, 11, 30], (tick) => `{"x":${xAt(tick)}}`)),
    );
  expect(await diffWith((tick) => tick / 2)).toMatchObject({ differs: false });
  expect(await diffWith((tick) => Math.min(5, tick / 2))).toMatchObject({
    firstDivergentTick: 11,
    changes: [{ path: "x", a: 5.5, b: 5 }],
  });
  expect((await diffWith((tick) => tick * 2 ** 31)).notices.join()).toContain(
    "looks like a raw Q32.32 value",
  );
});
