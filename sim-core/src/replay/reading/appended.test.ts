import { describe, expect, test } from "vitest";
import { loadSimulation, Player, Replay, startRecording } from "../../index.ts";
import { ChunkType, PREAMBLE_BYTES } from "../format/chunk.ts";
import { engineOf } from "../player.ts";
import { chunksOf } from "../testing/chunks.ts";
import { allRecords, bundleOf, herd, pushAt } from "../testing/games.ts";
import { GrowingFile, startLive } from "../testing/growing-file.ts";

/** Its total lies outside the state, so only checkpoints of the heap can take a replay back. */
const hidden = bundleOf(`let total = 0;
  const simulation = { name: "hidden", init: () => ({ sum: 0 }), snapshots: false,
    step(state, { input }) { state.sum = total += input.push; } };`);

const factsOf = async (replay) => {
  const { lastTick, confirmedTick, complete, damage, failure, keyframeTicks, byteSize } = replay;
  return [
    lastTick,
    confirmedTick,
    complete,
    damage,
    failure,
    keyframeTicks,
    byteSize,
    await allRecords(replay),
  ];
};

describe("a replay that is still being written", () => {
  test("reads like a fresh opening, wherever the writer has got to", async () => {
    const { run, file, stepTo } = await startLive(herd, { keyframeEvery: 50, states: "all" });
    const startSize = file.size;
    for (const tick of [70, 130, 200]) {
      stepTo(tick);
      run.mark("after the batch");
      run.flush();
      run.rollback(tick - 25);
      stepTo(tick - 5, () => ({ push: tick }));
    }
    await run.finish();
    const bytes = file.read(0, file.size);
    const growing = new GrowingFile();
    growing.write(bytes.subarray(0, startSize));
    const replay = await Replay.open(growing);
    while (growing.size < bytes.length) {
      growing.write(bytes.subarray(growing.size, growing.size + 211));
      expect(await replay.readAppended()).toBe(true);
      const fresh = await Replay.open(bytes.subarray(0, growing.size));
      expect(await factsOf(replay)).toEqual(await factsOf(fresh));
      expect(await replay.recordedState(replay.lastTick)).toEqual(await fresh.recordedState(fresh.lastTick));
    }
    expect([replay.complete, replay.lastTick, await replay.readAppended()]).toEqual([true, 195, false]);
  });

  test.each([
    ["snapshots", herd],
    ["checkpoints", hidden],
  ])("costs only the new bytes and steps, with %s", async (_, code) => {
    const { file, stepTo } = await startLive(code);
    stepTo(6000);
    const replay = await Replay.open(file);
    const player = await Player.open(replay, { code, tick: 6000 });
    const before = { size: file.size, readBytes: file.readBytes, stepCount: player.stepCount };
    for (let tick = 6060; tick <= 6600; tick += 60) {
      stepTo(tick);
      await replay.readAppended();
      expect((await player.seek(replay.lastTick)).tick).toBe(tick);
    }
    expect(player.status).not.toBe("mismatch");
    expect(player.stepCount - before.stepCount).toBeLessThanOrEqual(600);
    expect(file.readBytes - before.readBytes).toBeLessThan(3 * (file.size - before.size));
  });

  test.each([
    ["every tick is hashed", {}],
    ["hashes are sparse", { hashEvery: 64 }],
  ])("shows no state that a rollback took back, where %s", async (_, options) => {
    const { run, file, stepTo, hashes } = await startLive(herd, options);
    stepTo(100);
    const replay = await Replay.open(file);
    const player = await Player.open(replay, { code: herd, tick: 100, liveState: false });
    for (let tick = 99; tick > 80; tick--) await player.stepBack();
    await engineOf(player).trueHash(await replay.record(95));
    await player.seek(92);
    run.rollback(85);
    stepTo(98, () => ({ push: 7 }));
    const { byteSize } = replay;
    await replay.readAppended();
    expect([replay.lastTick, replay.rewindSince(byteSize)]).toEqual([98, 85]);
    expect(replay.rewindSince(replay.byteSize)).toBe(Infinity);
    expect(await engineOf(player).trueHash(await replay.record(95))).toBe(hashes[95]);
    for (const tick of [93, 98, 90, 86, 85]) {
      const { snapshot, notices } = await player.seek(tick);
      expect([tick, snapshot.hash, notices]).toEqual([tick, hashes[tick], []]);
    }
  });

  test("drops only the checkpoints that a rollback took back", async () => {
    const code = bundleOf(`const simulation = { name: "sum", init: () => ({ sum: 0 }),
      step(state, { input }) { state.sum += input.push; } };`);
    const { run, file, stepTo, hashes } = await startLive(code, { hashEvery: 1000 });
    stepTo(2900);
    const replay = await Replay.open(file);
    const engine = engineOf(await Player.open(replay, { code })).variant({ exposesHeap: true });
    await engine.frameAt(2900, { live: true });
    run.rollback(2500);
    stepTo(2950, () => ({ push: 7 }));
    await replay.readAppended();
    const { stepCount } = engine;
    expect((await engine.frameAt(2950, { live: true })).frame.snapshot.hash).toBe(hashes[2950]);
    expect(engine.checkpointBytes).toBeGreaterThan(0);
    expect(engine.stepCount - stepCount).toBeLessThan(1000);
  });

  test("gains the code that the recorder fetched late, and the error that ends it", async () => {
    const bundle = bundleOf(`const simulation = { name: "brittle", init: () => ({}),
      step(state, { tick }) { if (tick === 3) throw new Error("broke"); } };`);
    const file = new GrowingFile();
    const whole = new GrowingFile();
    const run = await startRecording(await loadSimulation(bundle), { sink: whole });
    expect(() => [1, 2, 3].forEach((tick) => run.step(pushAt(tick)))).toThrow("broke");
    const chunks = await chunksOf(whole.read(0, whole.size));
    const isLate = ({ type }) => type === ChunkType.code || type === ChunkType.failure;
    file.write(whole.read(0, PREAMBLE_BYTES));
    for (const chunk of chunks) if (!isLate(chunk)) file.write(chunk.bytes);
    const replay = await Replay.open(file);
    const bare = replay.withCode(undefined);
    expect([replay.hasCode, replay.failure]).toEqual([false, undefined]);
    for (const chunk of chunks) if (isLate(chunk)) file.write(chunk.bytes);
    await Promise.all([replay.readAppended(), bare.readAppended()]);
    expect([replay.hasCode, bare.hasCode]).toEqual([true, false]);
    expect([replay.failure?.message, bare.failure?.message]).toEqual(["broke", "broke"]);
    expect((await Player.open(replay, { tick: 2 })).status).toBe("verified");
  });

  test("stops at appended bytes that are wrong, and refuses a file that has become shorter", async () => {
    const { file, stepTo } = await startLive(herd);
    stepTo(60);
    const replay = await Replay.open(file);
    file.write(new Uint8Array(30));
    stepTo(120);
    await replay.readAppended();
    expect([replay.lastTick, replay.corrupt]).toEqual([60, true]);
    file.size = 100;
    await expect(replay.readAppended()).rejects.toThrow("has become shorter");
  });
});
