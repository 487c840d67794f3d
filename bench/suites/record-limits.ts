// What a recorder must never do to a game: pause it, hold much memory, or make its download large.
import { statSync } from "node:fs";
import { loadSimulation, type Recording, startRecording, startRun } from "retick";
import { fileSink } from "retick/node";
import { gzippedCostOf, RECORDER_BUDGET_BYTES } from "../../scripts/recorder-size.ts";
import { bundleExample } from "../../scripts/samples/examples.ts";
import { formatBytes, formatMs, type Row, sink } from "../measure.ts";
import { inScratchFolder, retainedBytes } from "../workloads/process.ts";
import { bareLoop, SEED } from "./record/bare-loop.ts";
import { type Load, MEMORY_LOADS, ONE_CELL, PAUSE_LOADS } from "./record/loads.ts";

const ALLOWED_PAUSE_MS = 4;
const ALLOWED_BYTES = 50e6;
/** The first pass also warms the engine up. */
const PASS_COUNT = 4;
const FLAG_TICK = 400;
/** In these the engine compiles the code that the codec has generated for this run, so they are shown apart. */
const FIRST_TICKS = 10;

interface Pass {
  medianMs: number;
  worstMs: number;
  firstWorstMs: number;
  heldBytes: number;
}

type Step = (tick: number) => void;

/** Memory is taken at the end, before the recording is finished. */
async function playPass(tickCount: number, start: () => Promise<Step> | Step): Promise<Pass> {
  sink.value = undefined;
  const bytesBefore = retainedBytes();
  const step = (sink.value = await start());
  const tickMs = new Float64Array(tickCount);
  for (let tick = 1; tick <= tickCount; tick++) {
    const startMs = performance.now();
    step(tick);
    tickMs[tick - 1] = performance.now() - startMs;
  }
  const firstWorstMs = Math.max(...tickMs.subarray(0, FIRST_TICKS));
  const sorted = tickMs.slice(FIRST_TICKS).sort();
  const heldBytes = Math.max(0, retainedBytes() - bytesBefore);
  return {
    medianMs: sorted[sorted.length >> 1],
    worstMs: sorted[sorted.length - 1],
    firstWorstMs,
    heldBytes,
  };
}

/** A recorder's pause comes in every pass and the machine's does not, so the pass with the best worst tick counts. */
function bestOf(passes: Pass[]): Pass {
  const best = passes.reduce((a, b) => (b.worstMs < a.worstMs ? b : a));
  return { ...best, heldBytes: Math.max(...passes.map(({ heldBytes }) => heldBytes)) };
}

async function compare(
  { simulation, options, tickCount }: Load,
  path: string,
  passCount: number,
  {
    inputs = [],
    afterStep,
  }: { inputs?: unknown[]; afterStep?(run: Recording<unknown, unknown, unknown>): void } = {},
): Promise<[recorded: Pass, bare: Pass]> {
  const [recorded, bare]: Pass[][] = [[], []];
  const startBare = (): Step => {
    const step = bareLoop(simulation, options?.config);
    return (tick) => step(inputs[tick - 1] ?? null);
  };
  while (recorded.length < passCount) {
    let finish = async (): Promise<void> => undefined;
    const startRecorded = async (): Promise<Step> => {
      const run = await startRecording(simulation, { ...options, seed: SEED, sink: fileSink(path) });
      finish = async () => {
        await run.finish();
        if (run.sinkError) throw run.sinkError;
      };
      return (tick) => {
        run.step(inputs[tick - 1] ?? null);
        afterStep?.(run);
      };
    };
    bare.push(await playPass(tickCount, startBare));
    recorded.push(await playPass(tickCount, startRecorded));
    await finish();
  }
  return [bestOf(recorded), bestOf(bare)];
}

function describe({ medianMs, worstMs, firstWorstMs, heldBytes }: Pass): string {
  return `worst ${formatMs(worstMs)} (${formatMs(firstWorstMs)} in the first ${FIRST_TICKS}), median ${formatMs(medianMs)}, ${formatBytes(heldBytes)}`;
}

function rowOf(work: string, [recorded, bare]: [Pass, Pass], target: string, met: boolean): Row {
  return { work, ours: describe(recorded), peer: `unrecorded: ${describe(bare)}`, target, met };
}

function pauseRow(name: string, passes: [Pass, Pass]): Row {
  const [{ worstMs, medianMs }] = passes;
  return rowOf(
    `Ticks with ${name}`,
    passes,
    `median + 4 ms, after the first ${FIRST_TICKS}`,
    worstMs <= medianMs + ALLOWED_PAUSE_MS,
  );
}

/** The flag counts as part of its tick. */
async function desyncRow(path: string): Promise<Row> {
  const simulation = await loadSimulation(await bundleExample("skirmish/skirmish.ts"));
  const load: Load = { name: "", simulation, options: { states: { last: 300 } }, tickCount: 2 * FLAG_TICK };
  const bot = await startRun(simulation, { seed: SEED });
  const inputs = Array.from({ length: load.tickCount }, () => {
    const input = bot.botInput();
    bot.step(input);
    return input;
  });
  const passes = await compare(load, path, PASS_COUNT, {
    inputs,
    afterStep: (run) => void (run.tick === FLAG_TICK && run.flagDesync()),
  });
  return pauseRow("`flagDesync()` in skirmish, `{ last: 300 }`", passes);
}

async function growthRow(path: string): Promise<Row> {
  await compare({ ...ONE_CELL, options: {} }, path, 1);
  const usualBytes = statSync(path).size;
  const passes = await compare(ONE_CELL, path, 1);
  const tickBytes = (statSync(path).size - usualBytes) / ONE_CELL.tickCount;
  const row = rowOf(`File with ${ONE_CELL.name}`, passes, "under 100 B a tick", tickBytes < 100);
  return { ...row, ours: `${formatBytes(tickBytes)} a tick more than keyframes alone; ${row.ours}` };
}

function sizeRow(): Row {
  const { addedBytes, gameBytes } = gzippedCostOf("startRecording");
  return {
    work: "`startRecording` in a minified game, gzipped",
    ours: `${formatBytes(addedBytes)} more`,
    peer: `the game alone ${formatBytes(gameBytes)}`,
    target: `at most ${formatBytes(RECORDER_BUDGET_BYTES)}`,
    met: addedBytes <= RECORDER_BUDGET_BYTES,
  };
}

export default (): Promise<Row[]> =>
  inScratchFolder(async (pathOf) => {
    const path = pathOf("run.replay");
    const rows: Row[] = [];
    for (const load of PAUSE_LOADS) rows.push(pauseRow(load.name, await compare(load, path, PASS_COUNT)));
    rows.push(await desyncRow(path));
    for (const load of MEMORY_LOADS) {
      const passes = await compare(load, path, 1);
      rows.push(
        rowOf(`Memory with ${load.name}`, passes, "under 50 MB", passes[0].heldBytes < ALLOWED_BYTES),
      );
    }
    return [...rows, await growthRow(path), sizeRow()];
  });
