import { describe, expect, test } from "vitest";
import { blame, find, findChange, history } from "../../index.ts";
import { withBorrowedCode } from "../../replay/engine/loan.ts";
import { game, record } from "../testing/games.ts";

const gameWith = (step = "", keys = "") =>
  game(`export default {
    init: () => ({ lamp: 0, gold: 0, units: [{ id: 1, hp: 5 }] }),
    step(s, { tick }) { s.lamp = tick === 40 ? 1 : 0; if (tick === 50) s.gold++; ${step} },
    ${keys}
  }`);
const { bundle } = await gameWith();
const replay = await record(bundle, { ticks: 96 });
const range = (firstTick, lastTick = firstTick) => ({ firstTick, lastTick });

async function searching(search) {
  let searched;
  const result = await search({ onSearched: (told) => (searched = told) }).catch((error) => error);
  return { result, searched, told: searched?.sentences.join(" ") };
}

test("a search with code covers its range, up to where it stops", async () => {
  const whole = await searching((options) => find(replay, "gold > 5", options));
  expect(whole.searched).toEqual({
    ...range(0, 96),
    ranges: [range(0, 96)],
    mismatches: [],
    isComplete: true,
    sentences: [],
  });
  const back = await searching((options) => find(replay, "lamp", { ...options, backward: true, limit: 1 }));
  expect(back.searched).toMatchObject({ ranges: [range(40, 96)], isComplete: true });
});

describe("without code", async () => {
  const bare = await record(bundle, { ticks: 96, code: false });

  test("find and findChange name the ticks that they read", async () => {
    const found = await searching((options) => find(bare, "lamp === 1", options));
    expect(found.result).toEqual([]);
    expect(found.searched).toMatchObject({
      ranges: [0, 32, 64, 96].map((tick) => range(tick)),
      isComplete: false,
      remedyCode: "give-code",
    });
    expect(found.told).toBe(
      "The replay holds no code, so only 4 of the 97 ticks from 0 to 96 could be read: ticks 0, 32, 64 and 96.",
    );
    const changed = await searching((options) => findChange(bare, "gold", 45, options));
    expect(changed).toMatchObject({ result: 64, searched: { ...range(32, 64), isComplete: false } });
    const none = await searching((options) => find(bare, "lamp", { ...options, from: 33, to: 60 }));
    expect(none.told).toContain("none of the 28 ticks");
  });

  test("history has a row for each recorded state, though they are equal", async () => {
    const rows = await history(bare, "lamp");
    expect(rows.map(({ tick, skippedBefore }) => [tick, skippedBefore])).toEqual([
      [0, undefined],
      [32, 31],
      [64, 31],
      [96, 31],
    ]);
  });

  test("blame does not say that a field has always had its value", async () => {
    const { sentences, writer, remedyCode } = await blame(bare, "lamp", 96);
    expect([sentences[0], writer, remedyCode]).toEqual([
      "lamp is 0 at each tick that was read.",
      "unknown",
      "give-code",
    ]);
    expect((await blame(bare, "gold", 96)).sentences[0]).toBe("gold was 0 at tick 32, and 1 at tick 64.");
  });
});

test("ticks that do not match the recording do not count as searched", async () => {
  const strayed = await record(bundle, {
    ticks: 96,
    before: (run, tick) => tick === 60 && (run.state.units[0].hp = 1),
  });
  const { searched, told } = await searching((options) => find(strayed, "units[0].hp === 2", options));
  expect(searched).toMatchObject({
    ranges: [range(0, 59), range(64, 96)],
    mismatches: [range(60, 63)],
    isComplete: false,
    remedyCode: "explain",
  });
  expect(told).toContain("does not match the recording at ticks 60 to 63");
});

test.each([false, true])(
  "unhashed ticks beside a mismatch do not count either; backward: %s",
  async (backward) => {
    const sparse = await record(bundle, { ticks: 96, hashEvery: 10, keyframeEvery: 1000 });
    const code = (await gameWith("if (tick === 75) s.gold = 9;")).bundle;
    const { searched, told } = await searching((options) =>
      find(sparse, "gold === 1", { ...options, code, backward }),
    );
    expect(searched.ranges).toEqual([range(0, 70)]);
    expect(told).toContain("may be wrong at ticks 71 to 79, 81 to 89 and 91 to 95, next to a hash");
    expect((await searching((options) => find(sparse, "gold", options))).searched.isComplete).toBe(true);
  },
);

