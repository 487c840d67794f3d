// The primes and the steps are those of the XXH32 hash.
const PRIME_1 = 0x9e37_79b1 | 0;
const PRIME_2 = 0x85eb_ca77 | 0;
const PRIME_3 = 0xc2b2_ae3d | 0;
const PRIME_4 = 0x27d4_eb2f;
const PRIME_5 = 0x1656_67b1;

const rotateLeft = (word: number, count: number): number => (word << count) | (word >>> (32 - count));

/** One to one in each argument, so a change of a single word always changes the result. */
export function mix(hash: number, word: number): number {
  const sum = (hash + Math.imul(word, PRIME_2)) | 0;
  return Math.imul((sum << 13) | (sum >>> 19), PRIME_1);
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
  let offset = length - (length & 15);
  let hash = ((offset > 0 ? hashStripes(wordsOf(bytes, offset)) : PRIME_5) + length) | 0;
  for (; offset + 4 <= length; offset += 4) {
    const word =
      bytes[offset] | (bytes[offset + 1] << 8) | (bytes[offset + 2] << 16) | (bytes[offset + 3] << 24);
    hash = Math.imul(rotateLeft((hash + Math.imul(word, PRIME_3)) | 0, 17), PRIME_4);
  }
  for (; offset < length; offset++) {
    hash = Math.imul(rotateLeft((hash + Math.imul(bytes[offset], PRIME_5)) | 0, 11), PRIME_1);
  }
  return avalanche(hash);
}

function wordsOf(bytes: Uint8Array, byteLength: number): Int32Array {
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : bytes.slice();
  return new Int32Array(aligned.buffer, aligned.byteOffset, byteLength / 4);
}

function hashStripes(words: Int32Array): number {
  let a = (PRIME_1 + PRIME_2) | 0;
  let b = PRIME_2;
  let c = 0;
  let d = -PRIME_1 | 0;
  const wordCount = words.length | 0;
  for (let index = 0; index < wordCount; index = (index + 4) | 0) {
    a = mix(a, words[index]);
    b = mix(b, words[index | 1]);
    c = mix(c, words[index | 2]);
    d = mix(d, words[index | 3]);
  }
  return (rotateLeft(a, 1) + rotateLeft(b, 7) + rotateLeft(c, 12) + rotateLeft(d, 18)) | 0;
}
