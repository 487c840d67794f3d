import { expect, test } from "vitest";
import { compareReplays, fork, Player, Replay, verifyReplay } from "../index.ts";
import { game, record } from "./testing/games.ts";

const SOURCE = `const salt = Math.random();
  export default { init: () => ({ x: 0, luck: 0 }), step(s, { input }) { s.x += input.move * 1; s.luck += Math.random() + salt; } }`;
const { bundle } = await game(SOURCE);
const doubling = await game(SOURCE.replace("* 1", "* 2"));
const input = () => ({ move: 1 });
const replay = await record(bundle, { input });

async function forked(options, parent = replay) {
  const branch = await Replay.open(await fork(parent, options));
  expect((await verifyReplay(branch)).ok).toBe(true);
  const { x } = (await Player.open(branch, { tick: branch.lastTick })).frame.shown.data;
  return [branch.firstTick, (await compareReplays(parent, branch)).firstDivergentTick, branch.lastTick, x];
}

test("other inputs follow the shared ticks, and may outlast the replay", async () => {
  expect(await forked({ tick: 50, inputs: [{ move: 1 }, { move: 9 }] })).toEqual([0, 52, 52, 60]);
  expect(await forked({ tick: 150, inputs: Array(100).fill({ move: 2 }) })).toEqual([0, null, 250, 350]);
});

test("an edited input keeps the rest, with their ambient values", async () => {
  const edit = (tick, recorded) => (tick === 70 ? { move: 0 } : recorded);
  expect(await forked({ tick: 50, edit })).toEqual([0, 70, 150, 149]);
  expect(await forked({ tick: 50, edit, cut: true })).toEqual([50, 70, 150, 149]);
});

test("other code goes on from the state that happened", async () => {
  const code = doubling.bundle;
  expect(await forked({ tick: 0, code })).toEqual([0, 1, 150, 300]);
  expect(await forked({ tick: 50, code, runsOwnCode: true })).toEqual([50, 51, 150, 250]);
  await expect(fork(replay, { tick: 50, code })).rejects.toThrow("Fork at tick 32");
});

test("a write from outside before the fork is kept", async () => {
  const written = await record(bundle, {
    input,
    states: "all",
    before: (run, tick) => tick === 9 && (run.state.x = 100),
  });
  expect(await forked({ tick: 20, inputs: [{ move: 0 }] }, written)).toEqual([20, 21, 21, 112]);
});

test("a fork of an unbundled run leaves `**` to the engine, as that run did", async () => {
  const SUM = "s.sum = (1 + tick / 1000) ** (tick * 7.3);";
  const simulation = { name: "game", init: () => ({ sum: 0 }), step: new Function("s", "{ tick }", SUM) };
  const powers = await game(`export default { init: () => ({ sum: 0 }), step(s, { tick }) { ${SUM} } }`);
  const parent = await record(undefined, { simulation, code: powers.bundle });
  const branch = await Replay.open(await fork(parent, { tick: 140 }));
  expect(branch.header).toMatchObject({ firstTick: 0, loadingCaptured: false });
  expect((await compareReplays(parent, branch)).firstDivergentTick).toBeNull();
  expect((await verifyReplay(branch)).ok).toBe(true);
});

test("a step that throws ends the fork, with its error", async () => {
  const branch = await Replay.open(await fork(replay, { tick: 5, inputs: [{ move: 1 }, null, { move: 1 }] }));
  expect(branch.failure).toMatchObject({ tick: 7, name: "TypeError" });
});
