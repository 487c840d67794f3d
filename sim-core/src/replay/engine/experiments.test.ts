import { describe, expect, test } from "vitest";
import { Insertions } from "../../instrument/insertions.ts";
import { rewrittenCode } from "../../instrument/rewritten-code.ts";
import { bundleOf, record } from "../testing/games.ts";
import { ReplayEngine } from "./engine.ts";
import { reproduce, startsOf } from "./reproduction.ts";

const gameWith = (options) => `let hidden = 0;
  const simulation = { name: "s", ${options} init: () => ({ sum: 0 }),
    step(state, { tick }) { globalThis.onTestStep?.(); state.sum += ${options ? "++hidden" : "tick"}; } };`;

let stepCount = 0;
globalThis.onTestStep = () => void stepCount++;

async function countSteps(work) {
  const before = stepCount;
  await work();
  return stepCount - before;
}

describe.each([
  ["checkpoints", "snapshots: false,"],
  ["keyframes", ""],
])("in a game that goes back by %s", (_, options) => {
  const open = async () =>
    new ReplayEngine((await record(bundleOf(gameWith(options)), 3000, { keyframeEvery: 100 })).replay);
  const sumAt = (tick) => (tick * (tick + 1)) / 2;

  test.each([true, false])(
    "an experiment leaves no trace, and the next is cheap (heap: %s)",
    async (heap) => {
      const engine = await open();
      await engine.experiment({ tick: 2950, heap }, async (lent) => {
        expect(lent.heap !== undefined).toBe(heap || options !== "");
        lent.run.machine.state.sum = -1;
        await engine.advance(lent.run, { to: 2960 });
        expect((await lent.rewind()).machine.state).toEqual({ sum: sumAt(2950) });
        lent.run.machine.state.sum = -1;
        await engine.experiment({ tick: 10, heap }, ({ run }) =>
          expect(run.machine.state.sum).toBe(sumAt(10)),
        );
        expect(lent.run.machine.state.sum).toBe(-1);
      });
      const steps = await countSteps(async () => {
        // Checkpoints fall by the time that steps take, but never on two ticks in a row.
        for (const tick of [2950, 1234, 1235])
          await engine.experiment({ tick, heap }, ({ run }) =>
            expect(run.machine.state.sum).toBe(sumAt(tick)),
          );
      });
      expect(steps).toBeGreaterThan(0);
      expect(steps).toBeLessThan(400);
    },
  );

  test("rewritten code has checkpoints of its own", async () => {
    const engine = await open();
    const seen = [];
    const rewrite = (bundle) => {
      const insertions = new Insertions();
      insertions.add(bundle.code.indexOf("state.sum +="), "retickSee(tick);");
      return rewrittenCode(bundle, insertions, { retickSee: (tick) => seen.push(tick) });
    };
    await engine.instrumented(rewrite).experiment({ tick: 2900 }, () => undefined);
    seen.length = 0;
    await engine.instrumented(rewrite).experiment({ tick: 1501 }, ({ run }) => {
      expect(run.machine.state.sum).toBe(sumAt(1501));
      return engine.advance(run, { to: 1502 });
    });
    expect(seen.at(-1)).toBe(1502);
    expect(seen.length).toBeLessThan(300);
  });
});

test("a tick of a game with no snapshots is run again from a checkpoint, unless the config is another", async () => {
  const engine = new ReplayEngine((await record(bundleOf(gameWith("snapshots: false,")), 3000)).replay);
  const reproduction = await reproduce(engine, 2900, {});
  const [from] = startsOf(reproduction);
  const stepsWith = (script) =>
    countSteps(async () =>
      expect(await engine.resultOf({ script, from, to: 2900 })).toBe(reproduction.result),
    );
  expect(await stepsWith(engine.script)).toBe(1);
  expect(await stepsWith({ ...engine.script, header: { ...engine.script.header, config: 1 } })).toBe(2900);
});
