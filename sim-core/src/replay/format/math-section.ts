import type { BitReader, BitWriter } from "../../bits/index.ts";
import { MAX_KEY_BITS } from "../../simulation/ambient/corrections.ts";
import { type Correction, MATH_FUNCTIONS, type MathCalls } from "../../simulation/ambient/handler.ts";
import { checkLimit, damaged, MAX_ITEMS_PER_CHUNK } from "./limits.ts";

// Keys are hashes, which no compressor shrinks, so this section is packed by the bit instead.

/** Elias gamma code of `count + 1`: 0 takes one bit. */
function writeSmall(writer: BitWriter, count: number): void {
  const extraBits = 31 - Math.clz32(count + 1);
  for (let bit = 0; bit < extraBits; bit++) writer.writeBoolean(false);
  writer.writeBoolean(true);
  if (extraBits > 0) writer.writeBits((count + 1) & ((1 << extraBits) - 1), extraBits);
}

function readSmall(reader: BitReader): number {
  let extraBits = 0;
  while (!reader.readBoolean()) if (++extraBits > 30) throw damaged("it holds a count that is too long");
  return extraBits === 0 ? 0 : (1 << extraBits) + reader.readBits(extraBits) - 1;
}

const writeSigned = (writer: BitWriter, value: number): void =>
  writeSmall(writer, value < 0 ? -2 * value - 1 : 2 * value);

function readSigned(reader: BitReader): number {
  const folded = readSmall(reader);
  return folded & 1 ? -(folded + 1) / 2 : folded / 2;
}

/** Nearly all are one place up or down, in two bits. */
function writeCorrection(writer: BitWriter, correction: Correction): void {
  if ("value" in correction) {
    writeSmall(writer, 1);
    writer.writeF64(correction.value);
    return;
  }
  const distance = Math.abs(correction.places);
  writeSmall(writer, distance === 1 ? 0 : distance);
  writer.writeBoolean(correction.places < 0);
}

function readCorrection(reader: BitReader): Correction {
  const code = readSmall(reader);
  if (code === 1) return { value: reader.readF64() };
  return { places: (code || 1) * (reader.readBoolean() ? -1 : 1) };
}

export function writeMathCalls(writer: BitWriter, ticks: readonly (readonly MathCalls[])[]): void {
  const names = MATH_FUNCTIONS.filter((name) =>
    ticks.some((tick) => tick.some((calls) => calls.name === name)),
  );
  writeSmall(writer, names.length);
  for (const name of names) {
    writer.writeBits(MATH_FUNCTIONS.indexOf(name), 5);
    let callCount = 0;
    let keyBits = 0;
    for (const tick of ticks) {
      const calls = tick.find((candidate) => candidate.name === name);
      writeSigned(writer, (calls?.callCount ?? 0) - callCount);
      callCount = calls?.callCount ?? 0;
      if (!calls) continue;
      writeSmall(writer, calls.corrections.size);
      if (calls.corrections.size === 0) continue;
      writeSigned(writer, calls.keyBits - keyBits);
      keyBits = calls.keyBits;
      for (const [key, correction] of calls.corrections) {
        writer.writeBits(key, keyBits || MAX_KEY_BITS);
        writeCorrection(writer, correction);
      }
    }
  }
  writer.alignToByte();
}

export function readMathCalls(reader: BitReader, tickCount: number): MathCalls[][] {
  const ticks = Array.from({ length: tickCount }, (): MathCalls[] => []);
  const noCorrections = new Map<number, Correction>();
  let totalCount = 0;
  const nameCount = checkLimit("The count of Math functions", readSmall(reader), MATH_FUNCTIONS.length);
  for (let position = 0; position < nameCount; position++) {
    const name = MATH_FUNCTIONS.at(reader.readBits(5));
    if (!name) throw damaged("it names an unknown Math function");
    let callCount = 0;
    let keyBits = 0;
    for (const tick of ticks) {
      callCount += readSigned(reader);
      if (callCount === 0) continue;
      const count = readSmall(reader);
      totalCount = checkLimit(
        "The count of Math corrections in a chunk",
        totalCount + count,
        MAX_ITEMS_PER_CHUNK,
      );
      if (count > 0) keyBits += readSigned(reader);
      if (callCount < 0 || keyBits < 0 || keyBits > MAX_KEY_BITS)
        throw damaged("its Math corrections are not valid");
      const corrections = count === 0 ? noCorrections : new Map<number, Correction>();
      for (let read = 0; read < count; read++)
        corrections.set(reader.readBits(keyBits || MAX_KEY_BITS), readCorrection(reader));
      tick.push({ name, callCount, keyBits: count === 0 ? 0 : keyBits, corrections });
    }
  }
  reader.alignToByte();
  return ticks;
}
