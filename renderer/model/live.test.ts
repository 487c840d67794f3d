import { describe, expect, test } from "vitest";
import { infoOf, settle, TestSession } from "./testing/test-session.ts";

const FOLDER = { id: "folder", path: "/runs" };

/** Its files have no end marker, and 100 ticks until `write` gives them more. */
function setUp() {
  const app = new TestSession();
  const files = new Map();
  const arrivals = [];
  const fileOf = (name) =>
    files.get(name) ??
    files.set(name, { size: name.length, lastTick: 100, modifiedMs: Date.now() }).get(name);
  const extentOf = (name) => {
    const { size: byteSize, lastTick, complete = false } = fileOf(name);
    return { byteSize, lastTick, complete };
  };
  Object.assign(app.host, {
    fileStatuses: async (names) => names.map((name) => ({ ...fileOf(name) })),
    reopen: async (name) => app.files(`${name} again`)[0],
    newRecordings: async () => arrivals.shift(),
  });
  Object.assign(app.handlers, {
    describe: (_, { names: [name] }) => infoOf(name, { ...extentOf(name), hasCode: !fileOf(name).lacksCode }),
    describeGrowth: (_, { names: [name] }) => ({
      extent: extentOf(name),
      rewindTick: fileOf(name).rewindTick,
      holdsCode: !fileOf(name).lacksCode,
    }),
  });
  function write(name, lastTick, more = {}) {
    Object.assign(fileOf(name), { size: fileOf(name).size + 1, lastTick, rewindTick: Infinity, ...more });
    return settle(500);
  }
  const inFolder = (...names) => app.files(...names).map((result) => ({ ...result, folder: FOLDER }));
  function arrive(name, joinsMatch) {
    arrivals.push({ opened: inFolder(name), joinsMatch });
    return settle(500);
  }
  return { app, ...app.session, fileOf, write, inFolder, arrive };
}

describe("the playhead", () => {
  test("stays at the newest tick until it is moved back, and again once it has returned", async () => {
    const { app, playback, newerRuns, write } = setUp();
    await app.open(["a"]);
    expect(playback.tick).toBe(0);
    await write("a", 160);
    expect(playback.state).toMatchObject({ tick: 160, visible: { firstTick: 0, lastTick: 160 } });
    playback.seek(50);
    await write("a", 220);
    expect(playback.state).toMatchObject({ tick: 50, range: { lastTick: 220 } });
    await newerRuns.goToNewest();
    await write("a", 280);
    expect(playback.tick).toBe(280);
    playback.togglePlaying(1);
    await write("a", 340);
    expect(playback.state).toMatchObject({ tick: 280, direction: 0 });
  });

  test("stays at a tick that was asked for", async () => {
    const { app, playback, write } = setUp();
    await app.open(["a"], { tick: 100 });
    await write("a", 160);
    expect(playback.tick).toBe(100);
  });

  test("waits for the slower of two games, until that falls silent", async () => {
    const { app, playback, write } = setUp();
    await app.open(["a", "b"]);
    await write("b", 130);
    await write("a", 160);
    expect(playback.tick).toBe(130);
    await settle(3000);
    expect(playback.tick).toBe(160);
  });

  test("moves on only when the last tick is on the screen, so a slow player leaves ticks out", async () => {
    const { app, playback, write } = setUp();
    await app.open(["a"]);
    await write("a", 105);
    const release = app.hold("view");
    for (const tick of [110, 120, 130]) await write("a", tick);
    expect(playback.state).toMatchObject({ tick: 110, range: { lastTick: 130 } });
    await release();
    expect(playback.tick).toBe(130);
  });

  test("gets a new frame only where a rollback has reached it, and never lies past the end", async () => {
    const { app, playback, write } = setUp();
    await app.open(["a"], { tick: 90 });
    const frameCount = () => app.callsOf("view").filter(({ args }) => !args.skipFrame).length;
    const before = frameCount();
    await write("a", 110, { rewindTick: 90 });
    expect(frameCount()).toBe(before);
    await write("a", 110, { rewindTick: 89 });
    expect(frameCount()).toBe(before + 1);
    await write("a", 85, { rewindTick: 80 });
    expect(playback.tick).toBe(85);
  });
});

