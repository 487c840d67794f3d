import { afterEach, describe, expect, test, vi } from "vitest";
import {
  configureHost,
  defineSimulation,
  loadSimulation,
  MATH_FUNCTIONS,
  Player,
  portableMath,
  startRecording,
  startRun,
  verifyReplay,
} from "../../index.ts";
import { allRecords, bundleOf, record } from "../../replay/testing/games.ts";
import { applyCorrection } from "./corrections.ts";
import { realm } from "./realm.ts";
import { installWrappers } from "./wrappers.ts";

installWrappers();
const engineMath = { ...realm().nativeMath };
afterEach(() => Object.assign(realm().nativeMath, engineMath));

/** Records as an engine whose Math differs, and then is this engine again. */
async function recordOn(math, code, tickCount) {
  Object.assign(realm().nativeMath, math);
  const recorded = await record(code, tickCount);
  Object.assign(realm().nativeMath, engineMath);
  return recorded;
}

const above =
  (name, places) =>
  (...args) =>
    applyCorrection(portableMath[name](...args), { places });
const reading = (read, ambient) =>
  defineSimulation({
    name: "s",
    ambient,
    init: () => ({}),
    step: (state, ctx) => void (state.value = read(ctx)),
  });

const READS = {
  "Math.random": () => Math.random(),
  "Date.now": () => Date.now(),
  "new Date": () => new Date(),
  "Date#getHours": () => new Date(5e11).getHours(),
  "Date#setHours": () => new Date(5e11).setHours(3),
  "new Date(year, month)": () => new Date(2020, 1),
  "Date.parse": () => new Date("2020-01-01T10:00"),
  "performance.now": () => performance.now(),
  "crypto.randomUUID": () => crypto.randomUUID(),
  "crypto.getRandomValues": () => crypto.getRandomValues(new Uint32Array(3).subarray(1)).slice(),
  "String#localeCompare": () => "a".localeCompare("B"),
  "Number#toLocaleString": () => (1234.5).toLocaleString(),
  "Intl.Collator#compare": () => ["b", "A", "a"].sort(new Intl.Collator().compare),
  "Intl.NumberFormat#format": () => new Intl.NumberFormat().format(1e6),
  "Intl.DateTimeFormat#format": () => new Intl.DateTimeFormat().format(),
};

describe.each(Object.entries(READS))("%s", (name, read) => {
  test("is recorded and served back", async () => {
    const code = reading(read);
    const { replay } = await record(code, 3);
    expect((await replay.record(2)).ambient.reads[0].name).toBe(name);
    expect(await verifyReplay(replay, { code })).toMatchObject({ ok: true, notices: [] });
  });

  test("is the same in two portable runs, and takes no room", async () => {
    const code = reading(read, "portable");
    const [a, b] = [await record(code, 3), await record(code, 3)];
    expect(a.hashes).toEqual(b.hashes);
    expect((await a.replay.record(2)).ambient).toBeUndefined();
  });

  test("is forbidden with its call site", async () => {
    const run = await startRun(reading(read, "forbid"));
    expect(() => run.step()).toThrow(`${name} was called at tick 1 (ambient.test.ts:`);
  });
});

