import type { Drawing } from "retick";
import type { SuccessfulBuild } from "../host/host.ts";
import { boundsOf, union, type Box, type Point } from "../geometry.ts";
import { extentOf, is3d, withoutStrays, type Extent, type Orbit, type UpAxis } from "../space.ts";
import { Part } from "./part.ts";
import type { Session } from "./session.ts";

export interface CameraState {
  /** The part of the world that fills a scene at zoom 1. */
  bounds?: Box;
  /** Absent until the user pans or zooms. */
  center?: Point;
  zoom: number;
  follows: boolean;
  /** The part of a 3D world that is fitted into a scene. */
  extent?: Extent;
  /** Absent until the user moves the 3D camera. */
  orbit?: Orbit;
  /** The user's choice, over the game's. */
  up?: UpAxis;
}

type Needs = "runs" | "views" | "pictures";

/** One camera serves all scenes. */
export class Camera extends Part<CameraState, Needs> {
  /** The view file whose drawings the camera has been fitted to. */
  #view: SuccessfulBuild | undefined;

  constructor(session: Pick<Session, Needs>) {
    super(session, { zoom: 1, follows: false });
    session.runs.onShownChange(({ isFresh }) => isFresh && this.reset());
    session.views.onFetched(() => {
      this.#noteView();
      this.#updateBounds();
      this.#updateExtent();
    });
  }

  panTo(center: Point): void {
    this.set({ center, follows: false });
  }

  zoomTo(zoom: number, center: Point): void {
    this.set({ zoom, center });
  }

  /** The camera goes on following unless `pans` says that the user has moved its target. */
  orbitTo(orbit: Orbit, pans = false): void {
    this.set({ orbit, follows: this.state.follows && !pans });
  }

  /** Whether a scene shows solids from an orbit, and not the game's own picture. */
  get orbits(): boolean {
    const { runs, views } = this.session;
    return runs.shown
      .flatMap((run) => views.of(run)?.frame ?? [])
      .some(({ picture, rendering }) => is3d(picture) && !rendering);
  }

  get up(): UpAxis {
    return this.state.up ?? this.#drawings().find(({ view3d }) => view3d)?.view3d?.up ?? "y";
  }

  switchUp(): void {
    this.set({ up: this.up === "y" ? "z" : "y", orbit: undefined });
  }

  toggleFollowing(): void {
    this.set({ follows: !this.state.follows });
  }

  fit(): void {
    this.reset({
      up: this.state.up,
      extent: extentOf(this.#drawings().flatMap(({ solids = [] }) => solids)),
    });
    this.#updateBounds();
  }

  #drawings(): Drawing[] {
    const { runs, views } = this.session;
    return runs.shown.flatMap((run) => views.of(run)?.frame.picture ?? []);
  }

  /** Another view file may draw in other units. A save of the same one leaves a camera that the user has moved. */
  #noteView(): void {
    const { runs, views, pictures } = this.session;
    const view = pictures.state.view?.build;
    if (view === this.#view || runs.shown.some((run) => views.of(run)?.frame.isRendering)) return;
    const { center, orbit, up, follows } = this.state;
    if (view?.path !== this.#view?.path || !(center ?? orbit)) this.reset({ up, follows });
    this.#view = view;
  }

  /** Until the user moves the camera, it fits all solids that have been drawn, apart from far outliers. */
  #updateExtent(): void {
    const { extent: before, orbit } = this.state;
    if (orbit) return;
    const extent = this.#drawings().reduce(
      (sum, { solids }) => (solids ? extentOf(withoutStrays(solids), sum) : sum),
      before,
    );
    if (JSON.stringify(extent) !== JSON.stringify(before)) this.set({ extent });
  }

  /** Until the user moves the camera, it fits the simulation's own view, or else everything that has been drawn. */
  #updateBounds(): void {
    const { bounds: before, center } = this.state;
    if (before && center) return;
    const pictures = this.#drawings();
    const bounds =
      pictures.find((picture) => picture.view)?.view ??
      pictures.flatMap(({ shapes }) => boundsOf(shapes) ?? []).reduce(union, before);
    if (JSON.stringify(bounds) !== JSON.stringify(before)) this.set({ bounds });
  }
}
