/** The kinds of binary data. A kind's position is part of the byte format. */
export const BINARY_KINDS = [
  "ArrayBuffer",
  "DataView",
  "Int8Array",
  "Uint8Array",
  "Uint8ClampedArray",
  "Int16Array",
  "Uint16Array",
  "Int32Array",
  "Uint32Array",
  "Float32Array",
  "Float64Array",
  "BigInt64Array",
  "BigUint64Array",
  "Float16Array",
] as const;
export type BinaryKind = (typeof BINARY_KINDS)[number];
export type Binary = ArrayBuffer | ArrayBufferView;

export interface Cells extends ArrayBufferView {
  readonly length: number;
  [index: number]: number | bigint;
}

export interface ViewConstructor {
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): Cells;
  readonly BYTES_PER_ELEMENT?: number;
}

export function binaryKindOf(value: Binary): BinaryKind {
  return (value as Uint8Array)[Symbol.toStringTag];
}

/** Undefined for a kind that this engine lacks. */
export function viewConstructorOf(kind: BinaryKind): ViewConstructor | undefined {
  return (globalThis as unknown as Record<string, ViewConstructor | undefined>)[kind];
}

export function bytesOf(value: Binary): Uint8Array {
  // A detached buffer has the length 0 and refuses new views.
  if (value.byteLength === 0) return new Uint8Array(0);
  if (!ArrayBuffer.isView(value)) return new Uint8Array(value);
  return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
}

/** A typed array is its own cells; a buffer and a DataView have bytes for cells. */
export function cellsOf(value: Binary): Cells {
  return "length" in value ? (value as Cells) : bytesOf(value);
}

/** A Node Buffer is a slice of a pool that holds strangers' bytes, so it never counts as sharing memory. */
export function memoryOf(value: Binary): object {
  if (!ArrayBuffer.isView(value)) return value;
  return "readUInt8" in value ? value : value.buffer;
}

/** Undefined if the range does not fit the buffer or the kind. */
export function createBinary(
  kind: BinaryKind,
  buffer: ArrayBuffer,
  byteOffset: number,
  byteLength: number,
): Binary | undefined {
  if (kind === "ArrayBuffer")
    return byteOffset === 0 && byteLength === buffer.byteLength ? buffer : undefined;
  const View = viewConstructorOf(kind);
  const cellSize = View?.BYTES_PER_ELEMENT ?? 1;
  const fits = byteOffset >= 0 && byteLength >= 0 && byteOffset + byteLength <= buffer.byteLength;
  if (!View || !fits || byteOffset % cellSize !== 0 || byteLength % cellSize !== 0) return undefined;
  return new View(buffer, byteOffset, byteLength / cellSize);
}
