import { expect, test } from "vitest";
import { history, Replay, shrink, verifyReplay } from "../../index.ts";
import { game, record } from "../testing/games.ts";

const { bundle, here } = await game(`export default {
  init: () => ({ hasKey: false, gold: 0 }),
  step(s, { input }) {
    for (const order of input.orders) {
      if (order === "take") s.hasKey = true;
      if (order === "spend") s.gold--;
      if (order === "open" && !s.hasKey) throw new Error("locked");
      if (order === "open") throw new Error("trapped"); // here
    }
  },
  invariants: { solvent: (s) => s.gold > -3 },
}`);
const ORDERS = { 40: ["wave", "take", "wave"], 300: ["open", "wave"] };
const input = (tick) => ({
  orders: ORDERS[tick] ?? (tick % 25 === 0 ? ["spend"] : tick % 3 ? ["wave"] : []),
});
const crash = await record(bundle, { ticks: 400, input });

test("an error keeps the inputs that lead to its very line", async () => {
  const { bytes, before, after, isMinimal } = await shrink(crash);
  const small = await Replay.open(bytes);
  expect([before.tickCount, after, isMinimal]).toEqual([300, { tickCount: 2, inputCount: 2 }, true]);
  expect((await history(small, "input.orders", { from: 1 }))[0].values).toEqual([["take"]]);
  expect(small.failure).toMatchObject({ message: "trapped", input: { orders: ["open"] }, stack: [here] });
  expect((await verifyReplay(small)).error.recorded).toBe(true);
});

test("an invariant", async () => {
  const small = await Replay.open((await shrink(crash, { invariant: "solvent" })).bytes);
  expect((await verifyReplay(small)).brokenInvariants).toEqual([
    { name: "solvent", firstTick: 3, lastTick: 3 },
  ]);
});

test("a failure that takes long starts from a state, and a small budget is reported", async () => {
  const slow = await game(
    `export default { init: () => ({ n: 0 }), step(s) { s.n++; }, invariants: { small: (s) => s.n < 900 } }`,
  );
  const { bytes, isMinimal } = await shrink(await record(slow.bundle, { ticks: 1000 }), { maxSteps: 20_000 });
  const small = await Replay.open(bytes);
  expect([small.firstTick, small.lastTick, isMinimal]).toEqual([840, 900, false]);
  expect((await verifyReplay(small)).brokenInvariants).toMatchObject([{ firstTick: 900 }]);
});

test("a live simulation can stand for the code", async () => {
  const simulation = {
    name: "game",
    init: () => ({ n: 0 }),
    step: (s, { input }) => void (s.n += input),
    invariants: { small: (s) => s.n < 2 },
  };
  const replay = await record(undefined, { simulation, input: (tick) => +(tick % 50 === 0) });
  expect((await shrink(replay, { code: simulation })).after).toEqual({ tickCount: 2, inputCount: 2 });
});

test("an input counts though every tick has it", async () => {
  const hand = await game(`export default { init: () => ({ n: 0 }), invariants: { small: (s) => s.n < 3 },
    step(s, { input }) { if (input === "draw") s.n++; } }`);
  const { before, after } = await shrink(await record(hand.bundle, { ticks: 20, input: () => "draw" }));
  expect([before.inputCount, after]).toEqual([20, { tickCount: 3, inputCount: 3 }]);
});

test("a replay that does not fail is refused", async () => {
  await expect(shrink(await record(bundle, { ticks: 30, input }))).rejects.toThrow(
    "neither throws nor breaks",
  );
});
