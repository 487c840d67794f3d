import type { BitReader, BitWriter } from "../../bits/index.ts";
import type { AmbientRead, AmbientValue, TickAmbient } from "../../simulation/ambient/handler.ts";
import { checkLimit, damaged, MAX_ITEMS_PER_CHUNK } from "./limits.ts";
import { readMathCalls, writeMathCalls } from "./math-section.ts";
import { NameReader, NameWriter } from "./name-table.ts";
import { assertUsedUp, readSection, writeSection } from "./packed.ts";

const Form = { integerStep: 0, float: 1, text: 2, bytes: 3 } as const;
const HAS_KEY = 4;
// The difference of two such integers fits a signed varint.
const MAX_STEPPED_INTEGER = 0x4_0000_0000_0000;

function formOf(value: AmbientValue): number {
  if (typeof value !== "number") return typeof value === "string" ? Form.text : Form.bytes;
  const canStep = Number.isInteger(value) && Math.abs(value) < MAX_STEPPED_INTEGER && !Object.is(value, -0);
  return canStep ? Form.integerStep : Form.float;
}

function writeReads(writer: BitWriter, ticks: readonly (readonly AmbientRead[])[]): void {
  if (ticks.every((reads) => reads.length === 0)) return;
  const names = new NameWriter();
  // A clock's value is written as its step from the one before.
  const lastIntegers = new Map<string, number>();
  for (const reads of ticks) {
    writer.writeVarint(reads.length);
    for (const { name, key, value } of reads) {
      const form = formOf(value);
      names.write(writer, name);
      writer.writeU8(form | (key === undefined ? 0 : HAS_KEY));
      if (key !== undefined) writer.writeString(key);
      if (typeof value === "string") writer.writeString(value);
      else if (typeof value !== "number") writer.writeBytes(value);
      else if (form === Form.float) writer.writeF64(value);
      else {
        writer.writeSignedVarint(value - (lastIntegers.get(name) ?? 0));
        lastIntegers.set(name, value);
      }
    }
  }
}

function readReads(reader: BitReader, tickCount: number): AmbientRead[][] {
  const names = new NameReader();
  const lastIntegers = new Map<string, number>();
  const isEmpty = reader.remainingBytes === 0;
  let totalCount = 0;

  function readValue(name: string, form: number): AmbientValue {
    if (form === Form.text) return reader.readString();
    if (form === Form.bytes) return reader.readBytes();
    if (form === Form.float) return reader.readF64();
    if (form !== Form.integerStep) throw damaged("it holds an ambient value of an unknown form");
    const value = (lastIntegers.get(name) ?? 0) + reader.readSignedVarint();
    lastIntegers.set(name, value);
    return value;
  }

  const readsByTick = Array.from({ length: tickCount }, () => {
    const count = isEmpty ? 0 : reader.readVarint();
    totalCount = checkLimit("The count of ambient reads in a chunk", totalCount + count, MAX_ITEMS_PER_CHUNK);
    return Array.from({ length: count }, (): AmbientRead => {
      const name = names.read(reader);
      const flags = reader.readU8();
      const key = flags & HAS_KEY ? reader.readString() : undefined;
      return { name, key, value: readValue(name, flags & ~HAS_KEY) };
    });
  });
  assertUsedUp(reader);
  return readsByTick;
}

export function writeAmbient(writer: BitWriter, ticks: readonly (TickAmbient | undefined)[]): void {
  writeMathCalls(
    writer,
    ticks.map((ambient) => ambient?.math ?? []),
  );
  writeSection(writer, (section) =>
    writeReads(
      section,
      ticks.map((ambient) => ambient?.reads ?? []),
    ),
  );
}

export function readAmbient(reader: BitReader, tickCount: number): (TickAmbient | undefined)[] {
  const mathByTick = readMathCalls(reader, tickCount);
  return readReads(readSection(reader), tickCount).map((reads, at) => {
    const math = mathByTick[at];
    return math.length > 0 || reads.length > 0 ? { math, reads } : undefined;
  });
}
