import type { Code, CodeSource } from "../simulation/code-source.ts";
import { describeThrown, type StackFrame } from "../simulation/stack.ts";
import { codeFor, isSimulationFault, Resimulation } from "./playing/resimulation.ts";
import type { Replay } from "./reading/replay.ts";
import type { TickRange, TickRecord } from "./tick-record.ts";
import { reportProgress, type WorkOptions } from "./work.ts";

export interface VerifyOptions extends WorkOptions {
  /** Used in place of the replay's own code. */
  code?: Code;
  /** Called for each tick that has been simulated, the first included. It starts over if the run must. */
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

/** Watching invariants for writes costs two hashes, so it is done only at first, and at a mismatch. */
const WATCHED_TICKS = 32;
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

/** Gives false, and stops, if an invariant turns out to change the state. */
async function checkTicks(
  replay: Replay,
  run: Resimulation,
  result: Verification,
  options: VerifyOptions,
  withInvariants: boolean,
): Promise<boolean> {
  const { firstTick, lastTick } = replay;
  const invariants = new InvariantLog();
  const hasInvariants = withInvariants && run.machine.simulation.invariants !== undefined;
  result.brokenInvariants = invariants.stretches;
  for await (const records of replay.records()) {
    for (const record of records) {
      const { tick } = record;
      if (tick > firstTick) run.step(record);
      const status = run.statusAt(record);
      options.onStep?.(record);
      if (hasInvariants) {
        const isWatched = status === "mismatch" || tick - firstTick < WATCHED_TICKS;
        const hash = isWatched ? run.hash() : undefined;
        const broken = run.machine.brokenInvariants();
        if (hash !== undefined && !run.stillHas(hash)) return false;
        if (status !== "mismatch") invariants.add(tick, broken);
      }
      if (status === "mismatch") {
        result.mismatch = { tick };
        return true;
      }
      if (status === "verified" && tick > firstTick) result.verifiedTickCount++;
    }
    await reportProgress(options, run.tick - firstTick, lastTick - firstTick);
  }
  if (!replay.failure) return true;
  run.step(replay.failure.record);
  run.capture();
  result.notices.push(`The recorded run threw at tick ${replay.failure.tick}, and this code does not.`);
  return true;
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
): Promise<Verification> {
  const notices = withInvariants ? [] : [INVARIANT_NOTICE];
  const result: Verification = { ok: false, verifiedTickCount: 0, brokenInvariants: [], notices };
  let run: Resimulation | undefined;
  try {
    run = await Resimulation.start(replay, code);
    if (!(await checkTicks(replay, run, result, options, withInvariants)))
      return verifyOnce(replay, code, options, false);
  } catch (error) {
    if (!isSimulationFault(error)) throw error;
    const tick = error.tick ?? run?.tick ?? replay.firstTick;
    const { name, stack } = describeThrown(error.cause ?? error, code.locate);
    // Engines word the same error differently, so the message is not compared.
    const recorded = replay.failure?.tick === tick && replay.failure.name === name;
    result.error = { tick, message: error.message, stack, recorded };
  }
  result.ok = !result.mismatch && (!result.error || result.error.recorded);
  if (run) notices.push(...noticesOnWrites(run, result.ok), ...run.notices);
  return result;
}

/** Re-simulates a replay from its first tick, up to the first hash that does not match. */
export async function verifyReplay(replay: Replay, options: VerifyOptions = {}): Promise<Verification> {
  return verifyOnce(replay, await codeFor(replay, options.code), options, true);
}
