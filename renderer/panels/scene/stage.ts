// How a drawing lies on a canvas, for painting, picking and moving the camera alike. There are three cases:
// - a 2D drawing, or the game's own picture, is panned and zoomed;
// - solids are seen from an orbit, and any 2D shapes stay fixed in front of them, as a game's HUD does;
// - over the game's own picture, solids are only marked and picked, through the camera that `view3d` names.
import { anchorOf, boundsOf, centreOf, pathAt, type Point } from "../../geometry.ts";
import type { Camera, CameraState } from "../../model/camera.ts";
import { clamp } from "../../numbers.ts";
import type { ShownDrawing } from "../../protocol/packed-drawing.ts";
import {
  add,
  extentOf,
  fittedOrbitOf,
  gameOrbitOf,
  is3d,
  solidAnchorOf,
  withoutStrays,
} from "../../space.ts";
import type { Size } from "../../widgets/canvas.ts";
import { lensOf } from "./lens.ts";
import { placeOf } from "./paint-rendering.ts";
import { paintScene, type SceneLayers } from "./paint-scene.ts";
import { paintSpace, type Viewpoint } from "./paint-space.ts";
import { dotRadiusFor, type Surface } from "./painter.ts";
import { project, toWorld, type Projection } from "./projection.ts";
import { solidPathAt } from "./solids.ts";

const CLICK_REACH_PIXELS = 8;
const RADIANS_PER_PIXEL = 0.008;
const NO_SHIFT = { x: 0, y: 0 };
const UNIT_BOX = { x: 0, y: 0, width: 1, height: 1 };

export interface Stage {
  picture: ShownDrawing;
  /** Of the 2D shapes. */
  projection: Projection;
  /** Of the solids. */
  viewpoint?: Viewpoint;
  /** Whether a drag turns the viewpoint, or else pans the projection. */
  orbits: boolean;
  /** How far the game's own picture lies from the camera's bounds. The camera's place is kept without it. */
  shift: Point;
}

export interface StageOptions {
  camera?: CameraState;
  /** The drawn object that a camera which follows keeps in the middle. */
  selectedPath?: string;
  /** The game's own picture, where it is shown. */
  bitmap?: ImageBitmap;
}

const minus = (a: Point, b: Point): Point => ({ x: a.x - b.x, y: a.y - b.y });

export function stageOf(picture: ShownDrawing, size: Size, options: StageOptions): Stage {
  const { camera = { zoom: 1, follows: false }, selectedPath, bitmap } = options;
  const { shapes, solids = [], view, view3d } = picture;
  const yUp = view?.yUp === true;
  const gameUp = view3d?.up ?? "y";
  if (bitmap || !is3d(picture)) {
    const shared = camera.bounds ?? view ?? boundsOf(shapes) ?? UNIT_BOX;
    // Nothing is painted outside the game's own camera, which moves from tick to tick and differs between runs.
    const bounds = (bitmap && view) ?? shared;
    const shift = minus(centreOf(bounds), centreOf(shared));
    const { x, y } = camera.center ?? centreOf(shared);
    const centre = (camera.follows ? anchorOf(shapes, selectedPath) : undefined) ?? {
      x: x + shift.x,
      y: y + shift.y,
    };
    const projection = project(size, bounds, centre, camera.zoom, yUp);
    const orbit = gameOrbitOf(picture, gameUp);
    const lens =
      orbit && bitmap && view && lensOf(orbit, gameUp, placeOf(bitmap, view, projection), view3d?.fov);
    return {
      picture,
      projection,
      viewpoint: lens && { size, orbit, up: gameUp, lens },
      orbits: false,
      shift,
    };
  }
  const up = camera.up ?? gameUp;
  const placed =
    camera.orbit ??
    gameOrbitOf(picture, up) ??
    fittedOrbitOf(camera.extent ?? extentOf(withoutStrays(solids)), view3d?.fov);
  const orbit = {
    ...placed,
    target: (camera.follows && solidAnchorOf(picture, selectedPath)) || placed.target,
  };
  const side = Math.min(size.width, size.height);
  const lens = lensOf(
    orbit,
    up,
    { x: 0, y: (size.height - side) / 2, width: size.width, height: side },
    view3d?.fov,
  );
  const projection = view
    ? project(size, view, centreOf(view), 1, yUp)
    : { ...size, scale: 1, scaleY: 1, offsetX: 0, offsetY: 0 };
  return { picture, projection, viewpoint: { size, orbit, up, lens }, orbits: true, shift: NO_SHIFT };
}

