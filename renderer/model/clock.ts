import { onChange } from "./part.ts";
import type { Session } from "./session.ts";

/** A simulation that is slower than the speed plays as fast as it can, and does not catch up later. */
const MAX_OWED_SECONDS = 0.1;

/** Advances the playhead while it plays, but never while a view is still being fetched. */
export function startClock({
  environment,
  playback,
  views,
}: Pick<Session, "environment" | "playback" | "views">): void {
  let cancelFrame: (() => void) | undefined;
  let owedTicks = 0;
  let lastMs: number | undefined;

  function onFrame(nowMs: number): void {
    cancelFrame = environment.requestFrame(onFrame);
    const rate = playback.state.tickRate * playback.state.speed;
    const elapsedSeconds = (nowMs - (lastMs ?? nowMs)) / 1000;
    owedTicks = Math.min(owedTicks + elapsedSeconds * rate, 1 + MAX_OWED_SECONDS * rate);
    lastMs = nowMs;
    if (owedTicks < 1 || views.isFetching) return;
    playback.advance(Math.floor(owedTicks));
    owedTicks %= 1;
  }

  onChange(
    [playback],
    () => [playback.state.direction],
    () => {
      cancelFrame?.();
      lastMs = undefined;
      if (playback.state.direction !== 0) cancelFrame = environment.requestFrame(onFrame);
    },
  );
}
