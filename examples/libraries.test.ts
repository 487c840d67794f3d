import { compareReplays, diffStates, loadSimulation, Player, Replay, verifyReplay } from "retick";
import { beforeAll, describe, expect, it } from "vitest";
import { bundleExample } from "../scripts/samples/examples.ts";
import { recordRun } from "../scripts/samples/record-run.ts";

const TICK_COUNT = 340;
const ALTERED_TICK = 310;
/** Tick by tick across a keyframe, then in jumps. */
const BACKWARD_TICKS = [
  ...Array.from({ length: 50 }, (_, back) => TICK_COUNT - 1 - back),
  200,
  199,
  61,
  1,
  0,
];

describe.each([
  { library: "rapier", otherInput: { push: 90 }, changed: /^bodies\[id=48\]\./ },
  { library: "crates/crates", otherInput: { x: 0, z: 0 }, changed: /^bodies\[id=0\]\.position/ },
  { library: "matter", otherInput: { spin: 0.1 }, changed: /^bodies\[id=1\]\.angle/ },
  { library: "planck", otherInput: { ball: 3, lift: 20 }, changed: /^balls\[3\]\./ },
  { library: "box2d", otherInput: { spin: 3 }, changed: /^drum\.spin$/ },
  { library: "nes/nes", otherInput: { hold: "right" }, changed: /^nes\.controllers/ },
  { library: "bitecs", otherInput: { wind: 0.5 }, changed: /^wind$/ },
])("$library", ({ library, otherInput, changed }) => {
  let original: Replay;
  let altered: Replay;

  beforeAll(async () => {
    const plan = { bundle: await bundleExample(`${library}.ts`), seed: 3, tickCount: TICK_COUNT };
    const { bytes, inputs } = await recordRun(plan);
    original = await Replay.open(bytes);
    altered = await Replay.open(
      (await recordRun({ ...plan, inputs: inputs.with(ALTERED_TICK - 1, otherInput) })).bytes,
    );
  });

  it("verifies on every tick", async () => {
    const verification = await verifyReplay(original);
    expect(verification).toMatchObject({ ok: true, verifiedTickCount: TICK_COUNT, notices: [] });
  });

  it("gives the states of playing when it seeks, in a few steps each once it has passed the run", async () => {
    const player = await Player.open(original, { draw: true, liveState: false });
    const seek = async (target) => {
      const stepsBefore = player.stepCount;
      const { tick, status, snapshot, notices, drawing } = await player.seek(target);
      expect({ tick, hash: snapshot.hash, notices }).toEqual({
        tick: target,
        hash: (await original.record(target)).hash,
        notices: [],
      });
      expect(["verified", "recorded"]).toContain(status);
      expect((drawing?.solids ?? drawing?.shapes)?.length).toBeGreaterThan(0);
      return player.stepCount - stepsBefore;
    };
    expect(await seek(TICK_COUNT)).toBe(TICK_COUNT);
    let stepCount = 0;
    for (const target of BACKWARD_TICKS) stepCount += await seek(target);
    // One more pass at most, which takes the checkpoints, and the way from one of those to each jump's target.
    expect(stepCount).toBeLessThan(2 * TICK_COUNT);
    // No seek has come near this tick, so it is not cached. Checkpoints are at most 256 ticks apart.
    expect(await seek(TICK_COUNT - 70)).toBeLessThanOrEqual(256);
  }, 60_000);

  it("needs no hooks", async () => {
    const { classes, save, load, inspect } = await loadSimulation((await original.code())!);
    expect([classes, save, load]).toEqual([undefined, undefined, undefined]);
    expect(inspect !== undefined).toBe(["rapier", "crates/crates", "box2d"].includes(library));
  });

  it("finds the tick and the field at which another input makes two runs diverge", async () => {
    expect((await compareReplays(original, altered)).firstDivergentTick).toBe(ALTERED_TICK);
    const [a, b] = await Promise.all(
      [original, altered].map(
        async (replay) => (await (await Player.open(replay, { liveState: false })).seek(ALTERED_TICK)).shown,
      ),
    );
    expect(diffStates(a, b).map(({ path }) => path)).toContainEqual(expect.stringMatching(changed));
  });
});
