import { expect, test } from "vitest";
import { defineSimulation, startRun, verifyReplay } from "../index.ts";
import { herd, record } from "./testing/games.ts";

test.each([0, 40])(
  "an invariant that changes the state from tick %i on is named, and is no mismatch",
  async (from) => {
    const code = defineSimulation({
      name: "s",
      init: () => ({ queue: [-1, 0] }),
      step: ({ queue }, { tick }) => void queue.push(tick),
      invariants: { rising: ({ queue }) => queue.length < from + 2 || queue.sort((a, b) => b - a)[0] >= 0 },
    });
    expect(await verifyReplay((await record(code, 50)).replay, { code })).toEqual({
      ok: true,
      verifiedTickCount: 50,
      brokenInvariants: [],
      notices: [expect.stringContaining("An invariant changes the state")],
    });
  },
);

test("an invariant that writes only once is found too", async () => {
  const code = defineSimulation({
    name: "s",
    init: () => ({ queue: [0] }),
    step: ({ queue }, { tick }) => void queue.push(tick === 40 ? -1 : tick),
    invariants: { least: ({ queue }) => queue.sort((a, b) => a - b)[0] > -5 },
  });
  expect(await verifyReplay((await record(code, 50)).replay, { code })).toMatchObject({
    ok: true,
    notices: [expect.stringContaining("An invariant changes the state")],
  });
});

test("an invariant that only looks is not blamed for a mismatch", async () => {
  const code = defineSimulation({ ...herd, invariants: { never: () => false } });
  const { replay } = await record(code, 50, { before: (run, tick) => tick === 30 && run.state.nextId++ });
  expect(await verifyReplay(replay, { code })).toMatchObject({
    mismatch: { tick: 30 },
    brokenInvariants: [{ name: "never", firstTick: 0, lastTick: 29 }],
    notices: [],
  });
});

test("a write that cannot be applied again is not said to be", async () => {
  const code = defineSimulation({
    name: "s",
    snapshots: false,
    init: () => ({ x: 0 }),
    step: (state, { tick }) => void (state.x = tick),
    inspect: ({ x }) => ({ x }),
  });
  const { replay } = await record(code, 5, { states: "all", before: (run) => (run.state.x = -1) });
  expect((await verifyReplay(replay, { code })).notices).toEqual([
    expect.stringContaining("cannot be applied again"),
  ]);
});

test("a mismatch after a write says that the write was a restore", async () => {
  const kind = { speed: 2 };
  const code = defineSimulation({
    name: "s",
    init: () => ({ x: 0, kind }),
    step: (state) => void (state.x += Number(state.kind === kind)),
  });
  const before = (run, tick) => tick === 3 && (run.state.x = 0.5);
  const { replay } = await record(code, 5, { states: "all", before });
  expect(await verifyReplay(replay, { code })).toMatchObject({
    mismatch: { tick: 3 },
    notices: [expect.stringMatching(/before tick 3.*restoring the recorded state/)],
  });
});

test("a run from a snapshot is given again what its `load` read", async () => {
  const code = defineSimulation({
    name: "s",
    init: () => ({ x: 0, drift: 0 }),
    step: (state) => void (state.x += state.drift),
    save: ({ x }) => x,
    load: (x) => ({ x, drift: Math.random() }),
  });
  const { replay } = await record(code, 5, { from: (await startRun(code)).snapshot() });
  expect(await verifyReplay(replay, { code })).toMatchObject({ ok: true, notices: [] });
});

test("an error keeps its remedy code", async () => {
  const recorded = defineSimulation({ name: "s", init: () => ({}), step() {} });
  const code = defineSimulation({ name: "s", init: () => ({}), step: (_, { asset }) => void asset("map") });
  const { error } = await verifyReplay((await record(recorded, 5)).replay, { code });
  expect(error).toMatchObject({ tick: 1, remedyCode: "give-asset" });
});
