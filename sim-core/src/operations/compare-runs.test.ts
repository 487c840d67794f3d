import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as retick from "../index.ts";
import { exportRunDiff, exportTickDiff, findLender, ReplayEngine, shareCode } from "../internal.ts";
import { findDifferences } from "./compare-runs.ts";
import { bundleOf } from "../replay/testing/games.ts";
import { counter } from "./testing/counter.ts";

const { countDifferences, diffRuns, explain, loadSimulation, Player, Replay, startRecording, verifyReplay } =
  retick;

/** `held` is the input, so runs come together as soon as their inputs do. */
const holder = (extra = "", fields = "") =>
  bundleOf(`let hidden = 0; const simulation = { name: "holder", ${fields} init: () => ({ held: 0, age: 0 }),
    step(state, { input, tick }) { globalThis.__retickSteps++; state.held = input; state.age++; ${extra} } };`);
const build = holder();
const between =
  (...ranges) =>
  (tick) =>
    ranges.find(([first, last]) => tick >= first && tick <= last)?.[2] ?? 0;

/** Never reads `run.hash`, which would give the tick a hash. */
async function record(code, ticks, { input = () => 0, before, ...options } = {}) {
  const run = await startRecording("step" in code ? code : await loadSimulation(code), options);
  while (run.tick < ticks) {
    before?.(run);
    run.step(input(run.tick + 1));
  }
  return Replay.open(await run.finish());
}

const named = (...replays) =>
  replays.map((replay, index) => ({ name: "ABCD"[index], engine: new ReplayEngine(replay) }));
const pair = (a, b) => shareCode(named(a, b));
const rangesOf = async (a, b, options?) =>
  (await findDifferences(await pair(a, b), options)).ranges.map(({ firstTick, lastTick }) => [
    firstTick,
    lastTick,
  ]);
const diffOf = async (a, b, options?, code?) =>
  diffRuns(await Player.open(a, { code }), await Player.open(b, { code }), options);
const releaseOne = (name) =>
  Replay.open(readFileSync(new URL(`testing/release-1/${name}.replay`, import.meta.url)));

describe("sparse hashes", () => {
  test("every range is exact, and every operation finds the same first tick", async () => {
    const run = fc.record({
      hashEvery: fc.constantFrom(1, 7, 20, 500),
      keyframeEvery: fc.constantFrom(16, 20, 300),
      spikes: fc.array(fc.tuple(fc.integer({ min: 1, max: 90 }), fc.nat(30), fc.constantFrom(0.25, 5)), {
        maxLength: 3,
      }),
    });
    // A module variable makes every restore go wrong.
    const builds = [build, holder("state.age = ++hidden;"), holder("", "snapshots: false,")];
    const property = fc.asyncProperty(
      run,
      run,
      fc.nat(2),
      fc.constantFrom(undefined, false),
      async (ofA, ofB, index, code) => {
        const [inputA, inputB] = [ofA, ofB].map(({ spikes }) =>
          between(...spikes.map(([tick, length, value]) => [tick, tick + length, value])),
        );
        const optionsOf = ({ hashEvery, keyframeEvery }, input) => ({ hashEvery, keyframeEvery, input });
        const a = await record(builds[index], 90, optionsOf(ofA, inputA));
        const b = await record(builds[index], 90, { ...optionsOf(ofB, inputB), code });
        for (const tolerance of index === 1 ? [0] : [0, 1]) {
          const expected = [];
          for (let tick = 1; tick <= 90; tick++) {
            if (Math.abs(inputA(tick) - inputB(tick)) <= tolerance) continue;
            if (expected.at(-1)?.[1] === tick - 1) expected.at(-1)[1] = tick;
            else expected.push([tick, tick]);
          }
          expect(await rangesOf(a, b, { tolerance })).toEqual(expected);
          const diff = await diffOf(a, b, { tolerance });
          expect(diff.differs && diff.tick).toBe(expected[0]?.[0] ?? false);
          if (tolerance === 0) expect((await explain(a, b)).tick).toBe(expected[0]?.[0] ?? null);
        }
      },
    );
    await fc.assert(property, { numRuns: 40 });
  });

  test("gaps are not simulated while both runs are given the same", async () => {
    const a = await record(build, 5000, { hashEvery: 20, keyframeEvery: 100 });
    const b = await record(build, 5000, {
      hashEvery: 20,
      keyframeEvery: 100,
      input: between([3010, 5000, 1]),
    });
    globalThis.__retickSteps = 0;
    expect((await diffOf(a, b)).tick).toBe(3010);
    expect(globalThis.__retickSteps).toBeLessThan(100);
  });

  test("without code, the answer has its caveat", async () => {
    const bare = (input) => record(build, 100, { hashEvery: 20, code: false, input });
    const [a, b, brief] = [await bare(), await bare(between([47, 100, 1])), await bare(between([5, 6, 1]))];
    expect(await findDifferences(await pair(a, b))).toMatchObject({
      ranges: [{ firstTick: 60, lastTick: 100 }],
      caveats: [expect.stringContaining("as early as tick 41")],
    });
    expect(await findDifferences(await pair(a, brief))).toMatchObject({
      isIdentical: false,
      caveats: [expect.stringContaining("would not be found")],
    });
  });

  test("a difference after the last hash of a first-release file", async () => {
    const [a, b] = [await releaseOne("sparse-same"), await releaseOne("sparse-late")];
    expect(await diffOf(a, b, {}, counter)).toMatchObject({
      tick: 45,
      firstDivergentTick: 45,
      differs: true,
    });
    expect(await explain(a, b, { code: counter })).toMatchObject({ tick: 45, cause: "input" });
    expect((await explain(a, b)).sentences.join()).toContain("Ticks 41 to 50 could not be compared");
    expect((await verifyReplay(a, { code: counter })).notices).toEqual([
      "Ticks 41 to 50 could not be checked, because the last recorded hash is at tick 40.",
    ]);
  });
});

