import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { explainMatch, loadSimulation, Random, Replay, startRecording } from "../../index.ts";
import { conclude, DumpImporter, groupRuns, pairsToDiff, shortNames } from "../../internal.ts";
import { bundleOf } from "../../replay/testing/games.ts";

/** `total` keeps a difference for ever, and `held` only for as long as the inputs differ. */
const source = (name) => `const simulation = { name: "${name}",
  init: ({ random, config }) => ({ total: (config?.start ?? 0) + random.nextInt(1000), held: 0 }),
  step(state, { input }) {
    if (input.boom) throw new Error(input.boom);
    state.total += input.add; state.held = input.held ?? 0;
  } };`;
const build = bundleOf(source("tally"));

function inputsOf(seed) {
  const random = new Random(seed);
  const adds = Array.from({ length: 2000 }, () => 1 + random.nextInt(9));
  return (tick) => ({ add: adds[Math.max(0, tick)] });
}
const played = inputsOf(1);
const idle = () => ({ add: 1 });
const adding = (changes) => (tick) => ({ add: played(tick).add + (changes[tick] ?? 0) });
const holding = (isHeld) => (tick) => ({ ...played(tick), held: Number(isHeld(tick)) });

async function bytesOf({ ticks = 200, input = played, game = build, before, ...options } = {}) {
  const run = await startRecording(await loadSimulation(game), { seed: 7, ...options });
  try {
    while (run.tick < ticks) {
      before?.(run);
      run.step(input(run.tick + 1));
    }
  } catch (error) {
    if (!error.message.includes("boom")) throw error;
  }
  return run.finish();
}

async function snapshotAt(tick, input = played) {
  const run = await startRecording(await loadSimulation(build), { seed: 7 });
  while (run.tick < tick) run.step(input(run.tick + 1));
  return run.snapshot();
}

/** The runs are p0, p1 and so on. */
async function matchOf(...peers) {
  const runs = [];
  for (const peer of peers) {
    const replay = await Replay.open(peer instanceof Uint8Array ? peer : await bytesOf(peer));
    runs.push({ name: `p${runs.length}`, replay });
  }
  return runs;
}
const group = async (...peers) => conclude(await groupRuns(await matchOf(...peers)), []);
const explained = async (...peers) => explainMatch(await matchOf(...peers));
const brief = ({ splits }) => splits.map(({ tick, runs, others }) => [tick, runs, others]);
const causes = ({ splits }) => splits.map(({ tick, runs, explanation }) => [tick, runs, explanation.cause]);
const outsiders = ({ runs }) => runs.filter(({ leftOut }) => leftOut).map(({ name }) => name);
const odd = (changes, more = {}) => ({ input: adding(changes), ...more });

