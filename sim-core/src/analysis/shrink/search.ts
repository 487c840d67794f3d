import { equalBytes } from "../../bits/equal-bytes.ts";
import { decodeInert, encodeInert } from "../../simulation/snapshot.ts";
import type { ShrinkGoal, Prober, Turn } from "./goal.ts";
import { idleInputCandidates, simplerValues } from "./inputs.ts";
import { minimize } from "./minimize.ts";

/** Loading a module instance counts as this many steps. */
const STEPS_PER_RUN = 100;
const IDLE_PROBE_TICKS = 2;

export type Turns = readonly Turn[];

export async function findIdleInput(prober: Prober, turns: Turns): Promise<Uint8Array | undefined> {
  for (const input of idleInputCandidates(turns)) {
    const failures = await prober.failures(
      Array.from({ length: IDLE_PROBE_TICKS }, () => ({ input, ambient: undefined })),
    );
    if (failures.every(({ goal }) => goal.kind !== "error")) return input;
  }
  return undefined;
}

export class Search {
  hasRunOut = false;
  private readonly prober: Prober;
  private readonly goal: ShrinkGoal;
  private readonly idle: Uint8Array | undefined;
  private limit = 0;

  constructor(prober: Prober, goal: ShrinkGoal, idle: Uint8Array | undefined) {
    this.prober = prober;
    this.goal = goal;
    this.idle = idle;
  }

  private readonly isBusy = ({ input }: Turn): boolean => !this.idle || !equalBytes(input, this.idle);

  /** Each pass has a share of the steps, so that one that gains nothing leaves some for the next. */
  async run(start: Turns, maxSteps: number): Promise<Turns> {
    const passes = [
      this.removeTicks,
      this.clearInputs,
      this.removeTicks,
      this.simplifyInputs,
      this.removeTicks,
    ];
    let turns = start;
    for (const [index, pass] of passes.entries()) {
      this.limit = (maxSteps * (index + 1)) / passes.length;
      turns = await pass(turns);
    }
    return turns;
  }

  private readonly isSpent = (): boolean => {
    const isSpent = costOf(this.prober) >= this.limit;
    this.hasRunOut ||= isSpent;
    return isSpent;
  };

  private readonly attempt = (turns: Turns): Promise<Turns | undefined> =>
    this.prober.cutAt(this.goal, turns);

  private readonly removeTicks = (start: Turns): Promise<Turns> =>
    minimize(start, (turns, from, to) => turns.toSpliced(from, to - from), this.attempt, this.isSpent);

  private readonly clearInputs = (start: Turns): Promise<Turns> => {
    const { idle } = this;
    const clear = (turns: Turns, from: number, to: number): Turns | undefined =>
      idle && turns.slice(from, to).some(this.isBusy)
        ? turns.map((turn, index) => (index >= from && index < to ? { ...turn, input: idle } : turn))
        : undefined;
    return minimize(start, clear, this.attempt, this.isSpent);
  };

  private readonly simplifyInputs = async (start: Turns): Promise<Turns> => {
    let turns = start;
    for (let index = 0; index < turns.length;) {
      const simpler = this.isBusy(turns[index]) ? await this.simplifyInput(turns, index) : undefined;
      if (simpler) turns = simpler;
      else index++;
    }
    return turns;
  };

  private async simplifyInput(turns: Turns, index: number): Promise<Turns | undefined> {
    for (const value of simplerValues(decodeInert(turns[index].input))) {
      if (this.isSpent()) break;
      const kept = await this.attempt(turns.with(index, { ...turns[index], input: encodeInert(value) }));
      if (kept) return kept;
    }
    return undefined;
  }
}

export const costOf = ({ stepCount, runCount }: Prober): number => stepCount + STEPS_PER_RUN * runCount;
