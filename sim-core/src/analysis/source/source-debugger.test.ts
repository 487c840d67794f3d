import { expect, test, vi } from "vitest";
import { bundleExample } from "../../../../scripts/samples/examples.ts";
import { logLine, SourceDebugger } from "../../index.ts";
import { Resimulation } from "../../replay/engine/resimulation.ts";
import { game, record } from "../testing/games.ts";
import { sourceFilesOf, sourceLinesOf } from "./files.ts";

const sourceWith = (hooks) => `function hurt(unit, damage) {
  const before = unit.hp;
  unit.hp -= damage; // here
  const after = unit.hp;
}
export default {
  ${hooks}
  init: () => ({ units: [{ id: 1, hp: 900 }, { id: 2, hp: 900 }] }),
  step(state, { tick }) {
    if (tick % 100 === 0) for (const unit of state.units) hurt(unit, unit.id);
    outer: for (let turn = 0; turn < 3; turn++)
      if (turn === 1) continue outer
      else state.turn = turn
  },
};`;

test.each([
  ["keyframes", ""],
  ["checkpoints", "snapshots: false,"],
])("counts, ticks and hits, by %s", async (_, hooks) => {
  const { bundle, here } = await game(sourceWith(hooks));
  const source = new SourceDebugger(await record(bundle, { ticks: 2050 }));
  const countsAt = async (tick) =>
    Object.fromEntries(
      (await source.countHits("game.ts", tick)).lines.map(({ line, counts }) => [line, counts]),
    );
  expect(await countsAt(2000)).toMatchObject({
    1: [2],
    3: [2],
    8: [0],
    9: [1],
    10: [1, 1, 2],
    12: [3, 1],
    13: [2],
  });
  const step = vi.spyOn(Resimulation.prototype, "step");
  expect(await countsAt(1999)).toMatchObject({ 3: [0], 10: [1, 0, 0] });
  expect(await source.findTick(here, 2000, { backward: true })).toEqual({ tick: 1900, sentences: [] });
  expect(await source.hitAt(here, 1900, 1)).toEqual({
    ...{ status: "verified", count: 2, index: 1, sentences: [] },
    stack: [
      { file: "game.ts", line: 3, column: 3, functionName: "hurt" },
      expect.objectContaining({ file: "game.ts", line: 10, functionName: "step" }),
    ],
    locals: { unit: { id: 2, hp: 864 }, damage: 2, before: 864 },
  });
  expect(step.mock.calls.length).toBeLessThan(1500);
  step.mockRestore();

  expect(await countsAt(0)).toMatchObject({ 6: [1], 8: [1], 9: [0] });
  const weak = { ...here, condition: "unit.hp < 890" };
  expect((await source.findTick(weak, 0)).tick).toBe(700);
  expect((await source.findTick(weak, 700, { backward: true })).tick).toBeUndefined();
  expect((await source.findTick(here, 2000)).tick).toBeUndefined();
  expect(await source.hitAt(weak, 700, 5)).toMatchObject({ count: 1, index: 0, locals: { damage: 2 } });
  expect(await source.hitAt(here, 701, 0)).toMatchObject({ count: 0, stack: [], locals: {} });
  expect((await source.findTick({ ...here, condition: "unit.hp-- < 890" }, 0)).tick).toBe(700);
  expect(await source.findTick({ ...here, condition: "unit.armour.worn" }, 1900)).toEqual({
    sentences: [expect.stringContaining("The condition threw at 2 hits, first in tick 2000")],
  });
  await expect(source.findTick({ ...here, condition: "damage = 2" }, 0)).rejects.toThrow(
    "To compare, use ===",
  );
});

test("what the modules keep outside the state is as the run had it, though a keyframe would match", async () => {
  const { bundle, here } = await game(`const seen = [];
    export default { init: () => ({ n: 0 }), step(state) {
      const count = seen.push(1);
      state.n++; // here
    } };`);
  const replay = await record(bundle);
  expect((await new SourceDebugger(replay).hitAt(here, 140, 0)).locals.count).toBe(140);
  const { hits } = await logLine(replay, here, "count", { around: 140 });
  expect(hits.every(({ tick, value }) => value === tick)).toBe(true);
});

test.each([
  [
    "planck.ts",
    "Body.ts",
    "this.m_linearVelocity.addMul(this.m_invMass, impulse)",
    "[impulse.y > 5, this.getPosition().x < 20]",
  ],
  [
    "matter.ts",
    "matter.js",
    "body.anglePrev = body.angle - velocity * timeScale",
    "[Math.abs(velocity) < 9, body.parts.length > 0]",
  ],
])(
  "a line inside the library of %s",
  async (example, name, text, expression) => {
    const bundle = await bundleExample(example);
    const file = sourceFilesOf(bundle).find((file) => file.endsWith(`/${name}`));
    const place = { file, line: sourceLinesOf(bundle, file).findIndex((line) => line.includes(text)) + 1 };
    let running;
    const replay = await record(bundle, {
      ticks: 31,
      before: (run) => (running = run),
      input: () => running.botInput(),
    });
    const { hits, sentences } = await logLine(replay, place, expression);
    expect([sentences, hits.at(-1).value]).toEqual([[], [true, true]]);
    const { status, stack } = await new SourceDebugger(replay).hitAt(place, hits.at(-1).tick, 0);
    expect([status, stack[0].file, stack.at(-1).file]).toEqual(["verified", file, example]);
  },
  60_000,
);

test("an import from a CommonJS package has its name in the source", async () => {
  const { bundle, here } = await game(
    `import tools, { twice as double } from "./node_modules/tools/index.js";
    export default { init: () => ({ n: 1 }), step(state) {
      state.n = double(state.n) + tools.offset; // here
    } };`,
    { "node_modules/tools/index.js": "module.exports = { offset: 1, twice: (n) => 2 * n };" },
  );
  const { hits } = await logLine(await record(bundle, { ticks: 2 }), here, "[double(state.n), tools.offset]");
  expect(hits.map(({ value }) => value)).toEqual([
    [2, 1],
    [6, 1],
  ]);
});
