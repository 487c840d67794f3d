import { expect, test } from "vitest";
import { packDrawing } from "../protocol/packed-drawing.ts";
import { settle, TestSession, viewOf } from "./testing/test-session.ts";

/** The bitmap of tick t is t pixels wide. */
const pictureOf = ({ tick }: { tick: number }) => ({
  ...{ tick, hash: tick, hasRender: true },
  bitmap: { width: tick, height: 1, close: () => undefined },
  drawing: packDrawing({ shapes: [] }),
});

async function openPainted(names = ["a"]) {
  const app = new TestSession();
  Object.assign(app.handlers, {
    view: (request: { tick: number }) => {
      const view = viewOf(request);
      return { ...view, frame: view.frame && { ...view.frame, hash: request.tick, hasRender: true } };
    },
    startPictures: () => [],
    pictureAt: pictureOf,
  });
  await app.open(names, { tick: 50 });
  const frame = () => app.session.views.of(app.run("a"))!.frame;
  const seek = (tick: number, ms?: number) => (app.session.playback.seek(tick), settle(ms));
  return { app, frame, seek };
}

test("stepping back finds its pictures made, and each is made once", async () => {
  const { app, frame, seek } = await openPainted();
  await seek(49);
  for (let tick = 48; tick > 20; tick--) {
    expect(app.callsOf("pictureAt").map(({ args }) => args.tick)).toContain(tick);
    await seek(tick);
    expect(frame().rendering).toMatchObject({ bitmap: { width: tick }, isStale: false });
  }
  const ticks = app.callsOf("pictureAt").map(({ args }) => args.tick);
  expect(new Set(ticks).size).toBe(ticks.length);
});

test("a slow picture does not hold up the state, and the last one stands in under its own tick", async () => {
  const { app, frame, seek } = await openPainted();
  const release = app.hold("pictureAt");
  await seek(80, 1000);
  expect(frame()).toMatchObject({ tick: 80, isRendering: true, rendering: { tick: 50, isStale: true } });
  await release();
  expect(frame().rendering).toMatchObject({ tick: 80, isStale: false });
});

test("a picture of another state than the player's is not shown", async () => {
  const { app, frame, seek } = await openPainted();
  app.handlers.pictureAt = (args) => ({ ...pictureOf(args), hash: -1 });
  await seek(80);
  expect(frame().rendering).toBeUndefined();
  expect(frame().renderFault).toContain("produced a different state");
});

test("drawing code that hangs is named, then stopped, and can be tried again", async () => {
  const { app, frame, seek } = await openPainted();
  const [worker, { onSilence }] = [...app.workerOptions].at(-1)!;
  app.handlers.pictureAt = (_, { onPartial }) => (onPartial!(true), new Promise(() => undefined));
  await seek(80, 1000);
  onSilence!(10);
  await settle();
  expect([frame().renderFault, app.liveWorkers.has(worker)]).toEqual([
    expect.stringContaining("10 seconds"),
    true,
  ]);
  onSilence!(30);
  await seek(81);
  expect(frame()).toMatchObject({ tick: 81, renderFault: expect.stringContaining("was stopped") });
  expect(app.liveWorkers.has(worker)).toBe(false);

  app.handlers.pictureAt = pictureOf;
  app.session.pictures.restart();
  await settle();
  expect(frame()).toMatchObject({ rendering: { tick: 81 }, renderFault: undefined });
});

test("the camera takes in a view file's shapes, and not the simulation's", async () => {
  const { app, frame, seek } = await openPainted();
  const squareAt = (x: number) =>
    packDrawing({ shapes: [{ kind: "rect", x, y: 0, width: 2, height: 2, angle: 0 }] });
  Object.assign(app.handlers, {
    view: (request: { tick: number }) => {
      const view = viewOf(request);
      return { ...view, frame: view.frame && { ...view.frame, hash: request.tick, picture: squareAt(9000) } };
    },
    pictureAt: ({ tick }) => ({ tick, hash: tick, drawing: squareAt(1) }),
  });
  const { pictures, camera, environment } = app.session;
  await seek(51);
  camera.panTo({ x: 9000, y: 0 });
  environment.host.watchView = async (onBuild) => {
    onBuild({ name: "view.ts", path: "/view.ts", code: "", hash: "1" });
    return () => undefined;
  };
  await pictures.chooseView();
  await settle(1000);
  const release = app.hold("pictureAt");
  await seek(80, 1000);
  expect(frame()).toMatchObject({ tick: 80, isRendering: true, picture: { shapes: [] } });
  await release();
  expect([camera.state.bounds, camera.state.center]).toEqual([
    { x: 1, y: 0, width: 2, height: 2 },
    undefined,
  ]);
});

test("thumbnails start workers only for a pointer that stays, and end them when they are idle", async () => {
  const { app } = await openPainted(["a", "b"]);
  const { thumbnails } = app.session;
  await settle(1000);
  const workerCount = app.liveWorkers.size;
  thumbnails.hover(10);
  await settle(50);
  thumbnails.leave();
  await settle(1000);
  expect(app.liveWorkers.size).toBe(workerCount);

  for (const tick of [10, 11, 12]) thumbnails.hover(tick);
  await settle(1000);
  const thumbnail = { tick: 12, url: "bitmap 12, 0 shapes" };
  expect(thumbnails.state.hovered).toEqual([thumbnail, thumbnail]);
  expect(app.session.playback.tick).toBe(50);
  thumbnails.leave();
  await settle(600_000);
  expect([thumbnails.state.hovered, app.liveWorkers.size]).toEqual([[], workerCount]);
});
