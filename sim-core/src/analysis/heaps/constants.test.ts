import { describe, expect, test } from "vitest";
import { check, explain, loadSimulation, startRun } from "../../index.ts";
import { game, pairOf, record } from "../testing/games.ts";

const STORE_A_KEY = expect.stringContaining("Store a key");

const SPAWNER = `const KINDS = { archer: { speed: 2, tags: [] }, knight: { speed: 1, tags: [] } };
  export default { init: () => ({ units: [{ id: 0, kind: KINDS.archer, x: 0, bag: [] }] }), step(s, { tick }) {
    for (const unit of s.units) unit.x += unit.kind.speed;
    if (tick % 50 === 0) s.units.push({ id: tick, kind: KINDS.archer, x: 0, bag: [] }); // here
  } }`;
const { bundle, here } = await game(SPAWNER);

const rollingBackAt = (...ticks) => ({
  rollback: true,
  before(run, tick) {
    if (ticks.includes(tick)) {
      run.step(null);
      run.rollback(tick - 1);
    }
    run.confirm(run.tick);
  },
});

describe("check names the constant", () => {
  test("that new units share with old ones", async () => {
    const { findings } = await check(bundle, { ticks: 60 });
    expect(findings).toMatchObject([
      { kind: "restore", tick: 50, paths: ["units[id=50].kind"], source: here, remedy: STORE_A_KEY },
    ]);
    expect(findings[0].message).toContain(
      "is the object at units[id=0].kind in the first run and another object in the other run",
    );
    expect(findings[0].message).toContain("ctx.config (units[id=0].kind)");
  });

  test.each([
    [
      "that is compared with ===",
      "mode",
      `const WALK = { name: "walk" };
      export default { init: () => ({ mode: WALK, x: 0 }), step(s) { if (s.mode === WALK) s.x++; } }`,
    ],
    [
      "that is a key of a Map",
      "stock.keys()[0]",
      `const ORE = { price: 3 };
      export default { init: () => ({ stock: new Map([[ORE, 0]]) }), step({ stock }) { stock.set(ORE, (stock.get(ORE) ?? 0) + 1); } }`,
    ],
    [
      "that is part of the config",
      "kinds[0]",
      `export default { init: ({ config }) => ({ kinds: [config.archer] }), step(s, { config, tick }) { if (tick === 9) s.kinds.push(config.archer); } }`,
    ],
  ])("%s", async (_, path, source) => {
    const config = { archer: { speed: 2 } };
    const { findings } = await check((await game(source)).bundle, { ticks: 20, config });
    expect(findings).toMatchObject([
      { kind: "restore", message: expect.stringContaining(`(${path})`), remedy: STORE_A_KEY },
    ]);
  });
});

test("a harmless constant is not blamed for a counter", async () => {
  const counter = await game(`const RULES = { gain: 1 }; let n = 0;
    export default { init() { n = 0; return { rules: RULES, n }; }, step(s) { s.n = n += s.rules.gain; } }`);
  const [finding] = (await check(counter.bundle, { ticks: 20 })).findings;
  expect(finding).toMatchObject({ kind: "restore", remedy: expect.stringContaining("module variables") });
  const found = await pairOf(counter.bundle, {}, { ...rollingBackAt(10), states: "all" });
  expect(found).toMatchObject({ cause: "hidden-state", outerVariables: [{ name: "n" }] });
  expect(found.remedy).not.toEqual(STORE_A_KEY);
});

test("a key in place of the constant mends it", async () => {
  const keyed = SPAWNER.replaceAll("KINDS.archer", '"archer"').replace("unit.kind.", "KINDS[unit.kind].");
  expect(await check((await game(keyed)).bundle, { ticks: 60 })).toEqual({ findings: [] });
});

describe("explain names the constant", () => {
  const named = { cause: "hidden-state", remedy: STORE_A_KEY };

  test.each(["keyframes", "all"])("after a rollback, with states: %s", async (states) => {
    const rolled = await record(bundle, { ...rollingBackAt(70), states });
    const expected = { ...named, tick: 100, paths: ["units[id=100].kind"], source: here };
    expect(await explain(await record(bundle), rolled)).toMatchObject({ ...expected, run: "b" });
    expect(await explain(rolled)).toMatchObject(expected);
  });

  test("where both peers roll back", async () => {
    expect(await pairOf(bundle, rollingBackAt(20), rollingBackAt(20, 70))).toMatchObject({
      ...named,
      tick: 100,
    });
  });

  test("for a late joiner, and for a recording that starts in a live game", async () => {
    const simulation = await loadSimulation(bundle);
    const early = await startRun(simulation);
    while (early.tick < 70) early.step(null);
    expect(await pairOf(bundle, { from: early.snapshot() }, {})).toMatchObject({
      ...named,
      tick: 100,
      run: "a",
    });
    const live = await record(bundle, { simulation, from: { tick: 70, state: early.state } });
    expect(await explain(live)).toMatchObject({ ...named, tick: 100 });
  });

  test("where replay restores a write from outside", async () => {
    const before = (run, tick) => tick === 70 && (run.state.units[0].x = 0.5);
    expect(await explain(await record(bundle, { states: "all", before }))).toMatchObject({
      ...named,
      tick: 100,
    });
  });

  test("but not where both have the same copies, and a write that the files miss parts them", async () => {
    const rolling = rollingBackAt(20);
    const before = (run, tick) => {
      rolling.before(run, tick);
      if (tick === 80) run.state.units[0].x++;
    };
    expect(await pairOf(bundle, rolling, { ...rolling, before })).toMatchObject({
      cause: "unreproduced",
      tick: 80,
    });
  });

  test("only in a notice, where it has done no harm", async () => {
    expect(await explain(await record(bundle))).toMatchObject({ cause: "none", notices: [STORE_A_KEY] });
    expect(await pairOf(bundle, { seed: 1 }, { seed: 2 })).toMatchObject({ cause: "seed" });
  });
});
