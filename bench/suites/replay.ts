// An hour of 1,000 moving units: the file, seeks and comparison.
import { statSync } from "node:fs";
import { compareReplays, configureHost, Replay } from "retick";
import { formatBytes, formatMs, formatRatio, measureAsync, type Row } from "../measure.ts";
import { inScratchFolder } from "../workloads/process.ts";
import {
  recordSlowUnits,
  recordUnits,
  SLOW_MINUTES,
  TICKS_PER_HOUR,
  TICKS_PER_MINUTE,
} from "../workloads/record-units.ts";
import { coldSeeks, farSeekMs, fromStartMs, holdStepBack, withFile } from "./replay/seeking.ts";

const UNIT_COUNT = 1000;
const LAST_MINUTE = [TICKS_PER_HOUR - TICKS_PER_MINUTE, TICKS_PER_HOUR] as const;

const keyframeInterval = (path: string): Promise<number> =>
  withFile(path, async (source) => {
    const [before, last] = (await Replay.open(source)).keyframeTicks.slice(-2);
    return last - before;
  });

async function hourRows(path: string): Promise<Row[]> {
  const { size } = statSync(path);
  const wholeMs = await fromStartMs(path, TICKS_PER_HOUR - TICKS_PER_MINUTE / 2);
  const late = await coldSeeks(path, ...LAST_MINUTE);
  const early = await coldSeeks(path, 0, TICKS_PER_MINUTE);
  const farMs = await farSeekMs(path, ...LAST_MINUTE);
  const back = await holdStepBack(path, TICKS_PER_HOUR, TICKS_PER_MINUTE);
  return [
    {
      work: "File, 1,000 units for one hour",
      ours: `${formatBytes(size)}, a keyframe every ${await keyframeInterval(path)} ticks`,
      peer: "",
      target: "at most 15 MB",
      met: size <= 15e6,
    },
    {
      work: "Cold seek into the last minute",
      ours: `${formatMs(late.medianMs)} (${formatRatio(wholeMs / late.medianMs)}), worst ${formatMs(late.worstMs)}, reading ${formatBytes(late.readBytes)}`,
      peer: `re-simulating from tick 0: ${formatMs(wholeMs)}`,
      target: "100× faster",
      met: wholeMs / late.medianMs >= 100,
    },
    {
      work: "The same, late against early",
      ours: `last minute: ${formatMs(late.medianMs)}`,
      peer: `first minute: ${formatMs(early.medianMs)}`,
      target: "no slower (within 20%)",
      met: late.medianMs <= 1.2 * early.medianMs,
    },
    {
      work: "The same seek in an open player, whose code has run",
      ours: `${formatMs(farMs)} (${formatRatio(wholeMs / farMs)})`,
      peer: `re-simulating from tick 0: ${formatMs(wholeMs)}`,
      target: "100× faster",
      met: wholeMs / farMs >= 100,
    },
    {
      work: "Holding step back for a minute",
      ours: `${back.stepsPerTick.toFixed(2)} steps and ${formatMs(back.msPerTick)} a tick`,
      peer: "",
      target: "at most 3 steps a tick",
      met: back.stepsPerTick <= 3,
    },
  ];
}

async function divergenceRow(pathA: string, pathB: string, strayTick: number): Promise<Row> {
  let loadCount = 0;
  let found: number | null = null;
  configureHost({ evaluate: () => loadCount++ });
  const elapsedMs = await withFile(pathA, (a) =>
    withFile(pathB, (b) =>
      measureAsync(
        async () =>
          (found = (await compareReplays(await Replay.open(a), await Replay.open(b))).firstDivergentTick),
      ),
    ),
  );
  configureHost({ evaluate: undefined });
  return {
    work: "First divergence of two such hours",
    ours: `${formatMs(elapsedMs)}, loading code ${loadCount} times`,
    peer: "",
    target: "no step simulated",
    met: loadCount === 0 && found === strayTick,
  };
}

async function slowStepRow(path: string): Promise<Row> {
  const tickCount = SLOW_MINUTES * TICKS_PER_MINUTE;
  await recordSlowUnits(path);
  const seeks = await coldSeeks(path, tickCount - TICKS_PER_MINUTE, tickCount);
  const bytesPerHour = (statSync(path).size * 60) / SLOW_MINUTES;
  return {
    work: `Cold seek with a step of 1 ms (${SLOW_MINUTES} minutes)`,
    ours: `${formatMs(seeks.medianMs)}, worst ${formatMs(seeks.worstMs)}; a keyframe every ${await keyframeInterval(path)} ticks, ${formatBytes(bytesPerHour)} an hour`,
    peer: `re-simulating from tick 0: ${formatMs(await fromStartMs(path, tickCount - TICKS_PER_MINUTE / 2))}`,
    target: "within 100 ms",
    met: seeks.worstMs <= 100,
  };
}

export default (): Promise<Row[]> =>
  inScratchFolder(async (pathOf) => {
    const hour = { unitCount: UNIT_COUNT, tickCount: TICKS_PER_HOUR };
    const strayTick = 200_001;
    const a = await recordUnits(pathOf("a.replay"), hour);
    const b = await recordUnits(pathOf("b.replay"), { ...hour, strayTick });
    return [
      ...(await hourRows(a)),
      await divergenceRow(a, b, strayTick),
      await slowStepRow(pathOf("slow.replay")),
    ];
  });
