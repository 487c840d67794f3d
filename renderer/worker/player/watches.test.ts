import fc from "fast-check";
import { find, loadSimulation, Replay, startRecording } from "retick";
import { expect, test, vi } from "vitest";
import { game } from "../../../sim-core/src/analysis/testing/games.ts";
import { findTick, plot } from "../jobs/queries.ts";
import { startPlayer, view } from "./player-methods.ts";

const page = vi.hoisted(() => ({ bytes: new Uint8Array() }));
vi.mock("../serve.ts", () => ({
  readFromPage: async ({ byteOffset, byteLength }) => page.bytes.slice(byteOffset, byteOffset + byteLength),
  nowMs: () => 0,
  whenIdle: (work) => work({ onProgress: () => undefined }),
}));

const LAST_TICK = 36;
const START_TICK = 9;

const gameWith = (unit: string, keys = "") =>
  game(`import { Random, SortedMap } from "retick";
  let now = 0, calls = 0;
  const seen = new Map();
  class Unit {
    constructor(id, hp) { this.id = id; this.hp = hp; }
    get alive() { return this.hp > 0; }
    get power() { return (this.cached ??= this.hp * 2); }
    get age() { return now + this.id; }
    get first() { if (!seen.has(this.id)) seen.set(this.id, this.hp); return seen.get(this.id); }
    serial() { return ++calls; }
    luck() { return Math.random(); }
    hit(dice) { return (this.hp -= 1 + dice.nextInt(6)); }
  }
  const unit = ${unit};
  const parts = (state) => ({ ...state, units: [...state.units] });
  export default {
    init: () => ({ units: [unit(1, 9), unit(2, 40), unit(3, 20)], dice: new Random(5), ranks: new SortedMap(), tick: -1 }),
    step(state, { tick, input, emit }) {
      now = tick;
      state.tick -= 2;
      state.units[tick % state.units.length].hp -= input.damage + state.dice.nextInt(2);
      state.ranks.set(tick % 7, tick);
      if (tick === 25) state.units.splice(1, 1);
      if (tick % 5 === 0) emit("wave");
    },
    ${keys}
  }`);

const INSTANCE = "(id, hp) => new Unit(id, hp)";
const GAMES = {
  "plain objects": await gameWith("(id, hp) => ({ id, hp })"),
  classes: await gameWith(INSTANCE, "classes: { Unit }"),
  "save and load": await gameWith(INSTANCE, "classes: { Unit }, save: parts, load: parts"),
  inspect: await gameWith(INSTANCE, "classes: { Unit }, inspect: parts"),
  "no snapshots": await gameWith(INSTANCE, "classes: { Unit }, inspect: parts, snapshots: false"),
};

/** Each expression with its true value, which is worked out from the recorded game without writing to it. */
const OF_THE_RECORD = {
  $tick: (_, tick) => tick,
  "events.length": (_, tick) => Number(tick > 0 && tick % 5 === 0),
};
const OF_DATA = {
  tick: (state) => state.tick,
  "units[id=2].hp": ({ units }) => units.find(({ id }) => id === 2)?.hp,
  "units[id=2].hp * 2": ({ units }) => (units.length === 3 ? units[1].hp * 2 : undefined),
  "units.sort((a, b) => b.id - a.id)[0].id": () => 3,
  "units[0].id": () => 1,
  "units.pop().hp": ({ units }) => units.at(-1).hp,
  "dice.nextInt(100)": ({ dice }) => dice.clone().nextInt(100),
  "ranks.last()?.[1] ?? ranks.size": ({ ranks }) => ranks.last()?.[1] ?? 0,
  "units.filter(({ hp: tick }) => tick > 5).length": ({ units }) => units.filter(({ hp }) => hp > 5).length,
};
const OF_CLASSES = {
  "units.filter((u) => u.alive).length": ({ units }) => units.filter(({ hp }) => hp > 0).length,
  "units[0].power": ({ units }) => units[0].hp * 2,
  "units[0].first": ({ units }) => units[0].hp,
  "units[0].age": (_, tick, firstTick) => (tick === firstTick ? 0 : tick) + 1,
  "units[0].serial() + units[1].serial()": () => 3,
  "Math.floor(units[0].luck() + 1)": () => 1,
  "units[0].hit(dice)": ({ units, dice }) => units[0].hp - 1 - dice.clone().nextInt(6),
};
const TRUTHS = { ...OF_THE_RECORD, ...OF_DATA, ...OF_CLASSES };

