// Compares lists whose elements have no ids: arrays, Sets, the entries of a Map whose keys are objects, and linked
// lists. After an element that only one of them has, a pair of elements has one path in A and another in B.
import { previewOf } from "../state/describe.ts";
import { isObject, kindOf, type Fields } from "../state/kinds.ts";
import { ABSENT } from "../state/paths/read-path.ts";
import { alignLists, type Alignment } from "./align/align-lists.ts";
import { longestAscending, movedIndexes } from "./align/in-order.ts";
import type { ChildComparer } from "./child-comparer.ts";
import type { AlignedLists } from "./identities.ts";
import type { Pair } from "./pair-tree.ts";

type List = readonly unknown[];

const MAX_NAMED_MOVES = 4;

/** `visit` gets -1 for the side that lacks an element. */
type Visit = (index: number, indexInB: number, position: number) => void;

const elementAt = (list: List, index: number): unknown => (index < 0 ? ABSENT : list[index]);

/** Aligns two lists, and gives a function that visits their elements in A's order, with B's own among them. */
function align(
  comparer: ChildComparer,
  aligned: AlignedLists,
  options: { isSame?(a: unknown, b: unknown): boolean; link?: string },
): Alignment & { forEach(visit: Visit): void } {
  const [a, b] = aligned.lists;
  const alignment = alignLists(a, b, { ...comparer.identities.referencesFor(aligned), ...options });
  const { targets, headCount, tailCount } = alignment;
  const sources = new Int32Array(b.length).fill(-1);
  targets.forEach((target, index) => target >= 0 && (sources[target] = index));
  comparer.identities.note(aligned, alignment, sources);

  const forEach = (visit: Visit): void => {
    const kept = longestAscending(targets);
    let [position, nextOfB] = [0, headCount];
    const addUpTo = (end: number): void => {
      for (; nextOfB < end; nextOfB++) if (sources[nextOfB] < 0) visit(-1, nextOfB, position++);
    };
    for (let index = headCount, cursor = headCount; index < a.length - tailCount; index++) {
      if (kept[cursor] === index) addUpTo(targets[kept[cursor++]]);
      visit(index, targets[index], position++);
    }
    addUpTo(b.length - tailCount);
    if (kept.length === targets.reduce((count, target) => count + Number(target >= 0), 0)) return;
    const [inA, inB] = [
      Array.from(targets.keys()).filter((index) => targets[index] >= 0),
      Array.from(sources).filter((index) => index >= 0),
    ];
    comparer.reportNote(
      aligned.holder,
      "order",
      describeMoves(targets, (index) => previewOf(a[index], 24)),
      inA,
      inB,
    );
  };
  return { ...alignment, forEach };
}

/** Names the fewest elements whose moves give B's order. `targets` are their positions in B. */
export function describeMoves(targets: ArrayLike<number>, nameOf: (index: number) => string): string {
  const moved = movedIndexes(targets);
  const named = moved
    .slice(0, MAX_NAMED_MOVES)
    .map(
      (index, at) =>
        `${nameOf(index)} ${at === 0 ? "moved from position" : "from"} ${index} to ${targets[index]}`,
    );
  return (
    named.join(", ") + (moved.length > named.length ? `, and ${moved.length - named.length} more moved` : "")
  );
}

export function compareAligned(comparer: ChildComparer, holder: Pair, a: List, b: List): void {
  const isSame = (left: unknown, right: unknown): boolean => comparer.isSame(left, right);
  align(comparer, { holder, segmentKind: "index", lists: [a, b] }, { isSame }).forEach(
    (index, indexInB, position) =>
      comparer.compareChild(
        holder,
        "index",
        index < 0 ? indexInB : index,
        position,
        elementAt(a, index),
        elementAt(b, indexInB),
        indexInB,
      ),
  );
}

export function compareAlignedEntries(
  comparer: ChildComparer,
  holder: Pair,
  ...[a, b]: { keys: List; values: List }[]
): void {
  align(comparer, { holder, segmentKind: "keys", lists: [a.keys, b.keys] }, { isSame: () => false }).forEach(
    (index, indexInB, position) =>
      (["keys", "values"] as const).forEach((part, offset) => {
        const [inA, inB] = [elementAt(a[part], index), elementAt(b[part], indexInB)];
        comparer.compareChild(
          holder,
          part,
          index < 0 ? indexInB : index,
          position * 2 + offset,
          inA,
          inB,
          indexInB,
        );
      }),
  );
}

