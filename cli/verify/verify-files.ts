import { messageOf, RetickError } from "retick";
import { openReplayFile } from "../../toolchain/node/index.ts";
import type { Call } from "../frame/call.ts";
import type { OnProgress } from "../frame/progress.ts";
import type { RunOptions } from "../frame/session.ts";
import { oneLine } from "../frame/terminal.ts";
import { counted, describeFailure } from "../frame/words.ts";
import type { VerifyResult } from "../jobs/verify.ts";
import type { Verdict } from "./verdict.ts";

export interface SuiteOptions {
  laneCount: number;
  failsOnInvariants: boolean;
  onProgress: OnProgress;
}

type Judgement = Omit<Verdict, "file" | "seconds">;

function faultOf({ error, mismatchTick, ticks }: VerifyResult): string | undefined {
  if (mismatchTick !== null) return `The run departs from its recording at tick ${mismatchTick}. \`retick explain\` says why.`;
  if (error) return describeFailure(error);
  return ticks === 0 ? "It has no tick to verify." : undefined;
}

function judge(result: VerifyResult, failsOnInvariants: boolean): Judgement {
  const fault = faultOf(result);
  const broken = result.brokenInvariants.map(({ name, firstTick }) =>
    oneLine(`The invariant "${name}" breaks at tick ${firstTick}.`),
  );
  const hasFailed = fault !== undefined || (failsOnInvariants && broken.length > 0);
  const message = [fault ?? `${counted(result.ticks, "tick")} verified.`, ...broken].join("\n");
  return { status: hasFailed ? "failed" : "passed", message, ...result };
}

async function verifyFile(call: Call, file: string, failsOnInvariants: boolean, how: RunOptions): Promise<Judgement> {
  const { replay, close } = await openReplayFile(file, { scan: true });
  try {
    if (replay.corrupt) throw new RetickError("damaged", `${replay.damage} Get a fresh copy.`);
    const session = await call.sessionOf([file], [replay]);
    const result = await session.run("verify", undefined, how);
    if (replay.damage) result.notices.unshift(replay.damage);
    return { ...judge(result, failsOnInvariants), engine: session.engine };
  } finally {
    close();
  }
}

/** Verifies files on several threads. Trouble with one does not stop the others. */
export async function verifyFiles(call: Call, files: readonly string[], options: SuiteOptions): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  const queue = files.entries();
  let doneShare = 0;
  const runLane = async (): Promise<void> => {
    for (const [index, file] of queue) {
      const startMs = performance.now();
      let share = 0;
      const onProgress: OnProgress = (done, total) => {
        doneShare += (done / total || 0) - share;
        share = done / total || 0;
        options.onProgress(doneShare, files.length);
      };
      const how = { onProgress, inThread: files.length > 1 };
      const judgement = await verifyFile(call, file, options.failsOnInvariants, how).catch(
        (error: unknown): Judgement => ({ status: "error", message: messageOf(error) }),
      );
      onProgress(1, 1);
      verdicts[index] = { file, ...judgement, seconds: Math.round(performance.now() - startMs) / 1000 };
    }
  };
  await Promise.all(Array.from({ length: Math.min(options.laneCount, files.length) }, runLane));
  return verdicts;
}
