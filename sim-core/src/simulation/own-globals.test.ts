import { afterEach, expect, test } from "vitest";
import { check, explain, loadSimulation, Player, startRun, verifyReplay } from "../index.ts";
import { bundleOf, record } from "../replay/testing/games.ts";

const gameOf = (holder, world) => `
  const KEY = "world", root = globalThis;
  ${holder} ??= { ticks: 0 };
  const simulation = {
    name: "world",
    snapshots: false,
    init: () => ({ seen: 0 }),
    step(state, { input }) { state.seen = ${world}.ticks += 1 + (input?.push ?? 0); },
  };`;

const WAYS = {
  "a property": gameOf("globalThis.world", "globalThis.world"),
  "a bare name": gameOf("globalThis.world", "world"),
  "an alias and a constant key": gameOf("root[KEY]", "root[KEY]"),
};

afterEach(() => {
  for (const name of ["world", "stepCount", "level"]) delete globalThis[name];
});

test.each(Object.entries(WAYS))("instances that reach their world by %s do not meet", async (_, source) => {
  const bundle = bundleOf(source);
  const { replay, hashes } = await record(bundle, 80);
  delete globalThis.world;
  const live = await startRun(new Function(`${source}; return simulation;`)());
  const liveWorld = globalThis.world;
  const players = [await Player.open(replay), await Player.open(replay)];
  for (const [turn, tick] of [30, 70, 31, 10, 5, 71, 60].entries()) {
    expect(await players[turn % 2].seek(tick)).toMatchObject({ status: "verified" });
    live.step({ push: 0 });
    expect([liveWorld.ticks, live.hash]).toEqual([turn + 1, hashes[turn + 1]]);
    if (turn === 2) expect(await verifyReplay(replay)).toMatchObject({ ok: true });
    if (turn === 3) await explain(replay, (await record(bundle, 9, { input: () => ({ push: 5 }) })).replay);
    if (turn === 4) await check(bundle, { ticks: 10 });
  }
  expect(globalThis.world).toBe(liveWorld);
  expect(liveWorld).toEqual({ ticks: 7 });
});

test("a player leaves no global and no patch behind, and the program sees the game that it loaded", async () => {
  const bundle = bundleOf(`Math.random = () => 0.5; ${WAYS["a bare name"]}`);
  const { random } = (await record(bundleOf(WAYS["a property"]), 1), Math);
  const { replay } = await record(bundle, 5);
  expect(globalThis.world).toEqual({ ticks: 5 });
  delete globalThis.world;
  await (await Player.open(replay)).seek(3);
  expect(["world" in globalThis, Math.random]).toEqual([false, random]);
});

test("the code still reads the program's globals, counts in them, and finds the platform's", async () => {
  Object.assign(globalThis, { stepCount: 0, level: { size: 3 } });
  const bundle = bundleOf(`
    globalThis.structuredClone ??= () => "polyfill";
    const simulation = {
      name: "s",
      init: () => [level.size, structuredClone(1), typeof window, global === globalThis],
      step() { globalThis.stepCount++; stepCount += 10; },
    };`);
  const run = await startRun(await loadSimulation(bundle));
  run.step();
  expect([run.state, globalThis.stepCount]).toEqual([[3, 1, "undefined", true], 11]);
});
