import type { BitReader } from "../../bits/index.ts";
import type { TickAmbient } from "../../simulation/ambient/handler.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import { readAmbient, writeAmbient } from "./ambient-section.ts";
import { buildChunk, bytesOf, type Chunk, chunkOfParts, ChunkType } from "./chunk.ts";
import { pack, readPacked, readSection, writeSection } from "./packed.ts";
import type { Sliced } from "./sliced.ts";

// The chunks that hold what a run has before its first tick.

export function codeChunk({ hash, code, sourceMap }: SimulationBundle): Chunk {
  return buildChunk(ChunkType.code, 0, 0, (writer) => {
    writer.writeString(hash);
    writeSection(writer, (section) => section.writeString(code));
    writeSection(writer, (section) => section.writeString(sourceMap ?? ""));
  });
}

export function readCode(payload: BitReader): SimulationBundle {
  const hash = payload.readString();
  const code = readSection(payload).readString();
  const sourceMap = readSection(payload).readString();
  return sourceMap === "" ? { hash, code } : { hash, code, sourceMap };
}

export function* assetChunk(name: string, bytes: Uint8Array): Sliced<Chunk> {
  const payload = [bytesOf((writer) => writer.writeString(name)), ...(yield* pack([bytes]))];
  return yield* chunkOfParts(ChunkType.asset, 0, 0, payload);
}

export function readAsset(payload: BitReader): [name: string, bytes: Uint8Array] {
  return [payload.readString(), readPacked(payload)];
}

export interface SetupAmbient {
  loading?: TickAmbient;
  setup?: TickAmbient;
}

export function setupChunk({ loading, setup }: SetupAmbient): Chunk {
  return buildChunk(ChunkType.setup, 0, 0, (writer) => writeAmbient(writer, [loading, setup]));
}

export function readSetup(payload: BitReader): SetupAmbient {
  const [loading, setup] = readAmbient(payload, 2);
  return { loading, setup };
}