describe("splits", () => {
  test("names the run that left, wherever it stands in the list", async () => {
    const match = await explained({}, {}, {}, odd({ 140: 1 }), {});
    expect(match.summary).toBe("p3 diverged from the other four at tick 140.");
    expect(causes(match)).toEqual([[140, [3], "input"]]);
    expect(brief(await group(odd({ 140: 1 }), {}, {}))).toEqual([[140, [0], [1, 2]]]);
  });

  test.each([
    ["loses it", (tick, all) => (tick === 50 ? { add: 0 } : all(tick))],
    ["goes on with the next", (tick, all) => all(tick < 50 ? tick : tick + 1)],
  ])("says that the odd run dropped an input that the others repeat, where it %s", async (_how, inputOf) => {
    const all = (tick) => (tick === 49 || tick === 50 ? { add: 20 } : played(tick));
    const { splits } = await explained(
      { input: all },
      { input: (tick) => inputOf(tick, all) },
      { input: all },
    );
    expect(splits[0].explanation.input).toMatchObject({ kind: "dropped", run: "b", tick: 50 });
  });

  test("lets a run that never leaves stand for those that stayed", async () => {
    const match = await group(odd({ 150: 1 }), {}, {}, odd({ 50: 1 }));
    expect(match.splits.map(({ pair }) => pair)).toEqual([
      [1, 3],
      [1, 0],
    ]);
  });

  test("lets the run whose file holds a write stand for those that diverged", async () => {
    const before = (run) => run.tick === 90 && run.state.total++;
    const match = await explained({}, {}, {}, { before }, { before, guard: true });
    expect([causes(match), match.splits[0].pair]).toEqual([[[91, [3, 4], "outside-write"]], [0, 4]]);
  });

  test("calls a tie a tie", async () => {
    const match = await group({}, odd({ 50: 1 }), {}, odd({ 50: 1 }));
    expect(match.splits).toMatchObject([{ tick: 50, runs: [1, 3], others: [0, 2], isTie: true }]);
    expect(match.summary).toMatch(/^p1 and p3 diverged from p0 and p2 at tick 50\. It is a tie/);
  });

  test("finds several splits, at one tick and within a minority", async () => {
    const match = await explained(
      {},
      {},
      {},
      odd({ 20: 1 }),
      odd({ 20: 1, 90: 50 }),
      odd({ 20: 2 }),
      odd({ 60: 7 }),
    );
    expect(brief(match)).toEqual([
      [20, [3, 4], [0, 1, 2, 6]],
      [20, [5], [0, 1, 2, 6]],
      [60, [6], [0, 1, 2]],
      [90, [4], [3]],
    ]);
    expect(match.splits.map(({ isInMinority }) => isInMinority)).toEqual([false, false, false, true]);
    expect(match.splits[3].explanation).toMatchObject({ tick: 90, cause: "input" });
  });

  test("explains each split of a peer that rejoins by its own cause", async () => {
    const before = (run) => run.tick === 99 && run.state.total++;
    const match = await explained({}, {}, odd({ 30: 1, 40: -1 }, { before, guard: true }));
    expect(causes(match)).toEqual([
      [30, [2], "input"],
      [100, [2], "outside-write"],
    ]);
    expect(match.splits[0].headline).toContain("agreed with the majority again at tick 40");
    expect(match.runs[2].divergentRanges).toEqual([
      { firstTick: 30, lastTick: 39, rejoins: true },
      { firstTick: 100, lastTick: 200, rejoins: false },
    ]);
  });

  test("takes one of a minority that rejoins for no new split", async () => {
    const match = await group({}, {}, {}, odd({ 30: 1 }), odd({ 30: 1, 40: -1 }));
    expect(brief(match)).toEqual([[30, [3, 4], [0, 1, 2]]]);
    expect(match.splits[0].rejoinTick).toBeUndefined();
  });

  test("lists only the first splits of a difference that comes and goes", async () => {
    const steady = { input: holding(() => false) };
    const match = await group(steady, steady, { input: holding((tick) => tick % 10 === 5) });
    expect(match.splits.map(({ tick, unlistedCount }) => [tick, unlistedCount])).toEqual([
      [5, 0],
      [15, 0],
      [25, 17],
    ]);
  });

  test("takes a run that alone threw for a split, also where the others have no hash", async () => {
    const throwing = { input: (tick) => (tick === 77 ? { boom: "boom" } : played(tick)), hashEvery: 10 };
    const match = await explained({ hashEvery: 10 }, throwing, { hashEvery: 10 });
    expect(causes(match)).toEqual([[77, [1], "input"]]);
    expect((await group(throwing, throwing, throwing)).verdict).toBe("same");
  });

  test("marks exactly the ticks at which a run is not with the majority", async () => {
    const spans = fc.array(fc.tuple(fc.integer({ min: 20, max: 60 }), fc.integer({ min: 0, max: 12 })), {
      maxLength: 3,
    });
    const steady = await bytesOf({ ticks: 60, input: holding(() => false) });
    await fc.assert(
      fc.asyncProperty(fc.array(spans, { minLength: 1, maxLength: 2 }), async (spansByRun) => {
        const isHeld = (run) => (tick) =>
          spansByRun[run].some(([first, more]) => tick >= first && tick <= first + more);
        const peers = spansByRun.map((_, run) => ({ ticks: 60, input: holding(isHeld(run)) }));
        const { runs } = await group(...peers, steady, steady, steady);
        const ticks = [...Array(61).keys()];
        runs.forEach(({ divergentRanges }, run) => {
          const isMarked = (tick) =>
            divergentRanges.some(({ firstTick, lastTick }) => tick >= firstTick && tick <= lastTick);
          expect(ticks.filter(isMarked)).toEqual(run < peers.length ? ticks.filter(isHeld(run)) : []);
        });
      }),
      { numRuns: 40 },
    );
  });
});

