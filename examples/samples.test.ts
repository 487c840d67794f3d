import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compareReplays, diffStates, Player, Replay, verifyReplay } from "retick";
import { expect, it } from "vitest";
import samples from "../replays/samples.json" with { type: "json" };
import { bundleExample, REPLAYS } from "../scripts/samples/examples.ts";
import { recordRun } from "../scripts/samples/record-run.ts";

const committed = new Set(
  samples.flatMap(({ files }) => files).filter((name) => !name.startsWith("library-")),
);

const open = (name: string): Promise<Replay> =>
  Replay.open(readFileSync(join(REPLAYS, name)), { scan: true });

async function divergenceOf(
  nameA: string,
  nameB: string,
): Promise<{ tick: number; paths: string[] } | undefined> {
  const replays = [await open(nameA), await open(nameB)];
  const { firstDivergentTick: tick } = await compareReplays(replays[0], replays[1]);
  if (tick === null) return undefined;
  const [a, b] = await Promise.all(replays.map(async (replay) => (await Player.open(replay)).seek(tick)));
  return { tick, paths: diffStates(a.shown, b.shown).map(({ path }) => path) };
}

it.each([...committed])("%s verifies on its own code", async (name) => {
  const replay = await open(name);
  expect(replay.complete).toBe(true);
  expect(await verifyReplay(replay)).toEqual({
    ok: true,
    verifiedTickCount: replay.lastTick,
    brokenInvariants: [],
    notices: [],
  });
});

it.each([
  ["skirmish-host.replay", "skirmish/skirmish.ts"],
  ["hockey.replay", "hockey/simulation/hockey.ts"],
  ["projectile-jsc.replay", "projectile/projectile.ts"],
  ["projectile-portable-jsc.replay", "projectile/portable.ts"],
])("%s verifies on today's %s; if not, run `npm run samples`", async (name, file) => {
  expect(await verifyReplay(await open(name), { code: await bundleExample(file) })).toMatchObject({
    ok: true,
  });
});

it("has a skirmish pair that diverges at one lost order", async () => {
  const { paths } = (await divergenceOf("skirmish-host.replay", "skirmish-guest.replay"))!;
  expect(paths[0]).toMatch(/^players\.\w+\.squadGoals\[\d\]$/);
});

it("has a projectile pair that diverges, and a portable pair that does not", async () => {
  expect((await divergenceOf("projectile-v8.replay", "projectile-jsc.replay"))?.paths[0]).toMatch(
    /^shells\[/,
  );
  expect(
    await divergenceOf("projectile-portable-v8.replay", "projectile-portable-jsc.replay"),
  ).toBeUndefined();
});

it("records the same bytes each time", async () => {
  const plan = { bundle: await bundleExample("skirmish/skirmish.ts"), seed: 7, tickCount: 400 };
  const [first, second] = [await recordRun(plan), await recordRun(plan)];
  expect(Buffer.compare(first.bytes, second.bytes)).toBe(0);
});
