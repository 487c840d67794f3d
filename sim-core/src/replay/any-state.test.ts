import { describe, expect, test } from "vitest";
import { explain, fork } from "../analysis/index.ts";
import { diffRuns, diffStates } from "../diff/index.ts";
import { shownStateOf } from "../simulation/index.ts";
import { Codec, describeValue, fromJson, toJson } from "../state/index.ts";
import { Player, Replay, startRecording, startRun, verifyReplay } from "./index.ts";
import { bundleOf, record } from "./testing/games.ts";
import { findUnhashed } from "./unhashed.ts";
import { loadSimulation } from "../simulation/index.ts";

const createCodec = () => new Codec({ allowsGaps: true });
const hashOf = (value, ignore?) => createCodec().hash(value, 0, 0, ignore);
const copyOf = (value) => createCodec().decode(createCodec().encode(value));
const changesBetween = (a, b) =>
  diffStates({ data: copyOf({ a }), random: 1n }, { data: copyOf({ a: b }), random: 1n }).map(
    ({ path }) => path,
  );

class Unit {
  hp;
  constructor(hp) {
    this.hp = hp;
  }
}
class Minified {
  hp = 1;
}
class Bag extends Map {
  owner = "me";
}
class Path extends Array {}
class Game extends EventTarget {
  score;
  constructor(score) {
    super();
    this.score = score;
  }
}
const neverCalled = {
  enumerable: true,
  configurable: true,
  get: () => void callCount++,
};
let callCount = 0;
const withGetter = (object, key) => Object.defineProperty(object, key, neverCalled);

/** As wasm-bindgen and Emscripten's WebIDL binder write them, the latter minified. */
class RawWorld {
  __wbg_ptr;
  constructor(pointer) {
    this.__wbg_ptr = pointer;
  }
  __destroy_into_raw() {}
}
function Wrapper() {}
Wrapper.prototype = Object.assign(Object.create(Wrapper.prototype), { constructor: Wrapper, $u: Wrapper });
const wrap = (pointer) => Object.assign(Object.create(Wrapper.prototype), { Zu: pointer });