describe("runs that do not line up", () => {
  test("takes a late joiner and a peer that left early for no split, and says what they lack", async () => {
    const match = await group({ ticks: 80 }, { from: await snapshotAt(120), seed: 0 }, { ticks: 230 }, {});
    expect(match).toMatchObject({ verdict: "same", splits: [] });
    expect(match.caveats).toEqual([
      "Joined late: p1 at tick 120.",
      "Ended early: p0 at tick 80, p1 at tick 200 and p3 at tick 200.",
      "Not compared with any other run: p2 at ticks 201 to 230.",
    ]);
  });

  test("counts only the runs that are there", async () => {
    const match = await group({ ticks: 50 }, { ticks: 50 }, {}, odd({ 100: 1 }));
    expect(match.splits).toMatchObject([{ tick: 100, runs: [3], others: [2], isTie: true }]);
  });

  test("tells a wrong snapshot from one of a peer that had already left", async () => {
    const wrong = { from: await snapshotAt(120, adding({ 5: 3 })) };
    const inherited = { from: await snapshotAt(120, adding({ 60: 1 })) };
    const match = await explained({}, {}, {}, odd({ 60: 1 }), wrong, inherited);
    expect(causes(match)).toEqual([
      [60, [3], "input"],
      [120, [4], "start"],
    ]);
    expect(match.caveats[0]).toContain("p5 at tick 120 (with the state of p3, not of the majority)");
  });

  test("does not measure a joiner against a minority that has outlasted the majority", async () => {
    const late = { from: await snapshotAt(120) };
    const match = await group({ ticks: 100 }, { ticks: 100 }, odd({ 50: 1 }), late, late);
    expect(brief(match)).toEqual([[50, [2], [0, 1]]]);
    expect(match.runs.map(({ divergentRanges }) => divergentRanges.length)).toEqual([0, 0, 1, 0, 0]);
    expect(match.caveats[0]).toBe(
      "Joined late: p3 at tick 120 (after the majority had ended, so its start could not be checked) and p4 at tick 120.",
    );
  });

  test("does not call runs the same that were never compared", async () => {
    const late = { from: await snapshotAt(120) };
    expect((await group({ ticks: 80 }, { ticks: 80 }, late, late)).verdict).toBe("undecided");
    const match = await group({ ticks: 80 }, { ticks: 80 }, late);
    expect(match.verdict).toBe("undecided");
    expect(match.caveats).toContain("Not compared with any other run: p2 at any tick.");
  });

  test("counts a run that has no hash at the split, and finds the exact tick with code", async () => {
    const match = await explained(odd({ 143: 1 }), {}, { hashEvery: 20 }, { hashEvery: 7 });
    expect(brief(match)).toEqual([[143, [0], [1, 2, 3]]]);
    const sparse = { hashEvery: 20 };
    const peers = [sparse, sparse, odd({ 143: 1 }, sparse)];
    expect((await group(...peers)).summary).toBe("p2 diverged from the other two between ticks 141 and 160.");
    expect((await explained(...peers)).summary).toBe("p2 diverged from the other two at tick 143.");
    const codeless = await explained(...peers.map((peer) => ({ ...peer, code: false })));
    expect(codeless.summary).toBe("p2 diverged from the other two between ticks 141 and 160.");
  });

  test("lends the code of a third run", async () => {
    const bare = { code: false, hashEvery: 20 };
    const match = await explained(bare, bare, odd({ 143: 1 }, bare), { ticks: 10 });
    expect(causes(match)).toEqual([[143, [2], "input"]]);
    expect(match.splits[0].explanation.notices.join()).toContain(
      "p2 holds no code, so it borrows the code of p3",
    );
  });

  test("takes neither a rollback nor a last prediction for a split", async () => {
    const before = (run) => {
      if (run.tick % 30 === 29) {
        const { tick } = run;
        run.step({ add: 99 });
        run.rollback(tick);
      }
      run.confirm(Math.min(run.tick, 195));
    };
    const match = await group({}, {}, odd({ 198: 1 }, { rollback: true, before }));
    expect(match).toMatchObject({ verdict: "same", splits: [] });
    expect(match.caveats.join()).toContain("misprediction: p2 after tick 195");
  });

  test("leaves it open where a game that never confirms differs", async () => {
    const peer = { rollback: true };
    expect((await group(peer, peer, peer)).verdict).toBe("same");
    const match = await group(peer, peer, odd({ 100: 1 }, peer));
    expect(match).toMatchObject({ verdict: "undecided", splits: [] });
    expect(match.summary).toContain("The unconfirmed ticks of p2 differ from the others' from tick 100 on");
  });

  test("survives damage anywhere in a file, and never calls its unread ticks the same", async () => {
    const [sound, left] = [await bytesOf({ ticks: 400 }), await bytesOf(odd({ 140: 1 }, { ticks: 400 }))];
    let damagedCount = 0;
    for (let at = 400; at < sound.length - 100; at += 173) {
      const bytes = sound.slice();
      bytes[at] ^= 0xff;
      const match = await explained(bytes, sound, sound, left);
      expect(causes(match)).toEqual([[140, [3], "input"]]);
      if (!match.caveats.join().includes("p0 was compared only up to")) continue;
      damagedCount++;
      expect((await group(bytes, sound, sound)).verdict).toBe("undecided");
    }
    expect(damagedCount).toBeGreaterThan(3);
  });
});

