import { describe, expect, test } from "vitest";
import { explain, loadSimulation, startRun } from "../../index.ts";
import { game, pairOf, record, withOtherMath } from "../testing/games.ts";

/** Busy with things that differ between any two runs and change nothing. */
const NOISY = `const sin = Math.sin;
  export default {
    init: (ctx) => ({ x: 0, wave: 0, gold: ctx.config.gold ?? 0, hero: { hp: 9 } }),
    step(s, { tick, input, config }) {
      const unused = [Date.now(), Math.random(), performance.now(), Math.cos(tick), input?.chat];
      s.x += (input?.move ?? 0) * (tick >= 70 ? (config.speed ?? 1) : 1); // here
      s.wave = sin(tick / 7);
    },
  }`;

const moving = (tick) => ({ move: 1 + ((tick * 3) % 11) });

describe("what is given to the runs", async () => {
  const { bundle, here } = await game(NOISY);

  test("differences that change nothing are no cause", async () => {
    const found = await pairOf(
      bundle,
      { config: { theme: 1 } },
      { input: () => ({ chat: "hi" }), ticks: 120 },
    );
    expect(found).toMatchObject({ cause: "none", tick: null });
  });

  test("the seed", async () => {
    expect(await pairOf(bundle, { seed: 1, config: { theme: 1 } }, { seed: 2 })).toMatchObject({
      cause: "seed",
      tick: 0,
      paths: ["$random"],
    });
  });

  test("a config that init reads", async () => {
    const found = await pairOf(bundle, { config: { gold: 1 } }, { config: { gold: 2 } });
    expect(found).toMatchObject({ cause: "config", tick: 0, paths: ["gold"], source: { line: 3 } });
  });

  test("a config that matters late, beside an input that never does", async () => {
    const chatting = (tick) => ({ ...moving(tick), chat: tick });
    const found = await pairOf(bundle, { input: moving }, { input: chatting, config: { speed: 2 } });
    expect(found).toMatchObject({ cause: "config", tick: 70, source: here });
  });

  test("an input, beside a config and Math results that differ harmlessly", async () => {
    const a = await record(bundle, { config: { theme: 1 } });
    const b = await withOtherMath(
      "cos",
      () => true,
      () => record(bundle, { input: (tick) => (tick === 45 ? { move: 2 } : null) }),
    );
    const found = await explain(a, b);
    expect(found).toMatchObject({
      cause: "input",
      tick: 45,
      source: here,
      sourceRun: "b",
      changes: [{ path: "x", a: 0, b: 2 }],
    });
    expect(found.spread.at(-1)).toEqual({ tick: 105, changeCount: 1 });
    expect(found.sentences.at(-1)).toBe("The runs never agree again.");
  });

  test("a Math function that was captured on import, beside an input that differs harmlessly", async () => {
    const a = await record(bundle);
    const b = await withOtherMath(
      "sin",
      (x) => x === 11,
      () => record(bundle, { input: () => ({ chat: 1 }) }),
    );
    const found = await explain(a, b);
    expect(found).toMatchObject({ cause: "engine-math", tick: 77, paths: ["wave"], source: { line: 7 } });
    expect(found.sentences.at(-1)).toBe("The runs agree again after tick 77.");
  });

  test.each([
    ["shifted", "b", 3, (tick) => moving(tick < 50 ? tick : tick - 3)],
    ["shifted", "a", 2, (tick) => moving(tick < 50 ? tick : tick + 2)],
    ["dropped", "b", 1, (tick) => moving(tick < 50 ? tick : tick + 1)],
    ["doubled", "b", 1, (tick) => moving(tick < 51 ? tick : tick - 1)],
    ["dropped", "b", 0, (tick) => (tick === 50 ? null : moving(tick))],
    ["doubled", "b", 0, (tick) => moving(tick === 51 ? 50 : tick)],
    ["changed", undefined, 0, (tick) => (tick === 50 ? { move: 99 } : moving(tick))],
  ])("inputs that are %s in %s by %i", async (kind, run, shiftTicks, input) => {
    const found = await pairOf(bundle, { input: moving }, { input });
    expect([found.cause, found.input.kind, found.input.run, found.input.shiftTicks]).toEqual([
      "input",
      kind,
      run,
      shiftTicks,
    ]);
  });

  test.each([
    ["Set", (keys) => new Set(keys)],
    ["Map", (keys) => new Map(keys.map((key) => [key, true]))],
  ])("a key that one run lost from a %s", async (_, holding) => {
    const keys = await game(
      `export default { init: () => ({ x: 0 }), step(s, { input }) { s.x += input.size; } }`,
    );
    const pressed = { input: (tick) => holding(tick === 50 ? ["up"] : []) };
    const found = await pairOf(keys.bundle, pressed, { input: () => holding([]) });
    expect(found.input).toMatchObject({ kind: "dropped", run: "b", tick: 50 });
  });

  test("a lone order that is one tick late", async () => {
    const orderAt = (due) => ({ input: (tick) => (tick === due ? { move: 1 } : null) });
    expect((await pairOf(bundle, orderAt(50), orderAt(51))).input).toMatchObject({
      kind: "shifted",
      run: "b",
      shiftTicks: 1,
    });
  });

  test("one player's inputs that are late", async () => {
    const withDelay = (delay) => (tick) => ({ chat: tick, ...moving(tick < 50 ? tick : tick - delay) });
    const { input } = await pairOf(bundle, { input: withDelay(0) }, { input: withDelay(4) });
    expect(input).toMatchObject({ kind: "shifted", shiftTicks: 4, path: "move" });
  });

  const lost = { input: (tick) => (tick === 45 ? null : moving(tick)) };
  test.each([
    ["sparse hashes", { hashEvery: 20 }, { hashEvery: 20 }],
    ["no code in one", { code: false }, {}],
    ["no code in either", { code: false, states: "all" }, { code: false, states: "all" }],
    ["other keyframes", { keyframeEvery: 7 }, { keyframeEvery: 1000, ticks: 60 }],
  ])("with %s", async (_, a, b) => {
    expect(await pairOf(bundle, { input: moving, ...a }, { ...lost, ...b })).toMatchObject({
      cause: "input",
      tick: 45,
      paths: ["x"],
    });
  });

  test("a run that starts in mid-game", async () => {
    const early = await startRun(await loadSimulation(bundle));
    while (early.tick < 40) early.step(moving(early.tick + 1));
    const from = early.snapshot();
    expect(await pairOf(bundle, { ...lost, from }, { input: moving })).toMatchObject({
      cause: "input",
      tick: 45,
    });
    expect(await pairOf(bundle, { from }, {})).toMatchObject({ cause: "start", tick: 40, paths: ["x"] });
  });

  test("ticks that were never confirmed are no desync", async () => {
    const before = (run, tick) => tick === 41 && run.confirm(40);
    expect((await pairOf(bundle, { input: moving }, { ...lost, before })).cause).toBe("none");
  });

  test("without code, a cause that cannot be tested is unknown", async () => {
    const found = await pairOf(
      bundle,
      { input: moving, code: false },
      { input: moving, code: false, config: { speed: 3 } },
    );
    expect(found).toMatchObject({ cause: "unknown", tick: 70, paths: [] });
  });

  test("other code; and other code that is not the cause", async () => {
    const faster = await game(NOISY.replace("?? 1) : 1", "?? 2) : 1"));
    const reworded = await game(NOISY.replace("unused", "ignored"));
    const a = await record(bundle, { input: moving });
    const b = await record(faster.bundle, { input: moving });
    expect(await explain(a, b)).toMatchObject({ cause: "code", tick: 70, source: here });
    expect((await explain(a, b, { code: bundle, runsOwnCode: true })).cause).toBe("code");
    expect((await explain(a, b, { code: bundle })).cause).toBe("unknown");
    expect((await explain(a, await record(reworded.bundle, lost))).cause).toBe("input");
    const single = await explain(a, undefined, { code: faster.bundle, runsOwnCode: true });
    expect(single).toMatchObject({ cause: "code", tick: 70, paths: ["x"], source: here });
  });

  test("it starts from the nearest keyframe", async () => {
    const counting = await game(
      `export default { init: () => ({ x: 0 }), step(s, { input }) { globalThis.__retickSteps++; s.x += input; } }`,
    );
    const [a, b] = [
      await record(counting.bundle, { ticks: 5000, input: () => 1 }),
      await record(counting.bundle, { ticks: 5000, input: (tick) => +(tick !== 4000) }),
    ];
    globalThis.__retickSteps = 0;
    expect((await explain(a, b)).tick).toBe(4000);
    expect(globalThis.__retickSteps).toBeLessThan(500);
  });

  test("it can be cancelled", async () => {
    await expect(
      pairOf(bundle, { input: moving }, lost, { signal: { aborted: true } }),
    ).rejects.toMatchObject({ code: "cancelled" });
  });
});

