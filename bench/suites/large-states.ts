// A strategy game's state: a large map that stays the same, between units that come and go.
import { serialize } from "node:v8";
import { deflateSync } from "fflate";
import { defineSimulation, Random, Replay, startRecording } from "retick";
import { formatBytes, formatMs, formatRatio, type Row } from "../measure.ts";

const MAP_WIDTH = 2048;
const REGION_COUNT = 10_000;
const UNIT_COUNT = 400;
const TICK_COUNT = 2048;
const KEYFRAME_EVERY = 256;
const BATCH_TICKS = 64;
const PASS_COUNT = 2;

interface Region {
  name: string;
  neighbours: Region[];
}

interface World {
  units: { x: number; y: number; seen: number }[];
  regions: Region[];
  terrain: Uint8Array;
}

function newWorld(): World {
  const random = new Random(1);
  const regions = Array.from({ length: REGION_COUNT }, (_, at): Region => ({
    name: `r${at}`,
    neighbours: [],
  }));
  regions.forEach((region, at) =>
    region.neighbours.push(regions[at >> 1], regions[random.nextU32() % (at + 1)]),
  );
  const terrain = new Uint8Array(MAP_WIDTH ** 2).map(() => random.nextU32() % 4);
  return { units: [], regions, terrain };
}

/** Each unit walks, and looks at the square of the map around it. */
function step({ units, terrain }: World, { tick }: { tick: number }): void {
  units.push({ x: (tick * 37) % MAP_WIDTH, y: (tick * 91) % MAP_WIDTH, seen: 0 });
  if (units.length > UNIT_COUNT) units.splice(0, tick % 7);
  for (const unit of units) {
    unit.x = (unit.x + 1) % MAP_WIDTH;
    unit.seen = 0;
    for (let cell = 0; cell < 1024; cell++)
      unit.seen += terrain[((unit.y + (cell >> 5)) * MAP_WIDTH + unit.x + (cell & 31)) % terrain.length];
  }
}

const game = defineSimulation({ name: "large map", init: newWorld, step });

/** The loops take turns, so that all meet the same machine. */
function msPerTick(loops: ((tick: number) => void)[]): number[] {
  const totalMs = loops.map(() => 0);
  for (let start = 1; start <= TICK_COUNT; start += BATCH_TICKS) {
    loops.forEach((loop, index) => {
      const startMs = performance.now();
      for (let tick = start; tick < start + BATCH_TICKS; tick++) loop(tick);
      totalMs[index] += performance.now() - startMs;
    });
  }
  return totalMs.map((ms) => ms / TICK_COUNT);
}

async function costRows(): Promise<Row[]> {
  const passes: number[][] = [];
  while (passes.length < PASS_COUNT) {
    const world = newWorld();
    const each = await startRecording(game, { sink: () => undefined });
    const auto = await startRecording(game, { sink: () => undefined, hashEvery: "auto" });
    passes.push(msPerTick([(tick) => step(world, { tick }), () => each.step(), () => auto.step()]));
  }
  const [bareMs, eachMs, autoMs] = [0, 1, 2].map((loop) => Math.min(...passes.map((pass) => pass[loop])));
  const rowOf = (hashes: string, ms: number): Row => ({
    work: `Record a 4 MB map and 10,000 regions, ${hashes}`,
    ours: `${formatMs(ms)} a tick, ${formatRatio(ms / bareMs)} the time`,
    peer: `unrecorded ${formatMs(bareMs)}`,
    target: "",
  });
  return [
    rowOf("a hash each tick", eachMs),
    { ...rowOf('`hashEvery: "auto"`', autoMs), target: "at most 1.2×", met: autoMs <= 1.2 * bareMs },
  ];
}

async function sizeRow(): Promise<Row> {
  const run = await startRecording(game, { hashEvery: "auto", keyframeEvery: KEYFRAME_EVERY });
  const wholeBytes = (): number => deflateSync(serialize(run.state), { level: 2 }).length;
  const firstBytes = wholeBytes();
  let peerBytes = firstBytes;
  while (run.tick < TICK_COUNT) {
    run.step();
    if (run.tick % KEYFRAME_EVERY === 0) peerBytes += wholeBytes();
  }
  const { byteSize, keyframeTicks } = await Replay.open(await run.finish());
  return {
    work: `The file of that game, with ${keyframeTicks.length} keyframes`,
    ours: formatBytes(byteSize),
    peer: `\`v8.serialize\` and deflate of each keyframe ${formatBytes(peerBytes)}`,
    target: "at most 1.25× one of those",
    met: byteSize <= 1.25 * firstBytes,
  };
}

export default async (): Promise<Row[]> => [...(await costRows()), await sizeRow()];
