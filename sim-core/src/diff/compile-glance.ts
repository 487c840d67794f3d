import { generate, keyCheckSource, quote } from "../state/codec/generate.ts";
import { Likeness } from "./likeness.ts";

/** Gives undefined unless both are plain objects with the keys that it was made for. */
export type GlanceCode = (glance: FieldGlance, a: object, b: object) => Likeness | undefined;

/** The code for the shape that the last objects in one place had. */
export interface Guess {
  code: GlanceCode;
}

/** The part of a Glance that generated code calls. */
export interface FieldGlance {
  mayEnter(a: object, b: object, valueCount: number): boolean;
  atObjects(a: object, b: object, guess: Guess): Likeness;
}

export const fitsNothing: GlanceCode = () => undefined;

/** Generates the equivalent of `Glance.atRecords` for one list of keys, which reads the fields directly. */
export function compileGlance(keys: readonly string[]): GlanceCode | undefined {
  const compareField = (key: string, index: number): string => `{
    const left = a[${quote(key)}], right = b[${quote(key)}];
    if (typeof left !== "object" || left === null || typeof right !== "object" || right === null) {
      if (!Object.is(left, right)) likeness = ${Likeness.otherLeaves};
    } else {
      const part = guess${index}.code(glance, left, right) ?? glance.atObjects(left, right, guess${index});
      if (part === ${Likeness.unknown}) return part;
      likeness |= part;
    }
  }`;
  return generate(
    { keys, fitsNothing },
    `${keys.map((_, index) => `const guess${index} = { code: fitsNothing };`).join("\n")}
    return (glance, a, b) => {
      if (a.constructor !== Object || b.constructor !== Object) return undefined;
      ${keyCheckSource("in a", keys.length, "undefined")}
      ${keyCheckSource("in b", keys.length, "undefined")}
      if (!glance.mayEnter(a, b, ${keys.length})) return ${Likeness.unknown};
      let likeness = ${Likeness.same};
      ${keys.map(compareField).join("\n")}
      return likeness;
    };`,
  );
}
