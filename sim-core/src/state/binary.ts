import { isInBounds, whileResized, type ResizableBuffer } from "./resizable.ts";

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

/** A DataView that is out of bounds throws when asked, where a typed array gives 0. */
const isUnreadable = (value: Binary): boolean =>
  binaryKindOf(value) === "DataView" && !isInBounds(value as DataView);

export function byteLengthOf(value: Binary): number {
  return isUnreadable(value) ? 0 : value.byteLength;
}

export function offsetOf(value: Binary): number {
  return ArrayBuffer.isView(value) && !isUnreadable(value) ? value.byteOffset : 0;
}

export function bytesOf(value: Binary): Uint8Array {
  // A detached buffer has the length 0 and refuses new views.
  if (byteLengthOf(value) === 0) return new Uint8Array(0);
  if (!ArrayBuffer.isView(value)) return new Uint8Array(value);
  return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
}

/** A typed array is its own cells; a buffer and a DataView have bytes for cells. */
export function cellsOf(value: Binary): Cells {
  // An empty one may be out of bounds or detached, and then cannot be iterated.
  return "length" in value && value.byteLength > 0 ? (value as Cells) : bytesOf(value);
}

/** The buffer behind a view. A Node Buffer is a slice of a pool that the whole process uses, so it stands for itself. */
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
  tracksLength = false,
): Binary | undefined {
  if (kind === "ArrayBuffer")
    return byteOffset === 0 && byteLength === buffer.byteLength ? buffer : undefined;
  const View = viewConstructorOf(kind);
  const cellSize = View?.BYTES_PER_ELEMENT ?? 1;
  const end = byteOffset + byteLength;
  const { resizable, maxByteLength } = buffer as ResizableBuffer;
  const fits = byteOffset >= 0 && byteLength >= 0 && end <= (resizable ? maxByteLength : buffer.byteLength);
  if (!View || !fits || byteOffset % cellSize !== 0 || byteLength % cellSize !== 0) return undefined;
  if (tracksLength && !(resizable && end + cellSize > buffer.byteLength)) return undefined;
  const create = (): Binary => new View(buffer, byteOffset, tracksLength ? undefined : byteLength / cellSize);
  // A view can only be made while it fits, and in some engines one that tracks only while whole cells fill it.
  return tracksLength || end > buffer.byteLength
    ? whileResized(buffer as ResizableBuffer, end, create)
    : create();
}
