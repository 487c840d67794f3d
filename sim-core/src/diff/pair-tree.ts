import type { Id } from "../state/ids.ts";
import { extendPath, BUILT_ROOT, repeatStep, type BuiltPath } from "../state/paths/long-paths.ts";
import { segmentOfId, segmentOfKey, type PathSegment, type Primitive } from "../state/paths/segments.ts";
import type { Change } from "./change.ts";
import { narrowFilter, type IgnoreFilter } from "../state/paths/ignore.ts";

/** Steps along a linked list. The key counts them. `filters` keeps the filter after each count. */
export interface LinkSteps {
  link: string;
  filters: IgnoreFilter[];
}

type OneStep = Exclude<PathSegment["kind"], "random" | "id"> | { idKey: string | undefined };

/** A segment's kind. Its `key` is kept beside it, so that no segment is made for children that are equal. */
export type SegmentKind = OneStep | LinkSteps;

export const isLink = (kind: SegmentKind): kind is LinkSteps => typeof kind === "object" && "link" in kind;

export function segmentOf(segmentKind: OneStep, key: unknown): PathSegment {
  if (segmentKind === "field") return segmentOfKey(key as string);
  if (typeof segmentKind === "object") return segmentOfId(key as Id, segmentKind.idKey);
  return segmentKind === "get" || segmentKind === "has"
    ? { kind: segmentKind, key: key as Primitive }
    : { kind: segmentKind, index: key as number };
}

export function pathOfChild(
  parent: BuiltPath,
  kind: SegmentKind,
  key: unknown,
  countsRepeats: boolean,
): BuiltPath {
  return isLink(kind)
    ? repeatStep(parent, segmentOfKey(kind.link), key as number)
    : extendPath(parent, segmentOf(kind, key), countsRepeats);
}

export function filterOfChild(
  parent: Pair,
  kind: SegmentKind,
  key: unknown,
  position: number,
  value: unknown,
): IgnoreFilter {
  if (!isLink(kind)) return narrowFilter(parent.filter, segmentOf(kind, key), position, value);
  const { link, filters } = kind;
  while (filters.length <= (key as number))
    filters.push(narrowFilter(filters.at(-1), segmentOfKey(link), -1, undefined));
  return filters[key as number];
}

/** The objects that A and B have at one path. */
export class Pair {
  readonly a: object;
  readonly b: object;
  readonly parent: Pair | undefined;
  readonly segmentKind: SegmentKind;
  readonly key: unknown;
  /** It differs from `key` for an element that has another index in B. */
  keyInB: unknown;
  /** Its place among its parent's children. */
  readonly position: number;
  readonly filter: IgnoreFilter;
  /** Below a change of sharing, every object's sharing differs too, which is not reported again. */
  isUnderSharingChange: boolean;
  /** Made when a change is found in the pair or below it. */
  node: ChangeNode | undefined = undefined;

  constructor(
    a: object,
    b: object,
    parent: Pair | undefined,
    segmentKind: SegmentKind,
    key: unknown,
    position: number,
    filter: IgnoreFilter,
  ) {
    this.a = a;
    this.b = b;
    this.parent = parent;
    this.segmentKind = segmentKind;
    this.key = this.keyInB = key;
    this.position = position;
    this.filter = filter;
    this.isUnderSharingChange = parent !== undefined && parent.isUnderSharingChange;
  }
}

/** The changes of one pair and of its primitive children, and the child pairs that hold more. */
export interface ChangeNode {
  path: BuiltPath;
  /** The same object as `path` where the two do not differ. */
  pathInB: BuiltPath;
  changes: Change[];
  /** The position of each change; they ascend. A change of the pair itself has -1. */
  positions: number[];
  children: Pair[];
}

export function isShifted({ path, pathInB }: ChangeNode, key: unknown, keyInB: unknown): boolean {
  return path !== pathInB || !Object.is(key, keyInB);
}

/** Also enters the pair and its ancestors into the tree that `listChanges` reads. */
export function changeNodeOf(pair: Pair, countsRepeats: boolean): ChangeNode {
  if (pair.node) return pair.node;
  const fresh: Pair[] = [];
  for (let link: Pair | undefined = pair; link && !link.node; link = link.parent) fresh.push(link);
  for (const link of fresh.reverse()) {
    const above = link.parent?.node;
    const { segmentKind, key, keyInB } = link;
    const path = above ? pathOfChild(above.path, segmentKind, key, countsRepeats) : BUILT_ROOT;
    const pathInB =
      above && isShifted(above, key, keyInB)
        ? pathOfChild(above.pathInB, segmentKind, keyInB, countsRepeats)
        : path;
    link.node = { path, pathInB, changes: [], positions: [], children: [] };
    above?.children.push(link);
  }
  return pair.node!;
}

/** Pairs are compared level by level; this puts their changes in the order in which the tree shows them. */
export function listChanges(root: Pair, limit: number): Change[] {
  const list: Change[] = [];
  const open = (pair: Pair): { node: ChangeNode; changeCursor: number; childCursor: number } => {
    pair.node!.children.sort((left, right) => left.position - right.position);
    return { node: pair.node!, changeCursor: 0, childCursor: 0 };
  };
  const stack = root.node ? [open(root)] : [];
  while (stack.length > 0 && list.length < limit) {
    const top = stack[stack.length - 1];
    const { changes, positions, children } = top.node;
    const child = children.at(top.childCursor);
    if (top.changeCursor < changes.length && (!child || positions[top.changeCursor] <= child.position)) {
      list.push(changes[top.changeCursor++]);
    } else if (child) stack.push(open(children[top.childCursor++]));
    else stack.pop();
  }
  return list;
}
