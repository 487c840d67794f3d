import {
  codeSourceOf,
  describeThrown,
  formatFrame,
  type Run,
  loadSimulation,
  startRecording,
  type RecordingOptions,
  isRetickError,
  RetickError,
  type Recording,
  type ThrownError,
} from "retick";
import type { Job, JobHost } from "./job.ts";

export interface RecordRequest extends Pick<
  RecordingOptions,
  "seed" | "config" | "assets" | "states" | "hashEvery" | "keyframeEvery"
> {
  tickCount: number;
  /** From tick 1. After them the bot plays. */
  inputs?: readonly unknown[];
  omitsCode?: boolean;
  omitsSources?: boolean;
}

export interface RecordResult {
  name: string;
  ticks: number;
  hasBot: boolean;
  failure?: ThrownError & { tick: number };
}

function locatedError(thrown: unknown, lead: string, { code }: JobHost): RetickError {
  const { name, message, stack } = describeThrown(thrown, codeSourceOf(code!).locate);
  const site = stack.length > 0 ? ` (${formatFrame(stack[0])})` : "";
  return new RetickError("simulation-threw", `${lead}: ${name}: ${message}${site}`);
}

function botInputOf(run: Run, host: JobHost): unknown {
  try {
    return run.botInput();
  } catch (thrown) {
    throw locatedError(thrown, `The bot threw at tick ${run.tick + 1}`, host);
  }
}

function play(
  run: Recording<unknown, unknown, unknown>,
  { tickCount, inputs = [] }: RecordRequest,
  host: JobHost,
): void {
  while (run.tick < tickCount && !run.sinkError) {
    const input = run.tick < inputs.length ? inputs[run.tick] : botInputOf(run, host);
    try {
      run.step(input);
    } catch (error) {
      if (!run.failure) throw error;
      // These are no bug to replay: the simulation cannot be recorded as it is written.
      if (!isRetickError(error, "unsupported-state") && !isRetickError(error, "async-step")) return;
      throw new RetickError(error.code, `Tick ${run.failure.tick}: ${error.message}`);
    }
    host.work.onProgress(run.tick, tickCount);
  }
}

/** Records the command's simulation. The replay's bytes go to `host.write` as they are made. */
export const recordJob: Job<RecordRequest, RecordResult> = async (request, host) => {
  const { seed, config, assets, states, hashEvery, keyframeEvery } = request;
  const simulation = await loadSimulation(host.code!);
  const run = await startRecording(simulation, {
    ...{ seed, config, assets, states, hashEvery, keyframeEvery },
    ...(request.omitsCode && { code: false }),
    ...(request.omitsSources && { sources: false }),
    readAsset: host.readAsset,
    sink: host.write,
    onSinkError: () => undefined,
  }).catch((thrown: unknown) => {
    throw isRetickError(thrown)
      ? thrown
      : locatedError(thrown, "The simulation threw before its first step", host);
  });
  play(run, request, host);
  await run.finish();
  if (run.sinkError) throw run.sinkError.cause;
  const { failure } = run;
  return {
    name: simulation.name,
    ticks: run.tick,
    hasBot: simulation.bot !== undefined,
    failure: failure && {
      tick: failure.tick,
      name: failure.name,
      message: failure.message,
      stack: failure.stack,
    },
  };
};
