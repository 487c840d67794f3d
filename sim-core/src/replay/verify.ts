import type { RemedyCode } from "../errors.ts";
import type { Code } from "../simulation/code-source.ts";
import { describeThrown, type StackFrame } from "../simulation/stack.ts";
import { ReplayEngine } from "./engine/engine.ts";
import { isSimulationFault, type Resimulation } from "./engine/resimulation.ts";
import type { Script } from "./engine/script.ts";
import type { Replay } from "./reading/replay.ts";
import type { TickRange, TickRecord } from "./tick-record.ts";
import type { WorkOptions } from "./work.ts";

export interface VerifyOptions extends WorkOptions {
  /** Used in place of the replay's own code. */
  code?: Code;
  /** Called for each tick that has been simulated, the first included. A run that fails may be simulated again. */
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
  error?: { tick: number; message: string; stack: StackFrame[]; recorded: boolean; remedyCode?: RemedyCode };
  /** Each range of ticks in which an invariant did not hold. */
  brokenInvariants: BrokenInvariant[];
  notices: string[];
}

const INVARIANT_NOTICE =
  "An invariant changes the state, so the invariants were not checked. Let it work on a copy, as `toSorted` does.";

const SAVE_NOTICE =
  "The run matches only if `save` is called at each tick, as under rollback, so `save` changes the game. Let it only read.";

class InvariantLog {
  readonly ranges: BrokenInvariant[] = [];
  private readonly latest = new Map<string, BrokenInvariant>();

  add(tick: number, names: readonly string[]): void {
    for (const name of names) {
      const range = this.latest.get(name);
      if (range?.lastTick === tick - 1) range.lastTick = tick;
      else
        this.latest.set(name, this.ranges[this.ranges.push({ name, firstTick: tick, lastTick: tick }) - 1]);
    }
  }
}

function noticesOnWrites({ firstWriteTick, hasRestoredWrite }: Resimulation, ok: boolean): string[] {
  if (firstWriteTick === undefined) return [];
  const how =
    ok || !hasRestoredWrite
      ? "."
      : " by restoring the recorded state, which copies any constant in it. Explaining the run tests whether that matters.";
  return [
    `The game changed the state between steps, first before tick ${firstWriteTick}. Such writes were applied again${how}`,
  ];
}

function describeUnchecked(firstTick: number, lastTick: number): string {
  const ticks = firstTick === lastTick ? `Tick ${lastTick}` : `Ticks ${firstTick} to ${lastTick}`;
  return `${ticks} could not be checked, since the last recorded hash is that of tick ${firstTick - 1}.`;
}

async function verifyOnce(
  engine: ReplayEngine,
  script: Script,
  options: VerifyOptions,
  withInvariants: boolean,
): Promise<{ result: Verification; ranInvariants: boolean }> {
  const { firstTick, lastTick, failure } = engine.replay;
  const invariants = new InvariantLog();
  const result: Verification = {
    ok: false,
    verifiedTickCount: 0,
    brokenInvariants: invariants.ranges,
    notices: [],
  };
  let ranInvariants = false;
  let lastCheckedTick = firstTick;
  let run: Resimulation | undefined;
  const onTick = (running: Resimulation, record: TickRecord): boolean => {
    const { tick } = record;
    run = running;
    if (tick > lastTick) {
      run.capture();
      result.notices.push(`The recorded run threw at tick ${tick}, and this code does not.`);
      return true;
    }
    const matches = run.matches(record);
    options.onStep?.(record);
    if (matches === false) return Boolean((result.mismatch = { tick }));
    ranInvariants = withInvariants && run.machine.simulation.invariants !== undefined;
    if (ranInvariants) invariants.add(tick, run.machine.brokenInvariants());
    if (matches) lastCheckedTick = tick;
    if (matches && tick > firstTick) result.verifiedTickCount++;
    return false;
  };
  try {
    await engine.run({ script, to: failure?.tick ?? lastTick, onTick, work: options });
  } catch (error) {
    if (!isSimulationFault(error)) throw error;
    const tick = error.tick ?? run?.tick ?? firstTick;
    const { name, stack } = describeThrown(error.cause ?? error, (await engine.code()).locate);
    // Engines word the same error differently, so the message is not compared.
    const recorded = failure?.tick === tick && failure.name === name;
    const { message, remedyCode } = error;
    result.error = { tick, message, stack, recorded, ...(remedyCode && { remedyCode }) };
  }
  result.ok = !result.mismatch && (!result.error || result.error.recorded);
  if (result.ok && lastCheckedTick < lastTick)
    result.notices.push(describeUnchecked(lastCheckedTick + 1, lastTick));
  if (run) result.notices.push(...noticesOnWrites(run, result.ok), ...run.notices);
  return { result, ranInvariants };
}

/** Whether an invariant changes a state before this tick. It costs two hashes a tick, so only a failed run is asked. */
async function invariantWrites(
  engine: ReplayEngine,
  endTick: number,
  options: VerifyOptions,
): Promise<boolean> {
  let writes = false;
  const onTick = (run: Resimulation, record: TickRecord): boolean => {
    options.onStep?.(record);
    const hash = run.hash();
    run.machine.brokenInvariants();
    return (writes = !run.stillHas(hash));
  };
  await engine.resultOf({ to: endTick - 1, onTick, work: options });
  return writes;
}

async function verifyScript(
  engine: ReplayEngine,
  script: Script,
  options: VerifyOptions,
): Promise<Verification> {
  const { result, ranInvariants } = await verifyOnce(engine, script, options, true);
  const failedTick = result.ok ? undefined : (result.mismatch ?? result.error)?.tick;
  // The recorded run called no invariants, so one that writes makes a sound run fail.
  if (!ranInvariants || failedTick === undefined || !(await invariantWrites(engine, failedTick, options)))
    return result;
  const { result: without } = await verifyOnce(engine, script, options, false);
  return { ...without, notices: [INVARIANT_NOTICE, ...without.notices] };
}

/** Re-simulates a replay from its first tick, up to the first hash that does not match. */
export async function verifyReplay(replay: Replay, options: VerifyOptions = {}): Promise<Verification> {
  const engine = new ReplayEngine(replay, { code: options.code });
  const result = await verifyScript(engine, engine.script, options);
  if (result.ok) return result;
  for await (const { script } of engine.restorePoints(replay.firstTick)) {
    const other = script === engine.script ? undefined : await verifyScript(engine, script, options);
    if (other?.ok) return { ...other, notices: [SAVE_NOTICE, ...other.notices] };
  }
  return result;
}
