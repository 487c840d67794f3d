import { Bodies } from "matter-js";
import { defineSimulation, Fixed, Replay, SortedMap, startRecording, verifyReplay } from "retick";
import { describe, expect, test } from "vitest";
import { CONSOLE_LIMITS, ConsoleCapture } from "../console/capture.ts";
import { ConsoleLog } from "./console-log.ts";
import { LogRows } from "./log-rows.ts";

function setUp(limits = {}) {
  const log = new ConsoleLog();
  const capture = new ConsoleCapture((message) => log.add(message), { ...CONSOLE_LIMITS, ...limits });
  const rows = new LogRows(log);
  const page = (query = {}) =>
    rows.page({ filter: "", toggled: {}, window: { start: 0, count: 99 }, tick: 0, ...query });
  async function texts(query = {}) {
    capture.finish(0);
    return (await page(query)).rows.map((row) =>
      row.field
        ? `${row.field.path} = ${row.field.text}`
        : "  ".repeat(row.depth) + row.line.spans.map(({ text }) => text).join(""),
    );
  }
  const print = (method, ...values) => capture.print(method, values);
  return { log, capture, page, texts, print };
}

test.each([
  [["%d of %i, %f", 3.9, "-7.5px", "1.5"], "3 of -7, 1.5"],
  [["%d %d %d", {}, 5n, Fixed.fromNumber(2.5)], "NaN 5n 2"],
  [["%s has %o and %O", "Al", "axe", { hp: 1 }], 'Al has "axe" and {hp: 1}'],
  [["100%% %s %s", "%d"], "100% %d %s"],
  [["%s", "a", "b", [1]], "a b [1]"],
  [["50%d"], "50%d"],
  [[1, "%d", 2], "1 %d 2"],
  [["a\nb\u202ec"], "a ⏎ b\\u202ec"],
  [[new RangeError("far"), Symbol("s"), function walk() {}], "RangeError: far Symbol(s) function walk {}"],
  [[new Set([1]), new Date(0), Uint8Array.of(7)], "Set(1) {1} 1970-01-01T00:00:00.000Z Uint8Array(1) [7]"],
  [[new SortedMap().set("a", 1)], 'SortedMap(1) {"a" => 1}'],
])("formats case %#", async (values, text) => {
  const { print, texts } = setUp();
  print("log", ...values);
  expect(await texts()).toEqual([text]);
});

test("%c gives colours and emphasis, and nothing else", async () => {
  const { print, texts, page } = setUp();
  const refused = "background: url(x.png); color: var(--a); position: fixed; background-color: red url(x)";
  print("log", "%cA%cB%cC", "color: #F00; font-weight: 700; background: rgb(0, 0, 9)", refused, "", "D");
  await texts();
  expect((await page()).rows[0].line.spans).toEqual([
    { text: "A", style: { color: "#f00", bold: true, background: "rgb(0, 0, 9)" } },
    { text: "B", style: {} },
    { text: "C", style: {} },
    { text: " D" },
  ]);
});

test("assert prints only a failure, and count counts by label", async () => {
  const { print, texts } = setUp();
  print("assert", true, "sound");
  print("assert", 0, "hp is %d", -2);
  print("assert");
  for (const label of ["a", undefined, "a"]) print("count", label);
  print("countReset", "a");
  print("count", "a");
  expect(await texts()).toEqual([
    ...["Assertion failed: hp is -2", "Assertion failed"],
    ...["a: 1", "default: 1", "a: 2", "a: 1"],
  ]);
});

test("groups indent and fold, and a filter finds what is folded away", async () => {
  const { print, texts } = setUp();
  print("groupEnd");
  print("group", "turn %d", 1);
  print("groupCollapsed", "moves");
  print("log", "north");
  print("groupEnd");
  print("log", "done");
  print("groupEnd");
  print("log", "after");
  expect(await texts()).toEqual(["turn 1", "  moves", "  done", "after"]);
  expect(await texts({ toggled: { 1: [] } })).toEqual(["turn 1", "  moves", "    north", "  done", "after"]);
  expect(await texts({ toggled: { 0: [], 1: [] } })).toEqual(["turn 1", "after"]);
  expect(await texts({ filter: "north" })).toEqual(["north"]);
});

