import {
  check,
  type CheckOptions,
  type CheckResult,
  compareEngines,
  type Finding,
  fork,
  Replay,
} from "retick";
import type { Job } from "./job.ts";
import { type RecordedValues, withRecordedValues } from "./recorded-values.ts";

export interface CheckRequest
  extends RecordedValues, Pick<CheckOptions, "ticks" | "runs" | "seeds" | "inputs" | "config" | "assets"> {
  /** Gives back each seed's first run, for another engine. */
  keepsRuns: boolean;
}

export const checkJob: Job<CheckRequest, CheckResult & { runs: Uint8Array[] }> = async (
  request,
  { code, work, readAsset },
) => {
  const runs: Uint8Array[] = [];
  const onRun = (replay: Uint8Array): void => void (request.keepsRuns && runs.push(replay));
  return { ...(await check(code!, { ...withRecordedValues(request), readAsset, onRun, ...work })), runs };
};

/** Records a run again with this engine's own Math. No other engine may give its states again, so all are kept. */
export const rerunJob: Job<{ bytes: Uint8Array }, Uint8Array> = async ({ bytes }, { code, work }) =>
  fork(await Replay.open(bytes), { tick: 0, liveMath: true, states: "all", code, ...work });

export const compareEnginesJob: Job<{ reference: Uint8Array; other: Uint8Array }, Finding | undefined> = (
  { reference, other },
  { work },
) => compareEngines(reference, other, work);
