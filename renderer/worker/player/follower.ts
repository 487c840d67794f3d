import { Route } from "#internal";
import { formatPath, parsePath, type Frame } from "retick";
import type { Followed, SelectionAnchor } from "../../protocol/views.ts";

/** How many of the last shown ticks a selection may have been made in, as while the run plays. */
const RECENT_FRAMES = 2;

interface Sighting {
  data: unknown;
  positions: readonly number[];
}

/** Keeps the selection to its object from one shown tick to the next, where that has no id. */
export class Follower {
  #recent: Frame[] = [];
  #selected:
    | { id: number; route: Route; last: Sighting; byTick: Map<number, readonly number[] | undefined> }
    | undefined;

  /** Returns nothing where the selected path names the same thing in every state. */
  follow(frame: Frame, anchor: SelectionAnchor | undefined): Followed | undefined {
    if (anchor?.id !== this.#selected?.id) {
      const { tick, shown } = this.#recent.find(({ tick }) => tick === anchor?.tick) ?? frame;
      const route = new Route(shown.data, anchor ? parsePath(anchor.path) : []);
      const { positions } = route;
      this.#selected = anchor && {
        id: anchor.id,
        route,
        last: { data: shown.data, positions },
        byTick: new Map([[tick, positions]]),
      };
    }
    if (this.#recent[0] !== frame) this.#recent = [frame, ...this.#recent.slice(0, RECENT_FRAMES - 1)];
    const selected = this.#selected;
    if (!selected || selected.route.legs.length === 0) return undefined;

    const { route, last, byTick } = selected;
    const { data } = frame.shown;
    // Going back to a tick must find the object where it was.
    if (!byTick.has(frame.tick)) byTick.set(frame.tick, route.follow(last.data, last.positions, data));
    const positions = byTick.get(frame.tick);
    if (positions) selected.last = { data, positions };
    const path = positions && formatPath(route.segmentsAt(positions));
    return { anchorId: selected.id, path, innerCount: route.rest.length };
  }
}
