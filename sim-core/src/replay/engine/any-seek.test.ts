import fc from "fast-check";
import { expect, test } from "vitest";
import { Player } from "../../index.ts";
import { fuzzRuns } from "../../testing/fuzz-runs.ts";
import { bundleOf, record } from "../testing/games.ts";

const TICKS = 90;
const gameWith = (keys: string, step = "state.sum += tick;") =>
  bundleOf(`let cursor = 0;
    const simulation = { name: "s", init: () => ({ sum: 0 }), step(state, { tick }) { ${step} },
      draw(state, scene) { scene.circle(state.sum, 0, 1); }, ${keys} };`);

/** A run from the first tick reproduces each of them. */
const GAMES = {
  plain: gameWith(""),
  inspected: gameWith("inspect: ({ sum }) => ({ sum }), save: ({ sum }) => sum, load: (sum) => ({ sum })"),
  unrestorable: gameWith("snapshots: false"),
  "with hidden state": gameWith("", "state.sum += cursor++;"),
  "with a draw that writes": gameWith("draw(state, scene) { scene.circle(state.sum++, 0, 1); }"),
};

const recordings = fc.record({
  keyframeEvery: fc.integer({ min: 5, max: 60 }),
  hashEvery: fc.constantFrom(1, 7),
  states: fc.constantFrom("keyframes", "keyframes", "all"),
});
const moves = fc.array(
  fc.record({
    by: fc.oneof(fc.integer({ min: -9, max: 9 }), fc.integer({ min: -TICKS, max: TICKS })),
    draw: fc.boolean(),
    aborted: fc.constantFrom(false, false, false, true),
  }),
  { minLength: 10, maxLength: 30 },
);
const missedWriteTicks = fc.option(fc.integer({ min: 1, max: TICKS }));

test.each(Object.entries(GAMES))("no order of seeks gives a wrong status or picture: %s", (_, game) =>
  fc.assert(
    fc.asyncProperty(recordings, missedWriteTicks, moves, async (options, writeTick, script) => {
      const isMissed = (tick) => options.states === "keyframes" && tick === writeTick;
      const before = (run, tick) => isMissed(tick) && (run.state.sum += 0.5);
      const { replay, hashes } = await record(game, TICKS, { ...options, before });
      const player = await Player.open(replay, { draw: true, liveState: false });
      for (const { by, draw, aborted } of script) {
        const tick = Math.max(0, Math.min(TICKS, player.tick + by));
        const frame = await player.seek(tick, { draw, signal: { aborted } }).catch((error) => {
          expect([aborted, error.code]).toEqual([true, "cancelled"]);
        });
        if (!frame) continue;
        const { status, snapshot, drawing, shown } = frame;
        if (status !== "unverified") expect(snapshot.hash === hashes[tick]).toBe(status !== "mismatch");
        if (status === "mismatch") expect(isMissed(writeTick) && tick >= writeTick).toBe(true);
        if (draw && status !== "recorded") expect(drawing).toBeDefined();
        if (drawing) expect(drawing.shapes[0].x).toBe(shown.data.sum);
        if (game === GAMES.plain) expect(frame.notices.join()).not.toContain("A restored state");
      }
    }),
    { numRuns: fuzzRuns(40) },
  ),
);
