import { expect, test } from "vitest";
import { infoOf, settle, TestSession, viewOf } from "./testing/test-session.ts";

test("a step costs one message for each shown run, and changes no part but the playhead and the views", async () => {
  const app = new TestSession();
  await app.open(["a"]);
  await settle(1000);
  const changed: string[] = [];
  for (const [name, part] of Object.entries(app.session)) part.subscribe?.(() => changed.push(name));
  app.calls.length = 0;
  app.session.playback.seek(1);
  await settle(1000);
  expect(app.calls.map(({ method }) => method)).toEqual(["view"]);
  expect(changed).toEqual(["playback", "views"]);
});

test("a scrub fetches only its latest tick, and asks the seek under way to stop", async () => {
  const app = new TestSession();
  const { playback, views, runs } = app.session;
  await app.open(["a"]);
  const aborted: boolean[] = [];
  app.handlers.view = (request, { signal }) => (aborted.push(signal!.aborted), viewOf(request));
  const release = app.hold("view");
  app.calls.length = 0;
  for (let tick = 1; tick <= 50; tick++) {
    playback.seek(tick);
    await settle();
  }
  expect(views.state.slowSeek?.tick).toBe(1);
  await release();
  await release();
  expect(app.callsOf("view").map(({ args }) => args.tick)).toEqual([1, 50]);
  expect(aborted).toEqual([true, false]);
  expect([views.of(runs.shown[0])?.frame.tick, views.state.slowSeek]).toEqual([50, undefined]);
});

test("the views of two runs change together", async () => {
  const app = new TestSession();
  const { playback, views, runs } = app.session;
  await app.open(["quick", "slow"]);
  app.handlers.view = async (request, { names }) => {
    if (names[0] === "slow") await new Promise((resolve) => setTimeout(resolve, 100));
    return viewOf(request);
  };
  const ticks = () => runs.shown.map((run) => views.of(run)?.frame.tick);
  playback.seek(9);
  await settle(50);
  expect(ticks()).toEqual([0, 0]);
  await settle(100);
  expect(ticks()).toEqual([9, 9]);
});

test("a run that fails keeps its last view under its own tick, until a seek works", async () => {
  const app = new TestSession();
  const { playback, views, runs } = app.session;
  await app.open(["a"], { tick: 3 });
  app.handlers.view = (request) => (request.tick > 10 ? Promise.reject(new Error("Boom.")) : viewOf(request));
  playback.seek(20);
  await settle();
  expect([views.of(runs.shown[0])?.frame.tick, runs.shown[0].problem?.message]).toEqual([3, "Boom."]);
  playback.seek(4);
  await settle();
  expect([views.of(runs.shown[0])?.frame.tick, runs.shown[0].problem]).toEqual([4, undefined]);
});

test("the playhead spans the shown runs, plays at the tick rate, loops and stops at the end", async () => {
  const app = new TestSession();
  const { playback } = app.session;
  app.handlers.describe = (_, { names: [name] }) =>
    infoOf(name, name === "late" ? { firstTick: 50, lastTick: 200 } : { firstTick: 10 });
  await app.open(["early", "late"]);
  expect([playback.state.range, playback.tick]).toEqual([{ firstTick: 10, lastTick: 200 }, 10]);
  playback.togglePlaying(1);
  await settle(1024);
  expect(playback.tick).toBe(70);

  playback.setLoop(75, 66);
  playback.advance(8);
  expect(playback.tick).toBe(68);
  playback.toggleLoop();
  await settle(5000);
  expect([playback.tick, playback.state.direction]).toEqual([200, 0]);
});

test("a run that does not answer holds back no other, is never compared at another tick, and catches up", async () => {
  const app = new TestSession();
  await app.open(["a", "b"]);
  const { playback, views, runs } = app.session;
  const ticks = () => runs.shown.map((run) => views.of(run).frame.tick);
  let release;
  app.handlers.view = async (args, { names }) => {
    if (names[0] === "b" && !release) await new Promise((resolve) => (release = resolve));
    return viewOf(args);
  };
  playback.seek(10);
  await settle(400);
  playback.seek(20);
  await settle();
  expect([ticks(), views.of(runs.shown[1]).isBehind, views.state.slowSeek.tick]).toEqual([[20, 0], true, 10]);

  const { onSilence } = app.workerOptions.get(runs.shown[1].player);
  onSilence(10);
  expect([runs.shown[1].problem.code, views.isFetching]).toEqual(["silent", false]);
  onSilence(0);
  release();
  await settle();
  expect([ticks(), views.of(runs.shown[1]).isBehind, runs.shown[1].problem]).toEqual([
    [20, 20],
    undefined,
    undefined,
  ]);
  expect(views.state.slowSeek).toBeUndefined();
});
