// The primes and the steps are those of the XXH32 hash. Hot code has the primes as literals, since bundlers turn a
// module's constants into variables, which engines load at each use.
const PRIME_1 = 0x9e37_79b1;
const PRIME_2 = 0x85eb_ca77;
const PRIME_3 = 0xc2b2_ae3d;
const PRIME_4 = 0x27d4_eb2f;
const PRIME_5 = 0x1656_67b1;

const rotateLeft = (word: number, count: number): number => (word << count) | (word >>> (32 - count));

/** One to one in each argument, so a change of a single word always changes the result. */
export function mix(hash: number, word: number): number {
  const sum = (hash + Math.imul(word, 0x85eb_ca77)) | 0;
  return Math.imul((sum << 13) | (sum >>> 19), 0x9e37_79b1);
}

/** `hash = mix(hash, word)`, for generated code. */
export function mixSource(word: string | number): string {
  return `hash = (hash + Math.imul(${word}, ${PRIME_2})) | 0; hash = Math.imul((hash << 13) | (hash >>> 19), ${PRIME_1});`;
}

export function mixText(hash: number, text: string): number {
  const { length } = text;
  hash = mix(hash, length);
  for (let index = 1; index < length; index += 2) {
    hash = mix(hash, text.charCodeAt(index - 1) | (text.charCodeAt(index) << 16));
  }
  return length & 1 ? mix(hash, text.charCodeAt(length - 1)) : hash;
}

export function avalanche(hash: number): number {
  hash = Math.imul(hash ^ (hash >>> 15), PRIME_2);
  hash = Math.imul(hash ^ (hash >>> 13), PRIME_3);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** XXH32 with the seed 0. */
export function hashBytes(bytes: Uint8Array): number {
  const { length } = bytes;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  let offset = length - (length & 15);
  let hash = ((offset > 0 ? hashStripes(view, offset) : PRIME_5) + length) | 0;
  for (; offset + 4 <= length; offset += 4) {
    hash = Math.imul(rotateLeft((hash + Math.imul(view.getInt32(offset, true), PRIME_3)) | 0, 17), PRIME_4);
  }
  for (; offset < length; offset++) {
    hash = Math.imul(rotateLeft((hash + Math.imul(bytes[offset], PRIME_5)) | 0, 11), PRIME_1);
  }
  return avalanche(hash);
}

/** Short calls get fully optimized code, which one long loop does not. */
const BYTES_PER_CALL = 1 << 14;

function hashStripes(view: DataView, byteLength: number): number {
  const lanes = Int32Array.of(PRIME_1 + PRIME_2, PRIME_2, 0, -PRIME_1);
  for (let start = 0; start < byteLength; start += BYTES_PER_CALL) {
    mixStripes(lanes, view, start, Math.min(start + BYTES_PER_CALL, byteLength));
  }
  return (
    rotateLeft(lanes[0], 1) + rotateLeft(lanes[1], 7) + rotateLeft(lanes[2], 12) + rotateLeft(lanes[3], 18)
  );
}

function mixStripes(lanes: Int32Array, view: DataView, start: number, end: number): void {
  const step = mix;
  let a = lanes[0];
  let b = lanes[1];
  let c = lanes[2];
  let d = lanes[3];
  for (let offset = start; offset < end; offset += 16) {
    a = step(a, view.getInt32(offset, true));
    b = step(b, view.getInt32(offset + 4, true));
    c = step(c, view.getInt32(offset + 8, true));
    d = step(d, view.getInt32(offset + 12, true));
  }
  lanes[0] = a;
  lanes[1] = b;
  lanes[2] = c;
  lanes[3] = d;
}
