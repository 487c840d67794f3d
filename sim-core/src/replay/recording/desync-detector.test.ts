import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { defineSimulation, DesyncDetector, Replay, startRecording, startRun } from "../../index.ts";

const sum = defineSimulation({
  name: "sum",
  init: () => ({ total: 0 }),
  step: (state, { input }) => void (state.total += input),
});

function stepTo(run, lastTick, wrongTick?) {
  while (run.tick < lastTick) run.step(run.tick + 1 === wrongTick ? 2 : 1);
}

async function hashesOf(lastTick, wrongTick?, options = {}) {
  const run = await startRun(sum, options);
  stepTo(run, lastTick, wrongTick);
  return new DesyncDetector(run).update();
}

test("hashes that come early, late, twice or out of order give the earliest tick, and one flag", async () => {
  const theirs = await hashesOf(40, 17);
  const arrivals = fc.array(fc.tuple(fc.constantFrom(...theirs), fc.nat(40)), { maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(arrivals, async (messages) => {
      const run = await startRun(sum);
      const flag = vi.spyOn(run, "flagDesync");
      const detector = new DesyncDetector(run);
      for (let tick = 0; tick <= 40; tick++) {
        for (const [hash] of messages.filter(([, dueTick]) => dueTick === tick)) detector.receive("p", hash);
        stepTo(run, tick);
        detector.update();
      }
      const differing = messages.map(([{ tick }]) => tick).filter((tick) => tick >= 17);
      expect(detector.desyncs).toEqual(
        differing.length > 0 ? [{ peer: "p", tick: Math.min(...differing) }] : [],
      );
      expect(flag).toHaveBeenCalledTimes(detector.desyncs.length);
      expect(detector).toMatchObject({ comparedCount: messages.length, skippedCount: 0 });
    }),
  );
});

test("a prediction is neither sent nor compared", async () => {
  const theirs = await hashesOf(10);
  const run = await startRun(sum, { rollback: true });
  const detector = new DesyncDetector(run);
  stepTo(run, 10, 4);
  run.confirm(3);
  detector.receive("p", theirs);
  expect(detector.update()).toEqual(theirs.slice(0, 4));
  run.rollback(3);
  stepTo(run, 10);
  run.confirm(10);
  expect(detector.update()).toEqual(theirs.slice(4));
  expect(detector).toMatchObject({ desyncs: [], comparedCount: 11 });
});

test("sparse hashes are compared where both have one, and each peer that differs is marked in the replay", async () => {
  const run = await startRecording(sum, { hashEvery: 4, keyframeEvery: 1000 });
  const onDesync = vi.fn();
  const detector = new DesyncDetector(run, { every: 8, onDesync });
  detector.receive(
    "sound",
    (await hashesOf(30)).map(({ tick, hash }) => ({ tick, hash: hash | 0 })),
  );
  detector.receive(2, await hashesOf(30, 13, { hashEvery: 6 }));
  detector.receive(3, await hashesOf(30, 13));
  stepTo(run, 30);
  expect(detector.update().map(({ tick }) => tick)).toEqual([0, 8, 16, 24]);
  expect(onDesync.mock.calls).toEqual([[{ peer: 3, tick: 16 }], [{ peer: 2, tick: 24 }]]);
  const { marks } = await (await Replay.open(await run.finish())).record(30);
  expect(marks.map(({ kind, label }) => [kind, label])).toEqual([
    ["desync", "Peer 3 has a different hash at tick 16"],
    ["desync", "Peer 2 has a different hash at tick 24"],
  ]);
});

test("what cannot be compared or held is counted, and is no desync", async () => {
  const run = await startRun(sum);
  const detector = new DesyncDetector(run);
  stepTo(run, 5000);
  const useless = [
    null,
    "text",
    { tick: 4999 },
    { tick: -1, hash: 0 },
    { tick: 9, hash: 1 },
    { tick: 1e9, hash: 1 },
  ];
  for (const message of useless) detector.receive("p", message);
  expect(detector).toMatchObject({ desyncs: [], comparedCount: 0, skippedCount: useless.length });
  detector.receive("p", Array(70_000).fill({ tick: 5001, hash: 1 }));
  expect(detector.skippedCount).toBe(useless.length + 70_000 - 65_536);
  expect(detector.update()).toHaveLength(4096);
});

test.each([0, 0.5, "8"])("`every: %j` is refused, since no hash would be sent", async (every) => {
  const run = await startRun(sum);
  expect(() => new DesyncDetector(run, { every })).toThrow("`every` must be a whole number");
});
