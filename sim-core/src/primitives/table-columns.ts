import { RetickError } from "../errors.ts";
import { type Fixed, isFixed } from "../math/fixed/representation.ts";
import type { Entity } from "./entity.ts";

/** The array behind each type of column. */
export interface ColumnArrays {
  f64: Float64Array;
  f32: Float32Array;
  i32: Int32Array;
  u32: Uint32Array;
  i16: Int16Array;
  u16: Uint16Array;
  i8: Int8Array;
  u8: Uint8Array;
  /** A Float64Array. It is written through `Table.set`, which refuses a value that a double would round. */
  fixed: ArrayLike<Fixed>;
  /** A Uint32Array. */
  entity: { readonly length: number; [index: number]: Entity };
}

export type ColumnType = keyof ColumnArrays;
export type TableSchema = Readonly<Record<string, ColumnType>>;
export type TableRow<Schema extends TableSchema> = {
  -readonly [Name in keyof Schema]: ColumnArrays[Schema[Name]][number];
};

export type Cells = { [index: number]: number };

const ARRAY_CLASSES: Record<ColumnType, new (length: number) => Cells> = {
  f64: Float64Array,
  f32: Float32Array,
  i32: Int32Array,
  u32: Uint32Array,
  i16: Int16Array,
  u16: Uint16Array,
  i8: Int8Array,
  u8: Uint8Array,
  fixed: Float64Array,
  entity: Uint32Array,
};

export function createColumn(name: string, type: ColumnType, capacity: number): Cells {
  if (Object.hasOwn(ARRAY_CLASSES, type)) return new ARRAY_CLASSES[type](capacity);
  const known = Object.keys(ARRAY_CLASSES).join(", ");
  throw new RetickError(
    "misuse",
    `The column "${name}" has the unknown type "${type}". Use one of ${known}.`,
  );
}

export function checkCell(name: string, type: ColumnType, value: unknown): asserts value is number {
  if (typeof value === "number" && (type !== "fixed" || isFixed(value))) return;
  const remedy =
    type === "fixed"
      ? "It takes a Fixed whose magnitude is under 2^21 (2097152); keep larger ones in an array or a map."
      : "It takes a number.";
  throw new RetickError("misuse", `The ${type} column "${name}" cannot hold ${String(value)}. ${remedy}`);
}
