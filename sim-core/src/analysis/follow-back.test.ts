import { expect, test } from "vitest";
import { blame } from "../index.ts";
import { game, record } from "./testing/games.ts";

const blameOn = async (source, path, tick, options = {}) => {
  const { bundle, here } = await game(source);
  const replay = await record(bundle, { ticks: 90, ...options });
  return {
    here,
    ...(await blame(replay, path, tick)),
  };
};

/** All jobs look alike until one is hit at tick 10. The first one leaves at ticks 10, 40 and 70. */
const queue = (hitsFirst) => `export default {
  init: () => ({ teams: [{ jobs: [] }, { jobs: Array.from({ length: 8 }, () => ({ cost: 5 })) }] }),
  step({ teams }, { tick }) {
    const { jobs } = teams.at(-1);
    const job = jobs[5];
    if (tick % 30 === 10 && !${hitsFirst}) jobs.shift();
    if (tick === 10) job.cost = 4; // here
    if (tick % 30 === 10 && ${hitsFirst}) jobs.shift();
    if (tick === 50) teams.shift();
  },
};`;

test.each([true, false])(
  "blame keeps to an object when earlier ones go; written first: %s",
  async (hitsFirst) => {
    const { here, ...found } = await blameOn(queue(hitsFirst), "teams[0].jobs[2].cost", 80);
    expect(found).toMatchObject({ tick: 10, oldValue: 5, newValue: 4, source: here });
    expect(found.pathAtChange).toBe("teams[1].jobs[4].cost");
    expect(found.sentences[1]).toBe("Its object has moved since: at tick 10 it was teams[1].jobs[4].cost.");
  },
);

test("blame tells apart objects that look alike", async () => {
  const found = await blameOn(queue(true), "teams[0].jobs[3].cost", 80);
  expect(found).toMatchObject({ tick: 0, writer: "init", pathAtChange: "teams[1].jobs[6].cost" });
});

test.each([{}, { code: false, states: "all" }])(
  "blame goes by contents where all is copied: %j",
  async (options) => {
    const source = `export default {
    init: () => ({ shots: [] }),
    step: ({ shots }, { tick }) => ({ shots: [
      ...shots.filter(({ age }) => age < 20).map((shot) => ({ ...shot, age: shot.age + 1 })),
      ...(tick % 3 === 0 ? [{ age: 0, power: tick * tick }] : []),
    ] }),
  };`;
    const found = await blameOn(source, "shots[0].power", 80, options);
    expect(found).toMatchObject({
      tick: 60,
      oldText: "absent",
      newValue: 3600,
      pathAtChange: "shots[6].power",
    });
    expect(found.sentences[1]).toContain("judging by the contents");
  },
);

test("blame keeps to a node of a linked list", async () => {
  const source = `export default {
    init: () => ({ head: { mass: 1, next: null } }),
    step(state, { tick }) {
      if (tick === 15) state.head.mass = 7; // here
      if (tick % 10 === 0) state.head = { mass: 1, next: state.head };
    },
  };`;
  const { here, ...found } = await blameOn(source, "head.next.next.next.mass", 45);
  expect(found).toMatchObject({ tick: 15, source: here, pathAtChange: "head.mass" });
});

test("blame names the other paths to an object, and no pointer back to it", async () => {
  const source = `export default {
    init() {
      const stats = { armor: 1 };
      const world = { units: [] };
      world.units = [1, 2].map((id) => ({ id, world, stats, hp: 3 }));
      return { world };
    },
    step({ world }, { tick }) { if (tick === 5) world.units[1].stats.armor++; },
  };`;
  const found = await blameOn(source, "world.units[id=1].stats.armor", 9);
  expect(found.shared).toEqual({
    path: "world.units[id=1].stats",
    count: 1,
    otherPaths: ["world.units[id=2].stats"],
  });
  expect(found.sentences[1]).toContain(
    "world.units[id=1].stats is the same object as world.units[id=2].stats",
  );
  expect((await blameOn(source, "world.units[id=1].hp", 9)).shared).toBeUndefined();
});
