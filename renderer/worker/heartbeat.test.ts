import { expect, test, vi } from "vitest";
import { heartbeat } from "./heartbeat.ts";

test("every slow step beats, and quick ones seldom", () => {
  for (const [stepMs, beatCount] of [
    [200, 64],
    [1, 1],
  ]) {
    let clockMs = 0;
    const beat = vi.fn();
    const onStep = heartbeat(beat, () => clockMs);
    for (let tick = 0; tick < 64; tick++, clockMs += stepMs) onStep();
    expect(beat).toHaveBeenCalledTimes(beatCount);
  }
});
