import type { Id } from "../state/collections.ts";
import {
  appendSegment,
  formatPath,
  ROOT_PATH,
  segmentOfKey,
  type PathSegment,
  type Primitive,
} from "../state/paths/segments.ts";
import type { Change } from "./change.ts";
import type { Filter } from "./ignore.ts";

/** A segment's kind. Its `key` is kept beside it, so that no segment is made for children that are equal. */
export type Step = Exclude<PathSegment["kind"], "random">;

export function segmentOf(step: Step, key: unknown): PathSegment {
  if (step === "field") return segmentOfKey(key as string);
  if (step === "id") return { kind: step, id: key as Id };
  return step === "get" || step === "has"
    ? { kind: step, key: key as Primitive }
    : { kind: step, index: key as number };
}

/** The objects that A and B have at one path. */
export class Pair {
  readonly a: object;
  readonly b: object;
  readonly parent: Pair | undefined;
  readonly step: Step;
  readonly key: unknown;
  /** Its place among its parent's children. */
  readonly position: number;
  readonly filter: Filter;
  /** Under a change of sharing all is shared otherwise too, which is not worth saying again. */
  isSharedOtherwise: boolean;
  /** What has been found in it and below it. */
  findings: Findings | undefined = undefined;

  constructor(
    a: object,
    b: object,
    parent: Pair | undefined,
    step: Step,
    key: unknown,
    position: number,
    filter: Filter,
  ) {
    this.a = a;
    this.b = b;
    this.parent = parent;
    this.step = step;
    this.key = key;
    this.position = position;
    this.filter = filter;
    this.isSharedOtherwise = parent !== undefined && parent.isSharedOtherwise;
  }
}

export interface Findings {
  path: string;
  changes: Change[];
  /** The position of each change; they ascend. A change of the pair itself has -1. */
  positions: number[];
  children: Pair[];
}

export function pathOf(pair: Pair): string {
  const segments: PathSegment[] = [];
  for (let link = pair; link.parent; link = link.parent) segments.push(segmentOf(link.step, link.key));
  return formatPath(segments.reverse());
}

/** Also enters the pair and its ancestors into the tree that `listChanges` reads. */
export function findingsOf(pair: Pair): Findings {
  if (pair.findings) return pair.findings;
  const fresh: Pair[] = [];
  for (let link: Pair | undefined = pair; link && !link.findings; link = link.parent) fresh.push(link);
  for (const link of fresh.reverse()) {
    const above = link.parent?.findings;
    const path = above ? appendSegment(above.path, segmentOf(link.step, link.key)) : ROOT_PATH;
    link.findings = { path, changes: [], positions: [], children: [] };
    above?.children.push(link);
  }
  return pair.findings!;
}

/** Pairs are compared level by level; this puts their changes in the order in which the tree shows them. */
export function listChanges(root: Pair, limit: number): Change[] {
  const list: Change[] = [];
  const open = (pair: Pair): { findings: Findings; changeCursor: number; childCursor: number } => {
    pair.findings!.children.sort((left, right) => left.position - right.position);
    return { findings: pair.findings!, changeCursor: 0, childCursor: 0 };
  };
  const stack = root.findings ? [open(root)] : [];
  while (stack.length > 0 && list.length < limit) {
    const top = stack[stack.length - 1];
    const { changes, positions, children } = top.findings;
    const child = children.at(top.childCursor);
    if (top.changeCursor < changes.length && (!child || positions[top.changeCursor] <= child.position)) {
      list.push(changes[top.changeCursor++]);
    } else if (child) stack.push(open(children[top.childCursor++]));
    else stack.pop();
  }
  return list;
}
