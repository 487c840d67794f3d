import { damaged } from "../format/limits.ts";

/** All that the reader needs of a file. */
export interface ByteSource {
  readonly size: number;
  read(byteOffset: number, byteLength: number): Uint8Array | Promise<Uint8Array>;
}

const READ_AHEAD_BYTES = 64 * 1024;

export function sourceOfBytes(bytes: Uint8Array): ByteSource {
  // A plain view, since a Node Buffer's `slice` would not copy.
  const view = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  return {
    size: view.length,
    read: (byteOffset, byteLength) => view.subarray(byteOffset, byteOffset + byteLength),
  };
}

/** Reads a little ahead, since chunks are small, mostly read in order, and a read may cross processes. */
export function readingAhead(source: ByteSource): ByteSource {
  let window: { byteOffset: number; bytes: Uint8Array } = { byteOffset: 0, bytes: new Uint8Array() };
  return {
    size: source.size,
    async read(byteOffset, byteLength) {
      const start = byteOffset - window.byteOffset;
      if (start >= 0 && start + byteLength <= window.bytes.length)
        return window.bytes.subarray(start, start + byteLength);
      const wanted = Math.min(Math.max(byteLength, READ_AHEAD_BYTES), source.size - byteOffset);
      const read = await source.read(byteOffset, wanted);
      if (read.length < byteLength) throw damaged("the file has become shorter since it was opened");
      const bytes = new Uint8Array(read.buffer, read.byteOffset, read.length);
      if (wanted <= READ_AHEAD_BYTES) window = { byteOffset, bytes };
      return bytes.subarray(0, byteLength);
    },
  };
}
