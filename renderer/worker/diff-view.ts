import { type Subtree, summaryOfLarge } from "#internal";
import { describeChange, diffStates, shownStateOf, type Change, type Snapshot } from "retick";
import { startOf } from "../protocol/rows.ts";
import { cellPathOf } from "../protocol/table.ts";
import type { DiffRow, DiffSettings, RowPage, RowWindow } from "../protocol/views.ts";

interface DiffViewRequest {
  /** Absent where the states are those of the last request. */
  compared?: { snapshots: Snapshot[]; settings: DiffSettings };
  window: RowWindow;
  /** The paths on the screen. */
  paths: string[];
  /** And the cells of a typed array. */
  cells?: { path: string; start: number; count: number };
}

let changes: Change[] = [];
let subtrees: Subtree[] | undefined;
/** For A, and for B if need be: the paths of the changes, and of all that holds them. */
let touched: Set<string>[] = [];

function addWithHolders(paths: Set<string>, path: string): void {
  // A cut inside a quoted key gives a string that is not a path, and so is never asked for.
  for (let outer = path; outer !== "" && !paths.has(outer); outer = holderOf(outer)) paths.add(outer);
}

const holderOf = (path: string): string =>
  path.slice(0, Math.max(0, path.lastIndexOf("."), path.lastIndexOf("[")));

export function touchedBy(all: readonly Change[]): Set<string>[] {
  const [ofA, ofB] = [new Set<string>(), new Set<string>()];
  // Paths by id or by key mean the same in both, so one set will mostly do.
  const isShifted = ({ kind, path, pathInB }: Change): boolean =>
    pathInB !== undefined || ((kind === "added" || kind === "removed") && /\[\d+\]$/.test(path));
  const hasShifts = all.some(isShifted);
  for (const { kind, path, pathInB = path } of all) {
    addWithHolders(ofA, hasShifts && kind === "added" ? holderOf(path) : path);
    if (hasShifts) addWithHolders(ofB, kind === "removed" ? holderOf(path) : pathInB);
  }
  return hasShifts ? [ofA, ofB] : [ofA];
}

function rowOf(change: Change): DiffRow {
  // The exact values are beside it, so the difference only has to give the size.
  const { difference } = change;
  const rounded =
    typeof difference === "number" && !Number.isInteger(difference)
      ? Number(difference.toPrecision(3))
      : difference;
  const { a, b, detail } = describeChange({ ...change, difference: rounded });
  return {
    path: change.path,
    pathInB: change.pathInB,
    kind: change.kind,
    a: a || undefined,
    b: b || undefined,
    detail: detail || undefined,
  };
}

export function diffView({ compared, window, paths, cells }: DiffViewRequest): {
  page: RowPage<DiffRow>;
  subtrees: Subtree[] | undefined;
  differing: string[];
  /** Set where elements of lists have moved, so that other paths differ in B. */
  differingInB: string[] | undefined;
} {
  if (compared) {
    const [a, b] = compared.snapshots.map(shownStateOf);
    changes = diffStates(a, b, compared.settings);
    touched = touchedBy(changes);
    subtrees = summaryOfLarge(changes);
  }
  const cellPaths = cells
    ? Array.from({ length: cells.count }, (_, at) => cellPathOf(cells.path, cells.start + at))
    : [];
  const [differing, differingInB] = touched.map((ofSide) =>
    [...paths, ...cellPaths].filter((path) => ofSide.has(path)),
  );
  const start = startOf(window, changes.length);
  return {
    page: { total: changes.length, start, rows: changes.slice(start, start + window.count).map(rowOf) },
    subtrees,
    differing,
    differingInB,
  };
}