describe("any value", () => {
  test.each([
    ["an unregistered class", new Unit(1), new Unit(2), "a.hp", "Unit {hp: 1}"],
    [
      "an error",
      new TypeError("x"),
      new TypeError("y"),
      "a.message",
      'TypeError {name: "TypeError", message: "x"}',
    ],
    ["a RegExp", /a/g, /a/i, "a.flags", 'RegExp {source: "a", flags: "g", lastIndex: 0}'],
    ["a boxed string", Object("ab"), Object("ac"), "a.value", 'String {value: "ab"}'],
    ["a symbol", Symbol("idle"), Symbol("busy"), "a.description", 'Symbol {description: "idle"}'],
    [
      "a subclass of Map",
      new Bag([[1, 2]]),
      new Bag([[1, 3]]),
      "a.$contents.get(1)",
      'Bag {$contents: Map(1) {1 => 2}, owner: "me"}',
    ],
    ["a subclass of Array", Path.of(1), Path.of(2), "a.$contents[0]", "Path {$contents: [1]}"],
    ["a subclass of the host's class", new Game(1), new Game(2), "a.score", "Game {score: 1}"],
  ])("is shown, hashed and diffed by its value: %s", (_, a, b, path, preview) => {
    expect(hashOf(a)).not.toBe(hashOf(b));
    expect(changesBetween(a, b)).toEqual([path]);
    expect(describeValue(copyOf(a)).preview).toBe(preview);
    expect([hashOf(copyOf(a)), hashOf(fromJson(toJson(copyOf(a))))]).toEqual([hashOf(a), hashOf(a)]);
  });

  test.each([
    ["function", () => 1],
    ["Promise", Promise.resolve()],
    ["WeakMap", new WeakMap()],
    ["Generator", (function* () {})()],
    ["Map Iterator", new Map().keys()],
    ["EventTarget", new EventTarget()],
    ["WebAssembly.Memory", new WebAssembly.Memory({ initial: 1 })],
    ["WebAssembly wrapper RawWorld", new RawWorld(1024)],
    ["WebAssembly wrapper Wrapper", wrap(2048)],
  ])("is a mark where it is opaque: %s", (name, value) => {
    expect(describeValue(copyOf(value)).preview).toBe(`${name} (not hashed)`);
    expect(changesBetween(value, () => 2)).toEqual([]);
    expect(changesBetween(value, null)).toEqual(["a"]);
    for (const alike of [() => 2, copyOf(value), fromJson(toJson(copyOf(value)))])
      expect(hashOf(alike)).toBe(hashOf(value));
  });

  test("hashes alike whatever its class is called", () => {
    expect(hashOf(new Minified())).toBe(hashOf(new Unit(1)));
    expect(changesBetween(new Minified(), new Unit(1))).toEqual([]);
  });

  test("hashes as if it had no accessors or symbol keys, and no accessor is called", () => {
    const units = (decorate) => Array.from({ length: 5000 }, (_, index) => decorate({ hp: index }, index));
    const plain = { units: units((unit) => unit), byId: { 1: 1 } };
    const state = {
      units: units((unit, index) => (index % 2 ? withGetter(unit, "id") : { ...unit, [Symbol()]: 1 })),
      byId: withGetter({ 1: 1 }, "2"),
    };
    const codec = createCodec();
    for (let count = 0; count < 3; count++) {
      const { hash, bytes } = codec.hashAndEncode(state);
      expect([hash, hashOf(codec.decode(bytes))]).toEqual([hashOf(plain), hashOf(plain)]);
    }
    expect(callCount).toBe(0);
  });

  test("may gain a getter that throws, among objects with the same keys", () => {
    const units: object[] = Array.from({ length: 300 }, () => ({ hp: 1 }));
    const codec = createCodec();
    for (let count = 0; count < 3; count++) codec.hash(units);
    units[200] = Object.defineProperty({}, "hp", { enumerable: true, get: () => JSON.parse("") });
    expect(codec.hash(units)).toBe(hashOf(units.with(200, {})));
  });

  test("loses its ignored paths, also behind a back-pointer", () => {
    const create = (noise) => {
      const world = {
        clock: noise,
        log: Array(noise).fill(0),
        cache: new Map([
          ["a", noise],
          ["b", 1],
        ]),
      };
      return { units: Array.from({ length: 99 }, () => ({ hp: 1, debugMs: noise, world })), world };
    };
    const ignore = ["world.clock", "world.log[*]", 'world.cache.get("a")', "**.debug*"];
    const codec = createCodec();
    expect(new Set([1, 2, 3].map((noise) => codec.hash(create(noise), 0, 0, ignore))).size).toBe(1);
    const { hash, bytes } = codec.hashAndEncode(create(4), 0, 0, ignore);
    const world = { log: [], cache: new Map([["b", 1]]) };
    expect(codec.decode(bytes)).toEqual({ units: Array(99).fill({ hp: 1, world }), world });
    expect(hashOf(codec.decode(bytes))).toBe(hash);
  });
});

const gameOf = (rest = "", fromTick = 0) =>
  bundleOf(`class Wallet { #coins = 0; add(count) { return (this.#coins += count); } }
  const counter = () => { let count = 0; return () => ++count; };
  const furnish = (state) => Object.assign(state, { next: counter(), wallet: new Wallet() });
  const simulation = { name: "s", ${rest}
    init: () => (${fromTick} === 0 ? furnish({ sum: 0 }) : { sum: 0 }),
    step(state, { tick, input, emit }) {
      if (tick === ${fromTick}) furnish(state);
      state.sum += state.next?.() ?? 1;
      state.wallet?.add(input ?? 0);
      emit("paid", state.wallet);
    },
    draw: (state, scene) => scene.circle(state.sum, 0, 1),
  };`);

async function replayOf(bundle, tickCount, input = 0, options = {}) {
  return (await record(bundle, tickCount, { input: () => input, keyframeEvery: 32, ...options })).replay;
}

