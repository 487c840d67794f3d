import { expect, test } from "vitest";
import { loggedKey } from "./log-lines.ts";
import { settle, TestSession } from "./testing/test-session.ts";

const LOG = { file: "game.ts", line: 4, lineText: "hp--;", expression: "hp", condition: "" };
const batchOf = (...ticks) => ({
  messages: ticks.map((tick) => ({ tick })),
  numbers: ticks.map((tick) => -tick),
});

test("a log line begins at the playhead, sorts its batches, and comes back with the game's next run", async () => {
  const app = new TestSession();
  const { logLines, notes } = app.session;
  app.handlers.logLine = (_, { onPartial }) => {
    for (const batch of [batchOf(50, 50, 60), batchOf(10), batchOf(90), batchOf(20, 30)]) onPartial(batch);
    return { line: 4, sentences: [], isCut: false };
  };
  await app.open(["a"], { tick: 55 });
  expect(await logLines.add(LOG)).toBeUndefined();
  expect(app.callsOf("logLine")[0].args.tick).toBe(55);
  const { ticks, numbers } = logLines.state[loggedKey(app.run("a"), LOG)];
  expect([ticks, numbers.map(Math.abs)]).toEqual(Array(2).fill([10, 20, 30, 50, 50, 60, 90]));

  await app.session.runs.closeAll();
  expect(logLines.state).toEqual({});
  await app.open(["b"]);
  notes.setLogLine({ ...LOG, plotted: true });
  await settle();
  expect(app.callsOf("logLine").map(({ names }) => names)).toEqual([["a"], ["b"]]);
  expect(app.settings.get("game game")).toMatchObject({ logLines: [{ ...LOG, plotted: true }] });
});

test("one that is refused is not kept, and removing one ends its work", async () => {
  const app = new TestSession();
  const { logLines, notes } = app.session;
  app.handlers.logLine = () => Promise.reject(new Error("`hp` is not in scope."));
  await app.open(["a"]);
  expect(await logLines.add(LOG)).toBe("`hp` is not in scope.");
  expect(notes.state.logLines).toEqual([]);

  const workerCount = app.liveWorkers.size;
  app.hold("logLine");
  void logLines.add(LOG);
  await settle();
  expect(app.liveWorkers.size).toBe(workerCount + 1);
  notes.removeLogLine(LOG);
  await settle();
  expect([app.liveWorkers.size, logLines.state]).toEqual([workerCount, {}]);
});
