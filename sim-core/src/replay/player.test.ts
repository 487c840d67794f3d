import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { defineSimulation, Player, Replay } from "../index.ts";
import { bundleOf, herd, pushAt, record } from "./testing/games.ts";

describe("seeking", () => {
  test("equals playing, under any budget, interval and kept states", async () => {
    const move = fc.oneof(fc.nat(200), fc.constantFrom("back", "forward"));
    await fc.assert(
      fc.asyncProperty(
        fc.record({
          seed: fc.nat(),
          keyframeEvery: fc.integer({ min: 1, max: 250 }),
          hashEvery: fc.constantFrom(1, 1, 7),
          states: fc.constantFrom("keyframes", "all"),
        }),
        fc.constantFrom(0, 3000, 1e6),
        fc.array(move, { maxLength: 25 }),
        async (options, snapshotBudgetBytes, moves) => {
          const { replay, hashes } = await record(herd, 200, options);
          const player = await Player.open(replay, { code: herd, snapshotBudgetBytes });
          for (const next of moves) {
            const frame = await (next === "back"
              ? player.stepBack()
              : next === "forward"
                ? player.step()
                : player.seek(next));
            const isRecorded = options.states === "all" || frame.tick % options.keyframeEvery === 0;
            expect(frame.snapshot.hash).toBe(hashes[frame.tick]);
            expect(frame.status).toBe(
              isRecorded ? "recorded" : frame.tick % options.hashEvery ? "unverified" : "verified",
            );
            expect(frame.shown.data).toEqual(player.state);
            expect(frame.input).toEqual(frame.tick ? pushAt(frame.tick) : undefined);
            expect(player.cachedBytes).toBeLessThanOrEqual(snapshotBudgetBytes);
          }
        },
      ),
      { numRuns: 40 },
    );
  });

  test("starts from the nearest keyframe, late as early", async () => {
    const { replay } = await record(herd, 3000, { keyframeEvery: 100 });
    for (const tick of [130, 2930])
      expect((await Player.open(replay, { code: herd, tick })).stepCount).toBe(30);
  });

  test.each([64 << 20, 150_000])(
    "simulates at most three steps for each step back, in %i bytes",
    async (snapshotBudgetBytes) => {
      const { replay } = await record(herd, 2047, { keyframeEvery: 512 });
      const player = await Player.open(replay, { code: herd, tick: 2047, snapshotBudgetBytes });
      const before = player.stepCount;
      while (player.tick > 0) await player.stepBack();
      expect((player.stepCount - before) / 2047).toBeLessThanOrEqual(3);
    },
  );

  test("overlapping calls take turns, and earlier frames stay as they were", async () => {
    const player = await Player.open((await record(herd, 50)).bytes, { code: herd, tick: 10 });
    const held = structuredClone(player.state);
    const { frame } = player;
    const frames = await Promise.all([player.step(), player.step(), player.seek(40), player.stepBack()]);
    expect(frames.map(({ tick }) => tick)).toEqual([11, 12, 40, 39]);
    expect(frame.shown.data).toEqual(held);
  });

  test("refuses a tick out of range, and can be cancelled, and goes on after both", async () => {
    const player = await Player.open((await record(herd, 250)).bytes, { code: herd });
    for (const tick of [251, -1, 1.5, NaN])
      await expect(player.seek(tick)).rejects.toThrow(/has ticks 0 to 250/);
    await expect(player.seek(200, { signal: { aborted: true } })).rejects.toMatchObject({
      code: "cancelled",
    });
    expect(player.tick).toBe(0);
    expect((await player.seek(200)).status).toBe("verified");
  });

  test("opening reads a small part of a long file", async () => {
    const { bytes } = await record(herd, 100_000, { keyframeEvery: 64 });
    let readBytes = 0;
    const read = async (offset, length) => ((readBytes += length), bytes.slice(offset, offset + length));
    const player = await Player.open({ size: bytes.length, read }, { code: herd, tick: 90_001 });
    expect(player.status).toBe("verified");
    expect(readBytes).toBeLessThan(bytes.length / 4);
  });
});

describe("a replay with no code", () => {
  test("shows its recorded states, and names them for other ticks", async () => {
    const player = await Player.open((await record(herd, 100, { keyframeEvery: 40 })).bytes);
    expect((await player.seek(40)).status).toBe("recorded");
    await expect(player.seek(50)).rejects.toMatchObject({
      message: expect.stringMatching(/no code.*40 and 80/),
      remedyCode: "give-code",
    });
  });
});

