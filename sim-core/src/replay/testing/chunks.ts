import { ChunkFile } from "../reading/chunk-file.ts";

export async function chunksOf(bytes) {
  return (await ChunkFile.open(bytes, true)).listing.entries.map((entry) => ({
    ...entry,
    bytes: bytes.subarray(entry.byteOffset, entry.byteOffset + entry.byteLength),
  }));
}
