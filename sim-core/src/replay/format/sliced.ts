/**
 * Work that can pause, so that a recorder can spread it over ticks. Each slice yields what it cost, counted
 * in bytes to deflate. Where it pauses never changes its result.
 */
export type Sliced<Result = void> = Generator<number, Result, void>;

export function runWhole<Result>(work: Sliced<Result>): Result {
  for (;;) {
    const slice = work.next();
    if (slice.done) return slice.value;
  }
}

export function byteLengthOf(parts: readonly Uint8Array[]): number {
  return parts.reduce((sum, part) => sum + part.length, 0);
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(byteLengthOf(parts));
  let byteOffset = 0;
  for (const part of parts) {
    whole.set(part, byteOffset);
    byteOffset += part.length;
  }
  return whole;
}

/** The same bytes, in views of at most this length. */
export function* slicesOf(parts: readonly Uint8Array[], byteLength: number): Generator<Uint8Array> {
  for (const part of parts)
    for (let at = 0; at < part.length; at += byteLength) yield part.subarray(at, at + byteLength);
}
