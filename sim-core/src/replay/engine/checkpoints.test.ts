import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Player } from "../../index.ts";
import { HOLDERS, programOf, SOURCES, UNRESTORABLE } from "../../instrument/testing/programs.ts";
import { fuzzRuns } from "../../testing/fuzz-runs.ts";
import { bundleOf, record } from "../testing/games.ts";
import { ReplayEngine } from "./engine.ts";

const MOST_TICKS_APART = 256;

/** Each seek is a restore and steps, since the live state is asked for. Its status compares it with the plain, live run. */
async function expectExactSeeks(source, ticks, options = {}) {
  const { replay } = await record(bundleOf(source), 700, { keyframeEvery: 10_000, ...options });
  const player = await Player.open(replay, { tick: 700 });
  for (const tick of ticks) {
    const before = player.stepCount;
    expect(await player.seek(tick)).toMatchObject({
      status: tick === 0 ? "recorded" : "verified",
      notices: [],
    });
    expect(player.stepCount - before).toBeLessThanOrEqual(1.5 * MOST_TICKS_APART);
  }
}

describe("seeking by checkpoints equals playing", () => {
  test.each(Object.entries(SOURCES))("with %s", (_, piece) =>
    expectExactSeeks(programOf([piece]), [690, 5, 450, 0, 30, 699]),
  );

  test("on generated programs", () => {
    const piece = fc
      .tuple(
        fc.constantFrom(...Object.values(SOURCES)),
        fc.array(fc.constantFrom(...HOLDERS), { maxLength: 3 }),
      )
      .map(([source, holders]) => holders.reduce((held, hold) => hold(held), source));
    return fc.assert(
      fc.asyncProperty(
        fc.array(piece, { minLength: 1, maxLength: 5 }),
        fc.array(fc.nat(700), { minLength: 3, maxLength: 8 }),
        fc.nat(),
        (pieces, ticks, seed) => expectExactSeeks(programOf(pieces), ticks, { seed }),
      ),
      { numRuns: fuzzRuns(40) },
    );
  });

  test("in code without semicolons", () =>
    expectExactSeeks(
      programOf([
        "(() => { let v = 0\nconst f = (n) => { v += n }\n(f)(1)\nreturn (n) => { f(n); return v } })()",
      ]),
      [600, 20],
    ));
});

test.each(Object.entries(UNRESTORABLE))(
  "%s that lives across ticks is named, and seeks start again",
  async (kind, piece) => {
    const player = await Player.open((await record(bundleOf(programOf([piece])), 600)).replay, { tick: 600 });
    for (const tick of [300, 299, 590]) expect((await player.seek(tick)).status).toBe("verified");
    expect(player.frame.notices).toEqual([expect.stringContaining(`cannot hold ${kind} in \`tasks\``)]);
  },
);

test.each([
  [
    "an object that is frozen later",
    "((o, calls = 0) => (n) => (++calls > 400 ? Object.freeze(o).v : (o.v += n)))({ v: 0 })",
  ],
  ["code that reads its own text", "((v) => (n) => String(() => () => v).length + n)(0)"],
])("%s costs speed, and no state is wrong", async (_, piece) => {
  const player = await Player.open((await record(bundleOf(programOf([piece])), 600)).replay, { tick: 599 });
  for (const tick of [300, 590, 10]) expect((await player.seek(tick)).status).toBe("verified");
  expect(player.frame.notices).toEqual([expect.stringContaining("re-simulates from the start")]);
});

test("a game whose snapshots miss something goes back by checkpoints too", async () => {
  const source = programOf([SOURCES["a closure"]]).replace("snapshots: false,", "");
  const player = await Player.open((await record(bundleOf(source), 3000, { keyframeEvery: 100 })).replay, {
    tick: 2950,
  });
  await player.seek(2949);
  const before = player.stepCount;
  for (const tick of [1550, 2750, 650]) expect((await player.seek(tick)).status).toBe("verified");
  expect(player.stepCount - before).toBeLessThan(4 * MOST_TICKS_APART);
});

