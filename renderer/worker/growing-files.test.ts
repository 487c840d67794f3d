// The worker's methods on a real recording that grows and is rolled back.
import { expect, test, vi } from "vitest";
import { bundleOf } from "../../sim-core/src/replay/testing/games.ts";
import { startLive } from "../../sim-core/src/replay/testing/growing-file.ts";
import { withSizes } from "./growing-files.ts";
import { plot } from "./jobs/queries.ts";
import { verify } from "./jobs/verify.ts";
import { startPlayer, view } from "./player/player-methods.ts";
import { describe, describeGrowth, eventRows, inputRows, scanLanes } from "./reader/reader-methods.ts";

const page = vi.hoisted(() => ({ file: undefined }));
vi.mock("./serve.ts", () => ({
  readFromPage: async ({ byteOffset, byteLength }) => page.file.read(byteOffset, byteLength),
  nowMs: () => 0,
  whenIdle: () => undefined,
}));
vi.mock("./console.ts", () => ({ redirectConsole: () => undefined, restoreConsole: () => undefined }));

const counter = (globalThis.__growingFilesCounter = { stepCount: 0 });
const PURSE = bundleOf(`const simulation = { name: "purse", init: () => ({ coins: 0 }),
  step(state, { input, tick, emit }) {
    __growingFilesCounter.stepCount++;
    state.coins += input.earned;
    if (tick % 10 === 0) emit("counted", state.coins);
  } };`);

test("the workers keep up with a game for the cost of its new ticks, and drop what is rolled back", async () => {
  const { run, file, stepTo } = await startLive(PURSE, { rollback: true });
  page.file = file;
  const replay = { sourceId: "run", size: file.size };
  const call = (method, args, send = () => undefined) =>
    withSizes({ run: file.size }, () =>
      method(args, { signal: { aborted: false }, onProgress: () => undefined, send }),
    );
  await call(describe, { replay });
  await call(startPlayer, { replay, useCode: true });

  let [earlierSize, goesOn] = [file.size, false];
  async function playTo(tick, earned, confirmedTick = tick) {
    stepTo(tick, () => ({ earned }));
    run.confirm(confirmedTick);
    run.flush();
    const [stepsBefore, bytesBefore] = [counter.stepCount, file.readBytes];
    const [laneBatches, plotBatches] = [[], []];
    const pass = { replay, isLive: true, goesOn };
    const tree = { expanded: [], window: { start: 0, count: 1 } };
    const growth = await call(describeGrowth, { replay, earlierSize });
    await call(scanLanes, undefined, (batch) => laneBatches.push(batch));
    await call(plot, { ...pass, expression: "coins" }, (batch) => plotBatches.push(batch));
    const { verifiedTickCount } = await call(verify, pass);
    const { frame, watches } = await call(view, { tick, tree, watches: ["coins"] });
    [earlierSize, goesOn] = [file.size, true];
    const cost = { steps: counter.stepCount - stepsBefore, bytes: file.readBytes - bytesBefore };
    return { growth, laneBatches, plotBatches, verifiedTickCount, frame, coins: watches[0].text, cost };
  }

  await playTo(60, 1);
  const early = await playTo(120, 1);
  await playTo(6000, 1);
  const late = await playTo(6060, 1, 6040);
  expect(late).toMatchObject({ coins: "6060", verifiedTickCount: 6040 });
  expect(late.cost.steps).toBeLessThanOrEqual(early.cost.steps);
  expect(late.cost.bytes).toBeLessThan(2 * early.cost.bytes);
  expect(late.laneBatches).toMatchObject([{ replacesFrom: 6000, lanes: { inputs: [] } }]);

  const query = { filter: "", toggled: {}, window: { start: 0, count: 0 } };
  const inputCount = async (filter) => (await call(inputRows, { ...query, filter, replays: [replay] })).total;
  expect(await inputCount("")).toBe(6060);

  run.rollback(6045);
  const changed = await playTo(6060, 3);
  expect(changed).toMatchObject({
    growth: { rewindTick: 6045, extent: { lastTick: 6060, complete: false } },
    frame: { tick: 6060, hash: run.hash, status: "verified" },
    coins: "6090",
    verifiedTickCount: 6060,
    laneBatches: [{ replacesFrom: 6045, lanes: { inputs: [6046], events: [6050, 6060] } }],
  });
  expect(changed.plotBatches[0]).toEqual({ keptTick: 6045 });
  expect(changed.plotBatches.at(-1).values.at(-1)).toBe(6090);
  expect(changed.cost.steps).toBeLessThan(1000);
  // An event every ten ticks, and the rollback.
  expect((await call(eventRows, query)).total).toBe(606 + 1);

  await playTo(6100, 1, 6060);
  run.rollback(6070);
  expect((await playTo(6080, 0)).growth.extent.lastTick).toBe(6080);
  expect(await inputCount("")).toBe(6080);
});
