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
import type { Side } from "./align/contents.ts";
import { Identities, type Membership } from "./identities.ts";
import { LinkedLists } from "./lists.ts";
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
 * objects that A and B have at one path. Comparing it matches their children by key, id or alignment, reports the
 * primitives that differ, and queues the pairs of objects.
 *
 * A shared object is compared once, at its canonical path. When it comes again, the other state must repeat the
 * object that it was paired with then; if it does not, the states differ in sharing.
 */
class DiffWalk {
  private readonly settings: WalkSettings;
  private readonly comparer: ChildComparer;
  private readonly linkedLists: LinkedLists;

  constructor(settings: WalkSettings, identities: Identities) {
    this.settings = settings;
    const quick = new QuickComparer(settings.scanOfA, settings.scanOfB);
    this.comparer = new ChildComparer(quick, identities, settings);
    this.linkedLists = new LinkedLists(this.comparer, (node) => this.comparer.firstPairs[0].has(node));
  }

  /** Whether a list showed, too late, that the walk should have paired some objects otherwise. */
  get wasMisled(): boolean {
    const { firstPairs, identities } = this.comparer;
    const isWrong = ({ a, b }: Pair): boolean => identities.tellApart(a, b) !== undefined;
    return this.linkedLists.hasListedNodes || firstPairs.some((pairs) => [...pairs.values()].some(isWrong));
  }

  run(a: object, b: object): Pair {
    const root = new Pair(a, b, undefined, "field", "", 0, this.settings.filter);
    for (let pair: Pair | undefined = root; pair; pair = this.comparer.queue.take()) this.compare(pair);
    return root;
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
    const mayBeHead = kind === "object" && (pair.segmentKind === "field" || pair.segmentKind === "get");
    if (mayBeHead && pair.parent && !comparer.byPosition && this.linkedLists.compare(pair)) return;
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
    const members = pair.parent && this.comparer.identities.tellApart(pair.a, pair.b);
    if (members) {
      this.reportOtherMember(pair, members);
      return false;
    }
    const [earlierOfA, earlierOfB] = [this.earlierPair(pair, 0), this.earlierPair(pair, 1)];
    if (earlierOfA === undefined && earlierOfB === undefined) return true;
    if (earlierOfA?.b === pair.b || earlierOfB?.a === pair.a) return false;

    const isOtherObject = idOf(pair.a) !== idOf(pair.b);
    const isOneNew = earlierOfA === undefined || earlierOfB === undefined;
    if (isOtherObject || !isOneNew || !pair.isUnderSharingChange) {
      const note = `${this.describeEarlier(earlierOfA, 0)} in A, ${this.describeEarlier(earlierOfB, 1)} in B`;
      this.comparer.reportNote(pair, isOtherObject ? "changed" : "sharing", note);
    }
    pair.isUnderSharingChange = true;
    return isOneNew && !isOtherObject;
  }

  private reportOtherMember(pair: Pair, members: readonly Membership[]): void {
    const [ofA, ofB] = members.map(({ of, index, partner }, side) => {
      const path = this.comparer.childPath(of.holder, of.segmentKind, index, side as Side);
      return `the ${partner ? "" : side === 0 ? "removed " : "added "}object at ${path}`;
    });
    const isSharing = members.every(({ partner }) => partner) && idOf(pair.a) === idOf(pair.b);
    this.comparer.reportNote(pair, isSharing ? "sharing" : "changed", `${ofA} in A, ${ofB} in B`);
  }

  private describeEarlier(earlier: Pair | undefined, side: Side): string {
    return earlier ? `the object at ${this.comparer.pathOf(earlier, side)}` : "another object";
  }

  /**
   * Even an unshared object can come again: under a change of sharing, as when two cycles have different lengths, and
   * as a node of a linked list.
   */
  private earlierPair(pair: Pair, side: Side): Pair | undefined {
    const { firstPairs, links } = this.comparer;
    const [object, scan] = side === 0 ? [pair.a, this.settings.scanOfA] : [pair.b, this.settings.scanOfB];
    if (!pair.isUnderSharingChange && !mayBeShared(scan, object) && !links.has(pair.a)) return undefined;
    const earlier = firstPairs[side].get(object);
    if (earlier === undefined) firstPairs[side].set(object, pair);
    return earlier;
  }
}

/** A walk that a field misled, since it came before the list that holds its object, is made once more. */
export function walkStates(a: object, b: object, settings: WalkSettings): Change[] {
  const identities = new Identities([settings.scanOfA, settings.scanOfB]);
  const walk = new DiffWalk(settings, identities);
  const root = walk.run(a, b);
  return listChanges(walk.wasMisled ? new DiffWalk(settings, identities).run(a, b) : root, settings.limit);
}
