// A run that was recorded without code borrows it from a run that is open beside it. The build that it names comes
// first. Failing that, any build of the same simulation will do, since each state that it gives is checked against
// the recorded hashes. Of several builds, it takes the one that reproduces the run furthest.
import type { SimulationBundle } from "../simulation/instance.ts";
import { ReplayEngine } from "./engine/engine.ts";
import { loanOf, withBorrowedCode } from "./engine/loan.ts";
import type { Replay } from "./reading/replay.ts";
import { isLoadFault } from "./engine/resimulation.ts";
import { verifyReplay } from "./verify.ts";
import type { WorkOptions } from "./work.ts";

/** A run, with the code that it runs on and what to call it. */
export interface NamedRun {
  name: string;
  engine: ReplayEngine;
}

interface Lender<Run> {
  run: Run;
  bundle: SimulationBundle;
}

async function firstTickNotReproduced(
  replay: Replay,
  code: SimulationBundle,
  { signal, onProgress }: WorkOptions,
): Promise<number> {
  try {
    const { ok, mismatch, error } = await verifyReplay(replay, { code, signal, onProgress });
    return ok ? Infinity : (mismatch ?? error)!.tick;
  } catch (error) {
    if (isLoadFault(error)) return -1;
    throw error;
  }
}

/** Code runs only where there are several builds to choose from, and none is the run's own. */
export async function findLender<Run extends NamedRun>(
  replay: Replay,
  others: readonly Run[],
  work: WorkOptions = {},
): Promise<Lender<Run> | undefined> {
  if (replay.header.imported) return undefined;
  const builds = new Map<string, Lender<Run>>();
  for (const run of others) {
    const { engine } = run;
    if (!engine.canSimulate || loanOf(engine.replay) || engine.replay.header.name !== replay.header.name)
      continue;
    const { bundle } = await engine.code();
    if (bundle && bundle.hash === replay.header.codeHash) return { run, bundle };
    if (bundle && !builds.has(bundle.hash)) builds.set(bundle.hash, { run, bundle });
  }
  if (builds.size < 2) return [...builds.values()].at(0);
  let best: { lender: Lender<Run>; tick: number } | undefined;
  for (const lender of builds.values()) {
    const tick = await firstTickNotReproduced(replay, lender.bundle, work);
    if (!best || tick > best.tick) best = { lender, tick };
    if (tick === Infinity) break;
  }
  return best?.lender;
}

/** The same runs, of which those without code have borrowed what they can. */
export async function shareCode<const Runs extends readonly NamedRun[]>(
  runs: Runs,
  work?: WorkOptions,
): Promise<{ [Index in keyof Runs]: NamedRun }> {
  const shared: NamedRun[] = [];
  for (const { name, engine } of runs) {
    const lender = engine.canSimulate ? undefined : await findLender(engine.replay, runs, work);
    const borrower = lender && withBorrowedCode(engine.replay, lender.bundle, lender.run.name);
    shared.push({ name, engine: borrower ? new ReplayEngine(borrower) : engine });
  }
  return shared as { [Index in keyof Runs]: NamedRun };
}

export function describeLoan(name: string, replay: Replay): string[] {
  const loan = loanOf(replay);
  if (!loan) return [];
  const borrows = `${name} holds no code, so it borrows the code of ${loan.lenderName}`;
  if (loan.isSameBuild) return [`${borrows}, which is the same build.`];
  const build = replay.header.codeHash === undefined ? "may be a different build" : "is a different build";
  return [`${borrows}. That ${build}, so its states are used only where they match the recorded hashes.`];
}
