import { expect, test, vi } from "vitest";
import { compareReplays, defineSimulation, findFirstDivergence, Player, verifyReplay } from "../index.ts";
import { record } from "./testing/games.ts";

const step = vi.fn((state, { input }) => void (state.held = input));
const code = defineSimulation({
  name: "s",
  init: () => ({ held: 0 }),
  step,
  invariants: { small: ({ held }) => held < 1 },
});
const oneAt =
  (...ranges) =>
  (tick) =>
    Number(ranges.some(([first, last]) => tick >= first && tick <= last));
const replayOf = async (tickCount, options) =>
  (await record(code, tickCount, { input: oneAt(), ...options })).replay;

test("finds each range in which two runs differ, with no step simulated", async () => {
  const [a, b] = [await replayOf(500), await replayOf(400, { input: oneAt([70, 72], [300, 400]) })];
  step.mockClear();
  expect(await compareReplays(a, b)).toMatchObject({
    lastTick: 400,
    firstDivergentTick: 70,
    lastSameTick: 69,
    divergentRanges: [
      { firstTick: 70, lastTick: 72 },
      { firstTick: 300, lastTick: 400 },
    ],
    notices: [expect.stringContaining("differ in length")],
  });
  expect(step).not.toHaveBeenCalled();
});

test("narrows sparse hashes down to the tick", async () => {
  const [a, b] = [
    await replayOf(100, { hashEvery: 10 }),
    await replayOf(100, { hashEvery: 4, input: oneAt([47, 100]) }),
  ];
  const comparison = await compareReplays(a, b);
  expect(comparison).toMatchObject({ firstDivergentTick: 60, lastSameTick: 40 });
  expect(
    await findFirstDivergence(await Player.open(a, { code }), await Player.open(b, { code }), comparison),
  ).toBe(47);
});

test("reports differing assets before anything else, even if the states agree", async () => {
  const [a, b] = [
    await replayOf(5, { assets: { map: "a", same: "" } }),
    await replayOf(9, { assets: { map: "b", same: "" } }),
  ];
  const { differingAssets, notices, firstDivergentTick } = await compareReplays(a, b);
  expect([differingAssets, firstDivergentTick]).toEqual([["map"], null]);
  expect(notices[0]).toContain('"map"');
});

test("says so when two runs share no tick", async () => {
  const late = await replayOf(3, { from: { tick: 50, state: { held: 0 } } });
  const { comparedTickCount, notices } = await compareReplays(await replayOf(10), late);
  expect([comparedTickCount, notices.at(-1)]).toEqual([0, expect.stringContaining("nothing was compared")]);
});

test("verifying gives each range in which an invariant is broken", async () => {
  const { brokenInvariants } = await verifyReplay(await replayOf(50, { input: oneAt([3, 4], [9, 9]) }), {
    code,
  });
  expect(brokenInvariants).toEqual([
    { name: "small", firstTick: 3, lastTick: 4 },
    { name: "small", firstTick: 9, lastTick: 9 },
  ]);
});

test("finds runs that diverge after their last sparse hash", async () => {
  const [a, b] = [
    await replayOf(50, { hashEvery: 20 }),
    await replayOf(50, { hashEvery: 20, input: oneAt([45, 50]) }),
  ];
  const players = [await Player.open(a, { code }), await Player.open(b, { code })] as const;
  expect(await findFirstDivergence(...players, await compareReplays(a, b))).toBe(45);
  expect(await findFirstDivergence(players[0], players[0], await compareReplays(a, a))).toBe(null);
});
