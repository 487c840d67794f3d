import { counted } from "#internal";
import { RetickError } from "retick";
import { describeError, withRemedy } from "../program/remedies.ts";
import { assertNotCorrupt } from "../../toolchain/node/replay-files.ts";
import type { Invocation } from "../program/invocation.ts";
import type { OnProgress } from "../program/progress.ts";
import { SANDBOX_DOUBT, type RunOptions } from "../program/job-runner.ts";
import { oneLine } from "../program/terminal.ts";
import type { VerifyResult } from "../jobs/verify.ts";
import type { Verdict } from "./verdict.ts";

export interface SuiteOptions {
  jobCount: number;
  onProgress: OnProgress;
}

type VerifyCall = Invocation<{ invariants?: boolean }>;
type Judgement = Omit<Verdict, "file" | "seconds">;

/** With `--sim`, a recorded crash must be fixed. On its own code, a replay need only reproduce it. */
function faultOf({ error, mismatchTick, ticks }: VerifyResult, usesOtherCode: boolean): string | undefined {
  if (mismatchTick !== null)
    return `The run diverges from its recording at tick ${mismatchTick}. \`retick explain\` says why.`;
  if (error && (usesOtherCode || !error.recorded))
    return withRemedy(oneLine(error.message), error.remedyCode);
  return ticks === 0 ? "It has no tick to verify." : undefined;
}

function judge(result: VerifyResult, { sim, invariants }: VerifyCall["options"]): Judgement {
  const fault = faultOf(result, sim !== undefined);
  const { ticks, error, brokenInvariants } = result;
  const ending = error ? ` It ends as recorded: ${oneLine(error.message)}` : "";
  const firstBreaks = brokenInvariants.filter(
    ({ name }, index) => brokenInvariants.findIndex((broken) => broken.name === name) === index,
  );
  const lines = firstBreaks.map(({ name, firstTick }) =>
    oneLine(`The invariant "${name}" breaks at tick ${firstTick}.`),
  );
  const hasFailed = fault !== undefined || (invariants === true && lines.length > 0);
  const message = [fault ?? `${counted(ticks, "tick")} verified.${ending}`, ...lines].join("\n");
  return { ...result, status: hasFailed ? "failed" : "passed", message };
}

/** What the sandbox lacks or does in its own way is no fault of the run. */
function doubtSandbox({ error, mismatchTick, notices }: VerifyResult): void {
  const newError = error && !error.recorded ? oneLine(error.message) : undefined;
  if (newError?.includes(": ReferenceError: ")) {
    throw new RetickError(
      "limit",
      `${newError}. The sandbox may not provide that global. If you trust the code, pass --trust.`,
    );
  }
  if (newError !== undefined || mismatchTick !== null) notices.push(SANDBOX_DOUBT);
}

async function verifyFile(invocation: VerifyCall, file: string, how: RunOptions): Promise<Judgement> {
  const opened = await invocation.openFile(file, { scan: true });
  const { replay, close } = opened;
  try {
    assertNotCorrupt(file, replay);
    const runner = await invocation.runnerFor([file], [opened]);
    const result = await runner.run("verify", undefined, how);
    if (replay.damage) result.notices.unshift(replay.damage);
    if (runner.engine === "quickjs") doubtSandbox(result);
    return { ...judge(result, invocation.options), engine: runner.engine };
  } finally {
    close();
  }
}

/** Verifies files on several threads. Trouble with one does not stop the others. */
export async function verifyFiles(
  invocation: VerifyCall,
  files: readonly string[],
  options: SuiteOptions,
): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  const queue = files.entries();
  let doneShare = 0;
  const verifyQueued = async (): Promise<void> => {
    for (const [index, file] of queue) {
      const startMs = performance.now();
      let share = 0;
      const onProgress: OnProgress = (done, total) => {
        doneShare += (done / total || 0) - share;
        share = done / total || 0;
        options.onProgress(doneShare, files.length);
      };
      const how = { onProgress, inThread: files.length > 1 };
      const judgement = await verifyFile(invocation, file, how).catch((error: unknown): Judgement => ({
        status: "error",
        message: describeError(error),
      }));
      onProgress(1, 1);
      verdicts[index] = { file, ...judgement, seconds: Math.round(performance.now() - startMs) / 1000 };
    }
  };
  await Promise.all(Array.from({ length: Math.min(options.jobCount, files.length) }, verifyQueued));
  return verdicts;
}
