// Most of a state is small trees that nothing else refers to, such as a unit and its vectors, and most of them are
// equal in A and B. The full comparison allocates a Pair for each object, so a quick one runs first: it recurses with
// no bookkeeping, and gives up at anything large, shared or differently shaped. As in the codec, a list of keys that
// comes often gets generated code.
import { coreTypeOf } from "../core-type.ts";
import { Family } from "../state/classes.ts";
import { isDictionary } from "../state/codec/format.ts";
import { generate, keyCheckSource, quote } from "../state/codec/generate.ts";
import { ShapeTable, USES_BEFORE_COMPILING } from "../state/codec/shapes.ts";
import { isObject, storedKindOf, type Fields } from "../state/kinds.ts";
import { mayBeShared, type StateScan } from "./state-scan.ts";

export const QuickResult = {
  same: 0,
  /** Nested records with the same keys, that differ only in primitives. */
  primitivesDiffer: 1,
  /** Anything else, or too large for the quick comparison. */
  unknown: 2,
} as const;
export type QuickResult = (typeof QuickResult)[keyof typeof QuickResult];

/** Gives undefined unless both are plain objects with the keys that it was made for. */
type CompareCode = (quick: QuickComparer, a: object, b: object) => QuickResult | undefined;

/** The code for the shape that the last objects in one place had. */
interface Guess {
  code: CompareCode;
}

const matchesNothing: CompareCode = () => undefined;

/** Bounds the work that is wasted on a pair that turns out to need the full comparison, and the call stack. */
const MAX_VALUES = 96;

/** Kept from diff to diff for the code that has been generated. */
let shapes: ShapeTable<CompareCode> | undefined;

export class QuickComparer {
  private readonly scanOfA: StateScan;
  private readonly scanOfB: StateScan;
  private readonly guess: Guess = { code: matchesNothing };
  private valuesLeft = 0;

  constructor(scanOfA: StateScan, scanOfB: StateScan) {
    this.scanOfA = scanOfA;
    this.scanOfB = scanOfB;
  }

  compare(a: object, b: object): QuickResult {
    this.valuesLeft = MAX_VALUES;
    return this.guess.code(this, a, b) ?? this.compareObjects(a, b, this.guess);
  }

  mayEnter(a: object, b: object, valueCount: number): boolean {
    return (
      (this.valuesLeft -= valueCount) >= 0 && !mayBeShared(this.scanOfA, a) && !mayBeShared(this.scanOfB, b)
    );
  }

  compareObjects(a: object, b: object, guess: Guess): QuickResult {
    if (Array.isArray(a)) return Array.isArray(b) ? this.compareArrays(a, b, guess) : QuickResult.unknown;
    if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return QuickResult.unknown;
    const kind = storedKindOf(a);
    if (kind !== "object" && kind !== "fixed") return QuickResult.unknown;
    const result = this.compareRecords(a as Fields, b as Fields, guess);
    return result === QuickResult.primitivesDiffer && coreTypeOf(a) !== undefined
      ? QuickResult.unknown
      : result;
  }

  private compareValues(a: unknown, b: unknown, guess: Guess): QuickResult {
    if (isObject(a) && isObject(b)) return guess.code(this, a, b) ?? this.compareObjects(a, b, guess);
    if (Object.is(a, b)) return QuickResult.same;
    // An object on one side only may be the end of a linked list that has grown.
    return isObject(a) || isObject(b) ? QuickResult.unknown : QuickResult.primitivesDiffer;
  }

  private compareRecords(a: Fields, b: Fields, guess: Guess): QuickResult {
    const keys = Object.keys(a);
    const keysOfB = Object.keys(b);
    if (keys.length !== keysOfB.length || !this.mayEnter(a, b, keys.length)) return QuickResult.unknown;
    const guessForFields = { code: matchesNothing };
    let result: QuickResult = QuickResult.same;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      const part =
        key === keysOfB[index] ? this.compareValues(a[key], b[key], guessForFields) : QuickResult.unknown;
      if (part === QuickResult.unknown) return part;
      if (part === QuickResult.same) continue;
      // A child with the same field may be a node of a linked list, which is aligned.
      if (isObject(a[key]) && key in a[key]) return QuickResult.unknown;
      result = part;
    }
    if (a.constructor === Object && !isDictionary(keys)) guess.code = codeFor(keys);
    return result;
  }

  /** Arrays that differ may be reordered or matched by id, so they always need the full comparison. */
  private compareArrays(a: unknown[], b: unknown[], guess: Guess): QuickResult {
    if (a.length !== b.length || !this.mayEnter(a, b, a.length)) return QuickResult.unknown;
    for (let index = 0; index < a.length; index++) {
      if (this.compareValues(a[index], b[index], guess) !== QuickResult.same) return QuickResult.unknown;
      if (a[index] === undefined && index in a !== index in b) return QuickResult.unknown;
    }
    return QuickResult.same;
  }
}

function codeFor(keys: readonly string[]): CompareCode {
  shapes ??= new ShapeTable(matchesNothing);
  shapes.forgetIfLarge();
  const shape = shapes.shapeOf({ family: Family.plain, name: "" }, keys);
  if (++shape.useCount === USES_BEFORE_COMPILING) shape.code = compileCompare(keys) ?? matchesNothing;
  return shape.code;
}

/** Generates the equivalent of `QuickComparer.compareRecords` for one list of keys, which reads the fields directly. */
function compileCompare(keys: readonly string[]): CompareCode | undefined {
  const compareField = (key: string, index: number): string => `{
    const left = a[${quote(key)}], right = b[${quote(key)}];
    if (typeof left !== "object" || left === null || typeof right !== "object" || right === null) {
      if (!Object.is(left, right)) {
        if (isObject(left) || isObject(right)) return ${QuickResult.unknown};
        result = ${QuickResult.primitivesDiffer};
      }
    } else {
      const part = guess${index}.code(quick, left, right) ?? quick.compareObjects(left, right, guess${index});
      if (part === ${QuickResult.unknown}) return part;
      if (part !== ${QuickResult.same} && ${quote(key)} in left) return ${QuickResult.unknown};
      result |= part;
    }
  }`;
  return generate(
    { keys, matchesNothing, isObject },
    `${keys.map((_, index) => `const guess${index} = { code: matchesNothing };`).join("\n")}
    return (quick, a, b) => {
      if (a.constructor !== Object || b.constructor !== Object) return undefined;
      ${keyCheckSource("in a", keys.length, "undefined")}
      ${keyCheckSource("in b", keys.length, "undefined")}
      if (!quick.mayEnter(a, b, ${keys.length})) return ${QuickResult.unknown};
      let result = ${QuickResult.same};
      ${keys.map(compareField).join("\n")}
      return result;
    };`,
  );
}
