import {
  useLayoutEffect,
  useMemo,
  useRef,
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
} from "react";
import { plural, runLetter } from "../../format.ts";
import { anchorOf, centreOf, drawnPathOf, pathAt, type Box, type Point } from "../../geometry.ts";
import type { RenderedFrame } from "../../model/rendered-frame.ts";
import type { ShownRun } from "../../model/runs.ts";
import { clamp } from "../../numbers.ts";
import { session, usePart } from "../../session.ts";
import { clearedContext, useSize, useWheel } from "../../widgets/canvas.ts";
import { usePalette } from "../shared/use-palette.ts";
import { paintRendering } from "./paint-rendering.ts";
import { paintScene } from "./paint-scene.ts";
import { usePixelDifferences } from "./pixel-differences.ts";
import { project, toWorld } from "./projection.ts";
import { useTrail } from "./use-trail.ts";

const CLICK_REACH_PIXELS = 8;
const DRAG_START_PIXELS = 4;
const ZOOM_PER_WHEEL_PIXEL = 1.002;
const KEY_PAN_PIXELS = 40;
const PAN_KEYS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
const ZOOM_KEYS: Record<string, number | undefined> = { PageUp: 1.5, PageDown: 1 / 1.5 };

interface SceneCanvasProps {
  run: ShownRun;
  runIndex: number;
  frame: RenderedFrame;
  bounds: Box;
  ghost?: RenderedFrame;
}

export function SceneCanvas({ run, runIndex, frame, bounds, ghost }: SceneCanvasProps): ReactNode {
  const { picture, rendering } = frame;
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<Point & { moved: boolean }>(undefined);
  const size = useSize(canvas);
  const palette = usePalette();
  const camera = usePart(session.camera);
  const differing = usePart(session.diff, () => session.diff.differingIn(run));
  const selectedPath = usePart(session.selection, () =>
    drawnPathOf(picture.shapes, session.selection.pathIn(run)),
  );
  const showsTrail = usePart(session.preferences, (state) => state.trail);
  const showsShapes = usePart(session.pictures, (state) => state.showsShapes);
  const hidesShapes = rendering && (rendering.hidesShapes || !showsShapes);
  const lit = usePixelDifferences()?.lit;
  const trail = useTrail(run, showsTrail ? selectedPath : undefined, frame.tick);

  const { x, y } =
    (camera.follows ? anchorOf(picture.shapes, selectedPath) : undefined) ??
    camera.center ??
    centreOf(bounds);
  const yUp = picture.view?.yUp === true;
  const projection = useMemo(
    () => project(size, bounds, { x, y }, camera.zoom, yUp),
    [size, bounds, x, y, camera.zoom, yUp],
  );

  useLayoutEffect(() => {
    const context = clearedContext(canvas.current, projection);
    if (!context) return;
    const backdrop = (): void => paintRendering(context, projection, { picture, rendering }, { ghost, lit });
    paintScene(
      { context, projection, palette },
      { picture, runIndex, ghost: ghost?.picture, differing, selectedPath, trail, backdrop, hidesShapes },
    );
  }, [
    projection,
    palette,
    picture,
    rendering,
    runIndex,
    ghost,
    differing,
    selectedPath,
    trail,
    lit,
    hidesShapes,
  ]);

  function pan(pixelsX: number, pixelsY: number): void {
    const from = (!camera.follows && session.camera.state.center) || { x, y };
    const center = { x: from.x - pixelsX / projection.scale, y: from.y - pixelsY / projection.scaleY };
    session.camera.panTo(center);
  }

  function zoomAbout(fixed: Point, factor: number): void {
    const zoom = clamp(camera.zoom * factor, 1e-3, 1e6);
    const shrink = camera.zoom / zoom;
    session.camera.zoomTo(zoom, { x: fixed.x + (x - fixed.x) * shrink, y: fixed.y + (y - fixed.y) * shrink });
  }

  const worldAt = (event: MouseEvent): Point => toWorld(projection, { x: event.offsetX, y: event.offsetY });

  useWheel(canvas, (event) => {
    event.preventDefault();
    zoomAbout(worldAt(event), ZOOM_PER_WHEEL_PIXEL ** -event.deltaY);
  });

  function onPointerMove({ clientX, clientY }: PointerEvent): void {
    const from = drag.current;
    if (!from || (!from.moved && Math.hypot(clientX - from.x, clientY - from.y) < DRAG_START_PIXELS)) return;
    pan(clientX - from.x, clientY - from.y);
    drag.current = { x: clientX, y: clientY, moved: true };
  }

  function onPointerUp(event: PointerEvent): void {
    const clicked = drag.current?.moved === false;
    drag.current = undefined;
    if (!clicked) return;
    const path = pathAt(picture.shapes, worldAt(event.nativeEvent), CLICK_REACH_PIXELS / projection.scale);
    if (path === undefined) session.selection.select(undefined);
    else session.selection.reveal(path, runIndex);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const direction = event.altKey ? PAN_KEYS[event.key] : undefined;
    const factor = ZOOM_KEYS[event.key];
    if (direction) pan(direction[0] * KEY_PAN_PIXELS, direction[1] * KEY_PAN_PIXELS);
    if (factor) zoomAbout({ x, y }, factor);
    if (direction || factor) event.preventDefault();
  }

  return (
    <canvas
      ref={canvas}
      className="scene-canvas"
      role="img"
      tabIndex={0}
      aria-label={`Scene of run ${runLetter(runIndex)} at tick ${frame.tick}, ${rendering && !rendering.isStale ? "the game's picture and " : ""}${plural(picture.shapes.length, "shape")}`}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        drag.current = { x: event.clientX, y: event.clientY, moved: false };
      }}
      onPointerMove={onPointerMove}
      onPointerUp={onPointerUp}
      onPointerCancel={() => (drag.current = undefined)}
      onKeyDown={onKeyDown}
    />
  );
}
