import { isRetickError, RetickError } from "../errors.ts";
import type { Seed } from "../primitives/index.ts";
import { type Recording, type RecordingOptions, startRecording, type WorkOptions } from "../replay/index.ts";
import { reportProgress } from "../replay/work.ts";
import { codeSourceOf, loadSimulation, type Simulation, type SimulationBundle } from "../simulation/index.ts";
import { describeThrown, formatFrame, simulationError } from "../simulation/stack.ts";

export interface HeadlessOptions extends RecordingOptions, WorkOptions {
  tickCount: number;
  /** From tick 1. After them the bot plays. */
  inputs?: readonly unknown[];
}

export interface HeadlessRun {
  simulation: Simulation;
  /** Finished. A step that threw is its `failure`, and is in the replay. One that could not be recorded is its last. */
  run: Recording<unknown, unknown, unknown>;
  /** Undefined where a sink took them. */
  bytes: Uint8Array | undefined;
}

/** A seed as a user types it: a whole number of any size, in decimal or hexadecimal, or text in double quotes. */
export function parseSeed(typed: string): Seed {
  const text = typed.trim();
  if (/^".*"$/s.test(text)) return text.slice(1, -1);
  if (!/^(-?\d+|0x[\da-f]+)$/i.test(text))
    throw new RetickError(
      "bad-input",
      'A seed is a whole number, or text in double quotes, such as "forest".',
    );
  const seed = BigInt(text);
  return Number.isSafeInteger(Number(seed)) ? Number(seed) : seed;
}

function botInputOf(run: HeadlessRun["run"], bundle: SimulationBundle): unknown {
  try {
    return run.botInput();
  } catch (thrown) {
    const { name, message, stack } = describeThrown(thrown, codeSourceOf(bundle).locate);
    const site = stack.length > 0 ? ` (${formatFrame(stack[0])})` : "";
    throw new RetickError(
      "simulation-threw",
      `The bot threw at tick ${run.tick + 1}: ${name}: ${message}${site}`,
    );
  }
}

/** Records a run with no game around it, on a fresh module instance. */
export async function recordHeadless(
  bundle: SimulationBundle,
  options: HeadlessOptions,
): Promise<HeadlessRun> {
  const { tickCount, inputs = [] } = options;
  const simulation = await loadSimulation(bundle);
  const run = await startRecording(simulation, { onSinkError: () => undefined, ...options }).catch(
    (thrown: unknown) => {
      throw isRetickError(thrown)
        ? thrown
        : simulationError(thrown, "before its first step", codeSourceOf(bundle).locate);
    },
  );
  while (run.tick < tickCount && !run.sinkError && !run.failure) {
    const input = run.tick < inputs.length ? inputs[run.tick] : botInputOf(run, bundle);
    const tick = run.tick + 1;
    try {
      run.step(input);
    } catch (error) {
      // This is no bug to replay: the simulation cannot be recorded as it is written.
      if (isRetickError(error, "async-step"))
        throw new RetickError(error.code, `Tick ${tick}: ${error.message}`);
      if (!run.failure) throw error;
    }
    await reportProgress(options, run.tick, tickCount);
  }
  return { simulation, run, bytes: await run.finish() };
}
