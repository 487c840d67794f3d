import { afterEach, describe, expect, test, vi } from "vitest";
import {
  attachCode,
  decodeInert,
  defineSimulation,
  Player,
  Random,
  Replay,
  shownStateOf,
  startRecording,
  startRun,
  verifyReplay,
} from "../../index.ts";
import { MAX_MARKS_PER_CHUNK } from "../format/limits.ts";
import { allRecords, bundleOf, herd, memorySink, pushAt, record } from "../testing/games.ts";
import { keyframeInterval } from "./keyframe-schedule.ts";

afterEach(() => vi.useRealTimers());

describe("a run", () => {
  test("has the same hashes with recording on and off, and the states of a plain loop", async () => {
    const { hashes, run: recorded } = await record(herd, 300, { seed: 5, states: "all" });
    const run = await startRun(herd, { seed: 5 });
    const random = new Random(5);
    const plain = herd.init({ random });
    for (let tick = 1; tick <= 300; tick++) {
      run.step(pushAt(tick));
      herd.step(plain, { tick, input: pushAt(tick), random, emit() {} });
      expect(run.hash).toBe(hashes[tick]);
    }
    expect(recorded.state).toEqual(plain);
  });

  test("gives the step a copy of its input, and the replay the input as it was", async () => {
    const code = defineSimulation({
      name: "s",
      init: () => ({ got: [] }),
      step: (state, { input }) => state.got.push(input.list.pop()),
    });
    const input = { list: [1, 2] };
    const { run, replay } = await record(code, 2, { input: () => input });
    expect([run.state.got, input.list]).toEqual([
      [2, 2],
      [1, 2],
    ]);
    expect(decodeInert((await replay.record(2)).input)).toEqual(input);
  });

  test("takes a returned object as the new state, frozen or not", async () => {
    const code = defineSimulation({
      name: "s",
      init: () => Object.freeze({ n: 0 }),
      step: ({ n }) => Object.freeze({ n: n + 1 }),
    });
    const { run, replay } = await record(code, 3);
    expect(run.state).toEqual({ n: 3 });
    expect((await verifyReplay(replay, { code })).verifiedTickCount).toBe(3);
  });

  test("stores an unchanged input in about a bit", async () => {
    const code = defineSimulation({ name: "s", init: () => ({}), step() {} });
    const { replay } = await record(code, 6000, { input: () => ({ keys: ["left", "fire"] }) });
    expect(replay.sizeByChunkType().ticks / 6000).toBeLessThan(5.2);
  });

  test("keeps events, markers and flagged desyncs at their ticks", async () => {
    const code = defineSimulation({
      name: "s",
      init: () => ({}),
      step(_, { tick, emit }) {
        if (tick === 2) emit("hit", { hp: 3 });
        if (tick === 70) emit({ type: "spawn", id: 9 });
      },
    });
    const before = (run, tick) => (tick === 61 && run.mark("boss", 1)) || (tick === 80 && run.flagDesync());
    const marks = (await allRecords((await record(code, 90, { before })).replay)).flatMap(
      ({ marks }) => marks,
    );
    expect(marks.map(({ kind, tick, label, data }) => [kind, tick, label, decodeInert(data)])).toEqual([
      ["event", 2, "hit", { hp: 3 }],
      ["marker", 60, "boss", 1],
      ["event", 70, "spawn", { type: "spawn", id: 9 }],
      ["desync", 79, "desync", undefined],
    ]);
  });

  test("carries its assets, also those found at their first use", async () => {
    const code = defineSimulation({
      name: "s",
      init: (ctx) => ({ text: ctx.assetText("level") }),
      step: (state, ctx) => void (ctx.tick === 70 && (state.late = [...ctx.asset("late")])),
    });
    const { replay } = await record(code, 80, { assets: { level: "é" }, readAsset: () => Uint8Array.of(7) });
    expect((await Player.open(replay, { code, tick: 80 })).state).toEqual({ text: "é", late: [7] });
    await expect(startRecording(code)).rejects.toThrow(/no asset named "level"/);
  });

  test("can lose and regain its code", async () => {
    const bundle = bundleOf(
      `const simulation = { name: "s", init: () => ({ n: 0 }), step(state) { state.n++; } };`,
    );
    const { bytes, replay } = await record(bundle, 10, { code: false });
    expect(replay.hasCode).toBe(false);
    const attached = await attachCode(bytes, bundle);
    expect((await verifyReplay(await Replay.open(attached))).ok).toBe(true);
    expect(await attachCode(attached, undefined)).toEqual(bytes);
  });

  test.each([
    [{ states: "some" }, /`states` must be/],
    [{ hashEvery: 0 }, /`hashEvery` must be/],
    [{ keepLast: 5 }, /`keepLast` must be/],
    [{ sink: "out.replay" }, /`sink` must be/],
    [{ seed: 0.5 }, /safe integer/],
    [{ config: { onHit() {} } }, /onHit/],
  ])("refuses the options %o", (options, message) =>
    expect(startRecording(herd, options)).rejects.toThrow(message),
  );
});