describe.each([
  ["from the start", 0, ""],
  ["from mid-run", 70, ""],
  ["from mid-run, behind inspect", 70, "inspect: ({ sum }) => ({ sum }),"],
])("a state that cannot be restored %s", (_, fromTick, hooks) => {
  const bundle = gameOf(hooks, fromTick);

  test("is recorded, and seeking equals playing", async () => {
    const replay = await replayOf(bundle, 600);
    expect(await verifyReplay(replay)).toMatchObject({ ok: true, verifiedTickCount: 600, notices: [] });
    const player = await Player.open(replay, { draw: true });
    for (const tick of [40, 39, 75, 74, 39, 600, 599, 300, 69, 70, 71, 0, 450]) {
      const { snapshot, notices, drawing } = await player.seek(tick);
      expect([snapshot.hash, notices, drawing?.shapes.length]).toEqual([
        (await replay.record(tick)).hash,
        [],
        1,
      ]);
    }
    const stepsBefore = player.stepCount;
    await player.seek(380);
    expect(player.stepCount - stepsBefore).toBeLessThanOrEqual(256);
  });

  test("is forked, cut or not, and explained", async () => {
    const replay = await replayOf(bundle, 130, 0, { hashEvery: 4 });
    for (const cut of [false, true]) {
      const forked = await Replay.open(await fork(replay, { tick: 100, cut }));
      expect((await forked.record(128)).hash).toBe((await replay.record(128)).hash);
    }
    expect(await explain(replay)).toMatchObject({ cause: "none", notices: [] });
  });

  test("is refused for rollback and snapshots, with every obstacle", async () => {
    const run = await startRun(await loadSimulation(bundle));
    run.confirm(0);
    while (run.tick < 80) run.step(0);
    const obstacles =
      /next is a function; wallet is an instance of the unregistered class Wallet; wallet has #private/;
    expect(() => run.rollback(78)).toThrow(obstacles);
    expect(() => run.snapshot()).toThrow(obstacles);
    run.step(0);
    expect(run.tick).toBe(81);
  });
});

test("the options that restore are refused at the start, and keepLast stops where the state becomes so", async () => {
  const simulation = await loadSimulation(gameOf());
  for (const options of [
    { rollback: true },
    { keepLast: { minutes: 1 } },
    { from: { tick: 5, state: simulation.init({}) } },
  ])
    await expect(startRecording(simulation, options)).rejects.toThrow(/next is a function;.*#private/);
  const errors = [];
  const replay = await replayOf(gameOf("", 70), 100, 0, {
    keepLast: { minutes: 1 },
    onSinkError: (error) => errors.push(error),
  });
  expect([replay.lastTick, errors.length]).toEqual([69, 1]);
  expect(errors[0].message).toMatch(/next is a function/);
});

test("runs that differ only in private fields are not called the same without a caveat", async () => {
  const bundle = gameOf("", 8);
  const [a, b] = [await replayOf(bundle, 20, 1), await replayOf(bundle, 20, 2)];
  expect(await findUnhashed(a)).toEqual([
    { path: "next", kind: "function", count: 1 },
    { path: "wallet", kind: "private", count: 1 },
  ]);
  const caveat = expect.stringMatching(/may still differ.*wallet has #private fields/);
  expect((await explain(a, b)).sentences).toContainEqual(caveat);
  expect((await diffRuns(await Player.open(a), await Player.open(b))).notices).toContainEqual(caveat);
});

test("an event that cannot be stored whole reaches the game as it is", async () => {
  const run = await startRecording(await loadSimulation(gameOf()));
  run.step(3);
  expect(run.events[0].data.add(0)).toBe(3);
});

test("ignored paths are listed, and reach `load`", async () => {
  const game = {
    name: "s",
    ignore: ["ms"],
    init: () => ({ n: 0, ms: 0 }),
    step: (state) => void (state.n++, (state.ms += 7)),
  };
  const recording = await startRecording(game);
  const replay = await Replay.open(await recording.finish());
  expect(shownStateOf(await replay.recordedState(0)).data).toEqual({ n: 0 });
  expect(await findUnhashed(replay)).toEqual([{ path: "ms", kind: "ignored", count: 1 }]);
  await expect(startRun(game, { rollback: true })).rejects.toThrow(/ms is ignored/);
  const run = await startRun({ ...game, save: (state) => state, load: (state) => state }, { rollback: true });
  run.step();
  run.step();
  run.rollback(1);
  expect(run.state).toEqual({ n: 1, ms: 7 });
});

test.each([
  "async init({ random }) { await null; return { a: Math.random(), b: random.nextU32() }; }",
  "init: ({ random }) => Promise.resolve().then(() => ({ a: Math.random(), b: random.nextU32() }))",
])("init may be async, and its ambient values are replayed: %s", async (init) => {
  const replay = await replayOf(
    bundleOf(`const simulation = { name: "s", ${init}, step(state) { state.a *= 2; } };`),
    5,
  );
  expect(shownStateOf(await replay.recordedState(0)).data).toEqual({
    a: expect.any(Number),
    b: expect.any(Number),
  });
  expect(await verifyReplay(replay)).toMatchObject({ ok: true, notices: [] });
});
