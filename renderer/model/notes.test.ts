import { expect, test } from "vitest";
import { settle, TestSession } from "./testing/test-session.ts";

test("watches come back with the game, and bookmarks with the recording", async () => {
  const app = new TestSession();
  const { notes, bookmarks } = app.session;
  await app.open(["a"]);
  notes.watchField("hp", true);
  bookmarks.put({ tick: 7, note: "here" });
  await app.open(["b"]);
  expect([notes.isPlotted("hp"), bookmarks.state.bookmarks]).toEqual([true, []]);
  await app.open(["a"]);
  expect(bookmarks.state.bookmarks).toEqual([{ tick: 7, note: "here" }]);
});

test("what another window has saved is taken in, and not overwritten", async () => {
  const app = new TestSession();
  await app.open(["a"]);
  app.settings.set("bookmarks a", { bookmarks: [{ tick: 9, note: "theirs" }] });
  await app.session.reloadNotes();
  app.session.bookmarks.put({ tick: 2, note: "ours" });
  await settle();
  expect(app.settings.get("bookmarks a")).toEqual({
    bookmarks: [
      { tick: 2, note: "ours" },
      { tick: 9, note: "theirs" },
    ],
  });
});

test("notes that are slow to load do not land on the next run", async () => {
  const app = new TestSession();
  app.host.loadSetting = async (key) => {
    if (key !== "bookmarks a") return undefined;
    await new Promise((resolve) => setTimeout(resolve, 100));
    return { bookmarks: [{ tick: 1, note: "of a" }] };
  };
  await app.open(["a"]);
  await app.open(["b"]);
  await settle(200);
  expect(app.session.bookmarks.state.bookmarks).toEqual([]);
});
