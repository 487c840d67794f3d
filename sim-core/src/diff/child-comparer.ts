import { isObject, type Fields } from "../state/kinds.ts";
import { CanonicalQueue } from "../state/paths/canonical-paths.ts";
import { ABSENT } from "../state/paths/read-path.ts";
import { appendSegment, formatSegment, segmentOfKey } from "../state/paths/segments.ts";
import type { Side } from "./align/contents.ts";
import type { Identities } from "./identities.ts";
import type { Change, ChangeKind } from "./change.ts";
import { EqualPages } from "./equal-pages.ts";
import { isIgnored } from "../state/paths/ignore.ts";
import { QuickResult, type QuickComparer } from "./quick-compare.ts";
import {
  changeNodeOf,
  filterOfChild,
  isLink,
  isShifted,
  Pair,
  pathOfChild,
  segmentOf,
  type ChangeNode,
  type SegmentKind,
} from "./pair-tree.ts";
import { changeOfValues } from "./value-change.ts";

export interface CompareSettings {
  tolerance: number | undefined;
  limit: number;
  /** Writes a step that repeats in a path once, with its count. */
  countsRepeats: boolean;
  byPosition: boolean;
}

/** Compares the children of pairs one by one, notes the changes, and queues the pairs of objects among them. */
export class ChildComparer {
  readonly queue = new CanonicalQueue<Pair>();
  readonly equalPages = new EqualPages();
  readonly identities: Identities;
  readonly byPosition: boolean;
  /** The pair in which each shared object of A, and of B, was first met. */
  readonly firstPairs = [new Map<object, Pair>(), new Map<object, Pair>()];
  /** A's matched nodes of the linked lists that are compared as lists. */
  readonly links = new Map<object, { partner: object; link: string }>();
  private readonly isPaired = (a: object, b: unknown): boolean =>
    isObject(b) && this.firstPairs[0].get(a)?.b === b;
  private readonly quick: QuickComparer;
  private readonly tolerance: number | undefined;
  private readonly limit: number;
  private readonly countsRepeats: boolean;
  private readonly textsOfKeys = new Map<string, string>();

  constructor(quick: QuickComparer, identities: Identities, settings: CompareSettings) {
    this.quick = quick;
    this.identities = identities;
    this.tolerance = settings.tolerance;
    this.limit = settings.limit;
    this.countsRepeats = settings.countsRepeats;
    this.byPosition = settings.byPosition;
  }

  /** False may also mean that it takes more than a quick look. */
  isSame(a: unknown, b: unknown): boolean {
    return isObject(a) && isObject(b) ? this.quick.compare(a, b) === QuickResult.same : Object.is(a, b);
  }

  /** Call it in the order of `position`. A child that one side lacks is `ABSENT` there. */
  compareChild(
    parent: Pair,
    segmentKind: SegmentKind,
    key: unknown,
    position: number,
    a: unknown,
    b: unknown,
    keyInB = key,
  ): void {
    const areObjects = isObject(a) && isObject(b);
    let result: QuickResult = QuickResult.unknown;
    if (!areObjects) result = Object.is(a, b) ? QuickResult.same : QuickResult.primitivesDiffer;
    // The quick comparison would go on along a link.
    else if (this.links.size === 0 || !this.links.has(a)) result = this.quick.compare(a, b);
    if (result === QuickResult.same) return;
    if (segmentKind === "field" && this.isLinkOfList(parent, key as string)) return;
    const filter = parent.filter && filterOfChild(parent, segmentKind, key, position, a === ABSENT ? b : a);
    if (isIgnored(filter)) return;
    if (areObjects && (result === QuickResult.unknown || filter !== undefined || this.countsRepeats)) {
      const pair = new Pair(a, b, parent, segmentKind, key, position, filter);
      pair.keyInB = keyInB;
      return this.queue.add(pair, a, segmentKind === "field");
    }
    const node = changeNodeOf(parent, this.countsRepeats);
    const { length } = node.changes;
    if (length >= this.limit) return;
    const path =
      a === ABSENT
        ? this.childPath(parent, segmentKind, keyInB, 1)
        : this.childPath(parent, segmentKind, key, 0);
    if (areObjects) this.compareLeaves(node, position, path, a as Fields, b as Fields);
    else record(node, position, changeOfValues(path, a, b, this.tolerance, parent.a));
    if (a === ABSENT || b === ABSENT || !isShifted(node, key, keyInB)) return;
    const pathInB = this.childPath(parent, segmentKind, keyInB, 1);
    for (const change of node.changes.slice(length))
      change.pathInB = areObjects ? pathInB + change.path.slice(path.length) : pathInB;
  }

  pathOf(pair: Pair, side: Side): string {
    return changeNodeOf(pair, this.countsRepeats)[side === 0 ? "path" : "pathInB"].text;
  }

  childPath(parent: Pair, kind: SegmentKind, key: unknown, side: Side): string {
    const node = changeNodeOf(parent, this.countsRepeats);
    const path = side === 0 ? node.path : node.pathInB;
    return isLink(kind)
      ? pathOfChild(path, kind, key, false).text
      : appendSegment(path.text, segmentOf(kind, key));
  }

  /** For a pair of Dates or Fixed values that differ. */
  reportValues(pair: Pair): void {
    const node = changeNodeOf(pair, this.countsRepeats);
    const change = changeOfValues(node.path.text, pair.a, pair.b, this.tolerance);
    record(node, -1, change && withPathInB(change, node));
  }

  /** Notes a change of the pair itself. It comes before those of its children. */
  reportNote(pair: Pair, kind: ChangeKind, note: string, a: unknown = pair.a, b: unknown = pair.b): void {
    const node = changeNodeOf(pair, this.countsRepeats);
    const index = node.positions.lastIndexOf(-1) + 1;
    node.changes.splice(index, 0, withPathInB({ path: node.path.text, kind, a, b, note }, node));
    node.positions.splice(index, 0, -1);
  }

  /** Whether a field only holds a list together, whose own comparison says all that there is to say. */
  private isLinkOfList(parent: Pair, key: string): boolean {
    const node = this.links.size > 0 ? this.links.get(parent.a) : undefined;
    if (node?.link === key && node.partner === parent.b) return true;
    return this.identities.isMendedLink(parent, key, this.isPaired);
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

function withPathInB(change: Change, { path, pathInB }: ChangeNode): Change {
  return path === pathInB ? change : { ...change, pathInB: pathInB.text };
}

function record(node: ChangeNode, position: number, change: Change | undefined): void {
  if (change === undefined) return;
  node.changes.push(change);
  node.positions.push(position);
}
