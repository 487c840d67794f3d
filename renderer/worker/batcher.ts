import { nowMs } from "./serve.ts";

const BATCH_MS = 200;

/** Gathers what long work finds, and hands it on a few times a second. */
export function batcher<Item>(send: (items: Item[]) => void): { add(item: Item): void; flush(): void } {
  let items: Item[] = [];
  let dueMs = nowMs() + BATCH_MS;
  function flush(): void {
    send(items);
    items = [];
    dueMs = nowMs() + BATCH_MS;
  }
  return {
    add(item) {
      items.push(item);
      if (nowMs() > dueMs) flush();
    },
    flush,
  };
}
