import { isObject, type Fields } from "../state/kinds.ts";
import { PlaceQueue } from "../state/paths/homes.ts";
import { ABSENT } from "../state/paths/read-path.ts";
import { appendSegment, formatSegment, segmentOfKey } from "../state/paths/segments.ts";
import type { Change, ChangeKind } from "./change.ts";
import type { Glance } from "./glance.ts";
import { isIgnored, narrowFilter } from "./ignore.ts";
import { Likeness } from "./likeness.ts";
import { findingsOf, Pair, segmentOf, type Findings, type Step } from "./pair.ts";
import { changeOfValues } from "./value-change.ts";

/** Compares the children of pairs one by one, notes the changes, and queues the pairs of objects among them. */
export class Comparison {
  readonly queue = new PlaceQueue<Pair>();
  private readonly glance: Glance;
  private readonly tolerance: number | undefined;
  private readonly limit: number;
  private readonly textsOfKeys = new Map<string, string>();

  constructor(glance: Glance, tolerance: number | undefined, limit: number) {
    this.glance = glance;
    this.tolerance = tolerance;
    this.limit = limit;
  }

  /** Call it in the order of `position`. A child that one side lacks is `ABSENT` there. */
  compareChild(parent: Pair, step: Step, key: unknown, position: number, a: unknown, b: unknown): void {
    const areObjects = isObject(a) && isObject(b);
    const likeness = areObjects
      ? this.glance.at(a, b)
      : Object.is(a, b)
        ? Likeness.same
        : Likeness.otherLeaves;
    if (likeness === Likeness.same) return;
    const filter =
      parent.filter && narrowFilter(parent.filter, segmentOf(step, key), position, a === ABSENT ? b : a);
    if (isIgnored(filter)) return;
    if (areObjects && (likeness === Likeness.unknown || filter !== undefined)) {
      return this.queue.add(new Pair(a, b, parent, step, key, position, filter), a, step === "field");
    }
    const findings = findingsOf(parent);
    if (findings.changes.length >= this.limit) return;
    const path = appendSegment(findings.path, segmentOf(step, key));
    if (areObjects) this.compareLeaves(findings, position, path, a as Fields, b as Fields);
    else record(findings, position, changeOfValues(path, a, b, this.tolerance, parent.a));
  }

  /** For a pair of Dates or Fixed values that differ. */
  reportValues(pair: Pair): void {
    const findings = findingsOf(pair);
    record(findings, -1, changeOfValues(findings.path, pair.a, pair.b, this.tolerance));
  }

  /** Notes a change of the pair itself. It comes before those of its children. */
  reportNote(pair: Pair, kind: ChangeKind, note: string, a: unknown = pair.a, b: unknown = pair.b): void {
    const { changes, positions, path } = findingsOf(pair);
    const index = positions.lastIndexOf(-1) + 1;
    changes.splice(index, 0, { path, kind, a, b, note });
    positions.splice(index, 0, -1);
  }

  /** For records that a glance found to have `otherLeaves`. They need no Pair, which counts with a million changes. */
  private compareLeaves(findings: Findings, position: number, path: string, a: Fields, b: Fields): void {
    for (const key of Object.keys(a)) {
      const valueOfA = a[key];
      const valueOfB = b[key];
      if (!isObject(valueOfA) || !isObject(valueOfB)) {
        if (Object.is(valueOfA, valueOfB)) continue;
        record(
          findings,
          position,
          changeOfValues(path + this.textOfKey(key), valueOfA, valueOfB, this.tolerance),
        );
      } else if (!Array.isArray(valueOfA)) {
        this.compareLeaves(
          findings,
          position,
          path + this.textOfKey(key),
          valueOfA as Fields,
          valueOfB as Fields,
        );
      }
    }
  }

  private textOfKey(key: string): string {
    let text = this.textsOfKeys.get(key);
    if (text === undefined) this.textsOfKeys.set(key, (text = formatSegment(segmentOfKey(key))));
    return text;
  }
}

function record(findings: Findings, position: number, change: Change | undefined): void {
  if (change === undefined) return;
  findings.changes.push(change);
  findings.positions.push(position);
}
