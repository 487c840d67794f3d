// `retick import` on a dump of 1,000 units a line. RETICK_DUMP_MB sets its size, which is 100 otherwise.
import { execFile } from "node:child_process";
import { closeSync, openSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { parse, parseNumberAndBigInt } from "lossless-json";
import { Random } from "retick";
import { openReplayFile } from "retick/node";
import { formatBytes, formatMs, type Row, sink } from "../measure.ts";
import { rowAgainst } from "../rows.ts";
import { inScratchFolder } from "../workloads/process.ts";

const RETICK = fileURLToPath(new URL("../../dist/cli/retick.js", import.meta.url));
const DUMP_BYTES = Number(process.env.RETICK_DUMP_MB ?? 100) * 1e6;
const MOST_MEMORY_BYTES = 500e6;
const UNIT_COUNT = 1000;
const PEER_LINES = 100;
const SEEK_COUNT = 50;

/** A third of the units move in each tick. Positions are raw Q32.32, and each unit has a 64-bit handle. */
function* dumpLines(): Generator<string, never> {
  const random = new Random(1);
  const units = Array.from({ length: UNIT_COUNT }, (_, id) => ({
    id,
    handle: (BigInt(random.nextU32()) << 32n) + BigInt(random.nextU32()),
    x: random.nextU32() * 500,
    y: random.nextU32() * 500,
    speed: random.nextU32(),
  }));
  for (let tick = 0; ; tick++) {
    const texts = units.map((unit) => {
      if (unit.id % 3 === 0) [unit.x, unit.y] = [unit.x + unit.speed, unit.y - unit.speed];
      const hp = 100 - (Math.floor((tick + unit.id) / 200) % 100);
      return `{"id":${unit.id},"handle":${unit.handle},"kind":"archer","pos":{"x":${unit.x},"y":${unit.y}},"hp":${hp}}`;
    });
    yield `{"tick":${tick},"state":{"units":[${texts.join(",")}]},"input":{"move":${tick % 9}}}\n`;
  }
}

function writeDump(path: string): number {
  const [descriptor, lines] = [openSync(path, "w"), dumpLines()];
  let lineCount = 0;
  for (let byteCount = 0; byteCount < DUMP_BYTES; lineCount++) {
    const line = lines.next().value;
    writeFileSync(descriptor, line);
    byteCount += line.length;
  }
  closeSync(descriptor);
  return lineCount;
}

function cpuMsSince(start: NodeJS.CpuUsage): number {
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

function peerMsForOneLine(): number {
  const lines = dumpLines();
  const texts = Array.from({ length: PEER_LINES }, () => lines.next().value);
  const start = process.cpuUsage();
  for (const text of texts) sink.value = parse(text, null, parseNumberAndBigInt);
  return cpuMsSince(start) / PEER_LINES;
}

async function seekMs(path: string): Promise<number> {
  const { replay, close } = await openReplayFile(path);
  const [random, start] = [new Random(2), process.cpuUsage()];
  for (let count = 0; count < SEEK_COUNT; count++)
    sink.value = await replay.recordedState(random.nextInt(replay.lastTick + 1));
  close();
  return cpuMsSince(start) / SEEK_COUNT;
}

export default (): Promise<Row[]> =>
  inScratchFolder(async (pathOf) => {
    const [dump, replay, reporter, report] = ["run.jsonl", "run.replay", "usage.mjs", "usage.json"].map(
      pathOf,
    );
    const lineCount = writeDump(dump);
    writeFileSync(
      reporter,
      `import { writeFileSync } from "node:fs";
       process.on("exit", () => writeFileSync(${JSON.stringify(report)}, JSON.stringify(process.resourceUsage())));`,
    );
    const command = [RETICK, "import", dump, "--fixed", "units[*].pos", "-o", replay];
    await promisify(execFile)(process.execPath, ["--import", pathToFileURL(reporter).href, ...command]);
    const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(
      readFileSync(report, "utf8"),
    ) as NodeJS.ResourceUsage;
    const dumpSize = formatBytes(statSync(dump).size);
    const row = (work: string, ours: string, peer = ""): Row => ({ work, ours, peer, target: "" });
    return [
      {
        ...row(`Import a dump of ${dumpSize}, peak memory`, formatBytes(maxRSS * 1024)),
        target: `under ${formatBytes(MOST_MEMORY_BYTES)}`,
        met: maxRSS * 1024 < MOST_MEMORY_BYTES,
      },
      rowAgainst("The same, CPU time", (userCPUTime + systemCPUTime) / 1000, {
        [`lossless-json, parsing alone (from ${PEER_LINES} lines)`]: peerMsForOneLine() * lineCount,
      }),
      row("Size of its replay", formatBytes(statSync(replay).size), `the dump ${dumpSize}`),
      row("Read the state of a random tick", formatMs(await seekMs(replay))),
    ];
  });
