import type { Change } from "../../diff/index.ts";
import { ReplayEngine, type TickResult } from "../../replay/engine/engine.ts";
import { scriptOf } from "../../replay/engine/script.ts";
import { reproduce, type Reproduction } from "../../replay/engine/reproduction.ts";
import type { Comparison, Replay } from "../../replay/index.ts";
import { type Code, codeSourceOf, type Snapshot } from "../../simulation/index.ts";
import type { ExplainOptions, RunLabel } from "./explanation.ts";

/** One run at the tick in question. */
export interface Side {
  label: RunLabel;
  name: string;
  replay: Replay;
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

/** An engine for each code to try on a replay, in order. One with no code borrows the other's, since the hashes check it. */
export async function enginesFor(
  replay: Replay,
  given: Code | undefined,
  other: Replay | undefined,
  { runsOwnCode }: ExplainOptions,
): Promise<ReplayEngine[]> {
  const own = given && !runsOwnCode ? undefined : await replay.code();
  const first = given ?? own ?? (await other?.code());
  if (!first) return [];
  const codes = own && own.code !== codeSourceOf(first).bundle?.code ? [first, own] : [first];
  return codes.map((code) => new ReplayEngine(replay, { code }));
}

export async function examine(
  run: Pick<Side, "label" | "name" | "replay">,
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
  comparison: Comparison;
  changes: readonly Change[];
}
