import { compareReplays, diffStates, Player, Replay, verifyReplay } from "retick";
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
  { library: "rapier", restores: true, otherInput: { push: 90 }, changed: /^bodies\[id=48\]\./ },
  { library: "matter", restores: true, otherInput: { spin: 0.1 }, changed: /^bodies\[id=1\]\.angle/ },
  { library: "planck", restores: false, otherInput: { ball: 3, lift: 20 }, changed: /^balls\[3\]\./ },
  { library: "bitecs", restores: false, otherInput: { wind: 0.5 }, changed: /^wind$/ },
])("$library", ({ library, restores, otherInput, changed }) => {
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

  it("scrubs backward through the recorded states", async () => {
    const player = await Player.open(original, { draw: true, liveState: false });
    await player.seek(TICK_COUNT);
    expect(player.stepCount).toBe(restores ? TICK_COUNT - original.keyframeTicks[1] : TICK_COUNT);
    for (const target of BACKWARD_TICKS) {
      const { tick, status, snapshot, notices, drawing } = await player.seek(target);
      expect({ tick, hash: snapshot.hash, notices }).toEqual({
        tick,
        hash: (await original.record(tick)).hash,
        notices: [],
      });
      expect(["verified", "recorded"]).toContain(status);
      expect(drawing?.shapes.length).toBeGreaterThan(0);
    }
  });

  it("finds the tick and the field at which another input parts two runs", async () => {
    expect((await compareReplays(original, altered)).firstDivergentTick).toBe(ALTERED_TICK);
    const [a, b] = await Promise.all(
      [original, altered].map(async (replay) => (await (await Player.open(replay)).seek(ALTERED_TICK)).shown),
    );
    expect(diffStates(a, b).map(({ path }) => path)).toContainEqual(expect.stringMatching(changed));
  });
});