describe("a restore that misses something", () => {
  const statusesOf = async (player, ticks) => {
    const statuses = [];
    for (const tick of ticks) statuses.push((await player.seek(tick)).status);
    return statuses;
  };

  test("is mended by a fresh instance where that is enough", async () => {
    const bundle = bundleOf(`let highest = 0;
      const simulation = { name: "s", init: () => ({ n: 0 }), step(state, { tick }) { state.n = highest = Math.max(highest, tick); } };`);
    const player = await Player.open((await record(bundle, 100, { keyframeEvery: 20 })).bytes);
    expect(await statusesOf(player, [90, 45, 44])).toEqual(["verified", "verified", "verified"]);
    expect(player.frame.notices).toEqual([expect.stringContaining("fresh module instance")]);
  });

  test("is mended by starting again otherwise", async () => {
    const bundle = bundleOf(`let cursor = 0;
      const simulation = { name: "s", init: () => ({ sum: 0 }), step(state) { state.sum += cursor++; } };`);
    const player = await Player.open((await record(bundle, 100, { keyframeEvery: 20 })).bytes);
    expect(await statusesOf(player, [90, 45, 44, 60, 61])).toEqual([
      "verified",
      "verified",
      "verified",
      "recorded",
      "verified",
    ]);
    expect(player.frame.notices).toEqual([expect.stringContaining("from the first tick")]);
  });

  test("is caught right after `load`, even where the target has no hash", async () => {
    const bundle =
      bundleOf(`const simulation = { name: "s", init: () => ({ limit: Infinity, n: 0 }), step(state) { state.n++; },
      save: (state) => ({ ...state }), load: (data) => JSON.parse(JSON.stringify(data)) };`);
    const player = await Player.open(
      (await record(bundle, 100, { keyframeEvery: 20, hashEvery: 10 })).bytes,
      { tick: 45 },
    );
    expect(player.frame.shown.data).toEqual({ limit: Infinity, n: 45 });
  });

  test("a run that no replay reproduces is a mismatch, and is searched only once", async () => {
    const shove = (run, tick) => tick === 130 && (run.state.animals[0].x += 1);
    const player = await Player.open((await record(herd, 300, { keyframeEvery: 100, before: shove })).bytes, {
      code: herd,
    });
    expect(await statusesOf(player, [129, 131])).toEqual(["verified", "mismatch"]);
    expect(player.frame.notices).toEqual([
      expect.stringContaining("diverges from the recording at tick 130"),
    ]);
    const before = player.stepCount;
    expect(await statusesOf(player, [130, 200, 201])).toEqual(["mismatch", "recorded", "verified"]);
    expect(player.stepCount - before).toBeLessThan(40);
  });
});

describe("snapshots: false", () => {
  const bundle = bundleOf(`let total = 0;
    const simulation = { name: "s", snapshots: false, init: () => ({ read: () => total }), step(_, { tick }) { total += tick; },
      inspect: (state) => ({ total: state.read() }), draw(state, scene) { scene.circle(state.read(), 0, 1); } };`);

  test("steps back from cached states, with their drawings", async () => {
    const player = await Player.open((await record(bundle, 1000)).bytes, {
      tick: 1000,
      draw: true,
      liveState: false,
    });
    for (let tick = 999; tick > 500; tick--) {
      const { shown, drawing } = await player.stepBack();
      expect([shown.data.total, drawing.shapes[0].x]).toEqual([
        (tick * (tick + 1)) / 2,
        (tick * (tick + 1)) / 2,
      ]);
    }
    expect(player.stepCount).toBeLessThan(2000);
  });

  test("gives the live state where that is asked for", async () => {
    const player = await Player.open((await record(bundle, 100)).bytes, { tick: 50 });
    await player.stepBack();
    expect(player.state.read()).toBe(1225);
  });
});

