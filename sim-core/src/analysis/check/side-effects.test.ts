import { describe, expect, test } from "vitest";
import { check, explain, Player, verifyReplay } from "../../index.ts";
import { game, record } from "../testing/games.ts";

// The queue is made at its first use, and keeps its order from then on.
const LAZY_QUEUE = `const queueOf = (s) => (s.queue ??= s.jobs.filter((job) => job.isReady));
  const ready = (s, job) => { job.isReady = true; s.queue?.push(job); };
  const step = (s, { tick }) => {
    if (tick === 40) ready(s, s.jobs[1]);
    if (tick === 70) ready(s, s.jobs[0]);
    if (tick >= 80) queueOf(s)[0].work++;
  };
  const init = () => ({ jobs: [1, 2].map((id) => ({ id, isReady: false, work: 0 })) });`;

const LAZY_SAVE = `${LAZY_QUEUE}
  export default { init, step, inspect: (s) => s.jobs, load: (s) => s,
    save: (s) => ({ jobs: s.jobs, queue: queueOf(s) }), // here
  }`;

// It matters only if it is called between ticks 40 and 64, where no keyframe falls.
const SORTING_SAVE = `export default { init: () => ({ order: [1, 2], sum: 0 }), inspect: (s) => s.sum, load: (s) => s,
    step(s, { tick }) { if (tick === 41) s.order.reverse(); if (tick === 44) s.sum += s.order.shift(); },
    save: (s) => (s.order.sort(), s), // here
  }`;

describe("a `save` with a side effect", () => {
  test.each([{}, { hashEvery: 7 }, { keyframeEvery: 1000 }])("still replays, with %o", async (options) => {
    const replay = await record((await game(LAZY_SAVE)).bundle, options);
    expect(await verifyReplay(replay)).toMatchObject({ ok: true, notices: [] });
    expect((await explain(replay)).cause).toBe("none");
    expect((await Player.open(replay, { tick: 91 })).frame.shown.data[1].work).toBe(12);
  });

  test("still replays under rollback, which saves at each tick", async () => {
    const replay = await record((await game(SORTING_SAVE)).bundle, { rollback: true, keyframeEvery: 1000 });
    const notices = [expect.stringContaining("`save` changes the game")];
    expect(await verifyReplay(replay)).toMatchObject({ ok: true, notices });
    expect((await Player.open(replay, { tick: 50 })).frame).toMatchObject({ status: "verified", notices });
  });

  test("is named where two peers' keyframes fell on other ticks", async () => {
    const { bundle } = await game(SORTING_SAVE);
    const found = await explain(await record(bundle), await record(bundle, { keyframeEvery: 42 }));
    expect(found).toMatchObject({
      cause: "hidden-state",
      tick: 44,
      remedy: expect.stringContaining("must not change"),
    });
  });
});

test.each([
  ["a lazy getter in `save`", LAZY_SAVE, { tick: 80, paths: ["[id=1].work", "[id=2].work"] }],
  ["a `save` that sorts between keyframes", SORTING_SAVE, { tick: 44 }],
  [
    "a lazy getter in `inspect`",
    `${LAZY_QUEUE}
    export default { init, step, snapshots: false,
      inspect: (s) => ({ jobs: s.jobs, count: queueOf(s).length }), // here
    }`,
    { tick: 80 },
  ],
  [
    "a `save` that counts its calls",
    `export default { init: () => ({ saves: 0 }), step() {}, load: (s) => s,
      save: (s) => ({ saves: s.saves++ }), // here
    }`,
    { tick: 0 },
  ],
])("check finds %s", async (_, source, expected) => {
  const { bundle, here } = await game(source);
  expect((await check(bundle, { ticks: 100 })).findings).toMatchObject([
    { kind: "side-effect", source: here, ...expected },
  ]);
});