describe("borrowing code", async () => {
  const changed = holder("if (tick >= 50) state.age++;");
  const a = await record(build, 100, { keyframeEvery: 40 });

  test("every operation borrows, and says so", async () => {
    const b = await record(build, 100, { code: false, input: between([33, 100, 1]) });
    const borrows = expect.arrayContaining([expect.stringContaining("borrows the code of A")]);
    expect(await diffOf(a, b)).toMatchObject({ tick: 33, b: { status: "verified" }, notices: borrows });
    expect(await explain(a, b)).toMatchObject({ tick: 33, paths: ["held"], notices: borrows });
    expect(await countDifferences(a, b, { pointCount: 3 })).toHaveLength(3);
  });

  test.each([1, 20])(
    "another build counts as far as it reproduces the run, hashing every %i",
    async (hashEvery) => {
      const b = await record(changed, 100, { code: false, keyframeEvery: 40, hashEvery });
      expect(await diffOf(a, b, { tick: 30 })).toMatchObject({ tick: 30, differs: false });
      await expect(diffOf(a, b, { tick: 55 })).rejects.toThrow(/does not reproduce.*compared are: 0, 40, 80/);
      expect(await diffOf(a, b)).toMatchObject({
        tick: 80,
        differs: true,
        b: { status: "recorded", state: { data: { age: 111 } } },
      });
      const [, { engine }] = await pair(a, b);
      expect((await engine.frameAt(55)).frame.status).toBe("mismatch");
      const found = await retick.find(engine.replay, "age === 55");
      expect(found.filter(({ status }) => status !== "mismatch")).toEqual([]);
      expect(await explain(a, b)).toMatchObject({ cause: "unknown", paths: [] });
    },
  );

  test("of several lenders it takes the run's own build, or else the one that reproduces it", async () => {
    const b = await record(changed, 100, { code: false });
    const [reworded, own] = [
      await record(holder("if (tick > 49) state.age++;"), 5),
      await record(changed, 5),
    ];
    expect((await findLender(b, named(a, reworded, own))).run.name).toBe("C");
    expect((await findLender(b, named(a, reworded))).run.name).toBe("B");
    expect(await findLender(await record(counter, 5), named(a))).toBeUndefined();
  });
});