describe("drawing", () => {
  test("can be left out of one seek, and a state that was kept then costs no step", async () => {
    const options = { code: herd, draw: true, liveState: false, tick: 30 };
    const player = await Player.open((await record(herd, 40)).bytes, options);
    expect((await player.seek(29, { draw: false })).drawing).toBeUndefined();
    const { stepCount } = player;
    expect(await player.seek(25, { draw: false })).toMatchObject({ status: "verified", drawing: undefined });
    expect((await player.seek(25)).drawing.shapes.length).toBeGreaterThan(0);
    expect(player.stepCount).toBe(stepCount);
  });

  test("links shapes to their paths", async () => {
    const player = await Player.open((await record(herd, 5)).bytes, { code: herd, draw: true });
    expect(player.frame.drawing.shapes.map(({ path }) => path)).toEqual(
      [1, 2, 3].map((id) => `animals[id=${id}]`),
    );
  });

  test.each([true, false])(
    "that writes to the state changes no later frame (snapshots: %s)",
    async (snapshots) => {
      const bundle =
        bundleOf(`const simulation = { name: "s", snapshots: ${snapshots}, init: () => ({ x: 0 }),
      step(state) { state.x++; }, draw(state) { state.x += 0.5; } };`);
      const player = await Player.open((await record(bundle, 400)).bytes, { draw: true });
      for (const tick of [1, 2, 300, 299]) expect((await player.seek(tick)).shown.data).toEqual({ x: tick });
      expect(player.frame.notices).toEqual([expect.stringContaining("`draw` changes the state")]);
    },
  );

  test.each([
    ["data", 1],
    ["what cannot be stored", () => 1],
  ])("that puts %s into the state hands out no such state", async (_, sprite) => {
    const code = defineSimulation({ ...herd, draw: (state) => void (state.sprite = sprite) });
    const player = await Player.open((await record(code, 5)).bytes, { code, draw: true, tick: 3 });
    expect(player.frame).toMatchObject({
      status: "verified",
      notices: [expect.stringContaining("`draw` changes the state")],
    });
    expect(player.state).toBeUndefined();
  });

  test("that throws costs only the picture", async () => {
    const code = defineSimulation({ ...herd, draw: () => [][0].x });
    const { frame } = await Player.open((await record(code, 5)).bytes, { code, draw: true, tick: 3 });
    expect(frame).toMatchObject({
      status: "verified",
      drawing: undefined,
      notices: [expect.stringContaining("`draw` threw")],
    });
  });
});

test("a branch's ticks are unverified", async () => {
  const player = await Player.open(await Replay.open((await record(herd, 9)).bytes), {
    code: herd,
    unverifiedAfter: 4,
    tick: 4,
  });
  expect([player.status, (await player.step()).status]).toEqual(["verified", "unverified"]);
});

test("`dispose` is given each state that a restore replaces", async () => {
  const alive = new Set();
  const make = (n) => [...alive.add({ n })].at(-1);
  const code = defineSimulation({
    name: "s",
    init: () => make(0),
    step: (state) => void state.n++,
    save: ({ n }) => n,
    load: make,
    dispose: (state) => alive.delete(state),
  });
  const { bytes } = await record(code, 50);
  alive.clear();
  const player = await Player.open(bytes, { code, tick: 50 });
  while (player.tick > 1) await player.stepBack();
  expect([...alive]).toEqual([{ n: 1 }]);
});

test("a restore that went wrong is noticed on the way to a tick with no hash", async () => {
  const code = bundleOf(
    'let count = 0; const simulation = { name: "s", init: () => ({}), step(state) { state.n = ++count; } };',
  );
  const { replay } = await record(code, 50, { hashEvery: 10, keyframeEvery: 30 });
  const player = await Player.open(replay);
  expect((await player.seek(45)).shown.data).toEqual({ n: 45 });
});

test("opens an ArrayBuffer, and says how to open a path", async () => {
  expect((await Player.open((await record(herd, 3)).bytes.buffer)).replay.lastTick).toBe(3);
  await expect(Player.open("run.replay")).rejects.toThrow(/openFileSource/);
});

test("applies a write to a plain state again, also with `snapshots: false`", async () => {
  const code = { ...herd, snapshots: false };
  const { replay } = await record(code, 9, { states: { last: 2 }, before: (run) => run.state.leader.x++ });
  expect((await Player.open(replay, { code, tick: 9 })).status).toBe("verified");
});

test("a write that the file misses just before a keyframe is not blamed on the module instance", async () => {
  const before = (run, tick) => tick === 98 && (run.state.animals[0].x += 1);
  const { replay } = await record(herd, 110, { keyframeEvery: 100, before });
  const player = await Player.open(replay, { code: herd, tick: 96 });
  expect(await player.seek(102)).toMatchObject({ status: "verified", notices: [] });
});

test("code of a newer interface costs only the states that the file lacks", async () => {
  const { replay } = await record(herd, 30, { keyframeEvery: 20 });
  const code = { hash: "later", code: "(async (host) => host.begin({ interfaceVersion: 2 }))" };
  const player = await Player.open(replay, { code, tick: 20 });
  expect(player.frame).toMatchObject({
    status: "recorded",
    notices: [expect.stringMatching(/Update Retick/)],
  });
  await expect(player.seek(21)).rejects.toMatchObject({ code: "newer-format" });
});
