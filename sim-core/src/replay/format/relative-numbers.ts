// The state encoding numbers objects, strings and shapes as they appear. One more unit at the start of a state
// therefore changes every reference in a map after it, though the map is the same. This rewrites each such number
// relative to its neighbours: as the distance to its last use, or else as its difference from the last new number. An
// unchanged graph then has nearly the same bytes wherever it lies.
//
// The scan knows only the lengths of values, and can lose its place at a key or a count. That costs a little size and
// never the content, since the way back scans in the same way.
import { BitReader, BitWriter } from "../../bits/index.ts";
import { isPartial, PARTIAL_HEAD_BYTES, SMALL_SHAPE_TAG, Tag } from "../../state/codec/format.ts";
import { damaged, MAX_PATCHED_VALUE_BYTES } from "./limits.ts";
import type { Sliced } from "./sliced.ts";

const SLICE_BYTES = 32 * 1024;
/** Scanning a byte, relative to deflating it. */
const SCAN_COST = 1 / 4;
const NUMBERED_TAGS: number[] = [Tag.reference, Tag.knownString, Tag.knownRecord, SMALL_SHAPE_TAG];
/** Follows a numbered tag whose number stays as it is. */
const NO_NUMBER = 0;

/** The rewritten values, and the memory section, which holds no numbers. */
export type Sections = [values: Uint8Array, memory: Uint8Array];

const isSmallShape = (tag: number): boolean => tag >> 6 === 1;

/** Of a value that has no number. */
function lengthAt(bytes: Uint8Array, at: number): number {
  const tag = bytes[at];
  if (tag === Tag.string) return bytes[at + 1] < 0x80 ? 2 + bytes[at + 1] : 2;
  return tag >= Tag.int16 && tag <= Tag.float64 ? 1 + 2 ** (tag - Tag.int16 + 1) : 1;
}

/** Undefined where the values are past the limit, since the scan takes memory for each number. */
export function* toRelativeNumbers(bytes: Uint8Array): Sliced<Sections | undefined> {
  const writer = new BitWriter();
  const kinds = NUMBERED_TAGS.map(() => ({ lastUses: new Map<number, number>(), useCount: 0, lastNew: 0 }));
  let end = bytes.length;

  function scan(at: number): number {
    for (const stop = at + SLICE_BYTES; at < end && at < stop;) {
      const isShape = isSmallShape(bytes[at]);
      const tag = isShape ? SMALL_SHAPE_TAG : bytes[at];
      const kindIndex = NUMBERED_TAGS.indexOf(tag);
      if (kindIndex < 0) {
        if (tag === Tag.binary && end === bytes.length && at + 5 <= end) {
          const offset = new BitReader(bytes.subarray(at + 1)).readU32();
          if (offset > at && offset < end) end = offset + (isPartial(bytes) ? PARTIAL_HEAD_BYTES : 0);
          end = Math.min(end, bytes.length);
        }
        for (const next = Math.min(end, at + lengthAt(bytes, at)); at < next;) writer.writeU8(bytes[at++]);
        continue;
      }
      writer.writeU8(tag);
      let number = isShape ? bytes[at] - tag : 0;
      let next = ++at;
      if (!isShape) {
        do number |= (bytes[next] & 0x7f) << (7 * (next - at));
        while (bytes[next++] >= 0x80 && next - at < 4);
        // Only the shortest form of a count comes back as it was.
        if (next > end || bytes[next - 1] >= 0x80 || (next - at > 1 && bytes[next - 1] === 0)) {
          writer.writeU8(NO_NUMBER);
          continue;
        }
      }
      at = next;
      const kind = kinds[kindIndex];
      const lastUse = kind.lastUses.get(number);
      if (lastUse === undefined) {
        writer.writeSignedVarint(2 * (number - kind.lastNew) + 1);
        kind.lastNew = number;
      } else writer.writeSignedVarint(2 * (kind.useCount - lastUse));
      kind.lastUses.set(number, kind.useCount++);
    }
    return at;
  }

  for (let at = 0; at < end;) {
    yield Math.min(SLICE_BYTES, end - at) * SCAN_COST;
    at = scan(at);
    if (at > MAX_PATCHED_VALUE_BYTES) return undefined;
  }
  return [writer.finish(), bytes.subarray(end)];
}

export function fromRelativeNumbers([values, memory]: Sections): Uint8Array {
  const reader = new BitReader(values);
  const writer = new BitWriter(values.length + memory.length);
  const kinds = NUMBERED_TAGS.map(() => ({ uses: [] as number[], lastNew: 0 }));
  while (reader.remainingBytes > 0) {
    const tag = values[reader.byteOffset];
    const kindIndex = NUMBERED_TAGS.indexOf(tag);
    let rawCount = kindIndex < 0 ? Math.min(reader.remainingBytes, lengthAt(values, reader.byteOffset)) : 0;
    while (rawCount-- > 0) writer.writeU8(reader.readU8());
    if (kindIndex < 0) continue;
    reader.readU8();
    const code = reader.readSignedVarint();
    if (tag !== SMALL_SHAPE_TAG) writer.writeU8(tag);
    if (code === NO_NUMBER) continue;
    const kind = kinds[kindIndex];
    const number = code % 2 === 0 ? kind.uses[kind.uses.length - code / 2] : (kind.lastNew += (code - 1) / 2);
    if (!(number >= 0 && number < 2 ** 28))
      throw damaged("a patch in it gives a number that is out of range");
    kind.uses.push(number);
    if (tag === SMALL_SHAPE_TAG) writer.writeU8(tag + number);
    else writer.writeVarint(number);
  }
  writer.writeRawBytes(memory);
  return writer.finish();
}
