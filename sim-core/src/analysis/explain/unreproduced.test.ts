import { describe, expect, test } from "vitest";
import {
  blame,
  diffRuns,
  explain,
  loadSimulation,
  Player,
  Replay,
  startRecording,
  startRun,
} from "../../index.ts";
import { game, pairOf, record } from "../testing/games.ts";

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
    const alone = await explain(used);
    expect(alone).toMatchObject({ cause, tick: 50, paths });
    expect(alone.sentences[1]).toMatch(/^The run diverges from its own replay/);
    expect([...alone.sentences, alone.remedy].join("\n")).not.toMatch(/[a-z] The run/);
    expect((await explain(clean)).cause).toBe("none");
  });

  test("is not told from an edit, where the replay does not name its build", async () => {
    const [recorded, edited] = [await game(COUNTER), await game(COUNTER.replace("++serial", "serial += 2"))];
    const replay = await record(recorded.bundle, {
      states: "all",
      code: false,
      simulation: { ...(await loadSimulation(recorded.bundle)) },
    });
    expect(replay.header.codeHash).toBeUndefined();
    expect(await explain(replay, undefined, { code: edited.bundle })).toMatchObject({
      cause: "unknown",
      tick: 50,
      summary: expect.stringContaining("either a change to the code"),
      hidden: ["$vars.serial"],
    });
  });

  test("a library's counter is suspected before its constants", async () => {
    const { bundle } = await game(`class Body { static AWAKE = 0; static STATIC = 2; static idCounter = 0; }
      export default { init: () => ({ code: 0 }), step(s, { tick }) {
        if (tick === 9) s.code = Body.AWAKE + Body.STATIC + 10 * Body.idCounter++;
      } }`);
    const simulation = await loadSimulation(bundle);
    const [clean, used] = [
      await record(bundle, { simulation, states: "all" }),
      await record(bundle, { simulation, states: "all" }),
    ];
    expect((await explain(clean, used)).hidden[0]).toBe("$vars.Body.idCounter");
  });

  test("a late joiner lacks it", async () => {
    const { bundle, here } = await game(COUNTER);
    const early = await startRun(await loadSimulation(bundle));
    while (early.tick < 70) early.step(null);
    expect(await pairOf(bundle, { from: early.snapshot() }, {})).toMatchObject({
      cause: "hidden-state",
      tick: 100,
      run: "a",
      source: here,
    });
  });

  test("a rollback leaves it behind", async () => {
    const { bundle } = await game(COUNTER);
    const before = (run, tick) => {
      if (tick === 49) {
        run.step(null);
        run.step(null);
        run.rollback(48);
      }
      run.confirm(run.tick);
    };
    const found = await pairOf(bundle, {}, { rollback: true, states: "all", before });
    expect(found).toMatchObject({ cause: "hidden-state", tick: 50, run: "b" });
    expect(found.sentences.join()).toContain("rolled back to tick 48");
  });

  test("both runs have it alike, and an input makes them diverge", async () => {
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

  test("a harmless write is not blamed for a field whose name starts alike", async () => {
    const { bundle } = await game(`export default { init: () => ({ x: 0, xp: 0 }), step(s, { input }) {
      s.x = globalThis.__retickWind ?? 0;
      s.xp += input;
    } }`);
    globalThis.__retickWind = 3;
    const before = (run, tick) => tick === 20 && (run.state.x = 9);
    const a = await record(bundle, { states: "all", input: () => 0 });
    const b = await record(bundle, { states: "all", input: (tick) => +(tick === 20), before });
    delete globalThis.__retickWind;
    expect(await explain(a, b)).toMatchObject({ cause: "input", tick: 20, paths: ["xp"] });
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

describe("an answer says no more than the hashes show", async () => {
  const { bundle, here } =
    await game(`export default { init: () => ({ x: 0, camera: 0 }), step(s, { input }) {
    if (input === "boom") throw new RangeError("too far"); // here
    s.x += input ?? 0;
  } }`);
  const before = (run, tick) => tick === 41 && (run.state.camera = 5);
  const moved = await record(bundle, { hashEvery: 16, keyframeEvery: 1000, before });

  test("a divergence between two sparse hashes", async () => {
    expect((await explain(moved)).sentences[1]).toContain("as early as tick 33.");
    const { notices } = await diffRuns(await Player.open(await record(bundle)), await Player.open(moved));
    expect(notices.at(-1)).toContain("as early as tick 33.");
  });

  test("a difference that ends between two sparse hashes", async () => {
    const stepAt = (due) => ({ hashEvery: 16, input: (tick) => +(tick === due) });
    expect(await pairOf(bundle, stepAt(5), stepAt(7))).toMatchObject({ cause: "input", tick: 5 });
    const bare = await pairOf(bundle, { ...stepAt(5), code: false }, { ...stepAt(7), code: false });
    expect(bare.sentences[1]).toContain("would not be found");
    expect((await pairOf(bundle, {}, {})).sentences).toHaveLength(1);
  });

  test("a field that never changes in a replay that does not reproduce", async () => {
    const { status, sentences } = await blame(moved, "camera", 48);
    expect([status, sentences]).toEqual([
      "mismatch",
      ["The replay does not reproduce at tick 48, so the value that camera had there is not known."],
    ]);
  });

  test("a replay that reproduces its error", async () => {
    const { cause, sentences } = await explain(
      await record(bundle, { input: (tick) => (tick === 9 ? "boom" : 0) }),
    );
    expect([cause, sentences[1]]).toEqual([
      "none",
      `As recorded, tick 9 throws at game.ts:${here.line}: RangeError: too far`,
    ]);
  });
});

test("the remedy for a run of a build that is not at hand has a code", async () => {
  const adding = async (amount) =>
    (await game(`export default { init: () => ({ n: 0 }), step(s) { s.n += ${amount}; } }`)).bundle;
  const replay = await record(await adding(1), { ticks: 5, code: false });
  expect(await explain(replay, await record(await adding(3), { ticks: 5 }))).toMatchObject({
    remedyCode: "give-build",
    remedy: expect.not.stringContaining("retick"),
  });
});

test("the seed is not blamed for runs of two simulations", async () => {
  const runOf = async (name, seed) => {
    const run = await startRecording({ name, init: () => ({ name }), step() {} }, { seed });
    return Replay.open(await run.finish());
  };
  expect(await explain(await runOf("chess", 1), await runOf("go", 2))).toMatchObject({
    cause: "unknown",
    summary: expect.stringContaining("different simulations"),
  });
});
