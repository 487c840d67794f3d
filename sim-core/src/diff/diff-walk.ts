import { coreTypeOf } from "../core-type.ts";
import { idOf } from "../state/ids.ts";
import { hashedTypeOf, kindOf, type ValueKind } from "../state/kinds.ts";
import type { Change } from "./change.ts";
import { ChildComparer, type CompareSettings } from "./child-comparer.ts";
import {
  compareArrays,
  compareBinaries,
  compareMaps,
  compareRecords,
  compareSets,
  compareTables,
} from "./containers.ts";
import { QuickComparer } from "./quick-compare.ts";
import type { IgnoreFilter } from "../state/paths/ignore.ts";
import { listChanges, Pair } from "./pair-tree.ts";
import { mayBeShared, type StateScan } from "./state-scan.ts";
import { differenceOf, typeNote } from "./value-change.ts";

export interface WalkSettings extends CompareSettings {
  scanOfA: StateScan;
  scanOfB: StateScan;
  filter: IgnoreFilter;
  /** Compares sim-core's collections field by field, and not by what they hold. */
  showsCoreFields: boolean;
}

const COMPARE_BY_KIND: Partial<Record<ValueKind, (comparer: ChildComparer, pair: Pair) => void>> = {
  object: compareRecords,
  array: compareArrays,
  set: compareSets,
  map: compareMaps,
  table: compareTables,
  binary: compareBinaries,
};

/**
 * Goes through two graphs side by side, breadth first and without recursion, so any depth works. A Pair holds the
 * objects that A and B have at one path. Comparing it matches their children by key, id or position, reports the
 * primitives that differ, and queues the pairs of objects.
 *
 * A shared object is compared once, at its canonical path. When it comes again, the other state must repeat the
 * object that it was paired with then; if it does not, the states differ in sharing.
 */
export class DiffWalk {
  private readonly settings: WalkSettings;
  private readonly comparer: ChildComparer;
  /** The pair in which each shared object was first met. */
  private readonly firstPairsOfA = new Map<object, Pair>();
  private readonly firstPairsOfB = new Map<object, Pair>();

  constructor(settings: WalkSettings) {
    this.settings = settings;
    const quick = new QuickComparer(settings.scanOfA, settings.scanOfB);
    this.comparer = new ChildComparer(quick, settings);
  }

  run(a: object, b: object): Change[] {
    const root = new Pair(a, b, undefined, "field", "", 0, this.settings.filter);
    for (let pair: Pair | undefined = root; pair; pair = this.comparer.queue.take()) this.compare(pair);
    return listChanges(root, this.settings.limit);
  }

  private kindOf(object: object): ValueKind {
    const kind = kindOf(object);
    return this.settings.showsCoreFields && kind !== "fixed" && coreTypeOf(object) !== undefined
      ? "object"
      : kind;
  }

  private compare(pair: Pair): void {
    const { comparer } = this;
    const { a, b } = pair;
    const kind = this.kindOf(a);
    if (kind !== this.kindOf(b)) return comparer.reportNote(pair, "type", typeNote(a, b));
    if (kind !== "fixed" && !this.enter(pair)) return;
    if (kind === "fixed" || kind === "date") {
      const isSame = kind === "date" ? Object.is(Number(a), Number(b)) : differenceOf(a, b) === 0;
      return isSame ? undefined : comparer.reportValues(pair);
    }
    if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b) && hashedTypeOf(a) !== hashedTypeOf(b)) {
      comparer.reportNote(pair, "type", typeNote(a, b));
    }
    COMPARE_BY_KIND[kind]!(comparer, pair);
  }

  /** Returns whether the contents are still to be compared. */
  private enter(pair: Pair): boolean {
    const earlierOfA = earlierPair(this.firstPairsOfA, this.settings.scanOfA, pair.a, pair);
    const earlierOfB = earlierPair(this.firstPairsOfB, this.settings.scanOfB, pair.b, pair);
    if (earlierOfA === undefined && earlierOfB === undefined) return true;
    if (earlierOfA?.b === pair.b || earlierOfB?.a === pair.a) return false;

    const isOtherObject = idOf(pair.a) !== idOf(pair.b);
    const isOneNew = earlierOfA === undefined || earlierOfB === undefined;
    if (isOtherObject || !isOneNew || !pair.isUnderSharingChange) {
      const note = `${this.describeEarlier(earlierOfA)} in A, ${this.describeEarlier(earlierOfB)} in B`;
      this.comparer.reportNote(pair, isOtherObject ? "changed" : "sharing", note);
    }
    pair.isUnderSharingChange = true;
    return isOneNew && !isOtherObject;
  }

  private describeEarlier(earlier: Pair | undefined): string {
    return earlier ? `the object at ${this.comparer.pathOf(earlier)}` : "another object";
  }
}

/** Under a change of sharing even an unshared object can come again, as when two cycles have different lengths. */
function earlierPair(
  firstPairs: Map<object, Pair>,
  scan: StateScan,
  object: object,
  pair: Pair,
): Pair | undefined {
  if (!pair.isUnderSharingChange && !mayBeShared(scan, object)) return undefined;
  const earlier = firstPairs.get(object);
  if (earlier === undefined) firstPairs.set(object, pair);
  return earlier;
}
