import { isRetickError } from "../../errors.ts";
import type { ReplayEngine, TickResult } from "../../replay/engine/engine.ts";
import { isSimulationFault, type Resimulation } from "../../replay/engine/resimulation.ts";
import type { TickRecord, WorkOptions } from "../../replay/index.ts";
import { ReplayedAmbient } from "../../simulation/ambient/replayed.ts";
import type { Snapshot } from "../../simulation/index.ts";
import { pathsOfObjects } from "../../state/index.ts";
import { objectsIn } from "../live-objects.ts";
import { putConstantsBack } from "./put-back.ts";

/**
 * A constant is an object that the state refers to and that outlives it: a module's, or a part of `ctx.config`.
 * A restore copies it, so the state no longer shares it with what later steps take from the module.
 */
export interface ConstantEffect {
  /** Where the state that was restored last holds the constants. */
  paths: string[];
  /** The result with no restore but those that the replay itself needs. */
  plain: TickResult;
  /** The result after the restores. */
  copied: TickResult;
  /** The result after the same restores with the constants put back. It differs from `copied`. */
  kept: TickResult;
}

interface Pass {
  restoreTicks?: ReadonlySet<number>;
  /** Gets the state before each restore, and the last one. */
  look(state: unknown): void;
  afterRestore?(): void;
}

/** Plays a script several times on one machine, so that the passes have its constants and its config in common. */
class Passes {
  readonly run: Resimulation;
  private readonly engine: ReplayEngine;
  private readonly lastTick: number;
  private readonly work: WorkOptions;

  constructor(run: Resimulation, engine: ReplayEngine, lastTick: number, work: WorkOptions) {
    this.run = run;
    this.engine = engine;
    this.lastTick = lastTick;
    this.work = work;
  }

  async restart(pass: Pass): Promise<void> {
    const { machine } = this.run;
    const { firstTick, startsWithInit, seed } = this.engine.script.header;
    if (!startsWithInit) return this.restore((await this.engine.script.recordedState(firstTick))!, pass);
    const { ambient } = await this.engine.script.record(firstTick);
    machine.random.setState(new machine.instance.runtime.Random(seed).getState());
    await machine.init(new ReplayedAmbient(machine.scope, 0, ambient, () => undefined));
  }

  async play(pass: Pass): Promise<TickResult> {
    const { run, lastTick, work } = this;
    const step = ({ write, ...record }: TickRecord): void => {
      const restored = write?.after ?? (pass.restoreTicks?.has(run.tick) ? run.capture() : undefined);
      if (restored) {
        pass.look(run.machine.state);
        this.restore(restored, pass);
      }
      run.step(record);
    };
    try {
      await this.engine.advance({ tick: run.tick, step }, { to: lastTick, work });
      return run.hash();
    } catch (error) {
      if (isSimulationFault(error) && error.tick === lastTick) return "threw";
      throw error;
    } finally {
      pass.look(run.machine.state);
    }
  }

  private restore(snapshot: Snapshot, { afterRestore }: Pass): void {
    this.run.restore(snapshot);
    afterRestore?.();
  }
}

async function compare(
  passes: Passes,
  restoreTicks: ReadonlySet<number>,
): Promise<ConstantEffect | undefined> {
  const { machine } = passes.run;
  const playAgain = async (pass: Pass): Promise<TickResult> => {
    await passes.restart(pass);
    return passes.play(pass);
  };

  const seen = new WeakSet<object>();
  const plain = await passes.play({
    look: (state) => objectsIn(state).forEach((object) => seen.add(object)),
  });
  const constantsIn = (state: unknown): object[] =>
    [...objectsIn(state, (object) => seen.has(object))].filter((object) => seen.has(object));

  const all = new Set<object>();
  const collect = (state: unknown): void => constantsIn(state).forEach((constant) => all.add(constant));
  const copied = await playAgain({ restoreTicks, look: collect });
  if (all.size === 0) return undefined;

  // Before a mid-game start there is no state to tell which of them it held.
  let held = [...all];
  let paths: string[] = [];
  const kept = await playAgain({
    restoreTicks,
    look: (state) => (held = constantsIn(state)),
    afterRestore() {
      const putBack = new Set(putConstantsBack(machine.state, held, machine.codec));
      paths = [...pathsOfObjects(machine.state, putBack).values()];
    },
  });
  return kept === copied || paths.length === 0 ? undefined : { paths, plain, copied, kept };
}

/** Tests whether the constants in the state make restores at these ticks change the result of `tick`. */
export async function tryConstants(
  engine: ReplayEngine,
  restoreTicks: readonly number[],
  tick: number,
  work: WorkOptions,
): Promise<ConstantEffect | undefined> {
  if (!engine.replay.header.snapshots || tick <= engine.replay.firstTick) return undefined;
  try {
    return await compare(new Passes(await engine.start(), engine, tick, work), new Set(restoreTicks));
  } catch (error) {
    // A game that cannot be run again on one machine, or has objects that cannot be hashed, shows nothing here.
    if (isRetickError(error, "cancelled")) throw error;
    return undefined;
  }
}