describe("files of another match", () => {
  test.each([
    ["another seed and other inputs", { seed: 8, input: inputsOf(2) }, "its seed is 8, not 7"],
    ["the same seed and other inputs", { input: inputsOf(2) }, "its inputs are unrelated"],
    ["another game", { game: bundleOf(source("other")), seed: 8 }, 'it is a run of "other"'],
  ])("sets aside one with %s", async (_, stray, reason) => {
    const match = await group({ ...stray, ticks: 300 }, {}, {}, odd({ 140: 1 }));
    expect(brief(match)).toEqual([[140, [3], [1, 2]]]);
    expect(match.caveats[0]).toContain(`p0 is from another match: ${reason}`);
    expect((await group(stray, {}, {})).verdict).toBe("undecided");
  });

  test("sets aside one that joined another match late", async () => {
    const input = inputsOf(2);
    expect(outsiders(await group({}, {}, { input, from: await snapshotAt(50, input) }))).toEqual(["p2"]);
  });

  test.each([
    ["seed", { seed: 8 }],
    ["config", { config: { start: 5 } }],
    ["input", { input: (tick) => played(tick - 3) }],
    ["input", { input: (tick) => (tick < 100 ? played : inputsOf(2))(tick) }],
  ])("keeps a peer with a wrong %s", async (cause, peer) => {
    const match = await explained({}, {}, peer);
    expect(match.splits[0]).toMatchObject({ runs: [2], explanation: { cause } });
    expect(match.caveats).toEqual([]);
  });

  test("says so where no input tells the two apart", async () => {
    const match = await group({ input: idle }, { input: idle }, { input: idle, seed: 8 });
    expect(brief(match)).toEqual([[0, [2], [0, 1]]]);
    expect(match.caveats[0]).toContain("p2 may be from another match");
  });

  test("goes by the metadata where it names the match", async () => {
    const of = (match, more = {}) => ({ metadata: { match }, ...more });
    const match = await group(of("a"), of("a"), of("b"), of("a", { seed: 8, input: inputsOf(2) }));
    expect([outsiders(match), brief(match)]).toEqual([["p2"], [[0, [3], [0, 1]]]]);
  });

  test("compares nothing where each file is of its own match", async () => {
    const match = await group(...[2, 3, 4].map((seed) => ({ seed, input: inputsOf(seed) })));
    expect(match).toMatchObject({
      verdict: "undecided",
      summary: expect.stringContaining("nothing was compared"),
    });
  });
});

test("a diff takes the sides of the split that holds at its tick", async () => {
  const match = await groupRuns(
    await matchOf({}, {}, odd({ 30: 1, 40: -1 }), odd({ 100: 1 }), { ticks: 10 }),
  );
  const firstPair = (tick) => pairsToDiff(match, tick).at(0)?.runs;
  expect([undefined, 35, 150, 50, 500].map(firstPair)).toEqual([[0, 2], [0, 2], [0, 3], [0, 1], undefined]);
});

