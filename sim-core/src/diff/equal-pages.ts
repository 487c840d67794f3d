import { equalBytes } from "../bits/equal-bytes.ts";
import { binaryKindOf, type Cells } from "../state/binary.ts";

const PAGE_BYTES = 4096;

/**
 * Remembers which pages of two buffers are equal, so that many views of one buffer do not each compare all of it.
 * It starts with a buffer's second view, since most have only one.
 */
export class EqualPages {
  private readonly known = new Map<ArrayBufferLike, { bufferOfB: ArrayBufferLike; isEqual: boolean[] }>();

  /** Calls back with ranges of indexes below `length`. Outside them, the cells of A and B are equal. */
  forEachRangeToCompare(
    a: Cells,
    b: Cells,
    length: number,
    compare: (start: number, end: number) => void,
  ): void {
    if (a.byteLength < PAGE_BYTES || a.byteOffset !== b.byteOffset || binaryKindOf(a) !== binaryKindOf(b))
      return compare(0, length);
    const pages = this.known.get(a.buffer);
    if (pages?.bufferOfB !== b.buffer) {
      this.known.set(a.buffer, { bufferOfB: b.buffer, isEqual: [] });
      return compare(0, length);
    }
    const [bytesOfA, bytesOfB] = [new Uint8Array(a.buffer), new Uint8Array(b.buffer)];
    const cellSize = a.byteLength / a.length;
    for (let start = 0, page = Math.floor(a.byteOffset / PAGE_BYTES); start < length; page++) {
      const [from, to] = [page * PAGE_BYTES, (page + 1) * PAGE_BYTES];
      const end = Math.min(length, (to - a.byteOffset) / cellSize);
      pages.isEqual[page] ??= equalBytes(bytesOfA.subarray(from, to), bytesOfB.subarray(from, to));
      if (!pages.isEqual[page]) compare(start, end);
      start = end;
    }
  }
}
