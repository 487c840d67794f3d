import { RetickError } from "../../errors.ts";
import { damaged } from "../format/limits.ts";

/** All that the reader needs of a file. */
export interface ByteSource {
  /** It may grow, for `Replay.readAppended`. The bytes that were there must stay as they are. */
  readonly size: number;
  read(byteOffset: number, byteLength: number): Uint8Array | Promise<Uint8Array>;
}

export type ReplaySource = ByteSource | Uint8Array | ArrayBuffer;

const LEAST_READ_BYTES = 16 * 1024;
const MOST_READ_AHEAD_BYTES = 1024 * 1024;

function sourceOfBytes(bytes: Uint8Array): ByteSource {
  // A plain view, since a Node Buffer's `slice` would not copy.
  const view = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  return {
    size: view.length,
    read: (byteOffset, byteLength) => view.subarray(byteOffset, byteOffset + byteLength),
  };
}

/** Reads ahead, and further while reads go on in order, since chunks are small and a read may cross processes. */
function readingAhead(source: ByteSource): ByteSource {
  let window: { byteOffset: number; bytes: Uint8Array } = { byteOffset: 0, bytes: new Uint8Array() };
  return {
    get size() {
      return source.size;
    },
    async read(byteOffset, byteLength) {
      const start = byteOffset - window.byteOffset;
      if (start >= 0 && start + byteLength <= window.bytes.length)
        return window.bytes.subarray(start, start + byteLength);
      const goesOn = start >= 0 && start < 4 * window.bytes.length;
      const aheadBytes = goesOn ? Math.min(MOST_READ_AHEAD_BYTES, 2 * window.bytes.length) : 0;
      const wanted = Math.min(Math.max(byteLength, aheadBytes, LEAST_READ_BYTES), source.size - byteOffset);
      const read = await source.read(byteOffset, wanted);
      if (read.length < byteLength) throw damaged("the file has become shorter since it was opened");
      const bytes = new Uint8Array(read.buffer, read.byteOffset, read.length);
      if (wanted <= MOST_READ_AHEAD_BYTES) window = { byteOffset, bytes };
      return bytes.subarray(0, byteLength);
    },
  };
}

export function byteSourceOf(input: ReplaySource): ByteSource {
  if (ArrayBuffer.isView(input)) return sourceOfBytes(input);
  if (input instanceof ArrayBuffer) return sourceOfBytes(new Uint8Array(input));
  if (typeof input?.read === "function") return readingAhead(input);
  throw new RetickError(
    "bad-input",
    "To open a replay, pass its bytes or { size, read }. For a path, use `openFileSource` from retick/node. " +
      "For a Blob, use `blobSource` from retick/browser.",
  );
}
