import { type BitReader, BitWriter } from "../../bits/index.ts";
import type { AmbientRead, AmbientValue, TickAmbient } from "../../simulation/ambient/handler.ts";
import { checkLimit, damaged, MAX_ITEMS_PER_CHUNK } from "./limits.ts";
import { readMathCalls, writeMathCalls } from "./math-section.ts";
import { NameReader, NameWriter } from "./name-table.ts";
import { assertUsedUp, readSection, writePacked } from "./packed.ts";
import { concatBytes } from "./sliced.ts";

const Form = { integerStep: 0, float: 1, text: 2, bytes: 3 } as const;
const HAS_KEY = 4;
const REPEATS = 8;
// The difference of two such integers fits a signed varint.
const MAX_STEPPED_INTEGER = 0x4_0000_0000_0000;

function formOf(value: AmbientValue): number {
  if (typeof value !== "number") return typeof value === "string" ? Form.text : Form.bytes;
  const canStep = Number.isInteger(value) && Math.abs(value) < MAX_STEPPED_INTEGER && !Object.is(value, -0);
  return canStep ? Form.integerStep : Form.float;
}

function isSameRead(a: AmbientRead, b: AmbientRead): boolean {
  return Object.is(a.value, b.value) && a.name === b.name && a.key === b.key;
}

/** Encodes the reads of an ambient section a tick at a time. */
export class ReadsEncoder {
  private readonly writer = new BitWriter();
  private readonly names = new NameWriter();
  /** A clock's value is written as its step from the one before. */
  private lastIntegers = new Map<string, number>();

  encode(reads: readonly AmbientRead[]): Uint8Array {
    const { writer } = this;
    writer.reset();
    writer.writeVarint(reads.length);
    for (let start = 0, end = 1; start < reads.length; start = end++) {
      while (end < reads.length && isSameRead(reads[start], reads[end])) end++;
      this.writeRead(reads[start], end - start - 1);
    }
    return writer.finish();
  }

  /** Returns a function that undoes what is encoded after this call. */
  checkpoint(): () => void {
    const lastIntegers = new Map(this.lastIntegers);
    const restoreNames = this.names.checkpoint();
    return () => {
      this.lastIntegers = lastIntegers;
      restoreNames();
    };
  }

  private writeRead({ name, key, value }: AmbientRead, repeatCount: number): void {
    const { writer, lastIntegers } = this;
    const form = formOf(value);
    this.names.write(writer, name);
    writer.writeU8(form | (key === undefined ? 0 : HAS_KEY) | (repeatCount === 0 ? 0 : REPEATS));
    if (key !== undefined) writer.writeString(key);
    if (typeof value === "string") writer.writeString(value);
    else if (typeof value !== "number") writer.writeBytes(value);
    else if (form === Form.float) writer.writeF64(value);
    else {
      writer.writeSignedVarint(value - (lastIntegers.get(name) ?? 0));
      lastIntegers.set(name, value);
    }
    if (repeatCount > 0) writer.writeVarint(repeatCount);
  }
}

export function readReads(reader: BitReader, tickCount: number): AmbientRead[][] {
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
    const reads: AmbientRead[] = [];
    while (reads.length < count) {
      const name = names.read(reader);
      const flags = reader.readU8();
      const key = flags & HAS_KEY ? reader.readString() : undefined;
      const value = readValue(name, flags & ~(HAS_KEY | REPEATS));
      const end = reads.length + 1 + (flags & REPEATS ? reader.readVarint() : 0);
      if (end > count) throw damaged("it repeats an ambient value past its tick's count");
      while (reads.length < end) reads.push({ name, key, value });
    }
    return reads;
  });
  assertUsedUp(reader);
  return readsByTick;
}

export function writeAmbient(writer: BitWriter, ticks: readonly (TickAmbient | undefined)[]): void {
  writeMathCalls(
    writer,
    ticks.map((ambient) => ambient?.math ?? []),
  );
  const encoder = new ReadsEncoder();
  const hasReads = ticks.some((ambient) => ambient?.reads.length);
  writePacked(
    writer,
    concatBytes(hasReads ? ticks.map((ambient) => encoder.encode(ambient?.reads ?? [])) : []),
  );
}

export function readAmbient(reader: BitReader, tickCount: number): (TickAmbient | undefined)[] {
  const mathByTick = readMathCalls(reader, tickCount);
  return readReads(readSection(reader), tickCount).map((reads, at) => {
    const math = mathByTick[at];
    return math.length > 0 || reads.length > 0 ? { math, reads } : undefined;
  });
}
