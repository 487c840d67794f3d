import { CanonicalQueue } from "../../state/paths/canonical-paths.ts";
import { withKeys } from "../../state/ids.ts";
import { type PathSegment, VARIABLES_PATH } from "../../state/paths/segments.ts";
import { collectionKindOf, Group, idFieldsOf, type Place, type Places } from "./places.ts";

/** The last step of a path to a value. A root has no place. */
export interface Step {
  value: unknown;
  parent?: Step;
  place?: Place;
}

export function segmentsOfStep(step: Step): PathSegment[] {
  const segments: PathSegment[] = [];
  for (let at: Step | undefined = step; at?.place; at = at.parent) segments.push(at.place.segment);
  return segments.reverse();
}

/** How far a search goes: through data, also into functions' variables, or also through internal places. */
export const Reach = { data: 0, closures: 1, internals: 2 } as const;
type Reach = (typeof Reach)[keyof typeof Reach];

function reachOf({ isInternal, segment }: Place, parent: Step): Reach {
  if (isInternal) return Reach.internals;
  const isVariables = segment.kind === "field" && segment.name === VARIABLES_PATH;
  return isVariables && typeof parent.value === "function" ? Reach.closures : Reach.data;
}

/** Finds the first path to each object of a heap, in the order of canonical-paths.ts. Earlier searches win. */
export class PlaceSearch {
  readonly steps = new Map<object, Step>();
  /** A step for each variable of each closure that was met, whatever its value. */
  readonly variables: Step[] = [];
  private readonly places: Places;
  /** The steps that were too far for the searches so far, by their reach. */
  private readonly postponed: Step[][] = [[], [], []];

  constructor(places: Places) {
    this.places = places;
  }

  search(roots: readonly Step[], reach: Reach): void {
    withKeys(this.places.keys, () => this.searchFrom(roots, reach));
  }

  private searchFrom(roots: readonly Step[], reach: Reach): void {
    const queue = new CanonicalQueue<Step>();
    for (const root of [...roots, ...this.postponed.slice(0, reach + 1).flatMap((steps) => steps.splice(0))])
      queue.add(root, undefined, false);
    for (let parent = queue.take(); parent; parent = queue.take()) {
      const object = this.places.opened(parent.value);
      if (!object || this.steps.has(object)) continue;
      this.steps.set(object, parent);
      const kind = collectionKindOf(object);
      const holdsNumbers = kind === "binary" || kind === "table";
      for (const place of holdsNumbers ? this.places.besideEntries(object) : this.places.of(object)) {
        const value = place.read();
        if (place.kind === "variable") this.variables.push({ value, parent, place });
        const child = this.places.opened(value);
        if (!child || this.steps.has(child)) continue;
        const step = { value, parent, place };
        const needed = reachOf(place, parent);
        if (needed > reach) this.postponed[needed].push(step);
        else queue.add(step, idFieldsOf(child, this.places.keys), !kind && !(object instanceof Group));
      }
    }
  }
}
