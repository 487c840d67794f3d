import { RetickError } from "../errors.ts";
import type { SimulationBundle } from "../simulation/instance.ts";
import { assembleFile } from "./format/assemble.ts";
import { codeChunk } from "./format/attachment-chunks.ts";
import { type Chunk, ChunkType } from "./format/chunk.ts";
import { headerChunk } from "./format/header.ts";
import { damaged } from "./format/limits.ts";
import { ChunkFile } from "./reading/chunk-file.ts";
import { Replay } from "./reading/replay.ts";

/** The same replay with this code in it, or with none. A file that was cut off stays incomplete. */
export async function attachCode(
  bytes: Uint8Array,
  bundle: SimulationBundle | undefined,
): Promise<Uint8Array> {
  const { header, complete, corrupt, damage, formatVersion } = await Replay.open(bytes, { scan: true });
  if (bundle && header.imported) {
    throw new RetickError(
      "no-code",
      "The replay was imported from a dump, and a dump cannot be given code. You can still show, search and compare its states.",
    );
  }
  const { entries } = (await ChunkFile.open(bytes, true)).listing;
  if (corrupt)
    throw damaged(
      `${damage} Its code cannot be changed, because rewriting the file would permanently drop the unread part.`,
    );
  const kept = entries
    .filter(({ type }) => type !== ChunkType.header && type !== ChunkType.code)
    .map((entry): Chunk => ({
      ...entry,
      bytes: bytes.subarray(entry.byteOffset, entry.byteOffset + entry.byteLength),
    }));
  const codeHash = bundle?.hash ?? header.codeHash;
  return assembleFile(
    [headerChunk({ ...header, codeHash }), ...(bundle ? [codeChunk(bundle)] : []), ...kept],
    complete,
    formatVersion,
  );
}
