import type { Engine } from "../jobs/job.ts";
import type { VerifyResult } from "../jobs/verify.ts";

/** What `verify` found for one file. `error` means that it could not be verified, and `failed` that its run is at fault. */
export interface Verdict extends Partial<VerifyResult> {
  file: string;
  status: "passed" | "failed" | "error";
  message: string;
  engine?: Engine;
  seconds: number;
}

export function countOf(verdicts: readonly Verdict[], status: Verdict["status"]): number {
  return verdicts.filter((verdict) => verdict.status === status).length;
}
