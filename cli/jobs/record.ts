import { recordHeadless } from "#internal";
import { messageOf, type RecordingOptions, type ThrownError } from "retick";
import type { Job } from "./job.ts";
import { type RecordedValues, withRecordedValues } from "./recorded-values.ts";

export interface RecordRequest
  extends
    RecordedValues,
    Pick<RecordingOptions, "seed" | "config" | "assets" | "states" | "hashEvery" | "keyframeEvery"> {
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
  /** Why the tick after `ticks` could not be recorded. */
  stopReason?: string;
}

/** Records the command's simulation. The replay's bytes go to `host.write` as they are made. */
export const recordJob: Job<RecordRequest, RecordResult> = async (request, host) => {
  const { omitsCode, omitsSources, ...options } = withRecordedValues(request);
  let canWrite = true;
  const sink = (bytes: Uint8Array): void => {
    canWrite = false;
    host.write(bytes);
    canWrite = true;
  };
  const { simulation, run } = await recordHeadless(host.code!, {
    ...options,
    ...host.work,
    ...(omitsCode && { code: false }),
    ...(omitsSources && { sources: false }),
    readAsset: host.readAsset,
    sink,
  });
  const { failure, sinkError } = run;
  // With no tick written there is nothing to keep.
  if (sinkError && (!canWrite || run.tick === 0)) throw sinkError.cause;
  return {
    name: simulation.name,
    ticks: sinkError ? run.tick - 1 : run.tick,
    stopReason: sinkError && messageOf(sinkError.cause),
    hasBot: simulation.bot !== undefined,
    failure: sinkError
      ? undefined
      : failure && {
          tick: failure.tick,
          name: failure.name,
          message: failure.message,
          stack: failure.stack,
        },
  };
};
