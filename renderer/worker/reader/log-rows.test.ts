import { defineSimulation, Replay, startRecording } from "retick";
import { describe, expect, test } from "vitest";
import { EventLog } from "./event-log.ts";
import { InputLog } from "./input-log.ts";
import { LogRows } from "./log-rows.ts";

const QUERY = { filter: "", toggled: {}, window: { start: 0, count: 99 }, tick: 0 };

/** A run that emits each input as an event, and throws on the order "bad". */
async function record(inputs) {
  const run = await startRecording(
    defineSimulation({
      name: "echo",
      init: () => ({}),
      step(_state, ctx) {
        if (ctx.input?.order === "bad") throw new Error("bad order");
        ctx.emit("order", ctx.input);
      },
    }),
  );
  for (const input of inputs) {
    if (input?.order === "bad") expect(() => run.step(input)).toThrow();
    else run.step(input);
  }
  return Replay.open(await run.finish());
}

async function eventsOf(inputs) {
  const log = new EventLog();
  for await (const records of (await record(inputs)).records()) {
    for (const { marks } of records) marks.forEach((mark) => log.add(mark));
  }
  return new LogRows(log);
}

const names = ({ rows }) => rows.map((row) => (row.field ? `${row.tick} ${row.field.path}` : `${row.tick}`));
const deep = (word) => ({ pad: "x".repeat(300), a: { b: { c: [{ word }] } } });

describe("events", () => {
  test("every window is a slice of the whole list, with trees open among the entries", async () => {
    const rows = await eventsOf([{ a: { b: 1 }, c: 2 }, 5, { d: 3 }, { e: 4 }]);
    const query = { ...QUERY, toggled: { 0: ["a"], 2: [] }, tick: 3 };
    const all = ["1", "1 a", "1 a.b", "1 c", "2", "3", "3 d", "4"];
    expect(await rows.page(query)).toMatchObject({ total: 8, entryCount: 4, playheadIndex: 5 });
    for (let start = 0; start < all.length; start++) {
      expect(names(await rows.page({ ...query, window: { start, count: 3 } }))).toEqual(
        all.slice(start, start + 3),
      );
    }
  });

  test("the filter reads keys and values past the preview", async () => {
    const rows = await eventsOf([
      deep("Needle"),
      deep("hay"),
      `${"y".repeat(999)}needle`,
      new Map([["needle", 1]]),
    ]);
    const found = async (filter) => names(await rows.page({ ...QUERY, filter }));
    expect(await found("needle")).toEqual(["1", "3", "4"]);
    expect(await found("order word: -needle")).toEqual(["2"]);
    expect(await found("needle hay")).toEqual([]);
    expect((await rows.page({ ...QUERY, filter: "hay" })).rows[0].match).toBe('a.b.c[0].word: "hay"');
  });

  test("a page decodes only its own entries", async () => {
    const readIds = [];
    const read = (id) => (readIds.push(id), { text: "", value: [id], line: () => id });
    const rows = new LogRows({ count: 1e9, tickOf: (id) => id, read });
    await rows.page({ ...QUERY, toggled: { 7: [] }, window: { start: 501, count: 2 } });
    expect(readIds).toEqual([7, 500, 501]);
  });
});

describe("inputs", () => {
  test("the input that threw is the last row", async () => {
    const page = await new InputLog([
      await record([{ order: "go" }, { order: "go" }, { order: "bad" }]),
    ]).page(QUERY);
    expect(page.rows.map(({ tick, line }) => [tick, line.runs[0]])).toEqual([
      [1, { cells: ['"go"'], changed: true, threw: false }],
      [2, { cells: ['"go"'], changed: false, threw: false }],
      [3, { cells: ['"bad"'], changed: true, threw: true }],
    ]);
  });

  test("inputs that differ open side by side, and the filter reads both runs", async () => {
    const log = new InputLog([
      await record([{ n: 1 }, deep("hay")]),
      await record([{ n: 1 }, deep("needle"), 7]),
    ]);
    const page = await log.page({ ...QUERY, toggled: { 0: [], 1: [] } });
    expect(names(page)).toEqual(["1", "1 n", "2", "2 A", "2 B", "3"]);
    expect(page.rows.flatMap(({ line }) => line?.differs ?? [])).toEqual([false, true, false]);
    expect(names(await log.page({ ...QUERY, filter: "needle" }))).toEqual(["2"]);
    expect(names(await log.page({ ...QUERY, filter: "7" }))).toEqual(["3"]);
  });
});