describe("what old replays need of the player, which no bundle carries", () => {
  const readAll = () => Object.values(READS).map((read) => read());

  test("the names and keys of reads", async () => {
    const { replay } = await record(reading(readAll), 1);
    const reads = (await replay.record(1)).ambient.reads.filter(({ name }) => !name.includes("Collator"));
    expect(reads.map(({ name, key = "" }) => `${name} ${key}`.trim())).toEqual([
      "Math.random",
      "Date.now",
      "new Date",
      'Date#getHours ["500000000000"]',
      'Date#setHours ["500000000000","3"]',
      'new Date(year, month) ["2020","1"]',
      "Date.parse 2020-01-01T10:00",
      "performance.now",
      "crypto.randomUUID",
      "crypto.getRandomValues 8",
      'String#localeCompare ["a","B"]',
      'Number#toLocaleString ["1234.5"]',
      "Intl.NumberFormat#format",
      "Intl.DateTimeFormat#format",
    ]);
  });

  test("the portable values", async () => {
    const { run } = await record(reading(readAll, "portable"), 7, { seed: 5 });
    const textOf = (value) => (value instanceof Date ? value.toISOString() : String(value));
    expect(run.state.value.map(textOf)).toEqual([
      "0.28382402171016274",
      "116",
      "1970-01-01T00:00:00.116Z",
      "0",
      "500010800000",
      "2020-02-01T00:00:00.000Z",
      "2020-01-01T10:00:00.000Z",
      "116.66666666666667",
      "2a0f40f7-6499-4482-b101-1bd35ce88a8c",
      "1171825495,70236064",
      "1",
      "1234.5",
      "A,a,b",
      "1000000",
      "Thu, 01 Jan 1970 00:00:00 GMT",
    ]);
  });
});

describe("outside a simulation", () => {
  test("the wrapped functions behave as the engine's own", () => {
    class Later extends Date {}
    expect([
      new Date() instanceof Date,
      new Later(5) instanceof Later,
      new Date(5).constructor,
      typeof Date(),
    ]).toEqual([true, true, Date, "string"]);
    expect([
      Math.sin.name,
      Math.pow.length,
      Math.hypot(1, 2, 2),
      [0].map(Math.cos),
      Object.keys(Math),
    ]).toEqual(["sin", 2, 3, [1], []]);
    expect(structuredClone(new Date(7))).toEqual(new Date(7));
  });

  test("what means the same everywhere is no ambient call", async () => {
    const run = await startRun(
      reading(
        () => [
          new Date(5).toISOString(),
          new Date("2020-01-01T00:00Z"),
          Date.parse("2020-01-01"),
          Math.sqrt(2),
        ],
        "forbid",
      ),
    );
    run.step();
    expect(run.state.value[2]).toBe(1577836800000);
  });
});

describe("another engine's Math", () => {
  test.each(MATH_FUNCTIONS)("%s replays exactly", async (name) => {
    const code = reading(({ tick }) => Math[name](name === "acosh" ? tick + 1 : tick / 8, 3));
    const { replay, run } = await recordOn({ [name]: above(name, 1) }, code, 5);
    expect((await Player.open(replay, { code, tick: 5 })).state).toEqual(run.state);
    expect((await replay.record(5)).ambient.math[0].corrections.size).toBe(1);
  });

  let callCount = 0;
  test.each([
    ["hundreds of places", above("pow", -600)],
    ["a whole other value", (x) => [NaN, -0, Infinity, 7][x % 4]],
    ["two answers to one argument", (...args) => above("pow", callCount++ % 2)(...args)],
  ])("replays with %s", async (_, pow) => {
    const code = reading(({ tick }) => [Math.pow(tick, 70), Math.pow(tick, 70)]);
    const { replay } = await recordOn({ pow }, code, 8);
    expect(await verifyReplay(replay, { code })).toMatchObject({ ok: true, verifiedTickCount: 8 });
  });

  test("stores nothing but a count where it agrees with the portable function", async () => {
    const code = reading(({ tick }) => Array.from({ length: 200 }, (_, at) => Math.sin(at + tick)).at(-1));
    const [agreeing, silent] = [
      await recordOn({ sin: portableMath.sin }, code, 600),
      await record(
        reading(() => 0),
        600,
      ),
    ];
    expect(agreeing.replay.sizeByChunkType().ticks - silent.replay.sizeByChunkType().ticks).toBeLessThan(250);
  });

  test("a call that is missing or new shifts no other", async () => {
    const sin = (x) => (x % 2 ? above("sin", 1) : portableMath.sin)(x);
    const { replay } = await recordOn(
      { sin },
      reading(() => (Date.now(), [1, 2, 3].map(Math.sin).at(-1))),
      2,
    );
    const code = reading(() => (Math.random(), Math.cos(1), Math.sin(3)));
    const { ok, notices } = await verifyReplay(replay, { code });
    expect([ok, notices]).toEqual([
      true,
      [expect.stringMatching(/Math.random.*portable/), expect.stringContaining("Math.cos")],
    ]);
  });

  test("covers a table built on import, a function kept from then, and an async setup", async () => {
    const bundle = bundleOf(`const { sin } = Math; const table = [1, 2].map(sin); let started;
      const simulation = { name: "s", async setup() { await new Promise((done) => setTimeout(done)); started = [Math.random(), sin(3)]; },
        init: () => ({ table, started }), step(state, { tick }) { state.last = sin(tick); } };`);
    const { replay } = await recordOn({ sin: above("sin", 2) }, bundle, 3);
    expect(await verifyReplay(replay)).toMatchObject({ ok: true, notices: [] });
  });

  test("is not used at all under the portable policy, on import either", async () => {
    const bundle = bundleOf(`const first = Math.sin(1);
      const simulation = { name: "s", ambient: "portable", init: () => ({ first }), step(state) { state.next = Math.sin(2); } };`);
    const { run } = await recordOn({ sin: above("sin", 2) }, bundle, 1);
    expect(run.state).toEqual({ first: portableMath.sin(1), next: portableMath.sin(2) });
  });
});

