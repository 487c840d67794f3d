import { expect, test } from "vitest";
import { infoOf, settle, TestSession } from "./testing/test-session.ts";

const RANGE = { firstTick: 5, lastTick: 5 };
const PEERS = Array.from({ length: 64 }, (_, index) => `p${index}`);

async function withBranch() {
  const app = new TestSession();
  await app.open(["a"]);
  await app.session.maker.branch(app.session.runs.shown[0], RANGE, "{}", new AbortController().signal);
  return app;
}

test("64 files open, and only the two that are shown hold workers", async () => {
  const app = new TestSession();
  await app.open(PEERS);
  expect(app.openNames).toEqual(PEERS);
  expect(app.session.runs.state.all.map((run) => run.info.identity)).toEqual(PEERS);
  expect(app.shownNames).toEqual(["p0", "p1"]);
  await settle(1000);
  // A player and a reader for each, and the diff's.
  expect(app.liveWorkers.size).toBe(5);

  await app.session.runs.closeAll();
  expect([app.liveWorkers.size, app.openFiles.size]).toEqual([0, 0]);
});

test("any two are compared, under the same playhead and selection", async () => {
  const app = new TestSession();
  const { runs, playback, selection, views, scans } = app.session;
  await app.open(PEERS, { tick: 40 });
  selection.select("hp");
  await runs.show([app.run("p40").id, app.run("p7").id]);
  await settle(1000);
  expect(app.shownNames).toEqual(["p40", "p7"]);
  expect(app.callsOf("compare").at(-1)?.names).toEqual(["p40", "p7"]);
  expect([playback.tick, selection.state.path]).toEqual([40, "hp"]);
  expect(runs.shown.map((run) => views.of(run)?.frame.tick)).toEqual([40, 40]);
  expect(Object.keys(scans.state)).toEqual(runs.shown.map((run) => run.id));
  expect([app.liveWorkers.size, app.openFiles.size]).toEqual([5, 64]);

  await runs.showAt(1, app.run("p0").id);
  expect(app.shownNames).toEqual(["p40", "p0"]);
  await runs.showAt(0, app.run("p0").id);
  expect(app.shownNames).toEqual(["p0", "p40"]);
});

test("a file that opens beside the others closes none, and a closed run makes room for the next", async () => {
  const app = new TestSession();
  await app.open(["a", "b"]);
  await app.open(["c"], { beside: true });
  expect([app.openNames, app.shownNames]).toEqual([
    ["a", "b", "c"],
    ["a", "c"],
  ]);
  await app.session.runs.close(app.run("c").id);
  expect(app.shownNames).toEqual(["a", "b"]);
  await app.open(["d"]);
  expect([...app.openFiles]).toEqual(["d"]);
});

test("every file that does not open is named, and the others open", async () => {
  const app = new TestSession();
  app.handlers.describe = (_, { names: [name] }) => {
    if (name.startsWith("bad")) throw new Error("Not a replay.");
    return infoOf(name);
  };
  const files = app.files("bad1", "a", "bad2", "bad3", "b", "bad4");
  await app.session.runs.open([...files, { name: "gone", error: "No such file." }]);
  expect(app.shownNames).toEqual(["a", "b"]);
  expect(app.toasts.join("\n").split("\n")).toEqual([
    "gone: No such file.",
    ...[1, 2, 3, 4].map((index) => `bad${index}: Not a replay.`),
  ]);

  await app.open(["bad5"]);
  expect([app.shownNames, [...app.openFiles]]).toEqual([
    ["a", "b"],
    ["a", "b"],
  ]);
});

test("a run whose file has gone since it was opened is named, and another is shown", async () => {
  const app = new TestSession();
  await app.open(["a", "b", "c.replay"]);
  app.handlers.describe = () => Promise.reject(new Error("The file has changed."));
  await app.session.runs.showAt(1, app.run("c.replay").id);
  expect(app.shownNames).toEqual(["a", "b"]);
  expect(app.toasts).toEqual(["c.replay: The file has changed."]);
});

test("changes that overlap are all made", async () => {
  const app = new TestSession();
  await app.open(["a", "b", "c"]);
  const { runs } = app.session;
  await Promise.all([
    runs.close(app.run("b").id),
    runs.open(app.files("d"), { beside: true }),
    runs.open(app.files("e"), { beside: true }),
  ]);
  expect([app.openNames, app.shownNames]).toEqual([
    ["a", "c", "d", "e"],
    ["a", "e"],
  ]);
});

test("the active run stays active wherever it is shown", async () => {
  const app = new TestSession();
  const { runs, selection } = app.session;
  await app.open(["a", "b"]);
  selection.activate(1);
  await runs.swap();
  expect(selection.activeRun.name).toBe("b");
  await runs.close(app.run("b").id);
  expect([selection.activeRun.name, selection.state.runIndex]).toEqual(["a", 0]);
});

test("an unsaved run is asked about even off the screen, and keeping it frees what would have opened", async () => {
  const app = await withBranch();
  const { dialogs } = app.session;
  await app.open(["b"], { beside: true });
  expect([app.shownNames, dialogs.isOpen]).toEqual([["a", "b"], false]);

  await app.open(["c"]);
  expect(dialogs.state.unsavedRun?.name).toBe("a-branch-5.replay");
  dialogs.answer(dialogs.state.unsavedRun!, false);
  await settle(1000);
  expect(app.openNames).toEqual(["a", "a-branch-5.replay", "b"]);
  expect([[...app.openFiles], app.liveWorkers.size]).toEqual([["a", "b"], 5]);
});

test("a saved run closes without a question", async () => {
  const app = await withBranch();
  const { runs } = app.session;
  await runs.save(runs.shown[1]);
  expect(new TextDecoder().decode(app.savedFiles.get("a-branch-5.replay"))).toBe("branch");
  expect(await runs.closeAll()).toBe(true);
});

test("a later change withdraws the question, and an answer about another run gives up none", async () => {
  const app = await withBranch();
  const { runs, dialogs } = app.session;
  const closed = runs.closeAll();
  await settle();
  dialogs.answer(app.run("a"), true);
  await runs.swap();
  expect([await closed, dialogs.isBusy]).toEqual([false, false]);
  expect(app.shownNames).toEqual(["a-branch-5.replay", "a"]);
});
