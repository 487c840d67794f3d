import type { Replay } from "./reading/replay.ts";

/** For work that goes on where it left off, when its replay has grown. */
export interface LiveOptions {
  /** The game is still running, so the work stops at the last settled tick. */
  isLive?: boolean;
}

const FIRST_SPAN = 64;

/**
 * The last tick that is final and has a hash in all these runs, or else the first that they share. What is worked out
 * up to that tick holds, whatever the game writes later.
 */
export async function lastSettledTick(replays: readonly Replay[]): Promise<number> {
  const firstTick = Math.max(...replays.map((replay) => replay.firstTick));
  let endTick = Math.min(...replays.map((replay) => replay.confirmedTick));
  for (let span = FIRST_SPAN; endTick > firstTick; endTick -= span, span *= 2) {
    const hashCounts = new Map<number, number>();
    for (const replay of replays) {
      for await (const batch of replay.hashes(endTick - span + 1, endTick)) {
        for (const [at, hash] of batch.hashes.entries()) {
          const tick = batch.firstTick + at;
          if (hash !== undefined) hashCounts.set(tick, (hashCounts.get(tick) ?? 0) + 1);
        }
      }
    }
    const settled = [...hashCounts].findLast(([, count]) => count === replays.length);
    if (settled) return settled[0];
  }
  return firstTick;
}
