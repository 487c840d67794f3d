import { RetickError } from "../../errors.ts";
import type { ReplayEngine } from "../../replay/engine/engine.ts";
import { type Script, scriptOf } from "../../replay/engine/script.ts";
import { isSimulationFault, type Resimulation } from "../../replay/engine/resimulation.ts";
import type { Replay, TickRecord, WorkOptions } from "../../replay/index.ts";
import { brokenInvariantsOf } from "../../simulation/invariants.ts";
import { describeThrown, type StackFrame } from "../../simulation/index.ts";
import { formatLine } from "../source-line.ts";

/** What a shrunk replay must still do. */
export type ShrinkGoal =
  { kind: "invariant"; name: string } | { kind: "error"; name: string; message: string; source?: StackFrame };

/** What one tick is given. Its number follows from its place in a list. */
export type Turn = Pick<TickRecord, "input" | "ambient">;

const TURNS_PER_BATCH = 256;

/** A message may hold a tick or a value, so an error is known by its line where it has one. */
function identityOf(goal: ShrinkGoal): string {
  if (goal.kind === "invariant") return `invariant ${goal.name}`;
  return `${goal.name} ${goal.source ? formatLine(goal.source) : goal.message}`;
}

export function scriptWith(replay: Replay, turns: readonly Turn[]): Script {
  const { firstTick } = replay;
  return {
    ...scriptOf(replay),
    async *records(from, to) {
      for (let start = from; start <= to; start += TURNS_PER_BATCH) {
        const batch = turns.slice(
          start - firstTick - 1,
          Math.min(to, start + TURNS_PER_BATCH - 1) - firstTick,
        );
        yield batch.map(({ input, ambient }, index) => ({
          tick: start + index,
          input,
          ambient,
          hash: undefined,
          marks: [],
        }));
      }
    },
  };
}

/** Plays turns from the replay's first tick. */
export class Prober {
  stepCount = 0;
  runCount = 0;
  private readonly engine: ReplayEngine;
  private readonly work: WorkOptions;

  constructor(engine: ReplayEngine, work: WorkOptions) {
    this.engine = engine;
    this.work = work;
  }

  /** Each way in which the run fails, in order, with the turns that it took. It stops at `wanted`. */
  async failures(
    turns: readonly Turn[],
    wanted?: ShrinkGoal,
  ): Promise<{ goal: ShrinkGoal; turnCount: number }[]> {
    const { engine, work } = this;
    const { replay } = engine;
    const found = new Map<string, { goal: ShrinkGoal; turnCount: number }>();
    const note = (goal: ShrinkGoal, tick: number): void => {
      if (!found.has(identityOf(goal)))
        found.set(identityOf(goal), { goal, turnCount: tick - replay.firstTick });
    };
    const onTick = ({ machine, tick }: Resimulation): boolean => {
      this.stepCount++;
      if (wanted?.kind === "error") return false;
      for (const name of brokenInvariantsOf(machine)) note({ kind: "invariant", name }, tick);
      return wanted !== undefined && found.has(identityOf(wanted));
    };
    this.runCount++;
    try {
      await engine.run({
        script: scriptWith(replay, turns),
        to: replay.firstTick + turns.length,
        onTick,
        work,
      });
    } catch (error) {
      if (!isSimulationFault(error) || error.tick === undefined) throw error;
      const { name, message, stack } = describeThrown(error.cause ?? error, (await engine.code()).locate);
      note({ kind: "error", name, message, source: stack[0] }, error.tick);
    }
    return [...found.values()];
  }

  /** The turns up to the one that fails in that way, if one does. */
  async cutAt(goal: ShrinkGoal, turns: readonly Turn[]): Promise<readonly Turn[] | undefined> {
    const hit = (await this.failures(turns, goal)).find(
      (failure) => identityOf(failure.goal) === identityOf(goal),
    );
    return hit && turns.slice(0, hit.turnCount);
  }

  /** The named invariant, else the error, else the first broken invariant. */
  async chooseGoal(
    turns: readonly Turn[],
    invariant: string | undefined,
  ): Promise<{ goal: ShrinkGoal; turnCount: number }> {
    const failures = await this.failures(turns);
    const chosen = failures.find(({ goal }) =>
      invariant === undefined ? goal.kind === "error" : goal.kind === "invariant" && goal.name === invariant,
    );
    const found = chosen ?? (invariant === undefined ? failures[0] : undefined);
    if (found) return found;
    const fault =
      invariant === undefined
        ? "neither throws nor breaks an invariant"
        : `does not break the invariant "${invariant}"`;
    const { failure } = this.engine.replay;
    const remedy = failure ? "The recorded run did throw." : "Add an invariant that fails on your bug.";
    throw new RetickError(
      "bad-input",
      `When it is re-simulated, the replay ${fault}, so there is no failure to shrink. ${remedy}`,
      { remedyCode: failure ? "explain" : "give-code" },
    );
  }
}