test("the portable clock is the tick, and portable randomness survives a restore", async () => {
  const code = { ...reading(() => [Date.now(), Math.random()], "portable"), tickRate: 10 };
  const { replay, run } = await record(code, 45, { keyframeEvery: 20 });
  const player = await Player.open(replay, { code, tick: 45 });
  expect([run.state.value[0], player.status, player.stepCount]).toEqual([4500, "verified", 5]);
});

test("a portable date is parsed alike from a text, a boxed text and an array", async () => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  const text = "2020-01-01 10:00";
  const read = () => [text, Object(text), [text]].map((value) => new Date(value).getTime());
  const run = await startRun(reading(read, "portable"));
  run.step();
  vi.unstubAllEnvs();
  expect(run.state.value).toEqual(Array(3).fill(Date.UTC(2020, 0, 1, 10)));
});

test("forbid covers the loading of modules", () =>
  expect(
    loadSimulation(
      bundleOf(`Date.now(); const simulation = { name: "s", ambient: "forbid", init: () => 0, step() {} };`),
    ),
  ).rejects.toThrow(/Date.now was called while the simulation's modules loaded/));

describe("ctx.ambient", () => {
  test.each(["record", "portable", "forbid"])("runs live and is replayed under %s", async (policy) => {
    let callCount = 0;
    const code = reading(
      (ctx) => ctx.ambient("window", () => ({ width: ++callCount, roll: Math.random() })),
      policy,
    );
    const { replay } = await record(code, 3);
    expect(
      (await allRecords(replay)).flatMap(({ ambient }) => ambient?.reads.map(({ name }) => name) ?? []),
    ).toEqual(Array(3).fill("ctx.ambient(window)"));
    expect([(await verifyReplay(replay, { code })).ok, callCount]).toEqual([true, 3]);
  });

  test("needs a reason", async () => {
    const run = await startRecording(reading((ctx) => ctx.ambient(" ", () => 1)));
    expect(() => run.step()).toThrow(/needs a reason/);
  });
});

test("module instances can be kept from each other's globals", async () => {
  configureHost({ isolateGlobals: true });
  const bundle = bundleOf(`globalThis.matchCount ??= 0;
    const simulation = { name: "s", init: () => ({}), step(state) { state.n = ++globalThis.matchCount; } };`);
  const [a, b] = [await startRun(await loadSimulation(bundle)), await startRun(await loadSimulation(bundle))];
  for (const run of [a, a, b, a]) run.step();
  configureHost({ isolateGlobals: false });
  expect([a.state.n, b.state.n]).toEqual([3, 1]);
});
