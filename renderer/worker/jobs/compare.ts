import { describeLoan, DifferenceFinder, findLender, withBorrowedCode, type Differences } from "#internal";
import type { BorrowedCode, LivePass, MethodContext, ReplayRef, RunRef } from "../../protocol/messages.ts";
import type { DiffSettings, TickRange } from "../../protocol/views.ts";
import { openReplay, openRun, withoutNoticesOnCuts } from "../replays.ts";

const EAGER_RANGES = 32;

let finder: DifferenceFinder | undefined;

/** The code that a run without any borrows from the other open runs. */
export async function borrowCode(
  { borrower, others }: { borrower: ReplayRef; others: RunRef[] },
  context: MethodContext,
): Promise<BorrowedCode | undefined> {
  const replay = await openReplay({ ...borrower, borrowed: undefined });
  const runs = await Promise.all(others.map(async (other) => ({ ...other, ...(await openRun(other)) })));
  const lender = await findLender(replay, runs, context);
  if (!lender) return undefined;
  const { run, bundle } = lender;
  const [notice] = describeLoan("This run", withBorrowedCode(replay, bundle, run.name));
  const isSameBuild = bundle.hash === replay.header.codeHash;
  return { bundle, lenderId: run.replay.sourceId, lenderName: run.name, isSameBuild, notice };
}

/** Streams the ranges found so far, from the moment that the runs are known to diverge. */
export async function compare(
  { runs, settings, isLive, goesOn }: { runs: RunRef[]; settings: DiffSettings } & Partial<LivePass>,
  context: MethodContext<TickRange[]>,
): Promise<Differences> {
  // Each message holds all ranges, so a long list is sent only as it doubles.
  let sentCount = 0;
  const onFound = (ranges: readonly TickRange[]): void => {
    if (ranges.length > EAGER_RANGES && ranges.length < 2 * sentCount) return;
    sentCount = ranges.length;
    context.send([...ranges]);
  };
  if (!finder || !goesOn) finder = new DifferenceFinder([await openRun(runs[0]), await openRun(runs[1])]);
  const found = await finder.find({ ...context, ...settings, isLive, onFound });
  const replays = finder.runs.map(({ engine }) => engine.replay);
  return { ...found, notices: withoutNoticesOnCuts(found.notices, replays) };
}
