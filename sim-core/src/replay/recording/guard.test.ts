import { describe, expect, test } from "vitest";
import { defineSimulation, explain, Replay, startRecording, startRun } from "../../index.ts";

const KINDS = { scout: { speed: 2 } };

class Unit {
  kind = KINDS.scout;
  at = { x: 0 };
  #steps = 0;
  walk() {
    this.at.x += this.kind.speed + (this.#steps++ % 2);
  }
  nudge() {
    this.at.x += 0.5;
  }
}

const army = defineSimulation({
  name: "army",
  snapshots: false,
  init: ({ random }) => ({
    units: [new Unit(), new Unit()],
    stock: new Map([["ore", { count: 1 }]]),
    seen: new Set(),
    fog: new Uint8Array(4096),
    tiles: Array.from({ length: 2000 }, () => 0),
    queue: [3, 1, 2],
    dice: random,
    roll: 0,
  }),
  step(state, { tick }) {
    for (const unit of state.units) unit.walk();
    if (tick % 10 === 0) state.roll = state.dice.nextInt(100);
  },
});

async function record(options, between?) {
  const run = await startRecording(army, options);
  const { units, stock, queue, dice } = run.state;
  const early = { at: units[1].at, stock, ore: stock.get("ore"), queue, dice };
  while (run.tick < 20) {
    between?.(run, early);
    run.step(null);
  }
  return Replay.open(await run.finish());
}

const lineHere = () => Number(/:(\d+):\d+\)?$/.exec(new Error().stack.split("\n")[2])[1]);
const clean = await record({});

async function explainWrite(write, options = { guard: true }) {
  let line;
  const written = await record(
    options,
    (run, early) => run.tick === 6 && (line = write(run.state, early, run)),
  );
  return { line, written, found: await explain(clean, written, { code: army }) };
}

describe("the guard names the line that wrote between steps", () => {
  test.each([
    ["a field", true, (state) => ((state.units[0].at.x = 7.5), lineHere())],
    ["through an earlier reference", true, (_, { at }) => (at.x++, lineHere())],
    ["a value in a Map", true, (_, { ore }) => (Object.assign(ore, { count: 5 }), lineHere())],
    ["a Map", true, (_, { stock }) => (stock.delete("ore"), lineHere())],
    ["a Set", true, (state) => (state.seen.add(4), lineHere())],
    ["a list's order", true, (_, { queue }) => (queue.sort(), lineHere())],
    ["a typed array, by a method", true, (state) => (state.fog.fill(1, 5, 9), lineHere())],
    ["a typed array's element", false, (state) => ((state.fog[77] = 1), lineHere())],
    ["a long list's element", false, (state) => ((state.tiles[1500] = 1), lineHere())],
    ["a new key", false, (state) => ((state.units[0].isSelected = true), lineHere())],
    ["a deleted key", false, (state) => (delete state.units[0].at.x, lineHere())],
    ["the whole state", true, (state, _, run) => ((run.state = { ...state, roll: -1 }), lineHere())],
  ])("%s", async (_, proven, write) => {
    const { found, line } = await explainWrite(write);
    expect(found).toMatchObject({ cause: "outside-write", tick: 7, run: "b" });
    expect(found.culprits[0]).toMatchObject({ file: "guard.test.ts", line, role: "outside-write", proven });
  });

  test("with the callers of a method, and without a write that was taken back", async () => {
    const { found, line } = await explainWrite((state) => {
      state.roll++;
      state.roll--;
      return (state.units[1].nudge(), lineHere());
    });
    expect(found.culprits).toMatchObject([{ path: "units[1].at.x" }]);
    expect(found.culprits[0].stack[1].line).toBe(line);
  });
});

test.each(["keyframes", "all"])(
  "a draw between steps has its stack with no guard, with states: %s",
  async (states) => {
    const { found, line, written } = await explainWrite((_, { dice }) => (dice.nextFloat(), lineHere()), {
      states,
    });
    const expected = { cause: "outside-write", tick: 7, culprits: [{ line, proven: true, path: "$random" }] };
    expect(found).toMatchObject(expected);
    expect((await written.record(6)).marks).toMatchObject([{ kind: "write", label: "$random" }]);
    if (states === "keyframes")
      expect(await explain(written, undefined, { code: army })).toMatchObject(expected);
  },
);

test("the guard changes neither its own run, nor another that shares a constant, nor the built-ins", async () => {
  const { push } = Array.prototype;
  const [guarded, plain] = [await startRecording(army, { guard: true }), await startRun(army)];
  while (plain.tick < 20) {
    const { state } = guarded;
    expect(JSON.stringify(state.units)).toBe(JSON.stringify(plain.state.units));
    expect(Object.getOwnPropertyDescriptor(state, "roll")).toMatchObject({
      value: state.roll,
      writable: true,
    });
    Object.create(state.units[0].at).x = -1;
    Object.freeze(state.queue);
    for (const run of [plain, guarded]) run.step(null);
    expect([guarded.hash, plain.hash]).toEqual(Array(2).fill((await clean.record(plain.tick)).hash));
  }
  const replay = await Replay.open(await guarded.finish());
  expect((await replay.record(10)).marks).toEqual([]);
  expect([Array.prototype.push, KINDS.scout.__lookupGetter__("speed")]).toEqual([push, undefined]);
});
