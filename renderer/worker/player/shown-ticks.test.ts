import { ReplayEngine } from "#internal";
import { defineSimulation, Replay, startRecording } from "retick";
import { expect, test } from "vitest";
import { unpackDrawing } from "../../protocol/packed-drawing.ts";
import { ShownTicks } from "./shown-ticks.ts";

async function openCounter(hooks = {}) {
  const code = defineSimulation({
    name: "counter",
    init: () => ({ x: 0 }),
    step: (state) => void state.x++,
    draw: (state, scene) => scene.circle(state.x, 0, 1),
    ...hooks,
  });
  const run = await startRecording(code, { keyframeEvery: 1024 });
  for (let tick = 0; tick < 1000; tick++) run.step();
  const engine = new ReplayEngine(await Replay.open(await run.finish()), { code, draw: true });
  return { engine, ticks: new ShownTicks(engine) };
}

const idle = () => new Promise((resolve) => setTimeout(resolve));

function expectTick({ frame, picture, tree }, tick: number) {
  expect([frame.tick, frame.shown.data.x, unpackDrawing(picture).shapes[0].x]).toEqual([tick, tick, tick]);
  const [row] = tree.page({ expanded: [], window: { start: 0, count: 1 } }).rows;
  expect(row.change).toEqual({ before: `${tick - 1}` });
}

test("while stepping back, each tick is ready before it is asked for, at an even cost", async () => {
  const { engine, ticks } = await openCounter();
  const stepCounts = { asked: 0, mostInOnePrefetch: 0 };
  for (let tick = 1000; tick > 700; tick--) {
    const before = engine.stepCount;
    expectTick(await ticks.show(tick, {}), tick);
    const asked = engine.stepCount;
    ticks.prefetchNext({}, () => undefined);
    await idle();
    if (tick > 950) continue;
    stepCounts.asked += asked - before;
    stepCounts.mostInOnePrefetch = Math.max(stepCounts.mostInOnePrefetch, engine.stepCount - asked);
  }
  expect(stepCounts.asked).toBe(0);
  expect(stepCounts.mostInOnePrefetch).toBeLessThanOrEqual(3);
  expect(engine.stepCount - 1000).toBeLessThanOrEqual(1000 + 2 * 300);
});

test.each([{}, { snapshots: false }])("a wrong prefetch is never shown, with %o", async (hooks) => {
  const { ticks } = await openCounter(hooks);
  for (const tick of [500, 499, 700, 699, 698, 699, 698, 2, 1, 900, 899, 898, 897]) {
    expectTick(await ticks.show(tick, {}), tick);
    ticks.prefetchNext({}, () => undefined);
    if (tick % 2 === 0) await idle();
  }
});

test("a request that is cancelled also cancels the prefetch that it waits for", async () => {
  const { engine, ticks } = await openCounter();
  await ticks.show(900, {});
  await ticks.show(899, {});
  const fresh = await openCounter();
  engine.frameAt = (tick, options) => fresh.engine.frameAt(tick, options);
  ticks.prefetchNext({}, () => undefined);
  await expect(ticks.show(898, { signal: { aborted: true } })).rejects.toMatchObject({ code: "cancelled" });
  expect(fresh.engine.stepCount).toBeLessThan(200);
  expect(ticks.current.frame.tick).toBe(899);
});
