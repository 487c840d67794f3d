import type { BorrowedCode, RunRef } from "../protocol/messages.ts";
import type { Environment } from "./environment.ts";
import type { Run, ShownRun } from "./runs.ts";

export const borrowedCodeOf = (run: Pick<Run, "source">): BorrowedCode | undefined => run.source.ref.borrowed;

/** Whether the run's code may not be what it was recorded with, so that a fault in it says nothing about the run. */
export const runsOnOtherBuild = (run: Run): boolean => borrowedCodeOf(run)?.isSameBuild === false;

export const refOf = ({ source, name, usesCode }: ShownRun): RunRef => ({
  replay: source.ref,
  name,
  useCode: usesCode,
});

const holdsCode = (run: Run): boolean => run.info.hasCode && !borrowedCodeOf(run);

/** Finds the code that a run without any borrows. The answer depends only on which runs are open. */
export class Loans {
  readonly #environment: Environment;
  /** By run id, with the ids of the lenders that it was chosen from. */
  readonly #chosen = new Map<string, { among: string; borrowed: BorrowedCode | undefined }>();

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  /** A loan that has not changed is the same object as before. */
  async find(run: Run, open: Run[]): Promise<BorrowedCode | undefined> {
    const lenders = holdsCode(run) || run.info.dumpedRanges ? [] : open.filter(holdsCode);
    if (lenders.length === 0) return undefined;
    const among = lenders.map(({ id }) => id).join();
    const earlier = this.#chosen.get(run.id);
    if (earlier?.among === among) return earlier.borrowed;
    const sources = [run, ...lenders].map(({ source }) => source);
    const worker = this.#environment.startWorker(sources, { hasWatchdog: true });
    const others = lenders.map(({ source, name }) => ({ replay: source.ref, name, useCode: true }));
    const found = await worker
      .call("borrowCode", { borrower: run.source.ref, others })
      .finally(() => worker.end());
    const borrowed = found?.lenderId === earlier?.borrowed?.lenderId ? earlier?.borrowed : found;
    this.#chosen.set(run.id, { among, borrowed });
    return borrowed;
  }

  forget(runId: string): void {
    this.#chosen.delete(runId);
  }
}
