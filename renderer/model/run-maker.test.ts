import { expect, test } from "vitest";
import { settle, TestSession } from "./testing/test-session.ts";

const RANGE = { firstTick: 5, lastTick: 5 };
const codeOfB = (app: TestSession) => app.session.runs.shown[1].info.identity;

async function watching() {
  const app = new TestSession();
  await app.open(["a"]);
  await app.session.maker.runOnFile();
  await app.saveSimulation({ code: "first" });
  app.session.selection.activate(1);
  return app;
}

test("each save replaces the last one's run without a question", async () => {
  const app = await watching();
  await app.saveSimulation({ code: "second" });
  expect([app.openNames, codeOfB(app)]).toEqual([["a", "a-on-game.replay"], "second"]);
  expect(app.session.selection.state.runIndex).toBe(1);
});

test.each([
  [false, ["a", "b"]],
  [true, ["a", "a-on-game.replay"]],
])("a pair stays on the screen only if it needs the file's code: hasCode %s", async (hasCode, shown) => {
  const app = new TestSession();
  const { describe } = app.handlers;
  app.handlers.describe = async (args, about) => ({
    ...(await describe(args, about)),
    hasCode: hasCode || !["a", "b"].includes(about.names[0]),
  });
  app.handlers.borrowCode = ({ others }) => ({ lenderId: others[0].replay.sourceId, isSameBuild: false });
  await app.open(["a", "b"]);
  await app.session.maker.runOnFile();
  for (const code of ["first", "second"]) {
    await app.saveSimulation({ code });
    const runs = app.session.runs.shown;
    const lenderId = hasCode ? undefined : app.run("a-on-game.replay").id;
    expect(runs.map(({ name }) => name)).toEqual(shown);
    expect(runs.map(({ source }) => source.ref.borrowed?.lenderId)).toEqual([lenderId, lenderId]);
    expect(app.openNames).toEqual(["a", "b", "a-on-game.replay"]);
  }
});

test("a failed save is named until the next save, or until the watching ends", async () => {
  const app = await watching();
  await app.saveSimulation({ error: "Unexpected end." });
  expect([app.toasts, codeOfB(app)]).toEqual([["game.ts: Unexpected end."], "first"]);
  await app.saveSimulation({ code: "second" });
  expect(app.toasts).toEqual([]);
  await app.saveSimulation({ error: "Unexpected end." });
  await app.session.runs.close(app.run("a").id);
  expect([app.toasts, app.isWatching, app.session.maker.state.watched]).toEqual([[], false, undefined]);
});

test.each(["branch", "until"] as const)(
  "saves wait while the %s dialog is open, and the last wins",
  async (id) => {
    const app = await watching();
    const { dialogs, selection, maker } = app.session;
    dialogs.open(id, selection.activeRun);
    await app.saveSimulation({ code: "second" });
    await app.saveSimulation({ code: "third" });
    expect([dialogs.state.dialog, codeOfB(app), maker.state.watched?.status]).toEqual([
      id,
      "first",
      "waiting",
    ]);
    dialogs.close();
    await settle(1000);
    expect([codeOfB(app), maker.state.watched?.status, app.liveWorkers.size]).toEqual([
      "third",
      "watching",
      5,
    ]);
  },
);

test("a branch goes through in spite of a save, and ends the watching", async () => {
  const app = await watching();
  const { dialogs, selection, maker } = app.session;
  const run = selection.activeRun;
  dialogs.open("branch", run);
  const release = app.hold("branch");
  const branched = dialogs.submit(() => maker.branch(run, RANGE, "{}", new AbortController().signal));
  await app.saveSimulation({ code: "second" });
  await release();
  await app.saveSimulation({ code: "third" });
  dialogs.answer(run, true);
  await settle(1000);
  expect([(await branched).state, codeOfB(app), app.isWatching]).toEqual(["done", "branch", false]);
  expect([dialogs.isBusy, app.liveWorkers.size]).toEqual([false, 5]);
});

test("a save leaves a question open, and goes on after Cancel", async () => {
  const app = await watching();
  const { runs, dialogs } = app.session;
  const run = runs.shown[1];
  void runs.close(run.id);
  await app.saveSimulation({ code: "second" });
  expect([dialogs.state.unsavedRun?.id, codeOfB(app)]).toEqual([run.id, "first"]);
  dialogs.answer(run, false);
  await settle();
  expect([codeOfB(app), app.isWatching]).toEqual(["second", true]);
});

test.each([
  [true, "second", true],
  [false, "branch", false],
])(
  "a save leaves the watch's own question open, which is answered %s",
  async (mayClose, code, isWatching) => {
    const app = new TestSession();
    const { runs, dialogs, maker } = app.session;
    await app.open(["a"]);
    await maker.branch(runs.shown[0], RANGE, "{}", new AbortController().signal);
    await maker.runOnFile();
    await app.saveSimulation({ code: "first" });
    await app.saveSimulation({ code: "second" });
    dialogs.answer(runs.shown[1], mayClose);
    await settle();
    expect([codeOfB(app), app.isWatching, dialogs.isBusy]).toEqual([code, isWatching, false]);
  },
);

test("a save waits for a search of the run that it would replace", async () => {
  const app = await watching();
  app.handlers.findChange = () => ({ tick: 42, isComplete: true, sentences: [] });
  const release = app.hold("findChange");
  void app.session.queries.goToChange("hp", false);
  await app.saveSimulation({ code: "second" });
  expect(codeOfB(app)).toBe("first");
  await release();
  expect([app.session.playback.tick, codeOfB(app)]).toEqual([42, "second"]);
});

test("a save waits for an export", async () => {
  const app = await watching();
  app.handlers.exportDiff = () => ({ text: "", differing: [], tick: 0, changeCount: 0 });
  const release = app.hold("exportDiff");
  void app.session.diff.export();
  await app.saveSimulation({ code: "second" });
  await release();
  expect([[...app.savedFiles.keys()], codeOfB(app)]).toEqual([["a-diff.html"], "second"]);
});
