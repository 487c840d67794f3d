import { describe, expect, test } from "vitest";
import { explain, loadSimulation, startRun } from "../../index.ts";
import { game, record, withOtherMath } from "../testing/games.ts";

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

const pairOf = async (bundle, a, b, options?) =>
  explain(await record(bundle, a), await record(bundle, b), options);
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
    expect(found.sentences.at(-1)).toBe("The runs never come together again.");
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
    expect(found.sentences.at(-1)).toBe("The runs come together after tick 77.");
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

  test("one player's inputs that are late", async () => {
    const withDelay = (delay) => (tick) => ({ chat: tick, ...moving(tick < 50 ? tick : tick - delay) });
    const { input } = await pairOf(bundle, { input: withDelay(0) }, { input: withDelay(4) });
    expect(input).toMatchObject({ kind: "shifted", shiftTicks: 4, path: "move" });
  });

  const lost = { input: (tick) => (tick === 45 ? null : moving(tick)) };
  test.each([
    ["thinned hashes", { hashEvery: 20 }, { hashEvery: 20 }],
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
    expect(await pairOf(bundle, { from }, {})).toMatchObject({ cause: "unknown", tick: 40, paths: ["x"] });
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

describe("ambient calls", () => {
  test.each([
    [
      "one among harmless ones",
      20,
      `export default { init: () => ({ roll: 0 }), step(s, { tick }) {
      Math.random();
      const roll = Math.random(); // here
      Math.random();
      if (tick === 20) s.roll = roll;
    } }`,
    ],
    [
      "one beside a stopwatch that only matters if its two ends are mixed up",
      20,
      `export default { init: () => ({ roll: 0, slow: false }), step(s, { tick }) {
      const start = performance.now();
      s.slow = performance.now() < start;
      if (tick === 20) s.roll = Math.random(); // here
    } }`,
    ],
    [
      "a random id in a helper",
      33,
      `const newId = () =>
      crypto.randomUUID(); // here
      export default { init: () => ({ units: [] }), step(s, { tick }) { Date.now(); if (tick === 33) s.units.push({ id: newId() }); } }`,
    ],
    [
      "a value that was drawn on import",
      90,
      `Math.random();
      const salt = Math.random(); // here
      export default { init: () => ({ v: 0 }), step(s, { tick }) { if (tick === 90) s.v = salt; } }`,
    ],
    [
      "a value that was kept from an earlier tick",
      90,
      `let kept = 0;
      export default { init: () => ({ v: 0 }), step(s, { tick }) {
        Math.random();
        if (tick === 10) kept = Math.random(); // here
        if (tick === 90) s.v = kept;
      } }`,
    ],
    [
      "a value from setup",
      0,
      `let salt;
      export default { async setup() { await 0;
        salt = Math.random(); // here
      }, init: () => ({ salt }), step() {} }`,
    ],
    [
      "a deliberate read",
      5,
      `export default { init: () => ({ v: 0 }), step(s, ctx) {
      if (ctx.tick === 5) s.v = ctx.ambient("luck", () => Math.random()); // here
    } }`,
    ],
    [
      "a state that cannot be restored",
      60,
      `export default { snapshots: false, init: () => ({ v: 0, f() {} }), inspect: ({ v }) => ({ v }), step(s, { tick }) {
      const roll = Math.random(); // here
      if (tick === 60) s.v = roll;
    } }`,
    ],
  ])("%s", async (_, tick, source) => {
    const { bundle, here } = await game(source);
    expect(await pairOf(bundle, {}, {})).toMatchObject({ cause: "ambient", tick, source: here });
  });

  test.each([
    [
      "**",
      "pow",
      (_, power) => power === 40,
      40,
      `export default { init: () => ({ v: 0, w: 0 }), step(s, { tick }) {
      s.w = Math.round(1.5 ** tick / 1e9);
      s.v = 1.01 ** tick; // here
    } }`,
    ],
    [
      "a table built on import",
      "sin",
      (x) => x === 3 || x === 80,
      80,
      `const table = Array.from({ length: 200 }, (_, i) =>
      Math.sin(i)); // here
      export default { init: () => ({ v: 0 }), step(s, { tick }) { if (tick > 10) s.v = table[tick]; } }`,
    ],
  ])("engine math in %s", async (_, name, applies, tick, source) => {
    const { bundle, here } = await game(source);
    const found = await explain(
      await record(bundle),
      await withOtherMath(name, applies, () => record(bundle)),
    );
    expect(found).toMatchObject({ cause: "engine-math", tick, source: here });
  });
});

describe("state that is not in the file", () => {
  const COUNTER = `let serial = 0;
    export default { init: () => ({ last: 0, x: 0 }), step(s, { tick, input }) {
      s.x += input ?? 0;
      if (tick % 50 === 0) s.last = ++serial; // here
    } }`;

  test.each([
    ["a", "all", "hidden-state", ["last"]],
    ["b", "all", "hidden-state", ["last"]],
    ["a", "keyframes", "unreproduced", []],
    ["b", "keyframes", "unreproduced", []],
  ])("a counter left over in run %s, with states: %s", async (run, states, cause, paths) => {
    const { bundle, here } = await game(COUNTER);
    const simulation = await loadSimulation(bundle);
    const clean = await record(bundle, { simulation, states });
    const used = await record(bundle, { simulation, states });
    const found = await (run === "a" ? explain(used, clean) : explain(clean, used));
    expect(found).toMatchObject({ cause, tick: 50, run, paths, ...(states === "all" && { source: here }) });
    expect(found.outerVariables).toMatchObject([{ name: "serial", source: here }]);
    expect(await explain(used)).toMatchObject({ cause, tick: 50, paths });
    expect((await explain(clean)).cause).toBe("none");
  });

  test("a late joiner lacks it", async () => {
    const { bundle, here } = await game(COUNTER);
    const early = await startRun(await loadSimulation(bundle));
    while (early.tick < 70) early.step(null);
    expect(await pairOf(bundle, { from: early.snapshot() }, {})).toMatchObject({
      cause: "hidden-state",
      tick: 100,
      run: "b",
      source: here,
    });
  });

  test("a rollback leaves it behind", async () => {
    const { bundle } = await game(COUNTER);
    const before = (run, tick) => {
      if (tick === 49) [run.step(null), run.step(null), run.rollback(48)];
      run.confirm(run.tick);
    };
    const found = await pairOf(bundle, {}, { rollback: true, states: "all", before });
    expect(found).toMatchObject({ cause: "hidden-state", tick: 50, run: "b" });
    expect(found.sentences.join()).toContain("rolled back to tick 48");
  });

  test("both runs have it alike, and an input is what parts them", async () => {
    const { bundle } = await game(
      COUNTER.replace("s.x +=", "s.x += (globalThis.__retickWind ?? 0) + 1 *").replace(
        "input ?? 0",
        "(input ?? 0)",
      ),
    );
    globalThis.__retickWind = 3;
    const a = await record(bundle, { input: () => 0 });
    const b = await record(bundle, { input: (tick) => +(tick === 20) });
    delete globalThis.__retickWind;
    expect(await explain(a, b)).toMatchObject({ cause: "input", tick: 20 });
  });

  test("each run has its own, so neither reproduces", async () => {
    const { bundle, here } = await game(`export default { init: () => ({ x: 0 }), step(s, { tick }) {
      if (tick > 9) s.x += globalThis.__retickWind ?? 1; // here
    } }`);
    const withWind = (wind) => ({
      states: "all",
      before: (_, tick) => (globalThis.__retickWind = tick < 150 ? wind : undefined),
    });
    expect(await pairOf(bundle, withWind(2), withWind(3))).toMatchObject({
      cause: "hidden-state",
      tick: 10,
      run: "both",
      source: here,
    });
  });

  test("an earlier input acts through it", async () => {
    const { bundle } = await game(`let armed = false;
      export default { init: () => ({ hit: false }), step(s, { tick, input }) { armed ||= input.arm; if (tick === 100) s.hit = armed; } }`);
    const found = await pairOf(
      bundle,
      { input: () => ({ arm: false }) },
      { input: (tick) => ({ arm: tick === 12, chat: tick }) },
    );
    expect(found).toMatchObject({ cause: "input", tick: 100, input: { tick: 12 } });
  });

  test("a clock read that only follows from it is not blamed", async () => {
    const { bundle } = await game(
      `export default { init: () => ({ at: 0 }), step(s, { tick }) { if (tick === 30 && globalThis.__retickOn) s.at = Date.now(); } }`,
    );
    const a = await record(bundle, { states: "all" });
    globalThis.__retickOn = true;
    const b = await record(bundle, { states: "all" });
    delete globalThis.__retickOn;
    expect(await explain(a, b)).toMatchObject({ cause: "hidden-state", tick: 30, run: "b" });
  });

  test.each([true, false])("a write from outside, with snapshots: %s", async (snapshots) => {
    const { bundle } = await game(
      `export default { snapshots: ${snapshots}, init: () => ({ x: 0 }), step(s) { s.x++; } }`,
    );
    const writing = { states: "all", before: (run, tick) => tick === 40 && (run.state.x = 0.5) };
    const found = await pairOf(bundle, writing, { input: () => "harmless" });
    expect(found).toMatchObject({ cause: "outside-write", tick: 40, run: "a", paths: ["x"], stack: [] });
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
