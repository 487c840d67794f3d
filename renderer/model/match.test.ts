import { expect, test } from "vitest";
import { valueOf } from "./jobs.ts";
import { groupingOf, settle, TestSession } from "./testing/test-session.ts";

const PEERS = ["p0", "p1", "p2", "p3", "p4"];

const splitOf = (run: number, earliestTick: number, tick: number) => ({
  ...{ tick, earliestTick, runs: [run], others: [0, 1, 2], unlistedCount: 0 },
  pairs: [{ runs: [0, run], from: earliestTick - 1 }],
});

/** p3 leaves twice and p4 once. Each explanation finds that the split was at its earliest tick. */
function withSplits() {
  const app = new TestSession();
  const splits = [splitOf(3, 21, 30), splitOf(4, 50, 50), splitOf(3, 70, 70)];
  app.handlers.groupMatch = ({ runs }) =>
    groupingOf(
      runs.map(({ name }) => name),
      runs.length === 5 ? { splits } : {},
    );
  app.handlers.compare = () => ({ verdict: "different", ranges: [{ firstTick: 21, lastTick: 40 }] });
  app.handlers.explainSplit = ({ pairs: [{ runs, from }] }) => ({
    pair: runs,
    explanation: { cause: "input", tick: from + 1 },
    finding: { label: `tick ${from + 1}` },
  });
  return app;
}

const answerOf = (app: TestSession) => valueOf(app.session.match.state.status)!;
const shownCause = (app: TestSession) => valueOf(app.session.match.shownSplit?.finding)?.label;

test("a match opens on its first split, and each split is explained once", async () => {
  const app = withSplits();
  await app.open(PEERS);
  await settle(2000);
  expect(app.shownNames).toEqual(["p0", "p3"]);
  expect([app.session.playback.tick, shownCause(app)]).toEqual([21, "tick 21"]);
  expect(answerOf(app).summary).toBe(
    "p3 diverged from the other three at tick 21. It is the first of 3 splits.",
  );

  await app.session.match.show(answerOf(app).splits[2]);
  expect([app.shownNames, app.session.playback.tick, shownCause(app)]).toEqual([["p0", "p3"], 70, "tick 70"]);
  await settle(2000);
  expect(app.callsOf("explainSplit").map(({ names }) => names.join())).toEqual(["p0,p3", "p0,p4", "p0,p3"]);
  expect(app.callsOf("explain").filter(({ names }) => names.includes("p3"))).toEqual([]);
  // A player and a reader for each shown run, and the diff's.
  expect(app.liveWorkers.size).toBe(5);
});

test.each([
  ["a tick was asked for", { tick: 9 }, () => undefined],
  ["the user has moved the playhead", {}, (app) => app.session.playback.seek(9)],
])("the first split does not take the screen when %s", async (_, options, act) => {
  const app = withSplits();
  const release = app.hold("groupMatch");
  await app.open(PEERS, options);
  act(app);
  await release();
  await settle(2000);
  expect([app.shownNames, app.session.playback.tick]).toEqual([["p0", "p1"], 9]);
  expect(answerOf(app).splits.map(({ finding }) => finding.state)).toEqual(["done", "done", "done"]);
});

test("cancelling one explanation holds back the others, until their split is shown", async () => {
  const app = withSplits();
  const release = app.hold("explainSplit");
  await app.open(PEERS);
  await settle(1000);
  app.session.jobs.cancelAll();
  await settle(1000);
  const states = () => answerOf(app).splits.map(({ finding }) => finding.state);
  expect(states()).toEqual(["cancelled", "cancelled", "cancelled"]);
  await app.session.match.show(answerOf(app).splits[1]);
  await settle();
  await release();
  expect(states()).toEqual(["cancelled", "done", "cancelled"]);
});

test("closing a run ends the work on the old match", async () => {
  const app = withSplits();
  app.hold("explainSplit");
  await app.open(PEERS);
  await app.session.runs.close(app.run("p3").id);
  await settle(2000);
  expect(answerOf(app)).toMatchObject({ verdict: "same", splits: [] });
  await app.session.runs.closeAll();
  expect([app.session.match.state.status, app.liveWorkers.size]).toEqual([undefined, 0]);
});

test("a branch and a file that is open twice have no vote, and a file that did not open is part of the answer", async () => {
  const app = new TestSession();
  const files = app
    .files("a", "b", "again")
    .map((opened, at) => ({ file: { ...opened["file"], path: `/m/${at % 2}` } }));
  await app.session.runs.open(files);
  const { signal } = new AbortController();
  await app.session.maker.branch(app.session.runs.shown[0], { firstTick: 5, lastTick: 5 }, "{}", signal);
  expect([app.openNames.length, app.session.match.state.status]).toEqual([4, undefined]);

  await app.session.runs.open([{ name: "gone", error: "No such file." }], { beside: true });
  await settle();
  expect(app.callsOf("groupMatch")).toMatchObject([
    { names: ["a", "b"], args: { unopened: ["gone: No such file."] } },
  ]);
});
