import { expect, test } from "vitest";
import * as retick from "../index.ts";

const { childrenOf, compileExpression, defineSimulation, diffRuns, diffStates, formatSegment } = retick;
const { Player, readPath, Replay, startRecording } = retick;

const army = (keys) =>
  defineSimulation({
    name: "army",
    keys,
    init() {
      const units = [5, 7, 9].map((uid) => ({ uid, id: "infantry", hp: 9 }));
      return { selected: units[1], units };
    },
    step(state, { input }) {
      if (input) state.units.shift().hp = state.selected.hp--;
    },
  });

async function record(simulation, input) {
  const run = await startRecording(simulation, { states: "all" });
  run.step(input);
  return Replay.open(await run.finish());
}

test("the simulation's keys name elements in a replay without code, and change no hash", async () => {
  const [a, b] = [await record(army(["name", "uid"]), false), await record(army(["name", "uid"]), true)];
  expect(a).toMatchObject({ hasCode: false, header: { keys: ["name", "uid"] } });
  const report = await diffRuns(await Player.open(a), await Player.open(b));
  expect(report.changes.map(({ kind, path }) => `${kind} ${path}`)).toEqual([
    "removed units[uid=5]",
    "changed units[uid=7].hp",
  ]);
  const labels = childrenOf(report.b.state.data.units).map(({ segment }) => formatSegment(segment));
  expect(labels).toEqual(["[uid=7]", "[uid=9]"]);
  expect((await a.record(1)).hash).toBe((await (await record(army(undefined), false)).record(1)).hash);
});

test("a key's step is read in paths, expressions and paths to ignore", () => {
  const stateOf = (hp) => ({ data: { units: [{ uid: 5 }, { uid: "a b", hp }] }, random: 0n });
  expect(readPath(stateOf(3), 'units[ uid = "a b" ].hp')).toEqual({ found: true, value: 3 });
  const evaluate = (text) => compileExpression(text)({ state: stateOf(3).data, tick: 0 });
  expect(evaluate('units[uid="a b"].hp + 1')).toBe(4);
  expect(evaluate("((at) => units[at=1].hp + at)()")).toBe(4);
  const pathsOf = (options) => diffStates(stateOf(1), stateOf(2), options).map(({ path }) => path);
  expect(pathsOf({ keys: ["uid"] })).toEqual(['units[uid="a b"].hp']);
  expect(pathsOf({})).toEqual(["units[1].hp"]);
  expect(pathsOf({ ignore: ['units[uid="a b"]'] })).toEqual([]);
});

test.each(["uid", [1], ["a.b"]])("the keys %j are refused", (keys) => {
  expect(() => army(keys)).toThrow(/`keys` that are not a list of field names/);
});

test("runs that throw different errors at one tick differ", async () => {
  const failing = async (error) => {
    const step = (_, { tick }) => {
      if (tick === 3) throw error;
    };
    const run = await startRecording({ name: "failing", init: () => ({}), step });
    expect(() => [1, 2, 3].forEach(() => run.step(null))).toThrow();
    return Player.open(await Replay.open(await run.finish()));
  };
  const compare = async (error) => diffRuns(await failing(new Error("no path")), await failing(error));
  expect(await compare(new Error("no path"))).toMatchObject({ differs: false });
  expect(await compare(new Error("no gold"))).toMatchObject({ differs: true });
  const { differs, notices } = await compare(new RangeError("no path"));
  expect(differs).toBe(true);
  expect(notices).toContain("The runs threw different errors at tick 3: Error in A, RangeError in B.");
});