test("an object opens as it was when printed, with its class and its cycles", async () => {
  const { print, texts } = setUp();
  const unit = new (class Unit {
    hp = 3;
    self = this;
  })();
  print("log", "unit", unit);
  unit.hp = 0;
  const rows = await texts({ toggled: { 0: ["self"] } });
  expect(rows[0]).toMatch(/^unit Unit \{hp: 3/);
  expect([rows[1], rows[3]]).toEqual(["hp = 3", "self.hp = 3"]);
});

test("a physics library's body is searched to its depths", async () => {
  const { print, texts, page, log } = setUp();
  print("log", Bodies.rectangle(0, 0, 8, 8, { plugin: { game: { owner: "Zoë" } } }));
  print("log", Bodies.circle(0, 0, 4));
  expect(await texts({ filter: "-zoë" })).toHaveLength(1);
  expect((await page({ filter: "zoë" })).rows).toMatchObject([{ id: 0, match: 'plugin.game.owner: "Zoë"' }]);
  expect(log.cutCount).toBe(0);
});

test("a long text is searched to its end, and opens in parts", async () => {
  const { print, texts } = setUp();
  print("log", `${"x".repeat(5000)}\nneedle`);
  expect((await texts({ filter: "needle", toggled: { 0: [] } })).at(-1)).toBe('[50] = "needle"');
});

describe("printing does not change the run", () => {
  test("no code of a printed value is called", async () => {
    const { print, texts } = setUp();
    const called = [];
    const note = (name) => () => void called.push(name);
    const hooks = { toString: note("toString"), valueOf: note("valueOf"), toJSON: note("toJSON") };
    class Loud extends Map {
      get size() {
        return note("size")();
      }
      entries = note("entries");
    }
    const loud = Object.defineProperties(Object.create(hooks), {
      hp: { enumerable: true, get: note("hp") },
      id: { enumerable: true, get: note("id") },
      [Symbol.toStringTag]: { get: note("tag") },
    });
    const list = Object.defineProperty([loud], 1, { get: note("element") });
    const error = Object.defineProperty(new Error(), "message", { get: note("message") });
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    print("log", "%s %d %f %c", loud, loud, loud, loud, list, error, new Loud([[1, loud]]));
    print("count", loud);
    print("log", "kept", proxy);
    expect((await texts()).at(-1)).toBe("kept (an object that cannot be read)");
    expect(called).toEqual([]);
  });

  test("a run that prints between ambient reads still verifies, and each line has its tick", async () => {
    const { capture, print, page } = setUp();
    let isReplay = false;
    const code = defineSimulation({
      name: "printer",
      init: () => (isReplay && print("log", "init"), { sum: 0 }),
      step(state, { tick }) {
        if (isReplay) print("log", "at %d", tick, state, new Date(5));
        state.sum += Math.random() + Date.now() + Math.sin(tick);
      },
    });
    const run = await startRecording(code);
    for (let tick = 0; tick < 3; tick++) run.step();
    const replay = await Replay.open(await run.finish());
    isReplay = true;
    const result = await verifyReplay(replay, { code, onStep: ({ tick }) => capture.reachTick(tick) });
    expect(result).toMatchObject({ ok: true, verifiedTickCount: 3 });
    expect((await page()).rows.map(({ tick }) => tick)).toEqual([0, 1, 2, 3]);
  });
});

test("a second pass adds nothing, and the step that threw keeps its lines", async () => {
  const { capture, print, texts, page } = setUp();
  for (const threw of [true, false]) {
    for (const tick of [0, 1]) {
      print("count", `tick ${tick}`);
      capture.reachTick(tick);
    }
    if (threw) print("log", "last words");
  }
  expect(await texts()).toEqual(["tick 0: 1", "tick 1: 1", "last words"]);
  expect((await page()).rows.map(({ tick }) => tick)).toEqual([0, 1, 2]);
});

test("past its limits the log keeps less, and says so", async () => {
  const { print, texts, log } = setUp({
    messages: 3,
    valuesPerMessage: 6,
    valuesPerRun: 7,
    valuesAfterwards: 2,
  });
  const wide = Array.from({ length: 1000 }, (_, index) => index);
  print("log", { wide, name: "outer" });
  for (let count = 0; count < 50; count++) print("log", [1, 2, 3]);
  expect(await texts()).toEqual([
    '{wide: [0, 1, 2, "… 997 more"], name: "outer"}',
    "[1, 2, 3]",
    '[1, "… 2 more"]',
    "The log ends here, at its limit of 3 console calls.",
  ]);
  expect(log.cutCount).toBe(2);
});
