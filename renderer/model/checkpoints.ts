import { latestOnly, onChange, Part } from "./part.ts";
import type { ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

/** The pass shares each run's player with the user, so it goes on only after this long without a move. */
const IDLE_MS = 250;

type Needs = "runs" | "playback" | "views";

/** By run id: the tick up to which a run has checkpoints. A run whose snapshots restore it has none. */
export class Checkpoints extends Part<Record<string, number | undefined>, Needs> {
  readonly #idle = latestOnly();

  constructor(session: Pick<Session, Needs>) {
    super(session, {});
    const { runs, playback, views } = session;
    runs.onShownChange(() =>
      this.reset(Object.fromEntries(runs.shown.map(({ id }) => [id, this.state[id]]))),
    );
    onChange([playback], () => [playback.tick], this.#idle);
    views.onFetched(() => {
      const signal = this.#idle();
      const passed = runs.shown.filter(
        (run) => views.of(run)?.usesCheckpoints || this.state[run.id] !== undefined,
      );
      if (passed.length === 0) return;
      const timer = setTimeout(() => passed.forEach((run) => void this.#extend(run, signal)), IDLE_MS);
      signal.addEventListener("abort", () => clearTimeout(timer));
    });
  }

  async #extend(run: ShownRun, signal: AbortSignal): Promise<void> {
    for (let reachedTick; !signal.aborted && !run.problem;) {
      // Code that fails or hangs is reported when the user goes to that tick.
      const tick = await run.player.call("extendCheckpoints", undefined, { signal }).catch(() => null);
      if (tick === null || run.signal.aborted) return;
      if (tick !== this.state[run.id]) this.set({ [run.id]: tick });
      // The run may have grown or been rolled back meanwhile.
      if (tick === undefined || tick === run.info.lastTick || tick === reachedTick) return;
      reachedTick = tick;
    }
  }
}
