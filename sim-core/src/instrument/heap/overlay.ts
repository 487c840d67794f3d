// A renderer shares its modules with the simulation, and the two need different things of them. The simulation must
// never see what the renderer wrote, and its checkpoints must not hold it. The renderer must find its id counters and
// caches as it left them, even after a seek back, since the textures and buffers that go with them are still there.
//
// So the renderer's writes are an overlay on the heap: they are made again before each of its calls, and undone after
// it. Where the simulation has changed a place meanwhile, its value stands. Writes to the state are only undone, so
// that each tick is painted as it was, apart from objects that the renderer hangs on it, such as a unit's mesh.
import type { Redo } from "./copies.ts";
import type { Heap } from "./heap.ts";

export class HeapOverlay {
  private readonly heap: Heap;
  private writes: Redo[] = [];

  constructor(heap: Heap) {
    this.heap = heap;
  }

  /** Calls `use` with the overlay in place. `roots` are those of a checkpoint, and `state` is among them. */
  async during<Result>(
    roots: readonly unknown[],
    state: unknown,
    use: () => Result | Promise<Result>,
  ): Promise<Result> {
    const { heap } = this;
    const before = heap.take(roots);
    try {
      for (const redo of this.writes) redo();
      return await use();
    } finally {
      const changed = before.copies.filter((copy) => !copy.isCurrent());
      // Walking the state costs as much as the checkpoint, and most renderers write nothing.
      const ofState = changed.length > 0 ? heap.copiesOfData(state) : new Set();
      this.writes = changed.flatMap((copy) =>
        copy.changes().filter(({ isAttachment }) => isAttachment || !ofState.has(copy)),
      );
      heap.restore(before.views.hasGrown ? before : { ...before, copies: changed });
      heap.release(before);
    }
  }
}
