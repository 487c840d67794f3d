import { coreTypeOf } from "../core-type.ts";
import { RetickError } from "../errors.ts";
import type { WideFixed } from "../math/wide-fixed.ts";
import { isObject, kindOf, typeNameOf, type ValueKind } from "../state/kinds.ts";
import { RANDOM_PATH, ROOT_PATH } from "../state/paths/segments.ts";
import type { ShownState } from "../state/shown-state.ts";
import type { Change, DiffOptions } from "./change.ts";
import { Comparison, haveOtherIds, typeNote } from "./comparison.ts";
import {
  compareArrays,
  compareBinaries,
  compareMaps,
  compareRecords,
  compareSets,
  compareTables,
} from "./containers.ts";
import { createFilter, isIgnored, narrowFilter, type Filter } from "./ignore.ts";
import { listChanges, Pair, pathOf } from "./pair.ts";
import { Partners } from "./partners.ts";
import { findStorageChange } from "./storage-change.ts";

const COMPARERS: Partial<Record<ValueKind, (comparison: Comparison, pair: Pair) => void>> = {
  object: compareRecords,
  array: compareArrays,
  set: compareSets,
  map: compareMaps,
  table: compareTables,
  binary: compareBinaries,
};

/**
 * What differs between two states, in the order of A's tree and with the generator last. Without options, states
 * that hash differently have at least one change.
 */
export function diffStates(a: ShownState, b: ShownState, options: DiffOptions = {}): Change[] {
  const { tolerance, limit = Infinity } = options;
  if (tolerance !== undefined && !(tolerance >= 0)) {
    throw new RetickError("bad-input", `The tolerance must be a number from 0 on, not ${tolerance}.`);
  }
  const filter = createFilter(options.ignore ?? []);
  // A tolerance of 0 is what a form holds when none is set, and must not hide -0.
  const changes = isIgnored(filter) ? [] : diffData(a.data, b.data, tolerance || undefined, filter, limit);
  if (a.random !== b.random && !isIgnored(narrowFilter(filter, { kind: "random" }, 0, undefined))) {
    changes.push({ path: RANDOM_PATH, kind: "changed", a: a.random, b: b.random });
  }
  return changes.length > limit ? changes.slice(0, limit) : changes;
}

function diffData(
  a: unknown,
  b: unknown,
  tolerance: number | undefined,
  filter: Filter,
  limit: number,
): Change[] {
  const comparison = new Comparison(tolerance, limit);
  if (!isObject(a) || !isObject(b)) {
    const change = Object.is(a, b) ? undefined : comparison.changeOf(a, b);
    return change ? [{ ...change, path: ROOT_PATH }] : [];
  }
  const walk = new DiffWalk(comparison, false);
  const changes = walk.run(a, b, filter, limit);
  if (changes.length > 0 || !walk.passedOverStorage || tolerance !== undefined || filter !== undefined)
    return changes;
  const fieldChanges = new DiffWalk(new Comparison(undefined, limit), true).run(a, b, undefined, limit);
  return fieldChanges.length > 0 ? fieldChanges : findStorageChange(a, b);
}

class DiffWalk {
  /** Whether it met something that holds more than it shows: one of sim-core's types, or a view of a buffer. */
  passedOverStorage = false;
  private readonly comparison: Comparison;
  private readonly showsCoreFields: boolean;
  private readonly partners = new Partners();

  constructor(comparison: Comparison, showsCoreFields: boolean) {
    this.comparison = comparison;
    this.showsCoreFields = showsCoreFields;
  }

  run(a: object, b: object, filter: Filter, limit: number): Change[] {
    const root = new Pair(a, b, undefined, "field", "", 0, filter);
    for (let pair: Pair | undefined = root; pair; pair = this.comparison.queue.take()) this.compare(pair);
    return listChanges(root, limit);
  }

  private kindOf(object: object): ValueKind {
    const kind = kindOf(object);
    const isCore = kind !== "fixed" && coreTypeOf(object) !== undefined;
    if (isCore || kind === "binary") this.passedOverStorage = true;
    return isCore && this.showsCoreFields ? "object" : kind;
  }

  private compare(pair: Pair): void {
    const { comparison } = this;
    const { a, b } = pair;
    const kind = this.kindOf(a);
    if (kind !== this.kindOf(b)) return comparison.reportNote(pair, "type", typeNote(a, b));
    if (kind === "fixed") {
      const isSame =
        (a as WideFixed).hi === (b as WideFixed).hi && (a as WideFixed).lo === (b as WideFixed).lo;
      return comparison.report(pair, isSame ? undefined : comparison.changeOf(a, b));
    }
    if (!this.enter(pair)) return;
    if (kind === "date") {
      return comparison.report(pair, Object.is(Number(a), Number(b)) ? undefined : comparison.changeOf(a, b));
    }
    if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) {
      if (typeNameOf(a) !== typeNameOf(b)) comparison.reportNote(pair, "type", typeNote(a, b));
      this.passedOverStorage = true;
    }
    COMPARERS[kind]!(comparison, pair);
  }

  /** Returns whether the contents are still to be compared. */
  private enter(pair: Pair): boolean {
    const homeOfA = this.partners.enterA(pair);
    const homeOfB = this.partners.enterB(pair);
    if (homeOfA === undefined && homeOfB === undefined) return true;
    const wasCompared = homeOfA?.b === pair.b || homeOfB?.a === pair.a;
    if (wasCompared) return false;
    const isOtherObject = haveOtherIds(pair);
    const isNew = homeOfA === undefined || homeOfB === undefined;
    if (isOtherObject || !isNew || !pair.isSharedOtherwise) {
      const describe = (home: Pair | undefined): string =>
        home ? `the object at ${pathOf(home)}` : "an object of its own";
      const note = `${describe(homeOfA)} in A, ${describe(homeOfB)} in B`;
      this.comparison.reportNote(pair, isOtherObject ? "changed" : "sharing", note);
    }
    pair.isSharedOtherwise = true;
    return isNew && !isOtherObject;
  }
}
