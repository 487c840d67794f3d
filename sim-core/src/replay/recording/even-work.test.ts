import { afterEach, expect, test, vi } from "vitest";
import { defineSimulation, Replay, startRecording, verifyReplay } from "../../index.ts";
import { memorySink } from "../testing/games.ts";

// Nearly all of a recorder's pause is compression, so these tests count the bytes that each tick deflates.
const deflated = vi.hoisted(() => ({ byteCount: 0 }));
vi.mock("fflate", async (original) => {
  const fflate = await original();
  return {
    ...fflate,
    deflateSync: (bytes, options) => (
      (deflated.byteCount += bytes.length),
      fflate.deflateSync(bytes, options)
    ),
    Deflate: class extends fflate.Deflate {
      push(bytes, isLast) {
        deflated.byteCount += bytes.length;
        super.push(bytes, isLast);
      }
    },
  };
});
// The clock stands still, so that a slow machine ends no batch early.
const stopClock = () => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
afterEach(() => vi.useRealTimers());

const KB = 1024;
const game = (init, step) => defineSimulation({ name: "s", init, step });
const dice = game(
  () => ({ sum: 0 }),
  (state) => {
    for (let call = 0; call < 1000; call++) state.sum += Math.random();
  },
);
const events = game(
  () => ({}),
  (_, { emit, random }) => {
    for (let unit = 0; unit < 1000; unit++) emit("hit", random.nextFloat());
  },
);
const units = game(
  ({ random }) => ({
    units: Array.from({ length: 1000 }, (_, id) => ({ id, x: random.nextFloat(), y: 0.5 })),
  }),
  (state) => state.units.forEach((unit) => ((unit.x += 0.1), (unit.y += unit.x))),
);
const map = game(
  ({ random }) => ({ turn: 0, cells: new Uint8Array(1e6).map(() => random.nextU32() & 7) }),
  (state, { random }) => void state.cells[random.nextU32() % (1e6 - state.turn++)]++,
);

function deflatedBy(work) {
  deflated.byteCount = 0;
  work();
  return deflated.byteCount;
}

test.each([
  ["1,000 reads", dice, {}],
  ["1,000 events", events, {}],
  ["1,000 units with all states", units, { states: "all" }],
  ["a large keyframe", map, { keyframeEvery: 64 }],
  ["a large map with all states", map, { keyframeEvery: 64, states: "all" }],
])("with %s, no tick deflates much and a kill loses about a second", async (_, code, options) => {
  stopClock();
  const sink = memorySink();
  const run = await startRecording(code, { ...options, sink });
  while (run.tick < 150) {
    expect(deflatedBy(() => run.step())).toBeLessThanOrEqual(64 * KB);
    if (run.tick % 7 === 0)
      expect((await Replay.open(sink.bytes())).lastTick).toBeGreaterThanOrEqual(run.tick - 75);
  }
  await run.finish();
  expect(await verifyReplay(await Replay.open(sink.bytes()), { code })).toMatchObject({
    ok: true,
    verifiedTickCount: 150,
  });
});

test("keyframes that come faster than the least work gets through them do not pile up", async () => {
  stopClock();
  const sink = memorySink();
  const run = await startRecording(map, { keyframeEvery: 8, sink });
  while (run.tick < 85) run.step();
  const { lastTick, keyframeTicks } = await Replay.open(sink.bytes());
  expect(lastTick).toBeGreaterThanOrEqual(85 - 24);
  expect(keyframeTicks.at(-1)).toBeGreaterThanOrEqual(85 - 24);
});

test.each([
  ["later ticks", (run) => run.step()],
  ["timers, if the game pauses", () => vi.advanceTimersByTime(20)],
])("flagDesync writes its marker now, and leaves the held states to %s", async (_, goOn) => {
  stopClock();
  const sink = memorySink();
  const run = await startRecording(units, { states: { last: 100 }, sink });
  while (run.tick < 110) run.step();
  expect(deflatedBy(() => run.flagDesync())).toBeLessThanOrEqual(32 * KB);
  expect((await (await Replay.open(sink.bytes())).record(110)).marks).toMatchObject([{ kind: "desync" }]);
  for (let count = 0; count < 200; count++) goOn(run);
  const replay = await Replay.open(sink.bytes());
  expect([replay.recordedTickAfter(0), (await replay.recordedState(110)).hash]).toEqual([
    11,
    run.hashAt(110),
  ]);
});

test("a file that is cut before a large keyframe still says where `save` was called", async () => {
  const code = {
    ...map,
    inspect: ({ turn }) => ({ turn }),
    save: vi.fn((state) => state),
    load: (data) => data,
  };
  const sink = memorySink();
  const run = await startRecording(code, { keyframeEvery: 100, sink });
  while (run.tick < 102) run.step();
  const replay = await Replay.open(sink.bytes());
  expect([code.save.mock.calls.length, replay.keyframeTicks]).toEqual([2, [0]]);
  expect([0, 99, 100].map((tick) => replay.wasSavedAt(tick))).toEqual([true, false, true]);
});

test("one changed cell a tick costs bytes", async () => {
  const record = async (states) => {
    const run = await startRecording(map, { states, keyframeEvery: 1000 });
    while (run.tick < 300) run.step();
    return { run, bytes: await run.finish() };
  };
  const [usual, all] = [await record("keyframes"), await record("all")];
  expect((all.bytes.length - usual.bytes.length) / 300).toBeLessThan(50);
  const replay = await Replay.open(all.bytes);
  expect((await replay.recordedState(300)).shown).toSatisfy((shown) =>
    Buffer.from(shown).equals(all.run.snapshot().shown),
  );
});
