import type { BitReader } from "../../bits/index.ts";
import { decodeInert } from "../../simulation/snapshot.ts";
import type { StackFrame } from "../../simulation/stack.ts";
import { type Failure, NO_MARKS } from "../tick-record.ts";
import { readAmbient, writeAmbient } from "./ambient-section.ts";
import { buildChunk, type Chunk, ChunkType } from "./chunk.ts";
import { checkLimit } from "./limits.ts";

const MAX_FRAMES = 256;

export function failureChunk({ tick, name, message, stack, record }: Failure): Chunk {
  return buildChunk(ChunkType.failure, tick, 1, (writer) => {
    writer.writeString(name);
    writer.writeString(message);
    const frames = stack.slice(0, MAX_FRAMES);
    writer.writeVarint(frames.length);
    for (const { file, line, column, functionName } of frames) {
      writer.writeString(file);
      writer.writeVarint(line);
      writer.writeVarint(column);
      writer.writeString(functionName ?? "");
    }
    writer.writeBytes(record.input);
    writeAmbient(writer, [record.ambient]);
  });
}

function readFrame(payload: BitReader): StackFrame {
  const frame = { file: payload.readString(), line: payload.readVarint(), column: payload.readVarint() };
  const functionName = payload.readString();
  return functionName === "" ? frame : { ...frame, functionName };
}

export function readFailure(payload: BitReader, tick: number): Failure {
  const [name, message] = [payload.readString(), payload.readString()];
  const frameCount = checkLimit("The depth of a call stack", payload.readVarint(), MAX_FRAMES);
  const stack = Array.from({ length: frameCount }, () => readFrame(payload));
  const input = payload.readBytes();
  const [ambient] = readAmbient(payload, 1);
  return {
    tick,
    name,
    message,
    stack,
    input: decodeInert(input),
    record: { tick, input, ambient, hash: undefined, marks: NO_MARKS },
  };
}
