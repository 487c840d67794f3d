import type { BitReader } from "../../bits/index.ts";
import type { TickAmbient } from "../../simulation/ambient/handler.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import { readAmbient, writeAmbient } from "./ambient-section.ts";
import { buildChunk, type Chunk, ChunkType } from "./chunk.ts";
import { readPacked, readSection, writePacked, writeSection } from "./packed.ts";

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

export function assetChunk(name: string, bytes: Uint8Array): Chunk {
  return buildChunk(ChunkType.asset, 0, 0, (writer) => {
    writer.writeString(name);
    writePacked(writer, bytes);
  });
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
