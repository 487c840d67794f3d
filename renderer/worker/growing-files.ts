// A replay's file may still be written to. Each call from the page brings the sizes that its files have by now, and the
// open replays read the new bytes before the call is answered. That waits for the calls which are under way, so no
// method ever sees a replay change, and none has to ask for more.
import type { FileSizes } from "../protocol/messages.ts";

interface Reader {
  readAppended(): Promise<unknown>;
}

const sizes = new Map<string, number>();
const readers = new Set<Reader>();
const running = new Set<Promise<unknown>>();
/** Resolves when the last call has begun. */
let admitted: Promise<unknown> = Promise.resolve();

export const sizeOf = (sourceId: string): number | undefined => sizes.get(sourceId);

export function keepUpToDate(reader: Reader): void {
  readers.add(reader);
}

async function takeIn(newSizes: FileSizes): Promise<void> {
  const changed = Object.entries(newSizes).filter(([sourceId, size]) => size !== sizes.get(sourceId));
  if (changed.length === 0) return;
  await Promise.allSettled(running);
  for (const [sourceId, size] of changed) sizes.set(sourceId, size);
  for (const reader of readers) await reader.readAppended();
}

export function withSizes<Result>(newSizes: FileSizes, call: () => Result): Promise<Awaited<Result>> {
  const begun = admitted.then(async () => {
    await takeIn(newSizes);
    const result = Promise.resolve(call());
    const ended: Promise<unknown> = Promise.allSettled([result]).then(() => running.delete(ended));
    running.add(ended);
    return { result };
  });
  admitted = begun.catch(() => undefined);
  return begun.then(({ result }) => result);
}