describe("ticks that are not final", () => {
  const rolledBack = (ticks, add) => {
    let hasRolledBack = false;
    const before = (run) => run.tick === 50 && !hasRolledBack && ((hasRolledBack = true), run.rollback(45));
    return record(counter, ticks, { input: () => add, before });
  };
  const sources = {
    new: rolledBack,
    "first-release": (ticks, add) => releaseOne(`rolled-back-${ticks > 600 ? "long" : "short"}-${add}`),
  };

  test.each(Object.keys(sources))(
    "%s runs that differ and were never confirmed are not the same",
    async (kind) => {
      const both = async (ticks) => [await sources[kind](ticks, 1), await sources[kind](ticks, 2)];
      const [short, long] = [await both(100), await both(700)];
      expect(await diffOf(...long, {}, counter)).toMatchObject({
        firstDivergentTick: 1,
        isUnconfirmed: false,
      });
      expect(await diffOf(...short, {}, counter)).toMatchObject({
        tick: 1,
        differs: true,
        isUnconfirmed: true,
      });
      expect(await diffOf(...short)).toMatchObject({ differs: true, isUnconfirmed: true });
      expect(await explain(...short)).toMatchObject({ cause: "unknown", tick: null });
      expect(await rangesOf(...short)).toEqual([[1, 100]]);
      expect((await diffOf(short[0], short[0], {}, counter)).differs).toBe(false);
    },
  );

  test("the predictions of a game that confirms are no desync, and are not hidden", async () => {
    const before = (run) => run.confirm(run.tick - 4);
    const a = await record(build, 100, { before });
    const b = await record(build, 100, { before, input: between([98, 100, 1]) });
    expect(await exportRunDiff(await pair(a, b), "text", {})).toMatchObject({
      differs: false,
      text: expect.stringContaining(
        "Tick 95 is the same in both runs. The unconfirmed ticks differ from tick 98 on.",
      ),
    });
    const bare = (input) => record(build, 100, { before, input, code: false, keyframeEvery: 50 });
    expect(await diffOf(await bare(), await bare(between([98, 100, 1])))).toMatchObject({
      tick: 50,
      differs: false,
    });
  });
});

test("runs with no hashed step in common are not the same", async () => {
  const a = await record(counter, 30, { hashEvery: 7 });
  const b = await record(counter, 31, { hashEvery: 11 });
  await expect(diffOf(a, b)).rejects.toThrow("Nothing was compared");
  expect((await explain(a, b)).cause).toBe("unknown");
  expect((await findDifferences(await pair(a, b))).verdict).toBe("nothing-compared");
  expect((await explain(a, b, { code: counter })).cause).toBe("none");
});

describe("an export", async () => {
  const input = between([30, 39, 0.25], [60, 100, 5]);
  const runs = await pair(await record(build, 100), await record(build, 120, { input }));

  test("is of the tick asked for, or says that it is not", async () => {
    expect((await exportRunDiff(runs, "json", { tick: 10 })).tick).toBe(10);
    expect((await exportRunDiff(runs, "json", { tick: 45, skipsAhead: true })).tick).toBe(45);
    expect(await exportRunDiff(runs, "json", { tick: 10, skipsAhead: true })).toMatchObject({
      tick: 30,
      text: expect.stringContaining("No difference was found up to tick 10"),
    });
    await expect(exportRunDiff(runs, "json", { tick: 110, skipsAhead: true })).rejects.toThrow(
      "A has ticks 0 to 100",
    );
    await expect(exportTickDiff(runs[0], "json", { fromTick: 5, tick: 110 })).rejects.toThrow("out of range");
  });

  test("names the ticks that can be compared without code", async () => {
    const bare = (options) => record(build, 1000, { code: false, ...options });
    const [a, b] = await pair(await bare({ keyframeEvery: 20 }), await bare({ keyframeEvery: 30, input }));
    await expect(exportRunDiff([a, b], "json", { tick: 503 })).rejects.toThrow(
      "Of the 17 ticks that can be compared, the nearest are: 300, 360, 420, 480, 540, 600, 660, 720.",
    );
    await expect(exportTickDiff(a, "json", { fromTick: 0, tick: 33 })).rejects.toMatchObject({
      code: "no-code",
    });
  });

  test.each(retick.DIFF_FORMATS)("as %s claims a filter only if it applied one", async (format) => {
    const { text, changeCount, filterNotice } = await exportRunDiff(runs, format, { tick: 35, tolerance: 1 });
    const isPatch = format === "patch";
    expect([text.includes("within 1"), changeCount, filterNotice !== undefined]).toEqual([
      !isPatch,
      +isPatch,
      isPatch,
    ]);
  });
});
