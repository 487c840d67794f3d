import { RetickError } from "../errors.ts";
import type { Fixed } from "../math/fixed.ts";
import { fromWords } from "../math/fixed/representation.ts";
import type { Entity } from "../primitives/entity.ts";
import { scratch, SMALL_BYTE_LENGTH } from "./float-scratch.ts";
import { decodeUtf8 } from "./utf8.ts";

/** Reads what BitWriter wrote. Reading past the end throws a RetickError with the code "damaged". */
export class BitReader {
  // The codec's generated code uses these fields by name.
  private readonly bytes: Uint8Array;
  private readonly view: DataView | undefined;
  /** Whole bytes read. */
  private offset = 0;
  /** Bits read from the byte at `offset`. */
  private bitOffset = 0;
  /** The length, or 0 in the middle of a byte: one comparison then guards each fast path. */
  private alignedEnd: number;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    const isSmall = bytes.length <= SMALL_BYTE_LENGTH;
    this.view = isSmall ? undefined : new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.alignedEnd = bytes.length;
  }

  /** A started byte counts as read. */
  get byteOffset(): number {
    return this.offset + (this.bitOffset > 0 ? 1 : 0);
  }

  get remainingBytes(): number {
    return this.bytes.length - this.byteOffset;
  }

  readBits(count: number): number {
    if (count >>> 0 !== count || count > 32) {
      throw new RetickError("misuse", `readBits gives 0 to 32 bits at a time, not ${count}.`);
    }
    this.expect((this.bitOffset + count + 7) >> 3);
    let value = 0;
    for (let filled = 0; filled < count;) {
      const taken = Math.min(count - filled, 8 - this.bitOffset);
      value |= ((this.bytes[this.offset] >> this.bitOffset) & ((1 << taken) - 1)) << filled;
      filled += taken;
      this.bitOffset = (this.bitOffset + taken) & 7;
      if (this.bitOffset === 0) this.offset++;
    }
    this.alignedEnd = this.bitOffset === 0 ? this.bytes.length : 0;
    return value >>> 0;
  }

  readBoolean(): boolean {
    return this.readBits(1) === 1;
  }

  readU8(): number {
    return this.offset < this.alignedEnd ? this.bytes[this.offset++] : this.readBits(8) & 0xff;
  }

  readU16(): number {
    return this.readU8() | (this.readU8() << 8);
  }

  readU32(): number {
    return this.readI32() >>> 0;
  }

  readI32(): number {
    const { bytes, offset } = this;
    if (offset + 4 > this.alignedEnd) return this.readBits(32) | 0;
    this.offset = offset + 4;
    return bytes[offset] | (bytes[offset + 1] << 8) | (bytes[offset + 2] << 16) | (bytes[offset + 3] << 24);
  }

  readU64(): bigint {
    return BigInt(this.readU32()) | (BigInt(this.readU32()) << 32n);
  }

  readVarint(): number {
    const first = this.readU8();
    return first < 0x80 ? first : this.readLongVarint(first & 0x7f);
  }

  readSignedVarint(): number {
    const first = this.readU8();
    const size = ((first & 0x7f) >> 1) + (first < 0x80 ? 0 : this.readVarint() * 0x40);
    if (size > Number.MAX_SAFE_INTEGER) throw this.numberTooLong();
    return first & 1 ? -size - 1 : size;
  }

  readF32(): number {
    scratch.setInt32(0, this.readI32(), true);
    return scratch.getFloat32(0, true);
  }

  readF64(): number {
    const { view, offset } = this;
    if (view === undefined || offset + 8 > this.alignedEnd) return this.readF64InHalves();
    this.offset = offset + 8;
    return view.getFloat64(offset, true);
  }

  readString(): string {
    const byteLength = this.readVarint();
    if (this.bitOffset > 0) return decodeUtf8(this.readRawBytes(byteLength));
    this.expect(byteLength);
    return decodeUtf8(this.bytes, this.offset, (this.offset += byteLength));
  }

  /** See `readRawBytes`. */
  readBytes(): Uint8Array {
    return this.readRawBytes(this.readVarint());
  }

  /** At a byte boundary the result is a view of the reader's bytes: copy it before changing it. */
  readRawBytes(byteLength: number): Uint8Array {
    if (!Number.isInteger(byteLength) || byteLength < 0) {
      throw new RetickError("misuse", `readRawBytes takes a count of bytes, not ${byteLength}.`);
    }
    this.expect(byteLength);
    if (this.bitOffset > 0) return Uint8Array.from({ length: byteLength }, () => this.readBits(8));
    return this.bytes.subarray(this.offset, (this.offset += byteLength));
  }

  readFixed(): Fixed {
    const low = this.readU32();
    return fromWords(this.readI32(), low);
  }

  readEntity(): Entity {
    return this.readU32() as Entity;
  }

  /** Skips the rest of a started byte. */
  alignToByte(): void {
    this.readBits((8 - this.bitOffset) & 7);
  }

  private readLongVarint(value: number): number {
    for (let scale = 0x80; scale <= 2 ** 49; scale *= 0x80) {
      const byte = this.readU8();
      const part = (byte & 0x7f) * scale;
      if (part > 2 ** 53 - value) break;
      value += part;
      if (byte < 0x80) return value;
    }
    throw this.numberTooLong();
  }

  private readF64InHalves(): number {
    scratch.setInt32(0, this.readI32(), true);
    scratch.setInt32(4, this.readI32(), true);
    return scratch.getFloat64(0, true);
  }

  private expect(byteCount: number): void {
    if (this.offset + byteCount <= this.bytes.length) return;
    throw new RetickError(
      "damaged",
      `The data is cut short: it has ${this.bytes.length} bytes, and a value at byte ${this.offset} needs ${byteCount}.`,
    );
  }

  private numberTooLong(): RetickError {
    return new RetickError(
      "damaged",
      `The data is damaged: the number before byte ${this.offset} is over 2^53.`,
    );
  }
}
