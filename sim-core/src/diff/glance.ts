import { coreTypeOf } from "../core-type.ts";
import { Family } from "../state/classes.ts";
import { isDictionary } from "../state/codec/format.ts";
import { ShapeTable, USES_BEFORE_COMPILING } from "../state/codec/shapes.ts";
import { isObject, storedKindOf, type Fields } from "../state/kinds.ts";
import {
  compileGlance,
  fitsNothing,
  type FieldGlance,
  type GlanceCode,
  type Guess,
} from "./compile-glance.ts";
import { Likeness } from "./likeness.ts";
import { mayBeShared, type Survey } from "./survey.ts";

/** Bounds the work that is wasted on a pair that turns out to need the full comparison, and the call stack. */
const MAX_VALUES = 96;

/** Kept from diff to diff for the code that has been generated. */
let shapes: ShapeTable<GlanceCode> | undefined;

/** Most of a state is small unshared trees, such as a unit and its vectors. This compares them without bookkeeping. */
export class Glance implements FieldGlance {
  private readonly surveyOfA: Survey;
  private readonly surveyOfB: Survey;
  private readonly guess: Guess = { code: fitsNothing };
  private valuesLeft = 0;

  constructor(surveyOfA: Survey, surveyOfB: Survey) {
    this.surveyOfA = surveyOfA;
    this.surveyOfB = surveyOfB;
  }

  at(a: object, b: object): Likeness {
    this.valuesLeft = MAX_VALUES;
    return this.guess.code(this, a, b) ?? this.atObjects(a, b, this.guess);
  }

  mayEnter(a: object, b: object, valueCount: number): boolean {
    return (
      (this.valuesLeft -= valueCount) >= 0 &&
      !mayBeShared(this.surveyOfA, a) &&
      !mayBeShared(this.surveyOfB, b)
    );
  }

  atObjects(a: object, b: object, guess: Guess): Likeness {
    if (Array.isArray(a)) return Array.isArray(b) ? this.atArrays(a, b, guess) : Likeness.unknown;
    if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return Likeness.unknown;
    const kind = storedKindOf(a);
    if (kind !== "object" && kind !== "fixed") return Likeness.unknown;
    const likeness = this.atRecords(a as Fields, b as Fields, guess);
    return likeness === Likeness.otherLeaves && coreTypeOf(a) !== undefined ? Likeness.unknown : likeness;
  }

  private atValues(a: unknown, b: unknown, guess: Guess): Likeness {
    if (isObject(a) && isObject(b)) return guess.code(this, a, b) ?? this.atObjects(a, b, guess);
    return Object.is(a, b) ? Likeness.same : Likeness.otherLeaves;
  }

  private atRecords(a: Fields, b: Fields, guess: Guess): Likeness {
    const keys = Object.keys(a);
    const keysOfB = Object.keys(b);
    if (keys.length !== keysOfB.length || !this.mayEnter(a, b, keys.length)) return Likeness.unknown;
    const guessForFields = { code: fitsNothing };
    let likeness: Likeness = Likeness.same;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      const part = key === keysOfB[index] ? this.atValues(a[key], b[key], guessForFields) : Likeness.unknown;
      if (part === Likeness.unknown) return part;
      if (part === Likeness.otherLeaves) likeness = part;
    }
    if (a.constructor === Object && !isDictionary(keys)) guess.code = codeFor(keys);
    return likeness;
  }

  /** Arrays that differ may be reordered or matched by id, so they always need the full comparison. */
  private atArrays(a: unknown[], b: unknown[], guess: Guess): Likeness {
    if (a.length !== b.length || !this.mayEnter(a, b, a.length)) return Likeness.unknown;
    for (let index = 0; index < a.length; index++) {
      if (this.atValues(a[index], b[index], guess) !== Likeness.same) return Likeness.unknown;
      if (a[index] === undefined && index in a !== index in b) return Likeness.unknown;
    }
    return Likeness.same;
  }
}

function codeFor(keys: readonly string[]): GlanceCode {
  shapes ??= new ShapeTable(fitsNothing);
  shapes.forgetIfLarge();
  const shape = shapes.shapeOf({ family: Family.plain, name: "" }, keys);
  if (++shape.useCount === USES_BEFORE_COMPILING) shape.code = compileGlance(keys) ?? fitsNothing;
  return shape.code;
}
