import { recordHeadless } from "#internal";
import type { RecordingOptions, ThrownError } from "retick";
import type { Job } from "./job.ts";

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

/** Records the command's simulation. The replay's bytes go to `host.write` as they are made. */
export const recordJob: Job<RecordRequest, RecordResult> = async (request, host) => {
  const { omitsCode, omitsSources, ...options } = request;
  const { simulation, run } = await recordHeadless(host.code!, {
    ...options,
    ...host.work,
    ...(omitsCode && { code: false }),
    ...(omitsSources && { sources: false }),
    readAsset: host.readAsset,
    sink: host.write,
  });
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
