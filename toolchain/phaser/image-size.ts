interface Size {
  width: number;
  height: number;
}

function jpegSize(view: DataView): Size | undefined {
  for (let at = 2; at + 9 <= view.byteLength; at += 2 + view.getUint16(at + 2)) {
    const marker = view.getUint8(at + 1);
    const startsFrame = marker >= 0xc0 && marker <= 0xcf && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (startsFrame) return { width: view.getUint16(at + 7), height: view.getUint16(at + 5) };
  }
  return undefined;
}

function webpSize(view: DataView): Size {
  const bitsAt = (at: number, shift: number, count: number): number =>
    (view.getUint32(at, true) >>> shift) & ((1 << count) - 1);
  const kind = String.fromCharCode(view.getUint8(15));
  if (kind === "X") return { width: bitsAt(24, 0, 24) + 1, height: bitsAt(26, 8, 24) + 1 };
  if (kind === "L") return { width: bitsAt(21, 0, 14) + 1, height: bitsAt(21, 14, 14) + 1 };
  return { width: bitsAt(26, 0, 14), height: bitsAt(26, 16, 14) };
}

/** Reads the header of a PNG, JPEG, GIF or WebP file, for a run with no page to decode it. */
export function imageSize(bytes: Uint8Array): Size | undefined {
  if (bytes.length < 30) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  if (start.startsWith("\x89PNG")) return { width: view.getUint32(16), height: view.getUint32(20) };
  if (start.startsWith("GIF8")) return { width: view.getUint16(6, true), height: view.getUint16(8, true) };
  if (start.endsWith("WEBP")) return webpSize(view);
  return start.startsWith("\xff\xd8") ? jpegSize(view) : undefined;
}