describe("dumps", () => {
  /** What a port of the game would write, with a fault from `wrongTick` on. */
  async function dumpOf({ wrongTick = Infinity, firstTick = 0, every = 1, name = "port" } = {}) {
    const run = await startRecording(await loadSimulation(build), { seed: 7 });
    const importer = new DumpImporter({ fileName: "port.jsonl", name });
    for (; run.tick <= 200; run.step(played(run.tick + 1))) {
      const state = { ...run.state, total: run.state.total + Number(run.tick >= wrongTick) };
      if (run.tick % every === 0)
        importer.addLine(JSON.stringify({ tick: firstTick + run.tick, state }), run.tick + 1);
    }
    importer.finish();
    return importer.takeOutput();
  }

  test("groups dumps by their hashes, whatever their gaps and names", async () => {
    const wrong = await dumpOf({ wrongTick: 141, every: 10, name: "other" });
    const match = await explained(await dumpOf(), await dumpOf({ every: 5 }), wrong);
    expect(match.summary).toBe("p2 diverged from the other two between ticks 141 and 150.");
    expect(match.splits[0].explanation.paths).toEqual(["total"]);
    const wrongFromStart = await dumpOf({ wrongTick: 0, name: "other" });
    expect(brief(await group(await dumpOf(), await dumpOf(), wrongFromStart))).toEqual([[0, [2], [0, 1]]]);
  });

  test("speaks of dumps by their names, and of their gaps as such", async () => {
    const match = await explained(await dumpOf(), await dumpOf(), await dumpOf({ wrongTick: 90, every: 7 }));
    expect(match.caveats.at(-1)).toMatch(/^Not dumped at every tick, .*: p2\.$/);
    expect(match.splits[0].explanation.notices).toEqual([
      "The runs differ in length: p0 has ticks 0 to 200, and p2 has 0 to 196.",
    ]);
  });

  test("doubts a dump without inputs that never agrees, wherever the ticks start", async () => {
    const dump = await dumpOf({ firstTick: 1 });
    const match = await group(dump, dump, await dumpOf({ firstTick: 1, wrongTick: 0 }));
    expect(match.caveats).toEqual([expect.stringContaining("p2 may be from another match")]);
    expect((await group(dump, dump, await dumpOf({ firstTick: 1, wrongTick: 1 }))).caveats).toEqual([]);
  });

  test("compares a dump among recordings by value, with a run that never left", async () => {
    const match = await explained(odd({ 30: 1 }), {}, {}, await dumpOf({ wrongTick: 90 }));
    expect(brief(match)).toEqual([
      [30, [0], [1, 2]],
      [90, [3], [1, 2]],
    ]);
    expect(match.splits[1]).toMatchObject({ pair: [1, 3], explanation: { paths: ["total"] } });
    expect(match.runs[3].divergentRanges).toEqual([{ firstTick: 90, lastTick: 200, rejoins: false }]);
  });

  test("calls a mixed match the same only once its values have been compared", async () => {
    const dump = await dumpOf();
    expect((await group({}, {}, dump)).verdict).toBe("undecided");
    for (const peers of [
      [{}, {}, dump],
      [dump, dump, {}],
      [{}, dump],
    ]) {
      const match = await explained(...peers);
      expect([match.verdict, match.caveats[0]]).toEqual([
        "same",
        expect.stringContaining("the same values in the 201 ticks"),
      ]);
    }
    const apart = await explained({}, {}, await dumpOf({ firstTick: 1000 }));
    expect([apart.verdict, outsiders(apart)]).toEqual(["undecided", ["p2"]]);
  });
});

test("a run's name has as many folders as tell it from the others", () => {
  expect(
    shortNames(["m/p1.replay", "m/ann/run.REPLAY", "m\\bob\\run.replay", "x.replay", "x.replay"]),
  ).toEqual([...["p1", "ann/run", "bob/run", "x (1)", "x (2)"]]);
});

test("grouping files as they grow and roll back gives what grouping them anew gives, and reads only what is new", async () => {
  const before = (run) => {
    if (run.tick % 100 === 99) {
      const { tick } = run;
      for (let count = 0; count < 80; count++) run.step({ add: 99 });
      run.rollback(tick);
    }
    run.confirm(run.tick);
  };
  const ticks = 1500;
  const peers = [{ ticks }, { ticks, hashEvery: 7 }, odd({ 900: 1 }, { ticks, rollback: true, before })];
  const files = await Promise.all(peers.map((peer) => bytesOf(peer)));
  const sources = files.map((bytes) => ({
    size: bytes.length >> 1,
    read: (at, length) => bytes.subarray(at, at + length),
  }));
  const runs = await Promise.all(
    sources.map(async (source, at) => ({ name: `p${at}`, replay: await Replay.open(source) })),
  );
  const tracks = [];
  await groupRuns(runs, { tracks });
  const rewinds = vi.spyOn(runs[2].replay, "rewindSince");
  const reads = vi.spyOn(runs[0].replay, "hashes");
  for (let step = 21; step <= 40; step++) {
    const { lastTick } = runs[0].replay;
    sources.forEach((source, at) => (source.size = Math.floor((files[at].length * step) / 40)));
    for (const { replay } of runs) await replay.readAppended();
    reads.mockClear();
    const grouping = await groupRuns(runs, { tracks });
    expect(reads.mock.calls).toEqual([[lastTick]]);
    expect(grouping).toEqual(await groupRuns(runs));
  }
  expect(rewinds.mock.results.some(({ value }) => value < Infinity)).toBe(true);
  expect(brief(await groupRuns(runs, { tracks }))).toEqual([[900, [2], [0, 1]]]);
});
