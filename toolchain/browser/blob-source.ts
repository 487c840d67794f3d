import type { ByteSource } from "retick";

/** Lets `Replay.open` and `Player.open` read a Blob or File in ranges, without loading all of it. */
export function blobSource(blob: Blob): ByteSource {
  return {
    size: blob.size,
    read: async (byteOffset, byteLength) =>
      new Uint8Array(await blob.slice(byteOffset, byteOffset + byteLength).arrayBuffer()),
  };
}
