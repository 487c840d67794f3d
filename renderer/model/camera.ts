import type { Drawing } from "retick";
import { boundsOf, union, type Box, type Point } from "../geometry.ts";
import { Part } from "./part.ts";
import type { Session } from "./session.ts";

interface CameraState {
  /** The part of the world that fills a scene at zoom 1. */
  bounds?: Box;
  /** Absent until the user pans or zooms. */
  center?: Point;
  zoom: number;
  follows: boolean;
}

type Needs = "runs" | "views";

/** One camera serves all scenes. */
export class Camera extends Part<CameraState, Needs> {
  constructor(session: Pick<Session, Needs>) {
    super(session, { zoom: 1, follows: false });
    session.runs.onShownChange(({ isFresh }) => isFresh && this.reset());
    session.views.onFetched(() => this.#updateBounds());
  }

  panTo(center: Point): void {
    this.set({ center, follows: false });
  }

  zoomTo(zoom: number, center: Point): void {
    this.set({ zoom, center });
  }

  toggleFollowing(): void {
    this.set({ follows: !this.state.follows });
  }

  fit(): void {
    this.reset();
    this.#updateBounds();
  }

  /** Until the user moves the camera, it takes in the simulation's own view, or else all that has been drawn. */
  #updateBounds(): void {
    const { bounds: before, center } = this.state;
    if (before && center) return;
    const { runs, views } = this.session;
    const pictures: Drawing[] = runs.shown.flatMap((run) => views.of(run)?.frame.picture ?? []);
    const bounds =
      pictures.find((picture) => picture.view)?.view ??
      pictures.flatMap(({ shapes }) => boundsOf(shapes) ?? []).reduce(union, before);
    if (JSON.stringify(bounds) !== JSON.stringify(before)) this.set({ bounds });
  }
}
