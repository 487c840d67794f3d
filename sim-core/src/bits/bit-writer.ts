import { RetickError } from "../errors.ts";
import type { Fixed } from "../math/fixed.ts";
import { highWord, lowWord } from "../math/fixed/representation.ts";
import type { Entity } from "../primitives/entity.ts";
import { scratch, SMALL_BYTE_LENGTH } from "./float-scratch.ts";
import { utf8Length, writeUtf8 } from "./utf8.ts";

/**
 * Packs values into bytes, lowest bit and lowest byte first. Nothing is padded unless `alignToByte` is called.
 * An integer that is too wide for its field keeps its low bits.
 */
export class BitWriter {
  // The codec's generated code uses these fields by name.
  private bytes: Uint8Array;
  private view: DataView | undefined = undefined;
  /** Whole bytes written. */
  private offset = 0;
  /** Bits written to the byte at `offset`. */
  private bitOffset = 0;
  /** The capacity, or 0 in the middle of a byte: one comparison then guards each fast path. */
  private alignedEnd = 0;

  constructor(byteCapacity = SMALL_BYTE_LENGTH) {
    this.bytes = new Uint8Array(0 < byteCapacity ? byteCapacity : 1);
    this.adopt(this.bytes);
  }

  /** A started byte counts. */
  get byteLength(): number {
    return this.offset + (this.bitOffset > 0 ? 1 : 0);
  }

  get bitLength(): number {
    return this.offset * 8 + this.bitOffset;
  }

  writeBits(value: number, count: number): void {
    if (count >>> 0 !== count || count > 32) {
      throw new RetickError("misuse", `writeBits takes 0 to 32 bits at a time, not ${count}.`);
    }
    this.reserve((this.bitOffset + count + 7) >> 3);
    while (count > 0) {
      const taken = Math.min(count, 8 - this.bitOffset);
      const kept = this.bitOffset > 0 ? this.bytes[this.offset] : 0;
      this.bytes[this.offset] = kept | ((value & ((1 << taken) - 1)) << this.bitOffset);
      value >>>= taken;
      count -= taken;
      this.bitOffset = (this.bitOffset + taken) & 7;
      if (this.bitOffset === 0) this.offset++;
    }
    this.alignedEnd = this.bitOffset === 0 ? this.bytes.length : 0;
  }

  writeBoolean(value: boolean): void {
    this.writeBits(value ? 1 : 0, 1);
  }

  writeU8(value: number): void {
    if (this.offset < this.alignedEnd) this.bytes[this.offset++] = value;
    else this.writeBits(value, 8);
  }

  writeU16(value: number): void {
    this.writeU8(value);
    this.writeU8(value >> 8);
  }

  writeU32(value: number): void {
    const { bytes, offset } = this;
    if (offset + 4 > this.alignedEnd) return this.writeBits(value, 32);
    bytes[offset] = value;
    bytes[offset + 1] = value >> 8;
    bytes[offset + 2] = value >> 16;
    bytes[offset + 3] = value >> 24;
    this.offset = offset + 4;
  }

  writeI32(value: number): void {
    this.writeU32(value);
  }

  writeU64(value: bigint): void {
    this.writeU32(Number(BigInt.asUintN(32, value)));
    this.writeU32(Number(BigInt.asUintN(32, value >> 32n)));
  }

  /** A whole number from 0 to 2^53, seven bits a byte (LEB128). */
  writeVarint(value: number): void {
    if ((value & 0x7f) === value) return this.writeU8(value);
    if (!Number.isInteger(value) || value < 0 || value > 2 ** 53) {
      throw new RetickError("misuse", `writeVarint takes a whole number from 0 to 2^53, not ${value}.`);
    }
    for (; value > 0x7f; value = Math.floor(value / 0x80)) this.writeU8(value | 0x80);
    this.writeU8(value);
  }

  /** Any safe integer, in zigzag order: 0, -1, 1, -2. */
  writeSignedVarint(value: number): void {
    if (!Number.isSafeInteger(value)) {
      throw new RetickError("misuse", `writeSignedVarint takes a safe integer, not ${value}.`);
    }
    // Doubling could pass 2^53, so the first byte is made apart.
    const size = value < 0 ? -value - 1 : value;
    const first = ((size & 0x3f) << 1) | (value < 0 ? 1 : 0);
    this.writeU8(size > 0x3f ? first | 0x80 : first);
    if (size > 0x3f) this.writeVarint(Math.floor(size / 0x40));
  }

  writeF32(value: number): void {
    scratch.setFloat32(0, value, true);
    this.writeU32(scratch.getInt32(0, true));
  }

  writeF64(value: number): void {
    if (this.view !== undefined && this.offset + 8 <= this.alignedEnd) {
      this.view.setFloat64(this.offset, value, true);
      this.offset += 8;
    } else this.writeF64InHalves(value);
  }

  /** The byte length as a varint, then the text as `encodeUtf8` gives it. */
  writeString(text: string): void {
    const byteLength = utf8Length(text);
    this.writeVarint(byteLength);
    if (this.bitOffset > 0) {
      const bytes = new Uint8Array(byteLength);
      writeUtf8(text, bytes, 0);
      return this.writeRawBytes(bytes);
    }
    this.reserve(byteLength);
    writeUtf8(text, this.bytes, this.offset);
    this.offset += byteLength;
  }

  /** The length as a varint, then the bytes. */
  writeBytes(bytes: Uint8Array): void {
    this.writeVarint(bytes.length);
    this.writeRawBytes(bytes);
  }

  writeRawBytes(bytes: Uint8Array): void {
    if (this.bitOffset > 0) return bytes.forEach((byte) => this.writeBits(byte, 8));
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.offset);
    this.offset += bytes.length;
  }

  /** The 64 bits of the raw value. */
  writeFixed(value: Fixed): void {
    this.writeU32(lowWord(value));
    this.writeU32(highWord(value));
  }

  writeEntity(entity: Entity): void {
    this.writeU32(entity);
  }

  /** Fills the started byte with zeros. */
  alignToByte(): void {
    this.writeBits(0, (8 - this.bitOffset) & 7);
  }

  /** Replaces four bytes that were written before, for a length or an offset that was not known then. */
  overwriteU32(byteOffset: number, value: number): void {
    for (let index = 0; index < 4; index++) this.bytes[byteOffset + index] = value >> (8 * index);
  }

  /** A copy of what was written. Writing can go on afterwards. */
  finish(): Uint8Array {
    return this.bytes.slice(0, this.byteLength);
  }

  /** Starts again from nothing and keeps the memory. */
  reset(): void {
    this.offset = this.bitOffset = 0;
    this.alignedEnd = this.bytes.length;
  }

  private writeF64InHalves(value: number): void {
    scratch.setFloat64(0, value, true);
    this.writeU32(scratch.getInt32(0, true));
    this.writeU32(scratch.getInt32(4, true));
  }

  private reserve(byteCount: number): void {
    if (this.offset + byteCount <= this.bytes.length) return;
    const grown = new Uint8Array(
      Math.max(this.bytes.length * 2, this.offset + byteCount + SMALL_BYTE_LENGTH),
    );
    grown.set(this.bytes);
    this.adopt(grown);
  }

  private adopt(bytes: Uint8Array): void {
    this.bytes = bytes;
    if (bytes.length > SMALL_BYTE_LENGTH) this.view = new DataView(bytes.buffer);
    this.alignedEnd = this.bitOffset === 0 ? bytes.length : 0;
  }
}
