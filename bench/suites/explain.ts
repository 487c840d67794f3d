// Two 10-minute runs of skirmish that diverge at one lost order in the last minute.
import {
  blame,
  explain,
  history,
  loadSimulation,
  Replay,
  type SimulationBundle,
  startRecording,
  verifyReplay,
  why,
} from "retick";
import type { Input } from "../../examples/skirmish/model.ts";
import { bundleExample } from "../../scripts/samples/examples.ts";
import { formatMs, formatRatio, measureAsync, type Row } from "../measure.ts";

const TICK_COUNT = 36_000;
const LOSE_ORDER_AFTER_TICK = 33_000;

async function recordPair(bundle: SimulationBundle): Promise<{ files: Uint8Array[]; lostTick: number }> {
  const host = await startRecording(await loadSimulation(bundle), { seed: 7 });
  const guest = await startRecording(await loadSimulation(bundle), { seed: 7 });
  let lostTick = 0;
  while (host.tick < TICK_COUNT) {
    const input = host.botInput() as Input;
    const isLost = lostTick === 0 && host.tick >= LOSE_ORDER_AFTER_TICK && input?.orders.length === 1;
    host.step(input);
    guest.step(isLost ? { orders: [] } : input);
    // An order that repeats the one before changes nothing, and the next is lost instead.
    if (isLost && host.hash !== guest.hash) lostTick = host.tick;
  }
  return { files: [await host.finish(), await guest.finish()], lostTick };
}

export default async (): Promise<Row[]> => {
  const { files, lostTick } = await recordPair(await bundleExample("skirmish/skirmish.ts"));
  // Each sample opens the files anew, so it also compiles and instruments the code anew.
  const open = (): Promise<Replay[]> => Promise.all(files.map((bytes) => Replay.open(bytes)));
  let path = "";
  const explainMs = await measureAsync(async () => {
    const [a, b] = await open();
    const { cause, tick, source, paths } = await explain(a, b);
    if (cause !== "input" || tick !== lostTick || !source)
      throw new Error(`explain gave ${cause} at tick ${tick}.`);
    path = paths[0];
  }, 1);
  const blameMs = await measureAsync(async () => blame((await open())[0], path, lostTick), 1);
  // A position is the costly case: it is written at every tick, from many others.
  const [last] = await history((await open())[0], ["units[0].id"], { from: lostTick, to: lostTick });
  let stepCount = 0;
  const whyMs = await measureAsync(async () => {
    const { steps } = await why((await open())[0], `units[id=${String(last.values[0])}].pos.x`, lostTick);
    if (!steps.some(({ depth }) => depth === 10)) throw new Error("why did not get ten writes deep.");
    stepCount = steps.length;
  }, 1);
  const replayMs = await measureAsync(async () => {
    for (const replay of await open()) await verifyReplay(replay);
  }, 1);
  return [
    {
      work: "explain, two 10-minute runs of skirmish",
      ours: `${formatMs(explainMs)} (${formatRatio(replayMs / explainMs)})`,
      peer: `replaying both runs: ${formatMs(replayMs)}`,
      target: "10× faster",
      met: replayMs / explainMs >= 10,
    },
    { work: "blame, the first field that differs there", ours: formatMs(blameMs), peer: "", target: "" },
    {
      work: "why, ten writes deep from a unit's position there",
      ours: `${formatMs(whyMs)}, ${stepCount} steps`,
      peer: `replaying one run: ${formatMs(replayMs / 2)}`,
      target: "3 s",
      met: whyMs <= 3000,
    },
  ];
};
