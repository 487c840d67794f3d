import { expect, test } from "vitest";
import { compareReplays, defineSimulation, Replay, startRecording, verifyReplay } from "../../index.ts";
import { memorySink } from "../testing/games.ts";

const counter = (wrongTick?) =>
  defineSimulation({
    name: "s",
    init: () => ({ n: 0 }),
    step(state, { tick, input }) {
      state.n += tick === wrongTick ? 2 : 1;
      if (input === "throw") throw new Error("bad input");
    },
  });

async function playTo(lastTick, options = {}, code = counter()) {
  const run = await startRecording(code, { hashEvery: 25, ...options });
  while (run.tick < lastTick) run.step(null);
  return run;
}

async function expectLastTickChecked(bytes, tick) {
  const replay = await Replay.open(bytes);
  expect(await verifyReplay(replay, { code: counter() })).toMatchObject({ ok: true });
  expect(await verifyReplay(replay, { code: counter(tick) })).toMatchObject({
    ok: false,
    mismatch: { tick },
  });
}

// Tick 60 ends a chunk, so it has been written before anyone knows that it is the last.
test.each([57, 60])("tick %i is hashed in each way that a file can end there", async (tick) => {
  await expectLastTickChecked(await (await playTo(tick)).finish(), tick);
  await expectLastTickChecked((await playTo(tick)).bytes(), tick);
  await expectLastTickChecked(await (await playTo(tick, { keepLast: { minutes: 0.005 } })).finish(), tick);
  for (const end of ["flush", "flagDesync", "finish"]) {
    const sink = memorySink();
    await (await playTo(tick, { sink }))[end]();
    await expectLastTickChecked(sink.bytes(), tick);
  }
});

test("two runs are compared at their last tick", async () => {
  const [a, b] = [await playTo(60), await playTo(60, {}, counter(55))];
  const comparison = await compareReplays(await Replay.open(a.bytes()), await Replay.open(b.bytes()));
  expect(comparison).toMatchObject({ lastSameTick: 50, firstDivergentTick: 60 });
});

test("a rollback takes a late hash back, and its own tick can get one", async () => {
  const run = await playTo(62);
  run.flush();
  run.rollback(57);
  await expectLastTickChecked(await run.finish(), 57);
});

test("the last hash is of what the step left, not of a later draw or another state", async () => {
  const run = await playTo(57);
  run.random.nextU32();
  run.state = { n: -1 };
  await expectLastTickChecked(await run.finish(), 57);
});

test("the tick before a throw has the hash that the game read, and never one of the broken step", async () => {
  for (const readsHash of [true, false]) {
    const run = await playTo(57);
    const hash = readsHash ? run.hash : undefined;
    expect(() => run.step("throw")).toThrow("bad input");
    run.step(null);
    expect((await (await Replay.open(await run.finish())).record(57)).hash).toBe(hash);
  }
});

test("a state that can no longer be read does not cost the file", async () => {
  let isFreed = false;
  const run = await playTo(57, {}, { ...counter(), inspect: (state) => (isFreed ? [][0].n : state) });
  isFreed = true;
  expect(await Replay.open(await run.finish())).toMatchObject({ lastTick: 57, complete: true });
});
