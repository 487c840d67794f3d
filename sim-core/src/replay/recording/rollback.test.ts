import fc from "fast-check";
import { expect, test } from "vitest";
import {
  compareReplays,
  decodeInert,
  defineSimulation,
  Player,
  Replay,
  startRecording,
  verifyReplay,
} from "../../index.ts";
import { assembleFile } from "../format/assemble.ts";
import { buildChunk, ChunkType } from "../format/chunk.ts";
import { chunksOf } from "../testing/chunks.ts";
import { allRecords, herd, memorySink, pushAt, record } from "../testing/games.ts";

const stepTo = (run, lastTick, input = pushAt) => {
  while (run.tick < lastTick) run.step(input(run.tick + 1));
};
const wrong = () => ({ push: 9 });

test("any mispredictions, once rolled back, leave the replay of a run that had none", async () => {
  const round = fc.record({
    ahead: fc.nat(90),
    mispredicted: fc.nat(130),
    confirms: fc.boolean(),
    flushes: fc.boolean(),
  });
  const options = fc.record({
    keyframeEvery: fc.integer({ min: 5, max: 300 }),
    states: fc.constantFrom("keyframes", "all", { last: 20 }),
    keepLast: fc.constantFrom(undefined, { minutes: 0.02 }),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(round, { minLength: 1, maxLength: 8 }), options, async (rounds, chosen) => {
      const sink = memorySink();
      const run = await startRecording(herd, { ...chosen, sink });
      for (const { ahead, mispredicted, confirms, flushes } of rounds) {
        const known = run.tick + ahead;
        stepTo(run, known);
        stepTo(run, known + mispredicted, wrong);
        if (flushes) run.flagDesync();
        run.rollback(known);
        if (confirms) run.confirm(known);
      }
      run.confirm(run.tick);
      await run.finish();
      const straight = await record(herd, run.tick);
      for (const scan of [false, true]) {
        const replay = await Replay.open(sink.bytes(), { scan });
        expect(replay).toMatchObject({ lastTick: run.tick, confirmedTick: run.tick, complete: true });
        expect((await allRecords(replay)).map(({ hash }) => hash)).toEqual(
          straight.hashes.slice(replay.firstTick),
        );
        for (let tick = replay.firstTick; tick !== undefined; tick = replay.recordedTickAfter(tick)) {
          expect((await replay.recordedState(tick)).hash).toBe(straight.hashes[tick]);
        }
        expect((await verifyReplay(replay, { code: herd })).ok).toBe(true);
      }
    }),
    { numRuns: 40 },
  );
});

test("a misprediction that was never confirmed is no divergence", async () => {
  const run = await startRecording(herd, { rollback: true });
  stepTo(run, 50);
  run.confirm(50);
  stepTo(run, 58, wrong);
  const comparison = await compareReplays(
    await Replay.open(await run.finish()),
    (await record(herd, 58)).replay,
  );
  expect(comparison).toMatchObject({
    lastTick: 50,
    firstDivergentTick: null,
    notices: [expect.stringContaining("did not confirm")],
  });
});

test("rollbacks stay on the timeline, and the events that they took back do not", async () => {
  const code = defineSimulation({
    name: "s",
    init: () => ({}),
    step: (_, { input, emit }) => void (input.push === 9 && emit("guess")),
  });
  const run = await startRecording(code);
  stepTo(run, 55);
  stepTo(run, 65, wrong);
  run.rollback(55);
  stepTo(run, 70);
  const marks = (await allRecords(await Replay.open(await run.finish()))).flatMap(({ marks }) => marks);
  expect(marks.map(({ kind, tick, data }) => [kind, tick, decodeInert(data)])).toEqual([
    ["rollback", 55, 65],
  ]);
});

test("the first rollback gives back the clock values that its ticks had", async () => {
  const code = defineSimulation({
    name: "s",
    init: () => ({ rolls: [] }),
    step: (state) => void state.rolls.push(Math.random()),
  });
  const run = await startRecording(code);
  stepTo(run, 10);
  const rolls = run.state.rolls.slice(0, 6);
  run.rollback(6);
  expect(run.state.rolls).toEqual(rolls);
});

