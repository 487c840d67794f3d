const REPLACEMENT = 0xfffd;
/** Engines limit the number of arguments of a call. */
const UNITS_PER_CALL = 4096;

export function utf8Length(text: string): number {
  let byteLength = text.length;
  for (let index = 0; index < text.length; index++) {
    if (text.charCodeAt(index) < 0x80) continue;
    const point = text.codePointAt(index)!;
    byteLength += point < 0x800 ? 1 : 2;
    if (point > 0xffff) index++;
  }
  return byteLength;
}

/** `target` must have room for `utf8Length(text)` bytes from `offset` on. */
export function writeUtf8(text: string, target: Uint8Array, offset: number): void {
  for (let index = 0; index < text.length; index++) {
    const point = text.codePointAt(index)!;
    if (point < 0x80) {
      target[offset++] = point;
      continue;
    }
    const trailCount = point < 0x800 ? 1 : point < 0x1_0000 ? 2 : 3;
    target[offset++] = (0xff80 >> trailCount) | (point >> (6 * trailCount));
    for (let shift = 6 * (trailCount - 1); shift >= 0; shift -= 6) {
      target[offset++] = 0x80 | ((point >> shift) & 0x3f);
    }
    if (trailCount === 3) index++;
  }
}

/** UTF-8, except that a lone surrogate takes three bytes like any other code point (WTF-8), so no text is lost. */
export function encodeUtf8(text: string): Uint8Array {
  const bytes = new Uint8Array(utf8Length(text));
  writeUtf8(text, bytes, 0);
  return bytes;
}

/** The reverse of `encodeUtf8`. Each byte that starts no valid sequence reads as U+FFFD. */
export function decodeUtf8(bytes: Uint8Array, start = 0, end = bytes.length): string {
  let text = "";
  let units: number[] = [];
  for (let offset = start; offset < end;) {
    const lead = bytes[offset++];
    if (lead < 0x80) units.push(lead);
    else {
      const trailCount = Math.clz32(~(lead << 24)) - 1;
      const point = offset + trailCount <= end ? readSequence(bytes, offset, trailCount) : -1;
      if (point >= 0) offset += trailCount;
      if (point <= 0xffff) units.push(point < 0 ? REPLACEMENT : point);
      else units.push(0xd7c0 + (point >> 10), 0xdc00 | (point & 0x3ff));
    }
    if (units.length >= UNITS_PER_CALL) {
      text += String.fromCharCode.apply(null, units);
      units = [];
    }
  }
  return text + String.fromCharCode.apply(null, units);
}

/** The code point whose trailing bytes start at `offset`, or -1. */
function readSequence(bytes: Uint8Array, offset: number, trailCount: number): number {
  if (trailCount < 1 || trailCount > 3) return -1;
  let point = bytes[offset - 1] & (0x3f >> trailCount);
  for (let index = 0; index < trailCount; index++) {
    const trail = bytes[offset + index];
    if ((trail & 0xc0) !== 0x80) return -1;
    point = (point << 6) | (trail & 0x3f);
  }
  const lowest = trailCount === 1 ? 0x80 : trailCount === 2 ? 0x800 : 0x1_0000;
  return point >= lowest && point <= 0x10_ffff ? point : -1;
}
