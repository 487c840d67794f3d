import { isObject, type Fields } from "../state/kinds.ts";
import { CanonicalQueue } from "../state/paths/canonical-paths.ts";
import { ABSENT } from "../state/paths/read-path.ts";
import { appendSegment, formatSegment, segmentOfKey } from "../state/paths/segments.ts";
import type { Change, ChangeKind } from "./change.ts";
import { EqualPages } from "./equal-pages.ts";
import { isIgnored, narrowFilter } from "../state/paths/ignore.ts";
import { QuickResult, type QuickComparer } from "./quick-compare.ts";
import { changeNodeOf, Pair, segmentOf, type ChangeNode, type SegmentKind } from "./pair-tree.ts";
import { changeOfValues } from "./value-change.ts";

export interface CompareSettings {
  tolerance: number | undefined;
  limit: number;
  /** Writes a step that repeats in a path once, with its count. */
  countsRepeats: boolean;
}

/** Compares the children of pairs one by one, notes the changes, and queues the pairs of objects among them. */
export class ChildComparer {
  readonly queue = new CanonicalQueue<Pair>();
  readonly equalPages = new EqualPages();
  private readonly quick: QuickComparer;
  private readonly tolerance: number | undefined;
  private readonly limit: number;
  private readonly countsRepeats: boolean;
  private readonly textsOfKeys = new Map<string, string>();

  constructor(quick: QuickComparer, { tolerance, limit, countsRepeats }: CompareSettings) {
    this.quick = quick;
    this.tolerance = tolerance;
    this.limit = limit;
    this.countsRepeats = countsRepeats;
  }

  /** Call it in the order of `position`. A child that one side lacks is `ABSENT` there. */
  compareChild(
    parent: Pair,
    segmentKind: SegmentKind,
    key: unknown,
    position: number,
    a: unknown,
    b: unknown,
  ): void {
    const areObjects = isObject(a) && isObject(b);
    const result = areObjects
      ? this.quick.compare(a, b)
      : Object.is(a, b)
        ? QuickResult.same
        : QuickResult.primitivesDiffer;
    if (result === QuickResult.same) return;
    const filter =
      parent.filter &&
      narrowFilter(parent.filter, segmentOf(segmentKind, key), position, a === ABSENT ? b : a);
    if (isIgnored(filter)) return;
    if (areObjects && (result === QuickResult.unknown || filter !== undefined || this.countsRepeats)) {
      return this.queue.add(
        new Pair(a, b, parent, segmentKind, key, position, filter),
        a,
        segmentKind === "field",
      );
    }
    const node = changeNodeOf(parent, this.countsRepeats);
    if (node.changes.length >= this.limit) return;
    const path = appendSegment(node.path.text, segmentOf(segmentKind, key));
    if (areObjects) this.compareLeaves(node, position, path, a as Fields, b as Fields);
    else record(node, position, changeOfValues(path, a, b, this.tolerance, parent.a));
  }

  pathOf(pair: Pair): string {
    return changeNodeOf(pair, this.countsRepeats).path.text;
  }

  /** For a pair of Dates or Fixed values that differ. */
  reportValues(pair: Pair): void {
    const node = changeNodeOf(pair, this.countsRepeats);
    record(node, -1, changeOfValues(node.path.text, pair.a, pair.b, this.tolerance));
  }

  /** Notes a change of the pair itself. It comes before those of its children. */
  reportNote(pair: Pair, kind: ChangeKind, note: string, a: unknown = pair.a, b: unknown = pair.b): void {
    const { changes, positions, path } = changeNodeOf(pair, this.countsRepeats);
    const index = positions.lastIndexOf(-1) + 1;
    changes.splice(index, 0, { path: path.text, kind, a, b, note });
    positions.splice(index, 0, -1);
  }

  /** For records that differ only in primitives. Making no Pair for them matters with a million changes. */
  private compareLeaves(node: ChangeNode, position: number, path: string, a: Fields, b: Fields): void {
    for (const key of Object.keys(a)) {
      const valueOfA = a[key];
      const valueOfB = b[key];
      if (!isObject(valueOfA) || !isObject(valueOfB)) {
        if (Object.is(valueOfA, valueOfB)) continue;
        record(
          node,
          position,
          changeOfValues(path + this.textOfKey(key), valueOfA, valueOfB, this.tolerance),
        );
      } else if (!Array.isArray(valueOfA)) {
        this.compareLeaves(
          node,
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

function record(node: ChangeNode, position: number, change: Change | undefined): void {
  if (change === undefined) return;
  node.changes.push(change);
  node.positions.push(position);
}
