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

/** The same bytes in slices of this length, and a shorter last one. */
export function* slicesOf(parts: readonly Uint8Array[], byteLength: number): Generator<Uint8Array> {
  let pieces: Uint8Array[] = [];
  let room = byteLength;
  for (const part of parts) {
    for (let at = 0; at < part.length;) {
      const piece = part.subarray(at, at + room);
      pieces.push(piece);
      at += piece.length;
      room -= piece.length;
      if (room > 0) continue;
      yield pieces.length === 1 ? piece : concatBytes(pieces);
      [pieces, room] = [[], byteLength];
    }
  }
  if (pieces.length > 0) yield concatBytes(pieces);
}
