import type { BitReader } from "../../bits/bit-reader.ts";
import { MAX_DEPTH, MAX_OBJECTS, SMALL_INTEGER_TAG, SMALL_SHAPE_TAG, Tag } from "./format.ts";
import { generate, quote } from "./generate.ts";
import type { Shape } from "./shapes.ts";

/** Reads the fields of a record and returns it. */
export type BuildCode = () => object;
export type BuildShape = Shape<BuildCode | undefined>;

/** The part of the decoder that generated code uses. */
export interface FieldReader {
  reader: BitReader;
  /** A record's entry is its shape until the record is needed. Undefined while no list is kept. */
  objects: unknown[] | undefined;
  objectCount: number;
  shapes: BuildShape[];
  strings: string[];
  depth: number;
  readField(): unknown;
  fillRecord(objectIndex: number, shape: BuildShape, values: unknown[]): object;
  checkLimits(): void;
}

/**
 * Generates code that makes a record in one step, as a program's own literal or constructor does. Engines then
 * give it a fixed layout with unboxed floats, which matters because the simulation steps on it afterwards.
 */
export function compileBuild(
  decoder: FieldReader,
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
    { decoder, shape, prototype },
    `function Instance(${values.join(", ")}) { ${assignments.join(" ")} }
    Instance.prototype = prototype;
    return () => {
      const { reader, objects, shapes, strings } = decoder;
      const objectIndex = decoder.objectCount++;
      if (++decoder.depth > ${MAX_DEPTH} || objectIndex >= ${MAX_OBJECTS}) decoder.checkLimits();
      if (objects !== undefined) objects.push(shape);
      const { bytes, view } = reader;
      const fastEnd = view === undefined ? 0 : bytes.length - 8;
      let { offset } = reader;
      let tag, code;
      ${values.map(readSource).join("\n")}
      reader.offset = offset;
      decoder.depth--;
      if (objects !== undefined && objects[objectIndex] !== shape) {
        return decoder.fillRecord(objectIndex, shape, [${values.join(", ")}]);
      }
      const record = ${isPlain ? literal : `new Instance(${values.join(", ")})`};
      if (objects !== undefined) objects[objectIndex] = record;
      return record;
    };`,
  );
}

/** Reads the commonest values straight from the BitReader's buffer, wherever eight more bytes follow the tag. */
function readSource(value: string): string {
  return `let ${value};
    tag = offset < fastEnd ? bytes[offset] : ${Tag.undefined};
    if (tag >= ${SMALL_INTEGER_TAG}) { ${value} = tag - ${SMALL_INTEGER_TAG}; offset++; }
    else if (tag === ${Tag.float64}) { ${value} = view.getFloat64(offset + 1, true); offset += 9; }
    else if (tag === ${Tag.int16}) { ${value} = view.getInt16(offset + 1, true); offset += 3; }
    else if (tag === ${Tag.knownString} && bytes[offset + 1] < Math.min(strings.length, 0x80)) {
      ${value} = strings[bytes[offset + 1]]; offset += 2;
    } else {
      code = tag >= ${SMALL_SHAPE_TAG} ? shapes[tag - ${SMALL_SHAPE_TAG}]?.code : undefined;
      reader.offset = code === undefined ? offset : offset + 1;
      ${value} = code === undefined ? decoder.readField() : code();
      offset = reader.offset;
    }`;
}
