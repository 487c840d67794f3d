// A view of a resizable buffer either has a fixed length or tracks the buffer's, and lies out of bounds while the
// buffer is too short for it. No property tells which, and a view that is out of bounds hides its offset and length.
// So the buffer is resized for a moment to see what the view does, and then put back with all its bytes.
import type { Binary } from "./binary.ts";

export interface ResizableBuffer extends ArrayBuffer {
  readonly resizable: boolean;
  readonly maxByteLength: number;
  resize(byteLength: number): void;
}

export interface ViewDescription {
  buffer: ResizableBuffer;
  byteOffset: number;
  byteLength: number;
  tracksLength: boolean;
}

const bufferOf = (binary: Binary): ResizableBuffer =>
  (ArrayBuffer.isView(binary) ? binary.buffer : binary) as ResizableBuffer;

/** Whether it is a resizable buffer or a view of one. A detached buffer can no longer be resized. */
export function isResizable(binary: Binary): boolean {
  const buffer = bufferOf(binary);
  return buffer.resizable && buffer.maxByteLength > 0;
}

/** Undefined where the engine lacks resizable buffers, or cannot reserve that much. */
export function createResizable(bytes: Uint8Array, maxByteLength: number): ArrayBuffer | undefined {
  const Resizable = ArrayBuffer as unknown as new (length: number, options: object) => ResizableBuffer;
  try {
    const buffer = new Resizable(bytes.length, { maxByteLength });
    new Uint8Array(buffer).set(bytes);
    return buffer.resizable ? buffer : undefined;
  } catch {
    return undefined;
  }
}

export function whileResized<Result>(
  buffer: ResizableBuffer,
  byteLength: number,
  read: () => Result,
): Result {
  const oldLength = buffer.byteLength;
  const tail = new Uint8Array(buffer).slice(byteLength);
  buffer.resize(byteLength);
  try {
    return read();
  } finally {
    buffer.resize(oldLength);
    if (tail.length > 0) new Uint8Array(buffer).set(tail, byteLength);
  }
}

/** Also false for a view of a detached buffer. */
export function isInBounds(view: ArrayBufferView): boolean {
  try {
    // Each throws otherwise.
    void ("keys" in view ? (view as Uint8Array).keys() : view.byteLength);
    return true;
  } catch {
    return false;
  }
}

/** For a binary that `isResizable`. */
export function describeView(view: Binary): ViewDescription {
  const buffer = bufferOf(view);
  if (!ArrayBuffer.isView(view))
    return { buffer, byteOffset: 0, byteLength: view.byteLength, tracksLength: false };
  if (!isInBounds(view)) {
    const grown = whileResized(buffer, Math.min(buffer.byteLength * 2 + 8, buffer.maxByteLength), () =>
      describeView(view),
    );
    return grown.tracksLength ? { ...grown, byteLength: 0 } : grown;
  }
  const { byteOffset, byteLength } = view;
  const end = byteOffset + byteLength;
  const nextEnd = end + ((view as Uint8Array).BYTES_PER_ELEMENT ?? 1);
  const tracksLength =
    nextEnd > buffer.byteLength &&
    (nextEnd <= buffer.maxByteLength
      ? whileResized(buffer, nextEnd, () => view.byteLength > byteLength)
      : byteLength > 0 && whileResized(buffer, end - 1, () => isInBounds(view)));
  return { buffer, byteOffset, byteLength, tracksLength };
}
