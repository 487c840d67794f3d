import type { Change } from "../../diff/index.ts";
import { ReplayEngine, type TickResult } from "../../replay/engine/engine.ts";
import { runsOnOtherBuild } from "../../replay/engine/loan.ts";
import { scriptOf } from "../../replay/engine/script.ts";
import { reproduce, type Reproduction } from "../../replay/engine/reproduction.ts";
import type { Replay } from "../../replay/index.ts";
import type { ExactComparison } from "../../replay/narrow-comparison.ts";
import type { Snapshot } from "../../simulation/index.ts";
import type { ExplainOptions, RunLabel } from "./explanation.ts";

/** One run at the tick in question. */
export interface Side {
  label: RunLabel;
  name: string;
  replay: Replay;
  /** Other peers agree with it. */
  isOfMajority?: boolean;
  /** Absent where there is no code. */
  reproduction?: Reproduction;
  /** What happened, by the file or by a re-simulation that matches it. Absent where it cannot be known. */
  result?: TickResult;
  state?: Snapshot;
  /** The state that the step began with, after any outside write. */
  stateBeforeStep?: Snapshot;
}

export type Reproduced = Side & { reproduction: Reproduction };

export function isReproduced(side: Side): side is Reproduced {
  return side.reproduction !== undefined && side.reproduction.divergenceTick === undefined;
}

/** Whether the code at hand is known to be another build than the one that made the recording. */
export function hasOtherBuild({ replay, reproduction }: Side): boolean {
  const [recorded, used] = [replay.header.codeHash, reproduction?.code.bundle?.hash];
  return recorded !== undefined && used !== undefined && recorded !== used;
}

/** Whether the code at hand is another run's, and nothing says that it is the same build. */
export function borrowsOtherBuild({ reproduction }: Side): boolean {
  return reproduction !== undefined && runsOnOtherBuild(reproduction.engine.replay);
}

/** The engines to try on a run, in order: the one that it has, and then its own code if that is other and may run. */
export async function enginesFor(
  engine: ReplayEngine,
  { runsOwnCode }: ExplainOptions,
): Promise<ReplayEngine[]> {
  if (!engine.canSimulate) return [];
  const own = runsOwnCode ? await engine.replay.code() : undefined;
  const isOther = own !== undefined && own.code !== (await engine.code()).bundle?.code;
  return isOther ? [engine, new ReplayEngine(engine.replay)] : [engine];
}

export async function examine(
  run: Pick<Side, "label" | "name" | "replay" | "isOfMajority">,
  engines: readonly ReplayEngine[],
  tick: number,
  options: ExplainOptions,
): Promise<Side> {
  const { replay } = run;
  const side: Side = { ...run };
  for (const engine of engines) {
    if (!isReproduced(side)) side.reproduction = await reproduce(engine, tick, options);
  }
  const { hash, write } = await scriptOf(replay).record(tick);
  const recordedAt = async (at: number): Promise<Snapshot | undefined> =>
    at >= replay.firstTick && at <= replay.lastTick ? replay.recordedState(at) : undefined;
  const threw = tick === replay.failure?.tick;
  side.state =
    (await recordedAt(tick)) ?? (isReproduced(side) && !threw ? side.reproduction.after : undefined);
  side.result = threw ? "threw" : (hash ?? side.state?.hash);
  side.stateBeforeStep = write?.after ?? side.reproduction?.before ?? (await recordedAt(tick - 1));
  return side;
}

/** Two runs at the first tick at which they differ. */
export interface Divergence {
  sides: readonly [Side, Side];
  tick: number;
  comparison: ExactComparison;
  changes: readonly Change[];
}
