import {
  ABSENT,
  appendSegment,
  childCount,
  childrenOf,
  diffStates,
  formatSegment,
  indexOfChild,
  parsePath,
  RANDOM_PATH,
  readChild,
  ROOT_PATH,
  type Child,
  type PathSegment,
  type ShownState,
} from "retick";
import type { TreePage, TreeQuery, TreeRow } from "../../protocol/views.ts";
import { labelOf, valueText } from "../values.ts";

/** Stands for the last tick's value where that tick is not known, so that nothing is marked. */
const UNKNOWN = Symbol("unknown");

/** An open container. Only these are ever laid out, so the cost follows what is open and on the screen. */
interface Branch {
  path: string;
  depth: number;
  value: unknown;
  before: unknown;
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
function earlierValue(before: unknown, { segment }: Child, samePosition: Child | undefined): unknown {
  if (before === UNKNOWN) return UNKNOWN;
  if (samePosition && formatSegment(samePosition.segment) === formatSegment(segment))
    return samePosition.value;
  return readChild(before, segment);
}

function layOut(
  value: unknown,
  before: unknown,
  path: string,
  depth: number,
  groups: Map<string, PathSegment[]>,
): Branch {
  const count = childCount(value);
  const branch: Branch = { path, depth, value, before, childCount: count, rowCount: count, open: [] };
  for (const segment of groups.get(path) ?? []) {
    const position = indexOfChild(value, segment);
    const [child] = position < 0 ? [] : childrenOf(value, position, 1);
    // Once a list's elements have ids, `[3]` no longer names the row that was opened.
    if (!child || formatSegment(child.segment) !== formatSegment(segment)) continue;
    const earlier = earlierValue(before, child, childrenOf(before, position, 1)[0]);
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

const GLANCE = { children: 4, depth: 3 };

/** Looks at the first few values only, which is enough where most of a large container changes each tick. */
function differsAtAGlance(value: unknown, before: unknown, depth: number): boolean {
  if (typeof value === "number" && typeof before === "number") return !Object.is(value, before);
  if (depth === 0) return false;
  const earlier = childrenOf(before, 0, GLANCE.children);
  return childrenOf(value, 0, GLANCE.children).some(
    (child, position) =>
      position < earlier.length && differsAtAGlance(child.value, earlier[position].value, depth - 1),
  );
}

/** The rows of one tick's tree. */
export class TreeRows {
  readonly #state: ShownState;
  readonly #before: ShownState | undefined;
  /** Finding that a large object has not changed reads all of it, and must not recur at each scroll. */
  readonly #changes = new WeakMap<object, { before: unknown; hasChanged: boolean }>();

  constructor(state: ShownState, before: ShownState | undefined) {
    this.#state = state;
    this.#before = before;
  }

  page({ expanded, window, selectedPath }: TreeQuery): TreePage {
    const root = layOut(
      this.#state.data,
      this.#before ? this.#before.data : UNKNOWN,
      ROOT_PATH,
      0,
      groupByParent(expanded),
    );
    const last = this.#lastRows(root);
    const total = root.rowCount + last.length;
    const start = window.start < total ? window.start : Math.max(0, total - window.count);
    const end = start + window.count;
    const rows: TreeRow[] = [];
    this.#collect(root, start, end, rows);
    rows.push(...last.slice(Math.max(0, start - root.rowCount), Math.max(0, end - root.rowCount)));
    const index =
      selectedPath === RANDOM_PATH ? total - 1 : indexOfRow(root, parsePath(selectedPath ?? ROOT_PATH));
    return {
      total,
      start,
      rows,
      selected: selectedPath && index !== undefined ? { path: selectedPath, index } : undefined,
    };
  }

  /** The generator, and before it a state that has no fields to list. */
  #lastRows(root: Branch): TreeRow[] {
    const values: [string, unknown, unknown][] = [
      [RANDOM_PATH, this.#state.random, this.#before?.random ?? UNKNOWN],
    ];
    if (root.childCount === 0) values.unshift([ROOT_PATH, root.value, root.before]);
    return values.map(([path, value, before], index) => ({
      ...valueText(value),
      path,
      label: path,
      depth: 0,
      position: root.childCount + index,
      siblingCount: root.childCount + values.length,
      change: this.#changeOf(value, before),
    }));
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
        ...(child.isHole ? { kind: "undefined", text: "empty" } : valueText(child.value)),
        path: appendSegment(branch.path, child.segment),
        label: labelOf(child.segment),
        depth: branch.depth,
        position,
        siblingCount: branch.childCount + (branch.depth === 0 ? 1 : 0),
        expanded:
          childCount(child.value) > 0 ? branch.open.some((open) => open.position === position) : undefined,
        change: this.#changeOf(child.value, earlierValue(branch.before, child, earlier[offset])),
      });
    });
  }

  #changeOf(value: unknown, before: unknown): TreeRow["change"] {
    if (before === UNKNOWN || Object.is(value, before)) return undefined;
    if (before === ABSENT) return { before: "absent" };
    if (typeof value !== "object" || value === null) return { before: valueText(before).text };
    // An object that two rows show may have taken another's place in one of them.
    const known = this.#changes.get(value);
    if (known && known.before === before) return known.hasChanged ? {} : undefined;
    const hasChanged =
      differsAtAGlance(value, before, GLANCE.depth) ||
      diffStates({ data: before, random: 0n }, { data: value, random: 0n }, { limit: 1 }).length > 0;
    this.#changes.set(value, { before, hasChanged });
    return hasChanged ? {} : undefined;
  }
}
