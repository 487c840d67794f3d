import { describeChange, diffStates, shownStateOf, type Change, type Snapshot } from "retick";
import type { DiffRow, DiffSettings, RowPage, RowWindow } from "../protocol/views.ts";

interface DiffViewRequest {
  /** Absent where the states are those of the last request. */
  compared?: { snapshots: Snapshot[]; settings: DiffSettings };
  window: RowWindow;
  /** The paths on the screen. */
  paths: string[];
}

let changes: Change[] = [];
/** The paths of the changes, and of all that holds them. */
let touched = new Set<string>();

function touchedBy(all: Change[]): Set<string> {
  const paths = new Set<string>();
  for (const { path } of all) {
    // A cut inside a quoted key gives a string that is no path, and so is never asked for.
    for (let outer = path; outer !== "" && !paths.has(outer);) {
      paths.add(outer);
      outer = outer.slice(0, Math.max(0, outer.lastIndexOf("."), outer.lastIndexOf("[")));
    }
  }
  return paths;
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
    kind: change.kind,
    a: a || undefined,
    b: b || undefined,
    detail: detail || undefined,
  };
}

export function diffView({ compared, window, paths }: DiffViewRequest): {
  page: RowPage<DiffRow>;
  differing: string[];
} {
  if (compared) {
    const [a, b] = compared.snapshots.map(shownStateOf);
    changes = diffStates(a, b, compared.settings);
    touched = touchedBy(changes);
  }
  const start = window.start < changes.length ? window.start : Math.max(0, changes.length - window.count);
  return {
    page: { total: changes.length, start, rows: changes.slice(start, start + window.count).map(rowOf) },
    differing: paths.filter((path) => touched.has(path)),
  };
}