describe("a step that fails", () => {
  const failing = (fail) =>
    defineSimulation({
      name: "s",
      init: () => ({ n: 0 }),
      step: (state, { input }) => (input?.bad ? fail(state) : void state.n++),
    });

  test.each([
    ["throws", () => [][0].x, /Cannot read/],
    ["returns a promise", async () => {}, /returned a promise at tick 71/],
  ])("and %s leaves a replay with the input that broke it", async (_, fail, message) => {
    const code = failing(fail);
    const sink = memorySink();
    const run = await startRecording(code, { sink });
    for (let tick = 1; tick <= 70; tick++) run.step(null);
    expect(() => run.step({ bad: true })).toThrow(message);
    const replay = await Replay.open(sink.bytes());
    expect(replay).toMatchObject({
      lastTick: 70,
      failure: { tick: 71, input: { bad: true }, message: expect.stringMatching(message) },
    });
    expect(await verifyReplay(replay, { code })).toMatchObject({
      ok: true,
      error: { tick: 71, recorded: true },
    });
  });

  test("names its line with no path, and the game can go on", async () => {
    const run = await startRecording(failing(() => [][0].x));
    expect(() => run.step({ bad: true })).toThrow();
    run.step(null);
    const replay = await Replay.open(await run.finish());
    expect([run.state.n, replay.lastTick, replay.failure.stack[0].file]).toEqual([1, 0, "recording.test.ts"]);
  });
});

describe("a sink", () => {
  test("has all but the last second at any moment of a tight loop", async () => {
    const sink = memorySink();
    const run = await startRecording(herd, { sink: sink.write });
    for (let tick = 1; tick <= 250; tick++) run.step(null);
    expect(await Replay.open(sink.bytes())).toMatchObject({ complete: false, lastTick: 240 });
    expect(await run.finish()).toBeUndefined();
    expect(await Replay.open(sink.bytes())).toMatchObject({ complete: true, lastTick: 250 });
  });

  test("gets the last ticks of a game that has paused", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const sink = memorySink();
    (await startRecording(herd, { sink })).step(null);
    vi.advanceTimersByTime(1000);
    expect((await Replay.open(sink.bytes())).lastTick).toBe(1);
  });

  test.each(["throws", "rejects"])("that %s is reported once, and the game goes on", async (manner) => {
    const kept = memorySink();
    const fail = () => {
      if (manner === "rejects") return Promise.reject(new Error("disk full"));
      throw new Error("disk full");
    };
    const onSinkError = vi.fn();
    const { run } = await record(herd, 300, {
      sink: (bytes) => (kept.parts.length < 2 ? kept.write(bytes) : fail()),
      onSinkError,
    });
    expect([run.tick, onSinkError.mock.calls.length]).toEqual([300, 1]);
    expect(run.sinkError.message).toContain("disk full");
    expect((await Replay.open(kept.bytes())).lastTick).toBe(60);
  });
});

