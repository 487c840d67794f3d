import { RetickError, type ByteSource } from "retick";

/** Lets `Replay.open` and `Player.open` read a Blob or File in ranges, without loading all of it. */
export function blobSource(blob: Blob): ByteSource {
  return {
    size: blob.size,
    async read(byteOffset, byteLength) {
      try {
        return new Uint8Array(await blob.slice(byteOffset, byteOffset + byteLength).arrayBuffer());
      } catch (cause) {
        const message = "The file was changed or deleted since it was opened. Open it again.";
        throw new RetickError("damaged", message, { cause });
      }
    },
  };
}