const LARGE = `const terrain = new Uint8Array(1 << 22).fill(1), log = new Float64Array(1 << 16);
  const simulation = { name: "s", snapshots: false, init: () => ({ sum: 0 }),
    step(state, { tick }) { for (let at = 0; at < log.length; at += 512) state.sum += log[at] += terrain[tick]; },
    draw(state, scene) { scene.circle(state.sum, 0, 1); } };`;

test("checkpoints share what has not changed, keep to their budget, and are denser near the playhead", async () => {
  const { replay } = await record(bundleOf(LARGE), 20_000, { keyframeEvery: 1e6 });
  const engine = new ReplayEngine(replay, { goesBack: true, snapshotBudgetBytes: 20 << 20 });
  const stepsTo = async (tick) => {
    const before = engine.stepCount;
    expect((await engine.frameAt(tick, { live: true })).frame.status).toBe("verified");
    expect(engine.checkpointBytes).toBeLessThanOrEqual(20 << 20);
    return engine.stepCount - before;
  };
  await stepsTo(20_000);
  // With the terrain in each, there would be room for four.
  for (const tick of [19_700, 3_000, 9_000]) expect(await stepsTo(tick)).toBeLessThan(2_000);
  expect(await stepsTo(8_990)).toBeLessThan(2 * MOST_TICKS_APART);
});

test("checkpoints are filled between seeks, and steps back are prefetched", async () => {
  const { replay } = await record(bundleOf(LARGE), 2000, { keyframeEvery: 1e6 });
  const engine = new ReplayEngine(replay, { goesBack: true, draw: true });
  for (let reached = 0; reached < 2000;) {
    await engine.frameAt(3, { live: true });
    const next = await engine.extendCheckpoints();
    expect(next).toBeGreaterThan(reached);
    reached = next;
  }
  expect(engine.stepCount).toBeLessThan(2400);
  await engine.frameAt(1500);
  let askedCount = 0;
  for (let tick = 1499; tick > 700; tick--) {
    const before = engine.stepCount;
    const { frame } = await engine.frameAt(tick);
    expect([frame.status, frame.drawing.shapes[0].x]).toEqual(["verified", frame.shown.data.sum]);
    if (tick < 1200) askedCount += engine.stepCount - before;
    await engine.prefetchBefore(tick, {});
  }
  expect(askedCount).toBe(0);
});

test("what a draw writes is taken back, so playing on costs one step a tick", async () => {
  const source = `const simulation = { name: "s", snapshots: false, init: () => ({ sum: 0 }),
    step(state) { state.sum++; }, draw(state, scene) { scene.circle((state.sum += 100), 0, 1); } };`;
  const engine = new ReplayEngine((await record(bundleOf(source), 60)).replay, {
    goesBack: true,
    draw: true,
  });
  for (const tick of [19, 20]) await engine.frameAt(tick);
  const before = engine.stepCount;
  for (let tick = 21; tick < 60; tick++) {
    const { frame } = await engine.frameAt(tick);
    expect([frame.shown.data.sum, frame.drawing.shapes[0].x]).toEqual([tick, tick + 100]);
  }
  expect(engine.stepCount - before).toBe(39);
});

test("an error in rewritten code has its place in the original", async () => {
  const source = (extra) => `const simulation = { name: "s", snapshots: false, init: () => ({}),
    step(_, { tick }) { [1].map(() => tick); if (tick === ${extra}) null.x; } };`;
  const { replay } = await record(bundleOf(source(99)), 9);
  const code = bundleOf(source(5));
  const messages = [];
  for (const exposesHeap of [false, true])
    await new ReplayEngine(replay, { code, exposesHeap })
      .frameAt(6)
      .catch(({ message }) => messages.push(message));
  expect(messages).toEqual([expect.stringMatching(/:3:\d+\)$/), messages[0]]);
});
