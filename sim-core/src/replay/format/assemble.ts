import { type Chunk, writePreamble } from "./chunk.ts";
import { IndexWriter } from "./index-chunk.ts";
import { concatBytes } from "./sliced.ts";

/** A whole file of these chunks, the header first. Without `closed` it has no index and no end marker. */
export function assembleFile(
  chunks: readonly Chunk[],
  closed = true,
  formatVersion?: number,
): Uint8Array<ArrayBuffer> {
  const index = new IndexWriter();
  for (const chunk of chunks) index.add(chunk);
  return concatBytes([
    writePreamble(formatVersion),
    ...chunks.map(({ bytes }) => bytes),
    ...(closed ? index.closingBytes() : []),
  ]);
}
