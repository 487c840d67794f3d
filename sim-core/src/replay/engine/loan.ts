import type { SimulationBundle } from "../../simulation/instance.ts";
import type { Replay } from "../reading/replay.ts";

/** Says that a replay runs on another run's code. */
export interface Loan {
  lenderName: string;
  /** False also where the replay does not name its build. The states of such code count only where hashes confirm them. */
  isSameBuild: boolean;
}

const loans = /* @__PURE__ */ new WeakMap<Replay, Loan>();

export function withBorrowedCode(replay: Replay, bundle: SimulationBundle, lenderName: string): Replay {
  const borrower = replay.withCode(bundle);
  loans.set(borrower, { lenderName, isSameBuild: bundle.hash === replay.header.codeHash });
  return borrower;
}

export function loanOf(replay: Replay): Loan | undefined {
  return loans.get(replay);
}

export function runsOnOtherBuild(replay: Replay): boolean {
  return loanOf(replay)?.isSameBuild === false;
}
