// A value as the rows of a tree, for the state and for the entries of the logs. Only the open containers are laid
// out, each with the count of rows under it, so any window of rows is found without listing those above it.

import { QuickDifference, sourcesOf } from "#internal";
import {
  ABSENT,
  appendSegment,
  childCount,
  childrenOf,
  formatSegment,
  indexOfChild,
  parsePath,
  readChild,
  ROOT_PATH,
  type Child,
  type PathSegment,
} from "retick";
import type { TreeRow } from "../protocol/views.ts";
import { labelOf, valueText } from "./values.ts";

/** Stands for the last tick's value where that tick is not known, so that nothing is marked. */
export const UNKNOWN = Symbol("unknown");

/** An open container. */
interface Branch {
  path: string;
  depth: number;
  value: unknown;
  before: unknown;
  /** For a list without ids whose elements have moved: the index that each had a tick earlier, or -1. */
  sources: Int32Array | undefined;
  childCount: number;
  /** Its children's rows, and all rows under them. */
  rowCount: number;
  /** Ascending by position. */
  open: { position: number; branch: Branch }[];
}

/** The last segments of the open paths, by the path of their parent. */
function groupByParent(paths: string[]): Map<string, PathSegment[]> {
  const groups = new Map<string, PathSegment[]>();
  for (const segments of paths.map((path) => parsePath(path))) {
    const parent = segments.slice(0, -1).reduce(appendSegment, ROOT_PATH);
    groups.set(parent, [...(groups.get(parent) ?? []), ...segments.slice(-1)]);
  }
  return groups;
}

/** The child's value a tick earlier. It is mostly still at the same position, which saves a search by id. */
function earlierValue(
  { before, sources }: Branch,
  { segment }: Child,
  samePosition: Child | undefined,
): unknown {
  if (before === UNKNOWN) return UNKNOWN;
  if (sources && segment.kind === "index")
    return readChild(before, { ...segment, index: sources[segment.index] });
  if (samePosition && formatSegment(samePosition.segment) === formatSegment(segment))
    return samePosition.value;
  return readChild(before, segment);
}

/** Aligning a longer list would slow down each step, so its rows are marked by position. */
const MAX_ALIGNED_ROWS = 2000;

function findSources(list: unknown, before: unknown): Int32Array | undefined {
  const goesByIndex = childrenOf(list, 0, 1).at(0)?.segment.kind === "index";
  return goesByIndex && childCount(list) <= MAX_ALIGNED_ROWS ? sourcesOf(list, before) : undefined;
}

function layOut(
  value: unknown,
  before: unknown,
  path: string,
  depth: number,
  groups: Map<string, PathSegment[]>,
): Branch {
  const count = childCount(value);
  const branch: Branch = {
    path,
    depth,
    value,
    before,
    sources: findSources(value, before),
    childCount: count,
    rowCount: count,
    open: [],
  };
  for (const segment of groups.get(path) ?? []) {
    const position = indexOfChild(value, segment);
    const [child] = position < 0 ? [] : childrenOf(value, position, 1);
    // Once a list's elements have ids, `[3]` no longer names the row that was opened.
    if (!child || formatSegment(child.segment) !== formatSegment(segment)) continue;
    const earlier = earlierValue(branch, child, childrenOf(before, position, 1)[0]);
    const inner = layOut(child.value, earlier, appendSegment(path, segment), depth + 1, groups);
    branch.open.push({ position, branch: inner });
    branch.rowCount += inner.rowCount;
  }
  branch.open.sort((left, right) => left.position - right.position);
  return branch;
}

function indexOfRow(branch: Branch, [segment, ...rest]: PathSegment[]): number | undefined {
  const position = segment ? indexOfChild(branch.value, segment) : -1;
  if (position < 0) return undefined;
  const above = branch.open.filter((open) => open.position < position);
  const index = above.reduce((sum, open) => sum + open.branch.rowCount, position);
  if (rest.length === 0) return index;
  const inner = branch.open.find((open) => open.position === position);
  const innerIndex = inner && indexOfRow(inner.branch, rest);
  return innerIndex === undefined ? undefined : index + 1 + innerIndex;
}

