// The work that keeps up with a running game must give what one pass over the finished file gives.
import { describe, expect, test } from "vitest";
import { history, logLine, Replay, verifyReplay } from "../index.ts";
import { DifferenceFinder } from "../operations/compare-live-runs.ts";
import { findDifferences } from "../operations/compare-runs.ts";
import { ReplayEngine } from "../replay/engine/engine.ts";
import { lastSettledTick } from "../replay/settled-tick.ts";
import { bundleOf } from "../replay/testing/games.ts";
import { startLive } from "../replay/testing/growing-file.ts";
import { Verifier } from "../replay/verify.ts";
import { HistoryReader } from "./query/history.ts";
import { startLog } from "./source/log-line.ts";
import { game } from "./testing/games.ts";

const counter = { stepCount: 0 };
globalThis.__liveRunsCounter = counter;

/** `x` follows the input at once, so two runs differ exactly where their inputs do. */
const echo = bundleOf(`const simulation = { name: "echo", init: () => ({ x: 0 }),
  step(state, { input }) { __liveRunsCounter.stepCount++; state.x = input.push; } };`);

async function stepsOf(work) {
  const before = counter.stepCount;
  await work();
  return counter.stepCount - before;
}

async function follow(code, options) {
  const live = await startLive(code, options);
  const replay = await Replay.open(live.file);
  const playTo = (tick, input) => (live.stepTo(tick, input), replay.readAppended());
  return { ...live, replay, playTo };
}

describe("verifying a running game", () => {
  test("simulates each tick once, and waits for predicted ticks to be confirmed", async () => {
    const { run, replay, playTo } = await follow(echo);
    const verifier = new Verifier(replay);
    let startCount = 0;
    const verify = (isLive) => verifier.verify({ isLive, onStart: () => startCount++ });
    for (const tick of [100, 200, 300]) {
      run.confirm(run.tick);
      await playTo(tick - 20);
      run.confirm(tick - 20);
      await playTo(tick, () => ({ push: 9 }));
      expect(await stepsOf(() => verify(true))).toBe(tick === 100 ? 80 : 100);
      run.rollback(tick - 15);
    }
    await playTo(310);
    await run.finish();
    await replay.readAppended();
    expect(await stepsOf(() => verify(false))).toBe(30);
    expect([await verify(false), startCount]).toEqual([await verifyReplay(replay), 1]);
  });

  test("starts again when a first rollback takes back verified ticks", async () => {
    const { run, replay, playTo } = await follow(echo);
    const verifier = new Verifier(replay);
    await playTo(100);
    await verifier.verify({ isLive: true });
    run.rollback(90);
    await playTo(120, () => ({ push: 9 }));
    expect(await verifier.verify()).toMatchObject({ ok: true, verifiedTickCount: 120 });
  });
});

test("a history goes on from its last tick, or from where a rollback went", async () => {
  const { run, replay, playTo } = await follow(echo, { keyframeEvery: 50 });
  const reader = new HistoryReader(replay, "x");
  let rows = [];
  let searched;
  const readOn = async () => {
    const { keptTick } = reader;
    const more = await reader.read({ everyTick: true, onSearched: (told) => (searched = told) });
    rows = [...rows.filter(({ tick }) => tick <= keptTick), ...more];
  };
  await playTo(500);
  await readOn();
  await playTo(540);
  expect(await stepsOf(readOn)).toBe(40);
  run.rollback(520);
  await playTo(530, () => ({ push: 9 }));
  expect(await stepsOf(readOn)).toBeLessThanOrEqual(30);
  expect(await stepsOf(readOn)).toBe(0);
  const valuesOf = (all) => all.map(({ tick, values }) => [tick, values]);
  expect(valuesOf(rows)).toEqual(valuesOf(await history(replay, "x", { everyTick: true })));
  expect(searched).toMatchObject({ firstTick: 0, lastTick: 530, isComplete: true, sentences: [] });
});

test("a log line goes on with the module's variables as the run had them", async () => {
  const { bundle, here } = await game(`let total = 0;
    export default { init: () => ({ x: 0 }), step(state, { input }) {
      total += input.push;
      state.x = input.push; // here
    } };`);
  const { replay, playTo } = await follow(bundle, { keyframeEvery: 16 });
  const logOn = await startLog(replay, here, "total", {});
  const hits = [];
  for (const tick of [50, 100, 100, 150]) {
    await playTo(tick);
    hits.push(...(await logOn({ to: await lastSettledTick([replay]) })).hits);
  }
  expect(hits).toHaveLength(150);
  expect(hits).toEqual((await logLine(replay, here, "total")).hits);
});

test.each([
  ["every tick is hashed", {}, {}],
  ["hashes are sparse", { hashEvery: 4 }, { hashEvery: 6 }],
])("two running games are compared as if finished, where %s", async (_, ...options) => {
  const [a, b] = [await follow(echo, options[0]), await follow(echo, options[1])];
  const pairOf = () => [a, b].map(({ replay }) => ({ name: "run", engine: new ReplayEngine(replay) }));
  const finder = new DifferenceFinder(pairOf());
  const inputOfB = (tick) => ({ push: (tick >= 190 && tick <= 230) || tick === 333 ? 1 : 0 });
  const verdicts = [];
  for (const tick of [100, 200, 200, 300, 400]) {
    await a.playTo(tick, () => ({ push: 0 }));
    await b.playTo(tick + 7, inputOfB);
    expect(
      await stepsOf(async () => verdicts.push((await finder.find({ isLive: true })).verdict)),
    ).toBeLessThan(300);
  }
  expect(verdicts).toEqual(["same", "different", "different", "different", "different"]);
  const { ranges, comparedTickCount } = await findDifferences(pairOf());
  expect(ranges).toEqual([
    { firstTick: 190, lastTick: 230 },
    { firstTick: 333, lastTick: 333 },
  ]);
  expect(await finder.find()).toMatchObject({ verdict: "different", ranges, comparedTickCount });
});

test("a misprediction in a running game is no desync", async () => {
  const [a, b] = [await follow(echo), await follow(echo)];
  const finder = new DifferenceFinder(
    [a, b].map(({ replay }) => ({ name: "run", engine: new ReplayEngine(replay) })),
  );
  await Promise.all([a.playTo(100), b.playTo(90)]);
  b.run.confirm(90);
  await b.playTo(100, () => ({ push: 9 }));
  expect(await finder.find({ isLive: true })).toMatchObject({ verdict: "same", comparedTickCount: 91 });
  b.run.rollback(90);
  b.stepTo(100);
  b.run.confirm(100);
  await b.playTo(100);
  expect(await finder.find()).toMatchObject({ verdict: "same", isIdentical: true, comparedTickCount: 101 });
});
