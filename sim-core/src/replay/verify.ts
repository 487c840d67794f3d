import type { Code, CodeSource } from "../simulation/code-source.ts";
import { describeThrown, type StackFrame } from "../simulation/stack.ts";
import { codeFor, isSimulationFault, Resimulation } from "./playing/resimulation.ts";
import type { Replay } from "./reading/replay.ts";
import type { TickRange, TickRecord } from "./tick-record.ts";
import { reportProgress, type WorkOptions } from "./work.ts";

export interface VerifyOptions extends WorkOptions {
  /** Used in place of the replay's own code. */
  code?: Code;
  /** Called for each tick that has been simulated, the first included. A run that fails with invariants is simulated again. */
  onStep?(record: TickRecord): void;
}

export interface BrokenInvariant extends TickRange {
  name: string;
}

export interface Verification {
  /** Every hash matched, and nothing threw but the error that the recorded run ended with. */
  ok: boolean;
  /** The steps whose hash was compared and matched. The first tick is checked too, but is no step. */
  verifiedTickCount: number;
  mismatch?: { tick: number };
  /** `recorded` says that the recorded run threw the same there. */
  error?: { tick: number; message: string; stack: StackFrame[]; recorded: boolean };
  /** Each stretch of ticks in which an invariant did not hold. */
  brokenInvariants: BrokenInvariant[];
  notices: string[];
}

const INVARIANT_NOTICE =
  "An invariant changes the state, so the invariants were not checked. Let it work on a copy, as `toSorted` does.";

class InvariantLog {
  readonly stretches: BrokenInvariant[] = [];
  private readonly latest = new Map<string, BrokenInvariant>();

  add(tick: number, names: readonly string[]): void {
    for (const name of names) {
      const stretch = this.latest.get(name);
      if (stretch?.lastTick === tick - 1) stretch.lastTick = tick;
      else
        this.latest.set(
          name,
          this.stretches[this.stretches.push({ name, firstTick: tick, lastTick: tick }) - 1],
        );
    }
  }
}

async function checkTicks(
  replay: Replay,
  run: Resimulation,
  result: Verification,
  options: VerifyOptions,
  withInvariants: boolean,
): Promise<void> {
  const { firstTick, lastTick } = replay;
  const invariants = new InvariantLog();
  result.brokenInvariants = invariants.stretches;
  for await (const records of replay.records()) {
    for (const record of records) {
      const { tick } = record;
      if (tick > firstTick) run.step(record);
      const status = run.statusAt(record);
      options.onStep?.(record);
      if (status === "mismatch") {
        result.mismatch = { tick };
        return;
      }
      if (withInvariants) invariants.add(tick, run.machine.brokenInvariants());
      if (status === "verified" && tick > firstTick) result.verifiedTickCount++;
    }
    await reportProgress(options, run.tick - firstTick, lastTick - firstTick);
  }
  if (!replay.failure) return;
  run.step(replay.failure.record);
  run.capture();
  result.notices.push(`The recorded run threw at tick ${replay.failure.tick}, and this code does not.`);
}

function noticesOnWrites({ firstWriteTick, hasRestoredWrite }: Resimulation, ok: boolean): string[] {
  if (firstWriteTick === undefined) return [];
  const how =
    ok || !hasRestoredWrite
      ? "."
      : " by restoring the recorded state, which copies any constant in it. `retick explain` tests whether that matters.";
  return [
    `The game changed the state between steps, first before tick ${firstWriteTick}. Such writes were applied again${how}`,
  ];
}

async function verifyOnce(
  replay: Replay,
  code: CodeSource,
  options: VerifyOptions,
  withInvariants: boolean,
): Promise<{ result: Verification; ranInvariants: boolean }> {
  const result: Verification = { ok: false, verifiedTickCount: 0, brokenInvariants: [], notices: [] };
  let ranInvariants = false;
  let run: Resimulation | undefined;
  try {
    run = await Resimulation.start(replay, code);
    ranInvariants = withInvariants && run.machine.simulation.invariants !== undefined;
    await checkTicks(replay, run, result, options, ranInvariants);
  } catch (error) {
    if (!isSimulationFault(error)) throw error;
    const tick = error.tick ?? run?.tick ?? replay.firstTick;
    const { name, stack } = describeThrown(error.cause ?? error, code.locate);
    // Engines word the same error differently, so the message is not compared.
    const recorded = replay.failure?.tick === tick && replay.failure.name === name;
    result.error = { tick, message: error.message, stack, recorded };
  }
  result.ok = !result.mismatch && (!result.error || result.error.recorded);
  if (run) result.notices.push(...noticesOnWrites(run, result.ok), ...run.notices);
  return { result, ranInvariants };
}

/** Whether an invariant changes a state before this tick. It costs two hashes a tick, so only a failed run is asked. */
async function invariantWrites(
  replay: Replay,
  code: CodeSource,
  endTick: number,
  options: VerifyOptions,
): Promise<boolean> {
  const { firstTick } = replay;
  try {
    const run = await Resimulation.start(replay, code);
    for await (const records of replay.records(firstTick, endTick - 1)) {
      for (const record of records) {
        if (record.tick > firstTick) run.step(record);
        options.onStep?.(record);
        const hash = run.hash();
        run.machine.brokenInvariants();
        if (!run.stillHas(hash)) return true;
      }
      await reportProgress(options, run.tick - firstTick, endTick - firstTick);
    }
  } catch (error) {
    if (!isSimulationFault(error)) throw error;
  }
  return false;
}

/** Re-simulates a replay from its first tick, up to the first hash that does not match. */
export async function verifyReplay(replay: Replay, options: VerifyOptions = {}): Promise<Verification> {
  const code = await codeFor(replay, options.code);
  const { result, ranInvariants } = await verifyOnce(replay, code, options, true);
  const failedTick = result.ok ? undefined : (result.mismatch ?? result.error)?.tick;
  // The recorded run called no invariants, so one that writes makes a sound run fail.
  if (
    !ranInvariants ||
    failedTick === undefined ||
    !(await invariantWrites(replay, code, failedTick, options))
  )
    return result;
  const { result: without } = await verifyOnce(replay, code, options, false);
  return { ...without, notices: [INVARIANT_NOTICE, ...without.notices] };
}
