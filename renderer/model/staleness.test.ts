// Nothing that the window shows may outlive what it is about.
import { describe, expect, test } from "vitest";
import { settle, TestSession, viewOf } from "./testing/test-session.ts";

const fail = (message: string) => () => Promise.reject(new Error(message));

describe("the diff", () => {
  test.each([
    ["gap", { view: (request, { names }) => (names[0] === "b" ? fail("Boom.")() : viewOf(request)) }],
    ["error", { diffView: fail("Too large.") }],
  ] as [string, TestSession["handlers"]][])("drops its %s at once with the run", async (field, handlers) => {
    const app = new TestSession();
    Object.assign(app.handlers, handlers);
    await app.open(["a", "b"]);
    expect(app.session.diff.state).toHaveProperty(field, expect.any(String));
    app.hold("view");
    await app.open(["c"], { beside: true });
    expect(app.session.diff.state).toEqual({ differing: new Set() });
  });

  test("marks only the pinned run, and drops the marks of the other comparison at once", async () => {
    const app = new TestSession();
    const { diff, runs, selection } = app.session;
    const marks = () => runs.shown.map((run) => [...diff.differingIn(run)]);
    await app.open(["a", "b"]);
    expect(marks()).toEqual([["hp"], ["hp"]]);

    app.handlers.diffView = () => ({ page: { total: 0, start: 0, rows: [] }, differing: ["x"] });
    const release = app.hold("diffView");
    selection.activate(1);
    await diff.togglePin();
    expect([marks(), diff.state.diff]).toEqual([[[], []], undefined]);
    await settle();
    await release();
    await release();
    expect(marks()).toEqual([[], ["x"]]);

    app.session.playback.seek(5);
    await settle();
    diff.unpin();
    await release();
    expect([marks(), diff.state.diff]).toEqual([[[], []], undefined]);
  });
});

describe("a toast", () => {
  test("names its run, and goes with it", async () => {
    const app = new TestSession();
    app.handlers.scanLanes = (_, { names }) => (names[0] === "b.replay" ? fail("Damaged.")() : undefined);
    await app.open(["a.replay", "b.replay"], { tick: 500 });
    expect(app.toasts).toEqual([
      "a.replay: There is no tick 500: the ticks go from 0 to 100.",
      "b.replay: Damaged.",
    ]);
    await app.session.runs.close(app.run("b.replay").id);
    expect(app.toasts).toHaveLength(1);
    await app.open(["c.replay"]);
    expect(app.toasts).toEqual([]);
  });

  test("about a file that did not open goes when the next is opened", async () => {
    const app = new TestSession();
    await app.session.runs.open([{ name: "x.replay", error: "x.replay is empty." }]);
    await app.session.runs.open([]);
    expect(app.toasts).toEqual(["x.replay is empty."]);
    await app.open(["a"]);
    expect(app.toasts).toEqual([]);
  });
});

describe("Enter in the search", () => {
  async function searched(text: string) {
    const app = new TestSession();
    app.handlers.search = ({ text }, { names }) => ({
      hits: text === "none" ? [] : [{ path: `${names[0]}.${text}` }],
      more: false,
    });
    await app.open(["a", "b"]);
    app.session.search.setText(text);
    await settle();
    return { app, ...app.session, release: app.hold("search") };
  }

  test.each([
    ["wind", "a.wind"],
    ["none", undefined],
  ])("waits for the hits of %j", async (text, path) => {
    const { search, selection, release } = await searched("honey");
    search.setText(text);
    const chosen = search.choose(0);
    await settle();
    expect(selection.state.path).toBeUndefined();
    await release();
    expect([await chosen, selection.state.path]).toEqual([path !== undefined, path]);
  });

  test("waits for the hits of the run that has become active", async () => {
    const { search, selection, release } = await searched("honey");
    selection.activate(1);
    void search.choose(0);
    await settle();
    await release();
    expect(selection.state.path).toBe("b.honey");
  });

  test("does nothing once the user has typed on", async () => {
    const { search, selection, release } = await searched("honey");
    search.setText("w");
    const chosen = search.choose(0);
    search.setText("wi");
    await settle();
    await release();
    expect([await chosen, selection.state.path]).toEqual([false, undefined]);
  });

  test("is answered while the run plays", async () => {
    const { search, selection, playback, release } = await searched("honey");
    playback.togglePlaying(1);
    search.setText("wind");
    void search.choose(0);
    await settle(200);
    await release();
    expect(selection.state.path).toBe("a.wind");
  });
});

test("a dialog closes with its run, and not with another", async () => {
  const app = new TestSession();
  const { dialogs, runs } = app.session;
  await app.open(["a", "b"]);
  dialogs.open("branch", runs.shown[1]);
  dialogs.open("bookmark", runs.shown[0]);
  await runs.close(app.run("b").id);
  expect(dialogs.state.dialog).toBe("bookmark");
  await app.open(["c"]);
  expect(dialogs.isOpen).toBe(false);
});

test("the cause, the last write and the plots go with their run", async () => {
  const app = new TestSession();
  const { runs, comparison, queries, plots, notes, selection, preferences } = app.session;
  app.handlers.compare = () => ({
    verdict: "different",
    ranges: [{ firstTick: 9, lastTick: 100 }],
    comparedTickCount: 100,
    notices: [],
  });
  await app.open(["a", "b"]);
  selection.activate(1);
  notes.watchField("hp", true);
  await Promise.all([queries.findLastWrite("hp"), plots.start(runs.shown[1], "hp")]);
  expect(comparison.state.explanation).toMatchObject({ value: { label: "a b" } });
  expect([queries.state.lastWrite?.status.state, Object.keys(plots.state).length]).toEqual(["done", 1]);

  await runs.close(app.run("b").id);
  expect(comparison.state).toEqual({ ranges: [], diverges: false, counts: new Map() });
  expect([queries.state.lastWrite, plots.state, preferences.state.tab]).toEqual([undefined, {}, "write"]);
});
