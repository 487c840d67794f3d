import { movePlayhead, usePlayback } from "../stores/playback.ts";
import { openRuns } from "../stores/runs.ts";
import { isSeeking } from "./view-loop.ts";
import { watchKeys } from "./watch-keys.ts";

/** A simulation that is slower than the speed plays as fast as it can, and builds up no debt. */
const MAX_OWED_SECONDS = 0.1;

function advance(tickCount: number): void {
  const { tick, direction, range, loop } = usePlayback.getState();
  const { firstTick, lastTick } = loop ?? range;
  const next = tick + direction * tickCount;
  if (loop) {
    const length = lastTick - firstTick + 1;
    return movePlayhead(firstTick + ((((next - firstTick) % length) + length) % length));
  }
  movePlayhead(next);
  if (next <= firstTick || next >= lastTick) usePlayback.setState({ direction: 0 });
}

export function startClock(): void {
  let request = 0;
  let owedTicks = 0;
  let lastMs: number | undefined;

  function onFrame(nowMs: number): void {
    request = requestAnimationFrame(onFrame);
    const { tickRate, speed } = usePlayback.getState();
    const rate = tickRate * speed;
    owedTicks = Math.min(
      owedTicks + ((nowMs - (lastMs ?? nowMs)) / 1000) * rate,
      1 + MAX_OWED_SECONDS * rate,
    );
    lastMs = nowMs;
    if (owedTicks < 1 || isSeeking()) return;
    advance(Math.floor(owedTicks));
    owedTicks %= 1;
  }

  watchKeys(
    [usePlayback],
    () => [usePlayback.getState().direction],
    () => {
      cancelAnimationFrame(request);
      lastMs = undefined;
      if (usePlayback.getState().direction !== 0 && openRuns().length > 0)
        request = requestAnimationFrame(onFrame);
    },
  );
}
