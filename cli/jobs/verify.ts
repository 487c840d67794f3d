import { verifyReplay, type BrokenInvariant, type Verification } from "retick";
import type { Job } from "./job.ts";

export interface VerifyResult {
  /** The steps whose hash was compared and matched. */
  ticks: number;
  mismatchTick: number | null;
  error: NonNullable<Verification["error"]> | null;
  brokenInvariants: BrokenInvariant[];
  notices: string[];
}

export const verifyJob: Job<undefined, VerifyResult> = async (
  _request,
  { replays: [replay], code, work },
) => {
  const { firstTick, lastTick } = replay;
  const { verifiedTickCount, mismatch, error, brokenInvariants, notices } = await verifyReplay(replay, {
    code,
    onStep: ({ tick }) => work.onProgress(tick - firstTick, lastTick - firstTick),
  });
  return {
    ticks: verifiedTickCount,
    mismatchTick: mismatch?.tick ?? null,
    error: error ?? null,
    brokenInvariants,
    notices,
  };
};
