/** The part of a stream that its receiver has not confirmed. Offsets count from the stream's start. */
export class ByteQueue {
  startOffset = 0;
  endOffset = 0;
  #parts: Uint8Array[] = [];

  get byteLength(): number {
    return this.endOffset - this.startOffset;
  }

  push(bytes: Uint8Array): void {
    // A copy, since the writer may use its buffer again.
    this.#parts.push(new Uint8Array(bytes));
    this.endOffset += bytes.length;
  }

  /** The first bytes, which stay in the queue. */
  peek(maxLength: number): Uint8Array<ArrayBuffer> {
    const bytes = new Uint8Array(Math.min(maxLength, this.byteLength));
    for (let at = 0, filled = 0; filled < bytes.length; at++) {
      const part = this.#parts[at].subarray(0, bytes.length - filled);
      bytes.set(part, filled);
      filled += part.length;
    }
    return bytes;
  }

  dropBefore(offset: number): void {
    let left = Math.min(offset, this.endOffset) - this.startOffset;
    if (left <= 0) return;
    this.startOffset += left;
    let count = 0;
    while (count < this.#parts.length && this.#parts[count].length <= left)
      left -= this.#parts[count++].length;
    this.#parts = this.#parts.slice(count);
    if (left > 0) this.#parts[0] = this.#parts[0].subarray(left);
  }
}
