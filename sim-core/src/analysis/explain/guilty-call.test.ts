import { describe, expect, test } from "vitest";
import { explain } from "../../index.ts";
import { game, pairOf, record, withOtherMath } from "../testing/games.ts";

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

test("the remedy for a deliberate read is not the portable policy, which leaves it alone", async () => {
  const { bundle } = await game(`export default { ambient: "portable", init: () => ({ v: 0 }), step(s, ctx) {
    if (ctx.tick === 5) s.v = ctx.ambient("luck", () => Math.random());
  } }`);
  const { cause, remedy } = await pairOf(bundle, {}, {});
  expect([cause, remedy]).toEqual(["ambient", expect.stringContaining("send the value as input")]);
});
