import { expect, test } from "vitest";
import { infoOf, settle, TestSession } from "./testing/test-session.ts";

test("each run has its own open rows, and a filter lasts until other files are opened", async () => {
  const app = new TestSession();
  const { logs, selection } = app.session;
  await app.open(["a"]);
  logs.setFilter("events", "hit");
  await app.open(["b"], { beside: true });
  logs.toggle("events", { id: 3 });
  logs.toggle("events", { id: 3, field: { path: "pos" } });
  expect([logs.state.filters.events, logs.toggledIn("events")]).toEqual(["hit", { 3: ["pos"] }]);
  selection.activate(1);
  expect(logs.toggledIn("events")).toEqual({});
  await app.open(["c"]);
  expect([logs.state.filters.events, logs.toggledIn("events")]).toEqual(["", {}]);
});

test("a row that is toggled twice before its page is replaced ends as the first toggle left it", async () => {
  const app = new TestSession();
  const { logs } = app.session;
  await app.open(["a"]);
  const afterTwo = (row) => {
    logs.toggle("events", row);
    logs.toggle("events", row);
    return logs.toggledIn("events");
  };
  const field = (expanded) => ({ id: 3, field: { path: "pos", expanded } });
  expect(afterTwo({ id: 3, isToggled: false })).toEqual({ 3: [] });
  expect(afterTwo(field(false))).toEqual({ 3: ["pos"] });
  expect(afterTwo(field(true))).toEqual({ 3: [] });
  expect(afterTwo({ id: 3, isToggled: true })).toEqual({});
  expect(afterTwo(field(false))).toEqual({});
});

test("the inputs of two runs get a worker only once their tab is shown, and it ends with the pair", async () => {
  const app = new TestSession();
  const { logs, preferences, runs } = app.session;
  await app.open(["a", "b"]);
  expect(logs.state.inputReader).toBeUndefined();
  preferences.showTab("inputs");
  const pairReader = logs.state.inputReader;
  expect(app.liveWorkers.has(pairReader)).toBe(true);
  void runs.close(app.run("b").id);
  await settle();
  expect(app.liveWorkers.has(pairReader)).toBe(false);
  expect(logs.state.inputReader).toBe(runs.shown[0].reader);
});

test("bookmarks of the first release are joined over file sizes, and stay deleted once deleted", async () => {
  const app = new TestSession();
  const firstReleaseIdentity = { beforeSize: "game 1 100 ", afterSize: " 777" };
  app.handlers.describe = (_, { names }) => infoOf(names[0], { firstReleaseIdentity });
  app.host.settingKeys = async (prefix) => [...app.settings.keys()].filter((key) => key.startsWith(prefix));
  app.settings.set("bookmarks game 1 100 5000 777", { bookmarks: [{ tick: 9, note: "with code" }] });
  app.settings.set("bookmarks game 1 100 900 777", { bookmarks: [{ tick: 9, note: "bare" }] });
  app.settings.set("bookmarks game 1 100 900 1777", { bookmarks: [{ tick: 2, note: "another run" }] });
  await app.open(["a"]);
  expect(app.session.bookmarks.state.bookmarks).toEqual([{ tick: 9, note: "with code; bare" }]);
  app.session.bookmarks.remove(9);
  await app.open(["b"]);
  await app.open(["a"]);
  expect(app.session.bookmarks.state.bookmarks).toEqual([]);
});
