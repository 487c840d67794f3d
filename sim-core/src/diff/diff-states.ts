import { RetickError } from "../errors.ts";
import { inOneForm } from "../replay/dump/dump-form.ts";
import { withKeys } from "../state/ids.ts";
import { isObject } from "../state/kinds.ts";
import { PathBudget } from "../state/paths/long-paths.ts";
import { RANDOM_PATH, ROOT_PATH } from "../state/paths/segments.ts";
import type { ShownState } from "../state/shown-state.ts";
import type { Change, DiffOptions } from "./change.ts";
import { walkStates, type WalkSettings } from "./diff-walk.ts";
import { createFilter, isIgnored, narrowFilter } from "../state/paths/ignore.ts";
import { findStorageChanges } from "./storage-changes.ts";
import { scanState } from "./state-scan.ts";
import { changeOfValues } from "./value-change.ts";

/**
 * What differs between two states, in the order of A's tree and with the generator last. Without options, states
 * that hash differently have at least one change. A state from a dump is compared by value.
 */
export function diffStates(a: ShownState, b: ShownState, options: DiffOptions = {}): Change[] {
  const { tolerance, limit = Infinity, byPosition = false } = options;
  if (tolerance !== undefined && !(tolerance >= 0)) {
    throw new RetickError("bad-input", `The tolerance must be a number of 0 or more, not ${tolerance}.`);
  }
  const filter = createFilter(options.ignore ?? []);
  const isByValue = a.isImported || b.isImported;
  // A tolerance of 0 is what a form holds when none is set, and must not hide -0.
  const changes = isIgnored(filter)
    ? []
    : withKeys(options.keys ?? a.keys ?? b.keys, () => {
        const data = isByValue ? inOneForm(a, b) : { a: a.data, b: b.data, isSame: false };
        return data.isSame
          ? []
          : diffData(data.a, data.b, { tolerance: tolerance || undefined, filter, limit, byPosition });
      });
  if (
    !isByValue &&
    a.random !== b.random &&
    !isIgnored(narrowFilter(filter, { kind: "random" }, 0, undefined))
  ) {
    changes.push({ path: RANDOM_PATH, kind: "changed", a: a.random, b: b.random });
  }
  return changes.length > limit ? changes.slice(0, limit) : changes;
}

function diffData(
  a: unknown,
  b: unknown,
  options: Pick<WalkSettings, "tolerance" | "filter" | "limit" | "byPosition">,
): Change[] {
  if (!isObject(a) || !isObject(b)) {
    const change = Object.is(a, b) ? undefined : changeOfValues(ROOT_PATH, a, b, options.tolerance);
    return change ? [change] : [];
  }
  const [scanOfA, scanOfB] = [scanState(a), scanState(b)];
  const settings = {
    scanOfA,
    scanOfB,
    ...options,
    showsCoreFields: false,
    countsRepeats: false,
  };
  const changes = diffObjects(a, b, settings);
  if (changes.every(withinPathBudget())) return changes;

  const all = diffObjects(a, b, { ...settings, countsRepeats: true });
  const listed = all.filter(withinPathBudget());
  if (listed.length === all.length) return all;
  const note = `further changes whose paths are too long to list: ${all.length - listed.length}`;
  return [...listed, { path: ROOT_PATH, kind: "changed", a, b, note }];
}

/** A note can hold paths too. */
function withinPathBudget(): (change: Change) => boolean {
  const budget = new PathBudget();
  return ({ path, pathInB, note }) =>
    budget.admits(Math.max(path.length, pathInB?.length ?? 0) + (note?.length ?? 0));
}

function diffObjects(a: object, b: object, settings: WalkSettings): Change[] {
  const { scanOfA, scanOfB, tolerance, filter, countsRepeats } = settings;
  const changes = walkStates(a, b, settings);
  const mayHideChanges = tolerance !== undefined || filter !== undefined;
  if (changes.length > 0 || mayHideChanges || scanOfA.hash === scanOfB.hash) return changes;

  // The hash covers more than is shown: the capacity of a list, say, or which typed arrays share a buffer.
  const fieldChanges = walkStates(a, b, { ...settings, showsCoreFields: true });
  const haveHashes = scanOfA.hash !== undefined && scanOfB.hash !== undefined;
  return fieldChanges.length > 0 || !haveHashes ? fieldChanges : findStorageChanges(a, b, countsRepeats);
}
