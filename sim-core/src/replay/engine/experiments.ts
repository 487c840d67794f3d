// An experiment takes the run as it stood at some tick, and does with it what it likes: it steps on with other inputs,
// traces a tick, or writes to the heap. Experiments have engines of their own, so they leave the player's position
// alone. Those engines are kept, so each later experiment starts from a keyframe or a checkpoint nearby.
import { heapOf } from "../../instrument/exposed-code.ts";
import type { Heap } from "../../instrument/heap/heap.ts";
import type { WorkOptions } from "../work.ts";
import type { ReplayEngine } from "./engine.ts";
import type { Resimulation } from "./resimulation.ts";

export interface ExperimentOptions {
  tick: number;
  /** Asks for the instance that ran from the first tick on exposed code. It needs code that is a bundle. */
  heap?: boolean;
  /** Set if the experiment only steps the run as recorded. The next one can then reuse its warmed-up module instance. */
  onlyWatches?: boolean;
  work?: WorkOptions;
}

/** A run on loan. Its state is what the code gives, so compare `run.hash()` with the recording where that matters. */
export class LentRun {
  run: Resimulation;
  private readonly borrow: () => Promise<Resimulation>;

  constructor(run: Resimulation, borrow: () => Promise<Resimulation>) {
    this.run = run;
    this.borrow = borrow;
  }

  get heap(): Heap | undefined {
    return heapOf(this.run.machine.instance);
  }

  get roots(): unknown[] {
    return this.run.roots;
  }

  /** Goes back to the tick. Where checkpoints do that, the run and its objects are the same; otherwise they are new. */
  readonly rewind = async (): Promise<Resimulation> => (this.run = await this.borrow());
}

export class Experiments {
  private readonly makeEngine: () => ReplayEngine;
  /** There is more than one only where experiments overlap. */
  private readonly idle: ReplayEngine[] = [];

  constructor(makeEngine: () => ReplayEngine) {
    this.makeEngine = makeEngine;
  }

  async lend<Result>(
    { tick, heap, onlyWatches, work }: ExperimentOptions,
    use: (lent: LentRun) => Result | Promise<Result>,
  ): Promise<Result> {
    const engine = this.idle.pop() ?? this.makeEngine();
    const lender = heap ? engine.withHeap : engine;
    const borrow = (): Promise<Resimulation> => lender.takeRun(tick, work, onlyWatches);
    try {
      return await use(new LentRun(await borrow(), borrow));
    } catch (error) {
      lender.discardState();
      throw error;
    } finally {
      this.idle.push(engine);
    }
  }
}
