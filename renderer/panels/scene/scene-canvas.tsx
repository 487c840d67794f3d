import {
  useLayoutEffect,
  useMemo,
  useRef,
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
} from "react";
import { plural, runLetter } from "../../format.ts";
import { cellOf, drawnPathOf, type Point } from "../../geometry.ts";
import type { RenderedFrame } from "../../model/rendered-frame.ts";
import type { ShownRun } from "../../model/runs.ts";
import { session, usePart } from "../../session.ts";
import { clearedContext, useSize, useWheel } from "../../widgets/canvas.ts";
import { usePalette } from "../shared/use-palette.ts";
import { paintRendering } from "./paint-rendering.ts";
import { usePixelDifferences } from "./pixel-differences.ts";
import { dragStage, paintStage, pathOnStage, stageOf, zoomStage } from "./stage.ts";
import { useTrail } from "./use-trail.ts";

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
  ghost?: RenderedFrame;
}

export function SceneCanvas({ run, runIndex, frame, ghost }: SceneCanvasProps): ReactNode {
  const { picture, rendering } = frame;
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<Point & { moved: boolean }>(undefined);
  const size = useSize(canvas);
  const palette = usePalette();
  const camera = usePart(session.camera);
  const differing = usePart(session.diff, () => session.diff.differingIn(run));
  const selectedPath = usePart(session.selection, () => drawnPathOf(picture, session.selection.pathIn(run)));
  const showsTrail = usePart(session.preferences, (state) => state.trail);
  const showsShapes = usePart(session.pictures, (state) => state.showsShapes);
  const hidesShapes = rendering && (rendering.hidesShapes || !showsShapes);
  const lit = usePixelDifferences()?.lit;
  const images = usePart(session.pictures, (state) => state.images[run.id]?.find);
  const comparedDrawing = usePart(session.diff, () => session.diff.drawingComparedWith(run));
  const tolerance = usePart(session.notes, (state) => state.diffSettings.tolerance);
  // A cell of a grid does not move.
  const hasTrail = showsTrail && !cellOf(picture.shapes, selectedPath);
  const trail = useTrail(run, hasTrail ? selectedPath : undefined, frame.tick);

  const bitmap = rendering?.bitmap;
  const stage = useMemo(
    () => stageOf(picture, size, { camera, selectedPath, bitmap }),
    [picture, size, camera, selectedPath, bitmap],
  );

  useLayoutEffect(() => {
    const { picture, projection } = stage;
    const context = clearedContext(canvas.current, projection);
    if (!context) return;
    const backdrop = (): void => paintRendering(context, projection, { picture, rendering }, { ghost, lit });
    const compared = comparedDrawing && { drawing: comparedDrawing, tolerance };
    const marks = { ghost: ghost?.picture, differing, compared, selectedPath, trail };
    paintStage({ context, palette }, stage, { ...marks, runIndex, images, backdrop, hidesShapes });
  }, [
    stage,
    palette,
    rendering,
    runIndex,
    images,
    ghost,
    differing,
    comparedDrawing,
    tolerance,
    selectedPath,
    trail,
    lit,
    hidesShapes,
  ]);

  const pointOf = (event: MouseEvent): Point => ({ x: event.offsetX, y: event.offsetY });

  useWheel(canvas, (event) => {
    event.preventDefault();
    zoomStage(session.camera, stage, ZOOM_PER_WHEEL_PIXEL ** -event.deltaY, pointOf(event));
  });

  function onPointerMove({ clientX, clientY, shiftKey, buttons }: PointerEvent): void {
    const from = drag.current;
    if (!from || (!from.moved && Math.hypot(clientX - from.x, clientY - from.y) < DRAG_START_PIXELS)) return;
    dragStage(session.camera, stage, { x: clientX - from.x, y: clientY - from.y }, shiftKey || buttons > 1);
    drag.current = { x: clientX, y: clientY, moved: true };
  }

  function onPointerUp(event: PointerEvent): void {
    const clicked = drag.current?.moved === false;
    drag.current = undefined;
    if (!clicked) return;
    const path = pathOnStage(stage, pointOf(event.nativeEvent));
    if (path === undefined) session.selection.select(undefined);
    else session.selection.reveal(path, runIndex);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const direction = event.altKey ? PAN_KEYS[event.key] : undefined;
    const factor = ZOOM_KEYS[event.key];
    if (direction) {
      const [x, y] = direction.map((sign) => sign * KEY_PAN_PIXELS);
      dragStage(session.camera, stage, { x, y }, event.shiftKey);
    }
    if (factor) zoomStage(session.camera, stage, factor);
    if (direction || factor) event.preventDefault();
  }

  return (
    <canvas
      ref={canvas}
      className="scene-canvas"
      role="img"
      tabIndex={0}
      aria-label={`Scene of run ${runLetter(runIndex)} at tick ${frame.tick}, ${rendering && !rendering.isStale ? "the game's picture and " : ""}${plural(picture.shapes.length + (picture.solids?.length ?? 0), "shape")}${stage.orbits ? " in 3D" : ""}`}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        drag.current = { x: event.clientX, y: event.clientY, moved: false };
      }}
      onPointerMove={onPointerMove}
      onPointerUp={onPointerUp}
      onPointerCancel={() => (drag.current = undefined)}
      onKeyDown={onKeyDown}
      onContextMenu={(event) => stage.orbits && event.preventDefault()}
    />
  );
}
