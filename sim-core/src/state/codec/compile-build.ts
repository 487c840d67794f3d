import { generate, quote } from "./generate.ts";
import type { Shape } from "./shapes.ts";

/** Reads the fields of the record with the given number and returns it. */
export type BuildCode = (objectIndex: number) => object;
export type BuildShape = Shape<BuildCode | undefined>;

/** The part of the decoder that generated code calls. */
export interface FieldReader {
  /** A record's entry is its shape until the record is needed. */
  objects: unknown[];
  readField(): unknown;
  fillRecord(objectIndex: number, shape: BuildShape, values: unknown[]): object;
}

/**
 * Generates code that makes a record in one step, as a program's own literal or constructor does. Engines then
 * give it a fixed layout with unboxed floats, which matters because the simulation steps on it afterwards.
 */
export function compileBuild(
  reader: FieldReader,
  shape: BuildShape,
  prototype: object | null,
): BuildCode | undefined {
  const { keys } = shape;
  const isPlain = prototype === Object.prototype;
  // An assignment would call a setter of that name, and a literal's `__proto__` would set the prototype.
  const isSpecial = (key: string): boolean => key === "__proto__" || (!isPlain && key in prototype!);
  if (prototype === null || keys.some(isSpecial)) return undefined;

  const values = keys.map((_, index) => `value${index}`);
  const literal = `{ ${keys.map((key, index) => `${quote(key)}: ${values[index]}`).join(", ")} }`;
  const assignments = keys.map((key, index) => `this[${quote(key)}] = ${values[index]};`);
  return generate(
    { reader, shape, prototype },
    `function Instance(${values.join(", ")}) { ${assignments.join(" ")} }
    Instance.prototype = prototype;
    return (objectIndex) => {
      ${values.map((value) => `const ${value} = reader.readField();`).join("\n")}
      const { objects } = reader;
      if (objects[objectIndex] !== shape) return reader.fillRecord(objectIndex, shape, [${values.join(", ")}]);
      return (objects[objectIndex] = ${isPlain ? literal : `new Instance(${values.join(", ")})`});
    };`,
  );
}
