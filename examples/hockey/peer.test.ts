import fc from "fast-check";
import { compareReplays, Random, Replay, startRecording, verifyReplay } from "retick";
import { expect, it } from "vitest";
import { Link } from "./link.ts";
import { Peer, type Message } from "./peer.ts";
import { snapPuckToPixels } from "./render.ts";
import hockey from "./simulation/hockey.ts";

async function play(seed: number, lagFrames: number, faultFromFrame = Infinity) {
  const random = new Random(seed);
  const [toRight, toLeft] = [0, 1].map(() => new Link<Message>(lagFrames, () => random.nextFloat()));
  const record = () => startRecording(hockey, { seed, rollback: true, states: "all", keyframeEvery: 50 });
  const runs = [await record(), await record()];
  const peers = [new Peer("left", runs[0], toRight, toLeft), new Peer("right", runs[1], toLeft, toRight)];
  const keys = [0, 0];
  for (let frame = 0; frame < 300; frame++) {
    if (random.chance(0.1)) keys[random.nextInt(2)] = random.nextInt(16);
    peers.forEach((peer, index) => peer.update(keys[index]));
    if (frame >= faultFromFrame) snapPuckToPixels(runs[1].state);
  }
  const replays = await Promise.all(runs.map(async (run) => Replay.open(await run.finish())));
  for (const replay of replays)
    expect(await verifyReplay(replay, { code: hockey })).toMatchObject({ ok: true });
  return { peers, comparison: await compareReplays(replays[0], replays[1]) };
}

it("never takes a wrong guess for a desync", () =>
  fc.assert(
    fc.asyncProperty(fc.nat(), fc.integer({ min: 0, max: 40 }), async (seed, lagFrames) => {
      const { peers, comparison } = await play(seed, lagFrames);
      expect(peers.flatMap((peer) => peer.detector.desyncs)).toEqual([]);
      expect(peers[0].rollbackCount).toBeGreaterThan(0);
      expect(comparison.firstDivergentTick).toBeNull();
      expect(comparison.lastTick).toBe(Math.min(...peers.map((peer) => peer.run.confirmedTick)));
    }),
    { numRuns: 6 },
  ));

it("flags the planted desync on both peers, at the tick where the recordings diverge", async () => {
  const { peers, comparison } = await play(1, 6, 100);
  expect(comparison.firstDivergentTick).toBeGreaterThan(100);
  for (const peer of peers)
    expect(peer.detector.desyncs).toMatchObject([{ tick: comparison.firstDivergentTick }]);
});
