// Which object of A is which of B, for objects that several places refer to. A list whose elements were aligned says
// so best, since a field such as `current` or `target` may well hold another object in B. So the lists' matches are
// kept here, and a field that pairs two objects against them is one changed reference, not a diff of two strangers.
import { isObject, type Fields } from "../state/kinds.ts";
import type { Alignment } from "./align/align-lists.ts";
import type { References, Side } from "./align/contents.ts";
import type { Pair, SegmentKind } from "./pair-tree.ts";
import { mayBeShared, type StateScan } from "./state-scan.ts";

type List = readonly unknown[];

/** Two aligned lists, and how their elements are reached from `holder`. */
export interface AlignedLists {
  holder: Pair;
  segmentKind: SegmentKind;
  lists: readonly [List, List];
  isLinked?: boolean;
}

export interface Membership {
  of: AlignedLists;
  index: number;
  /** Absent for an element that only one list has. */
  partner?: object;
  /** Set for a sure match, and the same on both sides. */
  name?: number;
}

/** Whose matches count for more. An array that holds most of a linked list's nodes is their home. */
const rankOf = ({ lists, isLinked }: AlignedLists): number =>
  Math.max(lists[0].length, lists[1].length) / (isLinked ? 2 : 1);

export class Identities {
  /** The members of arrays and Sets in A. */
  readonly listed = new Set<unknown>();
  private readonly scans: readonly [StateScan, StateScan];
  private readonly matched = [new Map<unknown, Membership>(), new Map<unknown, Membership>()];
  private readonly unmatched = [new Map<unknown, Membership>(), new Map<unknown, Membership>()];
  private nameCount = 0;

  constructor(scans: readonly [StateScan, StateScan]) {
    this.scans = scans;
  }

  /** For aligning two lists. A shorter list's matches do not bind them, as it is likelier a list of references. */
  referencesFor(lists: AlignedLists): References {
    return {
      isShared: (object, side) => mayBeShared(this.scans[side], object),
      nameOf: (object, side, isElement) => {
        const member = this.matched[side].get(object);
        return member && (!isElement || rankOf(member.of) >= rankOf(lists)) ? member.name : undefined;
      },
    };
  }

  /** `sources` has, for each element of B, its index in A or -1. */
  note(of: AlignedLists, { targets, isSure }: Alignment, sources: Int32Array): void {
    const [a, b] = of.lists;
    const matters = (element: unknown, side: Side): boolean =>
      isObject(element) && (of.isLinked || mayBeShared(this.scans[side], element));
    targets.forEach((target, index) => {
      if (!matters(a[index], 0) && !matters(b[target], 1)) return;
      if (!of.isLinked) this.listed.add(a[index]);
      if (target < 0) this.unmatched[0].set(a[index], { of, index });
      else if (isObject(a[index]) && isObject(b[target]))
        this.match(of, [index, target], isSure[index] === 1);
    });
    sources.forEach((source, index) => {
      if (source < 0 && matters(b[index], 1)) this.unmatched[1].set(b[index], { of, index });
    });
  }

  private match(of: AlignedLists, indexes: readonly [number, number], isSure: boolean): void {
    const objects = indexes.map((index, side) => of.lists[side][index] as object);
    const earlier = objects.map((object, side) => this.matched[side].get(object));
    const outranks = (member: Membership | undefined): boolean =>
      member !== undefined && (!isSure || (member.name !== undefined && rankOf(member.of) >= rankOf(of)));
    if (earlier.some(outranks)) return;
    const name = isSure ? this.nameCount++ : undefined;
    earlier.forEach((member, side) => this.matched[1 - side].delete(member?.partner));
    objects.forEach((object, side) =>
      this.matched[side].set(object, { of, index: indexes[side], partner: objects[1 - side], name }),
    );
  }

  /** Where each is listed, if the lists show that `a` and `b` are two different objects. */
  tellApart(a: object, b: object): [Membership, Membership] | undefined {
    if (this.nameCount === 0) return undefined;
    const ofA = this.matched[0].get(a) ?? this.unmatched[0].get(a);
    const ofB = ofA && (this.matched[1].get(b) ?? this.unmatched[1].get(b));
    return ofB && ofA.partner !== b && (ofA.name ?? ofB.name) !== undefined ? [ofA, ofB] : undefined;
  }

  /**
   * Whether a field links an element to its neighbour, and differs only by neighbours that one list lacks. Those are
   * reported already. `isPaired` is for the ends of a list, which may be a sentinel.
   */
  isMendedLink(from: Pair, key: string, isPaired: (a: object, b: unknown) => boolean): boolean {
    if (this.unmatched[0].size + this.unmatched[1].size === 0) return false;
    const [a, b] = [this.pastUnmatched(from.a, key, 0), this.pastUnmatched(from.b, key, 1)];
    if (Object.is(a, (from.a as Fields)[key]) && Object.is(b, (from.b as Fields)[key])) return false;
    return isObject(a)
      ? (isObject(b) && this.matched[0].get(a)?.partner === b) || isPaired(a, b)
      : Object.is(a, b);
  }

  private pastUnmatched(element: object, key: string, side: Side): unknown {
    let next = (element as Fields)[key];
    const member = this.unmatched[side].get(next);
    if (!member) return next;
    const list = member.of.lists[side];
    const step = list[member.index - 1] === element ? 1 : list[member.index + 1] === element ? -1 : 0;
    for (
      let at = member.index;
      step !== 0 && list[at] === next && this.unmatched[side].has(next);
      at += step
    ) {
      if (!Object.hasOwn(next as object, key)) break;
      next = (next as Fields)[key];
    }
    return next;
  }
}
