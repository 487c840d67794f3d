import type { RemedyCode } from "../errors.ts";
import { brokenInvariantsOf } from "../simulation/invariants.ts";
import type { Code } from "../simulation/code-source.ts";
import { describeThrown, type StackFrame } from "../simulation/stack.ts";
import { ReplayEngine } from "./engine/engine.ts";
import { isSimulationFault, type Resimulation } from "./engine/resimulation.ts";
import type { Script } from "./engine/script.ts";
import type { Replay } from "./reading/replay.ts";
import { RewindWatch } from "./reading/rewind-watch.ts";
import { lastSettledTick, type LiveOptions } from "./settled-tick.ts";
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
  "An invariant changes the state, so the invariants were not checked. Make it work on a copy, for example with `toSorted` instead of `sort`.";

const SAVE_NOTICE =
  "`save` changes the game: the replay matches the recording only if `save` is called at every tick, as rollback does. Make `save` read-only.";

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
      : " by restoring the recorded state. That replaces any constant object in the state with a copy, which can cause a mismatch. Explain the run to find out whether it did.";
  return [
    `The game changed the state between steps, first before tick ${firstWriteTick}. Such writes were applied again${how}`,
  ];
}

function describeUnchecked(firstTick: number, lastTick: number): string {
  const ticks = firstTick === lastTick ? `Tick ${lastTick}` : `Ticks ${firstTick} to ${lastTick}`;
  return `${ticks} could not be checked, because the last recorded hash is at tick ${firstTick - 1}.`;
}

/** One re-simulation from the first tick. It can go on to later ticks, until something does not match or throws. */
class Pass {
  readonly script: Script;
  /** Why it differs from the plain pass, if it does. */
  readonly notices: string[];
  ranInvariants = false;
  /** Set once it can go no further. */
  private hasEnded = false;
  private readonly engine: ReplayEngine;
  private readonly withInvariants: boolean;
  private readonly invariants = new InvariantLog();
  private readonly found: Omit<Verification, "ok" | "brokenInvariants"> = {
    verifiedTickCount: 0,
    notices: [],
  };
  private lastCheckedTick: number;
  private run: Resimulation | undefined;

  constructor(engine: ReplayEngine, script: Script, withInvariants: boolean, notices: string[]) {
    this.engine = engine;
    this.script = script;
    this.withInvariants = withInvariants;
    this.notices = notices;
    this.lastCheckedTick = engine.replay.firstTick;
  }

  /** The last tick whose record it has used. */
  get reachedTick(): number {
    return this.found.error?.tick ?? this.run?.tick ?? -1;
  }

  /** Undefined while all is well. */
  get failedTick(): number | undefined {
    const { mismatch, error } = this.found;
    return mismatch?.tick ?? (error?.recorded ? undefined : error?.tick);
  }

  get result(): Verification {
    const { found, run, lastCheckedTick } = this;
    const ok = this.failedTick === undefined;
    const lastTick = Math.min(this.reachedTick, this.engine.replay.lastTick);
    const notices = [...this.notices, ...found.notices];
    if (ok && lastCheckedTick < lastTick) notices.push(describeUnchecked(lastCheckedTick + 1, lastTick));
    if (run) notices.push(...noticesOnWrites(run, ok), ...run.notices);
    return { ok, ...found, brokenInvariants: this.invariants.ranges, notices };
  }

  async advance(to: number, options: VerifyOptions): Promise<void> {
    if (this.hasEnded) return;
    const { engine, script } = this;
    const onTick = (run: Resimulation, record: TickRecord): boolean =>
      (this.hasEnded = this.check(run, record, options));
    const range = { script, to, onTick, work: options };
    try {
      await (this.run ? engine.advance(this.run, range) : engine.run(range));
    } catch (error) {
      if (!isSimulationFault(error)) throw error;
      const { failure, firstTick } = engine.replay;
      const tick = error.tick ?? this.run?.tick ?? firstTick;
      const { name, stack } = describeThrown(error.cause ?? error, (await engine.code()).locate);
      // Engines word the same error differently, so the message is not compared.
      const recorded = failure?.tick === tick && failure.name === name;
      const { message, remedyCode } = error;
      this.found.error = { tick, message, stack, recorded, ...(remedyCode && { remedyCode }) };
      this.hasEnded = true;
    }
  }

  /** `true` ends the pass. */
  private check(run: Resimulation, record: TickRecord, options: VerifyOptions): boolean {
    const { found } = this;
    const { firstTick, lastTick } = this.engine.replay;
    const { tick } = record;
    this.run = run;
    if (tick > lastTick) {
      run.capture();
      found.notices.push(`The recorded run threw at tick ${tick}, and this code does not.`);
      return true;
    }
    const matches = run.matches(record);
    options.onStep?.(record);
    if (matches === false) return Boolean((found.mismatch = { tick }));
    this.ranInvariants = this.withInvariants && run.machine.simulation.invariants !== undefined;
    if (this.ranInvariants) this.invariants.add(tick, brokenInvariantsOf(run.machine));
    if (matches) this.lastCheckedTick = tick;
    if (matches && tick > firstTick) found.verifiedTickCount++;
    return false;
  }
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
    brokenInvariantsOf(run.machine);
    return (writes = !run.stillHas(hash));
  };
  await engine.resultOf({ to: endTick - 1, onTick, work: options });
  return writes;
}

/** Verifies a replay that may still be written to. Each call simulates only the ticks that the last had not reached. */
export class Verifier {
  private readonly engine: ReplayEngine;
  private readonly rewinds: RewindWatch;
  private pass: Pass | undefined;

  constructor(replay: Replay, code?: Code) {
    this.engine = new ReplayEngine(replay, { code });
    this.rewinds = new RewindWatch(replay);
  }

  /** `onStart` is called where it begins at the first tick: at first, and if a rollback took back verified ticks. */
  async verify(options: VerifyOptions & LiveOptions & { onStart?(): void } = {}): Promise<Verification> {
    const { engine } = this;
    const { replay } = engine;
    if (this.rewinds.take() < (this.pass?.reachedTick ?? 0)) this.pass = undefined;
    if (this.pass?.failedTick !== undefined) return this.pass.result;
    if (!this.pass) options.onStart?.();
    const to = replay.failure?.tick ?? (options.isLive ? await lastSettledTick([replay]) : replay.lastTick);
    const pass = await this.advance(this.pass ?? new Pass(engine, engine.script, true, []), to, options);
    this.pass = pass;
    if (pass.failedTick === undefined || pass.script !== engine.script) return pass.result;
    for await (const { script } of engine.restorePoints(replay.firstTick)) {
      if (script === engine.script) continue;
      const other = await this.advance(new Pass(engine, script, true, [SAVE_NOTICE]), to, options);
      if (other.failedTick === undefined) return (this.pass = other).result;
    }
    return pass.result;
  }

  /** The recorded run called no invariants, so one that writes makes a correct run fail. The pass is then repeated without them. */
  private async advance(pass: Pass, to: number, options: VerifyOptions): Promise<Pass> {
    await pass.advance(to, options);
    const { ranInvariants, failedTick, script, notices } = pass;
    if (
      !ranInvariants ||
      failedTick === undefined ||
      !(await invariantWrites(this.engine, failedTick, options))
    )
      return pass;
    const without = new Pass(this.engine, script, false, [...notices, INVARIANT_NOTICE]);
    await without.advance(to, options);
    return without;
  }
}

/** Re-simulates a replay from its first tick, up to the first hash that does not match. */
export async function verifyReplay(replay: Replay, options: VerifyOptions = {}): Promise<Verification> {
  return new Verifier(replay, options.code).verify(options);
}