describe("a writer", () => {
  test("keeps each job's worker, which goes on to the end when the file is finished", async () => {
    const { app, live, write } = setUp();
    await app.open(["a", "b"]);
    await write("a", 160);
    const workers = [...app.liveWorkers];
    await write("b", 160);
    expect([...app.liveWorkers]).toEqual(workers);
    await write("a", 200, { complete: true });
    await write("b", 200, { complete: true });
    const passes = app.callsOf("compare").map(({ args }) => [args.goesOn, args.isLive]);
    expect(passes).toEqual([[false, true], ...Array(3).fill([true, true]), [true, false]]);
    expect(live.state[app.run("a").id].status).toBe("ended");
    // Those that verify each run, and the one that compares.
    expect(app.liveWorkers.size).toBe(workers.length - 3);
  });

  test("is running only once it is seen to write, and no longer after a silence", async () => {
    const { app, live, write } = setUp();
    await app.open(["a"]);
    expect(live.isRunning(app.run("a"))).toBe(false);
    await write("a", 160);
    expect(live.isRunning(app.run("a"))).toBe(true);
    await settle(3000);
    expect(live.state[app.run("a").id]).toMatchObject({ status: "quiet", hasGrown: true });
    expect(app.callsOf("verify").at(-1).args.isLive).toBe(false);
  });

  test("may send its code after its first ticks", async () => {
    const { app, runs, playback, fileOf, write } = setUp();
    fileOf("a").lacksCode = true;
    await app.open(["a"]);
    await write("a", 130);
    expect(runs.shown[0].usesCode).toBe(false);
    await write("a", 160, { lacksCode: false });
    await write("a", 190);
    expect([runs.shown[0].usesCode, playback.tick]).toEqual([true, 190]);
  });

  test("is followed while its run is not shown", async () => {
    const { app, write } = setUp();
    app.hold("groupMatch");
    await app.open(["a", "b", "c"]);
    await write("c", 160);
    expect(app.run("c").info.lastTick).toBe(160);
  });

  test("that empties the file is reported, and its new recording takes that run's place", async () => {
    const { app, live, fileOf } = setUp();
    await app.open(["a", "b"]);
    fileOf("a").error = "a was cut short.";
    await settle(500);
    expect(live.state[app.run("a").id]).toMatchObject({ status: "ended", error: "a was cut short." });
    fileOf("a").isReplaced = true;
    await settle(500);
    expect(app.shownNames).toEqual(["a again", "b"]);
    expect([...app.openFiles].sort()).toEqual(["a again", "b"]);
  });

  test("leaves the bookmarks with the finished file", async () => {
    const { app, bookmarks, write } = setUp();
    app.handlers.identity = () => "finished";
    await app.open(["a"]);
    bookmarks.put({ tick: 5, note: "here" });
    await write("a", 160, { complete: true });
    const [, saved] = [...app.settings].find(([key]) => key.includes("finished"));
    expect(saved.bookmarks).toEqual([{ tick: 5, note: "here" }]);
  });
});

describe("an opened folder", () => {
  test("waits for a first recording, adds those of its match, and goes on to a newer match", async () => {
    const { app, runs, playback, arrive } = setUp();
    await runs.open([{ name: "runs", error: "Empty.", isEmpty: true, folder: FOLDER }]);
    await arrive("a", false);
    await arrive("b", true);
    expect([app.shownNames, playback.tick, app.toasts]).toEqual([["a", "b"], 100, []]);
    await arrive("c", false);
    expect([...app.openFiles]).toEqual(["c"]);
  });

  test("holds only the newest match back while the user looks into a run", async () => {
    const { app, runs, playback, newerRuns, inFolder, arrive } = setUp();
    await runs.open(inFolder("a"), { tick: 40 });
    await arrive("b", false);
    await arrive("c", false);
    await arrive("d", true);
    expect([app.shownNames, playback.tick, newerRuns.isWaiting]).toEqual([["a"], 40, true]);
    void newerRuns.goToNewest();
    await settle();
    expect([...app.openFiles]).toEqual(["c", "d"]);
    expect([app.shownNames, playback.tick]).toEqual([["c", "d"], 100]);
  });

  test("is looked at again soon after one slow answer", async () => {
    const { app, runs, inFolder, arrive } = setUp();
    const { newRecordings } = app.host;
    app.host.newRecordings = () => new Promise((resolve) => setTimeout(resolve, 5000));
    await runs.open(inFolder("a"));
    app.host.newRecordings = newRecordings;
    await arrive("b", false);
    await settle(6500);
    expect(app.openNames).toEqual(["b"]);
  });

  test("is left when another file is opened", async () => {
    const { app, runs, inFolder, arrive } = setUp();
    await runs.open(inFolder("a"));
    await app.open(["other"]);
    await arrive("b", false);
    expect(app.openNames).toEqual(["other"]);
  });
});
