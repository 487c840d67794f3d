/* UTF-8 as the Encoding Standard has it, malformed input included, so that a run keeps its hashes here. */

const REPLACEMENT = 0xfffd;

function utf8Of(character: string): number[] {
  const point = character.codePointAt(0)!;
  const tail = (shift: number): number => 0x80 | ((point >> shift) & 63);
  if (point < 0x80) return [point];
  if (point < 0x800) return [0xc0 | (point >> 6), tail(0)];
  if (point >= 0xd800 && point < 0xe000) return utf8Of("\uFFFD");
  return point < 0x10000
    ? [0xe0 | (point >> 12), tail(6), tail(0)]
    : [0xf0 | (point >> 18), tail(12), tail(6), tail(0)];
}

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text = ""): Uint8Array {
    const bytes = new Uint8Array(String(text).length * 3);
    return bytes.slice(0, this.encodeInto(String(text), bytes).written);
  }

  encodeInto(text: string, target: Uint8Array): { read: number; written: number } {
    let read = 0;
    let written = 0;
    for (const character of text) {
      const bytes = utf8Of(character);
      if (written + bytes.length > target.length) break;
      for (const byte of bytes) target[written++] = byte;
      read += character.length;
    }
    return { read, written };
  }
}

/** The code point at `start`, or -1 for a malformed sequence, and the offset after it. */
function readUtf8(bytes: Uint8Array, start: number): [point: number, end: number] {
  const lead = bytes[start];
  if (lead < 0x80) return [lead, start + 1];
  if (lead < 0xc2 || lead > 0xf4) return [-1, start + 1];
  const tailCount = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
  let low = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  let high = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  let point = lead & (0x3f >> tailCount);
  for (let at = start + 1; at <= start + tailCount; at++) {
    if (!(bytes[at] >= low && bytes[at] <= high)) return [-1, at];
    point = (point << 6) | (bytes[at] & 63);
    [low, high] = [0x80, 0xbf];
  }
  return [point, start + tailCount + 1];
}

function readUtf16(bytes: Uint8Array, start: number): [point: number, end: number] {
  return [start + 1 < bytes.length ? bytes[start] | (bytes[start + 1] << 8) : -1, start + 2];
}

export class TextDecoder {
  readonly encoding: "utf-8" | "utf-16le";
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    if (!/^utf-?(8|16(le)?)$/i.test(label))
      throw new RangeError(`The encoding "${label}" is supported only when the code runs on V8.`);
    this.encoding = label.includes("16") ? "utf-16le" : "utf-8";
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  decode(input: ArrayBuffer | ArrayBufferView = new ArrayBuffer(0)): string {
    const bytes = ArrayBuffer.isView(input)
      ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength)
      : new Uint8Array(input);
    const read = this.encoding === "utf-8" ? readUtf8 : readUtf16;
    let text = "";
    for (let at = 0, point; at < bytes.length;) {
      [point, at] = read(bytes, at);
      if (point < 0 && this.fatal) throw new TypeError(`The data is not valid ${this.encoding}.`);
      text += String.fromCodePoint(point < 0 ? REPLACEMENT : point);
    }
    return !this.ignoreBOM && text.startsWith("\uFEFF") ? text.slice(1) : text;
  }
}
