import { describe, expect, test } from "vitest";
import { verifyReplay } from "../../index.ts";
import { bundleOf, record } from "../testing/games.ts";
import { RunRenderer } from "./run-renderer.ts";
import { loadView } from "./view-code.ts";

const TICKS = [40, 41, 39, 5, 90, 90, 0, 89];

/** At tick t, its `x` is 2t. With `isClosed`, only checkpoints can take it back. */
const gameOf = (hooks: string, isClosed: boolean) =>
  bundleOf(`
    const rules = { stride: 2 };
    let nextId = 0;
    const simulation = {
      name: "walker",
      init: () => ({ x: 0, unit: { mesh: null }, ${isClosed ? "onMove: () => 0" : ""} }),
      step(state) { state.x += rules.stride; },
      ${hooks}
    };`);

const viewOf = (hooks: string) =>
  loadView(bundleOf(`const simulation = { name: "view", init() {}, step() {}, ${hooks} };`));

async function open(hooks: string, { isClosed = false, withCode = true, ...options } = {}) {
  const { replay } = await record(gameOf(hooks, isClosed), 100, {
    keyframeEvery: 30,
    assets: { level: "moat" },
  });
  const canvases = [];
  const renderer = new RunRenderer(withCode ? replay : replay.withCode(undefined), {
    newSurface: () => ({ canvas: (canvases[canvases.length] = {}), image: (name) => name, images: [] }),
    ...options,
  });
  async function paintAll(ticks = TICKS) {
    const painted = [];
    for (const tick of ticks) {
      const { canvas, fault } = await renderer.renderAt(tick);
      painted.push(fault ?? canvas?.painted);
    }
    return painted;
  }
  return { replay, renderer, canvases, paintAll };
}

describe.each([
  ["snapshots", false],
  ["checkpoints", true],
])("in a game that %s restore", (_, isClosed) => {
  test("render is set up once, and paints ticks in any order", async () => {
    const { paintAll, canvases } = await open(
      `async render({ canvas, assetText, image }) {
        await null;
        return (state, { tick }) => { canvas.painted = [tick, state.x, assetText("level"), image("hero")]; };
      }`,
      { isClosed },
    );
    expect(await paintAll()).toEqual(TICKS.map((tick) => [tick, 2 * tick, "moat", "hero"]));
    expect(canvases).toHaveLength(1);
  });

  test.each([
    ["the state", "state.x = -1"],
    ["what a step reads", "rules.stride = 7"],
  ])("a write to %s changes no tick", async (_, write) => {
    const { paintAll } = await open(
      `render: ({ canvas }) => (state) => { canvas.painted = state.x; ${write}; }`,
      { isClosed },
    );
    expect(await paintAll()).toEqual(TICKS.map((tick) => 2 * tick));
  });

  test("going back does not rewind the renderer's counters", async () => {
    const { paintAll } = await open("render: ({ canvas }) => () => { canvas.painted = nextId++; }", {
      isClosed,
    });
    expect(await paintAll()).toEqual(TICKS.map((_, index) => index));
  });

  test("a throw costs only its own tick, whatever it leaves on the canvas", async () => {
    const { paintAll } = await open(
      `render: ({ canvas }) => (state, { tick }) => {
        canvas.shift = (canvas.shift ?? 0) + 1;
        if (tick === 41) throw new RangeError("no such sprite");
        canvas.painted = state.x + --canvas.shift;
      }`,
      { isClosed },
    );
    expect(await paintAll([40, 41, 42])).toEqual([
      80,
      expect.stringMatching(/^`render` threw at tick 41: .*no such sprite/),
      84,
    ]);
  });
});

test("what the renderer hangs on the state is still there at the next tick", async () => {
  const { paintAll } = await open(
    "render: ({ canvas }) => ({ unit }) => { canvas.painted = (unit.mesh ??= { id: nextId++ }).id; }",
    { isClosed: true },
  );
  expect(await paintAll([40, 41, 39])).toEqual([0, 0, 0]);
});

test("neither recording nor verifying calls render, and a fault in its set-up is named", async () => {
  const { replay, paintAll } = await open('render() { throw new Error("no canvas"); }');
  expect(await verifyReplay(replay)).toMatchObject({ ok: true });
  expect(await paintAll([3])).toEqual([expect.stringMatching(/during its setup: .*no canvas/)]);
  expect(await (await open("render() {}")).paintAll([3])).toEqual([
    expect.stringContaining("must return a function that draws"),
  ]);
});

test("a renderer that needs a page is told what it has instead", async () => {
  const { paintAll } = await open("render() { new Image(); }");
  expect(await paintAll([3])).toEqual([expect.stringMatching(/Image is not defined.*without a page/s)]);
});

test("a set-up gets the same random numbers and time, whichever tick is painted first", async () => {
  const hooks = `render({ canvas }) {
    const stars = [Math.random(), Date.now()];
    return () => { canvas.painted = stars; };
  }`;
  const [early, late] = [await open(hooks), await open(hooks)];
  const painted = await early.paintAll([3]);
  expect(painted).toEqual([[expect.any(Number), expect.any(Number)]]);
  expect(await late.paintAll([80])).toEqual(painted);
});

test("a frame can say which part of the world it shows", async () => {
  const { renderer } = await open("render: () => (state, { view }) => view(state.x, 0, 320, 200)");
  expect((await renderer.renderAt(7)).view).toMatchObject({ x: 14, y: 0, width: 320, height: 200 });
});

describe("a view", () => {
  const OWN = 'render: ({ canvas }) => () => { canvas.painted = "own"; }';

  test("replaces only the hooks that it has", async () => {
    const view = await viewOf("draw(state, scene) { scene.circle(state.x, 0, 1, { of: state.unit }); }");
    const { renderer } = await open(OWN, { view });
    expect(await renderer.renderAt(9)).toMatchObject({
      canvas: { painted: "own" },
      drawing: { shapes: [{ x: 18, path: "unit" }] },
    });
  });

  test("paints the recorded states of a file with no code, and cannot change them", async () => {
    const view = await viewOf("render: ({ canvas }) => (state) => { canvas.painted = state.x--; }");
    const { paintAll } = await open(OWN, { view, withCode: false });
    expect(await paintAll([60, 60, 59])).toEqual([120, 120, 60]);
  });

  test("with neither hook is refused", () =>
    expect(viewOf("")).rejects.toThrow("neither `draw` nor `render`"));
});
