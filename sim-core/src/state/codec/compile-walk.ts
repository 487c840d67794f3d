// A loop over keys is slow, because its one property access meets every kind of object in the state. So a shape that
// comes often gets a function of its own, generated as text, which checks that an object has just these keys and then
// reads each field by name. It must write exactly what `Walker.writeRecord` writes, which does the work for rare
// shapes and where a content policy forbids generated code. The encoder and the hasher each give the text that writes
// a number, as an `InlineSource`.
import { Family } from "../classes.ts";
import { MAX_DEPTH } from "./format.ts";
import { generate, keyCheckSource, quote } from "./generate.ts";
import { FINGERPRINT_FIELDS, fingerprintSource } from "./object-numbers.ts";
import type { Shape } from "./shapes.ts";

/** Writes the object and returns true if it has the shape; otherwise it does nothing and returns false. */
export type WalkCode = (object: object) => boolean;
export type WalkShape = Shape<WalkCode>;

/**
 * How generated code writes shapes and numbers without a call. It works on local variables, because engines
 * inline only so much, and each call that is left boxes its float.
 */
export interface InlineSource {
  /** Declares the local variables. */
  declare: string;
  /** Fills them from `walker`, with room for one shape and `fieldCount` numbers. */
  load(fieldCount: number): string;
  /** Hands them back to `walker`. */
  store: string;
  /** Takes the place of `walker.writeShape(shape)`, and leaves the variables loaded. */
  writeShape(shape: WalkShape): string;
  /** One or more `if` statements, joined by `else`, that write the numbers which they can. */
  writeNumber(name: string): string;
}

/** The part of a walker that generated code calls. */
export interface FieldWalker {
  readonly inlineSource: InlineSource;
  depth: number;
  hasGaps: boolean;
  /** Set while some objects need more care than generated code takes. */
  needsCare: ((object: object) => boolean) | undefined;
  enter(object: object, fingerprint: number): boolean;
  writeValue(value: unknown, guess: WalkShape): WalkShape;
}

/**
 * Generates the equivalent of `Walker.writeRecord` for one shape. Each property access in it meets one hidden
 * class, so the engine reads the fields directly.
 */
export function compileWalk(
  walker: FieldWalker,
  shape: WalkShape,
  prototype: object | null,
  noShape: WalkShape,
): WalkCode | undefined {
  const { keys } = shape;
  const { inlineSource } = walker;
  const each = (line: (index: number) => string, count = keys.length): string =>
    keys
      .slice(0, count)
      .map((_, index) => line(index))
      .join("\n");
  const writeField = (index: number): string => {
    const [value, guess] = [`value${index}`, `guess${index}`];
    return `${inlineSource.writeNumber(value)} else {
      ${inlineSource.store}
      if (typeof ${value} === "string") walker.writeString(${value});
      else if (typeof ${value} !== "object" || ${value} === null || !${guess}.code(${value})) {
        ${guess} = walker.writeValue(${value}, ${guess});
      }
      ${inlineSource.load(keys.length)}
    }`;
  };
  return generate(
    { walker, shape, keys, prototype, noShape },
    `${each((index) => `let guess${index} = noShape;`)}
    return (object) => {
      if (walker.depth >= ${MAX_DEPTH} || Array.isArray(object) || ArrayBuffer.isView(object)) return false;
      if (walker.needsCare !== undefined && walker.needsCare(object)) return false;
      ${keyCheckSource(inheritsKeys(prototype) ? "of Object.keys(object)" : "in object", keys.length, "false")}
      ${each((index) => `const value${index} = object[${quote(keys[index])}];`)}
      if (Object.getPrototypeOf(object) !== prototype) return false;
      let fingerprint = ${shape.digest};
      ${each((index) => fingerprintSource(`value${index}`), FINGERPRINT_FIELDS)}
      if (!walker.enter(object, fingerprint)) return true;
      ${shape.type.family === Family.unregistered ? "walker.hasGaps = true;" : ""}
      walker.depth++;
      ${inlineSource.declare}
      ${inlineSource.writeShape(shape)}
      ${each(writeField)}
      ${inlineSource.store}
      walker.depth--;
      return true;
    };`,
  );
}

/** `for…in` lists keys without making an array, but it also lists the methods of an old-style class. */
function inheritsKeys(prototype: object | null): boolean {
  for (const _ in prototype) return true;
  return false;
}
