import { loadView, type ReplayEngine, Route, RunRenderer } from "#internal";
import { formatPath, parsePath, type Frame, type SimulationBundle } from "retick";
import { anchorOf } from "../../geometry.ts";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { TickRange, TrailPoint } from "../../protocol/views.ts";
import { is3d, solidAnchorOf } from "../../space.ts";
import { pictureOf } from "../player/picture.ts";
import { openEngine } from "../replays.ts";

const TICKS_PER_POINT = 3;

interface TrailRequest {
  replay: ReplayRef;
  /** The object's path at `tick`. */
  path: string;
  tick: number;
  range: TickRange;
  /** A view file, whose `draw` may put things in other places than the simulation's. */
  view?: SimulationBundle;
}

/** Returns frames with the shapes that the scene shows. */
async function framesOf(
  engine: ReplayEngine,
  bundle: SimulationBundle | undefined,
  context: MethodContext,
): Promise<(tick: number) => Promise<Frame>> {
  const view = bundle && (await loadView(bundle));
  if (!view?.simulation.draw) return async (tick) => (await engine.frameAt(tick, context)).frame;
  const renderer = new RunRenderer(engine.replay, { view });
  return async (tick) => {
    const { frame, drawing } = await renderer.renderAt(tick, context);
    return { ...frame, drawing: drawing ?? { shapes: [] } };
  };
}

export async function trail(
  { replay, path, tick: startTick, range, view }: TrailRequest,
  context: MethodContext,
): Promise<TrailPoint[]> {
  const engine = await openEngine(replay, true, { draw: true, snapshotBudgetBytes: 0 });
  const firstTick = Math.max(range.firstTick, engine.replay.firstTick);
  const lastTick = Math.min(range.lastTick, engine.replay.lastTick);
  const frameAt = await framesOf(engine, view, context);
  const { data } = (await frameAt(startTick)).shown;
  const route = new Route(data, parsePath(path));
  const points: TrailPoint[] = [];

  /** Returns a function for the frames that lead away from `startTick`. An object without an id is followed. */
  function follower(): (frame: Frame) => void {
    let last: { data: unknown; positions: number[] | undefined } = { data, positions: route.positions };
    return (frame) => {
      // A trail has no way to show a status, so it leaves out what did not happen.
      if (frame.status === "mismatch" || !last.positions) return;
      last = { data: frame.shown.data, positions: route.follow(last.data, last.positions, frame.shown.data) };
      if (!last.positions) return;
      const [drawing, pathNow] = [pictureOf(frame), formatPath(route.segmentsAt(last.positions))];
      const anchor = is3d(drawing) ? solidAnchorOf(drawing, pathNow) : anchorOf(drawing.shapes, pathNow);
      if (anchor) points.push({ tick: frame.tick, ...anchor });
    };
  }

  const [addLater, addEarlier] = [follower(), follower()];
  const earlier: Frame[] = [];
  for (let tick = firstTick; tick <= lastTick; tick += TICKS_PER_POINT) {
    const frame = await frameAt(tick);
    if (tick < startTick && route.legs.length > 0) earlier.push(frame);
    else addLater(frame);
    await context.onProgress(tick - firstTick, lastTick - firstTick);
  }
  while (earlier.length > 0) addEarlier(earlier.pop()!);
  return points.sort((left, right) => left.tick - right.tick);
}
