/** Text to put into code. None of it may hold a line break, so that every line keeps its number. */
export class Insertions {
  private readonly texts = new Map<number, string>();
  /** For each insertion in order: where it stands in the original, and where it ends in the rewritten code. */
  private offsets = new Uint32Array();
  private ends = new Uint32Array();

  /** Goes after what was inserted at that offset before. */
  add(offset: number, text: string): void {
    this.texts.set(offset, (this.texts.get(offset) ?? "") + text);
  }

  /** Goes around what was inserted at these offsets before, so inner ranges are wrapped first. */
  wrap({ start, end }: { start: number; end: number }, before: string, after: string): void {
    this.texts.set(start, before + (this.texts.get(start) ?? ""));
    this.add(end, after);
  }

  /** Nothing may be added afterwards. */
  applyTo(code: string): string {
    const pieces: string[] = [];
    const offsets = (this.offsets = Uint32Array.from(this.texts.keys()).sort());
    this.ends = new Uint32Array(offsets.length);
    let [copied, shift] = [0, 0];
    offsets.forEach((offset, index) => {
      const text = this.texts.get(offset)!;
      pieces.push(code.slice(copied, offset), text);
      this.ends[index] = (copied = offset) + (shift += text.length);
    });
    return pieces.join("") + code.slice(copied);
  }

  /** Where an offset in the rewritten code lies in the original. One inside an insertion gives that insertion's. */
  originalOffset(rewrittenOffset: number): number {
    const { offsets, ends } = this;
    let last = -1;
    for (let stride = 1 << 30; stride > 0; stride >>= 1) {
      if (ends[last + stride] <= rewrittenOffset) last += stride;
    }
    const shift = last < 0 ? 0 : ends[last] - offsets[last];
    return Math.min(offsets[last + 1] ?? Infinity, rewrittenOffset - shift);
  }
}