async function recordWithTruths(bundle, { startsLate, rollsBack, hasCode, ...options }) {
  const inputAt = (tick) => ({ damage: tick % 3 });
  let from;
  if (startsLate) {
    const earlier = await startRecording(await loadSimulation(bundle));
    while (earlier.tick < START_TICK) earlier.step(inputAt(earlier.tick + 1));
    from = earlier.snapshot();
  }
  const code = hasCode ? undefined : false;
  const run = await startRecording(await loadSimulation(bundle), {
    ...options,
    from,
    code,
    rollback: rollsBack,
  });
  const firstTick = run.tick;
  const truths = new Map();
  for (;;) {
    const entries = Object.entries(TRUTHS).map(([text, truth]) => [
      text,
      truth(run.state, run.tick, firstTick),
    ]);
    truths.set(run.tick, Object.fromEntries(entries));
    if (run.tick === LAST_TICK) break;
    if (rollsBack && run.tick === 20) {
      for (let count = 0; count < 3; count++) run.step({ damage: 50 });
      run.rollback(20);
    }
    run.step(inputAt(run.tick + 1));
  }
  return { bytes: await run.finish(), truths };
}

const context = (send?) => ({ signal: { aborted: false }, onProgress: () => undefined, send });
const NO_TREE = { expanded: [], window: { start: 0, count: 0 } };

async function plotted(replay, expression, ticks) {
  const samples = new Map();
  await plot(
    { replay, expression },
    context(({ ticks = [], values }) => ticks.forEach((tick, at) => samples.set(tick, values[at]))),
  );
  let held = null;
  return ticks.map((tick) => (held = samples.has(tick) ? samples.get(tick) : held));
}

const recordings = fc.record({
  keyframeEvery: fc.integer({ min: 4, max: 30 }),
  hashEvery: fc.constantFrom(1, 7),
  states: fc.constantFrom("keyframes", "keyframes", "all"),
  startsLate: fc.boolean(),
  rollsBack: fc.boolean(),
  hasCode: fc.constantFrom(true, true, false),
});

test.each(Object.entries(GAMES))(
  "a watch, its plot and find give the true value at every tick: %s",
  (name, { bundle }) =>
    fc.assert(
      fc.asyncProperty(recordings, fc.gen(), async (options, draw) => {
        if (name === "no snapshots") options = { ...options, startsLate: false, rollsBack: false };
        const { bytes, truths } = await recordWithTruths(bundle, options);
        const [file, replay] = [
          await Replay.open((page.bytes = bytes)),
          { sourceId: crypto.randomUUID(), size: bytes.length },
        ];
        const ticks = [...truths.keys()];
        const shuffled = (list) => draw(fc.shuffledSubarray, list, { minLength: list.length });
        const usesClasses = options.hasCode && name !== "plain objects";
        const watches = shuffled(
          Object.keys({ ...OF_THE_RECORD, ...OF_DATA, ...(usesClasses && OF_CLASSES) }),
        );
        const tickRead = (text, tick) =>
          options.hasCode || text in OF_THE_RECORD ? tick : file.recordedTickAtOrBefore(tick);

        await startPlayer({ replay, useCode: true });
        for (const tick of [...shuffled(ticks), ...ticks.toReversed()]) {
          const shown = await view(
            { tick, watches, tree: NO_TREE, skipFrame: false, withSnapshot: false },
            context(),
          );
          expect(shown.frame.status).not.toBe("mismatch");
          expect(shown.frame.notices.filter((notice) => !notice.startsWith("Without code"))).toEqual([]);
          expect(shown.watches).toEqual(
            watches.map((expression) => {
              const at = tickRead(expression, tick);
              const text = String(truths.get(at)[expression] ?? "absent");
              return { expression, text, earlierTick: at === tick ? undefined : at };
            }),
          );
        }

        for (const text of watches) {
          const values = ticks.map((tick) =>
            tickRead(text, tick) === tick ? (truths.get(tick)[text] ?? null) : null,
          );
          const lastRead = values.findLastIndex((_, at) => tickRead(text, ticks[at]) === ticks[at]);
          expect(await plotted(replay, text, ticks.slice(0, lastRead + 1)), text).toEqual(
            values.slice(0, lastRead + 1),
          );

          const wanted = draw(fc.constantFrom, ...values.filter((value) => value !== null));
          const expression = `(${text}) === ${wanted}`;
          const matching = ticks.filter((_, at) => values[at] === wanted);
          expect(
            (await find(file, expression)).map(({ tick }) => tick),
            text,
          ).toEqual(matching);
          const before = matching.findLast((tick) => tick < LAST_TICK);
          const until = await findTick({ replay, expression, tick: LAST_TICK, backward: true }, context());
          expect(until.tick, text).toBe(before);
        }
      }),
      { numRuns: 6, endOnFailure: true },
    ),
);