const SAMPLE = { children: 4, depth: 3 };

/** Looks at the first few values only, which is enough where most of a large container changes each tick. */
function differsInSample(value: unknown, before: unknown, depth: number): boolean {
  if (typeof value === "number" && typeof before === "number") return !Object.is(value, before);
  if (depth === 0) return false;
  const earlier = childrenOf(before, 0, SAMPLE.children);
  return childrenOf(value, 0, SAMPLE.children).some(
    (child, position) =>
      position < earlier.length && differsInSample(child.value, earlier[position].value, depth - 1),
  );
}

/** Marks the values that differ from those of the tick before. */
export class ChangeMarks {
  readonly #difference = new QuickDifference();

  of(value: unknown, before: unknown): TreeRow["change"] {
    if (before === UNKNOWN || Object.is(value, before)) return undefined;
    if (before === ABSENT) return { before: "absent" };
    if (typeof value !== "object" || value === null) return { before: valueText(before).text };
    const hasChanged = differsInSample(value, before, SAMPLE.depth) || this.#difference.differ(value, before);
    return hasChanged ? {} : undefined;
  }
}

interface ValueTreeOptions {
  /** The value a tick earlier, to mark what has changed. */
  earlier?: { value: unknown; marks: ChangeMarks };
  textLength?: number;
}

/** The rows of a value's children, and of theirs where their paths are open. */
export class ValueTree {
  readonly #root: Branch;
  readonly #options: ValueTreeOptions;

  constructor(value: unknown, expanded: string[], options: ValueTreeOptions = {}) {
    const before = options.earlier ? options.earlier.value : UNKNOWN;
    this.#root = layOut(value, before, ROOT_PATH, 0, groupByParent(expanded));
    this.#options = options;
  }

  get rowCount(): number {
    return this.#root.rowCount;
  }

  /** The rows from `start` to before `end`. Either may lie outside the tree. */
  rows(start: number, end: number): TreeRow[] {
    const rows: TreeRow[] = [];
    this.#collect(this.#root, start, end, rows);
    return rows;
  }

  /** Undefined if the path leads nowhere, or into a closed container. */
  indexOf(path: string): number | undefined {
    return indexOfRow(this.#root, parsePath(path));
  }

  /** Adds the rows from `start` to before `end`, counted from the branch's first child. */
  #collect(branch: Branch, start: number, end: number, rows: TreeRow[]): void {
    let shift = 0;
    let position = 0;
    for (const open of [...branch.open, { position: branch.childCount - 1, branch: undefined }]) {
      this.#addChildren(
        branch,
        Math.max(position, start - shift),
        Math.min(open.position + 1, end - shift),
        rows,
      );
      position = open.position + 1;
      if (!open.branch || position + shift >= end) return;
      this.#collect(open.branch, start - position - shift, end - position - shift, rows);
      shift += open.branch.rowCount;
    }
  }

  #addChildren(branch: Branch, from: number, to: number, rows: TreeRow[]): void {
    if (from >= to) return;
    const earlier = childrenOf(branch.before, from, to - from);
    childrenOf(branch.value, from, to - from).forEach((child, offset) => {
      const position = from + offset;
      rows.push({
        ...(child.isHole
          ? { kind: "undefined", text: "empty" }
          : valueText(child.value, this.#options.textLength)),
        path: appendSegment(branch.path, child.segment),
        label: labelOf(child.segment),
        depth: branch.depth,
        position,
        siblingCount: branch.childCount,
        expanded:
          childCount(child.value) > 0 ? branch.open.some((open) => open.position === position) : undefined,
        change: this.#options.earlier?.marks.of(child.value, earlierValue(branch, child, earlier[offset])),
      });
    });
  }
}
