import { RetickError } from "../../errors.ts";
import type { Replay, TickRecord, WorkOptions } from "../../replay/index.ts";
import { type Resimulation, isSimulationFault } from "../../replay/playing/resimulation.ts";
import { type CodeSource, describeThrown, type StackFrame } from "../../simulation/index.ts";
import { play, type Script, scriptOf } from "../play.ts";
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
  private readonly replay: Replay;
  private readonly code: CodeSource;
  private readonly work: WorkOptions;

  constructor(replay: Replay, code: CodeSource, work: WorkOptions) {
    this.replay = replay;
    this.code = code;
    this.work = work;
  }

  /** Each way in which the run fails, in order, with the turns that it took. It stops at `wanted`. */
  async failures(
    turns: readonly Turn[],
    wanted?: ShrinkGoal,
  ): Promise<{ goal: ShrinkGoal; turnCount: number }[]> {
    const { replay, code, work } = this;
    const found = new Map<string, { goal: ShrinkGoal; turnCount: number }>();
    const note = (goal: ShrinkGoal, tick: number): void => {
      if (!found.has(identityOf(goal)))
        found.set(identityOf(goal), { goal, turnCount: tick - replay.firstTick });
    };
    const onTick = ({ machine, tick }: Resimulation): boolean => {
      this.stepCount++;
      if (wanted?.kind === "error") return false;
      for (const name of machine.brokenInvariants()) note({ kind: "invariant", name }, tick);
      return wanted !== undefined && found.has(identityOf(wanted));
    };
    this.runCount++;
    try {
      await play(scriptWith(replay, turns), code, { to: replay.firstTick + turns.length, onTick, work });
    } catch (error) {
      if (!isSimulationFault(error) || error.tick === undefined) throw error;
      const { name, message, stack } = describeThrown(error.cause ?? error, code.locate);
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
    const remedy = this.replay.failure
      ? "The recorded run did throw; `retick explain` says why the replay does not."
      : "Add an invariant that fails on your bug, and pass that code with --sim.";
    throw new RetickError(
      "bad-input",
      `Played from its inputs, the replay ${fault}, so there is nothing to keep. ${remedy}`,
    );
  }
}
