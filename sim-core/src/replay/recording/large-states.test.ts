import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { defineSimulation, Replay, startRecording, verifyReplay } from "../../index.ts";
import { allRecords, memorySink } from "../testing/games.ts";

const textOf = (bytes) => Buffer.from(bytes).toString("latin1");

/** The list before the cells changes its length, so that they move within the encoded state. */
const mapOf = (cellCount) =>
  defineSimulation({
    name: "map",
    tickRate: 10,
    init: ({ random }) => ({ list: [], cells: new Uint8Array(cellCount).map(() => random.nextU32()) }),
    step(state, { input, random, emit }) {
      state.list = Array(input % 5).fill(Math.random());
      for (let count = 0; count < input; count++) state.cells[random.nextU32() % cellCount]++;
      emit(`changed ${input}`);
    },
  });

const choices = fc.record({
  cellCount: fc.constantFrom(2000, 70_000, 300_000),
  states: fc.constantFrom("all", "all", { last: 25 }),
  keyframeEvery: fc.constantFrom(7, 30, 1000),
  keepLast: fc.constantFrom(undefined, undefined, { minutes: 0.04 }),
});
const actions = fc.array(
  fc.tuple(
    fc.constantFrom("step", "step", "step", "churn", "back", "back", "write", "flag", "flush"),
    fc.nat(14),
  ),
  { minLength: 8, maxLength: 24 },
);

test("states that build on other chunks come back as they were, after any rollbacks and wherever the file is cut", async () => {
  await fc.assert(
    fc.asyncProperty(choices, actions, fc.nat(), async ({ cellCount, ...options }, script, cut) => {
      const sink = memorySink();
      const run = await startRecording(mapOf(cellCount), { ...options, sink, rollback: true });
      const everHad = new Map();
      const played = [];
      const note = (label) => {
        const { hash, shown } = run.snapshot();
        everHad.set(hash, textOf(shown));
        if (label) played[run.tick] = { hash, label };
      };
      note("start");
      for (const [action, count] of script) {
        if (action === "back") run.rollback(Math.max(0, run.tick - count));
        else if (action === "flag") run.flagDesync();
        else if (action === "flush") run.flush();
        else {
          for (let step = 0; step <= count; step++) {
            if (action === "write") note(void run.state.cells[step]++);
            const input = action === "churn" ? 9000 : count + step;
            run.step(input);
            note(`changed ${input}`);
          }
        }
      }
      await run.finish();
      expect(run.sinkError).toBeUndefined();

      async function open(bytes) {
        const replay = await Replay.open(bytes);
        const records = await allRecords(replay);
        for (const { tick, hash, write } of records.toReversed()) {
          const state = await replay.recordedState(tick);
          if (state || options.states === "all") expect(state.hash).toBe(hash);
          for (const each of [state, write?.before, write?.after])
            if (each) expect(textOf(each.shown) === everHad.get(each.hash)).toBe(true);
        }
        return records;
      }
      const bytes = sink.bytes();
      const records = await open(bytes);
      const labelOf = (marks) => marks.find(({ kind }) => kind === "event")?.label ?? "start";
      expect(records.map(({ hash, marks }) => ({ hash, label: labelOf(marks) }))).toEqual(
        played.slice(records[0].tick, run.tick + 1),
      );
      if (!options.keepLast)
        await open(bytes.subarray(0, bytes.length - (cut % (bytes.length - sink.parts[0].length))));
    }),
    { numRuns: 25 },
  );
}, 120_000);

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

function retainedBytes() {
  collect();
  collect();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const cells = (change) => ({
  name: "cells",
  init: ({ random }) => ({ cells: new Uint8Array(1e6).map(() => random.nextU32()) }),
  step: ({ cells }, ctx) => void change(cells, ctx),
});

test.each([
  ["one cell changes", (cells, { tick }) => cells[tick * 997]++, 0],
  ["all cells change", (cells, { tick }) => cells.fill(tick), 4 + 2],
])("a rollback window of a million cells is small and exact when %s", async (_, change, stepsAgain) => {
  const bytesBefore = retainedBytes();
  let stepCount = 0;
  const code = cells((...args) => (change(...args), stepCount++));
  const run = await startRecording(code, { rollback: true, sink() {} });
  while (run.tick < 300) run.step();
  expect(retainedBytes() - bytesBefore).toBeLessThan(50e6);
  stepCount = 0;
  for (const tick of [299, 285, 132, 2]) {
    const hash = run.hashAt(tick);
    run.rollback(tick);
    expect(run.snapshot().hash).toBe(hash);
  }
  expect(stepCount).toBe(stepsAgain);
});

test("10,000 clock reads a tick hold little, and the first rollback still gets them", async () => {
  const step = (state) => {
    for (let call = 0; call < 10_000; call++) state.sum += Date.now() % 1000;
  };
  const bytesBefore = retainedBytes();
  const run = await startRecording({ name: "s", init: () => ({ sum: 0 }), step }, { sink() {} });
  while (run.tick < 100) run.step();
  expect(retainedBytes() - bytesBefore).toBeLessThan(5e6);
  const hash = run.hashAt(20);
  run.rollback(20);
  expect(run.snapshot().hash).toBe(hash);
});

test.each([
  [
    "before the first kept tick, in the same second",
    2000,
    { keyframeEvery: 7, keepLast: { minutes: 0.002 } },
    2,
  ],
  [
    "while a large keyframe is being written",
    300_000,
    { keyframeEvery: 30, keepLast: { minutes: 0.0002 } },
    34,
  ],
])(
  "`keepLast` gives a file that verifies after an outside write %s",
  async (_, cellCount, options, writeTick) => {
    const code = { ...mapOf(cellCount), tickRate: 60 };
    const run = await startRecording(code, { ...options, states: { last: 2 }, rollback: true });
    while (run.tick < 55) {
      if (run.tick === writeTick || run.tick === 53) run.state.cells[0]++;
      run.step(1);
      run.confirm(run.tick);
    }
    const replay = await Replay.open(await run.finish());
    expect(replay.firstTick).toBeGreaterThan(0);
    expect(await verifyReplay(replay, { code })).toMatchObject({
      ok: true,
      verifiedTickCount: 55 - replay.firstTick,
    });
  },
);
