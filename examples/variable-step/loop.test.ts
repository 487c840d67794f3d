import { Replay, startRecording, verifyReplay } from "retick";
import { expect, it } from "vitest";
import { springLoop } from "./loop.ts";
import spring from "./spring.ts";

it("replays uneven frames, and shortens a long pause", async () => {
  const run = await startRecording(spring);
  [1016.7, 1033.3, 1066.9, 61_000].forEach(springLoop(run, 1000));
  expect(run.state.timeMs).toBe(67 + 50);
  const replay = await Replay.open(await run.finish());
  expect(await verifyReplay(replay, { code: spring })).toMatchObject({ ok: true, verifiedTickCount: 4 });
});
