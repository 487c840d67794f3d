import { coreTypeOf } from "../core-type.ts";
import { storedKindOf, type Fields } from "../state/kinds.ts";
import { mayBeShared, type Survey } from "./survey.ts";

/** Ordered so that a whole is as hard as its hardest part. */
export const Likeness = {
  same: 0,
  /** Nested records with the same keys, that differ only in primitives. */
  otherLeaves: 1,
  /** Anything else, or too large to tell at a glance. */
  unknown: 2,
} as const;
export type Likeness = (typeof Likeness)[keyof typeof Likeness];

/** Bounds the work that is wasted on a pair that turns out to need the full comparison, and the call stack. */
const MAX_VALUES = 96;

/** Most of a state is small unshared trees, such as a unit and its vectors. This compares them without bookkeeping. */
export class Glance {
  private readonly surveyOfA: Survey;
  private readonly surveyOfB: Survey;
  private valuesLeft = 0;

  constructor(surveyOfA: Survey, surveyOfB: Survey) {
    this.surveyOfA = surveyOfA;
    this.surveyOfB = surveyOfB;
  }

  at(a: object, b: object): Likeness {
    this.valuesLeft = MAX_VALUES;
    return this.atObjects(a, b);
  }

  private atValues(a: unknown, b: unknown): Likeness {
    const isObjectInA = typeof a === "object" && a !== null;
    const isObjectInB = typeof b === "object" && b !== null;
    if (isObjectInA && isObjectInB) return this.atObjects(a, b);
    return Object.is(a, b) ? Likeness.same : Likeness.otherLeaves;
  }

  private atObjects(a: object, b: object): Likeness {
    if (mayBeShared(this.surveyOfA, a) || mayBeShared(this.surveyOfB, b)) return Likeness.unknown;
    if (Array.isArray(a)) return Array.isArray(b) ? this.atArrays(a, b) : Likeness.unknown;
    const prototype = Object.getPrototypeOf(a) as unknown;
    if (prototype !== Object.getPrototypeOf(b)) return Likeness.unknown;
    if (prototype === Object.prototype) return this.atRecords(a as Fields, b as Fields);
    const kind = storedKindOf(a);
    if (kind !== "object" && kind !== "fixed") return Likeness.unknown;
    const likeness = this.atRecords(a as Fields, b as Fields);
    return likeness === Likeness.otherLeaves && coreTypeOf(a) !== undefined ? Likeness.unknown : likeness;
  }

  private atRecords(a: Fields, b: Fields): Likeness {
    const keys = Object.keys(a);
    const keysOfB = Object.keys(b);
    if (keys.length !== keysOfB.length || (this.valuesLeft -= keys.length) < 0) return Likeness.unknown;
    let likeness: Likeness = Likeness.same;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      const part = key === keysOfB[index] ? this.atValues(a[key], b[key]) : Likeness.unknown;
      if (part === Likeness.unknown) return part;
      if (part > likeness) likeness = part;
    }
    return likeness;
  }

  /** Arrays that differ may be reordered or matched by id, so they always need the full comparison. */
  private atArrays(a: unknown[], b: unknown[]): Likeness {
    if (a.length !== b.length || (this.valuesLeft -= a.length) < 0) return Likeness.unknown;
    for (let index = 0; index < a.length; index++) {
      if (this.atValues(a[index], b[index]) !== Likeness.same) return Likeness.unknown;
      if (a[index] === undefined && index in a !== index in b) return Likeness.unknown;
    }
    return Likeness.same;
  }
}
