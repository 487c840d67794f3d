import fc from "fast-check";
import { expect, test } from "vitest";
import { defineSimulation, Player, Replay, startRecording, startRun, verifyReplay } from "../../index.ts";
import { herd, memorySink, pushAt } from "../testing/games.ts";

const game = defineSimulation({
  ...herd,
  tickRate: 10,
  step(state, ctx) {
    herd.step(state, ctx);
    state.noise = Math.random();
    if (ctx.input.push < 0) throw new Error("bad push");
  },
});

const options = fc.record({
  states: fc.constantFrom("keyframes", "all", { last: 7 }),
  hashEvery: fc.constantFrom(1, 4),
  keyframeEvery: fc.constantFrom(undefined, 1, 8, 13),
  keepLast: fc.constantFrom(undefined, undefined, { minutes: 0.03 }),
  startTick: fc.constantFrom(0, 0, 17),
});
const actions = fc.array(
  fc.tuple(fc.constantFrom("step", "step", "back", "confirm", "write", "flag", "flush", "throw"), fc.nat(15)),
  { minLength: 5, maxLength: 30 },
);

async function startAt(tick: number) {
  const run = await startRun(game);
  while (run.tick < tick) run.step(pushAt(run.tick));
  return tick === 0 ? undefined : run.snapshot();
}

/** Plays the actions, and gives the hash of each tick as the game last had it. */
function play(run, script, keepsWrites: boolean): Map<number, number> {
  const hashes = new Map([[run.tick, run.hash]]);
  let confirmed = run.tick;
  for (const [action, count] of script) {
    const earlier = Math.max(confirmed, run.tick - count);
    if (action === "back") run.rollback(earlier);
    else if (action === "confirm") run.confirm((confirmed = earlier));
    else if (action === "flag") run.flagDesync();
    else if (action === "flush") run.flush();
    else if (action === "throw") {
      expect(() => run.step({ push: -1 })).toThrow("bad push");
      run.rollback(earlier);
    } else {
      if (action === "write" && keepsWrites) run.state.leader.x += run.random.nextFloat();
      for (let step = 0; step <= count; step++) {
        run.step({ push: count });
        hashes.set(run.tick, run.hash);
      }
    }
  }
  return hashes;
}

async function expectStates(
  bytes: Uint8Array,
  hashes: Map<number, number>,
  isWhole: boolean,
): Promise<Replay> {
  const replay = await Replay.open(bytes);
  expect(await verifyReplay(replay, { code: game })).toMatchObject({ ok: true });
  const player = await Player.open(replay, { code: game });
  for (let tick = isWhole ? replay.lastTick : replay.confirmedTick; tick >= replay.firstTick; tick--)
    expect((await player.seek(tick)).snapshot.hash).toBe(hashes.get(tick));
  return replay;
}

test("any mix of options, rollbacks, writes and errors replays as it was played, also when cut off", async () => {
  await fc.assert(
    fc.asyncProperty(options, actions, fc.nat(), async ({ startTick, ...chosen }, script, cut) => {
      const sink = chosen.keepLast ? undefined : memorySink();
      const run = await startRecording(game, {
        ...chosen,
        sink,
        rollback: true,
        from: await startAt(startTick),
      });
      const hashes = play(run, script, chosen.states !== "keyframes");
      const bytes = (await run.finish()) ?? sink.bytes();
      expect((await expectStates(bytes, hashes, true)).lastTick).toBe(run.tick);
      if (!sink) return;
      const keptLength = bytes.length - (cut % (bytes.length - sink.parts[0].length));
      await expectStates(bytes.subarray(0, keptLength), hashes, false);
    }),
    { numRuns: 60 },
  );
});
