import { MAX_DEPTH } from "./format.ts";
import { generate, quote } from "./generate.ts";
import { FINGERPRINT_FIELDS, mixFingerprint } from "./identities.ts";
import type { Shape } from "./shapes.ts";

/** Writes the object and returns true if it has the shape; otherwise it does nothing and returns false. */
export type WalkCode = (object: object) => boolean;
export type WalkShape = Shape<WalkCode>;

/** The part of a walker that generated code calls. */
export interface FieldWalker {
  depth: number;
  enter(object: object, fingerprint: number): boolean;
  writeShape(shape: WalkShape): void;
  writeNumber(value: number): void;
  writeString(value: string): void;
  writeValue(value: unknown, guess: WalkShape): WalkShape;
}

/**
 * Generates the equivalent of `Walker.writeRecord` for one shape. Each property access in it meets one hidden
 * class, so the engine reads the fields directly and does not box their floats.
 */
export function compileWalk(
  walker: FieldWalker,
  shape: WalkShape,
  prototype: object | null,
  noShape: WalkShape,
): WalkCode | undefined {
  const { keys } = shape;
  const each = (line: (index: number) => string, count = keys.length): string =>
    Array.from({ length: Math.min(count, keys.length) }, (_, index) => line(index)).join("\n");
  const scope = { walker, shape, keys, prototype, noShape, mixFingerprint };
  return generate(
    scope,
    `${each((i) => `let guess${i} = noShape;`)}
    return (object) => {
      if (walker.depth >= ${MAX_DEPTH} || Array.isArray(object) || ArrayBuffer.isView(object)) return false;
      let keyCount = 0;
      for (const key in object) if (keyCount === ${keys.length} || key !== keys[keyCount++]) return false;
      if (keyCount !== ${keys.length}) return false;
      ${each((i) => `const value${i} = object[${quote(keys[i])}];`)}
      if (Object.getPrototypeOf(object) !== prototype) return false;
      let fingerprint = ${shape.digest};
      ${each((i) => `fingerprint = mixFingerprint(fingerprint, value${i});`, FINGERPRINT_FIELDS)}
      if (!walker.enter(object, fingerprint)) return true;
      walker.writeShape(shape);
      walker.depth++;
      ${each(
        (i) => `if (typeof value${i} === "number") walker.writeNumber(value${i});
        else if (typeof value${i} === "string") walker.writeString(value${i});
        else if (typeof value${i} !== "object" || value${i} === null || !guess${i}.code(value${i})) {
          guess${i} = walker.writeValue(value${i}, guess${i});
        }`,
      )}
      walker.depth--;
      return true;
    };`,
  );
}
