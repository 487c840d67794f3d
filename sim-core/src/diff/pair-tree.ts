import type { Id } from "../state/ids.ts";
import { extendPath, BUILT_ROOT, type BuiltPath } from "../state/paths/long-paths.ts";
import { segmentOfId, segmentOfKey, type PathSegment, type Primitive } from "../state/paths/segments.ts";
import type { Change } from "./change.ts";
import type { IgnoreFilter } from "../state/paths/ignore.ts";

/** A segment's kind. Its `key` is kept beside it, so that no segment is made for children that are equal. */
export type SegmentKind = Exclude<PathSegment["kind"], "random" | "id"> | { idKey: string | undefined };

export function segmentOf(segmentKind: SegmentKind, key: unknown): PathSegment {
  if (segmentKind === "field") return segmentOfKey(key as string);
  if (typeof segmentKind === "object") return segmentOfId(key as Id, segmentKind.idKey);
  return segmentKind === "get" || segmentKind === "has"
    ? { kind: segmentKind, key: key as Primitive }
    : { kind: segmentKind, index: key as number };
}

/** The objects that A and B have at one path. */
export class Pair {
  readonly a: object;
  readonly b: object;
  readonly parent: Pair | undefined;
  readonly segmentKind: SegmentKind;
  readonly key: unknown;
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
    this.key = key;
    this.position = position;
    this.filter = filter;
    this.isUnderSharingChange = parent !== undefined && parent.isUnderSharingChange;
  }
}

/** The changes of one pair and of its primitive children, and the child pairs that hold more. */
export interface ChangeNode {
  path: BuiltPath;
  changes: Change[];
  /** The position of each change; they ascend. A change of the pair itself has -1. */
  positions: number[];
  children: Pair[];
}

/** Also enters the pair and its ancestors into the tree that `listChanges` reads. */
export function changeNodeOf(pair: Pair, countsRepeats: boolean): ChangeNode {
  if (pair.node) return pair.node;
  const fresh: Pair[] = [];
  for (let link: Pair | undefined = pair; link && !link.node; link = link.parent) fresh.push(link);
  for (const link of fresh.reverse()) {
    const above = link.parent?.node;
    const path = above
      ? extendPath(above.path, segmentOf(link.segmentKind, link.key), countsRepeats)
      : BUILT_ROOT;
    link.node = { path, changes: [], positions: [], children: [] };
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
