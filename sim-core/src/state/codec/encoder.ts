import { BitWriter } from "../../bits/bit-writer.ts";
import type { Binary } from "../binary.ts";
import { describeView, isResizable } from "../resizable.ts";
import type { InlineSource, WalkShape } from "./compile-walk.ts";
import {
  MAX_BYTES_PAST_END,
  MAX_CLASS_NAMES,
  MAX_LEFT_OUT,
  MAX_OBJECTS,
  MAX_TOTAL_SHAPE_KEYS,
  MAX_VALUE_BYTES,
  SMALL_INTEGER_TAG,
  SMALL_SHAPE_TAG,
  Tag,
} from "./format.ts";
import { layOutMemory } from "./memory-layout.ts";
import { overLimit, USE_TYPED_ARRAYS } from "./refusal.ts";
import { Walker, type WalkOptions } from "./walker.ts";

const FIRST_BYTE_CAPACITY = 256;
/** A larger buffer is let go after use. */
const MAX_KEPT_BYTES = 16 << 20;

const MAX_NUMBER_BYTES = 9;

/** Writes straight into the BitWriter's buffer. The encoder never leaves a byte half written. */
function createInlineSource(): InlineSource {
  const load = (fieldCount: number): string => `
    if (writer.offset + ${fieldCount * MAX_NUMBER_BYTES} > writer.alignedEnd) writer.reserve(${fieldCount * MAX_NUMBER_BYTES});
    ({ view, offset } = writer);`;
  return {
    declare: "const { writer } = walker; let view, offset;",
    load,
    store: "writer.offset = offset;",
    writeShape: (shape) => `walker.writeShape(shape); ${load(shape.keys.length)}`,
    writeNumber: (
      name,
    ) => `if (typeof ${name} === "number" && (${name} | 0) !== ${name} && ${name} === ${name}) {
      view.setUint8(offset, ${Tag.float64}); view.setFloat64(offset + 1, ${name}, true); offset += ${MAX_NUMBER_BYTES};
    } else if (typeof ${name} === "number" && Object.is(${name} & 0x7f, ${name})) {
      view.setUint8(offset++, ${SMALL_INTEGER_TAG} + (${name} & 0x7f));
    } else if (typeof ${name} === "number" && Object.is((${name} << 16) >> 16, ${name})) {
      view.setUint8(offset, ${Tag.int16}); view.setInt16(offset + 1, ${name}, true); offset += 3;
    }`,
  };
}

export class Encoder extends Walker {
  readonly inlineSource = createInlineSource();
  private writer = new BitWriter(FIRST_BYTE_CAPACITY);
  private readonly stringIndexes = new Map<string, number>();
  private readonly labels = new Set<string>();
  private walkNumber = 0;
  private shapeCount = 0;
  private shapeKeyCount = 0;
  private memoryPointerOffset = 0;
  private memoryOffset: number | undefined;
  private root: unknown;

  encode(value: unknown, options: WalkOptions): Uint8Array {
    const bytes = this.encodeBare(value, options);
    const leftOut = this.listLeftOut();
    if (!this.hasGaps && leftOut.length === 0) return bytes;
    const { writer } = this;
    writer.reset();
    writer.writeU8(Tag.partial);
    writer.writeU32(bytes.length);
    writer.writeRawBytes(bytes);
    for (const [number, { kind, key }] of leftOut.slice(0, MAX_LEFT_OUT)) {
      writer.writeVarint(number);
      this.writeString(kind);
      if (key === undefined) this.writeTag(Tag.undefined);
      else this.writeString(key);
    }
    this.stringIndexes.clear();
    const partial = writer.finish();
    if (writer.byteLength > MAX_KEPT_BYTES) this.writer = new BitWriter(FIRST_BYTE_CAPACITY);
    return partial;
  }

  private encodeBare(value: unknown, options: WalkOptions): Uint8Array {
    this.writer.reset();
    this.walkNumber++;
    this.shapeCount = this.shapeKeyCount = 0;
    this.memoryOffset = undefined;
    this.root = value;
    try {
      this.walk(value, options);
      this.checkTotals();
      return this.writer.finish();
    } finally {
      this.root = undefined;
      if (this.stringIndexes.size > 0) this.stringIndexes.clear();
      if (this.labels.size > 0) this.labels.clear();
      if (this.writer.byteLength > MAX_KEPT_BYTES) this.writer = new BitWriter(FIRST_BYTE_CAPACITY);
    }
  }

