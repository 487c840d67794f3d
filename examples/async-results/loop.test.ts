import { setImmediate } from "node:timers/promises";
import { Replay, startRecording, verifyReplay } from "retick";
import { expect, it } from "vitest";
import { shopLoop } from "./loop.ts";
import shop from "./shop.ts";

it("replays late, reordered and failed replies without the server", async () => {
  const requests: { resolve(price: number): void; reject(): void }[] = [];
  const run = await startRecording(shop);
  const frame = shopLoop(run, () => new Promise((resolve, reject) => requests.push({ resolve, reject })));
  while (run.tick < 100) frame();
  expect(run.state.waitingOrderIds).toEqual([30, 60, 90]);

  requests[2].resolve(70);
  requests[1].reject();
  requests[0].resolve(50);
  await setImmediate();
  frame();
  expect(run.state).toEqual({ gold: 30, stock: 1, waitingOrderIds: [] });

  const replay = await Replay.open(await run.finish());
  expect(await verifyReplay(replay, { code: shop })).toMatchObject({ ok: true, verifiedTickCount: 101 });
  expect(requests).toHaveLength(3);
});
