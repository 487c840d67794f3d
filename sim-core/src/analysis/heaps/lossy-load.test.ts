import { describe, expect, test } from "vitest";
import { check, explain, loadSimulation, Player, startRun } from "../../index.ts";
import { game, record } from "../testing/games.ts";

// The module variable is harmless, and must not be blamed.
const gameWith = (step) => `let stepCount = 0;
  export default { init: () => ({ gold: 1, total: 2 }), step(s) { stepCount++; ${step} },
    inspect: (s) => ({ ...s }), save: ({ gold }) => ({ gold }), load: ({ gold }) => ({ gold, total: 0 }) }`;

const GAMES = {
  "is worked out again in each step": gameWith("s.total = ++s.gold * 2;"),
  "the next step builds on": gameWith("s.gold++; s.total += 2;"),
};

const BLAMES_MODULE = /stepCount|outside its state|module variable/;

describe.each(Object.entries(GAMES))("a `load` that omits a field that %s", (_, source) => {
  test("is named by the player, whose states stay true", async () => {
    const replay = await record((await game(source)).bundle);
    for (const ticks of [
      [70, 69, 68, 64, 63],
      [5, 0, 1],
      [64, 32],
    ]) {
      const player = await Player.open(replay);
      for (const tick of ticks) {
        await player.seek(tick);
        expect(player.state).toEqual({ gold: tick + 1, total: 2 * tick + 2 });
      }
      expect(player.frame.notices).toEqual([expect.stringContaining("`load` does not return the state")]);
    }
  });

  test("is named by check", async () => {
    const { findings } = await check((await game(source)).bundle, { ticks: 40 });
    expect(findings).toMatchObject([
      { kind: "restore", remedy: expect.stringContaining("Make `load` rebuild") },
    ]);
    expect(findings[0].message).not.toMatch(BLAMES_MODULE);
  });
});

test("explain names the hooks for a keyframe, a rollback and a late joiner", async () => {
  const { bundle } = await game(GAMES["the next step builds on"]);
  const whole = await record(bundle);
  let hasRolledBack = false;
  const before = (run, tick) => {
    if (tick === 52 && !hasRolledBack) [hasRolledBack] = [true, run.rollback(50)];
    if (tick === 100) run.confirm(99);
  };
  const rolledBack = await record(bundle, { before, rollback: true });
  const host = await startRun(await loadSimulation(bundle));
  while (host.tick < 20) host.step(null);
  const joined = await record(bundle, { from: host.snapshot() });

  for (const [a, b] of [[whole], [whole, rolledBack], [rolledBack], [whole, joined]]) {
    const { sentences, notices, remedy, outerVariables } = await explain(a, b);
    const text = [...sentences, ...notices, remedy].join(" ");
    expect(text).toContain("`save` and `load` lose $live.total");
    expect([text, outerVariables]).toEqual([expect.not.stringMatching(BLAMES_MODULE), []]);
  }
});
