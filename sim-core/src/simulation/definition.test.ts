import { expect, test, vi } from "vitest";
import { defineSimulation, Player, startRecording } from "../index.ts";
import { record } from "../replay/testing/games.ts";
import { parseStack } from "./stack.ts";

const sound = { name: "s", init: () => ({ n: 0 }), step: (state) => state.n++ };

test.each([
  [{ name: "" }, /needs a `name`/],
  [{ init: undefined }, /needs an `init`/],
  [{ step: 3 }, /needs a `step`/],
  [{ draw: {} }, /`draw` that is not a function/],
  [{ tickRate: 0 }, /`tickRate` 0/],
  [{ ambient: "strict" }, /choose "record", "portable" or "forbid"/],
  [{ save: () => 1 }, /`save` but no `load`/],
  [{ invariants: { alive: true } }, /invariant "alive"/],
])("a simulation with %o is refused", (keys, message) => {
  expect(() => defineSimulation({ ...sound, ...keys })).toThrow(message);
});

test("an array of `classes` still works, with a warning", async () => {
  class Unit {
    hp = 1;
  }
  const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
  const simulation = defineSimulation({ ...sound, init: () => new Unit(), step() {}, classes: [Unit] });
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/`classes` of "s" is an array.*Write \{ Unit/)]]);
  warn.mockRestore();

  const run = await startRecording(simulation, { rollback: true });
  run.step();
  run.rollback(0);
  expect(run.state).toBeInstanceOf(Unit);
});

test("an `init` that returns nothing is refused", () =>
  expect(startRecording({ ...sound, init() {} })).rejects.toThrow(/`init` returned nothing/));

test("a number that a mutating step happens to return is no state, unless the state is one", async () => {
  expect((await record(sound, 3)).run.state).toEqual({ n: 3 });
  expect((await record({ ...sound, init: () => 0, step: (n) => n + 1 }, 3)).run.state).toBe(3);
});

test("`load` without `save` is given the state, to rebuild what hangs on it", async () => {
  let current;
  const code = defineSimulation({
    name: "s",
    init: () => (current = { n: 0 }),
    step: () => current.n++,
    load: (state) => (current = state),
  });
  const player = await Player.open((await record(code, 30, { keyframeEvery: 10 })).bytes, { code, tick: 25 });
  expect([player.status, player.stepCount, player.state]).toEqual(["verified", 5, { n: 25 }]);
});

test.each([
  ["a plain object's method", "    at Object.Unit.hit (unit.js:3:7)", "unit.js"],
  [
    "V8",
    "Error: x\n    at Unit.hit (C:\\my game\\unit.js:3:7)\n    at Array.map (<anonymous>)",
    "C:\\my game\\unit.js",
  ],
  [
    "JavaScriptCore",
    "Unit.hit@https://localhost/@fs/unit.js:3:7\nmap@[native code]",
    "https://localhost/@fs/unit.js",
  ],
])("a stack of %s is read", (_, stack, file) => {
  expect(parseStack(stack)).toEqual([{ file, line: 3, column: 7, functionName: "Unit.hit" }]);
});

test("a module in place of its simulation is named as such", () =>
  expect(startRecording({ default: sound })).rejects.toThrow(/Pass its `default` export/));
