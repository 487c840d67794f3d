import { afterEach, expect, test, vi } from "vitest";
import { compareReplays, fork, Player, Replay, startRecording, verifyReplay } from "../../index.ts";
import { allRecords } from "../testing/games.ts";
import { HashSchedule } from "./hash-schedule.ts";

const clock = vi.hoisted(() => ({ ms: 0 }));
vi.mock("./host-facts.ts", async (original) => ({ ...(await original()), realTimeMs: () => clock.ms }));
afterEach(() => void (clock.ms = 0));

const gameCosting = (hashMs, faultTick) => ({
  name: "timed",
  init: () => ({ n: 0 }),
  step(state, { tick }) {
    clock.ms += 1;
    state.n += tick === faultTick ? 2 : 1;
  },
  inspect: ({ n }) => ((clock.ms += hashMs), { n }),
});

async function play(code, tickCount) {
  const run = await startRecording(code, { hashEvery: "auto", keyframeEvery: 4096 });
  while (run.tick < tickCount) run.step();
  return run;
}

const hashedTicks = (run) =>
  Array.from({ length: run.tick }, (_, at) => at + 1).filter((tick) => run.hashAt(tick) !== undefined);

test.each([
  [0.01, 1],
  [1, 8],
  [10, 64],
  [1000, 1024],
])("a hash that costs %f steps is taken every %i ticks", async (hashMs, interval) => {
  const ticks = hashedTicks(await play(gameCosting(hashMs), 2048)).filter((tick) => tick > 1);
  expect(ticks.every((tick) => tick % interval === 0)).toBe(true);
  expect(ticks).toHaveLength(interval === 1 ? 2047 : 2048 / interval);
});

test("hashing stays under a fifth of the step on a clock of whole milliseconds, and as the state grows", () => {
  const schedule = new HashSchedule("auto");
  let [nowMs, hashingMs] = [0, 0];
  const spend = (ms) => -Math.floor(nowMs) + Math.floor((nowMs += ms));
  for (let tick = 1; tick <= 20_000; tick++) {
    schedule.noteStep(spend(0.137));
    if (!schedule.isDue(tick)) continue;
    const hashMs = 0.1 + tick / 10_000;
    hashingMs += hashMs;
    schedule.noteHash(spend(hashMs));
  }
  expect(hashingMs / (nowMs - hashingMs)).toBeLessThan(1 / 5);
  expect(hashingMs / (nowMs - hashingMs)).toBeGreaterThan(1 / 20);
});

test("peers of different speeds share ticks, and their files are compared, played and forked", async () => {
  const code = gameCosting(1);
  const [quick, slow] = [await play(code, 300), await play(gameCosting(10, 100), 300)];
  const shared = hashedTicks(slow);
  expect(shared.map((tick) => quick.hashAt(tick) === slow.hashAt(tick))).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);

  const [a, b] = [await Replay.open(await quick.finish()), await Replay.open(await slow.finish())];
  expect(b.header).toMatchObject({ hashEvery: 1024, hashesAdapt: true });
  expect(await verifyReplay(a, { code })).toMatchObject({ ok: true });
  expect(await compareReplays(a, b)).toMatchObject({ firstDivergentTick: 128, lastSameTick: 64 });
  const player = await Player.open(a, { code });
  expect([(await player.seek(296)).status, (await player.seek(77)).shown.data]).toEqual([
    "verified",
    { n: 77 },
  ]);
  const forked = await Replay.open(await fork(a, { tick: 50, code }));
  expect(forked.header.hashesAdapt).toBe(true);
  expect((await allRecords(forked)).filter(({ hash }) => hash !== undefined).length).toBeGreaterThan(30);
});

test("a hash that the game has read is still there when the peer answers", async () => {
  const run = await play(gameCosting(10), 5);
  const sent = run.hash;
  run.step();
  expect([run.hashAt(5), run.hashAt(6)]).toEqual([sent, undefined]);
});