test("the first draw that differs", async () => {
  const { bundle, here } = await game(`export default { init: () => ({}), step(s, { input, random }) {
    random.shuffle([1, 2, 3]);
    if (input) random.nextFloat(); // here
    random.nextU32();
  } }`);
  const found = await pairOf(bundle, { input: (tick) => tick === 70 }, { input: () => false });
  expect(found).toMatchObject({
    cause: "input",
    paths: ["$random"],
    source: here,
    draw: { number: 3, run: "a", source: here },
  });
});

test("a draw in init that differs", async () => {
  const { bundle, here } = await game(`export default { step() {}, init({ config, random }) {
    for (let count = 0; count < config.trees; count++) random.nextU32(); // here
    return {};
  } }`);
  const found = await pairOf(bundle, { config: { trees: 2 } }, { config: { trees: 3 } });
  expect(found).toMatchObject({ cause: "config", tick: 0, draw: { number: 3, run: "b", source: here } });
});

test("an asset", async () => {
  const { bundle } = await game(`let level; export default { setup(ctx) { level = ctx.assetText("level"); },
    init: () => ({ tile: "" }), step(s, { tick }) { s.tile = level[tick >> 6]; } }`);
  const found = await pairOf(bundle, { assets: { level: "abc" } }, { assets: { level: "abd" } });
  expect(found).toMatchObject({ cause: "config", tick: 128 });
  expect(found.sentences[1]).toContain('"level"');
});

test("only one run throws", async () => {
  const { bundle, here } = await game(`export default { init: () => ({ n: 0 }), step(s, { input }) {
    s.n += input.n; // here
  } }`);
  const found = await pairOf(
    bundle,
    { input: () => ({ n: 1 }) },
    { input: (tick) => (tick === 40 ? null : { n: 1 }) },
  );
  expect(found).toMatchObject({ cause: "input", tick: 40, source: here });
});