describe("a field of the state that comes later", async () => {
  const won = await record((await gameWith("if (tick === 3) s.winner = { id: 1 };")).bundle, { ticks: 4 });

  test.each([
    ["winner === undefined", [0, 1, 2]],
    ["winner == null", [0, 1, 2]],
    ["!winner", [0, 1, 2]],
    ["winner?.id !== 1", [0, 1, 2]],
    ["winner ? false : true", [0, 1, 2]],
    ["(winner ?? 5) === 5", [0, 1, 2]],
    ["winner || tick === 1", [1, 3, 4]],
    ["winner.id !== 5", [3, 4]],
  ])("%s", async (text, ticks) => expect((await find(won, text)).map(({ tick }) => tick)).toEqual(ticks));

  test("can be tested by a search that stops before it comes", async () => {
    expect(await find(won, "!winner", { limit: 1 })).toMatchObject([{ tick: 0 }]);
  });
});

test("a state that borrowed code gets wrong is neither found nor listed", async () => {
  const other = (await gameWith("if (tick === 70) s.gold = 9;")).bundle;
  const borrower = withBorrowedCode(await record(bundle, { ticks: 96, code: false }), other, "other.replay");
  expect(await searching((options) => find(borrower, "gold === 9", options))).toMatchObject({
    result: [],
    searched: { isComplete: false },
  });
  expect((await history(borrower, "gold")).map(({ values }) => values[0])).not.toContain(9);
});

test("code that throws on the way says how far the search came", async () => {
  const code = (await gameWith('if (tick === 20) throw new Error("boom");')).bundle;
  const { result, searched } = await searching((options) => find(replay, "gold", { ...options, code }));
  expect(result).toMatchObject({
    code: "simulation-threw",
    message: expect.stringMatching(/boom.*ticks 0 to 19/s),
  });
  expect(searched.ranges).toEqual([range(0, 19)]);
  expect(await find(replay, "tick === 90", { code })).toEqual([{ tick: 90, status: "recorded" }]);
});

test.each([
  ["units[0].hpp < 3", "hpp"],
  ["units.some((unit) => unit.hpp === 3)", "hpp"],
  ["state.gld", "gld"],
  ["!gld", "gld"],
  ["gld === undefined", "gld"],
  ["tick > 50 && gld", "gld"],
  ["units.explode()", "not a function"],
  ["units[id=2].hp > 0", "absent"],
])("%s is an error", (text, named) =>
  expect(find(replay, text)).rejects.toMatchObject({
    code: "bad-path",
    message: expect.stringMatching(new RegExp(`" .*${named}`)),
  }),
);

test.each([
  ["units.some((unit) => unit.stunned)", "has a field stunned"],
  ["gold > 0 && units.explode()", "threw at ticks 50 to 96"],
])("%s finds nothing, and says what it met", async (text, said) => {
  expect(await searching((options) => find(replay, text, options))).toMatchObject({
    result: [],
    told: expect.stringContaining(said),
  });
});

test("a field that only some ticks have is not called missing", async () => {
  const buffed = await record((await gameWith("if (tick === 9) s.units[0].buff = 1;")).bundle, { ticks: 20 });
  expect((await searching((options) => history(buffed, "units[0].buff", options))).told).toBe("");
});

describe.each([
  ["keyframes", "", {}],
  ["sparse hashes", "", { hashEvery: 10 }],
  ["every state", "", { states: "all" }],
  ["the last states", "", { states: { last: 20 } }],
  ["no snapshots", "snapshots: false,", {}],
])("history with a changed inspect, over %s", (_, keys, options) => {
  test.each([0, 64])("has the new field at every tick from %i", async (from) => {
    const recorded = await record((await gameWith("", `${keys} inspect: ({ gold }) => ({ gold })`)).bundle, {
      ticks: 96,
      ...options,
    });
    const { bundle: code } = await gameWith(
      "",
      `${keys} inspect: ({ gold, lamp }) => ({ gold, more: gold + lamp })`,
    );
    const rows = await history(recorded, "more", { code, from, everyTick: true });
    const ticks = Array.from({ length: 97 - from }, (_, at) => from + at);
    expect(rows.map(({ tick, values }) => [tick, ...values])).toEqual(
      ticks.map((tick) => [tick, Number(tick === 40 || tick >= 50)]),
    );
  });
});
