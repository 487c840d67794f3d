import { describe, expect, test } from "vitest";
import { compileExpression, countDifferences, find, findChange, history } from "../../index.ts";
import { game, record } from "../testing/games.ts";

const { bundle } = await game(`export default {
  init: () => ({ units: [{ id: 7, hp: 100 }, { id: 8, hp: 100 }], teams: new Map([["red", { score: 0 }]]), order: [2, 1] }),
  step(s, { tick, input, emit }) {
    if (tick % 10 === 0) { s.units.at(-1).hp -= input?.damage ?? 1; emit("hit", { tick }); }
    if (tick === 95) s.units.shift();
    if (tick === 40) s.teams.get("red").score++;
  },
}`);
const input = (tick) => ({ damage: tick === 50 ? 20 : 1 });
const replay = await record(bundle, { input });
const ticksOf = (rows) => rows.map(({ tick }) => tick);

describe("history", () => {
  test("gives each change of paths and expressions in one pass", async () => {
    const rows = await history(replay, ["units[id=7].hp", "units.length * 2", 'teams.get("red")'], {
      to: 100,
    });
    expect(rows.map(({ tick, values }) => [tick, ...values])).toEqual([
      [0, 100, 4, { score: 0 }],
      [40, 100, 4, { score: 1 }],
      [95, undefined, 2, { score: 1 }],
      [100, undefined, 2, { score: 1 }],
    ]);
  });

  test("streams every tick", async () => {
    const batches = [];
    await history(replay, "input.damage", {
      everyTick: true,
      from: 1,
      onBatch: (rows) => batches.push(rows),
    });
    expect(batches.length).toBeGreaterThan(1);
    expect(batches.flat().map(({ values }) => values[0])).toEqual(
      Array.from({ length: 150 }, (_, at) => input(at + 1).damage),
    );
  });

  test("marks what did not happen, and takes up the recorded states again", async () => {
    const before = (run, tick) => tick === 60 && (run.state.units[0].hp = 1);
    const rows = await history(await record(bundle, { before }), "units[id=7].hp", { to: 70 });
    expect(rows.map(({ tick, status, values }) => [tick, status, values[0]])).toEqual([
      [0, "verified", 100],
      [60, "mismatch", 100],
      [64, "recorded", 1],
      [70, "verified", 1],
    ]);
  });

  test("without code it gives the recorded states alone", async () => {
    expect(
      ticksOf(await history(await record(bundle, { code: false }), "units", { everyTick: true, to: 70 })),
    ).toEqual([0, 32, 64]);
  });

  test("a misspelt field is an error", async () => {
    await expect(history(replay, "unit[0].hp")).rejects.toThrow(/units/);
  });
});

describe("find", () => {
  test.each([
    ["units[id=8].hp < 80 && tick < 53", [50, 51, 52]],
    ["state.units[id=7].hp > 0 && tick > 93", [94]],
    ['teams.get("red").score === 1 && tick < 41', [40]],
    ["input.damage > 1", [50]],
    ['events.some((event) => event.type === "hit" && event.data.tick > 130)', [140, 150]],
    ["order.sort()[0] === 1 && units.length === 1 && tick < 97", [95, 96]],
  ])("%s", async (expression, ticks) => {
    const matches = await find(replay, expression);
    expect(ticksOf(matches)).toEqual(ticks);
    expect(matches.map(({ status }) => status)).not.toContain("mismatch");
    expect(ticksOf(await find(replay, expression, { backward: true }))).toEqual(ticks.toReversed());
  });

  test("stops at a limit, in either direction", async () => {
    expect(ticksOf(await find(replay, "events.length", { from: 11, limit: 2 }))).toEqual([20, 30]);
    expect(ticksOf(await find(replay, "units.length === 2", { to: 140, backward: true, limit: 1 }))).toEqual([
      94,
    ]);
  });

  test("inputs and events need no code", async () => {
    expect(ticksOf(await find(await record(bundle, { input, code: false }), "input?.damage === 20"))).toEqual(
      [50],
    );
  });

  test.each(["units[0].hp = 3", "units[0].hp++", "1 +", "1); (2", "gold > 3"])(
    "refuses %s",
    async (expression) => {
      await expect(find(replay, expression)).rejects.toMatchObject({ name: "RetickError" });
    },
  );
});

test("findChange goes to the next and the previous change", async () => {
  const path = "units[id=8].hp";
  expect([
    await findChange(replay, path, 30),
    await findChange(replay, path, 30, { backward: true }),
  ]).toEqual([40, 20]);
  expect(await findChange(replay, "teams", 150, { backward: true })).toBe(40);
  expect(await findChange(replay, "teams", 40)).toBeUndefined();
});

test("path steps nest in an expression", () => {
  const state = {
    units: [
      { id: 1, foe: 2 },
      { id: 2, tags: new Map([["k", 5]]) },
    ],
  };
  expect(compileExpression('units[id=units[id=1].foe].tags.get("k") + tick')({ state, tick: 1 })).toBe(6);
});

test("countDifferences follows two runs", async () => {
  const counts = await countDifferences(replay, await record(bundle), { pointCount: 4 });
  expect(counts.map(({ tick, changeCount }) => [tick, changeCount])).toEqual([
    [0, 0],
    [50, 1],
    [100, 1],
    [150, 1],
  ]);
});
