import { messageOf } from "../../errors.ts";
import { heapOf } from "../../instrument/exposed-code.ts";
import { SceneRecorder } from "../../simulation/drawing.ts";
import type { Drawing } from "../../simulation/scene.ts";
import type { Snapshot } from "../../simulation/snapshot.ts";
import type { Resimulation } from "./resimulation.ts";

/** Calls a simulation's `draw`, which may throw, or write to the state that it should only read. */
export class Painter {
  notice: string | undefined;
  /** Whether a `draw` has ever changed the state. */
  writes = false;

  /** `snapshot` is the run's state. Where `isIntact` is false, the run no longer has it. */
  draw(run: Resimulation, { hash, tick }: Snapshot): { drawing?: Drawing; isIntact: boolean } {
    const { machine } = run;
    if (!machine.simulation.draw) return { isIntact: true };
    // Most `draw`s only read, and are spared the checkpoint.
    const heap = this.writes ? heapOf(machine.instance) : undefined;
    machine.instance.activate?.();
    const checkpoint = heap?.take(run.roots);
    let drawing: Drawing | undefined;
    try {
      const scene = new SceneRecorder();
      machine.observe(() => machine.simulation.draw?.(machine.state, scene));
      drawing = scene.finish(() => machine.shownData());
    } catch (thrown) {
      this.notice = `\`draw\` threw at tick ${tick}: ${messageOf(thrown)}`;
    }
    if (heap && checkpoint) {
      heap.restore(checkpoint);
      heap.release(checkpoint);
    }
    if (run.stillHas(hash)) return { drawing, isIntact: true };
    this.notice =
      "`draw` changes the state. Retick shows the state as it was before `draw` ran. In a live game, such a write causes a desync.";
    this.writes = true;
    return { drawing, isIntact: false };
  }
}
