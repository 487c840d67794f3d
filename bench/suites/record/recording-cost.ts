// Uses nothing of Node, so that it runs on JavaScriptCore too.
import { loadSimulation, Replay, startRecording, startRun } from "retick";
import type { Simulation, SimulationBundle } from "retick";
import { bareLoop, SEED } from "./bare-loop.ts";

export interface RecordingCost {
  /** All for one tick. */
  bareMs: number;
  recordedMs: number;
  /** Inputs, hashes, events and ambient values, with the chunks' framing. */
  tickBytes: number;
  /** The part of that which a run with portable Math and clocks does without. */
  ambientBytes: number;
}

const BATCH_TICKS = 60;
const PASS_COUNT = 4;
const TICK_COUNT = 2400;

async function botInputs(simulation: Simulation): Promise<unknown[]> {
  const run = await startRun(simulation, { seed: SEED });
  return Array.from({ length: TICK_COUNT }, () => {
    const input = run.botInput();
    run.step(input);
    return input;
  });
}

async function tickBytesOf(simulation: Simulation, inputs: unknown[]): Promise<number> {
  const run = await startRecording(simulation, { seed: SEED, code: false });
  for (const input of inputs) run.step(input);
  return (await Replay.open(await run.finish())).sizeByChunkType().ticks / TICK_COUNT;
}

/** Plays the same ticks on each loop, a second at a time in turn, so that all meet the same machine. */
function msPerTick(loops: ((input: unknown) => void)[], inputs: unknown[]): number[] {
  const totalMs = loops.map(() => 0);
  for (let start = 0; start < TICK_COUNT; start += BATCH_TICKS) {
    const batch = inputs.slice(start, start + BATCH_TICKS);
    loops.forEach((step, index) => {
      const startMs = performance.now();
      for (const input of batch) step(input);
      totalMs[index] += performance.now() - startMs;
    });
  }
  return totalMs.map((ms) => ms / TICK_COUNT);
}

/** Takes the best whole pass: the best of short samples would leave out the keyframes. */
export default async function recordingCost(bundle: SimulationBundle): Promise<RecordingCost> {
  const [bare, recorded] = [await loadSimulation(bundle), await loadSimulation(bundle)];
  const inputs = await botInputs(recorded);
  const passes: number[][] = [];
  while (passes.length < PASS_COUNT) {
    const run = await startRecording(recorded, { seed: SEED, sink: () => undefined });
    passes.push(msPerTick([bareLoop(bare), (input) => run.step(input)], inputs));
  }
  const [bareMs, recordedMs] = [0, 1].map((loop) => Math.min(...passes.map((pass) => pass[loop])));
  const tickBytes = await tickBytesOf(recorded, inputs);
  const ambientBytes = tickBytes - (await tickBytesOf({ ...recorded, ambient: "portable" }, inputs));
  return { bareMs, recordedMs, tickBytes, ambientBytes };
}
