export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

/** The key that marks an object as standing for something that JSON cannot hold. */
export const TAG_KEY = "$retick";

/** One step of a JSON Pointer (RFC 6901). */
export function pointerStep(key: string | number): string {
  return typeof key === "number" ? `/${key}` : `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

const BYTES_PER_CHUNK = 1 << 14;

/** In chunks, since a string for each byte of a large buffer takes many times its size. */
export function hexOfBytes(bytes: Uint8Array): string {
  let hex = "";
  for (let start = 0; start < bytes.length; start += BYTES_PER_CHUNK) {
    const chunk = bytes.subarray(start, start + BYTES_PER_CHUNK);
    hex += Array.from(chunk, (byte) => byte.toString(16).padStart(2, "0")).join("");
  }
  return hex;
}

export function bytesOfHex(hex: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from({ length: hex.length / 2 }, (_, index) =>
    parseInt(hex.slice(index * 2, index * 2 + 2), 16),
  );
}