describe("kept states", () => {
  const shove = (run, tick) => {
    if (tick === 33) run.state.animals[0].x += 1;
    if (tick === 90) run.random.nextU32();
  };

  test.each(["all", { last: 10 }])(
    "%o captures writes between ticks, and replay applies them",
    async (states) => {
      const { replay } = await record(herd, 120, { states, before: shove });
      const writes = (await allRecords(replay)).filter(({ write }) => write);
      expect(writes.map(({ tick }) => tick)).toEqual([33, 90]);
      const [before, after] = [writes[0].write.before, writes[0].write.after].map(
        (state) => shownStateOf(state).data.animals[0].x,
      );
      expect(after).toBe(before + 1);
      expect(await verifyReplay(replay, { code: herd })).toMatchObject({ ok: true, verifiedTickCount: 120 });
    },
  );

  test("keyframes alone cannot reproduce such a write", async () => {
    const { replay } = await record(herd, 120, { before: shove });
    expect(await verifyReplay(replay, { code: herd })).toMatchObject({
      ok: false,
      mismatch: { tick: 33 },
      verifiedTickCount: 32,
    });
  });

  test("{ last } is written only when a desync is flagged", async () => {
    const { replay, hashes } = await record(herd, 200, {
      states: { last: 70 },
      before: (run, tick) => tick === 151 && run.flagDesync(),
    });
    const kept = [];
    for (let tick = replay.recordedTickAfter(0); tick !== undefined; tick = replay.recordedTickAfter(tick))
      kept.push(await replay.recordedState(tick));
    expect(kept.map(({ hash }) => hash)).toEqual(hashes.slice(81, 151));
  });
});

describe("a part of a game", () => {
  test.each(["live state", "snapshot"])(
    "starts in mid-game from a %s, with the game's tick numbers",
    async (kind) => {
      const { hashes } = await record(herd, 150);
      const game = await startRun(herd);
      for (let tick = 1; tick <= 100; tick++) game.step(pushAt(tick));
      const run = await startRecording(herd, { from: kind === "snapshot" ? game.snapshot() : game });
      for (let tick = 101; tick <= 150; tick++) run.step(pushAt(tick));
      const replay = await Replay.open(await run.finish());
      expect([replay.firstTick, replay.lastTick, run.hash]).toEqual([100, 150, hashes[150]]);
      expect(await verifyReplay(replay, { code: herd })).toMatchObject({ ok: true, verifiedTickCount: 50 });
    },
  );

  test("keeps the last minutes, and little more", async () => {
    const sink = memorySink();
    await record(herd, 20_000, { keepLast: { minutes: 0.5 }, sink });
    const replay = await Replay.open(sink.bytes());
    expect(replay.lastTick - replay.firstTick).toBeGreaterThanOrEqual(1800);
    expect(replay.lastTick - replay.firstTick).toBeLessThan(1800 * 1.25);
    expect(await verifyReplay(replay, { code: herd })).toMatchObject({
      ok: true,
      verifiedTickCount: 20_000 - replay.firstTick,
    });
  });

  test("is refused with snapshots: false, as is rollback", async () => {
    const code = { ...herd, snapshots: false };
    for (const options of [
      { from: { tick: 1, state: {} } },
      { keepLast: { minutes: 1 } },
      { rollback: true },
    ]) {
      await expect(startRecording(code, options)).rejects.toThrow(/snapshots: false/);
    }
    const run = await startRecording(code);
    expect(() => run.rollback(0)).toThrow(/snapshots: false/);
  });
});

test.each([
  ["a small, quick game", 500, 0.01, 256],
  ["a large state", 28_000, 0.01, 512],
  ["a slow step", 28_000, 1, 64],
  ["a huge state with a cheap step", 3_000_000, 0.1, 4096],
  ["a huge state whose seeks would take seconds", 3_000_000, 5, 512],
])("the keyframe interval for %s", (_, bytes, stepMs, interval) =>
  expect(keyframeInterval(bytes, stepMs)).toBe(interval),
);

test("large events and ambient values end a chunk early", async () => {
  const big = new Uint8Array(9 << 20);
  const step = (_, { emit, ambient }) =>
    emit(
      "frame",
      ambient("camera", () => big),
    );
  const sink = memorySink();
  const run = await startRecording({ name: "s", init: () => ({}), step }, { sink });
  run.step();
  expect(sink.parts).toHaveLength(2);
});

test("a recording in memory that has stopped keeps its ticks, and is not complete", async () => {
  const code = defineSimulation({
    ...herd,
    step(_, { tick, emit }) {
      if (tick === 70) for (let count = 0; count <= MAX_MARKS_PER_CHUNK; count++) emit("spark");
    },
  });
  const [sink, onSinkError] = [memorySink(), () => undefined];
  await record(code, 80, { sink, keepLast: { minutes: 1 }, onSinkError });
  for (const bytes of [(await record(code, 80, { onSinkError })).bytes, sink.bytes()])
    expect(await Replay.open(bytes)).toMatchObject({ lastTick: 69, complete: false });
}, 30_000);