export function paintStage(
  surface: Surface,
  { picture, projection, viewpoint, orbits }: Stage,
  marks: Omit<SceneLayers, "picture">,
): void {
  const layers = { ...marks, picture };
  if (!is3d(picture)) return paintScene(surface, projection, layers);
  if (orbits) paintSpace(surface, viewpoint!, layers);
  paintScene(surface, projection, {
    ...layers,
    trail: [],
    picture: orbits ? { shapes: picture.shapes } : picture,
    ghost: undefined,
  });
  if (!orbits && viewpoint) paintSpace(surface, viewpoint, { ...layers, hidesShapes: true });
}

/** `point` is on the screen, here and below. */
export function pathOnStage({ picture, projection, viewpoint }: Stage, point: Point): string | undefined {
  const { shapes, solids = [] } = picture;
  return (
    pathAt(shapes, toWorld(projection, point), CLICK_REACH_PIXELS / projection.scale) ??
    (viewpoint && solidPathAt(solids, viewpoint.lens, point, CLICK_REACH_PIXELS, dotRadiusFor(solids.length)))
  );
}

/** Where the camera would be to have this point, or else the one that it has, in the middle. */
const cameraPlaceOf = (
  { projection, shift }: Stage,
  point = centreOf({ x: 0, y: 0, ...projection }),
): Point => minus(toWorld(projection, point), shift);

/** Several moves may come before the next paint, so each starts from the camera's latest place. */
export function dragStage(camera: Camera, stage: Stage, by: Point, pans: boolean): void {
  const { projection, viewpoint } = stage;
  const { follows, center, orbit: latest } = camera.state;
  if (!stage.orbits) {
    const from = (!follows && center) || cameraPlaceOf(stage);
    return camera.panTo({ x: from.x - by.x / projection.scale, y: from.y - by.y / projection.scaleY });
  }
  const { lens, orbit: shown } = viewpoint!;
  const orbit = { ...(latest ?? shown), ...(follows && { target: shown.target }) };
  if (pans) {
    const unitsPerPixel = orbit.distance / lens.focal;
    const target = add(
      add(orbit.target, lens.right, -by.x * unitsPerPixel),
      lens.down,
      -by.y * unitsPerPixel,
    );
    return camera.orbitTo({ ...orbit, target }, true);
  }
  const pitch = clamp(orbit.pitch + by.y * RADIANS_PER_PIXEL, -Math.PI / 2, Math.PI / 2);
  camera.orbitTo({ ...orbit, yaw: orbit.yaw - by.x * RADIANS_PER_PIXEL, pitch });
}

/** What is under `point` stays there. Without one, the middle does. */
export function zoomStage(camera: Camera, stage: Stage, factor: number, point?: Point): void {
  if (stage.orbits) {
    const { lens, orbit } = stage.viewpoint!;
    const distance = clamp(orbit.distance / factor, 1e-6, 1e12);
    const shift = (orbit.distance - distance) / lens.focal;
    const { x, y } = point && !camera.state.follows ? point : lens.centre;
    const target = add(
      add(orbit.target, lens.right, (x - lens.centre.x) * shift),
      lens.down,
      (y - lens.centre.y) * shift,
    );
    return camera.orbitTo({ ...orbit, distance, target });
  }
  const [middle, fixed] = [cameraPlaceOf(stage), cameraPlaceOf(stage, point)];
  const zoom = clamp(camera.state.zoom * factor, 1e-3, 1e6);
  const shrink = camera.state.zoom / zoom;
  camera.zoomTo(zoom, {
    x: fixed.x + (middle.x - fixed.x) * shrink,
    y: fixed.y + (middle.y - fixed.y) * shrink,
  });
}
