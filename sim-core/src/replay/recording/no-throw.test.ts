import { expect, test, vi } from "vitest";
import {
  decodeInert,
  defineSimulation,
  Replay,
  startRecording,
  startRun,
  verifyReplay,
} from "../../index.ts";
import { allRecords, bundleOf, memorySink, record } from "../testing/games.ts";

// Too long for the codec, which makes it a value that no recording can store.
const huge = 1n << 10_000_000n;

const game = (atTick70, keys = {}) =>
  defineSimulation({
    name: "s",
    init: () => ({ n: 0 }),
    step(state, ctx) {
      if (ctx.tick === 70) atTick70(state, ctx);
      state.n++;
    },
    ...keys,
  });
const failingAt70 = (state) => (state.n === 70 ? [][0].x : state);

test.each([
  ["the state", game((state) => (state.big = huge))],
  ["an event", game((_, { emit }) => emit("big", huge))],
  ["an ambient value", game((_, { ambient }) => expect(ambient("why", () => huge) === huge).toBe(true))],
  [
    "an input",
    game((_, { input }) => expect(input === huge).toBe(true)),
    (tick) => (tick === 70 ? huge : null),
  ],
  ["`inspect`", game(() => {}, { inspect: failingAt70 })],
  ["`save`", game(() => {}, { save: failingAt70, load: (data) => data })],
])(
  "trouble with %s stops the recording, keeps its ticks, and lets the game go on",
  async (_, code, input = () => null) => {
    for (const options of [{}, { states: "all" }, { rollback: true }, { keepLast: { minutes: 1 } }]) {
      const [sink, onSinkError] = [memorySink(), vi.fn()];
      const run = await startRecording(code, { ...options, sink, onSinkError });
      while (run.tick < 100) run.step(input(run.tick + 1));
      expect([run.state.n, run.failure]).toEqual([100, undefined]);
      await run.finish();
      expect(onSinkError.mock.calls).toEqual([[run.sinkError]]);
      const replay = await Replay.open(sink.bytes());
      expect(replay).toMatchObject({ lastTick: 69, complete: false, failure: undefined });
      expect(await verifyReplay(replay, { code })).toMatchObject({ ok: true, verifiedTickCount: 69 });
      const [{ label, data }] = (await replay.record(69)).marks;
      expect([label, decodeInert(data)]).toEqual(["recording stopped", run.sinkError.cause.message]);
    }
  },
);

test("a write between ticks that cannot be stored does not throw either", async () => {
  const run = await startRecording(
    game(() => {}),
    { states: "all", onSinkError() {} },
  );
  run.step();
  run.state.big = huge;
  run.step();
  expect([run.state.n, (await Replay.open(await run.finish())).lastTick]).toEqual([2, 1]);
});

test("the game still gets its events, hashes and rollbacks after the recording has stopped", async () => {
  const code = game((state, { emit }) => emit("big", huge));
  const run = await startRecording(code, { rollback: true, onSinkError() {} });
  while (run.tick < 70) run.step();
  expect(run.events[0].data === huge).toBe(true);
  while (run.tick < 80) run.step();
  const hash = run.hashAt(75);
  run.rollback(75);
  expect([run.state.n, run.snapshot().hash]).toEqual([75, hash]);
});

test("a report that throws, or that finishes the run, stays out of the game", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  const code = game((state) => (state.big = huge));
  let run, finished;
  for (const onSinkError of [() => [][0].x, () => (finished = run.finish())]) {
    run = await startRecording(code, { onSinkError });
    while (run.tick < 80) run.step();
  }
  expect([logged.mock.calls.length, (await Replay.open(await finished)).lastTick]).toEqual([1, 69]);
  logged.mockRestore();
});

test("a desync whose data cannot be stored is still flagged, and says why", async () => {
  const before = (run, tick) => tick === 3 && run.flagDesync("late", huge);
  const { replay } = await record(
    game(() => {}),
    5,
    { before },
  );
  const [{ kind, data }] = (await allRecords(replay)).flatMap(({ marks }) => marks);
  expect([replay.complete, kind, decodeInert(data)]).toEqual([
    true,
    "desync",
    expect.stringMatching(/is a BigInt past the limit/),
  ]);
});

test("a run with no recording has no one to report to, and throws", async () => {
  const run = await startRun(game((state) => (state.big = huge)));
  while (run.tick < 69) run.step();
  expect(() => run.step()).toThrow(/is a BigInt past the limit/);
});

test("`code: true` is the default", async () => {
  const bundle = bundleOf(`const simulation = { name: "s", init: () => ({}), step() {} };`);
  const [plain, asked] = [await record(bundle, 3), await record(bundle, 3, { code: true })];
  expect([asked.replay.hasCode, asked.bytes]).toEqual([true, plain.bytes]);
  expect(
    (
      await record(
        game(() => {}),
        3,
        { code: true },
      )
    ).replay.hasCode,
  ).toBe(false);
});

test("a sink under `keepLast` gets the ticks when the recording stops, with no `finish`", async () => {
  const sink = memorySink();
  const code = game((state) => (state.big = huge));
  const run = await startRecording(code, { keepLast: { minutes: 1 }, sink, onSinkError() {} });
  while (run.tick < 100) run.step();
  expect((await Replay.open(sink.bytes())).lastTick).toBe(69);
  await run.finish();
  expect(sink.parts.length).toBe(1);
});

test.each([
  ["a step", () => {}, 120],
  ["a step that throws", () => [][0].x, 69],
])("a sink that calls `finish` during %s gets one whole file", async (_, atTick70, lastTick) => {
  const [parts, close] = [[], vi.fn()];
  const write = (bytes) => parts.push(bytes) >= 3 && void run.finish();
  const run = await startRecording(game(atTick70), { sink: { write, close } });
  try {
    while (run.tick < 200) run.step();
  } catch {
    expect(run.failure.tick).toBe(70);
  }
  await run.finish();
  expect([parts.length, close.mock.calls.length, run.sinkError]).toEqual([4, 1, undefined]);
  expect(await Replay.open(Buffer.concat(parts), { scan: true })).toMatchObject({ lastTick, complete: true });
});

test("an `onSinkError` that calls `finish` has the sink closed once", async () => {
  const sink = { write: () => [][0].x, close: vi.fn() };
  const run = await startRecording(
    game(() => {}),
    { keepLast: { minutes: 1 }, sink, onSinkError: () => void run.finish() },
  );
  await run.finish();
  expect(sink.close).toHaveBeenCalledOnce();
});
