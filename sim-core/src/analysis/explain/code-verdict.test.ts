import { describe, expect, test } from "vitest";
import { explain } from "../../index.ts";
import { game, record } from "../testing/games.ts";

const RULES = `export const FRICTION = 0.6;
export const TITLE = "sled";
export const TERRAIN = {
  ice: 9,
  snow: 4,
  rock: 1,
};
export const enum Boost { None = 0, Wax = 3 }`;

const GAME = `import { Boost, FRICTION, TERRAIN, TITLE } from "./rules.ts";
class Sled {
  speed = 10;
  x = 0;
  brake(tick: number) {
    if (tick >= 40) this.speed *= FRICTION;
  }
  slide(tick: number) {
    let step = 0;
    while (step < 3) {
      step++;
      if (tick < 20) continue;
      this.x += this.speed + (tick >= 60 ? TERRAIN.snow : 0) + (tick >= 80 ? Boost.Wax : 0);
    }
  }
}
const label = (tick: number) => TITLE + tick;
export default {
  classes: { Sled },
  init: () => ({ sled: new Sled() }),
  step({ sled }, { tick }) {
    label(tick);
    sled.brake(tick);
    sled.slide(tick);
  },
}`;

const edited = (text, edits) => edits.reduce((all, [old, now]) => all.replaceAll(old, now), text);
/** Changes that run in every tick, and do nothing to the state. */
const HARMLESS = [
  ['"sled"', '"luge"'],
  ["TITLE + tick", "tick + TITLE"],
  ["ice: 9", "ice: 8"],
  ["rock: 1", "rock: 2"],
];
const build = async (edits) => (await game(edited(GAME, edits), { "rules.ts": edited(RULES, edits) })).bundle;
const placesOf = ({ culprits }) =>
  culprits.filter(({ role }) => role === "change").map(({ file, line }) => `${file}:${line}`);

describe("between two builds", async () => {
  const old = await build([]);
  const a = await record(old);
  const against = async (edits) => explain(a, await record(await build([...HARMLESS, ...edits])));

  test("a constant in another file is shown as a diff, with two replays and with other code", async () => {
    const changed = await build([...HARMLESS, ["0.6", "0.61"]]);
    const b = await record(changed);
    for (const found of [
      await explain(a, b),
      await explain(a, undefined, { code: changed, runsOwnCode: true }),
    ]) {
      expect([found.cause, found.tick, placesOf(found)]).toEqual(["code", 40, ["rules.ts:1"]]);
      expect(found.culprits[0]).toMatchObject({
        proven: true,
        run: "b",
        hunk: { firstLineA: 1, firstLineB: 1 },
      });
      expect(found.culprits[0].hunk.lines).toEqual(
        expect.arrayContaining(["-export const FRICTION = 0.6;", "+export const FRICTION = 0.61;"]),
      );
    }
  });

  test.each([
    ["one row of a table whose neighbours changed too", [["snow: 4", "snow: 5"]], ["rules.ts:5"]],
    ["an enum that the compiler copies", [["Wax = 3", "Wax = 7"]], ["rules.ts:8", "game.ts:13"]],
    [
      "a comparison, beside a renaming that its line takes part in",
      [
        ["FRICTION", "DRAG"],
        ["tick >= 40", "tick > 40"],
      ],
      ["game.ts:6"],
    ],
    [
      "two calls that swapped places",
      [["sled.brake(tick);\n    sled.slide(tick);", "sled.slide(tick);\n    sled.brake(tick);"]],
      [expect.stringMatching(/game.ts:2[34]/), expect.stringMatching(/game.ts:2[34]/)],
    ],
    [
      "a block that is put under a condition",
      [["sled.brake(tick);", "if (tick % 2) {\n      sled.brake(tick);\n    }"]],
      ["game.ts:23"],
    ],
    [
      "a change beside a counter that moved, so that half of the move loops for ever",
      [
        [
          "      step++;\n      if (tick < 20) continue;",
          "      if (tick < 0) break;\n      if (step++, tick < 21) continue;",
        ],
      ],
      expect.arrayContaining(["game.ts:12"]),
    ],
    ["a new line that throws", [["label(tick);", "if (tick === 9) throw new Error('no');"]], ["game.ts:22"]],
  ])("%s", async (_, edits, places) => {
    expect(placesOf(await against(edits))).toEqual(places);
  });

  test("where the replay's own code may not run, the changed lines that the tick uses are suspects", async () => {
    const found = await explain(a, undefined, {
      code: await build([
        ["0.6", "0.61"],
        ["snow: 4", "snow: 5"],
      ]),
    });
    expect([found.cause, placesOf(found), found.culprits[0].proven]).toEqual([
      "unknown",
      ["rules.ts:1"],
      false,
    ]);
  });

  test("a removed line is named in the build that has it", async () => {
    const found = await against([["    sled.brake(tick);\n", ""]]);
    expect(found.culprits[0]).toMatchObject({ file: "game.ts", line: 23, run: "a", role: "change" });
  });

  test("it holds with no snapshots, and where the old build is the one that joined late", async () => {
    const unsaved = ["classes: { Sled }", "snapshots: false"];
    const [before, after] = [
      await build([unsaved]),
      await build([unsaved, ...HARMLESS, ["snow: 4", "snow: 5"]]),
    ];
    expect(placesOf(await explain(await record(before), await record(after)))).toEqual(["rules.ts:5"]);

    const late = await record(old, { from: await a.recordedState(32) });
    const found = await explain(late, await record(await build([...HARMLESS, ["0.6", "0.61"]])));
    expect(placesOf(found)).toEqual(["rules.ts:1"]);
  });
});