test("a rollback takes back a step that threw on a prediction", async () => {
  const code = defineSimulation({
    ...herd,
    step: (state, ctx) => (ctx.input.push === 9 ? [][0].x : herd.step(state, ctx)),
  });
  const run = await startRecording(code);
  stepTo(run, 20);
  expect(() => run.step(wrong())).toThrow();
  run.rollback(20);
  stepTo(run, 30);
  const player = await Player.open(await run.finish(), { code, tick: 30 });
  expect([player.replay.failure, player.status]).toEqual([undefined, "verified"]);
});

test("a rollback that cannot be done says why", async () => {
  const run = await startRecording(herd);
  stepTo(run, 2000);
  expect(() => run.rollback(2001)).toThrow(/has ticks 0 to 2000/);
  expect(() => run.rollback(5)).toThrow(/oldest tick still kept/);
  run.rollback(1400);
  run.confirm(1400);
  expect(() => run.rollback(1399)).toThrow(/confirmed/);
});

test("hashes of confirmed ticks can still be read, and those taken back cannot", async () => {
  const { hashes } = await record(herd, 30);
  const run = await startRecording(herd);
  stepTo(run, 30);
  run.confirm(20);
  run.rollback(25);
  expect([run.hashAt(3), run.hash, run.hashAt(26)]).toEqual([hashes[3], hashes[25], undefined]);
});

test("confirming a tick before the first confirms nothing more", async () => {
  const run = await startRecording(herd);
  stepTo(run, 2);
  run.confirm(run.tick - 5);
  expect((await Replay.open(await run.finish())).confirmedTick).toBe(0);
});

test("a first rollback goes back past writes made between ticks", async () => {
  const { run, hashes } = await record(herd, 30, {
    states: "all",
    before: (run, tick) => tick % 7 || run.state.leader.x++,
  });
  for (const tick of [24, 21, 20, 3]) {
    run.rollback(tick);
    expect(run.snapshot().hash).toBe(hashes[tick]);
  }
});

test("a step after an error does not get the hash of a tick that was taken back", async () => {
  const code = defineSimulation({
    name: "s",
    init: () => ({ x: 0 }),
    step: (state, { input }) => void (state.x += input.add),
  });
  const run = await startRecording(code, { rollback: true });
  run.step({ add: 1 });
  const predicted = run.hash;
  run.rollback(0);
  expect(() => run.step(null)).toThrow(TypeError);
  run.step({ add: 2 });
  expect(run.hash).not.toBe(predicted);
  expect(run.hashAt(1)).toBeUndefined();
});

test("ticks that no rollback can reach are final, though the game never confirms", async () => {
  const play = async (push) => {
    const run = await startRecording(herd);
    stepTo(run, 300, () => ({ push }));
    run.rollback(295);
    stepTo(run, 700);
    expect(() => run.rollback(99)).toThrow(/oldest tick still kept is 100/);
    return Replay.open(await run.finish());
  };
  const [a, b] = [await play(1), await play(2)];
  expect(await compareReplays(a, b)).toMatchObject({ lastTick: 100, firstDivergentTick: 1 });
});

test("a rollback leaves final what was final before it", async () => {
  const run = await startRecording(herd, { rollback: true });
  stepTo(run, 1010);
  run.rollback(500);
  expect((await Replay.open(await run.finish())).confirmedTick).toBe(410);
});

test.each([
  [1000, 990, 1200, 600],
  [1200, 700, 720, 600],
  [1200, 520, 720, 520],
])(
  "a format 1 file that went from %i back to %i and on to %i is final up to %i",
  async (from, to, last, final) => {
    const run = await startRecording(herd, { keyframeEvery: 256 });
    stepTo(run, from);
    run.rollback(to);
    stepTo(run, last);
    // The first release wrote only what the game itself confirmed.
    const chunks = (await chunksOf(await run.finish())).map((chunk) =>
      chunk.type === ChunkType.confirm ? buildChunk(ChunkType.confirm, 0, 0) : chunk,
    );
    expect((await Replay.open(assembleFile(chunks, true, 1))).confirmedTick).toBe(final);
  },
);
