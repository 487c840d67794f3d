import { runOnEngine, type Engine } from "../../scripts/engines.ts";
import { bundleExample } from "../../scripts/samples/examples.ts";
import { formatBytes, formatMs, type Row } from "../measure.ts";
import type { RecordingCost } from "./record/recording-cost.ts";

const TICKS_AN_HOUR = 216_000;
const RECORDING_COST = new URL("record/recording-cost.ts", import.meta.url);

function timeRow(work: string, { bareMs, recordedMs }: RecordingCost, target = "", allowedMs?: number): Row {
  const extraMs = recordedMs - bareMs;
  return {
    work,
    ours: `${formatMs(recordedMs)} a tick: ${formatMs(extraMs)} or ${Math.round((100 * extraMs) / bareMs)}% more`,
    peer: `unrecorded ${formatMs(bareMs)}`,
    target,
    met: allowedMs === undefined ? undefined : extraMs <= allowedMs,
  };
}

function skirmishRows(engine: Engine, cost: RecordingCost): Row[] {
  return [
    timeRow(`Record skirmish, ${engine}`, cost, "at most 25% or 0.1 ms more", Math.max(0.1, cost.bareMs / 4)),
    {
      work: `Inputs, hashes and events of skirmish, ${engine}`,
      ours: `${formatBytes(cost.tickBytes)} a tick`,
      peer: "",
      target: "at most 8 B",
      met: cost.tickBytes <= 8,
    },
  ];
}

function matterRows(engine: Engine, cost: RecordingCost): Row[] {
  const hourBytes = cost.ambientBytes * TICKS_AN_HOUR;
  return [
    timeRow(`Record the matter-js scene, ${engine}`, cost, "at most 0.3 ms more", 0.3),
    {
      work: `Math corrections and clock reads of matter-js, ${engine}`,
      ours: `${formatBytes(hourBytes)} an hour, at the rate of the first 40 s`,
      peer: "",
      target: "at most 5 MB",
      met: hourBytes <= 5e6,
    },
  ];
}

export default async (): Promise<Row[]> => {
  const skirmish = await bundleExample("skirmish/skirmish.ts");
  const matter = await bundleExample("matter.ts");
  const rows = (["Node", "JavaScriptCore"] as const).flatMap((engine) => [
    ...skirmishRows(engine, runOnEngine(engine, RECORDING_COST, skirmish)),
    ...matterRows(engine, runOnEngine(engine, RECORDING_COST, matter)),
  ]);
  const planck = runOnEngine<RecordingCost>("Node", RECORDING_COST, await bundleExample("planck.ts"));
  return [...rows, timeRow("Record the whole planck world, Node", planck)];
};
