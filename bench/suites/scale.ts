// Recording and opening at ten times the length and a hundred times the units.
import { statSync } from "node:fs";
import { formatBytes, formatMs, formatRatio, type Row } from "../measure.ts";
import { inScratchFolder, retainedBytes } from "../workloads/process.ts";
import { recordUnits, TICKS_PER_HOUR, TICKS_PER_MINUTE } from "../workloads/record-units.ts";
import { type ColdSeeks, coldSeeks } from "./replay/seeking.ts";

interface Recorded {
  msPerTick: number;
  /** What the process held at the last tick, beyond what it held after a tenth of the run. */
  grownBytes: number;
  fileBytes: number;
  seeks: ColdSeeks;
}

async function recordAndSeek(path: string, unitCount: number, tickCount: number): Promise<Recorded> {
  const start = { ms: 0, bytes: 0 };
  const end = { ms: 0, bytes: 0 };
  const warmTick = tickCount / 10;
  const onTick = (tick: number): void => {
    // By then the engine has compiled the recorder.
    if (tick === warmTick) Object.assign(start, { bytes: retainedBytes(), ms: performance.now() });
    if (tick === tickCount) Object.assign(end, { ms: performance.now(), bytes: retainedBytes() });
  };
  await recordUnits(path, { unitCount, tickCount, onTick });
  return {
    msPerTick: (end.ms - start.ms) / (tickCount - warmTick),
    grownBytes: end.bytes - start.bytes,
    fileBytes: statSync(path).size,
    seeks: await coldSeeks(path, Math.max(0, tickCount - TICKS_PER_MINUTE), tickCount),
  };
}

const describeSeeks = ({ seeks, fileBytes }: Recorded): string =>
  `${formatMs(seeks.medianMs)}, reading ${formatBytes(seeks.readBytes)} of ${formatBytes(fileBytes)}`;

function lengthRows(short: Recorded, long: Recorded): Row[] {
  return [
    {
      work: "Record ten hours of 1,000 units",
      ours: `${formatMs(long.msPerTick)} a tick`,
      peer: `one hour: ${formatMs(short.msPerTick)} a tick`,
      target: "no more a tick (within 20%)",
      met: long.msPerTick <= 1.2 * short.msPerTick,
    },
    {
      work: "The recorder's growth in the last nine of them",
      ours: formatBytes(long.grownBytes),
      peer: `one hour: ${formatBytes(short.grownBytes)}`,
      target: "flat (under 2 MB)",
      met: long.grownBytes < 2e6,
    },
    {
      work: "Cold seek into their last minute",
      ours: describeSeeks(long),
      peer: `one hour: ${describeSeeks(short)}`,
      target: "reads under 1% of the file",
      met: long.seeks.readBytes < long.fileBytes / 100,
    },
  ];
}

function sizeRows(small: Recorded, large: Recorded): Row[] {
  const growth = large.msPerTick / small.msPerTick;
  return [
    {
      work: "Record 100,000 units for a minute",
      ours: `${formatMs(large.msPerTick)} a tick (${formatRatio(growth)})`,
      peer: `10,000 units: ${formatMs(small.msPerTick)} a tick`,
      target: "10× (within 20%)",
      met: growth <= 12,
    },
    {
      work: "Cold seek into that minute",
      ours: describeSeeks(large),
      peer: `10,000 units: ${describeSeeks(small)}`,
      target: "",
    },
  ];
}

export default (): Promise<Row[]> =>
  inScratchFolder(async (pathOf) => [
    ...lengthRows(
      await recordAndSeek(pathOf("1h.replay"), 1000, TICKS_PER_HOUR),
      await recordAndSeek(pathOf("10h.replay"), 1000, 10 * TICKS_PER_HOUR),
    ),
    ...sizeRows(
      await recordAndSeek(pathOf("10k.replay"), 10_000, TICKS_PER_MINUTE),
      await recordAndSeek(pathOf("100k.replay"), 100_000, TICKS_PER_MINUTE),
    ),
  ]);
