import { currentTick } from "./tick.ts";

interface Timer {
  dueMs: number;
  /** Absent for one that fires once. */
  intervalMs: number | undefined;
  fire(): void;
}

type Schedule = (callback: (...args: unknown[]) => void, delayMs?: number, ...args: unknown[]) => number;

/** Above any id that a page gives out, so that clearing one of either kind never hits the other. */
const FIRST_ID = 2 ** 30;

/** A `setTimeout` or `setInterval` that is called during a tick runs on the game's clock, in a later tick. */
export class Timers {
  private readonly pending = new Map<number, Timer>();
  private nextId = FIRST_ID;
  private nowMs = 0;

  /** What takes the place of the global functions during a tick. */
  globals(): object {
    const { clearTimeout } = globalThis;
    const schedule =
      (repeats: boolean, original: Schedule): Schedule =>
      (callback, delayMs = 0, ...args) => {
        // A download that begins during a tick is not the game's.
        if (!currentTick) return original(callback, delayMs, ...args);
        const waitMs = Number(delayMs) || 0;
        const intervalMs = repeats ? waitMs : undefined;
        this.pending.set(this.nextId, {
          dueMs: this.nowMs + waitMs,
          intervalMs,
          fire: () => callback(...args),
        });
        return this.nextId++;
      };
    const clear = (id: number): void => void (this.pending.delete(id) || clearTimeout(id));
    return {
      setTimeout: schedule(false, globalThis.setTimeout as Schedule),
      setInterval: schedule(true, globalThis.setInterval as Schedule),
      clearTimeout: clear,
      clearInterval: clear,
    };
  }

  advanceTo(nowMs: number): void {
    this.nowMs = nowMs;
    const due = [...this.pending].filter(([, { dueMs }]) => dueMs <= nowMs);
    for (const [id, timer] of due.sort(([, a], [, b]) => a.dueMs - b.dueMs)) {
      if (!this.pending.has(id)) continue;
      if (timer.intervalMs === undefined) this.pending.delete(id);
      else timer.dueMs += timer.intervalMs;
      timer.fire();
    }
  }
}