/** The nodes from `head` on, for as long as each has the field `link` and is not in `seen`. */
export function nodesFrom(head: unknown, link: string, seen?: ReadonlySet<unknown>): Fields[] {
  const nodes = new Set<Fields>();
  let node = head as Fields;
  for (
    ;
    isObject(node) && Object.hasOwn(node, link) && !nodes.has(node) && !seen?.has(node);
    node = node[link] as Fields
  )
    nodes.add(node);
  return [...nodes];
}

/**
 * Finds linked lists, and compares them as lists. One begins at an object with a field that leads to an object with
 * the same field. Of several such fields, the one that leads furthest is the link.
 */
export class LinkedLists {
  private readonly comparer: ChildComparer;
  private readonly isEntered: (node: object) => boolean;
  private readonly seen = [new Set<unknown>(), new Set<unknown>()];
  private readonly compared: Fields[][] = [];

  constructor(comparer: ChildComparer, isEntered: (node: object) => boolean) {
    this.comparer = comparer;
    this.isEntered = isEntered;
  }

  /** Whether an array that came later holds the nodes of a list that was compared here, so that both report them. */
  get hasListedNodes(): boolean {
    return this.compared.some((nodes) =>
      isMostly(nodes, (node) => this.comparer.identities.listed.has(node)),
    );
  }

  /** Returns false where the pair begins no linked list, or one whose nodes all keep their places. */
  compare(holder: Pair): boolean {
    const found = this.find(holder);
    if (!found) return false;
    const { comparer } = this;
    const { link, lists } = found;
    const [a, b] = lists;
    lists.forEach((nodes, side) => nodes.forEach((node) => this.seen[side].add(node)));
    // Such objects have their homes elsewhere, and merely point at each other.
    if (isMostly(a, (node) => comparer.identities.listed.has(node) || this.isEntered(node))) return false;

    const segmentKind = { link, filters: [holder.filter] };
    const { targets, forEach } = align(comparer, { holder, segmentKind, lists, isLinked: true }, { link });
    if (a.length === b.length && targets.every((target, index) => target === index)) return false;
    this.compared.push(a);
    forEach((index, indexInB, position) => {
      if (index >= 0 && indexInB >= 0) comparer.links.set(a[index], { partner: b[indexInB], link });
      comparer.compareChild(
        holder,
        segmentKind,
        index < 0 ? indexInB : index,
        position,
        elementAt(a, index),
        elementAt(b, indexInB),
        indexInB,
      );
    });
    const [endOfA, endOfB] = lists.map((nodes) => nodes.at(-1)![link]);
    // A ring ends where it began.
    if (endOfA !== a[0] || endOfB !== b[0])
      comparer.compareChild(holder, segmentKind, a.length, a.length + b.length, endOfA, endOfB, b.length);
    return true;
  }

  private find({ a, b }: Pair): { link: string; lists: [Fields[], Fields[]] } | undefined {
    let best: { link: string; lists: [Fields[], Fields[]] } | undefined;
    if (this.seen[0].has(a) || this.seen[1].has(b)) return undefined;
    const leadsOn = (node: object, link: string): boolean => {
      const next = (node as Fields)[link];
      return isObject(next) && Object.hasOwn(next, link) && kindOf(next) === "object";
    };
    const keys = Object.keys(a);
    // Nodes that hold nothing but the link cannot be told apart.
    for (const link of keys.length > 1 ? keys : []) {
      if (!(leadsOn(a, link) || leadsOn(b, link)) || !Object.hasOwn(b, link)) continue;
      const lists: [Fields[], Fields[]] = [
        nodesFrom(a, link, this.seen[0]),
        nodesFrom(b, link, this.seen[1]),
      ];
      if (lists[0].length + lists[1].length > (best ? best.lists[0].length + best.lists[1].length : 2))
        best = { link, lists };
    }
    return best;
  }
}

function isMostly(nodes: readonly Fields[], holds: (node: Fields) => boolean): boolean {
  return 2 * nodes.filter(holds).length > nodes.length;
}