  writeNumber(value: number): void {
    const { writer } = this;
    const integer = value | 0;
    if (integer !== value || (integer === 0 && 1 / value < 0)) {
      if (value !== value) return writer.writeU8(Tag.nan);
      writer.writeU8(Tag.float64);
      writer.writeF64(value);
    } else if ((integer & 0x7f) === integer) writer.writeU8(SMALL_INTEGER_TAG + integer);
    else this.writeLargeInteger(integer);
  }

  writeString(value: string): void {
    const index = this.stringIndexes.get(value);
    if (index !== undefined) {
      this.writer.writeU8(Tag.knownString);
      this.writer.writeVarint(index);
    } else {
      // Or the Map would overflow first, with an error of the engine's.
      if (this.writer.byteLength > MAX_VALUE_BYTES) this.checkTotals();
      this.stringIndexes.set(value, this.stringIndexes.size);
      this.writer.writeU8(Tag.string);
      this.writer.writeString(value);
    }
  }

  writeShape(shape: WalkShape): void {
    if (shape.walkNumber !== this.walkNumber) this.defineShape(shape);
    else if (shape.index < SMALL_INTEGER_TAG - SMALL_SHAPE_TAG)
      this.writer.writeU8(SMALL_SHAPE_TAG + shape.index);
    else {
      this.writer.writeU8(Tag.knownRecord);
      this.writer.writeVarint(shape.index);
    }
  }

  protected writeTag(tag: number): void {
    this.writer.writeU8(tag);
  }

  protected writeCount(count: number): void {
    this.writer.writeVarint(count);
  }

  protected writeText(text: string): void {
    this.writer.writeString(text);
  }

  protected writeLabel(label: string): void {
    if (this.labels.add(label).size > MAX_CLASS_NAMES)
      throw overLimit(this.root, MAX_CLASS_NAMES, "class names", "Use fewer classes");
    this.writeText(label);
  }

  protected writeBlock(bytes: Uint8Array): void {
    this.writer.writeBytes(bytes);
  }

  protected reserveMemoryOffset(): void {
    this.memoryPointerOffset = this.writer.byteLength;
    this.writer.writeU32(0);
  }

  protected writeMemory(binaries: readonly Binary[]): void {
    this.writer.overwriteU32(this.memoryPointerOffset, (this.memoryOffset = this.writer.byteLength));
    const layout = layOutMemory(binaries, true);
    const maxByteLengths = new Map<number, number>();
    const tracking: number[] = [];
    let bytesPastEnd = 0;
    binaries.forEach((binary, index) => {
      if (!isResizable(binary)) return;
      const { buffer, byteOffset, byteLength, tracksLength } = describeView(binary);
      maxByteLengths.set(
        Object.assign(layout.ranges[index], { byteOffset, byteLength }).blockIndex,
        buffer.maxByteLength,
      );
      if (tracksLength) tracking.push(index);
      if ((bytesPastEnd += Math.max(0, byteOffset + byteLength - buffer.byteLength)) > MAX_BYTES_PAST_END)
        throw overLimit(
          binary,
          MAX_BYTES_PAST_END,
          "bytes of views past the end of their buffers",
          "Remove those views",
        );
    });
    this.writeLayout(layout);
    if (maxByteLengths.size === 0) return;
    this.writeTag(Tag.resizable);
    for (const count of [maxByteLengths.size, ...[...maxByteLengths].flat(), tracking.length, ...tracking])
      this.writeCount(count);
  }

  private checkTotals(): void {
    if ((this.memoryOffset ?? this.writer.byteLength) > MAX_VALUE_BYTES)
      throw overLimit(this.root, MAX_VALUE_BYTES, "bytes outside typed arrays", USE_TYPED_ARRAYS);
    if (this.opaqueCount > MAX_OBJECTS)
      throw overLimit(
        this.root,
        MAX_OBJECTS,
        "functions and other opaque values",
        "List their paths in `ignore`",
      );
    if (this.shapeKeyCount > MAX_TOTAL_SHAPE_KEYS)
      throw overLimit(this.root, MAX_TOTAL_SHAPE_KEYS, "keys in its shapes", "Use a Map where keys vary");
  }

  private writeLargeInteger(integer: number): void {
    const isShort = (integer << 16) >> 16 === integer;
    this.writer.writeU8(isShort ? Tag.int16 : Tag.int32);
    if (isShort) this.writer.writeU16(integer);
    else this.writer.writeI32(integer);
  }

  private defineShape(shape: WalkShape): void {
    shape.walkNumber = this.walkNumber;
    shape.index = this.shapeCount++;
    this.shapeKeyCount += shape.keys.length;
    this.writer.writeU8(Tag.record);
    this.writeType(shape.type);
    this.writer.writeVarint(shape.keys.length);
    for (const key of shape.keys) this.writer.writeString(key);
  }
}
