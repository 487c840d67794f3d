import { coalesce } from "./coalesce.ts";
import { onChange } from "./part.ts";
import type { Session } from "./session.ts";

/** A simulation that is slower than the speed plays as fast as it can, and does not catch up later. */
const MAX_OWED_SECONDS = 0.1;
/** How long a running game's newest tick waits for the picture of the last one. */
const PICTURE_WAIT_MS = 750;

/**
 * Takes the playhead along with a running game, each time that the last tick is on the screen. Where the app is slower
 * than the game writes, it thus leaves out more ticks, and two runs stay at the same one.
 */
export function followGame({ live, playback, views }: Pick<Session, "live" | "playback" | "views">): void {
  const isPainting = (): boolean => Object.values(views.state.views).some((view) => view?.frame.isRendering);
  const catchUp = coalesce(async () => {
    if (!playback.isBehindGame || views.isFetching) return;
    const waited = new AbortController();
    const timer = setTimeout(() => waited.abort(), PICTURE_WAIT_MS);
    while (isPainting() && !waited.signal.aborted) await views.changed(waited.signal);
    clearTimeout(timer);
    if (playback.isBehindGame) playback.goToNewest();
  });
  for (const part of [live, playback, views]) part.subscribe(() => playback.isBehindGame && catchUp());
}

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
