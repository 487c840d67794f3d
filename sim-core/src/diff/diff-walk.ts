import { coreTypeOf } from "../core-type.ts";
import { idOf } from "../state/collections.ts";
import { kindOf, typeNameOf, type ValueKind } from "../state/kinds.ts";
import type { Change } from "./change.ts";
import { Comparison } from "./comparison.ts";
import {
  compareArrays,
  compareBinaries,
  compareMaps,
  compareRecords,
  compareSets,
  compareTables,
} from "./containers.ts";
import { differenceOf } from "./distance.ts";
import { Glance } from "./glance.ts";
import type { Filter } from "./ignore.ts";
import { listChanges, Pair, pathOf } from "./pair.ts";
import { mayBeShared, type Survey } from "./survey.ts";
import { typeNote } from "./value-change.ts";

export interface WalkSettings {
  surveyOfA: Survey;
  surveyOfB: Survey;
  tolerance: number | undefined;
  filter: Filter;
  limit: number;
  /** Compares sim-core's collections field by field, and not by what they hold. */
  showsCoreFields: boolean;
}

const COMPARERS: Partial<Record<ValueKind, (comparison: Comparison, pair: Pair) => void>> = {
  object: compareRecords,
  array: compareArrays,
  set: compareSets,
  map: compareMaps,
  table: compareTables,
  binary: compareBinaries,
};

/** Goes through two graphs side by side, and compares each object once. */
export class DiffWalk {
  private readonly settings: WalkSettings;
  private readonly comparison: Comparison;
  /** The pair in which each shared object was first met. */
  private readonly homesOfA = new Map<object, Pair>();
  private readonly homesOfB = new Map<object, Pair>();

  constructor(settings: WalkSettings) {
    this.settings = settings;
    const glance = new Glance(settings.surveyOfA, settings.surveyOfB);
    this.comparison = new Comparison(glance, settings.tolerance, settings.limit);
  }

  run(a: object, b: object): Change[] {
    const root = new Pair(a, b, undefined, "field", "", 0, this.settings.filter);
    for (let pair: Pair | undefined = root; pair; pair = this.comparison.queue.take()) this.compare(pair);
    return listChanges(root, this.settings.limit);
  }

  private kindOf(object: object): ValueKind {
    const kind = kindOf(object);
    return this.settings.showsCoreFields && kind !== "fixed" && coreTypeOf(object) !== undefined
      ? "object"
      : kind;
  }

  private compare(pair: Pair): void {
    const { comparison } = this;
    const { a, b } = pair;
    const kind = this.kindOf(a);
    if (kind !== this.kindOf(b)) return comparison.reportNote(pair, "type", typeNote(a, b));
    if (kind !== "fixed" && !this.enter(pair)) return;
    if (kind === "fixed" || kind === "date") {
      const isSame = kind === "date" ? Object.is(Number(a), Number(b)) : differenceOf(a, b) === 0;
      return isSame ? undefined : comparison.reportValues(pair);
    }
    if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b) && typeNameOf(a) !== typeNameOf(b)) {
      comparison.reportNote(pair, "type", typeNote(a, b));
    }
    COMPARERS[kind]!(comparison, pair);
  }

  /** Returns whether the contents are still to be compared. */
  private enter(pair: Pair): boolean {
    const homeOfA = earlierPair(this.homesOfA, this.settings.surveyOfA, pair.a, pair);
    const homeOfB = earlierPair(this.homesOfB, this.settings.surveyOfB, pair.b, pair);
    if (homeOfA === undefined && homeOfB === undefined) return true;
    if (homeOfA?.b === pair.b || homeOfB?.a === pair.a) return false;

    const isOtherObject = idOf(pair.a) !== idOf(pair.b);
    const isOneNew = homeOfA === undefined || homeOfB === undefined;
    if (isOtherObject || !isOneNew || !pair.isSharedOtherwise) {
      const note = `${describeHome(homeOfA)} in A, ${describeHome(homeOfB)} in B`;
      this.comparison.reportNote(pair, isOtherObject ? "changed" : "sharing", note);
    }
    pair.isSharedOtherwise = true;
    return isOneNew && !isOtherObject;
  }
}

/** Under a change of sharing even an unshared object can come again, as when two cycles have different lengths. */
function earlierPair(homes: Map<object, Pair>, survey: Survey, object: object, pair: Pair): Pair | undefined {
  if (!pair.isSharedOtherwise && !mayBeShared(survey, object)) return undefined;
  const home = homes.get(object);
  if (home === undefined) homes.set(object, pair);
  return home;
}

function describeHome(home: Pair | undefined): string {
  return home ? `the object at ${pathOf(home)}` : "another object";
}
