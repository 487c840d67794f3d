import { nativeWasm } from "../stand-ins.ts";
import type { Substitute } from "./copies.ts";

type ViewType = new (buffer: ArrayBuffer, byteOffset: number, length?: number) => object;

interface MemoryThen {
  memory: { buffer: ArrayBuffer };
  buffer: ArrayBuffer;
  /** `length` is undefined for a view of the whole. */
  views: { view: object; byteOffset: number; length: number | undefined }[];
}

const unchanged: Substitute = (value) => value;

/**
 * When a WebAssembly memory grows, its old buffer and all views of it become empty for good. A checkpoint from before
 * still refers to them, so a restore writes views of the new buffer in their place.
 */
export class MemoryViews {
  private readonly memories: MemoryThen[];

  constructor(binaries: readonly object[]) {
    const Memory = nativeWasm()?.Memory;
    const memories = Memory ? binaries.filter((object) => object instanceof Memory) : [];
    this.memories = memories.map((memory) => {
      const { buffer } = memory;
      const views = binaries.flatMap((view) => {
        if (!ArrayBuffer.isView(view) || view.buffer !== buffer) return [];
        const length =
          view.byteLength === buffer.byteLength
            ? undefined
            : ((view as Uint8Array).length ?? view.byteLength);
        return { view, byteOffset: view.byteOffset, length };
      });
      return { memory, buffer, views };
    });
  }

  isMemoryBuffer(object: object): boolean {
    return this.memories.some(({ buffer }) => buffer === object);
  }

  get hasGrown(): boolean {
    return this.memories.some(({ memory, buffer }) => memory.buffer !== buffer);
  }

  substitute(): Substitute {
    const replacements = new Map<unknown, object>();
    for (const { memory, buffer, views } of this.memories) {
      if (memory.buffer === buffer) continue;
      replacements.set(buffer, memory.buffer);
      for (const { view, byteOffset, length } of views)
        replacements.set(view, new (view.constructor as ViewType)(memory.buffer, byteOffset, length));
    }
    return replacements.size === 0 ? unchanged : (value) => replacements.get(value) ?? value;
  }
}
